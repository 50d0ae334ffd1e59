"""Fetches one page that the user named."""

import time
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import urlsplit

import httpx

from citewell.documents.decoding import decoded
from citewell.documents.formats import FORMATS, size_limit
from citewell.errors import DocumentError, ServiceError
from citewell.proxies import transport_of
from citewell.services.calls import Endpoint, with_retries

_TIMEOUT_S = 30
_LONGEST_DOWNLOAD_S = 300
_TEXT_FORMATS = "html", "text", "markdown", "mdx", "rst", "asciidoc", "csv", "json", "yaml"
_FORMATS = {
    "text/html": "html",
    "application/xhtml+xml": "html",
    "text/plain": "text",
    "text/markdown": "markdown",
    "application/pdf": "pdf",
}


class Page(NamedTuple):
    format_name: str
    data: bytes


def fetch_page(url: str, timeout_s: float | None) -> Page:
    endpoint = Endpoint("the site", url, "the address", timeout_s or _TIMEOUT_S)
    try:
        return with_retries(lambda: _fetch(endpoint))
    except ServiceError as exc:
        raise DocumentError(f"not fetched: {str(exc)[0].lower()}{str(exc)[1:-1]}") from None


def _fetch(endpoint: Endpoint) -> Page:
    deadline = time.monotonic() + max(_LONGEST_DOWNLOAD_S, endpoint.timeout_s)
    headers = {"User-Agent": "citewell"}
    try:
        with (
            httpx.Client(transport=transport_of(httpx), timeout=endpoint.timeout_s, follow_redirects=True) as client,
            client.stream("GET", endpoint.url, headers=headers) as reply,
        ):
            if reply.status_code != 200:
                raise endpoint.refusal(reply.status_code, reply.reason_phrase, reply.headers)
            format_name = _format_of(reply.headers.get("content-type", ""), str(reply.url))
            data, limit = bytearray(), size_limit(format_name)
            for piece in reply.iter_bytes():
                data += piece
                if len(data) > limit:
                    raise DocumentError(f"larger than the limit of {limit / 1e6:,.0f} MB. Save the part that you need")
                if time.monotonic() > deadline:
                    raise DocumentError("it arrives too slowly. Download it, and ingest the file")
            if reply.charset_encoding and format_name in _TEXT_FORMATS:
                text = decoded(bytes(data), declared=reply.charset_encoding)
                if not text.warnings:  # otherwise the site's label does not fit, and the reader is to decide and warn
                    return Page(format_name, text.text.encode())
            return Page(format_name, bytes(data))
    except httpx.TimeoutException:
        raise endpoint.timed_out() from None
    except httpx.TooManyRedirects:
        raise DocumentError("it redirects without end. Check the address") from None
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as exc:
        raise endpoint.unreachable(exc) from None


def _format_of(content_type: str, url: str) -> str:
    media_type = content_type.partition(";")[0].strip().lower()
    suffix = PurePosixPath(urlsplit(url).path).suffix.lower()
    if (media_type == "text/plain" or media_type not in _FORMATS) and suffix in FORMATS:
        return FORMATS[suffix]
    if media_type and media_type not in _FORMATS:
        raise DocumentError(f"{media_type[:60]}, not a web page, text or a PDF. Download it, and ingest the file")
    return _FORMATS.get(media_type, "html")
