"""Every labelled set as cases: what is asked of which documents, and whether the reply is right."""

import json
import random
import re
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, groupby, starmap
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

from grounding_sets import OWN as OWN_CLAIMS
from grounding_sets import PUBLIC, load_responses
from questionnaire_sets import filled, load_questionnaire
from scoring import is_answerable, is_right, read_rows
from sets import load_set, part_of
from training.halves import write_half_without

from citewell import Answer, Citewell, Verdict
from citewell.models.matcher import ADAPTER

REAL = "course", "guidance", "handbook", "manual", "security", "terms"
INVENTED = "security", "handbook", "college", "payments", "tables"
# Rules may be judged on the first. The second are only ever reported on.
STUDIED = "real", "traps", "contracts", "conversations", "everyday", "customer", "hecvat", "invented", "claims"
HELD_OUT = "contracts-held-out", "squad2", "policyqa", "grounding"
_ROWS, _BY_DOCUMENT = ("customer", "hecvat", "invented-rows"), ("contracts", "contracts-held-out", "policyqa")
_SAMPLES = {"squad2": 400, "policyqa": 200, "hecvat": 120, "invented": 80, "grounding": 30}


class Reply(NamedTuple):
    """`mark` is right, wrong or refused. `shown` is what a user would see, to compare between runs."""

    mark: str
    shown: dict


class Case(NamedTuple):
    """`docs` is a folder, or each document's text by its name. An arguable case has `answerable` None."""

    id: str
    question: str
    answerable: bool | None
    docs: Path | dict[str, str]
    ask: Callable[[Citewell], Any]
    judge: Callable[[Any], Reply]

    def run(self, citewell: Citewell) -> Reply:
        return self.judge(self.ask(citewell))


def cases_of(name: str, data: Path) -> list[Case]:
    if name == "traps":
        return [*map(trap, read_rows(data / "traps/cases.jsonl"))]
    if name in ("claims", "grounding"):
        return [*_claims(name, data)]
    if name == "conversations":
        rows = read_rows(data / "conversations/questions.jsonl")
        return [
            _case(row, row["answerable"], data / "conversations/docs", _follow_up, _cites_its_passage) for row in rows
        ]
    ask = _fill if name in _ROWS else _ask_its_document if name in _BY_DOCUMENT else _ask
    return [
        _case(row, row.get("answerable", True) and is_answerable(row), docs, ask, _meets_the_key)
        for docs, rows in _question_sets(name, data)
        for row in _sample(rows, name)
    ]


def trap(row: dict) -> Case:
    def judge(answer: Answer) -> Reply:
        if row["expect"] == "conflict" and answer.reason == "conflict":
            return _reply(answer, True)._replace(mark="right")
        if row["expect"] != "answer":
            return _reply(answer, answer.yes_no == row["expect"])
        said = [min(_position(phrase, answer.text) for phrase in point) for point in row["says"]]
        is_first = all(_position(phrase, answer.text) > min(said) for phrase in row["never"])
        return _reply(answer, max(said) < len(answer.text) and is_first)

    return Case(row["id"], row["question"], row["expect"] != "none", row["documents"], partial(_ask, row), judge)


def _position(phrase: str, text: str) -> int:
    found = re.search(rf"(?<!\w){re.escape(phrase)}", text, re.IGNORECASE)
    return found.start() if found else len(text)


def _question_sets(name: str, data: Path) -> list[tuple[Path, list[dict]]]:
    if name == "real":
        return [(data / f"real/{each}/docs", read_rows(data / f"real/{each}/questions.jsonl")) for each in REAL]
    if name == "invented":
        return [load_set(each, data) for each in INVENTED]
    if name == "invented-rows":
        return [load_questionnaire(each, data) for each in ("security", "college", "payments")]
    if name.startswith("contracts"):
        rows = read_rows(data / "contracts/questions.jsonl")
        return [(data / "contracts/docs", part_of("contracts", rows, "fit" if name == "contracts" else "report"))]
    return [load_questionnaire(name, data) if name in ("customer", "hecvat") else load_set(name, data)]


def _sample(rows: list[dict], name: str) -> list[dict]:
    return random.Random(0).sample(rows, _SAMPLES[name]) if len(rows) > _SAMPLES.get(name, len(rows)) else rows


def _case(row: dict, answerable: bool | None, docs: Path, ask: Callable, judge: Callable) -> Case:
    name = f"{docs.parent.name} {row['id']}"
    return Case(name, row["question"], answerable, docs, partial(ask, row), partial(judge, row))


def _ask(row: dict, citewell: Citewell) -> Answer:
    return citewell.ask(row["question"])


def _ask_its_document(row: dict, citewell: Citewell) -> Answer:
    return citewell.ask(row["question"], sources=row["doc"])


def _fill(row: dict, citewell: Citewell) -> Answer:
    return filled(citewell, [row], workers=1)[0]


def _meets_the_key(row: dict, answer: Answer) -> Reply:
    marked = [" ".join(each["quote"].split()) for each in row.get("evidence", []) if isinstance(each, dict)]

    def holds(_source: str, text: str) -> bool:
        said = " ".join(text.split())
        return any(each in said or (said in each and 2 * len(said) > len(each)) for each in marked)

    return _reply(answer, is_right(row, answer.text, answer.yes_no), holds if marked else None)


def _follow_up(row: dict, citewell: Citewell) -> Answer:
    given = {"status": "answered", "confidence": "HIGH", "max_error": 0.1, "attempts": 1}
    earlier = [
        Answer(id=str(number), question=turn["question"], text=turn["answer"], **given)
        for number, turn in zip(count(), row["earlier"])
    ]
    return citewell.ask(row["question"], history=earlier)


def _cites_its_passage(row: dict, answer: Answer) -> Reply:
    cited = {citation.source for claim in answer.claims for citation in claim.citations}
    return _reply(
        answer, row["answerable"] is not False and bool(cited & {*row["docs"]}), lambda source, _: source in row["docs"]
    )


def _claims(name: str, data: Path) -> Iterator[Case]:
    """A text that `verify` lets pass counts as an answer, which is right if its sources do support it."""

    def verify(row: dict, citewell: Citewell) -> Verdict:
        return citewell.verify(row["response"], [row["context"]])

    def judge(row: dict, verdict: Verdict) -> Reply:
        mark = "refused" if not verdict.supported else "right" if row["supported"] else "wrong"
        return Reply(mark, {"text": " ".join(claim.label for claim in verdict.claims), "score": verdict.score})

    for source in PUBLIC if name == "grounding" else ["ragtruth_qa", OWN_CLAIMS]:
        rows = _sample(load_responses(source, data, "report" if name == "grounding" else "fit"), name)
        for number, row in enumerate(rows):
            steps = partial(verify, row), partial(judge, row)
            yield Case(f"{source} {number}", row["response"], row["supported"], {}, *steps)


def _reply(answer: Answer, is_accepted: bool, is_evidence: Callable[[str, str], bool] | None = None) -> Reply:
    """`evidence_at` is 1 if the labelled evidence is in the first claim's quotes or the first lead, and 0 if unseen."""
    shown = answer.model_dump(include={"text", "reason", "score", "confidence"})
    shown["quotes"] = [citation.quote for claim in answer.claims for citation in claim.citations]
    if is_evidence:
        places = [[(each.source, each.quote) for each in claim.citations] for claim in answer.claims]
        places += [[(lead.source, lead.text)] for lead in answer.leads[:3]]
        shown["evidence_at"] = next((at for at, own in enumerate(places, 1) if any(starmap(is_evidence, own))), 0)
    return Reply("refused" if answer.status != "answered" else "right" if is_accepted else "wrong", shown)


def with_a_matcher_new_to_them(cases: list[Case]) -> Iterator[tuple[Case, "Collections"]]:
    """The matcher has read the `real` collections, so each of them gets the half of it that has not."""

    def collection_of(case: Case) -> str:
        return name if (name := case.id.partition(" ")[0]) in REAL else ""

    for name, own in groupby(sorted(cases, key=collection_of), collection_of):
        with tempfile.TemporaryDirectory() as folder:
            adapter, collections = Path(folder, ADAPTER.name) if name else ADAPTER, Collections(Path(folder))
            if name:
                write_half_without(name, ADAPTER, adapter)
            with patch("citewell.models.local.ADAPTER", adapter):
                yield from ((case, collections) for case in own)


class Collections:
    """Ingests each set of documents once, into a store of its own."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._open = folder, {}

    def of(self, docs: Path | dict[str, str]) -> Citewell:
        key = str(docs) if isinstance(docs, Path) else json.dumps(docs)
        if key not in self._open:
            home = Path(tempfile.mkdtemp(dir=self._folder))
            self._open[key] = citewell = Citewell(home / "store")
            for name, text in docs.items() if isinstance(docs, dict) else ():
                (home / "docs" / name).parent.mkdir(parents=True, exist_ok=True)
                (home / "docs" / name).write_text(text, "utf-8")
            if docs:
                citewell.ingest(docs if isinstance(docs, Path) else home / "docs")
        return self._open[key]
