"""Chooses the proxy for each request, as the environment or the system says. This machine is never behind one.

Certificates are checked against the system's, which hold those of a network that inspects TLS.
"""

import ipaddress
import re
import socket
import ssl
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

_SCHEMES = "http", "https", "socks5", "socks5h"
_SOCKS_PORT = 1080
_GREETING_S = 10


class Proxy(NamedTuple):
    url: str
    variable: str

    def __str__(self) -> str:
        """Without its password."""
        scheme, _, rest = self.url.partition("://")
        return f"the proxy {scheme}://{rest.rpartition('@')[2]}"

    @property
    def fix(self) -> str:
        return f"Check the proxy, or change {self.variable} or the system's proxy settings"

    def flaw(self, socks_package: str = "socksio", socks_module: str = "socksio") -> str | None:
        """Why no request could go through it, with the fix. HTTP libraries differ in what they need for SOCKS."""
        try:
            parts = urlsplit(self.url)
            is_usable = parts.scheme in _SCHEMES and parts.hostname and parts.port != 0 and self.url.isprintable()
        except ValueError:
            is_usable = False
        if not is_usable:
            return f"{self} cannot be used. Set {self.variable} to an http://, https:// or socks5:// address"
        if parts.scheme.startswith("socks") and not find_spec(socks_module):
            return f"{self} needs the package {socks_package}. Run: pip install {socks_package}"
        return None


def is_this_machine(url: str) -> bool:
    """By the name alone, since behind a proxy a look-up may hang, or tell the network what is asked for."""
    host = (urlsplit(url).hostname or "").rstrip(".")
    if host in ("localhost", "localhost.localdomain", "ip6-localhost") or host.endswith(".localhost"):
        return True
    with suppress(OSError, ValueError):
        host = socket.inet_ntoa(socket.inet_aton(host))  # such as 127.1
    with suppress(ValueError):
        address = ipaddress.ip_address(host)
        address = getattr(address, "ipv4_mapped", None) or address
        return address.is_loopback or address.is_unspecified
    return host == socket.gethostname().lower()


def connectable(address: str) -> str:
    """A server listens on 0.0.0.0 or ::, and users copy that, but Windows cannot connect to either."""
    start = r"^((?:\w+://)?(?:[^/]*@)?)"
    address = re.sub(rf"{start}0\.0\.0\.0(?=[:/]|$)", r"\g<1>127.0.0.1", address)
    return re.sub(rf"{start}(?:\[::\]|::$)", r"\1[::1]", address)


def system_certificates() -> ssl.SSLContext:
    """SSL_CERT_FILE or SSL_CERT_DIR takes their place. `httpx` and `requests` alone know only a list of their own."""
    import httpx2

    return httpx2.create_ssl_context()


def proxy_for(url: str) -> Proxy | None:
    with suppress(ValueError):  # a request to such an address fails by itself
        parts, proxies = urlsplit(url), getproxies()
        kind = parts.scheme if proxies.get(parts.scheme) else "all"
        if not (named := proxies.get(kind, "").strip()) or is_this_machine(url):
            return None
        if any(map(proxy_bypass, (parts.netloc.rpartition("@")[2], parts.hostname or ""))):
            return None
        # Desktop settings write socks:// for SOCKS 5.
        named = named.replace("socks://", "socks5://", 1) if "://" in named else f"http://{named}"
        return Proxy(named, f"{kind.upper()}_PROXY")
    return None


def transport_of(library: Any) -> Any:
    """For a client of `httpx` or `httpx2`. A redirect is a request too, and so gets its own choice."""
    return _transport_type(library)()


@cache
def _transport_type(library: Any) -> Any:
    class ByAddress(library.BaseTransport):  # type: ignore[misc]
        def __init__(self) -> None:
            self._ways: dict[Proxy | None, Any] = {}

        def handle_request(self, request: Any) -> Any:
            proxy = proxy_for(str(request.url))
            if proxy and (flaw := proxy.flaw()):
                raise library.ProxyError(flaw)
            if proxy not in self._ways:
                if proxy and proxy.url.startswith("socks") and not _speaks_socks(proxy, request):
                    raise library.ProxyError("no SOCKS 5 proxy answers there")
                self._ways.setdefault(proxy, _way_through(proxy, library))
            try:
                return self._ways[proxy].handle_request(request)
            except Exception as exc:
                # The libraries let socksio's errors through, as when the proxy hangs up.
                if type(exc).__module__.startswith("socksio"):
                    raise library.ProxyError(str(exc)) from None
                raise

        def close(self) -> None:
            for way in self._ways.values():
                way.close()

    return ByAddress


def _way_through(proxy: Proxy | None, library: Any) -> Any:
    of_proxy = system_certificates() if proxy and proxy.url.startswith("https:") else None
    through = proxy and library.Proxy(proxy.url, ssl_context=of_proxy)
    return library.HTTPTransport(verify=system_certificates(), proxy=through)


def _speaks_socks(proxy: Proxy, request: Any) -> bool:
    """The library waits for ever for a greeting, which an HTTP proxy that was named as socks5:// never sends."""
    parts, timeout_s = urlsplit(proxy.url), request.extensions.get("timeout", {}).get("connect") or _GREETING_S
    address = parts.hostname, parts.port or _SOCKS_PORT
    with suppress(OSError), socket.create_connection(address, min(timeout_s, _GREETING_S)) as connection:
        connection.sendall(b"\5\2\0\2")  # version 5, and two ways to log in: none, or a password
        return connection.recv(1) == b"\5"
    return False
