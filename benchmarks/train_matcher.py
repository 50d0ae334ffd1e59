"""Trains the matcher's adapter and heads, and writes src/citewell/models/matcher.safetensors.

pip install torch
python benchmarks/train_matcher.py
"""

import argparse
import json
import random
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer
from torch.nn import functional
from training.deberta import AdaptedDeberta
from training.examples import Example, examples

from citewell.models import hub
from citewell.models.matcher import ADAPTER, MAX_TOKENS, RELATIONS, VERDICTS, tokens_in
from citewell.models.tensors import from_safetensors
from citewell.settings import DEFAULT_MODELS, MATCHER_BASE

RANK, FIRST_ADAPTED_LAYER = 12, 3
BATCH, LEARNING_RATE, WARM_UP = 16, 7e-4, 0.05
LABELS = [*VERDICTS, *RELATIONS]
# Each label starts as the base model's entailment (0), neutral (1) or contradiction (2).
NEAREST = {"answer": 0, "yes": 0, "none": 1, "no": 2, "agree": 0, "scope": 1, "conflict": 2, "first": 2, "second": 2}


class Student(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()

        def fetch(name: str) -> Path:
            return hub.first_of([name], MATCHER_BASE, DEFAULT_MODELS[MATCHER_BASE].commit)

        tensors, config = from_safetensors(fetch("model.safetensors")), json.loads(fetch("config.json").read_bytes())
        self.tokenizer = Tokenizer.from_file(str(fetch("tokenizer.json")))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MAX_TOKENS)
        self.body = AdaptedDeberta(tensors, config, RANK, FIRST_ADAPTED_LAYER)
        self.labels, self.evidence = (torch.nn.Linear(config["hidden_size"], size) for size in (len(LABELS), 1))
        own = tensors("classifier.weight") @ tensors("pooler.dense.weight") / 4
        self.labels.weight.data = torch.from_numpy(own[[NEAREST[label] for label in LABELS]])
        self.evidence.weight.data.zero_()

    def forward(self, batch: list[Example]) -> tuple[torch.Tensor, float]:
        """The mean loss, and the share of right labels."""
        encodings = [self.tokenizer.encode(each.text, each.question) for each in batch]
        # Few distinct lengths, since the library compiles its routines anew for each.
        length = -(-max(map(len, encodings)) // 8) * 8
        hidden = self.body(torch.tensor([each.ids + [0] * (length - len(each)) for each in encodings]))
        is_other_task = [[(label in VERDICTS) != (each.label in VERDICTS) for label in LABELS] for each in batch]
        logits = self.labels(hidden[:, 0]).masked_fill(torch.tensor(is_other_task), -1e4)
        wanted = torch.tensor([LABELS.index(each.label) for each in batch])
        loss = functional.cross_entropy(logits, wanted, reduction="sum")
        for example, encoding, own in zip(batch, encodings, self.evidence(hidden)[..., 0], strict=True):
            found = [(tokens, is_so) for span, is_so in example.spans.items() if (tokens := tokens_in(encoding, span))]
            if len(found) > 1:
                means = torch.stack([own[tokens].mean() for tokens, _ in found])
                errors = functional.binary_cross_entropy_with_logits(means, torch.tensor([float(x) for _, x in found]))
                loss = loss + errors * (0.5 if example.label == "none" else 1.5)
        return loss / len(batch), float((logits.argmax(1) == wanted).float().mean())

    def save(self, path: Path) -> None:
        save_file({name: value.detach().half().numpy() for name, value in self._trained().items()}, path)
        path.chmod(0o644)

    def load(self, path: Path) -> None:
        for name, value in load_file(path).items():
            self._trained()[name].data = torch.from_numpy(value).float()

    def _trained(self) -> dict[str, torch.nn.Parameter]:
        named = {name: value for name, value in self.named_parameters() if not name.startswith("body.")}
        for name, (down, up) in self.body.adapter.items():
            named |= {f"{name}.down": down, f"{name}.up": up}
        return named


def batches_of(chosen: list[Example], student: Student, rng: random.Random) -> list[list[Example]]:
    """Examples of like length go together, so that little is padded."""
    ordered = sorted(
        chosen, key=lambda each: len(student.tokenizer.encode(each.text, each.question)) + 10 * rng.random()
    )
    batches = [ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH)]
    return rng.sample(batches, len(batches))


def train(student: Student, chosen: list[Example], rng: random.Random) -> None:
    batches, results = batches_of(chosen, student, rng), []
    optimiser = torch.optim.AdamW(student.parameters(), LEARNING_RATE, betas=(0.9, 0.98), fused=True)
    for step, batch in enumerate(batches, 1):
        done = step / (len(batches) + 1)
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
        loss, right = student(batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(student.parameters(), 1)
        optimiser.step()
        optimiser.zero_grad()
        results.append((loss.item(), right))
        if step % 25 == 0:
            print(
                f"step {step} of {len(batches)}: loss and share right", np.mean(results[-25:], 0).round(3), flush=True
            )


def second_round(rng: random.Random) -> list[Example]:
    """Its own files, among enough of the first round's that those are not forgotten.

    A search brings many passages that are only near the question, so such examples come back most.
    """

    def chance(example: Example) -> float:
        return 0.5 if example.label in RELATIONS else 0.6 if not example.spans else 0.17

    again = [each for group in examples("1", rng) for each in group if rng.random() < chance(each)]
    return again + [each for group in examples("2", rng) for each in group]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=ADAPTER)
    parser.add_argument("--start-from", type=Path, help="an adapter that has had the first round")
    options = parser.parse_args()
    torch.manual_seed(0)
    student = Student()
    if options.start_from:
        student.load(options.start_from)
    else:
        rng = random.Random(0)
        train(student, [each for group in examples("1", rng) for each in group], rng)
    rng = random.Random(1)
    train(student, second_round(rng), rng)
    student.save(options.output)


if __name__ == "__main__":
    main()
