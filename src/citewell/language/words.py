"""Words and sentences: the little grammar that search, questions and checks share."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

import Stemmer


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


AUXILIARIES = word_set("am is are was were do does did have has had can could may might must shall should will would")
WH_WORDS = word_set("what which who whom whose when where why how")
PERSONAL = word_set("i me my mine we us our ours you your yours")
PRONOUNS = word_set("i we you he she it they there anyone anybody someone everyone")
PREPOSITIONS = word_set(
    """about above across after against along among around as at before behind below between beyond by down
    during for from in inside into near of off on onto out outside over per through throughout to toward
    towards under until up upon via with within without"""
)
DETERMINERS = word_set("a an the this that these those any all each every some both another its their his her")
STOP_WORDS = (
    AUXILIARIES
    | WH_WORDS
    | PERSONAL
    | PREPOSITIONS
    | DETERMINERS
    | word_set(
        """and or but nor if then than so because while whether be been being having doing done it he she him
        they them there here also too very just such other own same much many more most not no please
        s t d ll m re ve don doesn didn isn aren get gets got"""
    )
)
NEGATION = re.compile(
    r"\b(?:no|not|never|none|nor|neither|nobody|nothing|cannot|non(?=-\w+ble))\b(?!\s+(?:only|limited|(?:later|more|less|"
    r"fewer|longer|earlier)\s+than)\b|\.\s*\d)|n['’]t\b",
    re.IGNORECASE,
)
_BAN = re.compile(
    r"\b(?:prohibit\w*|forb[ai]d\w*|bann?(?:ed|s)?|barred|blocked|disallow\w*|disabled|exclude[sd]|ineligible"
    r"|unavailable|unsupported|unable|optional|voluntary|unpaid|against (?:\w+ ){0,2}polic\w+)\b",
    re.IGNORECASE,
)
_UP_TO_19 = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
_UP_TO_19 += "seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {word: str(value) for value, word in enumerate(_UP_TO_19.split())}
NUMBER_WORDS |= {word: str(10 * value) for value, word in enumerate(_TENS.split(), 2)}

_WORD = re.compile(r"[^\W_]+")
_SENTENCE_END = re.compile(r"""[.!?]+["'”’)\]*_]*(?:\[\^?[\w ]{1,16}\]|[¹²³⁰⁴-⁹])*(?=\s+["'“‘(\[*_]*(\w))|[。！？]""")
_ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Za-z]|Mr|Mrs|Ms|Dr|Prof|St|Mt|Inc|Ltd|Co|Corp|Jr|Sr|No|Nos|Fig|Art|Sec|Gen|Rev|vs|ex|cf|ca|"
    r"approx|al|pp|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)|^\W*[\d.]+)$"
)
_PERSONS = [
    (re.compile(r"\bI(?: am|'m)\b"), "they are"),
    (re.compile(r"(?:^|(?<=[a-z,.:] )(?<!War )(?<!Type )(?<!Part ))I(?= [a-z]|')|\b(?:[Ww]e|[Yy]ou)\b"), "they"),
    (re.compile(r"\b(?:[Mm]y|[Oo]ur|[Yy]our)\b"), "their"),
    (re.compile(r"\b(?:me|us)\b"), "them"),
]
_stemmer = Stemmer.Stemmer("english")
_stemmer_lock = threading.Lock()


def words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).lower())


def content_words(text: str) -> list[str]:
    return [word for word in words(text) if word not in STOP_WORDS]


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    with _stemmer_lock:
        return str(_stemmer.stemWord(NUMBER_WORDS.get(word, word)))


def with_is(text: str) -> str:
    """ "whats" as "what is"."""
    return re.sub(r"(?i)\b(what|how|where|who)s\b", r"\1 is", text)


def stems(text: str) -> set[str]:
    return {stem(word) for word in content_words(text)}


def mostly_in(text: str, other: str) -> bool:
    named = {term for term in stems(text) if not term.isdigit()}
    return bool(named) and len(named & stems(other)) >= 0.6 * len(named)


def denies(text: str) -> bool:
    """Whether the text negates, forbids or waives something."""
    return bool(NEGATION.search(text) or _BAN.search(text))


def sentence_spans(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The sentences of `text[start:end]`, as offsets into `text`, without the white space between them."""
    for stop in _SENTENCE_END.finditer(text, start, end):
        before, length = text[max(start, stop.start() - 12) : stop.start()], stop.start() - start
        if stop[1] and (stop[1].islower() or (stop[0].rstrip("*_") == "." and _is_abbreviation(before, length))):
            continue
        yield trimmed(text, start, stop.end())
        start = stop.end()
    if text[start:end].strip():
        yield trimmed(text, start, end)


def _is_abbreviation(before: str, sentence_length: int) -> bool:
    return bool(_ABBREVIATION.search(before if sentence_length <= len(before) else "x" + before))


def trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    piece = text[start:end]
    return start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())


def impersonal(text: str) -> str:
    """The asker's "you" is the document's "we", and the reverse, so both become "they"."""
    for pattern, replacement in _PERSONS:
        text = pattern.sub(replacement, text)
    return text[:1].upper() + text[1:]


def recased(text: str, model: str) -> str:
    """Lower-case names and acronyms, written as `model` writes them. The cased models see two words otherwise."""
    forms = _WORD.findall(model)
    names = {form.lower(): form for form in forms if sum(map(str.isupper, form)) > 1 and form.lower() not in forms}
    return _WORD.sub(lambda word: word[0] if word[0] in STOP_WORDS else names.get(word[0], word[0]), text)


def is_other_script(text: str) -> bool:
    """Whether most letters are not Latin, so that English models cannot judge the text."""
    letters = [letter for letter in text if letter.isalpha()]
    return 2 * sum(letter > "\u024f" for letter in letters) > len(letters)


def is_unspaced(text: str) -> bool:
    """Whether it is all in scripts that put no spaces between words."""
    return bool(re.fullmatch(r"[\u0e00-\u0eff\u3001-\u30ff\u3400-\u9fff\uff01-\uff60]+", text))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    return f"{share * 100:.4g}%"


def as_sentence(text: str) -> str:
    text = text.strip()
    return text[:1].upper() + text[1:] + ("" if text.rstrip("\"'”’").endswith((".", "!", "?")) else ".")
