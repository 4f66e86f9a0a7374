"""A model server's address, and one request to it within a time and a size. No redirect is followed."""

import re
import time
from contextlib import suppress
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import SplitResult, parse_qsl, urlsplit

from io_bounded.errors import WherefixError

KEY_VARIABLE = "WHEREFIX_RERANKER_KEY"
URL_FORM = "give --reranker a URL such as http://localhost:11434/v1"

_CREDENTIAL_NAME = r"(?i)key|token|secret|passw|auth|^(?:sig|code)$"
_MAX_BYTES = 1 << 21  # a reply is a few labels, after any thoughts


class Response(NamedTuple):
    status: int
    body: str
    retry_after: float | None  # in seconds


class Unanswered(Exception):
    """The server sent no response. The message has the cause, and may quote the key."""

    def __init__(self, cause: str, cure: str, may_pass: bool = False) -> None:
        super().__init__(cause)
        self.cure, self.may_pass = cure, may_pass


def completions_url(given: str) -> SplitResult:
    """Return the URL of a server's chat completions. An error never repeats it, since it may hold a key."""
    try:
        url = urlsplit(given.strip())
        is_usable = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        is_usable = False
    if not is_usable or url.fragment or re.search(r"[^!-~]", given.strip()):
        raise WherefixError(f"the reranker's address is not a URL: {URL_FORM}")
    if "@" in url.netloc or any(re.search(_CREDENTIAL_NAME, name) for name, _ in parse_qsl(url.query)):
        raise WherefixError(f"the reranker's URL may not hold a password or a key: put it in {KEY_VARIABLE}")
    base = url.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
    return url._replace(path=f"{base}/chat/completions")


def post(url: SplitResult, body: bytes, headers: dict[str, str], seconds: float) -> Response:
    """Send a request. Raises `Unanswered`, or `TimeoutError` if the whole exchange takes over `seconds`."""
    from anyio.from_thread import start_blocking_portal

    # The client's own time limits are for each read, so only cancelling it ends a reply that trickles.
    # The portal's event loop has its own thread, since the caller's may be running one already.
    with start_blocking_portal() as portal:
        return portal.call(_post, url, body, headers, seconds)


async def _post(url: SplitResult, body: bytes, headers: dict[str, str], seconds: float) -> Response:
    import anyio
    import httpx2

    proxy = _proxy_for(url)
    try:
        transport = httpx2.AsyncHTTPTransport(proxy=proxy)
    except OSError as error:
        raise Unanswered(str(error), "check SSL_CERT_FILE") from None
    except (ValueError, ImportError, httpx2.InvalidURL):  # their words may hold the proxy's password
        cure = f"set {url.scheme.upper()}_PROXY to an HTTP proxy's URL"
        raise Unanswered("the proxy's address cannot be used", cure) from None

    try:
        with anyio.fail_after(seconds):
            async with (
                httpx2.AsyncClient(transport=transport, timeout=None, follow_redirects=False) as client,
                client.stream("POST", url.geturl(), content=body, headers=headers) as response,
            ):
                content = bytearray()
                async for chunk in response.aiter_bytes():
                    content += chunk
                    if len(content) > _MAX_BYTES:
                        break
    except httpx2.RequestError as error:
        cause = str(error) or "the connection broke"
        if "certificate" in cause.lower():
            cure = "add its authority's certificate to the system's, or name it in SSL_CERT_FILE"
        elif proxy:
            cure = "check the URL and the proxy, or add the host to NO_PROXY"
        else:
            cure = "start the server, or check the URL"
        never_connected = isinstance(error, httpx2.ConnectError | httpx2.ProxyError)
        raise Unanswered(cause, cure, may_pass=not never_connected) from None
    retry_after = _seconds_until(response.headers.get("Retry-After", ""))
    return Response(response.status_code, content.decode(errors="replace"), retry_after)


def _proxy_for(url: SplitResult) -> str | None:
    """Return the user's proxy for a URL. None is used for this machine, which a proxy cannot reach."""
    from urllib.request import getproxies, proxy_bypass

    if _is_this_machine(url.hostname or "") or proxy_bypass(url.netloc):
        return None
    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


def _is_this_machine(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return f".{host}".removesuffix(".").endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def _seconds_until(retry_after: str) -> float | None:
    """Read the header `Retry-After`, which is a number of seconds or a date."""
    from email.utils import parsedate_to_datetime

    if re.fullmatch(r"\d+(?:\.\d+)?", retry_after):
        return float(retry_after)
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    return None
