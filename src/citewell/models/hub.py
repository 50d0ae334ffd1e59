"""Hugging Face's hub: which commit a model's name stands for, and the files of that commit."""

import errno
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any
from urllib.request import getproxies

from citewell import remedies
from citewell.errors import ModelError
from citewell.proxies import proxy_for, transport_of

# The bytes of each model that this process has been sent.
received = Counter[str]()


def kept(file: str, name: str, revision: str | None) -> Path | None:
    """A model's file, if it is on this machine already."""
    with _downloading(name):
        found = _hub().try_to_load_from_cache(name, file, revision=revision)
    return Path(found) if isinstance(found, str) else None


def commit_of(name: str, revision: str | None) -> str:
    """The commit of a branch or a tag. One that is on this machine goes before the hub's latest."""
    if config := kept("config.json", name, revision):
        return config.parent.name
    hub = _hub()
    with _downloading(name):
        _choose_proxies(hub)
        if commit := hub.get_hf_file_metadata(hub.hf_hub_url(name, "config.json", revision=revision)).commit_hash:
            return str(commit)
        raise LookupError("the server names no revision")


def first_of(files: Sequence[str], name: str, commit: str) -> Path | None:
    """The first of the files that the model has. One that is on this machine goes before a download."""
    hub = _hub()
    from huggingface_hub.utils.tqdm import tqdm

    class Bar(tqdm):
        """The hub's own label can be an address that fills the line."""

        def __init__(self, *arguments: Any, **keywords: Any) -> None:
            super().__init__(*arguments, **keywords | {"desc": "  downloading", "leave": False})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            received[name] += int(n or 0)
            super().update(n)

    for file in files:
        if path := kept(file, name, commit):
            return path
    with _downloading(name):
        _choose_proxies(hub)
        for file in files:
            try:
                return Path(hub.hf_hub_download(name, file, revision=commit, tqdm_class=Bar))
            except Exception as exc:
                # A mirror's plain 404 arrives as the cause of a connection error.
                response = getattr(exc, "response", None) or getattr(exc.__cause__, "response", None)
                if getattr(response, "status_code", None) != 404:
                    raise
    return None


def _hub() -> Any:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import huggingface_hub.constants

    return huggingface_hub


def _choose_proxies(hub: Any) -> None:
    """The hub's own client would send a mirror on this machine to the proxy, and fails on a proxy it never uses."""
    if hub.is_offline_mode() or not getproxies().keys() & {"http", "https", "all"}:
        return
    if (proxy := proxy_for(hub.constants.ENDPOINT)) and (flaw := proxy.flaw()):
        raise ModelError(f"Cannot download a model from Hugging Face: {flaw}.")
    _install_client(hub)


@cache
def _install_client(hub: Any) -> None:
    """Once, since it closes the client that another thread may be downloading with."""
    import httpx2

    hub.set_client_factory(lambda: httpx2.Client(transport=transport_of(httpx2), follow_redirects=True, timeout=None))


@contextmanager
def _downloading(name: str) -> Iterator[None]:
    try:
        yield
    except ModelError:
        raise
    except Exception as exc:  # the client raises its own errors, its HTTP library's and the system's
        cause, way = str(exc.__cause__ or exc).partition("\n")[0], ""
        fix = "Check its name and revision, the connection and the free disk space"
        if isinstance(exc, OSError) and exc.errno in (errno.EACCES, errno.EROFS):
            fix = "Set HF_HOME to a folder that you can write to"
        elif proxy := proxy_for(_hub().constants.ENDPOINT):
            way, fix = f" through {proxy}", f"{proxy.fix}. {fix}"
        raise ModelError(
            f"Cannot download the model {name} from Hugging Face{way} ({cause}). "
            f"{fix}. {remedies.RUN_AGAIN(': finished files are kept')}"
        ) from exc
