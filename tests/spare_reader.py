"""Lets one reader process serve many tests, since starting it takes longer than most of them do."""

import os
import sys
from types import SimpleNamespace

import pytest

from citewell.documents.isolated import Readers


def surroundings():
    """All that a reader takes over from the process that starts it."""
    unread = "PYTEST_CURRENT_TEST", "CITEWELL_", "GROQ_", "OPENAI_", "OLLAMA_", "ANTHROPIC_", "GEMINI_", "OPENROUTER_"
    unread += "TAVILY_", "SEARXNG_", "LANGSMITH_"
    return [*sys.path], {name: value for name, value in os.environ.items() if not name.startswith(unread)}


@pytest.fixture(scope="session", autouse=True)
def spare_reader():
    start, leave, idle = Readers._start, Readers.__exit__, []

    def start_or_reuse(readers):
        readers.started_in = surroundings()
        try:
            spare = idle.pop()
        except IndexError:
            return start(readers)
        if spare.started_in != readers.started_in or spare._process.poll() is not None:
            Readers.close(spare)
            return start(readers)
        readers._process = spare._process
        return spare._process

    def leave_running(readers, error, *details):
        if readers._process and not error and not idle:
            idle.append(SimpleNamespace(_process=readers._process, started_in=readers.started_in))
            readers._process = None
        leave(readers, error, *details)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Readers, "_start", start_or_reuse)
        patch.setattr(Readers, "__exit__", leave_running)
        yield
    for spare in idle:
        Readers.close(spare)
