"""A program written against a release keeps working. A line leaves surface.txt only with a step in the changelog."""

import re
from pathlib import Path

import pytest
from surface import ANYWHERE, PAGES, rows_on, surface

ROOT = Path(__file__).parent.parent
PROMISED = set((ROOT / "tests/data/surface.txt").read_text("utf-8").splitlines())


@pytest.fixture(scope="module")
def today():
    return set(surface())


def test_all_that_was_promised_is_still_offered(today):
    """A field counts as offered only while both the code has it and the docs name it."""
    assert sorted(PROMISED - today) == []


def test_all_that_is_offered_is_promised(today):
    assert sorted(today - PROMISED) == []


def test_the_docs_name_every_class_call_command_flag_setting_and_node():
    manual = " ".join(PAGES.values())
    kinds = "name ", "member ", "command ", "flag ", "setting ", "node "
    names = {re.split(r"[ .]", line)[-1] for line in PROMISED if line.startswith(kinds)} - {"__init__"}
    assert sorted(name for name in names if not re.search(rf"(?<![\w-]){name}(?![\w-])", manual)) == []


def test_the_docs_name_every_argument_and_route():
    arguments = {line.split()[2].rstrip(",") for line in PROMISED if line.startswith("argument ")}
    assert sorted(arguments - ANYWHERE) == []
    paths = {line.split()[2] for line in PROMISED if line.startswith("route ")}
    assert sorted(path for path in paths if path.startswith("/api") and not any(rows_on(path))) == []
