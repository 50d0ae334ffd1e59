"""Connects to the service behind a remote address, through fsspec."""

import hashlib
import re
from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

import fsspec
from fsspec.asyn import sync

from citewell.addresses import HOST, Address
from citewell.errors import CitewellError, UsageError, missing_extra
from citewell.settings import Settings

_TIMEOUT_S = 20


class Connection(NamedTuple):
    """`root` is the `address` as `files` names it. A path is `escaped` before it is given to them."""

    files: Any
    address: Address
    root: str
    escaped: Callable[[str], str] = str


def connect(address: Address, settings: Settings) -> Connection:
    backend = _BACKENDS.get(address.scheme, _Backend(_any_other, "", ""))
    if not backend.extra:
        return backend.connect(address, settings)
    with missing_extra(backend.extra, f"Reading {address.scheme}://"):
        return backend.connect(address, settings)


def account_of(address: Address, settings: Settings) -> str:
    """A digest of what else decides which files the address stands for."""
    decisive = settings.aws_endpoint_url if address.scheme == "s3" else address.login.partition(":")[0]
    return hashlib.sha256((decisive or "").encode()).hexdigest()[:8]


def what_to_check(address: Address, error: BaseException | None) -> str:
    while error:
        if isinstance(error, ConnectionError | TimeoutError) or re.search(
            "Timeout|Connect(ion)?Error", type(error).__name__
        ):
            return "the address, and that the server is up"
        if getattr(getattr(error, "response", None), "status_code", 0) >= 500:
            return "the server, which has a fault of its own"
        error = error.__cause__
    return _BACKENDS[address.scheme].to_check if address.scheme in _BACKENDS else "the address and the credentials"


def url_of(path: str, facts: dict[str, Any]) -> str:
    """Where a person finds the file. S3 and SFTP have no page for one, so there it is its address."""
    scheme, _, rest = path.partition("://")
    if scheme.startswith("webdav") or scheme == "sftp":
        host, slash, within = rest.partition("/")
        return f"{scheme if scheme == 'sftp' else _web_scheme(scheme)}://{host}{slash}{quote(within)}"
    if scheme == "gdrive" and "id" in facts:
        return f"https://drive.google.com/file/d/{facts['id']}/view"
    return str(facts.get("weburl") or path)


def secrets_of(address: Address, settings: Settings) -> list[str]:
    """A library's error may repeat them."""
    named = settings.aws_secret_access_key, settings.aws_session_token
    found = [
        address.login.partition(":")[2],
        _credentials(address, settings)[1],
        *(x.get_secret_value() for x in named if x),
    ]
    return [each for each in found if each]


def _credentials(address: Address, settings: Settings) -> tuple[str | None, str | None]:
    user, _, password = map(unquote, address.login.partition(":"))
    saved = settings.remote_password and settings.remote_password.get_secret_value()
    return user or None, password or saved or None


def _opened(scheme: str, **options: Any) -> Any:
    """What is not set here comes from fsspec's own configuration."""
    given = {name: value for name, value in options.items() if value is not None}
    return fsspec.filesystem(scheme, skip_instance_cache=True, **given)


def _s3(address: Address, settings: Settings) -> Connection:
    if address.login:
        raise UsageError("An S3 address takes no key. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY instead.")
    if not address.host:
        raise UsageError("That address names no bucket. Write it as s3://BUCKET/FOLDER.")
    secret, token = (x and x.get_secret_value() for x in (settings.aws_secret_access_key, settings.aws_session_token))
    keys = {"key": settings.aws_access_key_id, "secret": secret, "token": token, "profile": settings.aws_profile}
    limits = {"read_timeout": settings.timeout or _TIMEOUT_S, "retries": {"max_attempts": 1}}
    limits |= fsspec.config.conf.get("s3", {}).get("config_kwargs", {})
    files = _opened(
        "s3", endpoint_url=settings.aws_endpoint_url, use_listings_cache=False, config_kwargs=limits, **keys
    )
    files.retries = 1  # botocore tries again by itself
    return Connection(files, address, address.host + address.path)


def _sftp(address: Address, settings: Settings) -> Connection:
    import asyncssh
    import sshfs

    (user, password), host = _credentials(address, settings), HOST.fullmatch(address.host)
    assert host
    given = {"username": user, "password": password, "port": host[2] and int(host[2])}
    files = sshfs.SSHFileSystem(
        host[1].strip("[]"),
        known_hosts=(),  # those of the user's SSH. Unless told so, sshfs trusts any host
        connect_timeout=settings.timeout or _TIMEOUT_S,
        keepalive_interval=_TIMEOUT_S / 3,
        skip_instance_cache=True,
        **{name: value for name, value in given.items() if value},
    )

    async def real_path() -> str:
        async with files.client.start_sftp_client() as client:
            return str(await client.realpath(re.sub(r"^/~(?=/|$)", ".", address.path) or "/"))

    # So that a folder is one and the same however it is spelled.
    try:
        root = sync(files.loop, real_path)
    except asyncssh.SFTPNoSuchFile as exc:
        raise FileNotFoundError from exc
    return Connection(files, address._replace(path=root.rstrip("/")), root)


def _webdav(address: Address, settings: Settings) -> Connection:
    user, password = _credentials(address, settings)
    files = _opened(
        "webdav",
        base_url=f"{_web_scheme(address.scheme)}://{address.host}",
        auth=(user, password or "") if user else None,
        timeout=settings.timeout or _TIMEOUT_S,
    )
    # webdav4 takes "#" or "?" in a name only if it is escaped, and its own download then misses the file.
    files.cat_file = lambda path: files.client.request("GET", path, follow_redirects=True).content
    return Connection(files, address, address.path or "/", quote)


def _google_drive(address: Address, _: Settings) -> Connection:
    return Connection(_opened("gdrive", access="read_only"), address, address.host + address.path)


def _sharepoint(address: Address, _: Settings) -> Connection:
    import msgraphfs

    library, _slash, within = address.path.lstrip("/").partition("/")
    if not (address.host and library):
        raise UsageError("That address names no library. Write it as sharepoint://SITE/LIBRARY/FOLDER.")
    files = msgraphfs.MSGDriveFS(site_name=address.host, drive_name=library, skip_instance_cache=True)
    return Connection(files, address, f"/{within}")


def _any_other(address: Address, settings: Settings) -> Connection:
    if address.scheme not in {*fsspec.available_protocols(), *fsspec.registry}:
        raise UsageError(f"citewell cannot read {address.scheme}://. Give s3, sftp, webdav, gdrive or sharepoint.")
    user, password = _credentials(address, settings)
    login = {"username": user, "password": password} if user else {}
    try:
        files, root = fsspec.url_to_fs(address.plain, skip_instance_cache=True, **login)
    except ImportError as exc:
        raise CitewellError(f"Reading {address.scheme}:// needs another library. {exc}.") from exc
    return Connection(files, address, root)


def _web_scheme(scheme: str) -> str:
    return "http" if scheme.endswith("+http") else "https"


class _Backend(NamedTuple):
    connect: Callable[[Address, Settings], Connection]
    extra: str
    to_check: str


_LOGIN = "that the address names your user, as in USER@HOST, and your CITEWELL_REMOTE_PASSWORD"
_BACKENDS = {
    "s3": _Backend(
        _s3, "s3", "the address, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY or AWS_PROFILE, and any AWS_ENDPOINT_URL"
    ),
    "sftp": _Backend(
        _sftp,
        "sftp",
        "that ssh USER@HOST works, which also accepts a new host. "
        "A key with a passphrase needs ssh-add, and a password goes in CITEWELL_REMOTE_PASSWORD",
    ),
    "webdav": _Backend(_webdav, "webdav", f"{_LOGIN}. A server without HTTPS needs webdav+http://"),
    "webdav+http": _Backend(_webdav, "webdav", _LOGIN),
    "gdrive": _Backend(_google_drive, "gdrive", "the folder's name, and that the account may read it"),
    "msgd": _Backend(
        _sharepoint, "sharepoint", "the address, AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET"
    ),
}
