"""Checked, quoted answers from your own documents, or "I don't know"."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from citewell.errors import CitewellError
from citewell.importing import without_collecting

if TYPE_CHECKING:
    from citewell.client import Citewell
    from citewell.domain import (
        Activity,
        Answer,
        AnswerReview,
        ApprovalReport,
        CheckedClaim,
        Citation,
        Claim,
        DocumentInfo,
        FaqEvent,
        FaqReport,
        FaqResult,
        Finding,
        FormPreview,
        HistoryEntry,
        IngestReport,
        Lead,
        Passage,
        Place,
        RecheckReport,
        Step,
        TransferReport,
        Usage,
        User,
        UserWithToken,
        Verdict,
    )
    from citewell.evaluation.results import CalibrationReport, EvalReport
    from citewell.lesson import Lesson, QuizQuestion, QuizResult

__all__ = [
    "Activity",
    "Answer",
    "AnswerReview",
    "ApprovalReport",
    "CalibrationReport",
    "CheckedClaim",
    "Citation",
    "Citewell",
    "CitewellError",
    "Claim",
    "DocumentInfo",
    "EvalReport",
    "FaqEvent",
    "FaqReport",
    "FaqResult",
    "Finding",
    "FormPreview",
    "HistoryEntry",
    "IngestReport",
    "Lead",
    "Lesson",
    "Passage",
    "Place",
    "QuizQuestion",
    "QuizResult",
    "RecheckReport",
    "Step",
    "TransferReport",
    "Usage",
    "User",
    "UserWithToken",
    "Verdict",
]
_HOMES = {
    "Citewell": "client",
    **dict.fromkeys(["Lesson", "QuizQuestion", "QuizResult"], "lesson"),
    "CalibrationReport": "evaluation.results",
    "EvalReport": "evaluation.results",
}


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `citewell --help` loads no database or model library.
    if name not in __all__:
        raise AttributeError(f"module 'citewell' has no attribute '{name}'")
    module = _HOMES.get(name, "domain")
    with without_collecting():
        return getattr(import_module(f"citewell.{module}"), name)
