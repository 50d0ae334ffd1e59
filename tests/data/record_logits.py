"""Records what `transformers` computes, for the tests of citewell's own ONNX graphs.

Run it where torch and transformers are installed, such as the benchmark peer's environment:

    python tests/data/record_logits.py
"""

import json
from pathlib import Path

import torch
import transformers

MODELS = {
    "sentence-transformers/all-MiniLM-L6-v2": "embed",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "classify",
    "deepset/roberta-base-squad2": "read",
    "deepset/tinyroberta-squad2": "read",
    "cross-encoder/nli-deberta-v3-base": "classify",
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli": "classify",
}
CLASSES = {
    "embed": transformers.AutoModel,
    "classify": transformers.AutoModelForSequenceClassification,
    "read": transformers.AutoModelForQuestionAnswering,
}
# The long pair reaches DeBERTa's logarithmic position buckets, which start 128 tokens apart.
PAIRS = [
    ["How long is the notice period?", "The notice period at the café is 30 days."],
    ["Backups are kept for a year.", " ".join(f"Server {n} is backed up every {n + 2} hours." for n in range(20))],
]


def record(name, task):
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = CLASSES[task].from_pretrained(name, dtype=torch.float32).eval()
    for pair in PAIRS:
        with torch.no_grad():
            output = model(**tokenizer(*pair, return_tensors="pt"))
        if task == "embed":
            values = output.last_hidden_state[0].mean(0)
        elif task == "read":
            values = torch.stack([output.start_logits[0], output.end_logits[0]], -1)
        else:
            values = output.logits[0]
        yield {"model": name, "task": task, "pair": pair, "values": [round(v, 4) for v in values.flatten().tolist()]}


if __name__ == "__main__":
    rows = [json.dumps(row) + "\n" for name, task in MODELS.items() for row in record(name, task)]
    Path(__file__).with_name("logits.jsonl").write_text("".join(rows), encoding="utf-8")
