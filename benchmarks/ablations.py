"""What each part of the loop adds, by switching it off. The score and its default threshold stay as they are.

python benchmarks/ablations.py DATA --cache outputs.db
"""

from contextlib import ExitStack
from dataclasses import replace
from unittest.mock import patch

from scoring import summary
from sets import REPORTED, argument_parser, indexed, load_set

from citewell import Citewell
from citewell.confidence.thresholds import Threshold
from citewell.retrieval import search

QUESTIONS = 200


def by_cosine(_searcher, _question, passages):
    """In the reranker's scale, so that the checks still work."""
    return [replace(passage, logit=30 * (passage.cosine - 0.5)) for passage in passages]


def switches() -> dict[str, list]:
    fuse = search._fuse
    return {
        "everything on": [],
        "no keyword search": [patch.object(search, "_fuse", lambda rankings: fuse(rankings[-1:]))],
        "no reranking": [patch.object(search.Searcher, "_reranked", by_cosine)],
        "no rewriting": [patch.dict("os.environ", CITEWELL_MAX_ATTEMPTS="1")],
        "no relevance check": [patch("citewell.ask.searching.relevant", lambda _, passages, __: [*passages])],
        "no threshold": [patch.object(Threshold, "needed", lambda *_: 0)],
    }


def main() -> None:
    options = argument_parser(__doc__).parse_args()
    for name in REPORTED:
        docs, rows = load_set(name, options.data)
        rows = [row for row in rows if row.get("answerable", True) is not None][:QUESTIONS]
        print(f"{name}: {len(rows)} questions")
        with indexed(docs) as filled:
            for label, patches in switches().items():
                with ExitStack() as stack:
                    for each in patches:
                        stack.enter_context(each)
                    citewell = stack.enter_context(Citewell(filled._engine.settings.home))
                    summary(label, [(row, citewell.ask(row["question"])) for row in rows])


if __name__ == "__main__":
    main()
