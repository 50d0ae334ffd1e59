"""A folder on another machine: what it holds, what has gone from it, and the bytes of its files.

Each library has errors of its own, so any exception from one counts as a failure to reach the folder.
"""

import errno
import io
import time
from collections.abc import Collection, Mapping
from datetime import datetime
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from citewell.addresses import Address, without_password
from citewell.documents.formats import format_of
from citewell.errors import CitewellError, DocumentError
from citewell.ingest.backends import account_of, connect, secrets_of, url_of, what_to_check
from citewell.ingest.choices import is_within
from citewell.ingest.code import is_own_output
from citewell.ingest.folders import CLOCK_TICK_S, Entry, Listing
from citewell.ingest.intake import Content
from citewell.language.words import counted
from citewell.settings import Settings
from citewell.unicode import well_formed

_Facts = dict[str, Any]

# The names under which the services give what changes with a file's content.
_DIGESTS = "ETag", "md5Hash", "crc32c", "version"
_TIMES = "mtime", "modified", "LastModified", "last_modified", "modifiedTime", "updated", "modify", "created"
_LONGEST_CAUSE = 200


class RemoteFolder:
    """`root` and all paths are addresses with no credentials. The root may also be one file."""

    def __init__(self, typed: str, settings: Settings, stored: Collection[str]) -> None:
        self._address = address = Address.typed_as(typed)
        self.root, self._secrets, self._stored = address.plain, secrets_of(address, settings), stored
        self._account, self._listed, self.notes = account_of(address, settings), dict[str, list[Entry]](), list[str]()
        try:
            self._files, address, self._root_there, self._escaped = connect(address, settings)
            self.root = address.plain
            self._facts: dict[str, _Facts] = {self.root: self._files.info(self._there(self.root))}
            self.is_folder = self._facts[self.root]["type"] == "directory"
            if self.is_folder:
                self._list(self.root)
        except CitewellError:
            raise
        except FileNotFoundError:
            raise self._emptied(f"Cannot find {self.root}") from None
        except Exception as exc:
            raise self._out_of_reach(exc, "Nothing was changed") from None

    def entries(self, folder: str) -> list[Entry]:
        try:
            return self._list(folder)
        except FileNotFoundError:  # as some services say of a folder that is empty
            return []
        except Exception as exc:
            raise self._failure(exc) from None

    def gone(self, accounts: Mapping[str, str | None], listing: Listing) -> list[str]:
        """Of the paths in `accounts`, those that are deleted or now left out. A stored one has who read it."""
        unlisted = [path for path in accounts if path not in listing.found and is_within(path, self.root)]
        left_out = [path for path in unlisted if listing.rules.leaves_out(path)]
        missing = [path for path in unlisted if path not in self._facts and path not in left_out]
        if others := [path for path in missing if accounts[path] not in (None, self._account)]:
            kept = counted(len(others), "document")
            self.notes.append(f"Kept, since another user or server gave them under {self.root}: {kept}.")
            missing = [path for path in missing if path not in others]
        if any(is_within(folder, self.root) for folder in listing.unlistable):
            return left_out
        # As a drive that is not mounted looks.
        if self._facts.keys() == {self.root} and sum(path in self._stored for path in missing) > 1:
            raise self._emptied(f"{self.root} now holds no file")
        try:
            # A listing may also be cut short with no error.
            return left_out + [path for path in missing if self._has_gone(path)]
        except Exception as exc:
            raise self._out_of_reach(exc, "Nothing was changed") from None

    def look(self, path: str) -> Content:
        if well_formed(path) != path:
            raise DocumentError("its name is not valid Unicode. Rename it")
        try:
            facts = self._facts.get(path)
            facts = facts if facts and facts["type"] != "link" else self._files.info(self._there(path))
        except Exception as exc:
            raise self._failure(exc) from None
        if facts["type"] != "file":
            raise DocumentError("not a regular file. If it is a link to a folder, ingest that folder too")
        format_name = format_of(PurePosixPath(path), facts.get("size") or 0)
        download = partial(self._download, path, facts.get("size"))
        return Content(
            format_name, download, _stamp(facts), self._account, is_in_a_folder=True, url=url_of(path, facts)
        )

    def _list(self, folder: str) -> list[Entry]:
        if folder not in self._listed:
            there, entries = self._there(folder), {}
            for facts in self._files.ls(there, detail=True):
                # An object store may list a folder's own marker, and may have a file and a folder of one name.
                if (name := facts["name"].strip("/")) != there.strip("/"):
                    name, is_folder = name.rpartition("/")[2], facts["type"] == "directory"
                    entries[name, is_folder] = Entry(name, f"{folder}/{name}", is_folder)
                    self._facts |= {} if is_folder else {f"{folder}/{name}": facts}
            self._listed[folder] = [*entries.values()]
        return self._listed[folder]

    def _has_gone(self, path: str) -> bool:
        try:
            self._facts[path] = self._files.info(self._there(path))
        except (FileNotFoundError, NotADirectoryError):
            return True
        return bool(self._facts[path]["type"] == "directory")

    def _download(self, path: str, size: int | None) -> bytes:
        try:
            data = bytes(self._files.cat_file(self._there(path)))
        except Exception as exc:
            raise self._failure(exc) from None
        if size and len(data) != size:
            raise OSError(errno.EIO, "it changed, or was cut off, while it was downloaded. Ingest it again")
        if path != self.root and is_own_output(path, lambda: io.BytesIO(data)):
            raise DocumentError("a questionnaire that citewell filled, which is no evidence. Move it, or exclude it")
        return data

    def _there(self, path: str) -> str:
        within = path.removeprefix(self.root)
        return self._escaped(self._root_there.rstrip("/") + within if within else self._root_there)

    def _failure(self, error: Exception) -> Exception:
        """Only that file or folder is passed over, as long as the root can still be reached."""
        try:
            self._files.info(self._there(self.root))
        except Exception:
            return self._out_of_reach(error, "What was read so far is kept")
        return OSError(errno.EIO, self._cause(error))

    def _out_of_reach(self, error: Exception, outcome: str) -> CitewellError:
        return CitewellError(
            f"Cannot read {self.root} ({self._cause(error)}). {outcome}. Check {what_to_check(self._address, error)}."
        )

    def _emptied(self, cause: str) -> CitewellError:
        if not any(is_within(path, self.root) for path in self._stored):
            fix = "Name the folder, and give the pattern to --include" if "*" in self.root else "Check the address"
            return CitewellError(f"{cause}. {fix}.")
        return CitewellError(
            f"{cause}. Nothing was changed. Check the address or, if its files are really gone, drop them with: "
            f'citewell docs remove "{self.root}"'
        )

    def _cause(self, error: Exception) -> str:
        """A signed link has its secret in its query."""
        text = getattr(error, "strerror", None) or str(error)
        text = text or ("it did not answer in time" if "Timeout" in type(error).__name__ else type(error).__name__)
        words = [word.partition("?")[0] for word in without_password(text).split()]
        said = " ".join(words)
        for secret in self._secrets:
            said = said.replace(secret, "…")
        return said[:_LONGEST_CAUSE].rstrip(".")


def _stamp(facts: _Facts) -> str:
    """Empty if nothing tells of an edit: no time is given, or one in whole seconds that have hardly passed."""
    digest, changed = (next((facts[name] for name in names if facts.get(name)), "") for names in (_DIGESTS, _TIMES))
    is_fresh = (
        isinstance(changed, datetime)
        and not changed.microsecond
        and abs(time.time() - changed.timestamp()) < CLOCK_TICK_S
    )
    if not digest and (is_fresh or not changed):
        return ""
    return f"{facts.get('size')} {digest or changed} {facts.get('etag') or ''}".strip()
