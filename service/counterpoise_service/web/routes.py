"""Serves the two pages and their files, none of which holds data or loads from elsewhere."""

from functools import cache
from hashlib import sha256
from pathlib import Path
from string import Template
from typing import NamedTuple

from fastapi import FastAPI, HTTPException, Request, Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from counterpoise.display.charts import STYLESHEET
from counterpoise_service.web import charts

FOLDER = Path(__file__).parent / "static"
MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
OWN_FILES_ONLY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
CHECKED_EACH_TIME = {
    "Cache-Control": "no-cache",
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": OWN_FILES_ONLY,
}
KEPT = CHECKED_EACH_TIME | {"Cache-Control": "max-age=31536000, immutable"}
# With trusted types the browser refuses to turn any string into markup. Swagger UI needs to.
PAGES = {
    "/": ("index.html", f"{OWN_FILES_ONLY}; require-trusted-types-for 'script'"),
    "/docs": ("docs.html", OWN_FILES_ONLY),
}


class Release(NamedTuple):
    """Files are addressed by a digest of them all, so a browser keeps them and never mixes two."""

    digest: str
    files: dict[str, bytes]


@cache
def _release() -> Release:
    paths = sorted(path for path in FOLDER.rglob("*") if path.suffix in MEDIA_TYPES)
    files = {path.relative_to(FOLDER).as_posix(): path.read_bytes() for path in paths}
    files["styles/charts.css"] = STYLESHEET.read_bytes()
    return Release(sha256(b"".join(files.values())).hexdigest()[:16], files)


def _page(request: Request) -> Response:
    name, policy = PAGES[request.scope["path"]]
    digest, files = _release()
    # Named up front, the modules load together instead of one level of imports at a time.
    preloads = "".join(
        f'<link rel="modulepreload" href="static/{digest}/{file}">'
        for file in files
        if "/" in file and file.endswith(".js")
    )
    template = Template((FOLDER / name).read_text(encoding="utf-8"))
    html = template.substitute(files=f"static/{digest}", preloads=preloads)
    headers = CHECKED_EACH_TIME | {"Content-Security-Policy": policy}
    return Response(html, media_type="text/html", headers=headers)


async def _file(request: Request) -> Response:
    digest, files = _release()
    name = request.path_params["file"]
    if request.path_params["digest"] != digest or name not in files:
        raise HTTPException(404)
    return Response(files[name], media_type=MEDIA_TYPES[Path(name).suffix], headers=KEPT)


class SwaggerFiles(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(CHECKED_EACH_TIME)
        return response


def serve_pages(app: FastAPI) -> None:
    for path in PAGES:
        app.add_route(path, _page, include_in_schema=False)
    app.include_router(charts.router)
    app.mount("/static/swagger", SwaggerFiles(packages=[("fastapi_offline", "static")]))
    app.add_route("/static/{digest}/{file:path}", _file, include_in_schema=False)
