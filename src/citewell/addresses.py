"""Tells the kinds of address apart, and takes the secrets out of one."""

import ipaddress
import re
from contextlib import suppress
from urllib.parse import urlsplit


def is_web_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and text.isprintable()
    except ValueError:
        return False


def is_remote(text: str) -> bool:
    """Whether it names a folder or a file elsewhere, as s3://bucket/policies does. A web page is neither."""
    return bool(re.match(r"(?!https?:)[a-z][a-z0-9+]+://", text, re.IGNORECASE))


def is_loopback(name: str) -> bool:
    return name.lower() == "localhost" or (is_ip_address(name) and ipaddress.ip_address(name).is_loopback)


def is_ip_address(name: str) -> bool:
    with suppress(ValueError):
        return bool(ipaddress.ip_address(name))
    return False


def without_password(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@", "", text)
