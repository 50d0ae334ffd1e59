"""Wrong share and coverage with a small chat model, beside those with none.

python benchmarks/small_model.py DATA ollama:NAME --cache outputs.db
"""

import os
import tempfile
import time
from pathlib import Path

from answers import figures
from cases import Case, Collections, Reply
from sets import argument_parser
from written import sample_of

from citewell import CitewellError

QUESTIONS = 40


def reply_to(case: Case, collections: Collections) -> Reply:
    started = time.monotonic()
    try:
        reply = case.run(collections.of(case.docs))
    except CitewellError as exc:
        reply = Reply("refused", {"text": f"Error: {exc}"})
    print(f"  {case.id}, {time.monotonic() - started:.0f} s, {reply.mark}: {reply.shown['text']!r}", flush=True)
    return reply


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("model")
    options = parser.parse_args()
    cases = sample_of("real", options.data, is_studied=False)[:QUESTIONS]
    for model in options.model, "none":
        os.environ["CITEWELL_MODEL"] = model
        with tempfile.TemporaryDirectory() as folder:
            collections = Collections(Path(folder))
            print(f"{model:20} {figures(cases, {case.id: reply_to(case, collections) for case in cases})}", flush=True)


if __name__ == "__main__":
    main()
