"""What each hand-written rule earns: the right and wrong replies that change when it is switched off.

python benchmarks/rules.py DATA [SET ...] --cache outputs.db --only PATTERN

A rule is a pattern, a word list, a safeguard or a yes/no function of the answering code. A first pass notes the
cases that each rule touches, and only those are asked again without it.
"""

import inspect
import random
import re
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import wraps
from pathlib import Path
from unittest.mock import patch

from cases import STUDIED, Case, Collections, Reply, cases_of
from sets import argument_parser

import citewell.ask.graph  # noqa: F401  (imports every answerer)
from citewell.evidence.applies import SAFEGUARDS
from citewell.language.words import words

PACKAGES = "citewell.answerers.", "citewell.evidence.", "citewell.language."
# Nothing works without these.
BASICS = "citewell.language.words", "citewell.language.foreign", "citewell.answerers.chat"
NEVER = re.compile("(?!)")

results = defaultdict(set)


class Watched:
    """A pattern that notes when it matches."""

    def __init__(self, name: str, pattern: re.Pattern) -> None:
        self._name, self._pattern = name, pattern

    def __getattr__(self, method: str):
        def call(*arguments, **keywords):
            text = arguments[1 if method == "sub" else 0]
            results[self._name].add(bool(getattr(self._pattern, method if "match" in method else "search")(text)))
            return getattr(self._pattern, method)(*arguments, **keywords)

        return call


def watched(name: str, function):
    @wraps(function)
    def call(*arguments, **keywords):
        results[name].add(bool(result := function(*arguments, **keywords)))
        return result

    return call


def rules() -> Iterator[tuple[str, object, str, object]]:
    """Each with its name, and the module or class that holds it under that attribute."""
    for name, module in sorted(sys.modules.items()):
        if name.startswith(PACKAGES) and name not in BASICS:
            source = inspect.getsource(module)
            classes = [each for each in vars(module).values() if inspect.isclass(each) and each.__module__ == name]
            for holder in module, *classes:
                for attribute, value in [*vars(holder).items()]:
                    is_data = isinstance(value, re.Pattern | frozenset) and f"\n{attribute} = " in source
                    is_test = inspect.isfunction(value) and value.__annotations__.get("return") is bool
                    if is_data or (is_test and f"def {attribute}(" in source):
                        yield f"{name.partition('.')[2]}.{attribute}", holder, attribute, value


@contextmanager
def replaced(holder: object, attribute: str, new: object) -> Iterator[None]:
    old = vars(holder)[attribute]
    users = [
        module
        for name, module in sys.modules.items()
        if name.startswith("citewell.") and vars(module).get(attribute) is old
    ]
    with ExitStack() as stack:
        for user in {holder, *users}:
            stack.enter_context(patch.object(user, attribute, new))
        safeguards = {new if each is old else each: reason for each, reason in SAFEGUARDS.items()}
        stack.enter_context(patch.dict(SAFEGUARDS, safeguards, clear=True))
        yield


def first_pass(chosen: list, cases: list[Case], collections: Collections) -> tuple[list[Reply], dict]:
    """The replies with every rule on, and for each rule and result the cases in which it gave that."""
    replies, gave = [], defaultdict(list)
    with ExitStack() as stack:
        for name, holder, attribute, rule in chosen:
            if not isinstance(rule, frozenset):
                stack.enter_context(replaced(holder, attribute, (watched if callable(rule) else Watched)(name, rule)))
        for at, case in enumerate(cases):
            results.clear()
            replies.append(case.run(collections.of(case.docs)))
            for key in [(name, result) for name, given in results.items() for result in given]:
                gave[key].append(at)
    return replies, gave


def switched_off(name: str, rule: object, cases: list[Case], gave: dict) -> tuple[object, list[int]]:
    """What takes the rule's place, and the cases that this touches. A function always gives its commoner result."""
    if isinstance(rule, frozenset):
        return frozenset(), [at for at, case in enumerate(cases) if rule & {*words(case.question)}]
    if not callable(rule):
        return NEVER, gave[name, True]
    usual = len(gave[name, True]) > len(gave[name, False])
    return lambda *_, **__: usual, gave[name, not usual]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("sets", nargs="*", default=STUDIED)
    parser.add_argument("--only", default="", help="a regular expression for the rules' names")
    parser.add_argument("--most", type=int, default=100, help="ask a seeded sample of at most so many cases again")
    options = parser.parse_intermixed_args()
    chosen = [rule for rule in rules() if re.search(options.only, rule[0])]
    cases = [case for name in options.sets for case in cases_of(name, options.data) if case.answerable is not None]
    with tempfile.TemporaryDirectory() as folder:
        before, gave = first_pass(chosen, cases, collections := Collections(Path(folder)))
        for name, holder, attribute, rule in chosen:
            off, touched = switched_off(name, rule, cases, gave)
            asked, changes = random.Random(0).sample(touched, min(len(touched), options.most)), Counter()
            with replaced(holder, attribute, off):
                for at in asked:
                    try:
                        mark = cases[at].run(collections.of(cases[at].docs)).mark
                    except (Exception, SystemExit):  # the code around it cannot do without it
                        mark = "broken"
                    changes[f"{before[at].mark} to {mark}"] += mark != before[at].mark
            print(f"{name:56} {len(asked)} of {len(touched)} cases: {dict(+changes)}", flush=True)


if __name__ == "__main__":
    main()
