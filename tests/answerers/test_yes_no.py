import pytest

from citewell.answerers.yes_no import can_deny


@pytest.mark.parametrize(
    ("sentence", "denies"),
    [
        ("Backups are not kept.", True),
        ("Only logs are kept.", True),
        ("Backups are kept for 30 weeks.", True),
        ("If you leave, backups are not kept.", True),
        ("Backups are kept for a month.", False),
        ("Despite not being required, backups are kept.", False),
        ("Logs are kept.", False),
    ],
)
def test_a_no_needs_a_denial_a_restriction_or_another_figure(sentence, denies):
    assert can_deny(sentence, "Backups are kept for 30 days.") == denies
