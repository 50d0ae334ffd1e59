"""How a questionnaire's row is read."""

import pytest

from citewell.language.rows import read_row

PLAN = "Do you have a disaster recovery plan?"


@pytest.mark.parametrize(
    ("row", "before", "parts"),
    [
        ("3.1 Does the organization review its logs (e.g., SIEM)?*", None, ["Do you review your logs?"]),
        ("Is there a policy, and is it approved?", None, ["Is there a policy?", "Is the policy approved?"]),
        ("Do you have a plan that is owned and is tested?", None, ["Do you have a plan that is owned and is tested?"]),
        ("If yes: is it subject to review?", PLAN, ["Is the disaster recovery plan subject to review?"]),
        ("How often?", "Do you test backups?", ["How often do you test backups?"]),
        ("I lost my laptop. Who do I tell?", None, ["I lost my laptop. Who do I tell?"]),
    ],
)
def test_each_part_is_worded_to_stand_alone(row, before, parts):
    assert [part.text for part in read_row(row, before).parts] == parts


@pytest.mark.parametrize(
    ("row", "judged"),
    [
        ("Do you encrypt backups within the in-scope systems?", "Do you encrypt backups?"),
        ("Do you patch in-scope servers?", "Do you patch servers?"),
        ("Do you patch the billing systems?", "Do you patch the billing systems?"),
    ],
)
def test_a_phrase_that_only_names_the_questionnaires_scope_is_not_looked_for(row, judged):
    assert read_row(row, None).parts[0].text == judged
