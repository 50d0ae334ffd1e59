"""The jobs of the local models: embed, rerank, read, match and check."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple
from weakref import WeakValueDictionary

import numpy as np

from citewell.errors import ModelError
from citewell.language.quantities import respelled
from citewell.language.words import content_words, impersonal, recased
from citewell.models.cache import ModelSource
from citewell.models.encoder import Encoder
from citewell.models.matcher import ADAPTER, Matcher
from citewell.models.runtime import Floats
from citewell.models.task import Task
from citewell.settings import DEFAULT_EMBEDDER, MATCHER_BASE, Settings

_MAX_ANSWER_TOKENS = 40
_SPANS_TRIED = 30


class Words(NamedTuple):
    """A text's content words, a unit vector for each in its context, and one for the whole text."""

    words: list[str]
    vectors: Floats
    sentence: Floats


class Embedder:
    def __init__(self, source: ModelSource) -> None:
        self.encoder = Encoder(source, max_tokens=256, side_by_side=True)

    def embed(self, texts: Sequence[str]) -> Floats:
        """One vector of unit length for each text."""
        outputs = self.encoder.run([self.encoder.encode(text) for text in texts])
        vectors = np.array([tokens.mean(axis=0) for tokens in outputs], dtype=np.float32)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    def embed_words(self, texts: Sequence[str]) -> list[Words]:
        encodings = [self.encoder.encode(text) for text in texts]
        found = []
        for text, encoding, tokens in zip(texts, encodings, self.encoder.run(encodings), strict=True):
            names, vectors = [], []
            for word in dict.fromkeys(word for word in encoding.word_ids if word is not None):
                span, pieces = encoding.word_to_chars(word), encoding.word_to_tokens(word)
                if span and pieces and (content := content_words(text[slice(*span)])):
                    names.append(content[0])
                    vectors.append(tokens[slice(*pieces)].mean(axis=0))
            matrix = np.array([*vectors, tokens.mean(axis=0)], dtype=np.float32)
            matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
            found.append(Words(names, matrix[:-1], matrix[-1]))
        return found

    def word_matches(self, question: str, text: str, wanted: Callable[[str], bool]) -> list[float]:
        """For each wanted word of the question, how close in meaning the text's closest word is."""
        encodings = [self.encoder.encode(question), self.encoder.encode(text)]
        asked, given = (
            tokens / np.linalg.norm(tokens, axis=1, keepdims=True) for tokens in self.encoder.run(encodings)
        )
        closest = np.einsum("qd,td->qt", asked, given).max(axis=1)
        word_ids = encodings[0].word_ids
        spans = {word: encodings[0].word_to_chars(word) for word in word_ids if word is not None}
        return [
            float(closest[[other == word for other in word_ids]].mean())
            for word, span in spans.items()
            if span and wanted(question[slice(*span)])
        ]


class Reranker:
    def __init__(self, source: ModelSource) -> None:
        self.encoder = Encoder(source, max_tokens=384, side_by_side=True)

    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        """A logit for each text: above 0, it more likely than not bears on the query."""
        outputs = self.encoder.run([self.encoder.encode(query, text) for text in texts])
        return [float(logits.flat[-1]) for logits in outputs]

    def knows(self, word: str) -> bool:
        """Whether a word is in the model's vocabulary, which serves as a list of common English words."""
        return self.encoder.tokenizer.token_to_id(word) is not None


class Reading(NamedTuple):
    """The best span of a text. `margin` is its lead over "no answer", and `focus` its share among spans."""

    start: int
    end: int
    margin: float
    focus: float


class Reader:
    def __init__(self, source: ModelSource) -> None:
        self.encoder = Encoder(source, max_tokens=512, side_by_side=False)

    def read(self, question: str, text: str, skip: int, prefer: Callable[[str], bool]) -> Reading | None:
        """The best span that `prefer` accepts, or else the best. The first `skip` characters are only context."""
        encoding = self.encoder.encode(recased(question, text), text)
        offsets = encoding.offsets
        allowed = [
            index
            for index, sequence in enumerate(encoding.sequence_ids)
            if sequence == 1 and offsets[index][1] > max(skip, offsets[index][0])
        ]
        if not allowed:
            return None
        logits = self.encoder.run([encoding])[0]
        spans = logits[allowed, 0][:, None] + logits[allowed, 1][None, :]
        lengths = np.subtract.outer(allowed, allowed).T
        spans[(lengths < 0) | (lengths >= _MAX_ANSWER_TOKENS)] = -np.inf
        ranked = [divmod(int(flat), len(allowed)) for flat in np.argsort(-spans, axis=None)[:_SPANS_TRIED]]
        places = {(i, j): (offsets[allowed[i]][0], offsets[allowed[j]][1]) for i, j in ranked if spans[i, j] > -np.inf}
        first, last = next((ends for ends, place in places.items() if prefer(text[slice(*place)])), ranked[0])
        best = spans[first, last]
        overlapping = np.exp(spans[: last + 1, first:] - best).sum()
        return Reading(
            *places[first, last],
            margin=float(best - logits[0].sum()),
            focus=float(overlapping / np.exp(spans - best).sum()),
        )


class Inference(NamedTuple):
    """Log-odds that a premise entails, or contradicts, a hypothesis."""

    entails: float
    contradicts: float


class Checker:
    def __init__(self, source: ModelSource) -> None:
        self.encoder = Encoder(source, max_tokens=512, side_by_side=False)

    def infer(self, premise: str, hypothesis: str) -> Inference:
        premise, hypothesis = (impersonal(respelled(text)) for text in (premise, recased(hypothesis, premise)))
        labels = {label.lower(): int(index) for index, label in self.encoder.config.get("id2label", {}).items()}
        if not {"entailment", "contradiction"} <= labels.keys():
            raise ModelError(
                f"The model {self.encoder.source.name} has no entailment and contradiction labels. "
                "Set CITEWELL_CHECKER to an NLI model."
            )
        logits = self.encoder.run([self.encoder.encode(premise, hypothesis)])[0].ravel()

        def log_odds(index: int) -> float:
            return float(logits[index] - np.logaddexp.reduce(np.delete(logits, index)))

        return Inference(log_odds(labels["entailment"]), log_odds(labels["contradiction"]))

    def commonness(self, word: str) -> tuple[int, int]:
        """Higher for a commoner word. A vocabulary has common words whole, and lists them first."""
        ids = self.encoder.encode(f" {word}", is_bare=True).ids
        return -len(ids), -max(ids, default=0)


@dataclass(frozen=True)
class LocalModels:
    embedder: Embedder
    reranker: Reranker
    reader: Reader
    matcher: Matcher
    checker: Checker

    @property
    def encoders(self) -> dict[str, Encoder]:
        return {role: model.encoder for role, model in vars(self).items()}


_in_use: WeakValueDictionary[tuple[object, ...], LocalModels] = WeakValueDictionary()


def shared_models(settings: Settings, *, has_served_embedder: bool = False) -> LocalModels:
    """The models that the settings name. All collections open in a process share one copy."""

    def source(name: str, task: Task) -> ModelSource:
        named = ModelSource(name, task, settings.cache)
        # Vectors and calibrations are filed under the revision. A failure is raised again when the model is needed.
        with suppress(ModelError):
            named.look_up()
        # Only the default models were measured in 8 bits. Rounding can ruin another.
        return replace(named, int8=settings.int8 and named.is_default)

    checker, base = Checker(source(settings.checker, "classify")), source(MATCHER_BASE, "embed")
    has_one_base = checker.encoder.source.exact_name == base.exact_name
    models = LocalModels(
        # The checks compare words with a local embedder, even when a service makes the index.
        Embedder(source(DEFAULT_EMBEDDER if has_served_embedder else settings.embedder, "embed")),
        Reranker(source(settings.reranker, "classify")),
        Reader(source(settings.reader, "read")),
        Matcher(replace(base, adapter=ADAPTER), checker.encoder.vocabulary if has_one_base else None),
        checker,
    )
    return _in_use.setdefault(tuple(encoder.source.folder for encoder in models.encoders.values()), models)
