"""Reads a calendar invitation as a mail program shows it."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

import icalendar

from citewell.documents.composer import Composer
from citewell.documents.mail.headers import shown_time
from citewell.documents.outline import Outline
from citewell.errors import DocumentError

_KINDS = {"CANCEL": "Cancelled meeting", "REPLY": "Reply to the meeting", "COUNTER": "Proposed change to the meeting"}
_PERIODS = {"DAILY": "day", "WEEKLY": "week", "MONTHLY": "month", "YEARLY": "year"}
_DAYS = {day[:2].upper(): day for day in ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")}
_WEEKS = {"1": "the first ", "2": "the second ", "3": "the third ", "4": "the fourth ", "-1": "the last "}


def invitation_outline(text: str) -> Outline:
    composer = Composer()
    try:
        calendar = icalendar.Calendar.from_ical(text.encode())
        for event in calendar.walk("VEVENT"):
            method = "CANCEL" if event.get("STATUS") == "CANCELLED" else str(calendar.get("METHOD"))
            composer.heading(1, f"{_KINDS.get(method, 'Meeting')}: {event.get('SUMMARY', '')}".removesuffix(": "))
            for line in _lines(event, is_cancelled=method == "CANCEL"):
                composer.paragraph(line)
    except (ValueError, AttributeError):
        raise DocumentError("its calendar data is damaged") from None
    if not (outline := composer.outline()).blocks:
        raise DocumentError("its calendar has no meeting")
    return outline


def _lines(event: Any, *, is_cancelled: bool) -> Iterator[str]:
    if is_cancelled:
        yield f"Cancelled: {shown_time(event.start)}"
        return
    if "DTSTART" in event:
        yield f"Starts: {shown_time(event.start)}"
        # A meeting of whole days ends on the day before the one that is stored.
        end = event.end if isinstance(event.end, datetime) else event.end - timedelta(days=1)
        if end > event.start:
            yield f"Ends: {shown_time(end)}"
    if isinstance(rule := event.get("RRULE"), dict):
        yield f"Repeats:{_repeats(rule)}"
    for label, name in ("Location", "LOCATION"), ("Organiser", "ORGANIZER"), ("Attendees", "ATTENDEE"):
        values = event.get(name, [])
        if shown := ", ".join(map(_named, values if isinstance(values, list) else [values])):
            yield f"{label}: {shown}"
    yield from str(event.get("DESCRIPTION", "")).splitlines()


def _named(value: Any) -> str:
    name = str(value.params.get("CN") or (value[7:] if value.lower().startswith("mailto:") else value))
    reply = str(value.params.get("PARTSTAT", "")).lower()
    return f"{name} ({reply})" if reply in ("accepted", "declined", "tentative") else name


def _repeats(rule: dict[str, list[Any]]) -> str:
    (interval, *_), period = rule.get("INTERVAL", [1]), _PERIODS.get(rule.get("FREQ", [""])[0])
    said = "" if not period else f" every {period}" if interval == 1 else f" every {interval} {period}s"
    position = "".join(map(str, rule.get("BYSETPOS", [])))
    if days := [_WEEKS.get(day[:-2] or position, "") + _DAYS.get(day[-2:], day) for day in rule.get("BYDAY", [])]:
        said += f" on {', '.join(days)}"
    said += "".join(f", {count} times" for count in rule.get("COUNT", []))
    return said + "".join(f", until {shown_time(until)}" for until in rule.get("UNTIL", []))
