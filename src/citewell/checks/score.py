"""The chance that a draft is right, and the cut that it must pass. `benchmarks/fit.py` fits both."""

import json
from functools import cache
from importlib.resources import files
from typing import Any, Literal

import numpy as np

from citewell.curves import Signals, chance_from
from citewell.drafting.draft import Draft
from citewell.questions.question import Question

DEFAULT_MAX_ERROR = 0.1

# "quick" weighs the signals that are free, to decide whether the costly models are worth running.
Stage = Literal["quick", "full"]


def chance(model_name: str, stage: Stage, signals: Signals) -> float:
    return chance_from(_fitted()[model_name][stage], signals)


def model_for(question: Question, draft: Draft) -> str:
    return "formal_value" if draft.kind == "value" and not question.conversational else draft.kind


def cut_group(question: Question, draft: Draft) -> str:
    """A formally worded fact question is often one word away from another that the text does answer."""
    is_fact = draft.kind != "yes_no" and not draft.signals.keys() & {"is_list", "defines"}
    return "formal_fact" if is_fact and not question.conversational else "other"


def cut_for(group: str, max_error: float) -> float:
    """The least score at which the fit's own questions had that share of wrong answers."""
    return float(np.interp(max_error, *_fitted()["cuts"][group]))


def is_worth_checking(quick_chance: float, cut: float) -> bool:
    """Below this, the costly models almost never lift a draft over the cut."""
    return quick_chance >= cut**5


@cache
def _fitted() -> Any:
    return json.loads(files("citewell.checks").joinpath("weights.json").read_bytes())
