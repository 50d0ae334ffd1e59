"""The chance that a draft is right, and the cut that it must pass. `benchmarks/fit.py` fits both."""

import json
from functools import cache
from importlib.resources import files
from typing import Any, Literal

from citewell.answerers.candidate import Draft
from citewell.confidence.curves import Signals, chance_from
from citewell.language.question import Question

# "quick" weighs the signals that are free, to decide whether the costly models are worth running.
Stage = Literal["quick", "full"]

_WORTH_CHECKING = {"formal_value": 0.2}


def chance(model_name: str, stage: Stage, signals: Signals) -> float:
    return chance_from(_fitted()[model_name][stage], signals)


def model_for(question: Question, draft: Draft) -> str:
    return "formal_value" if draft.kind == "value" and not question.conversational else draft.kind


def cut_group(question: Question, draft: Draft) -> str:
    """A formally worded fact question is often one word away from another that the text does answer."""
    is_fact = draft.kind != "yes_no" and not draft.signals.keys() & {"is_list", "defines"}
    return "formal_fact" if is_fact and not question.conversational else "other"


def cuts(group: str) -> list[list[float]]:
    """Error rates, and for each the least score at which the fit's own questions held it."""
    curve: list[list[float]] = _fitted()["cuts"][group]
    return curve


def is_worth_checking(model_name: str, quick_chance: float) -> bool:
    """Below this, the costly models almost never make a draft likely.

    It does not depend on the cut, so a run takes the same steps at every cut until an answer passes.
    """
    return quick_chance >= _WORTH_CHECKING.get(model_name, 0.03)


def cell_chance(draft: Draft) -> float:
    return chance_from(_fitted()["cell"], draft.signals)


@cache
def _fitted() -> Any:
    return json.loads(files("citewell.confidence").joinpath("answers.json").read_bytes())
