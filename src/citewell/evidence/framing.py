"""Tells what a sentence asserts from the words that only frame it: greetings, attributions and announcements."""

import re

from citewell.language.words import content_words, word_set

_NUMBERED = r"(?: \[?p?\d{1,2}\]?(?:(?:,|,? and| &|-) ?(?:passage )?\d{1,2})*(?![\d.,]\d))?"
_QUALIFIER = r"(?:given|provided|above|available|retrieved|attached|structured|json|first|second|third|last|other|same)"
_SOURCE = (
    rf"(?:(?:the|these|this|your|both|all) )?(?:(?:two|three) )?(?:{_QUALIFIER} )*"
    rf"(?:passage|context|source|document|excerpt|text|article|information|data)s?\b{_NUMBERED}"
    r"(?: (?:provided|given|above)\b)?"
)
_SOURCES = rf"{_SOURCE}(?: (?:in|from|and) {_SOURCE})?"
_REPORTS = (
    r"(?:state|say|said|mention|note|suggest|indicate|explain|show|add|describe|specifie|confirm|highlight)e?[sd]?"
)
_FRAMES = re.compile(
    "|".join(
        (
            rf"(?:,\s*)?\(?\b(?:based on|according to|as (?:\w+ed|shown|seen) (?:in|by)|as per) "
            rf"{_SOURCES}(?:[,)]|(?=\W*$))",
            rf"^(?:based on|according to) {_SOURCES}",
            rf"\s*\((?:see |from |source: ?)?{_SOURCE}(?:, ?steps? [\d-]+)?\)",
            rf"\s*\[(?:\^|p|{_SOURCE} ?)?\d{{1,2}}(?:, ?p?\d+)*\]",
            r"\s*(?:【[^【】]{1,30}】|(?-i:\(p\d{1,2}(?:, ?p\d{1,2})*\)))",
            rf"(?:^|(?<=[,:] )|(?<=and )|(?<=while )){_SOURCE} (?:also |\w+ly )?{_REPORTS} that\b",
            r"^(?:it(?:['’]s| is| should be) (?:also )?(?:important to note|worth noting|noted|clear)|(?:please )?note"
            r"|keep in mind|we can see|it (?:appears|seems)) that\b",
            r"^(?:sure|certainly|of course|therefore|thus|so|overall|however|additionally|also|furthermore|moreover"
            r"|finally|meanwhile|similarly|alternatively|lastly|on the other hand|for example|(?:in|by) contrast"
            r"|in (?:summary|short|conclusion|addition)|to summari[sz]e|note|answer|summary|step \d+)[,:!.]",
        )
    ),
    re.IGNORECASE,
)
_NOT = r"(?:do|does|did) ?n[o'’]t (?:\w+ly )?"
_SILENCE = re.compile(
    rf"{_SOURCE} {_NOT}(?:mention|specify|say|state|address|discuss|answer)\b"
    r"|(?:I(?:['’]m| am) )?(?:unable|not able) to (?:answer|determine|provide an? (?:\w+ )?answer)\b"
    r"|I (?:cannot|can['’]t|could ?n[o'’]t|do ?n[o'’]t) (?:answer|determine|find|say|know)\b"
    rf"|(?:none|neither) of {_SOURCE} (?:\w+ly )?(?:mention|specif|say|state|address|discuss)"
    r"|an? (?:\w+ )?answer cannot be (?:given|provided)"
    r"|there is (?:no|not enough|limited|insufficient) (?:\w+ )?"
    r"(?:information (?=on |about |regarding |provided|in )|mention\b)"
    rf"(?!.*\b(?:in|on) (?!{_SOURCE})(?:the|our) \w+\W*$)"
    rf"|.*\b(?:is|are) not (?:\w+ly )?(?:provided|mentioned|specified|stated|given) in {_SOURCE}\W*$",
    re.IGNORECASE,
)
# "The data does not contain …" may be a claim. Passages are only ever the sources themselves.
_PASSAGES = re.compile(
    r"\b(?:passages?|excerpts?|the (?:context|sources)|(?:given|provided) (?:context|text|documents?|information)"
    r"|(?:documents?|information) (?:given|provided)(?= do))\b",
    re.IGNORECASE,
)
_PASSAGES_LACK = re.compile(
    rf"(?:{_SOURCE} |it |they )?{_NOT}(?:provide|contain|include|give|offer|mention|specify)\b", re.IGNORECASE
)
_COURTESY = re.compile(
    r"(?:I )?hope (?:this|that) (?:\w+ )?(?:helps|answers|is helpful)|(?:please )?(?:let me know|feel free to ask)"
    r"|if you have (?:any )?(?:\w+ )?questions,? (?:please )?(?:let me|feel free|just ask)",
    re.IGNORECASE,
)
_ANNOUNCEMENT = re.compile(
    r"(?:here|below)(?:['’]s| is| are) (?!why\b).*:$|the answer to [^:]*question[^:]*:$|"
    r"to \w+ [^,]+, (?:you can )?follow (?:these|the following)[ \w]*:$",
    re.IGNORECASE,
)
_WORD_COUNT = re.compile(r"\d+[ -]words?\b")
_TURN = re.compile(r"[,;] (?:but|however,?|although|though|so|because|and) |; ", re.IGNORECASE)
_CONNECTING_WORDS = word_set(
    """above absolutely answer answers apologize asking assist below brief briefly certainly concise context correct
    consider course detail details explain explanation few following follows found given glad good great happy hello
    help helpful hi information keep key let look main mind note noting overview passage passages points provided
    question questions quick sorry source sources step steps summarized summary sure take thank thanks things
    unfortunately welcome worth yes"""
)


def asserted(sentence: str) -> str:
    """What the sentence claims about the world. Empty for one that only connects, asks, or says what it cannot tell."""
    text, before = sentence.strip(), ""
    while text != before:
        text, before = " ".join(_FRAMES.sub(" ", text).split()), text
    if text.endswith("?") or (_ANNOUNCEMENT.match(text) and not re.search(r"\d", _WORD_COUNT.sub("", text))):
        return ""
    clauses = _TURN.split(text)
    harmless = _SILENCE, _COURTESY, *[_PASSAGES_LACK] * bool(_PASSAGES.search(text))
    kept = [clause for clause in clauses if not any(pattern.match(clause) for pattern in harmless)]
    text = text if kept == clauses else ", ".join(kept).rstrip(" .") + "."
    if _CONNECTING_WORDS.issuperset(content_words(text)):
        return ""
    return re.sub(r" ([.,:])", r"\1", text[:1].upper() + text[1:])
