"""Redirects name a path only. Behind a proxy, the server does not know its own scheme and host."""

from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send


class RelativeRedirects:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_relative(message: Message) -> None:
            if message.get("status") == 307:
                headers = MutableHeaders(scope=message)
                target = urlsplit(headers["location"])
                path = "/" + target.path.lstrip("/\\")
                headers["location"] = f"{path}?{target.query}".removesuffix("?")
            await send(message)

        await self.app(scope, receive, send_relative)
