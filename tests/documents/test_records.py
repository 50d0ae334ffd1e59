"""JSON and YAML."""

import json

import pytest
from conftest import cli
from samples import place_of, said

from citewell.documents.dispatch import read_document
from citewell.errors import DocumentError

PLANS = """\
{"plans": [
  {"name": "Starter", "price": "$9", "limits": {"maxUsers": 5}, "sso": false},
  {"name": "Pro", "price": "$29", "limits": {"maxUsers": 50}, "sso": true}
]}"""
API = """\
info:
  title: Parcel API
  description: |
    It tracks shipments. Each key may send
    **600** requests. See [the guide](https://example.org).

    - Keys expire.
paths:
  /parcels:
    delete:
      summary: >
        Cancels a parcel before
        it is collected. Refunds take
        a week.
      x-check: "It is wrapped
        in quotes. Quoting \\"works\\"
        as well. Really it does."
      x-script: |
        if ready; then
          cancel --all
        fi
"""


def read(format_name, text):
    return read_document(format_name, text.encode())


def test_values_stay_as_they_are_typed():
    typed = "version: 1.10\ncountry: no\nzip: 02134\nat: 12:30\nday: 2024-01-02\nbucket: !Ref Logs\nhosts: ['*']"
    assert said("yaml", typed) == [
        *("version: 1.10.", "country: no.", "zip: 02134.", "at: 12:30.", "day: 2024-01-02."),
        *("bucket: !Ref Logs.", "hosts: *."),
    ]
    assert said("json", '{"a": 1.10, "b": 1e3, "c": "caf\\u00e9"}') == ["a: 1.10.", "b: 1e3.", "c: café."]


def test_nothing_is_an_empty_field():
    assert read("yaml", "a: null\nb:\nc: []\nd: 'null'").text.split("\n\n") == [
        *("| a | ____ |", "| b | ____ |", "| c | ____ |", "| d | null |")
    ]


def test_a_field_stands_under_all_its_keys():
    typed = "db:\n  pool:\n    maxIdleTime: 30\n  port: 5432\nowner: Ann"
    assert place_of("yaml", typed, "max idle time (maxIdleTime): 30") == {"section": "db > pool", "line": 3}
    assert place_of("yaml", typed, "5432") == {"section": "db", "line": 4}
    assert place_of("yaml", typed, "Ann") == {"line": 5}


def test_like_records_are_a_table():
    assert said("json", PLANS)[1] == "name: Pro, price: $29, limits max users (maxUsers): 50, sso: true."
    assert said("yaml", "plans:\n  free: {fee: 0}\n  pro: {fee: 9}") == ["plans: free, fee: 0.", "plans: pro, fee: 9."]
    assert place_of("json", '{"city": "Oslo", "staff": 12}\n\n{"city": "Lyon", "staff": 7}\n', "Lyon")["line"] == 3


def test_unlike_records_stand_under_their_names():
    typed = "steps:\n- {name: Build, uses: make}\n- {name: Ship, to: Oslo, by: sea, at: noon}"
    assert place_of("yaml", typed, "Oslo") == {"section": "steps > Ship", "line": 3}


def test_a_file_of_one_line_is_cited_by_that_line():
    outline = read("json", json.dumps({"a": {"b": 1}, "run": "x=1;\ny=2;", "text": "It is one.\n\nIt is two."}))
    assert {outline.place(outline.text.index(words)).line for words in ("| b", "y=2", "two")} == {1}


@pytest.mark.parametrize("words", ["Each key", "See", "Keys expire", "Refunds", "Quoting", "Really", "cancel --all"])
def test_a_long_string_is_cited_by_the_line_of_each_sentence(words):
    outline = read("yaml", API)
    assert words in API.split("\n")[outline.place(outline.text.index(words)).line - 1]


def test_descriptions_are_prose_and_scripts_are_code():
    assert {"Each key may send 600 requests.", "See the guide.", "Refunds take a week."} < {*said("yaml", API)}
    assert place_of("yaml", API, "Refunds")["section"] == "Parcel API > paths > /parcels > delete"
    assert "if ready; then\n  cancel --all\nfi" in read("yaml", API).text


def test_comments_stay_with_their_field_but_settings_that_are_commented_out_do_not():
    typed = "# sso: true\nplan: 'a # b'\n# Lets users export\nexport: false\ntimeout: 30 # minutes"
    assert said("yaml", typed) == ["plan: a # b.", "export (Lets users export): false.", "timeout: 30 (minutes)."]
    typed = '{\n/* "a": 1, */\n"url": "https://example.org/*,]",\n"days": 7, // at most\n}'
    assert said("json", typed) == ["url: https://example.org/*,].", "days: 7 (at most)."]


def test_documents_anchors_and_merges():
    typed = "base: &base {port: 80, tls: on}\nown:\n  <<: *base\n  port: 443\n---\nname: Second\nowner: Ann\n"
    assert "name: own, port: 443, tls: on." in said("yaml", typed)
    assert place_of("yaml", typed, "Ann") == {"section": "Second", "line": 7}


def test_aliases_cannot_blow_a_file_up():
    levels = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
    outline = read("yaml", f"a0: &a0 [x]\n{levels}self: &self [*self]\nowner: Ann")
    assert len(outline.text) < 300_000 and "| owner | Ann |" in outline.text
    assert "aliases that repeat too much" in outline.warnings[0]


def test_a_tag_is_never_acted_on(tmp_path):
    read("yaml", f"a: !!python/object/apply:os.mkdir ['{tmp_path / 'made'}']")
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("format_name", "typed", "cause"),
    [
        ("json", '{"a": 1,\n"b": 2\n"c": 3}', "not valid JSON at line 3: expecting ','"),
        ("json", '{"a": 1}\n{"a": "cut\n{"a": 3}', "at line 2: a string is not closed"),
        ("json", "[" * 100_000, "nested more than 100 levels"),
        ("yaml", "a: 1\nb 2\nc: 3", "not valid YAML at line 2"),
        ("yaml", "a: 1\nb: *gone", "at line 2: no anchor is named gone"),
        ("yaml", "[" * 150 + "]" * 150, "nested more than 100 levels"),
    ],
    ids=range(6),
)
def test_a_damaged_file_is_refused_with_its_cause(format_name, typed, cause):
    with pytest.raises(DocumentError, match=cause):
        read(format_name, typed)


def test_questions_are_answered_from_records(knowing):
    faq = "faq:\n- question: Do you offer student discounts?\n  answer: No.\n"
    faq += "Do you encrypt backups?: false\nsessionTimeout: 30 # minutes"
    cw = knowing({"plans.json": PLANS, "help.yaml": faq})
    answer = cw.ask("What is the price of the Pro plan?")
    assert (answer.text, answer.claims[0].citations[-1].place.line) == ("$29", 3)
    assert cw.ask("Do you offer student discounts?").text == "No."
    assert cw.ask("Do you encrypt backups?").text == "No – false"
    assert cw.ask("What is the session timeout?").text == "30 (minutes)"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["cafe.json", "cafe.jsonl", "cafe.yaml"])
def test_a_file_of_records_is_a_context(cw, tmp_path, name):
    (path := tmp_path / name).write_text('{"name": "Blue Cafe", "outdoorSeating": false, "takeout": true}')
    verdict = cw.verify("Blue Cafe offers takeout. Blue Cafe has outdoor seating.", [path])
    assert [claim.label == "supported" for claim in verdict.claims] == [True, False]
    if name == "cafe.json":
        assert ('"takeout": true', 1) in [(cited.quote, cited.place.line) for cited in verdict.claims[0].citations]


@pytest.mark.slow
def test_the_text_in_a_file_of_records_is_verified(tmp_path):
    (path := tmp_path / "my reply.yaml").write_text("answer: Refunds take 30 days.\n")
    verdict = json.loads(cli("verify", path, "--context", "Refunds take 14 days.", "--json").stdout)
    assert [(claim["text"], claim["label"]) for claim in verdict["claims"]] == [
        ("Refunds take 30 days.", "contradicted")
    ]
    assert "Cannot read" in cli("verify", "my replies.yaml", "--context", "Some text").stderr


def test_pasted_text_reads_like_clean_text():
    assert place_of("json", '```json\n{"city":\xa0"Oslo"}\n```\n', "city: Oslo") == {"line": 2}
    assert said("yaml", "office:\n\xa0\xa0city:\xa0Oslo") == ["city: Oslo."]
    with pytest.raises(DocumentError, match="line 2: it is indented with a tab"):
        read("yaml", "office:\n\tcity: Oslo")


def test_the_settings_of_what_is_switched_off_say_so():
    assert place_of("yaml", "backups:\n  enabled: false\n  days: 35", "35")["section"] == "backups (not enabled)"


@pytest.mark.slow
def test_each_record_of_a_verified_file_is_a_claim_with_its_keys(tmp_path):
    (path := tmp_path / "plans.json").write_text('[{"plan": "Pro", "price": "$29"}, {"plan": "Team", "price": "$50"}]')
    context = "The price of the Pro plan is $29. The price of the Team plan is $60."
    claims = json.loads(cli("verify", path, "--context", context, "--json").stdout)["claims"]
    assert [(claim["text"], claim["label"] == "supported") for claim in claims] == [
        ("plan: Pro, price: $29.", True),
        ("plan: Team, price: $50.", False),
    ]


def test_a_false_or_null_value_is_never_a_yes(knowing):
    settings = "security:\n  mfaRequired: true\n  penetration_testing: false\n  bugBounty: null\n"
    settings += "  encryptionAtRest: no\n  backups:\n    enabled: false\n    retentionDays: 35\n"
    cw = knowing({"plans.json": PLANS, "security.yaml": settings})
    denied = "Do you do penetration testing?", "Is there encryption at rest?", "Does the Starter plan have SSO?"
    assert [cw.ask(question).yes_no for question in denied] == ["no"] * 3
    for question, closest in ("Is there a bug bounty?", "bugBounty"), ("Do you have backups?", "enabled | false"):
        answer = cw.ask(question)
        assert (answer.status, closest in answer.leads[0].text) == ("no_answer", True)
    assert cw.ask("Is MFA required?").text.startswith("Yes")


def test_a_figure_keeps_its_unit_in_a_table():
    settings = "dev:\n  timeout: 30  # minutes\n  replicas: 1\nprod:\n  timeout: 90  # seconds\n  replicas: 3\n"
    assert "timeout: 90 (seconds)" in said("yaml", settings)[-1]
