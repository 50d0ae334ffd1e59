"""Checked, quoted answers from your own documents, or "I don't know"."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from citewell.errors import CitewellError

if TYPE_CHECKING:
    from citewell.client import Citewell
    from citewell.domain import (
        Answer,
        AnswerReview,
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
        TransferReport,
        Verdict,
    )
    from citewell.evaluation.results import CalibrationReport, EvalReport
    from citewell.lesson import Lesson

__all__ = [
    "Answer",
    "AnswerReview",
    "ApprovalReport",
    "CalibrationReport",
    "CheckedClaim",
    "Citation",
    "Citewell",
    "CitewellError",
    "Claim",
    "EvalReport",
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
    "TransferReport",
    "Verdict",
]
_HOMES = {
    "Citewell": "client",
    "Lesson": "lesson",
    "CalibrationReport": "evaluation.results",
    "EvalReport": "evaluation.results",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `citewell --help` loads no database or model library.
    if name not in __all__:
        raise AttributeError(f"module 'citewell' has no attribute '{name}'")
    module = _HOMES.get(name, "domain")
    return getattr(import_module(f"citewell.{module}"), name)
