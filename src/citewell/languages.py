"""Tells text that the English models can judge from text that they cannot."""

import re
from functools import cache, lru_cache
from typing import Any

from citewell.english import STOP_WORDS, is_other_script, word_set

# Other languages have these words too.
_SHARED = word_set(
    "a an am as do he her i in is me my no on or over s so t d m re ve ll to us was we will per via under"
)
_ENGLISH = STOP_WORDS - _SHARED
_FEWEST_WORDS = 3
_SAMPLE = 600
_SURE, _UNLIKELY = 0.3, 0.01
_MULTILINGUAL = re.compile(r"multilingual|\bm3\b|labse|text-embedding-3", re.IGNORECASE)


@lru_cache(maxsize=4096)
def is_foreign(text: str) -> bool:
    """Names, figures and a few keywords are of no language, so they count as English."""
    if is_other_script(text):
        return True
    found = re.findall(r"(?<![\w@./-])[^\W\d_]+(?![\w@/]|\.\w)", text[:_SAMPLE])
    common = [word for at, word in enumerate(found) if word.islower() or not at]
    # Most text is settled here, which spares the identifier's slow start.
    if (
        len(found) < _FEWEST_WORDS
        or len(common) < 2
        or 10 * sum(word.lower() in _ENGLISH for word in found) >= len(common)
    ):
        return False
    chances = dict(_identifier().rank(" ".join(found).lower()))
    return bool(chances["en"] < _UNLIKELY and max(chances.values()) > _SURE)


def is_multilingual(embedder: str) -> bool:
    return bool(_MULTILINGUAL.search(embedder))


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
