"""Looks up one cell of a table: in the row that a question names, under the header that it names."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from citewell.answerers.candidate import TOSS_UP, Candidate, Task, answerer, extract
from citewell.documents.tables import is_figure
from citewell.evidence.applies import has_placeholder
from citewell.evidence.table_rows import AskedRow, Token, keys_of, label_keys, tokens_of
from citewell.language.quantities import YEAR
from citewell.language.value_types import fits
from citewell.language.words import NEGATION, STOP_WORDS, stem, word_set
from citewell.models.local import Embedder

# The chance that such a cell is right, as fitted on the invented tables. The real collections have too few.
_NAMED, _LOOSELY_NAMED = 0.956, 0.934
_ROWS_COMPARED = 200
_OPENING = 2_000
_CLOSE_WORD, _MOST_OTHER_WORDS = 0.45, 2
_PERIOD = re.compile(r"\b(?:(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*|[QH]\d|(?:FY ?)?\d+)\b")
_ERROR = re.compile(r"#(?:N/A|[A-Z][A-Z/0_]+[!?])|Err:\d+")
_SCALE = re.compile(r"\b[Ii]n (thousand|million|billion)s?(?: of \w+)?")
# They ask for nothing that a row would have to say.
_EMPTY_WORDS = keys_of(
    "number amount value figure count name table sheet list listed shown given recorded reported made offer come tell"
)
_VALUE_LABELS = keys_of("value result reading")
_COMPARES = word_set("more most less least than before after above below over under between other next last previous")
_SAME = [frozenset(map(stem, group.split())) for group in ("cost price fee", "old age", "earn salary pay")]


class _Match(NamedTuple):
    rank: tuple[int, ...]
    row: AskedRow
    column: int
    other_words: list[str]

    @property
    def value(self) -> str:
        """A formula's error is no value."""
        cell = self.row.cells[self.column]
        return "" if _ERROR.fullmatch(cell) else cell


@answerer("extract")
def propose(task: Task) -> list[Candidate]:
    """Two columns that fit give nothing. Two rows that fit are both proposed, for the check to ask which is meant."""
    cells = matching_cells(task)
    is_one_column = len({cell.row.row.start for cell in cells}) == len(cells)
    return [_candidate(cell, is_alone=len(cells) == 1) for cell in cells] if is_one_column else []


def matching_cells(task: Task) -> list[_Match]:
    """The cell that fits best, and any other that fits as well but holds something else."""
    question, read = task.question, {passage.key for passage in task.earlier}
    if not task.passages or NEGATION.search(question.clause) or question.shape in ("yes_no", "steps", "reason"):
        return []
    # A search ranks rows poorly, since they differ in a word or two. So all that it found are looked at.
    tables = [each for each in [*task.passages, *task.inquiry.nearby] if each.is_row and each.key not in read]
    rows = [row for table in dict.fromkeys(tables) for row in table.statements() if row.is_row]
    matches = [match for row in rows for match in _matches(AskedRow(question, row))]
    best = max(matches, key=lambda match: match.rank, default=None)
    if best is None or not _bears_out_other_words(task.models.embedder, best):
        return []
    others = [*matches, *_in_rows_of_the_same_name(best)]
    return [best, *[each for each in others if each.rank >= best.rank and each.value.lower() != best.value.lower()][:1]]


def _is_asked_by_its_label(row: AskedRow) -> bool:
    """A receipt has no header: "What is the tax?" asks for what stands beside "Tax (8.5%)"."""
    if len(row.cells) != 2 or any(row.headers) or row.row.outline.children(row.row.block):
        return False
    label = keys_of(re.sub(r"\(.*\)", "", row.cells[0]))
    wanted = {token.key for token in row.asked if token.word not in STOP_WORDS}
    is_of_the_kind = is_figure(row.cells[1]) and fits(row.question.clause, row.cells[1])
    return bool(label) and label <= wanted <= label | row.setting | _EMPTY_WORDS and is_of_the_kind


def _matches(row: AskedRow) -> Iterator[_Match]:
    if _is_asked_by_its_label(row):
        yield _Match((len(keys_of(row.cells[0])), 0, 0, 0), row, 1, [])
    if not (row.named and any(row.headers)) or row.is_a_neighbour():
        return
    taken = {at for place in row.named.values() for at in place}
    rest = [(at, token) for at, token in enumerate(row.asked) if at not in taken]
    wanted = {token.key for _, token in rest if token.word not in STOP_WORDS}
    key_labels = set().union(*(keys_of(row.headers[at]) for at in row.named))
    # "Whose extension is 204?" and "Who reports to Ann?" ask for what the row is about.
    asks_for_subject = (
        row.asked[0].word in ("who", "whose", "what")
        and not wanted - key_labels
        and all(map(row.is_introduced, row.named))
    )
    if asks_for_subject and 0 not in row.named:
        column = next((at for at, header in enumerate(row.headers) if "name" in header.lower()), 0)
        yield _Match((len(taken), 0, 0, 0), row, column, [])
    for column, header in enumerate(row.headers):
        label, said = label_keys(header), _with_synonyms(keys_of(header))
        # In a table of measurements, the row's name is all that a question gives.
        is_the_value = bool(label) and label <= _VALUE_LABELS and row.question.value_type != "who"
        if column in row.named or not (is_the_value or wanted & _with_synonyms(label)):
            continue
        if _asks_what_it_does(row, header):
            continue
        known = said | key_labels | row.setting | _EMPTY_WORDS
        others = [(at, token) for at, token in rest if token.key not in known and not _is_empty(row, at)]
        compares = any(
            token.word in _COMPARES and token.word not in f"{header} {row.title}".lower() for _, token in rest
        )
        if (
            compares
            or _is_of_another_year(row, header)
            or any(_qualifies(row, at, token, said, taken) for at, token in others)
        ):
            continue
        unasked = len(
            label - _with_synonyms(wanted) - _EMPTY_WORDS - ({"date"} if row.question.value_type == "time" else set())
        )
        # "2023 Impairment" is not the column for "sales in 2023", nor for "in 2023" alone.
        if unasked and not is_the_value and (others or wanted & label <= keys_of(" ".join(_PERIOD.findall(header)))):
            continue
        rank = len(taken), -len(others), len(wanted & (said | keys_of(row.title)) - key_labels), -unasked
        yield _Match(rank, row, column, [token.word for _, token in others])


def _asks_what_it_does(row: AskedRow, header: str) -> bool:
    """ "Who does Tom manage?" is not answered by Tom's "Manager"."""
    after = row.asked[max(place.stop for place in row.named.values()) :]
    agents = [token for token in tokens_of(header) if token.word.endswith(("er", "or"))]
    return any(verb.key == agent.key and not verb.word.startswith(agent.word) for verb in after for agent in agents)


def _is_empty(row: AskedRow, at: int) -> bool:
    """A stop word asks for nothing, and neither does "the patient's" in a document that is all about one."""
    word, around = row.asked[at].word, [token.word for token in row.asked[max(at - 1, 0) : at + 2]]
    is_owner = around == ["the", word, "s"] and word not in " ".join(row.headers).lower()
    return word in STOP_WORDS or (is_owner and row.row.outline.text[:_OPENING].lower().count(word) > 1)


def _with_synonyms(keys: set[str]) -> set[str]:
    return keys.union(*(group for group in _SAME if keys & group))


def _qualifies(row: AskedRow, at: int, token: Token, header: set[str], key: set[int]) -> bool:
    """Whether a word that the row lacks makes another thing of it: "net salary", "west Virginia"."""
    is_verb = token.word.endswith(("ing", "ed"))
    stands_before = at + 1 in key or any(following.key in header for following in row.asked[at + 1 : at + 2])
    stands_after = at - 1 in key or row.asked[at - 1].key in header
    return token.is_particular or stands_before or (stands_after and not is_verb)


def _is_of_another_year(row: AskedRow, header: str) -> bool:
    asked = set(YEAR.findall(row.question.text)) - set(YEAR.findall(" ".join(row.cells[at] for at in row.named)))
    own = set(YEAR.findall(header) or YEAR.findall(row.title))
    return bool(asked and own and not asked <= own)


def _bears_out_other_words(embedder: Embedder, match: _Match) -> bool:
    """ "In which city was Ann born?" is not answered by the column "City" of a staff list."""
    question, others = match.row.question, match.other_words
    if len(others) > _MOST_OTHER_WORDS or (match.value and not fits(question.clause, match.value)):
        return False
    text = match.row.row.with_topic
    closeness = embedder.word_matches(question.text, text, lambda word: word.lower() in others) if others else []
    return not closeness or sum(closeness) / len(closeness) >= _CLOSE_WORD


def _in_rows_of_the_same_name(best: _Match) -> Iterator[_Match]:
    """The search gives only a few rows, but any other with that name may fit as well."""
    row = best.row.row
    name = max((best.row.cells[at] for at in best.row.named), key=len, default=best.row.cells[0])
    blocks = {
        row.outline.block_at(found.start())
        for found in islice(re.finditer(re.escape(name), row.outline.text), _ROWS_COMPARED)
    }
    for block in (row.outline.blocks[at] for at in sorted(blocks)):
        if block.kind == "row":
            yield from _matches(AskedRow(best.row.question, row.narrowed((block.start, block.end))))


def _candidate(match: _Match, *, is_alone: bool) -> Candidate:
    """A header that says more than was asked, such as "Base salary", comes with the value."""
    header = match.row.headers[match.column]
    text = (
        f"{header}: {match.value}"
        if match.rank[-1] and match.value and label_keys(header) - _VALUE_LABELS
        else match.value
    )
    if is_figure(match.value) and (scale := _SCALE.search(f"{header} {match.row.title}")):
        text += "" if scale[1].lower() in match.row.question.text.lower() else f" ({scale[0]})"
    if has_placeholder(match.value) or not any(map(str.isalnum, match.value)):
        return extract("cell", match.row.row, text, {}, value="-")
    score = TOSS_UP if not is_alone else _LOOSELY_NAMED if match.other_words or match.rank[-1] else _NAMED
    return replace(extract("cell", match.row.row, text, {}, match.value), score=score)
