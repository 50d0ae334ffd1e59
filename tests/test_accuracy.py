"""Floors on the labelled sets in the repository. Each leaves room, since processors round differently."""

from collections import Counter

import pytest
from cases import Collections, cases_of
from conftest import DATA

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("name", "step", "least_right", "most_wrong"),
    [("traps", 1, 26, 3), ("invented", 4, 30, 4), ("invented-rows", 6, 10, 3)],
)
def test_right_and_wrong_answers(tmp_path, name, step, least_right, most_wrong):
    collections, cases = Collections(tmp_path), cases_of(name, DATA)[::step]
    marks = Counter(case.run(collections.of(case.docs)).mark for case in cases if case.answerable is not None)
    assert marks["right"] >= least_right, marks
    assert marks["wrong"] <= most_wrong, marks
