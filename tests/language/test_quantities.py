import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewell.language import quantities
from citewell.language.quantities import differ, in_another_unit, meets_bound, respelled, unmet_frequency, unstated


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("24 hours", "twenty-four hours"),
        ("two weeks", "14 days"),
        ("thirty (30) days", "30 calendar days"),
        ("365 days", "12 months"),
        ("2 business days", "two working days"),
        ("annually", "once a year"),
        ("quarterly", "every three months"),
        ("twice a year", "every six months"),
        ("semi-annually", "two times a year"),
        ("$1.5 million", "1,500,000 dollars"),
        ("1 TB", "1000GB"),
        ("17:00", "5 pm"),
        ("2024-03-03", "3 March 2024"),
        ("March 1990", "1990"),
    ],
)
def test_two_spellings_of_one_quantity(one, other):
    assert (differ(one, other), differ(other, one)) == (False, False)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("5 GB", "5 TB"),
        ("$500", "€500"),
        ("30 days", "30 business days"),
        ("30 days", "30 weeks"),
        ("weekly", "monthly"),
        ("twice a year", "annually"),
        ("5 am", "5 pm"),
        ("3 March 2024", "3 May 2024"),
        ("version 1.2.3", "version 1.2.4"),
    ],
)
def test_two_quantities(one, other):
    assert (differ(one, other), differ(other, one)) == (True, True)


def test_words_are_no_quantity():
    assert differ("the finance team", "30 days") is None
    assert differ("the first Monday", "the first Friday") is None


@pytest.mark.parametrize(
    ("claim", "source", "lacking"),
    [
        ("It takes 3 days.", "It takes 3 to 5 days.", []),
        ("It is made every 24 hours.", "It is made daily.", []),
        ("It is 50% off.", "It is half off.", []),
        ("One must ask.", "Ask.", []),
        ("It costs $40 for 2 days.", "It costs $40 for 2 weeks.", ["2 days"]),
    ],
)
def test_what_a_source_does_not_state(claim, source, lacking):
    assert [each.text for each in unstated(claim, source)] == lacking


def test_the_same_number_in_another_unit_is_told_from_another_number():
    assert in_another_unit("Is it 5 TB?", "It is 5 GB.").text == "5 TB"
    assert in_another_unit("Is a $40 lunch covered?", "Anything under $50 is.") is None


@pytest.mark.parametrize(
    ("claim", "figure", "source", "is_met"),
    [
        ("We report it within 72 hours.", "72 hours", "It is reported within one day.", True),
        ("We report it within 24 hours.", "24 hours", "It is reported within three days.", False),
        ("We keep logs at least 12 months.", "12 months", "Logs are kept for 7 years.", True),
        ("We keep logs at least 12 months.", "12 months", "Logs are kept for 90 days.", False),
    ],
)
def test_a_bound_is_met_by_a_better_figure(claim, figure, source, is_met):
    assert meets_bound(claim, figure, source) == is_met


def test_a_frequency_is_met_by_a_shorter_period():
    sources = "It is tested quarterly.", "It is tested every two years.", "It is tested."
    assert [unmet_frequency("It is tested annually.", each) for each in sources] == [None, "annually", "annually"]


def test_a_value_takes_its_unit():
    assert quantities.with_its_unit("within 30", " business days of delivery") == "within 30 business days"
    assert quantities.with_its_unit("room 30", " is free") == "room 30"


def test_dates_and_times_are_respelled_as_people_say_them():
    assert respelled("From 2024-03-03 at 17:30, for 30 days.") == "From March 3, 2024 at 5:30 pm, for 30 days."


PIECES = [
    " ",
    *"0 1 12 007 1,000 2.5.1 9999999999999999999 : - . $ % ( ) k m pm May".split(),  # noqa: SIM905
    *"twenty one zero times a day ſix FİVE mİn daİly".split(),  # noqa: SIM905
]


@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_any_text_states_its_own_quantities(text):
    assert unstated(text, text) == []
    assert not differ(text, respelled(text))
