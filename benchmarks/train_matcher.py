"""Trains the matcher's adapter and heads, and writes src/citewell/models/matcher.safetensors.

pip install torch
python benchmarks/train_matcher.py DATA
"""

import json
import random
from pathlib import Path

import numpy as np
import torch
from sets import argument_parser
from tokenizers import Tokenizer
from torch.nn import functional
from training.deberta import AdaptedDeberta
from training.examples import Example, examples, question_pairs
from training.halves import HALVES, write_mean
from training.public import from_contracts, from_squad
from training.real import from_collection

from citewell.models import hub
from citewell.models.matcher import ADAPTER, MAX_TOKENS, RELATIONS, VERDICTS, tokens_in
from citewell.models.tensors import from_safetensors
from citewell.settings import DEFAULT_MODELS, MATCHER_BASE

RANK, FIRST_ADAPTED_LAYER = 12, 3
BATCH, LEARNING_RATE, LAST_LEARNING_RATE, WARM_UP = 16, 7e-4, 5e-4, 0.05
LAST_EXAMPLES = 10_000
# The last round alone makes the matcher doubt plain sentences in short documents, so it is blended with its start.
KEPT = 0.4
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

    def weights(self) -> dict[str, np.ndarray]:
        return {name: value.detach().half().numpy() for name, value in self._trained().items()}

    def load(self, weights: dict[str, np.ndarray]) -> None:
        for name, value in weights.items():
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


def train(student: Student, chosen: list[Example], rng: random.Random, rate: float = LEARNING_RATE) -> None:
    batches, results = batches_of(chosen, student, rng), []
    optimiser = torch.optim.AdamW(student.parameters(), rate, betas=(0.9, 0.98), fused=True)
    for step, batch in enumerate(batches, 1):
        done = step / (len(batches) + 1)
        optimiser.param_groups[0]["lr"] = rate * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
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


def last_round(half: int, data: Path, rng: random.Random) -> list[Example]:
    """Some earlier and public examples, and then the half's own questions, mostly those with hits of the search."""
    invented = [each for folder in "12" for group in examples(folder, rng) for each in group]
    chosen = [each for each in invented if rng.random() < (0.25 if each.label in RELATIONS else 0.05)]
    chosen += [each for each in from_squad(data) if rng.random() < 0.25]
    chosen += [each for each in from_contracts(data, rng) if each.label != "none" or rng.random() < 0.55]
    chosen += [each for (each,) in from_collection(("handbook-rows", "security-rows")[half], data, rng)]
    own = [group for name in HALVES[half] for group in from_collection(name, data, rng)]
    own.sort(key=lambda group: rng.random() * (2.5 if len(group) == 1 else 1))
    chosen += [each for group in own for each in group]
    return [*chosen[:LAST_EXAMPLES], *question_pairs(slice(half, None, len(HALVES)), rng)]


def trained_half(student: Student, start: dict[str, np.ndarray], half: int, data: Path) -> dict[str, np.ndarray]:
    rng = random.Random(3 + half)
    student.load(start)
    for head in student.labels, student.evidence:  # the two halves share them
        head.requires_grad_(False)
    train(student, last_round(half, data, rng), rng, LAST_LEARNING_RATE)
    trained = student.weights()
    return {
        name: (KEPT * own.astype("f") + (1 - KEPT) * trained[name].astype("f")).astype("e")
        for name, own in start.items()
    }


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--output", type=Path, default=ADAPTER)
    options = parser.parse_args()
    torch.manual_seed(0)
    student, (first, second) = Student(), map(random.Random, range(2))
    train(student, [each for group in examples("1", first) for each in group], first)
    train(student, second_round(second), second)
    start = student.weights()
    write_mean([trained_half(student, start, half, options.data) for half in range(len(HALVES))], options.output)


if __name__ == "__main__":
    main()
