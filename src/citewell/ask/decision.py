"""What the answer check concludes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from citewell.answerers.candidate import Candidate
from citewell.documents.excerpt import Excerpt
from citewell.evidence.drafts import Failure

Conclusion = Literal[
    "passed",
    "no_candidate",
    "does_not_apply",
    "unsupported",
    "contradicted",
    "ambiguous",
    "amended",
    "unsure",
    "off_point",
    "incomplete",
    "unchecked",
    "needs_a_writer",
]


@dataclass(frozen=True)
class Decision:
    """`candidate` may reach the user. If some sentences failed, it holds those that passed, as a fallback.

    `conflict` holds the quotes that disagree, and `choices` names their cases. `missing` is what was found unanswered,
    and `is_omitted` says that the writer may have passed it over in the text that it read.
    """

    conclusion: Conclusion
    remark: str
    candidate: Candidate | None = None
    failures: Sequence[Failure] = ()
    conflict: Sequence[Excerpt] = ()
    choices: Sequence[str] = ()
    missing: str = ""
    is_omitted: bool = False
    warnings: Sequence[str] = ()

    @property
    def needs_a_new_draft(self) -> bool:
        return bool(self.failures) or self.is_omitted


def passed(candidate: Candidate, remark: str) -> Decision:
    return Decision("passed", remark, replace(candidate, remark=remark))


def contradicted(quotes: Sequence[Excerpt]) -> Decision:
    sources = " and ".join(dict.fromkeys(quote.source for quote in quotes))
    return Decision("contradicted", f"two passages disagree, in {sources}", conflict=quotes)
