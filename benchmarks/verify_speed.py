"""The time to verify a RAGTruth QA response, against `transformers` scoring each sentence on the whole context.

python benchmarks/verify_speed.py DATA --peer-python .venv-peer/bin/python
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RESPONSES = 40


def peer(model: str, responses: list[list[list[str]]]) -> float:
    """Runs in the peer's environment. Unpadded pairs, one at a time, are quickest on a processor."""
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(model)
    network = AutoModelForSequenceClassification.from_pretrained(model, dtype=torch.float32).eval()

    def score(pairs: list[list[str]]) -> None:
        with torch.inference_mode():
            for pair in pairs:
                network(**tokenizer(*pair, truncation="only_first", max_length=512, return_tensors="pt"))

    score(responses[0][:1])
    started = time.perf_counter()
    for pairs in responses:
        score(pairs)
    return (time.perf_counter() - started) / len(responses)


def main() -> None:
    from grounding_sets import load_responses

    from citewell import Citewell
    from citewell.documents.text import outline_of
    from citewell.settings import load_settings

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peer-python", required=True)
    options = parser.parse_args()
    rows = random.Random(0).sample(load_responses("ragtruth_qa", options.data, "report"), RESPONSES)
    with tempfile.TemporaryDirectory() as home, Citewell(home) as citewell:
        citewell.verify("It is open.", ["It opens at nine."])
        started = time.perf_counter()
        for row in rows:
            citewell.verify(row["response"], [row["context"]])
        own = (time.perf_counter() - started) / len(rows)
    responses = []
    for row in rows:
        outline = outline_of(row["response"], markdown=True)
        spans = [span for index in range(len(outline.blocks)) for span in outline.sentences(index)]
        responses.append([[row["context"], outline.plain(span)] for span in spans])
    job = json.dumps([load_settings().checker, responses])
    theirs = float(subprocess.check_output([options.peer_python, __file__, "--peer"], input=job, text=True))
    print(f"seconds per response: citewell {own:.2f}, transformers {theirs:.2f}, ratio {own / theirs:.2f}")


if __name__ == "__main__":
    if sys.argv[1:] == ["--peer"]:
        print(peer(*json.load(sys.stdin)))
    else:
        main()
