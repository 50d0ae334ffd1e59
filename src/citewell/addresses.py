"""Tells the kinds of address apart, and takes the secrets out of one."""

import ipaddress
import posixpath
import re
from contextlib import suppress
from typing import NamedTuple, Self
from urllib.parse import unquote, urlsplit

from citewell.errors import UsageError

_ADDRESS = re.compile(r"([^:]+)://(?:([^/]*)@)?([^/]*)(.*)", re.DOTALL)
HOST = re.compile(r"(\[[^\]]*\]|[^:]*)(?::([0-9]{1,5}))?")
_SYNONYMS = {"s3a": "s3", "ssh": "sftp", "webdavs": "webdav", "dav": "webdav", "davs": "webdav", "sharepoint": "msgd"}
_USUAL_PORTS = {"sftp": ":22", "webdav": ":443", "webdav+http": ":80"}


class Address(NamedTuple):
    """That of a remote folder. `login` is what stood before the host. Only `plain` is shown and stored."""

    scheme: str
    login: str
    host: str
    path: str

    @classmethod
    def typed_as(cls, text: str) -> Self:
        parts = _ADDRESS.fullmatch(text.strip())
        # A slash in a password would make part of it pass for the host.
        may_hide_one = parts and "@" in parts[4] and ":" in (parts[2] or parts[3])
        if may_hide_one or not (parts and HOST.fullmatch(parts[3]) and text.strip().isprintable()) or "::" in parts[4]:
            raise UsageError(
                "That is no address of a remote folder. Write it as s3://BUCKET/FOLDER or sftp://USER@HOST/FOLDER, "
                "and put any password in CITEWELL_REMOTE_PASSWORD. If a folder's name holds an @, give the USER@ too."
            )
        scheme = _SYNONYMS.get(parts[1].lower(), parts[1].lower())
        path = unquote(parts[4]) if scheme.startswith("webdav") else parts[4]  # as copied from a browser
        # Elsewhere this part names a bucket, a folder or a site.
        host = parts[3].lower().removesuffix(_USUAL_PORTS[scheme]) if scheme in _USUAL_PORTS else parts[3]
        return cls(scheme, parts[2] or "", host, posixpath.normpath(f"/{path.lstrip('/')}").rstrip("/"))

    @property
    def plain(self) -> str:
        """An SSH user's name is no secret. Elsewhere it may be a token, as for a shared link."""
        user = self.login.partition(":")[0] if self.scheme == "sftp" else ""
        return f"{self.scheme}://{user}{'@' * bool(user)}{self.host}{self.path}"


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


def may_hold_a_password(text: str) -> bool:
    """True too where its end cannot be told, so that `without_password` could leave a part of it."""
    return "@" in text.partition(":/")[2].partition(":")[2]


def without_password(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@", "", text)
