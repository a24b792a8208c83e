"""The store behind an fsspec URL."""

import asyncio
import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from stylediff.base.errors import StyleDiffError

_URL = re.compile(r"([a-z][a-z0-9+]+)://[^/?]*")
_BUSY = frozenset({429, 502, 503, 504})
_RETRIES, _LONGEST_WAIT = 4, 60


def is_remote(path: str) -> bool:
    return bool(_URL.match(path))


def is_web(path: str) -> bool:
    return path.startswith(("http://", "https://"))


def file_system(url: str) -> Any:
    import fsspec

    start = _URL.match(url)
    assert start
    options = {"client_kwargs": {"middlewares": (_retrying,)}} if is_web(url) else {}
    if options and (configured := fsspec.config.conf.get("http", {}).get("client_kwargs")):
        options["client_kwargs"] |= configured
    try:
        return fsspec.url_to_fs(f"{start[0]}/", **options)[0]
    except (ImportError, ValueError) as error:
        raise StyleDiffError(f"Cannot open {url}: {error}.") from None


def url_of(found: str, beside: str) -> str:
    """A store lists its files without the protocol, and without the host unless that is a bucket."""
    if is_remote(found):
        return found
    start = _URL.match(beside)
    assert start
    root: str = file_system(beside)._strip_protocol(f"{start[0]}/")
    return f"{start[0]}/{found.removeprefix(root).lstrip('/')}"


async def _retrying(request: Any, send: Any) -> Any:
    """A busy server is asked again, when it says."""
    for attempt in range(_RETRIES):
        if (response := await send(request)).status not in _BUSY:
            return response
        if (wait := _seconds(response.headers.get("Retry-After", ""), 2**attempt / 2)) > _LONGEST_WAIT:
            return response
        response.release()
        await asyncio.sleep(wait)
    return await send(request)


def _seconds(retry_after: str, otherwise: float) -> float:
    with suppress(ValueError):
        return (
            int(retry_after) if retry_after.isdigit() else parsedate_to_datetime(retry_after).timestamp() - time.time()
        )
    return otherwise
