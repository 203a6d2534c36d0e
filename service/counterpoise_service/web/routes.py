"""Serves the two pages and their files, none of which holds data or loads from elsewhere."""

from pathlib import Path

from fastapi import FastAPI, Request, Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

FOLDER = Path(__file__).parent / "static"
OWN_FILES_ONLY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
# With trusted types the browser refuses to turn any string into markup. Swagger UI needs to.
PAGES = {
    "/": ("index.html", f"{OWN_FILES_ONLY}; require-trusted-types-for 'script'"),
    "/docs": ("docs.html", OWN_FILES_ONLY),
}


class Files(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        # A browser asks each time, so that it never mixes the modules of two releases.
        response.headers["Cache-Control"] = "no-cache"
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Content-Security-Policy"] = OWN_FILES_ONLY
        return response


def serve_pages(app: FastAPI) -> None:
    files = Files(directory=FOLDER)

    async def page(request: Request) -> Response:
        name, policy = PAGES[request.scope["path"]]
        response = await files.get_response(name, request.scope)
        response.headers["Content-Security-Policy"] = policy
        return response

    for path in PAGES:
        app.add_route(path, page, include_in_schema=False)
    app.mount("/static/swagger", Files(packages=[("fastapi_offline", "static")]))
    app.mount("/static", files)
