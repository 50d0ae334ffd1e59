"""An additive logistic model, in which each signal adds log-odds along its own piecewise-linear curve."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

Signals = dict[str, float]


def chance_from(model: Mapping[str, Any], signals: Signals) -> float:
    """A signal that was not measured counts as 0."""
    logit = model["bias"] + sum(np.interp(signals.get(name, 0), *curve) for name, curve in model["curves"].items())
    return 1 / (1 + math.exp(-logit))
