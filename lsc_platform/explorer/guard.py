"""Keep the pages of other sites out, though they run in the same browser as ours."""

from collections.abc import Awaitable, Callable

from fastapi import Request, Response
from fastapi.responses import PlainTextResponse

_OWN_NAMES = ("127.0.0.1", "localhost")
# Another site's page cannot send a header of its own choosing unless we consent, which we never do.
OWN_HEADER = "x-lsc-explorer"
_PROTECTIONS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def _is_ours(request: Request) -> bool:
    host = request.headers.get("host", "")
    if host.partition(":")[0] not in _OWN_NAMES:  # another site's name may be made to point here
        return False
    if request.headers.get("origin", f"http://{host}") != f"http://{host}":
        return False
    return request.scope["path"] == "/" or OWN_HEADER in request.headers


async def guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
    refusal = PlainTextResponse("Only the explorer's own page may ask this.", 403)
    response = await answer(request) if _is_ours(request) else refusal
    response.headers.update(_PROTECTIONS)
    return response
