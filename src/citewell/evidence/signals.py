"""What can be measured about a claim and its evidence."""

import math

import numpy as np

from citewell.confidence.curves import Signals
from citewell.evidence.finding import Evidence, EvidenceFinder
from citewell.language.words import stem
from citewell.models.local import Checker, Inference

_SHORT_CLAIM_WORDS = 6
# The logarithms of the vocabulary ranks between which a word goes from weightless to wholly specific.
_COMMON, _RARE = 5.5, 9.5
_LEAST_WEIGHT = 0.15
_A_WORD_UNSOURCED = 0.05


def support_signals(
    said: str, evidence: Evidence, inference: Inference, finder: EvidenceFinder, checker: Checker
) -> Signals:
    """Entailment alone lets added details through and balks at long sentences, so the wording is weighed too."""
    weights = np.array([specificity(checker, word) for word in evidence.words] or [1])
    in_best, in_quotes, in_sources = (evidence.matches if evidence.words else np.ones((1, 3))).T
    terms = [stem(word) for word in evidence.words]
    beside = [terms[max(at - 1, 0) : at] + terms[at + 1 : at + 2] for at in range(len(terms))]
    out_of_place = [
        bool(others) and not any(finder.are_near(term, other) for other in others)
        for term, others in zip(terms, beside, strict=True)
    ]
    doubt = -inference.entails
    unsourced_share = weights @ (1 - in_sources) / weights.sum()
    brevity = _SHORT_CLAIM_WORDS / max(len(terms), _SHORT_CLAIM_WORDS)
    signals = {
        "entails": inference.entails,
        "contradicts": inference.contradicts,
        "cosine": evidence.cosine,
        "unsourced_share": unsourced_share,
        "unquoted": weights @ (1 - in_quotes),
        "out_of_place": weights @ (out_of_place or [False]),
        "leads_in": said.endswith(":"),
        # The checker's doubt counts for most where its task is easy: a short claim, or one close to its quote.
        "short_doubt": np.clip(doubt, -3, 5) * brevity,
        "added_detail": np.clip(doubt - 4, 0, 4) * brevity**2 * (unsourced_share > _A_WORD_UNSOURCED),
        "close_doubt": np.clip(doubt, 0, 5) * in_best.mean() ** 3,
        "close_contradiction": np.clip(inference.contradicts, 0, 6) * in_quotes.mean() ** 3,
    }
    return {name: float(value) for name, value in signals.items()}


def specificity(checker: Checker, word: str) -> float:
    pieces, rank = (-value for value in checker.commonness(word))
    return 1 if pieces > 1 else min(max((math.log(max(rank, 1)) - _COMMON) / (_RARE - _COMMON), _LEAST_WEIGHT), 1)
