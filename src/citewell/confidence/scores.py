"""The fitted scores. Each signal adds log-odds along its own piecewise-linear curve."""

import json
import math
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any, Literal

import numpy as np

Signals = dict[str, float]


@cache
def fitted(name: Literal["answers", "rows", "claims"]) -> Any:
    """Curves and default thresholds, as `benchmarks/fit_NAME.py` wrote them."""
    return json.loads(files(__package__).joinpath(f"{name}.json").read_bytes())


def chance_from(model: Mapping[str, Any], signals: Signals) -> float:
    """A signal that was not measured counts as 0."""
    logit = model["bias"] + sum(np.interp(signals.get(name, 0), *curve) for name, curve in model["curves"].items())
    return 1 / (1 + math.exp(-logit))
