"""nDCG@10 of `Citewell.search` on SciFact, with each abstract as one Markdown file.

python benchmarks/retrieval.py DATA
"""

import math
import statistics
import tempfile
from collections import defaultdict
from pathlib import Path

from scoring import read_rows
from sets import argument_parser

from citewell import Citewell


def ndcg(ranked: list[str], relevant: set[str]) -> float:
    gains = [1 / math.log2(rank + 2) for rank in range(10)]
    found = sum(gain for gain, document in zip(gains, ranked, strict=False) if document in relevant)
    return found / sum(gains[: len(relevant)])


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the files and their index for the next run")
    options = parser.parse_args()
    data = options.data / "scifact"
    relevant = defaultdict(set)
    for row in read_rows(data / "qrels.jsonl"):
        relevant[row["query_id"]].add(row["doc_id"])
    scores = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)) / "sf"
        folder.mkdir(parents=True, exist_ok=True)
        for row in read_rows(data / "corpus.jsonl"):
            Path(folder, f"{row['id']}.md").write_text(f"# {row['title']}\n\n{row['text']}\n", "utf-8")
        with Citewell(folder.with_name("sfhome")) as citewell:
            citewell.ingest(folder)
            for query in read_rows(data / "queries.jsonl"):
                # An abstract may have several passages, so 20 passages give the first 10 abstracts.
                sources = [Path(passage.source).stem for passage in citewell.search(query["text"], k=20)]
                scores.append(ndcg(list(dict.fromkeys(sources)), relevant[query["id"]]))
    error = statistics.stdev(scores) / math.sqrt(len(scores))
    print(f"nDCG@10 {statistics.mean(scores):.3f} (standard error {error:.3f}) over {len(scores)} queries")


if __name__ == "__main__":
    main()
