"""Gate 2: whether a draft's quote supports it, and whether it addresses the question."""

from collections.abc import Sequence
from dataclasses import dataclass

from citewell.checks.conflict import disagree
from citewell.checks.score import chance, cut_for, cut_group, is_worth_checking, model_for
from citewell.checks.signals import model_signals, wording_signals
from citewell.drafting.draft import Draft
from citewell.models.local import LocalModels
from citewell.questions.question import Question

MAX_CHECKED = 3


@dataclass(frozen=True)
class GateResult:
    """`best` is None when no draft addressed the question. `rival` is a draft that contradicts it."""

    passed: bool
    remark: str
    best: Draft | None = None
    score: float = 0.0
    rival: Draft | None = None


class AnswerGate:
    def __init__(self, models: LocalModels) -> None:
        self._models = models

    def check(self, question: Question, drafts: Sequence[Draft], best_merit: float, max_error: float) -> GateResult:
        measured = [(draft, wording_signals(question, draft, drafts, best_merit)) for draft in drafts]
        measured.sort(key=lambda entry: -chance(model_for(question, entry[0]), "quick", entry[1]))
        scored = []
        for draft, signals in measured[:MAX_CHECKED]:
            model, cut = model_for(question, draft), cut_for(cut_group(question, draft), max_error)
            # A rival lowers the score. It must not hide both sides of a conflict from the check.
            if is_worth_checking(chance(model, "quick", signals | {"rival_margin": 0, "opposed": 0}), cut):
                signals |= model_signals(self._models, question, draft)
                scored.append((chance(model, "full", signals), cut, draft))
        if not scored:
            return GateResult(False, "no draft addresses the question")
        score, cut, best = max(scored, key=lambda entry: (entry[0] >= entry[1], entry[0]))
        for other in drafts:
            if disagree(self._models, question, best, other):
                sources = " and ".join(dict.fromkeys(draft.hit.excerpt.source for draft in (best, other)))
                return GateResult(False, f"two passages disagree, in {sources}", best, score, other)
        finding = "supported and on the point" if score >= cut else "too little support"
        return GateResult(score >= cut, f"{finding} (score {score:.2f}, needs {cut:.2f})", best, score)
