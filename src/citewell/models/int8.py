"""Rounds a layer's weights to 8-bit integers, guided by what the layer is given on a few sample texts.

Plain rounding moves logits by 1 to 5, because a few channels and a few tokens are far larger than the rest.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from citewell.models.runtime import Floats

SAMPLE_PAIRS = (
    (
        "How long must the company keep audit logs?",
        "Records Policy > Retention: Audit logs are kept for at least 18 months, unless a court orders otherwise. The "
        "Security Officer reviews them weekly; copies are encrypted with AES-256 and stored off-site. Staff may not "
        "delete, alter or share them without written approval (see section 4.2).",
    ),
    (
        "The river floods every spring.",
        "In 1874 the town built a stone bridge across the river, which had flooded twice in the previous decade. It "
        'cost $40,000, and was opened by the mayor, who called it "the finest in the province". Trade grew quickly, '
        "and by 1900 the population had doubled.",
    ),
    (
        "what makes plants green",
        "Photosynthesis converts light into chemical energy. Chlorophyll, a pigment found in leaves, absorbs red and "
        "blue wavelengths but reflects green ones. The process releases oxygen and is not possible in the dark.",
    ),
    ("You can return an item within 30 days if it is unused.", "Customers cannot get a refund."),
)


class Rounded(NamedTuple):
    """`x @ weights` is close to `(x * evening) @ integers * scales + correction`."""

    evening: Floats
    integers: NDArray[np.int8]
    scales: Floats
    correction: Floats


def rounded(weights: Floats, samples: Floats, *, by_token: bool) -> Rounded:
    """`samples` has a row for each token. `by_token` says that each is scaled to its own size before it is rounded."""
    sizes = abs(samples)
    peaks = (sizes / sizes.max(axis=1, keepdims=True) if by_token else sizes).max(axis=0)
    # Half of a large channel's size moves into its weights (SmoothQuant, Xiao et al., 2022).
    # The samples are too few to prove that a channel is always small.
    excess = np.sqrt(np.maximum(peaks, np.median(peaks)) / np.maximum(weights.std(axis=1), weights.std() / 4))
    evened = weights * excess[:, None]
    scales = _largest_pair(evened) / 127
    integers = np.round(evened / scales).astype(np.int8)
    correction = np.einsum("k,kn->n", samples.mean(axis=0) / excess, evened - integers * scales)
    return Rounded(1 / excess, integers, scales.astype(np.float32), correction)


def _largest_pair(weights: Floats) -> Floats:
    """Processors without VNNI add the products of neighbouring rows in 16 bits, and clip what does not fit."""
    pairs = weights.reshape(-1, 2, weights.shape[1])
    largest: Floats = np.maximum(abs(pairs).max(axis=(0, 1)), abs(pairs.sum(axis=1)).max(axis=0))
    return np.maximum(largest, 1e-12)
