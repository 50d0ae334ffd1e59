"""What each part of the loop adds, by switching it off. The score and its default cut stay as they are.

python benchmarks/ablations.py DATA --cache outputs.db
"""

from contextlib import ExitStack
from dataclasses import replace
from unittest.mock import patch

from accuracy import summary
from sets import REPORTED, argument_parser, indexed, load_set

from citewell import Citewell
from citewell.confidence.thresholds import Threshold
from citewell.retrieval import search

QUESTIONS = 200


def by_cosine(_searcher, _question, hits):
    """In the reranker's scale, so that the gates still work."""
    return [replace(hit, logit=30 * (hit.cosine - 0.5)) for hit in hits]


def switches() -> dict[str, list]:
    fuse = search._fuse
    return {
        "everything on": [],
        "no keyword search": [patch.object(search, "_fuse", lambda rankings: fuse(rankings[-1:]))],
        "no reranking": [patch.object(search.Searcher, "_reranked", by_cosine)],
        "no rewriting": [patch.dict("os.environ", CITEWELL_MAX_ATTEMPTS="1")],
        "no gate 1": [patch("citewell.ask.searching.relevant", lambda _, hits, __: [*hits])],
        "no gate 2": [
            patch.object(Threshold, "needed", lambda *_: 0),
            patch("citewell.ask.check.is_worth_checking", lambda *_: True),
            patch("citewell.ask.check.MAX_CHECKED", 1),
            patch("citewell.ask.check.disagree", lambda *_: False),
        ],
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
