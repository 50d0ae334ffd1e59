"""A file that a long run is to write at its end."""

import tempfile
from pathlib import Path

from citewell.errors import CitewellError


def check_writable(path: Path) -> None:
    """Before the work, rather than after it."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path.parent).close()
        if path.exists():
            path.open("ab").close()
    except OSError as exc:
        raise CitewellError(f"Cannot write {path} ({exc.strerror}). Close it, or name another place with -o.") from exc
