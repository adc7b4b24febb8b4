"""What every route works with."""

import asyncio
from collections.abc import Callable
from typing import TypeVar, get_args

from msgspec.structs import asdict
from starlette.requests import Request

from kbpir.linking.linker import Linker
from kbpir.options import MethodName
from kbpir.web.batching import Batcher
from kbpir.web.live_index import LiveIndex
from kbpir.web.settings import Settings

Result = TypeVar("Result")


class Service:
    def __init__(self, settings: Settings) -> None:
        self.options = settings.options
        # `web` sends names to a third party, which only the operator may decide.
        self.methods = [name for name in get_args(MethodName) if name != "web" or name == self.options.method]
        linker = Linker.open(settings.index, **asdict(self.options))
        # Loads the method, so that a wrong option stops the server from starting.
        linker.link("")
        self.index = LiveIndex(linker)
        self.link = Batcher(self.index).link

    async def read(self, work: Callable[[Linker], Result]) -> Result:
        return await asyncio.to_thread(self.index.use, work)


def service_of(request: Request) -> Service:
    return request.app.state.service
