"""Finds LibreOffice and has it convert a file. Only the standard library is imported, so asking for it costs little."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from citewell.errors import DocumentError

# The reader's own time limit, which the user can set, mostly strikes first.
_TIMEOUT_S = 600
_PROVIDERS = "ucb.Configuration/ContentProviders/Local/SecondaryKeys/Office/ProviderData/Provider"
_SETTINGS = {
    "Office.Common/Security/Scripting": {
        "DisableMacrosExecution": "true",
        "MacroSecurityLevel": "3",
        "BlockUntrustedRefererLinks": "true",
        "DisableActiveContent": "true",
    },
    # Even so it would ask a linked picture's server. These are its clients for HTTP, WebDAV, FTP and CMIS.
    **{_PROVIDERS + name: {"URLTemplate": f"unused{name}"} for name in ("3", "4", "4a", "6", "12", "12a", "12b", "43")},
}
_WATCHER = "-P", "-c", f"import sys; from {__name__} import _watch; _watch(*sys.argv[1:])"


def has_libreoffice() -> bool:
    return _program() is not None


def converted(data: bytes, kind: str, target: str, timeout_s: float = _TIMEOUT_S) -> bytes:
    """`kind` names LibreOffice's filter. Left to guess, it would open any bytes at all as a text.

    It gets a profile of its own, so that it neither disturbs the user's LibreOffice nor takes over its settings.
    """
    if (program := _program()) is None:
        raise DocumentError(f"an old Office format. Install LibreOffice, or save it as {target.upper()}")
    with tempfile.TemporaryDirectory(prefix="citewell-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        (folder / "user").mkdir()
        (folder / "user/registrymodifications.xcu").write_text(_profile(), "utf-8")
        (folder / "file").write_bytes(data)
        command = [program, f"-env:UserInstallation={folder.as_uri()}", "--headless", "--norestore"]
        command += [f"--infilter={kind}", "--convert-to", target, "--outdir", name, str(folder / "file")]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        with subprocess.Popen(
            [sys.executable, *_WATCHER, name, str(timeout_s), *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            start_new_session=True,
        ) as watcher:
            assert watcher.stdin and watcher.stdout
            try:
                ending, result = watcher.stdout.readline().strip(), folder / f"file.{target}"
                if ending == b"0" and result.is_file():
                    return result.read_bytes()
            finally:
                watcher.stdin.close()
    if ending == b"late":
        raise DocumentError(f"LibreOffice did not convert it in {timeout_s:g} seconds. Save it as {target.upper()}")
    raise DocumentError(
        "LibreOffice could not open it: it is damaged or protected by a password, or a part of LibreOffice is missing. "
        f"Save a plain copy as {target.upper()}"
    )


def _program() -> str | None:
    """Not remembered, since it may be installed while a server runs."""
    places = [Path(apps, "LibreOffice.app/Contents/MacOS") for apps in ("/Applications", Path.home() / "Applications")]
    roots = filter(None, map(os.environ.get, ("ProgramW6432", "ProgramFiles", "ProgramFiles(x86)")))
    places += [Path(root, "LibreOffice/program") for root in roots]
    path = os.pathsep.join([os.environ.get("PATH", ""), *map(str, places)])
    # Windows would also look in the working folder, which may hold anybody's files.
    found = (shutil.which(name, path=path) for name in ("soffice", "libreoffice"))
    return next((each for each in found if each and Path(each).is_absolute()), None)


def _profile() -> str:
    items = "".join(
        f'<item oor:path="/org.openoffice.{path}"><prop oor:name="{name}"><value>{said}</value></prop></item>'
        for path, settings in _SETTINGS.items()
        for name, said in settings.items()
    )
    return f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>'


def _watch(folder: str, timeout_s: str, *command: str) -> None:
    """A process between the reader and LibreOffice. Its input closes even when the reader is killed."""
    own = {key: said for key, said in os.environ.items() if not key.startswith("PYTHON")} | {"TMPDIR": folder}
    unused = subprocess.DEVNULL
    office = subprocess.Popen(command, stdin=unused, stdout=unused, stderr=unused, env=own, start_new_session=True)
    orphaned = threading.Thread(target=_end_with_the_input, args=[office])
    orphaned.start()
    try:
        ending = str(office.wait(float(timeout_s)))
    except subprocess.TimeoutExpired:
        ending = "late"
    with suppress(OSError):
        os.write(1, f"{ending}\n".encode())
    orphaned.join()
    office.wait()
    shutil.rmtree(folder, ignore_errors=True)


def _end_with_the_input(office: "subprocess.Popen[bytes]") -> None:
    """With the processes that it started."""
    sys.stdin.read()
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(office.pid, signal.SIGKILL)
    elif office.poll() is None:
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(office.pid)], capture_output=True, check=False)
