"""What the nodes of the ask graph work with."""

from dataclasses import dataclass

from citewell.answerers.chat import Validator, Writer
from citewell.ask.state import AskState
from citewell.confidence.thresholds import Cuts
from citewell.evidence.wording_now import WordingNow
from citewell.models.local import LocalModels
from citewell.models.runtime import Embed
from citewell.retrieval.rewrite import in_collection_words
from citewell.retrieval.search import Hit, Searcher
from citewell.retrieval.web import hits_in_text
from citewell.services.web_search import WebSearch
from citewell.store.approvals import Approvals
from citewell.store.index import Index


@dataclass(frozen=True)
class Parts:
    """Without a `writer`, the local models grade, rewrite and draft. A `writer` always has a `validator`."""

    index: Index
    approvals: Approvals
    wording: WordingNow
    models: LocalModels
    searcher: Searcher
    max_attempts: int
    cuts: Cuts
    writer: Writer | None
    validator: Validator | None
    web: WebSearch | None

    @property
    def foreign_embed(self) -> Embed | None:
        """With a multilingual embedder and a chat model, other languages can be answered."""
        return self.searcher.embed if self.writer and self.searcher.is_multilingual else None

    def may_search_web(self, state: AskState) -> bool:
        return self.web is not None and not state["is_private"] and not state["web_failure"]

    def respellings(self, state: AskState) -> dict[str, str]:
        """The collection's own words for some of the question's. Only a first search has them."""
        if len(state["queries"]) > 1 or not state["has_documents"]:
            return {}
        with self.index.snapshot(state.get("sources")) as snapshot:
            return in_collection_words(state["reading"].text, snapshot, self.models.reranker.knows)

    def hits(self, state: AskState) -> list[Hit]:
        """The hits behind `documents`, which a user's own node may have filtered, changed or added to."""
        hits = []
        for passage in state["documents"]:
            known = state["found"].get((passage.version, passage.chunk))
            if known and known.excerpt.text == passage.text:
                hits.append(known)
            else:
                hits += self.searcher.rank(state["reading"].text, hits_in_text(passage.source, passage.text))
        return hits
