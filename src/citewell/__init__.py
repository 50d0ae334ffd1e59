"""Checked, quoted answers from your own documents, or "I don't know"."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from citewell.errors import CitewellError

if TYPE_CHECKING:
    from citewell.client import Citewell
    from citewell.domain import (
        Answer,
        ApprovalReport,
        CheckedClaim,
        Citation,
        Claim,
        FaqEvent,
        FaqReport,
        FaqResult,
        FormPreview,
        IngestReport,
        Passage,
        Place,
        RecheckReport,
        Step,
        Verdict,
    )
    from citewell.lesson import Lesson

__all__ = [
    "Answer",
    "ApprovalReport",
    "CheckedClaim",
    "Citation",
    "Citewell",
    "CitewellError",
    "Claim",
    "FaqEvent",
    "FaqReport",
    "FaqResult",
    "FormPreview",
    "IngestReport",
    "Lesson",
    "Passage",
    "Place",
    "RecheckReport",
    "Step",
    "Verdict",
]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `citewell --help` loads no database or model library.
    if name not in __all__:
        raise AttributeError(f"module 'citewell' has no attribute '{name}'")
    module = {"Citewell": "client", "Lesson": "lesson"}.get(name, "domain")
    return getattr(import_module(f"citewell.{module}"), name)
