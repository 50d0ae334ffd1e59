"""Gate 2: whether a draft's quote supports it, and whether it addresses the question."""

from collections.abc import Sequence
from dataclasses import dataclass

from citewell.answerers.candidate import Draft
from citewell.answerers.signals import model_signals, wording_signals
from citewell.confidence.curves import Signals
from citewell.confidence.scores import chance, cut_group, is_worth_checking, model_for
from citewell.confidence.thresholds import USUAL, Cut
from citewell.evidence.conflicts import disagree
from citewell.language.question import Question
from citewell.models.local import LocalModels
from citewell.retrieval.relevance import is_related
from citewell.retrieval.search import Hit

MAX_CHECKED = 3


@dataclass(frozen=True)
class GateResult:
    """`best` is None when no draft addressed the question. `rival` is a draft that contradicts it."""

    passed: bool
    remark: str
    best: Draft | None = None
    score: float = 0.0
    rival: Draft | None = None
    group: str = "other"

    @property
    def is_credible(self) -> bool:
        return self.best is not None and self.rival is None and USUAL.passes(self.group, self.score)


class AnswerGate:
    def __init__(self, models: LocalModels) -> None:
        self._models = models

    def check(self, question: Question, drafts: Sequence[Draft], found: Sequence[Hit], cut: Cut) -> GateResult:
        measured = [(draft, wording_signals(question, draft, drafts, found)) for draft in drafts]
        measured.sort(key=lambda entry: -chance(model_for(question, entry[0]), "quick", entry[1]))
        scored = []
        for draft, signals in measured[:MAX_CHECKED]:
            model = model_for(question, draft)
            # A rival lowers the score. It must not hide both sides of a conflict from the check.
            if is_worth_checking(model, chance(model, "quick", signals | {"rival_margin": 0, "opposed": 0})):
                signals |= model_signals(self._models, question, draft)
                if not _is_far_fetched(draft, signals):
                    scored.append((chance(model, "full", signals), cut_group(question, draft), draft))
        if not scored:
            return GateResult(False, "no draft addresses the question")
        score, group, best = max(scored, key=lambda entry: (cut.passes(entry[1], entry[0]), entry[0]))
        for other in drafts:
            if disagree(self._models, question, best, other):
                sources = " and ".join(dict.fromkeys(draft.hit.excerpt.source for draft in (best, other)))
                return GateResult(False, f"two passages disagree, in {sources}", best, score, other, group)
        passed = cut.passes(group, score)
        finding = "supported and on the point" if passed else "too little support"
        return GateResult(passed, f"{finding} ({cut.described(group, score)})", best, score, group=group)


def _is_far_fetched(draft: Draft, signals: Signals) -> bool:
    """The reader sees no answer, and the quote itself would fail gate 1. The fit saw too few such drafts to say."""
    return draft.kind == "value" and signals["margin"] < 0 and not is_related(signals["logit"], signals["cosine"])
