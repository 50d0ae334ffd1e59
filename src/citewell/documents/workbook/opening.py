"""Opens an Excel workbook by what it really is, whatever its suffix says, and unlocks it."""

import io
import re

from citewell import remedies
from citewell.documents.formats import Reading
from citewell.documents.workbook import biff
from citewell.documents.workbook.binary import read_binary_grids
from citewell.documents.workbook.grid import Grid
from citewell.documents.workbook.reading import read_grids
from citewell.errors import DocumentError, PasswordError

_ARCHIVE, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_BARE_WORKBOOK = re.compile(rb"\x09[\x00\x02\x04\x08].\x00", re.DOTALL)
# Excel encrypts a workbook that is only protected from changes with this password, and opens it without asking.
_BUILT_IN_PASSWORD = "VelvetSweatshop"


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ARCHIVE, _COMPOUND_FILE)) or bool(_BARE_WORKBOOK.match(data))


def grids_in(data: bytes, reading: Reading) -> list[Grid]:
    if not data.startswith(_COMPOUND_FILE):
        return read_binary_grids(data, reading) if _BARE_WORKBOOK.match(data) else read_grids(data, reading)
    if _stream_in(data, "EncryptionInfo") is not None:
        return read_grids(_unlocked(data, reading.password), reading)
    stream = _stream_in(data, "Workbook", "Book")
    if stream and biff.is_encrypted(stream):
        stream = _stream_in(_unlocked(data, reading.password), "Workbook")
    if not stream:
        raise DocumentError("damaged, or another kind of Office file. Give it its own suffix, or export it again")
    return read_binary_grids(stream, reading)


def _stream_in(data: bytes, *names: str) -> bytes | None:
    """The first of these that the container has."""
    from olefile import OleFileIO

    with OleFileIO(io.BytesIO(data)) as container:
        return next((container.openstream(name).read() for name in names if container.exists(name)), None)


def _unlocked(data: bytes, password: str | None) -> bytes:
    from msoffcrypto import OfficeFile
    from msoffcrypto.exceptions import DecryptionError

    for key in filter(None, (password, _BUILT_IN_PASSWORD)):
        try:
            file = OfficeFile(io.BytesIO(data))
            file.load_key(password=key)
            file.decrypt(plain := io.BytesIO())
        except DecryptionError:
            continue
        return plain.getvalue()
    cause = "the password is wrong" if password else "protected by a password"
    raise PasswordError(f"{cause}. {remedies.GIVE_PASSWORD()}")
