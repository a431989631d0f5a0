"""The chat page, its static files and the embed script."""

from __future__ import annotations

import gzip
import hashlib
import html
import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from string import Template

from fastapi import APIRouter, Request, Response

from confiqure.errors import DefinitionError, NotFound

router = APIRouter(include_in_schema=False)

STATIC = Path(__file__).with_name("static")
MEDIA_TYPES = {".css": "text/css", ".html": "text/html", ".js": "text/javascript", ".ts": "text/plain"}
LOOPBACK_ORIGINS = [
    f"{scheme}://{host}:*"
    for scheme in ("http", "https")
    for host in ("localhost", "*.localhost", "127.0.0.1")
]
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
)


@dataclass(frozen=True)
class Asset:
    media_type: str
    body: bytes
    zipped: bytes
    etag: str

    @classmethod
    def of(cls, suffix: str, body: bytes) -> Asset:
        etag = f'W/"{hashlib.sha256(body).hexdigest()[:16]}"'
        return cls(MEDIA_TYPES[suffix], body, gzip.compress(body, mtime=0), etag)

    def response(self, request: Request, own_headers: dict[str, str]) -> Response:
        headers = {
            "ETag": self.etag,
            "Referrer-Policy": "no-referrer",
            "Vary": "Accept-Encoding",
            "X-Content-Type-Options": "nosniff",
            **own_headers,
        }
        if self.etag in request.headers.get("if-none-match", ""):
            return Response(status_code=304, headers=headers)
        if "gzip" in request.headers.get("accept-encoding", ""):
            return Response(self.zipped, 200, headers | {"Content-Encoding": "gzip"}, self.media_type)
        return Response(self.body, 200, headers, self.media_type)


@cache
def assets(folder: Path = STATIC) -> dict[str, Asset]:
    paths = [path for path in sorted(folder.iterdir()) if path.suffix in MEDIA_TYPES]
    return {path.name: Asset.of(path.suffix, path.read_bytes()) for path in paths}


@cache
def version(folder: Path = STATIC) -> str:
    """Part of each static file's address, so that browsers may keep the files for good."""
    return hashlib.sha256(b"".join(asset.body for asset in assets(folder).values())).hexdigest()[:10]


@router.get("/embed.js")
@router.get("/embed.d.ts")
async def embed_script(request: Request) -> Response:
    headers = {
        "Access-Control-Allow-Origin": "*",
        "Cache-Control": "public, max-age=300",
        "Cross-Origin-Resource-Policy": "cross-origin",
    }
    return assets()[request.url.path.rpartition("/")[2]].response(request, headers)


@router.get("/assets/{wanted}/{name}")
async def static_file(request: Request, wanted: str, name: str) -> Response:
    return file_response(request, STATIC, name, wanted == version())


def file_response(request: Request, folder: Path, name: str, current: bool) -> Response:
    if name not in assets(folder) or not name.endswith((".css", ".js")):
        raise NotFound("There is no such file.")
    # During a rolling upgrade, a page may ask this replica for another version's file.
    lifetime = "public, max-age=31536000, immutable" if current else "no-store"
    return assets(folder)[name].response(request, {"Cache-Control": lifetime})


@router.get("/{ws}/{slug}")
async def chat_page(request: Request, ws: str, slug: str, theme: str = "auto") -> Response:
    workspace = await request.app.state.engine.workspace(ws)
    if slug not in workspace.catalog.slugs:
        raise NotFound(f"There is no chat at {slug[:80]!r}.")
    origins = checked_origins(workspace.origins) or (LOOPBACK_ORIGINS if on_loopback(request) else [])
    folder = f"../assets/{version()}"
    modules = [name for name in assets() if name.endswith(".js") and name != "embed.js"]
    page = Template(assets()["chat.html"].body.decode()).substitute(
        folder=folder,
        origins=html.escape(" ".join(origins)),
        preloads="".join(f'<link rel="modulepreload" href="{folder}/{name}" />' for name in modules),
        theme=theme if theme in ("light", "dark") else "auto",
    )
    policy = " ".join([f"{POLICY}; frame-ancestors 'self'", *origins])
    headers = {"Cache-Control": "no-store", "Content-Security-Policy": policy}
    return Asset.of(".html", page.encode()).response(request, headers)


def checked_origins(given: Iterable[str]) -> list[str]:
    """Spelt as browsers spell them, since they go into a header and are compared as text."""
    origins = []
    for origin in given:
        plain = re.sub(r"^(https:.*):443$|^(http:.*):80$", r"\1\2", origin.strip().rstrip("/").lower())
        if not re.fullmatch(r"\*|https?://(\*\.)?[a-z0-9.-]+(:([0-9]+|\*))?", plain):
            raise DefinitionError(f"{origin!r} is not an origin. Write it like https://app.example.com.")
        origins.append(plain)
    return origins


def on_loopback(request: Request) -> bool:
    """Whether the browser came by a loopback name. A proxy may also use one, for a public site."""
    host = request.url.hostname or ""
    proxied = "x-forwarded-for" in request.headers or "forwarded" in request.headers
    return not proxied and (host in ("localhost", "127.0.0.1", "::1") or host.endswith(".localhost"))


def _hide_tokens(record: logging.LogRecord) -> bool:
    """Uvicorn logs each query string, and `?t=` holds a token. The host's own `?t=123` is left alone."""
    if isinstance(record.args, tuple):
        record.args = tuple(
            re.sub(r"(?<=[?&]t=)eyJ[^&]*", "hidden", part) if isinstance(part, str) else part
            for part in record.args
        )
    return True


logging.getLogger("uvicorn.access").addFilter(_hide_tokens)
