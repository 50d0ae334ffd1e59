"""Wrong share and coverage with a capable chat model behind the relay, beside its unchecked first drafts.

python benchmarks/written.py DATA FOLDER [SET ...] --cache outputs.db

It goes round after round, and waits for the replies that FOLDER lacks. `--study` takes other questions, which may
be read, and lists each one that is not answered rightly.
"""

import json
import random
import re
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from answers import figures
from cases import Case, Collections, Reply, cases_of
from relay import WAITING, Call, Relay
from sets import argument_parser

from citewell import Answer, Citation, CitewellError, Claim

REPORTED = {"real": 150, "customer": 77, "traps": 48, "contracts-held-out": 100, "conversations": 60}
STUDIED = {"real": 60, "hecvat": 30, "traps": 48, "contracts": 30, "conversations": 20}
_FIRST_TIME = ["Grading", "Writing", "Judging"]


def sample_of(name: str, data: Path, *, is_studied: bool) -> list[Case]:
    """The two samples come from opposite ends of one shuffle."""
    cases = [case for case in cases_of(name, data) if case.answerable is not None]
    random.Random(1).shuffle(cases)
    return cases[-STUDIED[name] :] if is_studied else cases[: REPORTED[name]]


def rounds(relay: Relay, cases: list[Case], collections: Collections) -> Iterator[tuple[Case, Reply, list[Call]]]:
    """Each case once all its calls have a reply."""
    lacking: dict[int, set[str]] = {at: set() for at in range(len(cases))}
    while lacking:
        relay.read_replies()
        ready = [at for at, keys in lacking.items() if keys <= relay.replies.keys()]
        for at in ready:
            relay.calls, relay.lacks = [], set()
            try:
                yield cases[at], cases[at].run(collections.of(cases[at].docs)), relay.calls
                del lacking[at]
            except (CitewellError, SystemExit) as exc:
                if WAITING not in str(exc):
                    raise
                lacking[at] = relay.lacks
            relay.write_requests(only_full_files=True)
        relay.write_requests()
        if ready:
            print(f"{len(lacking)} cases wait", flush=True)
        time.sleep(2)


def first_draft(calls: list[Call]) -> Answer:
    """The first draft that has claims, as if it were given unchecked. One that calls itself partial is no answer."""
    call = next((each for each in calls if each.decision.endswith("Writing") and each.reply["claims"]), None)
    draft = call.reply if call else {"claims": [], "yes_no": "neither"}
    claims = [Claim(text=claim["text"], citations=[*_cited(claim, call.data)]) for claim in draft["claims"]]
    yes_no = None if draft["yes_no"] == "neither" else draft["yes_no"]
    reason = "conflict" if draft.get("conflict") else "partial" if draft.get("missing") or not claims else None
    return Answer.model_construct(
        status="no_answer" if reason else "answered",
        text=" ".join([*([f"{yes_no.capitalize()}."] if yes_no else []), *(each.text for each in claims)]),
        confidence="HIGH",
        yes_no=yes_no,
        reason=reason,
        claims=claims,
    )


def _cited(claim: dict, data: dict) -> Iterator[Citation]:
    for document in data.get("documents", []):
        if {*re.findall(r"\[(s\d+)\]", document["text"])} & {*claim["sentences"]}:
            yield Citation.model_construct(source=document["path"], quote="")


def report(name: str, cases: list[Case], results: dict[str, tuple[Reply, list[Call]]], *, is_listed: bool) -> None:
    replies = {case.id: results[case.id][0] for case in cases}
    drafts = {case.id: case.judge(first_draft(results[case.id][1])) for case in cases}
    print(f"{name:20} {figures(cases, replies)}\n{'  first drafts':20} {figures(cases, drafts)}")
    calls = [results[case.id][1] for case in cases]
    simple = [sum(call.tokens for call in each) for each in calls if [call.decision for call in each] == _FIRST_TIME]
    tokens = mean(sum(call.tokens for call in each) for each in calls)
    print(f"  a question: {mean(map(len, calls)):.1f} calls, {tokens:.0f} tokens", end="")
    print(f"; {len(simple)} take three calls, and {mean(simple or [0]):.0f} tokens")
    for case in cases if is_listed else ():
        if (reply := replies[case.id]).mark == "wrong" or (case.answerable and reply.mark != "right"):
            print(f"    {case.id}: {case.question}")
            print(f"      {reply.mark:8} {reply.shown['reason'] or ''} {reply.shown['text']!r}")
            print(f"      draft, {drafts[case.id].mark}: {drafts[case.id].shown['text']!r}")


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("folder", type=Path, help="for the requests and replies; keep it outside the repository")
    parser.add_argument("sets", nargs="*")
    parser.add_argument("--study", action="store_true")
    options = parser.parse_intermixed_args()
    names = options.sets or (STUDIED if options.study else REPORTED)
    samples = {name: sample_of(name, options.data, is_studied=options.study) for name in names}
    relay, everything = Relay(options.folder), [case for cases in samples.values() for case in cases]
    with tempfile.TemporaryDirectory() as folder:
        results = {case.id: rest for case, *rest in rounds(relay, everything, Collections(Path(folder)))}
    (options.folder / f"results{'-study' * options.study}.json").write_text(json.dumps(results), "utf-8")
    for name, cases in samples.items():
        report(name, cases, results, is_listed=options.study)


if __name__ == "__main__":
    main()
