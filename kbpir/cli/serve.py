"""`kbpir serve`."""

from importlib.util import find_spec
from typing import Annotated

from typer import Option

from kbpir.cli.common import IndexOption
from kbpir.cli.link_options import with_link_options
from kbpir.errors import KbpirError
from kbpir.options import LinkOptions
from kbpir.web.settings import MAX_MEGABYTES, Settings

_EXTRA_MODULES = ("fastapi", "fastapi_offline", "uvicorn")


@with_link_options()
def command(
    *,
    index: IndexOption = None,
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes any free port.")] = 8000,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Where to listen. Whoever can reach it can read the KB.")
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Answer to this name, besides localhost and IP addresses; repeatable."),
    ] = None,
    allow_origin: Annotated[
        list[str] | None,
        Option(metavar="URL", help="Let web pages from this origin read the KB; repeatable."),
    ] = None,
    max_megabytes: Annotated[int, Option(min=1, metavar="N", help="Refuse larger requests.")] = MAX_MEGABYTES,
    jobs: Annotated[int, Option("--jobs", "-j", min=1, metavar="N", help="Processes to use.")] = 1,
    options: LinkOptions,
) -> None:
    """Serve the HTTP API and the inspection page. The link options are the defaults of each request."""
    if absent := [name for name in _EXTRA_MODULES if find_spec(name) is None]:
        raise KbpirError(
            f"serve needs the `serve` extra ({absent[0]} is missing); "
            "in kbpir's folder, run: pip install '.[serve]'"
        )
    from kbpir.web.server import serve

    settings = Settings(
        index=index,
        options=options,
        hosts=(host, *(allow_host or ())),
        origins=tuple(allow_origin or ()),
        max_megabytes=max_megabytes,
    )
    serve(settings, host, port, jobs)
