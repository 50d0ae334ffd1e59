"""What a run over a file needs before it starts: its services, and the identity of its answers."""

import json
from importlib import metadata

from citewell import remedies
from citewell.assembly import Services, fingerprint
from citewell.confidence.thresholds import Threshold
from citewell.errors import EmptyCollectionError, UsageError
from citewell.services.throttle import MOST_AT_ONCE
from citewell.settings import Settings
from citewell.store.index import how_to_fill
from citewell.unicode import well_formed

MAX_STYLE_LENGTH = 1_000

# One row's Python work overlaps with the other's models.
_LOCAL_WIDTH = 2


def check_ready(services: Services, collection: str, *, is_empty: bool, closed_book: bool) -> None:
    if closed_book and not services.writer:
        raise UsageError(f"A closed book needs a chat model to write. {remedies.CHOOSE_MODEL()}")
    if is_empty and not (closed_book or services.web):
        raise EmptyCollectionError(
            f"The collection '{collection}' is empty. {how_to_fill(collection)}\n"
            + remedies.CLOSED_BOOK(" --model groq --validator ollama")
        )
    services.check_chat_settings()
    if services.web and not closed_book:
        services.web.check_settings()


def checked_style(style: str | None, settings: Settings, services: Services) -> str:
    """The one in the settings may be meant for runs that name a model, so it is no error without one."""
    if style and not services.writer:
        raise UsageError("A style needs a chat model to write in it. Name one, or leave out the style.")
    if len(style := style or settings.style) > MAX_STYLE_LENGTH:
        raise UsageError(f"The style has more than {MAX_STYLE_LENGTH:,} characters. Say it in a sentence or two.")
    return well_formed(style.strip()) if services.writer else ""


def setup_of(
    settings: Settings, services: Services, revision: str | None, threshold: Threshold, *, closed_book: bool
) -> str:
    """All that decides a row's answer, apart from the row."""
    web = services.web and services.web.endpoint.name
    sources = (
        "closed book"
        if closed_book
        else [revision, web, threshold.max_error, threshold.least_score, threshold.replaces_defaults, threshold.warning]
    )
    return json.dumps([metadata.version("citewell"), fingerprint(settings, services), sources])


def rows_at_once(services: Services, workers: int | None) -> int:
    """Rows also wait for the local checks, so more of them run than calls do."""
    bearable = min((int(2 * each.model.throttle.limit) for each in services.chat_models), default=_LOCAL_WIDTH)
    return min(bearable, workers or MOST_AT_ONCE)
