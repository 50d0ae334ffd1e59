"""Wrong share and coverage with a small chat model, beside those with none.

python benchmarks/small_model.py DATA ollama:NAME [SET] --cache outputs.db
"""

import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from answers import figures
from cases import Case, Collections, Reply
from sets import argument_parser
from written import REPORTED, sample_of

from citewell import Citewell, CitewellError


def reply_to(case: Case, citewell: Citewell) -> Reply:
    try:
        reply = case.run(citewell)
    except CitewellError as exc:
        reply = Reply("refused", {"text": f"Error: {exc}"})
    print(f"  {case.id}, {reply.mark}: {reply.shown}", flush=True)
    return reply


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("model")
    parser.add_argument("set", nargs="?", default="traps", choices=REPORTED)
    parser.add_argument("--questions", type=int, default=40)
    options = parser.parse_intermixed_args()
    cases = sample_of(options.set, options.data, is_studied=False)[: options.questions]
    for model in "none", options.model:
        os.environ["CITEWELL_MODEL"] = model
        # All at once, so that calls of one kind queue up together and the server reads their instructions once.
        with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(len(cases)) as pool:
            collections = Collections(Path(folder))
            replies = pool.map(reply_to, cases, [collections.of(case.docs) for case in cases])
            by_id = {case.id: reply for case, reply in zip(cases, replies, strict=True)}
        print(f"{model:20} {figures(cases, by_id)}", flush=True)


if __name__ == "__main__":
    main()
