"""Keeps one agent's failure in its own card."""

import logging
import traceback
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, cast

from citewell import remedies
from citewell.errors import CitewellError
from citewell.tutor.ending import CARD_OF
from citewell.tutor.state import Outcome, TutorState

_COULD_NOT = {
    "intent": "The intent could not be found, so it is guessed from the question's words.",
    "follow": "What the follow-up needs could not be found, so it gets a whole lesson.",
    "retrieve": "The documents could not be searched.",
    "explain": "The explanation could not be written.",
    "check": "The explanation could not be checked.",
    "simplify": "The simplification could not be written.",
    "example": "The example could not be written.",
    "validate": "The lesson could not be validated.",
}


def contained(error: Exception, step: str, state: TutorState, logs: Path) -> Outcome:
    """A draft whose correction failed stays in its card."""
    name = CARD_OF[step]
    what = "The correction could not be written." if name in state["to_correct"] else _COULD_NOT[step]
    why = str(error) if isinstance(error, CitewellError) else "citewell met a fault of its own. Try again."
    now = datetime.now(UTC)
    log, where = logs / f"tutor-{now:%Y%m%dT%H%M%SZ}-{state['id'][:8]}-{name}.log", ""
    with suppress(OSError):  # a full disk must not cost the others' work
        logs.mkdir(parents=True, exist_ok=True, mode=0o700)
        heading = f"{now.isoformat()} session {state['id']}, step {step}\n"
        log.write_text("".join([heading, *traceback.format_exception(error)]), "utf-8", "backslashreplace")
        where = f" {remedies.TRACE(f'{logs.name}/{log.name}')}"
        logging.getLogger("citewell").warning("The %s failed. Its trace is in %s", name, log)
    card = cast(dict[str, Any], state)[name].model_copy(update={"status": "failed", "message": f"{what} {why}{where}"})
    return cast(TutorState, {name: card}), "failed"
