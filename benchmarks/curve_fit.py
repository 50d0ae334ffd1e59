"""Fits the additive models that `citewell.confidence.scores` reads."""

import json
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from citewell.confidence import scores


def fit_curves(examples: list[dict], marked_signals: str, stiffness: float = 15) -> dict:
    """A logistic fit in which each signal has a piecewise-linear curve, monotone where its mark says so.

    A signal marked + can only raise the score, - can only lower it, and ~ may do either.
    """
    columns, bounds, knots = [], [], {}
    for marked in marked_signals.split():
        values = np.array([example["signals"].get(marked[1:], 0) for example in examples], float)
        points = np.unique(np.quantile(values, [0.01, 0.3, 0.6, 0.8, 0.99]).round(3))
        knots[marked[1:]] = points = np.array([0.0, 1.0]) if set(values) <= {0, 1} or len(points) < 2 else points
        for low, high in pairwise(points):
            columns.append((np.clip(values, low, high) - low) / (high - low))
            bounds.append({"+": (0, None), "-": (None, 0), "~": (None, None)}[marked[0]])
    design = np.column_stack([np.ones(len(examples)), *columns])
    labels = np.array([example["right"] for example in examples], float)
    counts = np.array([example.get("weight", 1) for example in examples])
    ridge = stiffness * np.r_[0, np.maximum(design[:, 1:].var(axis=0), 0.02)]

    def loss(weights):
        logits = design @ weights
        value = counts @ (np.logaddexp(0, logits) - labels * logits) + ridge @ weights**2 / 2
        return value, design.T @ (counts * (expit(logits) - labels)) + ridge * weights

    bias, *rises = minimize(loss, np.zeros(len(ridge)), jac=True, method="L-BFGS-B", bounds=[(None, None), *bounds]).x
    curves = {}
    for name, points in knots.items():
        heights = np.cumsum([0, *(rises.pop(0) for _ in points[1:])]).round(3)
        if heights.any():
            curves[name] = [points.tolist(), heights.tolist()]
    return {"bias": round(bias, 3), "curves": curves}


def write_weights(fitted: dict, name: str) -> None:
    text = json.dumps(fitted).replace("]], ", "]],\n  ").replace("}, ", "},\n ")
    Path(scores.__file__).with_name(f"{name}.json").write_text(text + "\n", "utf-8")
