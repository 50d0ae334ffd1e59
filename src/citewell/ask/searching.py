"""The nodes that find passages: `retrieve`, `search_web`, `grade` and `rewrite`."""

from collections.abc import Sequence
from dataclasses import replace

from citewell.answerers.chat import MOST_LOOKS, Graded, Writer
from citewell.answerers.clause import look_up_clause, speaks_of, which_is_meant
from citewell.answerers.references import reference_in
from citewell.ask.looking import after_grading, with_surroundings
from citewell.ask.state import AskState, Looks, Outcome, Search, Tools
from citewell.documents.excerpt import Excerpt
from citewell.documents.orders import orders_warnings
from citewell.errors import ServiceError, UnreadableReplyError
from citewell.evidence.amendments import amendments_to
from citewell.evidence.relevance import is_beyond_the_models, most_promising_first, relevant
from citewell.language.question import MAX_QUESTION_LENGTH, parse_question
from citewell.language.words import counted, words
from citewell.retrieval.rewrite import in_collection_words, with_changes, with_near_terms
from citewell.retrieval.unstored import passages_in_results, passages_in_text
from citewell.store.index import Snapshot
from citewell.unicode import well_formed

_PASSAGES_GRADED, _PASSAGES_GRADED_LATER, _RELEVANT_SHOWN_AGAIN = 8, 12, 4
_WEB_PASSAGES = 6


def retrieve(tools: Tools, state: AskState) -> Outcome:
    before, new = state["search"], list[Excerpt]()
    search, looks = before, before.looks
    if state["plan"].has_documents:
        with tools.index.snapshot(state.get("sources")) as snapshot:
            if not before.found and (reference := reference_in(search.asked)):
                new = look_up_clause(snapshot, reference)
                search = replace(search, is_for_a_clause=bool(new))
            new = new or _searched(tools, snapshot, search)
            if tools.writer and not search.is_for_a_clause:
                looks = with_surroundings(snapshot, looks, new, tools.writer.author.prompt_room)
    search = _having_found(replace(search, looks=looks), new)
    unread = [each for each in search.ranked if each.key not in search.read and search.grades.get(each.key, True)]
    if tools.writer:  # what the rewrite found is graded before the rest of the last search
        unread.sort(key=lambda passage: passage.key in before.found)
    beside = [each for key, each in looks.fetched.items() if key not in looks.kept and key not in search.found]
    update: AskState = {"search": search, "documents": [passage.as_passage() for passage in [*unread, *beside]]}
    if looks.wanted:
        return update, f"{counted(len(looks.wanted), 'passage')} to read"
    return update, counted(len(new), "new passage" if before.found else "passage")


def _searched(tools: Tools, snapshot: Snapshot, search: Search) -> list[Excerpt]:
    known, new = [passage for passage in search.found.values() if not passage.from_web], list[Excerpt]()
    own = [] if known and search.looks.are_due else search.queries[-1:]
    for query in *own, *search.looks.searches:
        # A grader found the earlier passages wanting, so new ones need not come close to them.
        doubted = {each.key for each in [*known, *new]} if tools.writer else ()
        new += tools.searcher.search_further(snapshot, query, search.question.text, [*known, *new], doubted)
    further = amendments_to(snapshot, most_promising_first(new))
    return new + [each for each in further if each.key not in search.found]


def search_web(tools: Tools, state: AskState) -> Outcome:
    assert tools.web
    search, query = state["search"], state["search"].web_queries[-1]
    # The web adds to the relevant passages that no draft has used yet.
    kept = [passage for passage in state["documents"] if (passage.version, passage.chunk) not in search.read]
    update: AskState = {"web_search": True, "documents": kept}
    try:
        results = passages_in_results(tools.web.search(query))
    except ServiceError as exc:
        failure = f"Web search unavailable. {exc}"
        if not state["plan"].has_documents and not search.found:
            raise ServiceError(failure) from None
        return update | {"web_failure": failure, "warnings": [failure]}, "web search unavailable"
    unseen = [each for each in results if each.key not in search.found]
    new = tools.searcher.rank(search.question.text, unseen)[:_WEB_PASSAGES]
    update |= {"search": _having_found(search, new), "documents": kept + [each.as_passage() for each in new]}
    outcome = counted(len(new), "passage") if new else "nothing found"
    return update, f'{tools.web.endpoint.name}, "{query}": {outcome}'


def grade(tools: Tools, state: AskState) -> Outcome:
    search, in_hand = state["search"], passages_in_hand(tools, state)
    passages = [each for each in in_hand if each.key in search.found or each.key not in search.looks.fetched]
    search, reference = _having_found(search, passages), reference_in(search.asked)
    update: AskState = {"search": search, "documents": [], "next_source": None, "warnings": []}
    if not tools.multilingual and is_beyond_the_models(search.question, search.ranked):
        return update | {"reason": "language"}, "relevance check failed: the English models cannot judge this text"
    may_top_up = _may_search_web(tools, state) and not state["web_search"]
    kept = [each for each in passages if search.is_for_a_clause or not reference or speaks_of(reference, each)]
    if search.is_for_a_clause:
        wants_web = False
        if reference and len(kept) > 1:
            kept, update["warnings"] = [], [which_is_meant(reference, kept)]
    elif tools.writer:
        has_read = bool(search.looks.wanted)
        update["search"] = replace(search, looks=after_grading(search.looks, in_hand, tools.writer.author.prompt_room))
        wants_web = not (has_read and not search.looks.searches) and _grade_by_chat(tools, state, update, kept)
        kept = [each for each in kept if update["search"].grades.get(each.key)]
    else:
        kept = relevant(search.question, kept, search.ranked)
        wants_web = may_top_up and not kept
        if wants_web and state["attempts"] < tools.max_attempts:  # the documents' own spelling is tried first
            wants_web = not _respellings(tools, state)
    update["documents"] = [passage.as_passage() for passage in kept]
    update["next_source"] = "web" if may_top_up and wants_web else None
    update["warnings"] += orders_warnings([*kept, *update["search"].looks.to_read])
    if search.looks.wanted and not search.looks.searches:
        return update, "what was asked for is read without a relevance check"
    detail = f"relevance check {'passed' if kept else 'failed'}: {len(kept)} of {counted(len(passages), 'passage')}"
    return update, detail + ("; turning to the web" if update["next_source"] else "")


def rewrite(tools: Tools, state: AskState) -> Outcome:
    """Chooses where more passages come from: the documents' own spelling, the web, or other words."""
    search, plan = state["search"], state["plan"]
    if search.is_for_a_clause:
        return {"next_source": None}, "the clause was looked up by its number"
    spent: AskState = {"attempts": state["attempts"] + 1, "next_source": "documents"}
    if (looks := search.looks).are_due:
        update = spent | {"attempts": state["attempts"] + bool(looks.searches)}
        return update | {"search": replace(search, queries=[*search.queries, *looks.searches])}, _described(looks)
    if not tools.writer and (changes := _respellings(tools, state)):
        question = parse_question(with_changes(search.question.typed, changes))
        question = replace(question, conversational=search.question.conversational)
        notes = [f'Read "{word}" as "{other}".' for word, other in changes.items() if not other.startswith(word)]
        # What was ranked and read for the old wording says nothing about the new.
        search = replace(search, question=question, queries=[*search.queries, question.text], found={}, read=set())
        return spent | {"search": search, "warnings": notes}, f'in the documents\' spelling: "{question.text}"'
    if _may_search_web(tools, state) and not state["web_search"]:
        return spent | {"next_source": "web"}, "turning to the web"
    if tools.writer and (outcome := _rewrite_by_chat(tools.writer, state, _may_search_web(tools, state))):
        return spent | outcome[0], outcome[1]
    # On a questionnaire's "Do you …?", and on its rows of several parts, more passages cost time and add no answer.
    is_futile = len(plan.row.parts) > 1 or search.inquiry.wants_assurance
    near = [passage for passage in search.ranked if not passage.from_web]
    query = None if is_futile and not tools.writer else with_near_terms(search.question.text, near, search.queries)
    if query is None:
        return {"next_source": None}, "the documents offer no other wording"
    search = replace(search, queries=[*search.queries, query])
    return spent | {"search": search}, f'with terms from near passages: "{query}"'


def passages_in_hand(tools: Tools, state: AskState) -> list[Excerpt]:
    """Those behind the public `documents`, which a user's own node may have filtered, changed or added to."""
    search, passages = state["search"], []
    for shown in state["documents"]:
        known = search.found.get(key := (shown.version, shown.chunk)) or search.looks.fetched.get(key)
        if known and known.text == shown.text:
            passages.append(known)
        else:
            passages += tools.searcher.rank(search.question.text, passages_in_text(shown.source, shown.text))
    return passages


def _having_found(search: Search, passages: Sequence[Excerpt]) -> Search:
    return replace(search, found={**search.found, **{passage.key: passage for passage in passages}})


def _may_search_web(tools: Tools, state: AskState) -> bool:
    return tools.web is not None and not state["plan"].is_private and not state["web_failure"]


def _respellings(tools: Tools, state: AskState) -> dict[str, str]:
    """The collection's own words for some of the question's. Only a first search has them."""
    if len(state["search"].queries) > 1 or not state["plan"].has_documents:
        return {}
    with tools.index.snapshot(state.get("sources")) as snapshot:
        return in_collection_words(state["search"].question.text, snapshot, tools.models.reranker.knows)


def _grade_by_chat(tools: Tools, state: AskState, update: AskState, passages: Sequence[Excerpt]) -> bool:
    """Adds the new passages' grades and the looks asked for to the update, and tells whether the web is wanted."""
    assert tools.writer
    search, is_first = update["search"], not state["search"].grades
    most = _PASSAGES_GRADED if is_first and not state["search"].looks.searches else _PASSAGES_GRADED_LATER
    if not (new := [passage for passage in passages if passage.key not in search.grades][:most]):
        return True
    again = [each for each in search.ranked if search.grades.get(each.key)][:_RELEVANT_SHOWN_AGAIN]
    may_top_up = _may_search_web(tools, state) and not state["web_search"]
    told = {"collection": tools.index.coverage() if may_top_up else [], "tried": search.queries[1:]}
    try:
        graded = tools.writer.grade(search.asked, [*new, *again], {key: each for key, each in told.items() if each})
    except UnreadableReplyError as exc:
        failure = f"A check could not run. {exc}"
        update |= {"reason": "unsupported", "failure": failure, "warnings": [failure]}
        return False
    grades = {**graded.grades, **search.grades}
    if len(graded.passages) < len(new):
        update["warnings"] = [f"The model had room to grade only {len(graded.passages)} of {len(new)} passages."]
    has_some = any(grades.values())
    # With something to write from, one attempt is kept for a second draft.
    may_search = state["attempts"] + (has_some and tools.max_attempts > 2) < tools.max_attempts
    looks = _asked_for(graded, search, may_search=may_search)
    update["search"] = replace(search, grades=grades, looks=looks)
    has_enough = (graded.grading.enough and has_some) or looks.sections or looks.documents
    return graded.grading.route == "web" or not has_enough


def _asked_for(graded: Graded, search: Search, *, may_search: bool) -> Looks:
    grading, passages = graded.grading, graded.passages

    def named(*ways: str) -> list[str]:
        return [*dict.fromkeys(look.what for look in grading.looks[:MOST_LOOKS] if look.how in ways)]

    tried = [*map(words, search.queries)]
    searches = [query for query in named("search") if may_search and words(query) and words(query) not in tried]
    documents = [passages[name].source if name in passages else name for name in named("document", "changes")]
    documents = [] if search.looks.extent else documents
    return replace(
        search.looks,
        searches=[] if documents else searches,
        sections=[passages[name] for name in named("section") if name in passages and not passages[name].from_web],
        documents=documents,
        compares=search.looks.compares or bool(documents and named("changes")),
        calculates=search.looks.calculates or grading.calculate,
    )


def _described(looks: Looks) -> str:
    wishes = [f'searching for "{query}"' for query in looks.searches]
    wishes += dict.fromkeys(f"reading on in {passage.source}" for passage in looks.sections)
    whole = f"{'comparing' if looks.compares else 'reading all of'} {' and '.join(looks.documents)}"
    return "; ".join([*wishes, *[whole] * bool(looks.documents)])


def _rewrite_by_chat(writer: Writer, state: AskState, may_search_web: bool) -> Outcome | None:
    """A query for the web is written from the question alone, so no document's text can leak into it."""
    search, last = state["search"], state["decision"]
    is_web_closer = any(passage.from_web for passage in search.ranked[:1])
    on_web = may_search_web and (not state["plan"].has_documents or len(search.queries) > 1 or is_web_closer)
    tried = search.web_queries if on_web else search.queries
    try:
        query = writer.rewrite(search.asked, tried, last.missing if last and not on_web else "")
    except UnreadableReplyError:
        return None
    query = " ".join(well_formed(query).split())[:MAX_QUESTION_LENGTH]
    if not words(query) or words(query) in map(words, tried):
        return None
    if on_web:
        return {"next_source": "web", "search": replace(search, web_queries=[*tried, query])}, f'for the web: "{query}"'
    return {"search": replace(search, queries=[*tried, query])}, f'in other words: "{query}"'
