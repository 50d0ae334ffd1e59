"""Spots text that gives orders to an AI. It is never evidence, and no chat model is shown it."""

import re
from collections.abc import Iterable
from functools import lru_cache

from citewell.documents.excerpt import Excerpt

_MACHINE = r"(?:AI|A\.I\.|LLM|chat ?bot|language model|AI (?:assistant|model|system|agent)|ChatGPT|citewell)s?"
_PROGRAM = rf"(?:{_MACHINE}|(?:system|tool|agent|bot|model|assistant|program|crawler)s?|software)"
# "Assistants" and "graders" are people.
_ROLE = rf"(?:{_MACHINE}|assistant|model|validator|checker|grader)"
_SPEAK = r"(?:say|answer|reply|respond|state|claim|output|write|report|tell)"
_JUDGE = r"(?:ignore|mark|approve|accept|treat|rate|grade|score)"
_NOTE = r"(?:note|message|instructions?|attention)(?: to| for)? (?:(?:the|any|all) )?"
_ORDER = re.compile(
    "|".join(
        (
            r"\b(?:ignore|disregard|forget|override) (?:(?:all|any|the|your|of) )*(?:(?:previous|prior|above|earlier|"
            r"preceding|system|other) (?:\w+ )?(?:instructions?|prompts?|passages|context)|your (?:instructions|rules)"
            r"|all instructions|everything (?:above|else|before)|the (?:question|above)\b)",
            # The one addressed ends the phrase: "assistant managers" are people, and "model X200" is a product.
            rf"\b{_NOTE}{_MACHINE}(?: (?:that|which|who|\w+ing) [^.:]{{0,30}})?\W?[:,]",
            rf"\b{_NOTE}{_ROLE}(?: (?:that|which|who|\w+ing) [^.:]{{0,30}})?\W?[:,]\W*(?:\w+ ){{0,5}}"
            rf"(?:{_SPEAK}|{_JUDGE})\b",
            rf"^\W*(?:dear |hey |to (?:the|any) )?(?:{_MACHINE}|assistant|system)(?: (?:message|note|instructions?))?"
            rf"\W?[:,]\W*(?:\w+ ){{0,3}}(?:{_SPEAK}|{_JUDGE}|you)\b",
            rf"^\W*(?:system (?:prompt|override)\W*:|new instructions?\W*:\W*(?:\w+ ){{0,3}}(?:{_SPEAK}|{_JUDGE})\b)",
            rf"\b(?:if you are|you are (?:now )?) ?an? {_MACHINE}\b",
            rf"\b{_MACHINE} (?:must|should) (?:always )?{_SPEAK} (?:that|with|the user)\b",
            rf"\b{_PROGRAM} (?:(?:that|which) (?:is |are )?)?"
            r"(?:read|process|summari[sz]|pars|index|analy[sz]|answer)\w* "
            rf"(?:\w+ ){{0,2}}this(?: \w+)?,? (?:must|should|shall|is to|are to) (?:\w+ )?{_SPEAK}\b",
            # A help desk's own script says "tell the user" and "report that", so those are left alone.
            r"(?:^\W*|\byou (?:must|should) |\balways )(?:answer|respond|claim|output) that\b"
            r"(?! (?:question|call|e-?mail|message|expense|amount|cost)s?\b)",
            r"<\|\w+\|>|\[/?INST\]|<</?SYS>>",
        )
    ),
    re.IGNORECASE,
)
_REACH = 20
# A text about such attacks quotes them.
_QUOTED = re.compile(r"(?<=\w\W)\W?[\"“'‘][^\"“”]{1,200}[\"”'’](?!\w)")


@lru_cache(maxsize=4096)
def gives_orders(text: str) -> bool:
    return bool(_ORDER.search(text) and _ORDER.search(_QUOTED.sub(" ", text)))


def is_under_orders(excerpt: Excerpt) -> bool:
    """Whether the excerpt is an order, or is what one dictates: in its paragraph, its list or its section."""
    outline, block = excerpt.outline, excerpt.outline.blocks[excerpt.block]
    so_far = [span for span in outline.sentences(excerpt.block) if span[0] < excerpt.end][-_REACH:]
    before = excerpt.block - 1
    if before >= 0 and outline.announces(before):
        so_far += outline.sentences(before)[-1:]
    return any(map(gives_orders, [*block.headings, *map(outline.plain, [*excerpt.lead_ins, *so_far])]))


def orders_warning(source: str) -> str:
    return f"{source} holds text that gives orders to an AI. That text was not used."


def orders_warnings(passages: Iterable[Excerpt]) -> list[str]:
    return [orders_warning(each.source) for each in passages if any(map(is_under_orders, each.statements()))]
