"""Words an answer whole: its sentences, all of its list, and its code as written."""

import re
from collections.abc import Iterator, Sequence

from citewell.answerers.lists import code_at, list_announced_by, list_around, sections_announced_by
from citewell.answerers.values import Value
from citewell.documents.excerpt import Excerpt
from citewell.documents.outline import ends_with_colon
from citewell.evidence.applies import Inquiry
from citewell.evidence.matching import Matched
from citewell.language.question import Question
from citewell.language.value_types import fits
from citewell.language.words import NEGATION, stems

# The matcher's log-odds that a further statement belongs. A verdict or a fact is best proved by one.
_BELONGS, _BELONGS_TO_A_VERDICT, _SURELY_BELONGS = -0.7, 0.5, 3.0
_MAY_BELONG = -2.0
_WORDS_OF_A_FACT, _WORDS_OF_THE_REST, _LONG_SENTENCE = 55, 130, 40
_ENOUGH_WORDS, _WORDS_OF_AN_ECHO = 45, 8
_BLOCKS_AHEAD, _MOST_LINES = 4, 3
_SURE_MARGIN, _SURE_MARGIN_FOR_MORE = 4.0, 9.0
_REFERS_BACK = re.compile(r"(?:This|That|These|Those|It|They|Such|Otherwise|Instead)\b(?! (?:polic|agreem|doc|page))")
_IDENTIFIER = re.compile(r"--[\w-]+|[A-Za-z]\w*(?:[_.]\w{2,})+")
_CONDITION = re.compile(
    r"\b(?:unless|except|excluding|provided|(?:as|so) long as|subject to|other than|apart from|whichever|only|if"
    r"|in (?:the )?(?:case|event))\b",
    re.IGNORECASE,
)


def whole_answer(
    inquiry: Inquiry, found: Matched, value: Value | None, *, is_verdict: bool
) -> tuple[str, list[Excerpt]]:
    """The answer's text, and its quotes."""
    question, best = inquiry.question, found.best
    chosen = _chosen(inquiry, found, value, is_verdict)
    if not is_verdict:
        if entry := _named_entry(question, found):
            return _as_text([entry]), [entry]
        if best.kind == "code" and (lines := _its_lines(question, best)):
            return "\n".join(each.code for each in lines), lines
        if listed := list_around(question, found, chosen):
            return listed
        if (listed := sections_announced_by(best)) and _announces_sections(question, best):
            return listed
        if value and (holder := _sure_holder(question, found, chosen, value)):
            if short := _shortened(question, holder, value):
                return short, [holder]
            return _as_text([holder]), [holder]
        chosen += _sequel(inquiry, chosen)
    # The last sentence may announce the steps or the items.
    announces = ends_with_colon(chosen[-1].sentence)
    listed = list_announced_by(chosen[-1]) if announces or not is_verdict else None
    if not listed and announces and (sections := sections_announced_by(chosen[-1])):
        listed = sections if _announces_sections(question, chosen[-1]) else None
    if listed:
        quotes = _joined(chosen[:-1])
        own = [each for each in quotes if each.block != chosen[-1].block]
        return f"{_as_text(quotes)}\n{listed[0]}".strip(), own + listed[1]
    quotes = _joined([*_with_what_they_need(chosen, is_verdict)])
    return _as_text(quotes), quotes


def _named_entry(question: Question, found: Matched) -> Excerpt | None:
    """In a list of settings or flags, the one item that opens with the name asked about."""
    names, outline = {*_IDENTIFIER.findall(question.typed)}, found.passage.outline
    items = [outline.blocks[at] for at in found.passage.blocks if outline.blocks[at].kind == "item"] if names else []
    entries = [found.passage.narrowed((each.start, each.end)) for each in items]
    named = [each for each in entries if (first := _IDENTIFIER.match(each.sentence)) and first[0] in names]
    is_it = len(named) == 1 < len(entries) and named[0].block == found.best.block and question.shape == "value"
    return named[0] if is_it and not outline.children(named[0].block) else None


def _announces_sections(question: Question, sentence: Excerpt) -> bool:
    """It ends with a colon that nothing follows, or a list is wanted and it names no items itself."""
    outline = sentence.outline
    if ends_with_colon(sentence.sentence):
        return outline.blocks[sentence.block + 1].headings != sentence.headings
    return question.shape == "list" and sentence.kind == "paragraph" and sentence.sentence.count(",") < 2


def _sequel(inquiry: Inquiry, chosen: Sequence[Excerpt]) -> list[Excerpt]:
    """The sentences that go on to explain. A fact needs them only while it has said nothing of the kind asked for."""
    question, last, outline = inquiry.question, chosen[-1], chosen[-1].outline
    said = " ".join(each.plain for each in chosen)
    is_echo = len(stems(said) - stems(question.text)) <= len(stems(said)) // 4 and len(said.split()) > _WORDS_OF_AN_ECHO
    is_fact = question.shape == "value" and not is_echo
    if last.is_row or last.field or (is_fact and fits(question.clause, said) and not ends_with_colon(last.sentence)):
        return []
    size, sequel = 0 if is_echo else len(said.split()), list[Excerpt]()
    for index in range(last.block, min(last.block + _BLOCKS_AHEAD, len(outline.blocks))):
        block = outline.blocks[index]
        is_same_thought = block.headings == last.headings and block.kind in ("paragraph", "code")
        if index > last.block and not (is_same_thought and (size < _ENOUGH_WORDS or block.kind == "code")):
            break
        for each in (last.narrowed(span) for span in outline.sentences(index) if span[0] >= last.end):
            size += len(each.sentence.split())
            if size > (_WORDS_OF_A_FACT if is_fact else _WORDS_OF_THE_REST) or inquiry.objection(each):
                return sequel
            sequel.append(each)
        if question.shape == "definition" and len(said.split()) > _WORDS_OF_AN_ECHO:  # the next entry is another term's
            break
    return sequel


def _chosen(inquiry: Inquiry, found: Matched, value: Value | None, is_verdict: bool) -> list[Excerpt]:
    """The best statement, and as many of the others that belong as make a short answer. In the passage's order."""
    is_fact = is_verdict or inquiry.question.shape == "value"
    room, chosen = _WORDS_OF_A_FACT if is_fact else _WORDS_OF_THE_REST, list[Excerpt]()
    for each in sorted(found.evidence, key=lambda each: -found.evidence[each]):
        is_read = value and value.margin > 0 and value.is_in(each) and found.evidence[each] > _MAY_BELONG
        belongs = is_read or found.evidence[each] > (_BELONGS_TO_A_VERDICT if is_verdict else _BELONGS)
        # Another item of a list is about another thing, and proves no verdict.
        if is_verdict and chosen and each.kind != "paragraph":
            if belongs and [(x.start, x.end) for x in chosen] == each.lead_ins[-1:]:
                chosen = [each]
            continue
        size = len((each.sentence if chosen else each.plain).split())
        if not chosen or (belongs and size <= room and not inquiry.objection(each)):
            chosen.append(each)
            room -= size
    return sorted(chosen, key=lambda each: each.start)


def _sure_holder(question: Question, found: Matched, chosen: Sequence[Excerpt], value: Value) -> Excerpt | None:
    """The statement with the reader's value, if that is all the answer: the reader is sure, and no other is needed."""
    holder = next((each for each in chosen if value.is_in(each)), None)
    if not holder or stems(value.text) <= stems(question.text) or ends_with_colon(holder.sentence):
        return None
    is_fact = question.shape == "value"
    if holder.is_row:
        return holder if is_fact and len(chosen) == 1 else None
    others = [each for each in chosen if each != holder]
    if is_fact and not (others or _says_more(question, holder, value)):
        return holder
    is_short = sum(len(each.sentence.split()) for each in chosen) <= _LONG_SENTENCE
    if others and (is_short or any(found.evidence[each] > _SURELY_BELONGS for each in others)):
        return None
    is_sure = value.margin > (_SURE_MARGIN if is_fact else _SURE_MARGIN_FOR_MORE) and (
        is_fact or not question.conversational
    )
    return (
        holder if is_sure and holder.kind != "code" and not (is_short and _REFERS_BACK.match(holder.sentence)) else None
    )


def _says_more(question: Question, quote: Excerpt, value: Value) -> bool:
    return bool(stems(quote.plain) - stems(f"{question.text} {value.text} {quote.topic}"))


def _shortened(question: Question, quote: Excerpt, value: Value) -> str | None:
    """A cell; a value whose sentence says nothing more; or its clauses of a long sentence."""
    if quote.is_row:
        return value.text
    sentence = quote.sentence
    if value.text not in sentence or (NEGATION.search(quote.plain.removesuffix(sentence))):
        return None
    is_qualified = _CONDITION.search(quote.plain) or (NEGATION.search(sentence) and not NEGATION.search(value.text))
    if not (is_qualified or _says_more(question, quote, value)) and question.shape == "value":
        return value.text
    if len(sentence.split()) <= _LONG_SENTENCE:
        return None
    kept = _clauses_around(sentence, value.text)
    loses_a_condition = any(len(each.findall(kept)) < len(each.findall(sentence)) for each in (_CONDITION, NEGATION))
    return None if loses_a_condition else kept


def _its_lines(question: Question, code: Excerpt) -> list[Excerpt]:
    """Of a block of settings or flags, the lines that name what was asked. Empty where all of it is wanted."""
    outline, block = code.outline, code.outline.blocks[code.block]
    lines = [
        code.narrowed(each.span()) for each in re.compile(r"\S.*\S").finditer(outline.text, block.start, block.end)
    ]
    shared = [len(stems(question.clause) & stems(each.sentence)) for each in lines]
    named = [each for each, count in zip(lines, shared, strict=True) if count == max(shared) > 0]
    if len(outline.text[block.start : block.end].split()) > _WORDS_OF_THE_REST:
        return named[:_MOST_LINES]
    is_settled = len(named) == 1 and re.search(r"[=:]\s*\S|\s{2}\S", named[0].code)
    return named if is_settled and question.shape == "value" else []


def _clauses_around(sentence: str, value: str) -> str:
    """As many whole clauses as fit, with a mark where the sentence goes on."""
    start = sentence.index(value)
    stops = [each.end() for each in re.finditer(r"[,;:] (?![^()]*\))|—", sentence)]
    starts = [at for at in [0, *stops] if at <= start]
    ends = [at for at in [*stops, len(sentence)] if at >= start + len(value)]
    fitting = [(a, b) for a in starts for b in ends if len(sentence[a:b].split()) <= _LONG_SENTENCE - 2]
    if not fitting:
        return value
    first, last = min(fitting, key=lambda span: (span[0], -span[1]))
    return "… " * (first > 0) + sentence[first:last].rstrip(",;:— ") + " …" * (last < len(sentence))


def _with_what_they_need(chosen: Sequence[Excerpt], is_verdict: bool) -> Iterator[Excerpt]:
    """The sentence that "This" or a command refers to, and the command that a sentence announces."""
    first, outline = chosen[0], chosen[0].outline
    before = [span for span in outline.sentences(first.block) if span[1] <= first.start][-1:]
    size = sum(len(outline.text[slice(*span)].split()) for span in [*before, *((x.start, x.end) for x in chosen)])
    if before and _REFERS_BACK.match(first.sentence) and size <= _WORDS_OF_A_FACT:
        yield first.narrowed(before[0])
    elif code_at(outline, first.block) and first.block and not first.lead_ins and outline.announces(first.block - 1):
        yield first.narrowed(outline.sentences(first.block - 1)[-1])
    for each in chosen:
        yield each.narrowed(code) if (code := code_at(outline, each.block)) else each
        if ends_with_colon(each.sentence) and not is_verdict and (code := code_at(outline, each.block + 1)):
            yield each.narrowed(code)


def _joined(statements: Sequence[Excerpt]) -> list[Excerpt]:
    """Neighbours in one paragraph make one quote."""
    quotes: list[Excerpt] = []
    for each in statements:
        last = quotes[-1] if quotes else None
        if last and each.start < last.end:
            continue
        if (
            last
            and last.block == each.block
            and not each.field
            and not each.outline.text[last.end : each.start].strip()
        ):
            quotes[-1] = last.narrowed((last.start, each.end))
        else:
            quotes.append(each)
    return quotes


def _as_text(quotes: Sequence[Excerpt]) -> str:
    """Each lead-in is said once, and code keeps its lines."""
    text, said = "", set[tuple[int, int]]()
    for at, each in enumerate(quotes):
        is_code, is_new = bool(code_at(each.outline, each.block)), not said >= {*each.lead_ins} or each.is_row
        is_own_line = is_code or (at and (each.kind != "paragraph" or code_at(each.outline, quotes[at - 1].block)))
        piece = each.plain if is_new else each.sentence
        if is_code:
            piece = "\n".join([*(each.outline.plain(span) for span in each.lead_ins if span not in said), each.code])
        text += ("\n" if is_own_line else " ") + piece
        said |= {*each.lead_ins, *each.outline.sentences(each.block)}
    return text.strip()
