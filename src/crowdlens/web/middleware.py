"""Protection of the loopback server from DNS rebinding, cross-site requests and large bodies."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from crowdlens.core.io.limits import MAX_BYTES

LOOPBACK_ADDRESS = "127.0.0.1"
ALLOWED_HOSTS = (LOOPBACK_ADDRESS, "localhost")
MAX_JSON_BYTES = 200_000
UPLOAD_PATH = "/api/shows"

SECURITY_HEADERS = {
    # Vega uses inline styles.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class SecurityMiddleware:
    """Reject a request by its headers, before its body is read, and add ``SECURITY_HEADERS``."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(SECURITY_HEADERS)
            await send(message)

        app = self.app
        if scope["type"] == "http" and (
            violation := find_violation(scope["path"], Headers(scope=scope))
        ):
            status, detail = violation
            app = JSONResponse({"detail": detail}, status)
        await app(scope, receive, send_with_headers)


def find_violation(path: str, headers: Headers) -> tuple[int, str] | None:
    """Return the status code and message that reject a request, or None if it is allowed."""
    host = headers.get("host", "").lower()
    if host.partition(":")[0] not in ALLOWED_HOSTS:
        return 400, f"This server answers only to {' and '.join(ALLOWED_HOSTS)}."
    # Cross-site images and scripts send no Origin header. Top-level navigation is allowed.
    is_cross_site = headers.get("sec-fetch-site") in ("cross-site", "same-site")
    is_navigation = headers.get("sec-fetch-dest") == "document"
    if headers.get("origin") not in (None, f"http://{host}") or (
        is_cross_site and not is_navigation
    ):
        return 403, "Requests from other sites are refused."
    if "transfer-encoding" in headers:
        return 411, "Transfer-Encoding is not supported. Send the body with a Content-Length."
    limit = MAX_BYTES if path == UPLOAD_PATH else MAX_JSON_BYTES
    if int(headers.get("content-length", 0)) > limit:
        return 413, f"The request has more than the limit of {limit:,} bytes."
    return None
