"""The application: its routes, its files and how it fails."""

from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from msgspec.structs import replace
from starlette.requests import ClientDisconnect

from kbpir.errors import InputError, KbpirError
from kbpir.formats.html import VIEW_FOLDER
from kbpir.web import entry_page, kb_api, link_api, reconciliation, spotlight
from kbpir.web.access import AccessControl, check_origin
from kbpir.web.messages import refusal
from kbpir.web.openapi import gather_schemas
from kbpir.web.service import Service
from kbpir.web.settings import Settings

_STATIC = Path(__file__).with_name("static")


def create_app(settings: Settings) -> FastAPI:
    settings = replace(settings, origins=tuple(map(check_origin, settings.origins)))
    app = FastAPIOffline(
        title="kbpir",
        summary="Link names in documents to a knowledge base, or say NIL.",
        version=version("kbpir"),
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        max_body_size=settings.max_megabytes * 1_000_000,
        exception_handlers={
            KbpirError: _explain,
            RecursionError: lambda *_: refusal(400, "the JSON is nested too deeply"),
            ClientDisconnect: lambda *_: refusal(400, "the request was cut short"),
        },
    )
    app.state.service = Service(settings)
    for routes in (link_api, kb_api, spotlight, reconciliation, entry_page):
        app.include_router(routes.router)
    app.add_route("/", lambda _: FileResponse(_STATIC / "index.html"))
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.mount("/view", StaticFiles(directory=VIEW_FOLDER))
    app.add_middleware(AccessControl, settings)
    gather_schemas(app)
    return app


async def _explain(_: Request, error: KbpirError) -> Response:
    return refusal(400 if isinstance(error, InputError) else 503, str(error))
