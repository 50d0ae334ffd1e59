"""A program written against a release keeps working. So lines may be added to surface.txt, but never taken out."""

import re
from pathlib import Path

import pytest
from surface import surface

ROOT = Path(__file__).parent.parent
PROMISED = set((ROOT / "tests/data/surface.txt").read_text("utf-8").splitlines())


@pytest.fixture(scope="module")
def today():
    return set(surface())


def test_all_that_was_promised_is_still_offered(today):
    assert sorted(PROMISED - today) == []


def test_nothing_becomes_public_by_accident(today):
    assert sorted(today - PROMISED) == []


def test_the_docs_name_every_class_call_command_flag_setting_and_node():
    manual = " ".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
    kinds = "name ", "member ", "command ", "flag ", "setting ", "node "
    names = {re.split(r"[ .]", line)[-1] for line in PROMISED if line.startswith(kinds)} - {"__init__"}
    assert sorted(name for name in names if not re.search(rf"(?<![\w-]){name}(?![\w-])", manual)) == []
