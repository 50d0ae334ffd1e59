"""With no chat model: questions that are gaps in the documents' own sentences, and the judging of what fills them."""

import re
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import OSA

from citewell.domain import Citation, Claim
from citewell.language.quantities import claimed, differ
from citewell.language.words import STOP_WORDS, denies, sentence_spans, stem, stems, words
from citewell.models.local import Checker
from citewell.store.quizzes import Item
from citewell.tutor.formulas import CODE, FORMULA

GAP = "[…]"

_FEWEST_WORDS, _MOST_WORDS, _SHORTEST_ANSWER, _FORGIVES_A_TYPO = 6, 45, 4, 6
_NO_PROSE = re.compile(rf"{CODE}|{FORMULA}|\]\(\S*\)|<[^<>]*>")
_LEANS_ON_ANOTHER = re.compile(r"\W*(?:It|Its|They|This|That|These|Those|He|She|However|But|So|Then|Also)\b")
_SAME_MEANING, _SAME_ALONE = 2.0, 1.3  # log-odds
_HEDGES = re.compile(r"\b(?:i (?:think|guess|believe|reckon)|maybe|probably|perhaps|it.?s|it is|is it)\b,?", re.I)


def gaps_in(claims: Sequence[Claim], topic: str, checker: Checker) -> list[Item]:
    """Those that stand alone come first, and each has another answer."""
    found: dict[str, Item] = {}
    for citation in sorted(_sentences(claims), key=lambda each: bool(_LEANS_ON_ANOTHER.match(each.quote))):
        sentence = " ".join(citation.quote.replace("**", "").split())
        if answer := next((each for each in _worth_asking(sentence, topic, checker) if stem(each) not in found), None):
            text = re.sub(rf"(?<!\w){re.escape(answer)}(?!\w)", GAP, sentence, count=1)
            found[stem(answer)] = Item(text=text, answer=answer, citations=[citation])
    return [*found.values()]


def fills(item: Item, reply: str, checker: Checker) -> bool:
    """The same word or figure however it is written, or one that leaves the sentence's meaning as it was."""
    reply = _HEDGES.sub("", reply).strip(" ,")
    said, wanted = " ".join(words(reply)), " ".join(words(item.answer))
    sentence, own = (item.text.replace(GAP, each, 1) for each in (item.answer, reply.strip(" .?!")))
    if denies(reply) != denies(item.answer) and words(reply) != words(sentence):
        return False
    if claimed(item.answer):
        numbers = [[each.number for each in claimed(text)] for text in (reply, item.answer)]
        is_bare = len(words(reply)) <= 2 and not any(each.kind for each in claimed(reply))
        return differ(reply, item.answer) is False or (is_bare and numbers[0] == numbers[1])
    if stems(reply) - (stems(item.text) - stems(item.answer)) == stems(item.answer):
        return True
    if len(wanted) >= _FORGIVES_A_TYPO and OSA.distance(said, wanted) == 1 and not _is_a_word(said, checker):
        return True
    # The rest of a sentence can make even opposites seem to agree, so the words are also compared alone.
    pairs = (sentence, own, _SAME_MEANING), (wanted, said, _SAME_ALONE)
    return _is_a_word(said, checker) and all(
        min(checker.infer(one, other).entails, checker.infer(other, one).entails) > least for one, other, least in pairs
    )


def _is_a_word(said: str, checker: Checker) -> bool:
    return bool(said) and all(checker.commonness(word)[0] == -1 for word in said.split())


def _sentences(claims: Sequence[Claim]) -> Iterator[Citation]:
    for whole in (each for claim in claims if "```" not in claim.text for each in claim.citations):
        for line in re.finditer(r"(?m)^([ \t]*(?:[-*]|\d+[.)]) )?(.+(?:\n[a-z].*)*)", whole.quote):
            for start, end in sentence_spans(whole.quote, *line.span(2)):
                quote = whole.quote[start:end]
                is_whole = quote[-1] not in ":?,;"  # a note in a list often has no full stop
                if _FEWEST_WORDS <= len(quote.split()) <= _MOST_WORDS and is_whole and "|" not in quote:
                    yield whole.model_copy(
                        update={"quote": quote, "start": whole.start + start, "end": whole.start + end}
                    )


def _worth_asking(sentence: str, topic: str, checker: Checker) -> list[str]:
    """A figure with its unit, and then the rarest words. None stands twice, or in the topic's own name."""
    prose, all_stems = _NO_PROSE.sub(" ", sentence), [*map(stem, words(sentence))]
    figures = [each.text for each in claimed(prose) if each.kind and sentence.count(each.text) == 1]
    terms = [
        word
        for word in re.findall(r"(?<![\w'’-])[^\W\d_]+(?![\w'’-])", prose)
        if len(word) >= _SHORTEST_ANSWER and word.lower() not in STOP_WORDS and not word.endswith("ly")
        if all_stems.count(stem(word.lower())) == 1 and not stems(word) & stems(topic)
    ]
    return figures + sorted(terms, key=lambda word: checker.commonness(word.lower()))[:2]
