"""Signing in through OpenID Connect, against a mock provider on loopback."""

import json
from types import SimpleNamespace

import httpx
import pytest
from conftest import Served, cli
from identity_provider import IdentityProvider
from joserfc.jwk import RSAKey
from team import client_of

GROUPS = {
    "staff": {"role": "reader", "collections": ["default", "hr"]},
    "people": {"role": "editor", "collections": ["hr"]},
    "it": {"role": "admin"},
}
SETTINGS = {
    "CITEWELL_OIDC_CLIENT_ID": "citewell",
    "CITEWELL_OIDC_CLIENT_SECRET": "s3cret",
    "CITEWELL_OIDC_GROUPS": json.dumps(GROUPS),
}


@pytest.fixture(scope="module")
def company(tmp_path_factory):
    home = tmp_path_factory.mktemp("oidc") / "home"
    with IdentityProvider() as provider, Served(home, CITEWELL_OIDC_ISSUER=provider.url, **SETTINGS) as served:
        yield SimpleNamespace(provider=provider, served=served)


def way_back(company, browser, subject, **claims):
    company.provider.claims = {"sub": subject, **claims}
    return browser.get(browser.get("/sign-in/start").headers["location"]).headers["location"]


def new_browser(company):
    return httpx.Client(base_url=company.served.url, trust_env=False)


def sign_in(company, subject, **claims):
    with new_browser(company) as browser:
        assert browser.get(way_back(company, browser, subject, **claims)).headers["location"] == "/"
        outcome = browser.post("/sign-in/outcome").json()
        assert (browser.post("/sign-in/outcome").json(), browser.get("/api/workspace").status_code) == ({}, 401)
    return client_of(company.served, outcome["token"]) if "token" in outcome else outcome["problem"]


@pytest.mark.slow
def test_groups_give_a_role_in_each_collection(company):
    api = sign_in(company, "1", email="one@example.com", groups=["people", "staff", "chess"])
    roles = [api.get("workspace", params={"collection": each}).json()["role"] for each in ("default", "hr")]
    refusals = [api.get("approvals", params={"collection": each}).status_code for each in ("default", "hr")]
    assert (api.get("workspace").json()["user"], roles, refusals) == (
        "one@example.com",
        ["reader", "editor"],
        [403, 200],
    )
    chief = sign_in(company, "2", email="one@example.com", groups="it")
    assert "one@example.com (editor of hr; reader of default)" in chief.get("activity").text
    assert {"one@example.com", "one@example.com (2)"} <= {each["name"] for each in chief.get("users").json()}


@pytest.mark.slow
def test_signing_out_or_losing_ones_groups_ends_the_session(company):
    first, second = (sign_in(company, "3", groups=["staff"]) for _ in range(2))
    first.post("sign-out").raise_for_status()
    assert [api.get("workspace").status_code for api in (first, second)] == [401, 200]
    assert "none of your groups" in sign_in(company, "3", groups=["chess"])
    assert "openid" in second.get("workspace").headers["www-authenticate"]


@pytest.mark.slow
def test_a_sign_in_that_another_browser_began_is_refused(company):
    with new_browser(company) as one, new_browser(company) as other:
        other.get(way_back(company, one, "4", groups=["it"]))
        assert [*other.post("/sign-in/outcome").json()] == ["problem"]


@pytest.mark.slow
def test_groups_that_the_id_token_lacks_are_asked_for(company, monkeypatch):
    monkeypatch.setattr(company.provider, "userinfo", {"groups": ["it"]})
    assert sign_in(company, "5").get("workspace").json()["role"] == "admin"


@pytest.mark.slow
@pytest.mark.parametrize(
    "fault", [{"iss": "https://other.example"}, {"aud": "other"}, {"nonce": "old"}, {"exp": 1}, {}]
)
def test_an_id_token_that_does_not_hold_is_refused(company, monkeypatch, fault):
    if not fault:
        monkeypatch.setattr(company.provider, "signing_key", RSAKey.generate_key(2048))
    assert "was refused" in sign_in(company, "6", groups=["it"], **fault)


@pytest.mark.slow
def test_in_a_browser_one_click_signs_in(company, visit):
    company.provider.claims = {"sub": "7", "email": "seven@example.com", "groups": ["staff"]}
    page = visit(company.served, friend=company.provider.url)
    page.get_by_role("link", name="Sign in with your work account").click()
    page.get_by_role("complementary").get_by_text("seven@example.com").wait_for()
    assert page.get_by_role("navigation", name="Views").last.inner_text().split() == ["Ask", "Tutor", "Documents"]
    page.get_by_role("button", name="Sign out").click()
    page.get_by_role("heading", name="Sign in to citewell").wait_for()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"ISSUER": ""}, "Set CITEWELL_OIDC_ISSUER too"),
        ({"ISSUER": "http://id.example"}, "https://"),
        ({"GROUPS": '{"staff": "reader"}'}, "CITEWELL_OIDC_GROUPS is not valid"),
    ],
)
def test_a_wrong_setup_is_refused_at_the_start(monkeypatch, changes, cause):
    changed = {f"CITEWELL_OIDC_{name}": value for name, value in ({"ISSUER": "https://id.example"} | changes).items()}
    for name, value in (SETTINGS | changed).items():
        monkeypatch.setenv(name, value)
    done = cli("serve", "--port", "0")
    assert (done.exit_code, cause in done.stderr) == (2, True)
