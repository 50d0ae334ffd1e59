"""`verify` with a validator."""

import json

import pytest
from conftest import cli
from loopback import citing

from citewell import CitewellError

SOURCE = "MFA is required to access production. Refunds are paid within 14 days. Contractors do not get laptops."


def finding(label, words="", reason="", is_careless=False):
    def reply(data):
        found = {"label": label, "sentences": citing(data, words), "reason": reason}
        return dict.fromkeys(data["claims"], found) | (
            {} if is_careless else {[*data["claims"]][-1]: {"label": "not_found"}}
        )

    return reply


def test_the_validator_settles_a_paraphrase_and_code_cuts_its_quote(opened, server):
    server.script(Verifying=finding("supported", "MFA"))
    (claim,) = opened({}, model=None, validator="groq").verify("You need a second factor for prod.", SOURCE).claims
    assert (claim.label, [each.quote for each in claim.citations]) == ("supported", [SOURCE[:37]])


def test_the_validator_can_fail_a_claim_and_says_why(opened, server):
    server.script(Verifying=finding("not_found", reason="No such rule."))
    verdict = opened({}, model=None, validator="groq").verify("Refunds are paid within 14 days.", SOURCE)
    assert (verdict.supported, verdict.claims[0].reason) == (False, "No such rule")


@pytest.mark.parametrize("is_careless", [False, True])
@pytest.mark.parametrize("lie", ["Refunds are paid within 40 days.", "Contractors get laptops.", "Okta is required."])
def test_no_validator_can_pass_a_changed_figure_name_or_negation(opened, server, lie, is_careless):
    server.script(Verifying=finding("supported", is_careless=is_careless))
    verdict = opened({}, model=None, validator="groq").verify(lie, SOURCE)
    assert (verdict.supported, any("plainly wrong" in each for each in verdict.warnings)) == (False, is_careless)


def test_a_validator_that_cannot_be_read_is_an_error(opened, server):
    server.script(Verifying="Looks fine to me.")
    with pytest.raises(CitewellError, match="could not be read"):
        opened({}, model=None, validator="groq").verify("Refunds are paid within 14 days.", SOURCE)


def test_a_writing_model_alone_is_sent_nothing(opened, server):
    assert opened({}).verify("Refunds are paid within 14 days.", SOURCE).supported
    assert server.seen == []


def test_the_command_checks_against_the_collection(server, write):
    server.script(Verifying=finding("supported", "Refunds"))
    docs = write({"a.md": SOURCE})
    result = cli("verify", "You are repaid in two weeks.", "--docs", docs, "--validator", "groq", "--json")
    assert json.loads(result.stdout)["claims"][0]["citations"][0]["source"] == "a.md"
