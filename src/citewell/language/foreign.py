"""Tells text that the English models can judge from text that they cannot."""

import re
from functools import cache, lru_cache
from typing import Any

from citewell.language.words import STOP_WORDS, is_other_script, word_set

# Other languages have these words too.
_SHARED = word_set(
    "a an am as do he her i in is me my no on or over s so t d m re ve ll to us was we will per via under"
)
_ENGLISH = STOP_WORDS - _SHARED
# A cheap first sign, beside accents. The identifier takes a second and 100 MB to open, which English need not pay.
_FOREIGN = word_set(
    """der die das und ist sind wie wer wann wo nicht ein eine mit von le la les des du est et un une quel quelle qui
    combien el los las es que de del en por para con cuanto il di che della sono quanto het een van wat hoe zijn um uma
    os da em qual och att er og af hur hva hvad jest nie ile jak na je se ve bir ne yang dan apa berapa
    ja ei ang ng ya"""
)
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
    # A table's row is mostly names, whose origin says nothing of its language.
    fewest_common = 6 if text.count(": ") > 1 else 2
    if not any(word.lower() in _FOREIGN or not word.isascii() for word in found):
        return False
    if (
        len(found) < _FEWEST_WORDS
        or len(common) < fewest_common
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
