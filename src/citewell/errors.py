"""Every failure that citewell reports. A message names the cause and the fix."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from citewell.remedies import INSTALL_EXTRA, Remedy, parted

OWN_FAULT = "citewell met a fault of its own. The server's log has the trace."


class CitewellError(Exception):
    """The base of all errors that citewell raises on purpose. Its message is worded for a terminal."""

    @property
    def cause(self) -> str:
        """The message without the remedies, for a surface that has its own to offer."""
        return parted(str(self))[0]

    @property
    def remedies(self) -> list[Remedy]:
        return parted(str(self))[1]


class UsageError(CitewellError):
    """The request itself is wrong, such as an empty question."""


class NotFoundError(UsageError):
    """What the request names does not exist."""


class ForbiddenError(UsageError):
    """The caller may not do that."""


class ChangedMeanwhileError(UsageError):
    """What the request would replace is no longer what its sender saw."""


class LayoutError(UsageError):
    """A form's columns are in doubt."""


class EmptyCollectionError(CitewellError):
    """There are no documents to answer from."""


class CalibrationError(CitewellError):
    """The labels do not show that any threshold holds the error rate."""


class OverloadError(CitewellError):
    """Too much is waiting already. The same request may work later."""


class DocumentError(CitewellError):
    """One file cannot be read. An ingest lists it and goes on."""


class NoQuestionsError(DocumentError):
    """No table of a form has a column of questions."""


class ReaderDiedError(DocumentError):
    """The reader's process ended, perhaps through no fault of the file."""


class PasswordError(DocumentError):
    """The file needs a password, or another one."""


class ModelError(CitewellError):
    """A model cannot be fetched, opened or run."""


class StoreError(CitewellError):
    """The store cannot be opened, read or written."""


class OtherEmbedderError(StoreError):
    """Another embedder indexed the collection."""


class StoreUnavailableError(StoreError):
    """The database server is out of reach, or busy. The same work may succeed later."""


class ServiceError(CitewellError):
    """A chat model, an embedding server or a web search failed."""

    def __str__(self) -> str:
        # A message may open with a service's name, which need not have a capital.
        message = super().__str__()
        return message[:1].upper() + message[1:]


class TooLongError(ServiceError):
    """The request does not fit the model's window or the plan's limit. A shorter one may."""


class UnreadableReplyError(ServiceError):
    """A chat model finished its reply, but not in the form that was asked for."""


@contextmanager
def missing_extra(extra: str, feature: str) -> Iterator[None]:
    """Around the import of what an extra installs."""
    try:
        yield
    except ImportError as exc:
        cause = f'{feature} needs the extra "{extra}" ({exc.name or "its library"} is missing)'
        raise CitewellError(f"{cause}. {how_to_install(extra)}") from exc


def how_to_install(extra: str) -> str:
    return INSTALL_EXTRA(extra, extra)


def how_to_set(variable: str, value: str) -> str:
    return f'$env:{variable}="{value}"' if sys.platform == "win32" else f"export {variable}={value}"


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (DocumentError, OSError) as exc:
        reason = f"{exc.strerror}. Check the path" if isinstance(exc, OSError) else exc
        raise DocumentError(f"Cannot read {path}: {reason}.") from exc
