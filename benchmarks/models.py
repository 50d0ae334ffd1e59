"""How close each local model runs to the machine's matrix-multiply rate, and how far 8-bit weights move its output.

python benchmarks/models.py DATA
"""

import random
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
from sets import argument_parser, indexed, load_set

from citewell.models.encoder import Encoder, usable_cores
from citewell.models.onnx_graph import FUSED, WEIGHTS_FILE, Graph
from citewell.models.runtime import Session

QUESTIONS, SEQUENCES, SIDE = 50, 32, 1024


def quickest(work, repeats: int) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def matrix_rate(kind: type, encoding) -> float:
    """Billions of operations a second, with each core multiplying square matrices of its own."""
    chain, rng = 8, np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        with Path(folder, WEIGHTS_FILE).open("wb") as weights:
            graph = Graph(weights)
            graph.input("input_ids", 2)
            value = graph.constant(rng.normal(size=(SIDE, SIDE)).astype(np.float32))
            for _ in range(chain):
                if kind is np.int8:
                    matrix, scale = rng.integers(-63, 64, (SIDE, SIDE), kind), np.array(1e-3, np.float32)
                    operands = map(graph.constant, (matrix, scale))
                    value = graph.op("DynamicQuantizeMatMul", value, *operands, domain=FUSED)
                else:
                    value = graph.op("MatMul", value, graph.constant(rng.normal(0, 0.03, (SIDE, SIDE)).astype(kind)))
        Path(folder, "model.onnx").write_bytes(graph.serialized([value]))
        session, cores = Session(Path(folder), {"model_type": "bert"}, threads=1), usable_cores()
        with ThreadPoolExecutor(cores) as pool:
            seconds = quickest(lambda: list(pool.map(session.run, [encoding] * cores)), 30)
    return cores * chain * 2 * SIDE**3 / seconds / 1e9


def operations(encoder: Encoder, tokens: int) -> float:
    """Those of the matrix products. A classifier's last layer goes on with the first token alone."""
    width, inner, layers = (encoder.config[key] for key in ("hidden_size", "intermediate_size", "num_hidden_layers"))
    attention = 2 * tokens * (3 * width * width + 2 * tokens * width)
    rest = 2 * tokens * (width * width + 2 * width * inner)
    return layers * attention + (layers - (encoder.source.task == "classify")) * rest


def distance(task: str, exact: np.ndarray, rough: np.ndarray) -> float:
    if task == "embed":
        one, other = exact.mean(axis=0), rough.mean(axis=0)
        return 1 - one @ other / np.linalg.norm(one) / np.linalg.norm(other)
    if task == "read":  # the best span's lead over "no answer"
        exact, rough = (logits[1:].max(axis=0).sum() - logits[0].sum() for logits in (exact, rough))
    return abs(exact - rough).max()


def main() -> None:
    docs, rows = load_set("squad2", argument_parser(__doc__).parse_args().data)
    given, run = defaultdict(list), Encoder.run

    def recording(encoder, encodings):
        given[encoder] += encodings
        return run(encoder, encodings)

    with patch.object(Encoder, "run", recording), indexed(docs) as citewell:
        for row in rows[:QUESTIONS]:
            citewell.ask(row["question"])
    encoders = citewell._engine.models.encoders
    limits = {kind: matrix_rate(kind, given[encoders["reader"]][0]) for kind in (np.float32, np.int8)}
    print(f"matrix rate: {limits[np.float32]:.0f} in float32, {limits[np.int8]:.0f} in int8")
    for role, rough in encoders.items():
        sequences = random.Random(0).sample(given[rough], min(SEQUENCES, len(given[rough])))
        exact = Encoder(replace(rough.source, int8=False), max_tokens=512, side_by_side=rough.side_by_side)
        work = sum(operations(rough, len(sequence.ids)) for sequence in sequences) / 1e9
        line = f"{role:9} {np.mean([len(sequence.ids) for sequence in sequences]):4.0f} tokens"
        for kind, encoder in (np.float32, exact), (np.int8, rough):
            seconds = quickest(partial(encoder.run, sequences), 3)
            share = work / seconds / limits[kind]
            line += f"; {kind.__name__} {seconds / len(sequences) * 1e3:4.0f} ms, {share:.0%} of the rate"
        pairs = zip(exact.run(sequences), rough.run(sequences), strict=True)
        apart = [distance(rough.source.task, *pair) for pair in pairs]
        print(f"{line}; apart by {np.mean(apart):.4f}, at most {max(apart):.4f}", flush=True)


if __name__ == "__main__":
    main()
