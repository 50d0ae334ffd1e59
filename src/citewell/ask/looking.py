"""With a chat model: the further looks that it asks for, and the text that it then reads."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, takewhile

from citewell.answerers.chat import Material
from citewell.ask.state import AskState, Looks, Outcome, Search, Tools
from citewell.documents.excerpt import Excerpt
from citewell.documents.numbered import NumberedText, opening_of, sentences_of
from citewell.errors import UnreadableReplyError
from citewell.language.words import counted
from citewell.store.index import Snapshot

MOST_SKIMS = 20
_PASSAGES_OFFERED = 12
_NEIGHBOURS_CHARACTERS, _SECTION_CHARACTERS = 1_200, 4_000
_TYPICAL_SENTENCE = 160
_MOSTLY = 0.8
_WHOLE = "the documents are shown whole"
_PICKED = (
    "the documents were read whole, and these sentences were picked. "
    "Other sections may say the same, so name a section only as an example"
)
_CHANGES = "only the sentences that differ between the documents are shown"


def with_surroundings(snapshot: Snapshot, looks: Looks, found: Sequence[Excerpt], room: int) -> Looks:
    """Fetches the text beside new passages, their documents' openings, and what the model asked to read."""
    around = [each for passage in found for each in snapshot.passages_around(passage, 1)]
    around += [
        each for passage in {each.version: each for each in found}.values() for each in snapshot.opening(passage)
    ]
    wanted = [each for passage in looks.sections for each in snapshot.passages_around(passage, _SECTION_CHARACTERS)]
    whole, length = snapshot.passages_of(looks.documents, MOST_SKIMS * room) if looks.documents else ([], 0)
    if whole:
        share = sum(map(_size, whole)) / length
        unread = f"what stands in the last {max(1 - share, 0.01):.0%} of the text, which is too long to read" * (
            share < 1
        )
        looks = replace(looks, extent=_CHANGES if looks.compares else _WHOLE, unread=unread)
    fetched = {each.key: each for each in [*around, *wanted, *whole]}
    return replace(looks, fetched={**fetched, **looks.fetched}, wanted=[each.key for each in whole or wanted])


def after_grading(looks: Looks, in_hand: Sequence[Excerpt], room: int) -> Looks:
    """Only what is still in hand may be read, since a user's own node may have dropped the rest."""
    kept = {**looks.kept, **{each.key: each for each in in_hand}}
    wanted = [kept[key] for key in looks.wanted if key in kept]
    is_whole, looks = (
        bool(looks.documents),
        replace(looks, kept=kept, wanted=(), searches=(), sections=(), documents=()),
    )
    if is_whole and looks.compares:
        wanted = _differences(wanted)
    if is_whole and wanted and (size := sum(map(_size, wanted))) > room:
        rows = {each.key: each for each in wanted if looks.calculates and not looks.compares and _ends_in_a_row(each)}
        if sum(map(_size, rows.values())) > _MOSTLY * size:
            # Code reads every row of a table, so the model needs only to see how each one starts.
            firsts = {(each.version, each.headings): each for each in reversed(rows.values())}
            prose = [each for each in wanted if each.key not in rows]
            return replace(looks, to_read=_within(room, [*firsts.values(), *prose]), extent="", unread="")
        return replace(looks, to_skim=[*_in_pieces(wanted, room)], skims=0, to_read=())
    return replace(looks, to_read=wanted if is_whole and wanted else [*wanted, *looks.to_read])


def skim(tools: Tools, state: AskState) -> Outcome:
    """Reads one piece of a text that is too long for one call, and keeps the sentences that the question needs."""
    assert tools.writer
    search, room = state["search"], tools.writer.author.prompt_room
    looks, text = search.looks, NumberedText(search.looks.to_skim[0])
    total = looks.skims + len(looks.to_skim)
    try:
        skimming = tools.writer.skim(search.asked, text, max(room // total // _TYPICAL_SENTENCE, 3))
        picked = [text.sentences[name] for name in dict.fromkeys(skimming.sentences) if name in text.sentences]
        is_complete = skimming.complete
    except UnreadableReplyError:
        picked, is_complete = [], False
    to_read = _within(room, [*looks.to_read, *picked])
    is_complete = is_complete and len(to_read) == len(looks.to_read) + len(picked)
    unread = looks.unread or "the rest, which is too much for one answer" * (not is_complete)
    extent = looks.extent if looks.compares else _PICKED
    looks = replace(
        looks, to_skim=looks.to_skim[1:], skims=looks.skims + 1, to_read=to_read, unread=unread, extent=extent
    )
    sources = ", ".join(each["path"] for each in text.documents)
    detail = f"read piece {looks.skims} of {total}, in {sources}; kept {counted(len(picked), 'sentence')}"
    return {"search": replace(search, looks=looks)}, detail


def material_for(search: Search, passages: Sequence[Excerpt], room: int) -> Material:
    """The relevant passages, then their documents' openings, then their neighbours in the same section."""
    looks = search.looks
    if looks.extent and looks.to_read:
        return Material(looks.to_read, looks.extent, looks.unread, looks.calculates)
    earlier = [each for each in search.ranked if each.key in search.read and search.grades.get(each.key)]
    chosen = [*{each.key: each for each in [*passages, *earlier]}.values()][:_PASSAGES_OFFERED]
    kept, versions = looks.kept, dict.fromkeys(each.version for each in chosen)
    openings = [opening_of(kept[key] for key in [(version, 1), (version, 2)] if key in kept) for version in versions]
    beside = {
        near.key: near
        for each in chosen
        for step in (1, -1)
        if (near := kept.get((each.version, each.chunk + step)))
        and near.headings == each.headings
        and near not in chosen
    }
    neighbours = _within(max(_NEIGHBOURS_CHARACTERS, room // 16), beside.values())
    context = [*(each for opening in openings for each in opening), *neighbours]
    excerpts = [*chosen, *looks.to_read, *([] if search.is_for_a_clause else context)]
    return Material(_within(room, excerpts) or excerpts[:1], may_calculate=looks.calculates)


def _differences(passages: Sequence[Excerpt]) -> list[Excerpt]:
    """The sentences that some document lacks. Code finds them, since a model overlooks a small change."""
    sentences = [each for passage in passages for each in sentences_of(passage)]
    said: dict[str, set[tuple[str, ...]]] = {}
    for each in sentences:
        said.setdefault(each.version, set()).add((*each.headings[1:][-1:], each.plain))
    shared = set.intersection(*said.values()) if len(said) > 1 else set()
    return [each for each in sentences if (*each.headings[1:][-1:], each.plain) not in shared]


def _ends_in_a_row(passage: Excerpt) -> bool:
    return any(each.is_row for each in sentences_of(passage)[-1:])


def _in_pieces(excerpts: Sequence[Excerpt], room: int) -> Iterator[list[Excerpt]]:
    while excerpts:
        yield (piece := _within(room, excerpts) or [excerpts[0]])
        excerpts = excerpts[len(piece) :]


def _within(room: int, excerpts: Iterable[Excerpt]) -> list[Excerpt]:
    listed = [*excerpts]
    return listed[: len([*takewhile(lambda total: total <= room, accumulate(map(_size, listed)))])]


def _size(excerpt: Excerpt) -> int:
    return excerpt.end - excerpt.start
