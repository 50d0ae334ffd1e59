"""Wrong share and coverage on every labelled set with no chat model, and the replies that differ from a record.

python benchmarks/answers.py DATA [SET ...] --cache outputs.db --record NEW --against OLD
"""

import json
from collections import Counter
from pathlib import Path

import numpy as np
from cases import HELD_OUT, REAL, STUDIED, Case, Reply, cases_of, with_a_matcher_new_to_them
from sets import argument_parser

from citewell.evaluation.results import share_of


def figures(cases: list[Case], replies: dict[str, Reply]) -> str:
    marks = Counter(replies[case.id].mark for case in cases if case.answerable is not None)
    wrong = share_of(marks["wrong"], marks["right"] + marks["wrong"])
    return f"wrong {wrong!s:36} coverage {share_of(marks['right'], sum(bool(case.answerable) for case in cases))}"


def further_figures(cases: list[Case], replies: dict[str, Reply]) -> str:
    scored = [replies[case.id] for case in cases if case.answerable is not None]
    high = [each.mark for each in scored if each.shown.get("confidence") == "HIGH"]
    places = [replies[case.id].shown.get("evidence_at") for case in cases if case.answerable]
    places = [place for place in places if place is not None]
    shown = (
        f"; evidence shown {np.mean([*map(bool, places)]):.1%}, first {places.count(1) / len(places):.1%}"
        if places
        else ""
    )
    return f"wrong among HIGH {high.count('wrong')} of {len(high)}{shown}"


def compare(cases: list[Case], before: dict[str, Reply], replies: dict[str, Reply], *, is_listed: bool) -> None:
    changed = [case for case in cases if before[case.id] != replies[case.id]]
    print(f"{'  before':20} {figures(cases, before)}; {len(changed)} replies differ")
    for case in changed if is_listed else ():
        if before[case.id].shown["text"] == replies[case.id].shown["text"]:
            continue
        print(f"    {case.id}: {case.question[:200]}" + " (arguable)" * (case.answerable is None))
        for mark, shown in before[case.id], replies[case.id]:
            print(f"      {mark:8} {shown['score']} {shown.get('reason') or ''} {shown['text'][:300]!r}")


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("sets", nargs="*", default=[*STUDIED, *HELD_OUT])
    parser.add_argument("--record", type=Path, help="a folder for this run's replies")
    parser.add_argument("--against", type=Path, help="a folder of recorded replies")
    options = parser.parse_intermixed_args()
    for name in options.sets:
        cases = cases_of(name, options.data)
        replies = {case.id: case.run(own.of(case.docs)) for case, own in with_a_matcher_new_to_them(cases)}
        print(f"{name:20} {figures(cases, replies)}", flush=True)
        print(f"{'':20} {further_figures(cases, replies)}")
        for each in REAL if name == "real" else ():
            print(f"  {each:18} {figures([case for case in cases if case.id.startswith(each)], replies)}")
        if options.record:
            options.record.mkdir(parents=True, exist_ok=True)
            (options.record / f"{name}.json").write_text(json.dumps(replies, indent=1), "utf-8")
        if options.against:
            recorded = json.loads((options.against / f"{name}.json").read_bytes())
            before = {key: Reply(*reply) for key, reply in recorded.items()}
            compare(cases, before, replies, is_listed=name in STUDIED)


if __name__ == "__main__":
    main()
