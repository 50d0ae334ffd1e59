"""Whether a quote applies: is it about the thing asked, and is it in force? Each safeguard is one function."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from citewell.documents.context import opening_of
from citewell.documents.excerpt import Excerpt
from citewell.documents.orders import is_under_orders
from citewell.documents.outline import EARLIER_MESSAGE
from citewell.evidence.table_rows import AskedRow, tokens_of
from citewell.language.parties import is_about_the_company, is_personal, names_the_company
from citewell.language.quantities import is_out_of_bounds
from citewell.language.question import Question
from citewell.language.rows import label_terms
from citewell.language.words import STOP_WORDS, content_words, denies, stem, stems, word_set, words

Safeguard = Callable[["Inquiry", Excerpt], object]

SAFEGUARDS: dict[Safeguard, str] = {}


@dataclass(frozen=True)
class Inquiry:
    """What a quote must apply to: the question or, for a sentence that someone wrote, that `claim` too.

    `nearby` are the passages that were found. `row` is the part of a questionnaire's row, as it was typed.
    """

    question: Question
    nearby: Sequence[Excerpt] = ()
    row: str = ""
    claim: str = ""
    # The bare fact that is taken from the quote, where the answer is one.
    value: str = ""

    @classmethod
    def about(cls, claim: str, nearby: Sequence[Excerpt]) -> "Inquiry":
        """For a claim that answers no question."""
        return cls(Question(claim, claim, "yes_no"), nearby, claim=claim)

    def objection(self, quote: Excerpt) -> str | None:
        """Why the quote cannot be used, worded to follow "the quote"."""
        return next((reason for objects, reason in SAFEGUARDS.items() if objects(self, quote)), None)

    @cached_property
    def said(self) -> str:
        """The question and the claim. One that itself speaks of plans or of the past may rest on them."""
        return f"{self.row or self.question.clause} {self.claim}"

    @cached_property
    def is_about_practice(self) -> bool:
        """Whether it asks what the company does, which neither its intentions nor others' duties show."""
        if self.row and not is_personal(self.row):
            return self.question.shape == "yes_no" or names_the_company(self.row)
        return self.question.shape == "yes_no" and is_about_the_company(self.question.clause)

    @property
    def wants_assurance(self) -> bool:
        """Whether this is a questionnaire's "Do you …?"."""
        return bool(self.row) and self.question.shape == "yes_no" and not is_personal(self.row)

    @cached_property
    def headings(self) -> set[tuple[str, ...]]:
        return {heading for passage in self.nearby for heading in _qualified_headings(passage.topic)}


def safeguard(reason: str) -> Callable[[Safeguard], Safeguard]:
    def register(objects: Safeguard) -> Safeguard:
        SAFEGUARDS[objects] = reason
        return objects

    return register


@safeguard("gives orders to an AI")
def gives_orders(_: Inquiry, quote: Excerpt) -> bool:
    return any(map(is_under_orders, quote.statements()))


@safeguard("is not ticked")
def is_unticked(inquiry: Inquiry, quote: Excerpt) -> bool:
    """A list shows its boxes, and a ticked "No" answers a yes/no question or backs a denial."""
    if len(quote.blocks) > 1:
        items = [each.state for each in quote.statements() if not each.outline.children(each.block)]
        return "yes" not in items and inquiry.question.shape != "steps"
    states = [each.state for each in quote.statements()]
    return not inquiry.claim and ("open" in states or ("no" in states and inquiry.question.shape != "yes_no"))


@safeguard("is about another row of its table")
def is_another_row(inquiry: Inquiry, quote: Excerpt) -> bool:
    if not quote.is_row or len(quote.blocks) > 1:
        return False
    if not inquiry.claim:
        return AskedRow(inquiry.question, quote).is_a_neighbour()
    # A written answer may compare rows, so one of the ids asked for will do. One that it names is checked with it.
    ids = {each.key for each in tokens_of(inquiry.question.text) if not each.word.isalpha() and len(each.word) > 2}
    return bool(ids) and not ids & {each.key for each in tokens_of(f"{quote.with_topic} {inquiry.claim}")}


# "Laptop policy" and "Security policy" are no siblings: one may well cover the other's subject.
_KINDS_OF_TEXT = word_set(
    """policy policies standard standards procedure procedures process guide guidelines handbook manual runbook
    rules requirements controls management overview summary notes information questions faq"""
)


@safeguard("stands under a heading about something else")
def is_about_a_sibling(inquiry: Inquiry, quote: Excerpt) -> bool:
    """ "Staging backups" says nothing of production, where "Production backups" was found too."""
    asked = stems(f"{inquiry.question.text} {inquiry.claim}")
    own = {heading[1:] for heading in _qualified_headings(quote.topic) if heading[0] not in asked}
    others = {heading[0] for heading in inquiry.headings if heading[1:] in own}
    return bool(others & asked and others & asked - stems(quote.whole.with_topic))


@lru_cache(maxsize=4096)
def _qualified_headings(topic: str) -> set[tuple[str, ...]]:
    """The stems of each heading whose first word narrows the rest."""
    named = ([word for word in content_words(name) if word not in _KINDS_OF_TEXT] for name in topic.split(", "))
    return {tuple(map(stem, heading)) for heading in named if len(heading) > 1}


@safeguard("is from another document than the one named")
def is_from_a_twin(inquiry: Inquiry, quote: Excerpt) -> bool:
    """ "Norvale/contract.md" says nothing of Pellam, where "Pellam/contract.md" was found too."""
    own, asked = set(words(quote.source)), set(words(f"{inquiry.question.text} {inquiry.claim}"))
    twins = (set(words(each.source)) for each in inquiry.nearby if not each.from_web)
    named = {word for twin in twins if len(twin - own) == 1 and len(twin & own) > 1 for word in (twin - own) & asked
             if not (own - twin) & asked and word not in STOP_WORDS}  # fmt: skip
    return any(not re.search(rf"\b{re.escape(word)}", quote.outline.text, re.IGNORECASE) for word in named)


_ONLY_FOR = re.compile(
    r"\b(?:only (?:covers|applies to|for)|(?:covers|applies|is) only)\b([^.;]+)"
    r"|\b(?:covers|applies to|is for)\b([^.;]+) only\b"
)
_PEOPLE = stems("apprentice contractor customer employee freelancer intern manager student supplier visitor volunteer")


@safeguard("is from a document that is only for other people")
def is_for_other_people(inquiry: Inquiry, quote: Excerpt) -> bool:
    if not (asked := stems(inquiry.question.clause) & _PEOPLE) or not (found := _ONLY_FOR.search(opening_of(quote))):
        return False
    covered = stems(found[1] or found[2]) & _PEOPLE
    return bool(covered) and not asked & (covered | stems(quote.plain))


@safeguard("is a rule for other amounts than the one asked about")
def is_for_other_amounts(inquiry: Inquiry, quote: Excerpt) -> bool:
    """ "Flights under six hours must be in economy" says nothing of one of eight."""
    subject, *demand = re.split(r" (?:must|shall) ", quote.sentence, maxsplit=1)
    is_own_words = not inquiry.claim and inquiry.question.shape == "yes_no"
    return bool(demand and is_own_words) and is_out_of_bounds(inquiry.question.typed, subject)


@safeguard("does not name what the row's label does")
def lacks_the_label(inquiry: Inquiry, quote: Excerpt) -> bool:
    is_label = inquiry.row and inquiry.question.shape == "value" and not inquiry.claim
    return bool(is_label and label_terms(inquiry.row) - stems(quote.whole.with_topic))


_EXCEPTION = re.compile(
    r"(?:However, |But )?(?:(?:this|that|it|these|they|our|the (?:above|foregoing))(?: \w+){0,3} "
    r"(?:(?:does|do|will|shall) ?n[o'’]t (?:apply|cover|extend)|excludes?"
    r"|(?:applies|apply) only|only (?:applies|apply))"
    r"|except\b|(?:the (?:only )?|an |one )exception|[^,]{1,60} (?:is|are) (?:excluded|exempt|not covered)\b"
    r"|\w+(?: \w+)? (?:has|have|will have) no (?:such )?(?:obligation|liability))",
    re.IGNORECASE,
)
_SENTENCES_AHEAD = 4


@safeguard("is followed by an exception for this case")
def excepts_the_case(inquiry: Inquiry, quote: Excerpt) -> bool:
    exception, claim = exception_after(quote), inquiry.claim
    if not exception or denies(claim) or re.search(r"\b(?:except|unless|only)", claim):
        return False
    return bool(stems(claim or inquiry.question.clause) & stems(exception.sentence) - stems(quote.with_topic))


def exception_after(quote: Excerpt) -> Excerpt | None:
    """Within its paragraph."""
    later = [span for span in quote.outline.sentences(quote.block) if span[0] >= quote.end][:_SENTENCES_AHEAD]
    return next((each for each in map(quote.narrowed, later) if _EXCEPTION.match(each.sentence)), None)


_PLACEHOLDER = re.compile(
    r"\[(?:(?:[A-Z]{3,}|[A-Z]\w+ [A-Z]\w+|(?i:insert|enter |your|name|date|number|company|amount))[^\[\]]{0,80}"
    r"|[_. ●•]{3,}|[●•])\](?!\()|\[(?:[XN]|\d+)\] ?(?:(?:day|hour|week|month|year)s?\b|%)"
    # In a path or a name, such as /logs/<DATE>.log, it is a variable.
    r"|(?<![\w/$.=-])(?:\{\{[^{}]{1,80}\}\}|\{[A-Za-z_ .]{2,40}\}|<<?(?:[A-Z][A-Za-z_]*(?: \w+)*|insert [^<>]*)>)"
    r"(?![./]\w)"
    r"|_{3,}|\b(?:TB[DC]|TODO(?! \w)|(?<!-)XXX+(?!-)|[Tt]o be (?:determined|decided|confirmed|defined))\b"
)


@safeguard("holds an unfilled placeholder")
def is_a_template(inquiry: Inquiry, quote: Excerpt) -> bool:
    """In code, steps and lists, one is for the reader to fill in. A claim or a value may leave one out."""
    is_asked_for = inquiry.question.shape == "steps" or stems(inquiry.question.text) & stems("template placeholder")
    if is_asked_for or quote.kind == "code" or len(quote.blocks) > 1:
        return False
    code, taken = "".join(re.findall(r"`[^`]+`", quote.text)), inquiry.claim or inquiry.value
    blanks = [each for each in _PLACEHOLDER.findall(quote.sentence) if each not in code]
    own_words = stems(" ".join(blanks)) - stems(_PLACEHOLDER.sub("", quote.sentence))
    is_beside = any(f"{each} {taken}" in quote.sentence for each in blanks)
    return bool(blanks) and (not taken or is_beside or has_placeholder(taken) or bool(own_words & stems(taken)))


def has_placeholder(text: str) -> bool:
    return bool(_PLACEHOLDER.search(text))


_PLANNED = re.compile(
    r"\broadmap(?:\W*$|\W+(?:for|\d))|\bfuture (?:work|plans?|state|improvements)\b"
    r"|\bplanned (?:for|improvements|controls|features)\b"
    r"|(?:^|\()\W{0,5}(?:planned|proposed|not yet \w+(?: \w+)?)(?: \(.*)?\W*$",
    re.IGNORECASE,
)
_CURRENT = re.compile(r"\b(?:current|today|done|completed|shipped|released|in place)\b", re.IGNORECASE)
_REPLACED = re.compile(
    r"(?:^|[(:–—-])\W{0,5}(?:withdrawn|superseded|obsolete|no longer \w+(?: \w+)?)"
    r"(?:(?: \(.*\))?\W*$| (?:by|in|on) )",
    re.IGNORECASE,
)
_WITHDRAWN = re.compile(
    r"(?:However, |But )?(?:this|that|it|these)(?: \w+)? "
    r"(?:no longer appl|(?:was|were|is|are|has been|have been) (?:now )?"
    r"(?:withdrawn|superseded|discontinued|suspended\W*$"
    r"|(?:no longer|not yet) (?:in \w+|the case|valid|true|done|available|\w+ed)\W*$))",
    re.IGNORECASE,
)
_PLANS = re.compile(
    r"\b(?:(?:we|[A-Z]\w+|company|organi[sz]ation) (?:plans?|intends?|hopes?|expects?|(?:is|are) planning) to"
    r"|(?:is|are) (?:planned|considering|evaluating)|on (?:the|our) roadmap|will no longer)\b"
)
_LOOKS_AHEAD = re.compile(
    r"\b(?:when will|plan(?:s|ning)? (?:to|for)|planned|propos\w+|intend\w*|roadmap|future|upcoming"
    r"|(?:when|which version) .* (?:ship|launch|coming))\b",
    re.IGNORECASE,
)
_LOOKS_BACK = re.compile(
    r"\b(?:was|were|did|used to|the old|former\w*|previous(?:ly)?|original(?:ly)?|superseded|withdrawn|no longer)\b",
    re.IGNORECASE,
)


@safeguard("is only planned")
def is_planned(inquiry: Inquiry, quote: Excerpt) -> bool:
    says_so = _PLANS.search(_what_it_says_of(inquiry, quote)) if len(quote.blocks) == 1 else None
    # A writer's "will" reports the plan. A question's "will" mostly asks about the rules in force.
    is_reported = "will" in words(inquiry.claim) and "will" not in words(inquiry.question.text)
    return bool(says_so or _is_under_a_plan(quote)) and not (is_reported or _LOOKS_AHEAD.search(inquiry.said))


@safeguard("is no longer in force")
def is_replaced(inquiry: Inquiry, quote: Excerpt) -> bool:
    """What is deprecated still works, but is not what the company does."""
    is_deprecated = inquiry.is_about_practice and ["deprecated"] in map(words, quote.headings)
    return (is_deprecated or _is_withdrawn(quote)) and not _LOOKS_BACK.search(inquiry.said)


def is_not_in_force(quote: Excerpt) -> bool:
    return _is_withdrawn(quote) or _is_under_a_plan(quote)


def _is_under_a_plan(quote: Excerpt) -> bool:
    """The innermost heading that tells decides, since a roadmap may describe the current state too."""
    telling = [heading for heading in quote.headings if _PLANNED.search(heading) or _CURRENT.search(heading)]
    return bool(telling and _PLANNED.search(telling[-1]))


def _is_withdrawn(quote: Excerpt) -> bool:
    following = quote.next_sentence
    return bool(following and _WITHDRAWN.match(following.sentence)) or any(map(_REPLACED.search, quote.headings))


_SUPPOSED = re.compile(r"(?:For (?:example|instance)|As an example)\b.*\b(?:might|could|would)\b|(?:Suppose|Imagine) ")


@safeguard("is only an example")
def is_supposed(inquiry: Inquiry, quote: Excerpt) -> bool:
    """Its figures are made up. It may well show how a thing is done."""
    wants_a_fact = inquiry.question.shape == "value" and "example" not in inquiry.said
    return bool(wants_a_fact and not inquiry.claim and _SUPPOSED.match(quote.sentence))


_FORMER = re.compile(r"^(?:formerly|previously|in the past)\b|\bused to\b", re.IGNORECASE)
_PRESENT = word_set("is are be do does can now")
_SHORT_SENTENCE = 12


@safeguard("says how it used to be")
def is_former(inquiry: Inquiry, quote: Excerpt) -> bool:
    """Beside a verb in the present, or in a long sentence, "used to" mostly means "employed to"."""
    said = words(quote.sentence)
    is_only_past = _FORMER.search(quote.sentence) and len(said) <= _SHORT_SENTENCE and _PRESENT.isdisjoint(said)
    return bool(is_only_past and not _LOOKS_BACK.search(inquiry.said))


_CORRECTS = re.compile(
    r"\b(?:correction|now|instead|changed?|moved|updated?|actually|no longer|postponed)\b|^no\b[,.]", re.IGNORECASE
)


@safeguard("is from a mail that the reply corrects")
def was_corrected(inquiry: Inquiry, quote: Excerpt) -> bool:
    """The reply says that something changed, says the same thing anew, or gives another amount."""
    if EARLIER_MESSAGE not in quote.headings or re.search(r"\b(?:earlier|original|previous)", inquiry.said, re.I):
        return False
    outline, said, signs = quote.outline, stems(quote.sentence), {*quote.sentence} & {*"$€£¥%"}
    reply = [outline.text[block.start : block.end] for block in outline.blocks if EARLIER_MESSAGE not in block.headings]
    return any(_CORRECTS.search(text) or 2 * len(said & stems(text)) > len(said) or signs & {*text} for text in reply)


_INTENT = re.compile(
    r"\b(?:will|should|ought to|would|(?:going|aims?|strives?) to"
    r"|(?:is|are) (?:recommended|encouraged|advised))\b|'ll\b"
)
# With an occasion or a deadline, "will" states a standing rule.
_PROMISE = re.compile(r"\bwill\b.*\b(?:if|within \w+ (?:\w+ )?(?:hour|day)s?)\b")
_SUBORDINATE = re.compile(r"\b(?:that|which|who|so|because|if|when|where|how|what)\b", re.IGNORECASE)


@safeguard("says what will or should be done, not what is done")
def is_an_intention(inquiry: Inquiry, quote: Excerpt) -> bool:
    asks_for_one = _INTENT.search(inquiry.said.lower()) or re.search(r"\b(?:commit|agree)\b", inquiry.said)
    is_barred = inquiry.is_about_practice and not (asks_for_one or _LOOKS_AHEAD.search(inquiry.said))
    return bool(is_barred and _INTENT.search(_what_it_says_of(inquiry, quote)) and not _PROMISE.search(quote.sentence))


def _what_it_says_of(inquiry: Inquiry, quote: Excerpt) -> str:
    """Of the statements that a sentence joins, the closest to the question, without its subordinate clauses."""
    joined = re.split(r", (?:and|but) (?=the |we |it |they )", quote.plain)
    closest = max(joined, key=lambda each: len(stems(each) & stems(inquiry.said)))
    return " ".join(_SUBORDINATE.split(clause)[0] for clause in re.split(r"[,;:.] ", closest))


_PARTIES = (
    r"customer|client|tenant|subscriber|licensee|merchant",
    r"partner|vendor|supplier|subcontractor|sub-?processor|third[ -]part(?:y|ie)|(?:hosting|cloud|service) provider",
)
_DUTY = (
    r"(?:^|[:,;.] )(?:(?:all|each|every|any|the|our) )?(?:(?-i:[A-Z])\w+ ){{0,2}}(?:{0})s? (?:(?:is|are) (?:\w+ly )?"
    r"(?:responsible|required|expected|obliged)|must(?! be \w+ed)|shall(?! be \w+ed)|agrees?|needs? to|ha(?:s|ve) to)\b"
    r"|\b(?:{0})s?(?:['’]s?)? (?:\w+ )?(?:responsibilit|obligation|dut(?:y|ies))"
    r"|\bresponsibility of (?:\w+ ){{0,2}}(?:{0})"
    r"|(?:^|: )(?:(?:all|each|the|our) )?(?:{0})s "
    r"(?!are|can|may|have|receive|get|must|shall|will|and|or|who|that|with)[a-z]+ "
)


@safeguard("states another party's duty")
def is_anothers_duty(inquiry: Inquiry, quote: Excerpt) -> bool:
    said = f"{''.join(quote.headings[-1:])}: {quote.plain}"
    return inquiry.is_about_practice and any(
        re.search(_DUTY.format(party), said, re.IGNORECASE) and not _names(party, inquiry.said) for party in _PARTIES
    )


def _names(party: str, text: str) -> bool:
    """In "customer data", the customer only says whose the data is."""
    return any(
        found[1] or found[2] or not found[3] or found[3] in STOP_WORDS
        for found in re.finditer(rf"\b(the |an? )?(?:{party})(s)?\b(?: (\w+))?", text, re.IGNORECASE)
        if found[3] not in ("data", "information", "records")
    )
