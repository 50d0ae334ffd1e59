"""Shows each card of a lesson as its agent finishes."""

from collections.abc import Callable, Mapping
from typing import Any

from citewell.lesson import WRITTEN_CARDS, Card


class Previews:
    """A card that retells claims waits for their check, and is not shown if one of them fails."""

    def __init__(self, on_card: Callable[[str, Card], None]) -> None:
        self._on_card = on_card
        self._held: dict[str, Card] = {}
        self._draft_had_faults: bool | None = None

    def take(self, update: Mapping[str, Any]) -> None:
        if update["steps"][0].name in ("screen", "finish"):
            return
        self._draft_had_faults = update.get("draft_had_faults", self._draft_had_faults)
        for name in "intent", *WRITTEN_CARDS:
            if (card := update.get(name)) and (name == "intent" or card.text or card.message):
                if update.get("retells_a_draft", {}).get(name):
                    self._held[name] = card
                else:
                    self._on_card(name, card)
        while self._held and self._draft_had_faults is False:
            self._on_card(*self._held.popitem())
