"""A mail is stored as a mail program shows it, whether it was saved as EML or by Outlook."""

import base64
import struct
from datetime import UTC, datetime
from email.message import EmailMessage

import compressed_rtf
import pytest
from asn1crypto import cms
from outlook import compound_file, message
from samples import place_of, said

from citewell.documents.dispatch import read_document
from citewell.documents.formats import Reading
from citewell.errors import DocumentError

SENT = datetime(2025, 3, 4, 9, 30, tzinfo=UTC)
INVITATION = b"""BEGIN:VCALENDAR
METHOD:REQUEST
BEGIN:VEVENT
SUMMARY:Budget
DTSTART;TZID=Europe/Oslo:20250310T140000
DURATION:PT1H
RRULE:FREQ=WEEKLY;INTERVAL=2;BYDAY=MO
LOCATION:Room 4\\, east
 \x20wing
ATTENDEE;CN=Bo Wu;PARTSTAT=DECLINED:mailto:bo@example.org
END:VEVENT
END:VCALENDAR
"""


def part(kind, content, *headers):
    content = content.encode() if isinstance(content, str) else content
    head = "\n".join([f"Content-Type: {kind}", "Content-Transfer-Encoding: base64", *headers])
    return head.encode() + b"\n\n" + base64.encodebytes(content)


def multipart(kind, *parts):
    line = f"\n--{kind}".encode()
    head = f"Content-Type: multipart/{kind}; boundary={kind}\n".encode()
    return head + b"".join(line + b"\n" + each for each in parts) + line + b"--\n"


def mail(content, head=b"Subject: Van"):
    return read_document("eml", head + b"\n" + content)


def body(content):
    return mail(content).text.removeprefix("Van\n\n")


@pytest.mark.parametrize(
    ("label", "encoding", "words"),
    [
        ("windows-874", "cp874", "กรุงเทพ"),
        ("iso-8859-1", "cp1252", "5 € “net”"),
        ("ks_c_5601-1987", "cp949", "똠방각하"),
        ("iso-2022-jp", "iso2022-jp", "東京"),
        ("gb2312", "gbk", "朱镕基"),
        ("iso-8859-2", "iso8859-2", "Świt"),
        ("x-unknown", "utf-8", "Łódź"),
    ],
)
def test_a_declared_charset_is_used_everywhere(label, encoding, words):
    data = words.encode(encoding)
    word = f"=?{label}?B?{base64.b64encode(data).decode()}?="
    escaped = "".join(f"%{byte:02X}" for byte in data)
    content = multipart(
        "mixed",
        part(f"text/plain; charset={label}", b"Plain " + data),
        part(f"text/html; charset={label}", b"<meta charset=koi8-r>Rich " + data),
        part(f'text/plain; charset={label}; name="{word}.txt"', b"First " + data),
        part(
            f"text/csv; charset={label}",
            b"Second " + data,
            f"Content-Disposition: attachment; filename*={label}''{escaped}.csv",
        ),
    )
    outline = mail(content, f"Subject: Re: {word}\nFrom: {word} <a@example.org>".encode())
    shown = "Re: {0}\n", "From: {0} <a@", "Plain {0}", "Rich {0}", "{0}.txt\n\nFirst {0}", "{0}.csv\n\nSecond {0}"
    assert [each for each in shown if each.format(words) not in outline.text] == []
    assert outline.warnings == []


def test_letters_without_a_label_follow_the_body_or_the_user():
    head = "Subject: Łódź".encode("cp1250")
    assert mail(part("text/plain; charset=windows-1250", "Hi."), head).text == "Łódź\n\nHi."
    unknown = head + b"\n" + part("text/plain; charset=unknown-8bit", "In Łódź.".encode("cp1250"))
    outline = read_document("eml", unknown, Reading(encoding="cp1250"))
    assert (outline.text, len(outline.warnings)) == ("Łódź\n\nIn Łódź.", 1)


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ('"Lee, Ann" <ann@example.org>, bo@example.org', "Lee, Ann <ann@example.org>, bo@example.org"),
        ("Lee, Ann <ann@example.org>;\n <bo@example.org>", "Lee, Ann <ann@example.org>, bo@example.org"),
        ("ann@example.org <ann@example.org>, Bo", "ann@example.org, Bo"),
        ("ann@example.org, Bo <bo@example.org>", "ann@example.org, Bo <bo@example.org>"),
    ],
)
def test_people_are_listed_however_they_were_written(written, shown):
    assert f"To: {shown}\n" in mail(b"\nHi.", f"To: {written}".encode()).text


def test_text_after_an_attachment_is_read():
    table = part("text/csv; name=fees.csv", "Plan,Fee\nPro,9", "Content-Disposition: inline", "Content-ID: <1>")
    logo = part("image/png; name=logo.png", b"PNG", "Content-ID: <2>")
    plain = multipart("mixed", part("text/plain", "First."), table, logo, part("text/plain", "Last."))
    rich = multipart("mixed", part("text/html", "<p>First.</p>"), table, part("text/html", "<p>Last.</p>"))
    for content in plain, multipart("alternative", part("text/plain", "Copy."), rich):
        assert said("eml", b"Subject: Van\n" + content) == ["First.", "Last.", "Plan: Pro, Fee: 9."]
        assert mail(content).warnings == []


def test_a_stray_nul_loses_no_text():
    assert body(part("text/plain", "It is 9.\0")) == body(part("text/plain", "It is 9.".encode("utf-16"))) == "It is 9."


def test_the_plain_copy_stands_in_for_a_picture():
    assert body(multipart("alternative", part("text/plain", "Sale."), part("text/html", "<img src=a>"))) == "Sale."


def test_the_sender_and_the_date_are_answered(knowing):
    head = "From: Ann Lee <ann@example.org>\nTo: Bo Wu <bo@example.org>\nDate: Tue, 4 Mar 2025 09:30:00 +0100"
    cw = knowing({"van.eml": f"{head}\nSubject: Van delivery\n\nHi Bo,\n\nThe van will be delivered on 14 March.\n"})
    for question in "When was it sent?", "When was the email sent?", "When did Ann send the message?":
        assert "4 March 2025" in cw.ask(question).text
    for question in "Who sent it?", "Who sent the email?", "Who is the email from?":
        assert "Ann Lee" in cw.ask(question).text
    assert cw.ask("When was it sent?").claims[0].citations[0].quote == "Date: Tuesday, 4 March 2025 at 09:30 UTC+01:00"
    assert cw.ask("When will the van be delivered?").text == "14 March"


def test_flowed_lines_are_joined():
    flowed = "The fee is  \n30. It is due in Sep \ntember.\n>Was it  \n>20?\n From Ann"
    kind = "text/plain; format=Flowed; delsp=yes"
    assert body(part(kind, flowed)) == "The fee is 30. It is due in September.\n\nWas it 20?\n\nFrom Ann"


def test_a_plain_mail_keeps_its_tables_code_and_numbers():
    text = """ROOM CHANGED TO HALL B

Plan     Seats    Fee
Pro         10    $90

< 500 seats: $5
> 500 seats: $4

>>> total(3)
    if a:
        b()

7. Sign the lease
9. Pay the deposit

Ann Lee"""
    assert body(part("text/plain", text)) == text
    assert {"ROOM CHANGED TO HALL B", "Ann Lee"} <= {*said("eml", f"Subject: Van\n\n{text}")}
    assert place_of("eml", f"Subject: Van\n\n{text}", "deposit") == {"section": "Van"}


def test_a_preheader_is_left_out_and_outlooks_quote_is_marked():
    html = """<div style="font-size:1px;max-height:0;overflow:hidden">Save 90%!</div><p>It comes in May.</p>
    <p><b>From:</b> Bo<br><b>Sent:</b> Monday</p><p>It comes in March.</p>"""
    data = b"Subject: Van\n" + part("text/html", html)
    assert [place_of("eml", data, month)["section"] for month in ("May", "March")] == ["Van", "Van > Earlier message"]
    outline = read_document("eml", data)
    assert ("90%" in outline.text, outline.warnings) == (False, ["hidden text was not read"])


def test_an_invitation_is_read_once():
    shown = multipart("alternative", part("text/plain", "Please come."), part("text/calendar", INVITATION))
    outline = mail(multipart("mixed", shown, part("application/ics; name=invite.ics", INVITATION)))
    assert outline.text.split("\n\n")[1:] == [
        "Meeting: Budget",
        "Starts: Monday, 10 March 2025 at 14:00 CET",
        "Ends: Monday, 10 March 2025 at 15:00 CET",
        "Repeats: every 2 weeks on Monday",
        "Location: Room 4, east wing",
        "Attendees: Bo Wu (declined)",
        "Please come.",
    ]
    cancelled = body(part("text/calendar", INVITATION.replace(b"REQUEST", b"CANCEL")))
    assert ("Cancelled: Monday" in cancelled, "Starts" in cancelled) == (True, False)


def test_a_part_without_a_name_is_read_or_named():
    parts = part("text/csv", "Plan,Fee\nPro,9"), part("audio/x-odd", b"\1"), part("text/calendar", "Junk")
    report = b"Content-Type: message/delivery-status\n\nAction: failed\nStatus: 5.1.1\n"
    outline = mail(multipart("mixed", *parts, report))
    assert all(each in outline.text for each in ("| Pro | 9 |", "Action: failed"))
    assert [kind in each for kind, each in zip(("audio/x-odd", "text/calendar"), outline.warnings, strict=True)] == [
        True
    ] * 2


def test_a_mail_that_is_cut_off_says_so():
    outline = mail(multipart("mixed", part("text/plain", "First."), part("text/plain", "Last."))[:-40])
    assert ("First." in outline.text, "cut off" in outline.warnings[-1]) == (True, True)


def wrapped_in_a_signature(content):
    inner = {"content_type": "data", "content": content}
    signed = {"version": "v1", "digest_algorithms": [], "encap_content_info": inner, "signer_infos": []}
    return cms.ContentInfo({"content_type": "signed_data", "content": signed}).dump()


TEXT = part("text/plain", "It is 9.")
DETACHED = multipart("signed", TEXT, part("application/pkcs7-signature; name=smime.p7s", b"0"))
ARMOURED = "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\nIt is 9.\n-----BEGIN PGP SIGNATURE-----\n\niQ\n"


@pytest.mark.parametrize(
    "content",
    [
        DETACHED,
        part("application/pkcs7-mime; smime-type=signed-data; name=smime.p7m", wrapped_in_a_signature(TEXT)),
        part("text/plain", ARMOURED + "-----END PGP SIGNATURE-----\n"),
    ],
    ids=["detached", "wrapped", "armoured"],
)
def test_signed_mail_is_read(content):
    assert (body(content), mail(content).warnings) == ("It is 9.", [])


@pytest.mark.parametrize(
    "content",
    [
        part("application/pkcs7-mime; smime-type=enveloped-data; name=smime.p7m", b"0\x80"),
        multipart("encrypted", part("application/pgp-encrypted", "Version: 1"), part("application/octet-stream", "x")),
        part("text/plain", "-----BEGIN PGP MESSAGE-----\n\nhQ\n-----END PGP MESSAGE-----"),
    ],
    ids=["S/MIME", "PGP/MIME", "armoured"],
)
def test_encrypted_mail_is_listed_with_its_cause(content):
    with pytest.raises(DocumentError, match="encrypted"):
        mail(content)
    forwarded = mail(multipart("mixed", TEXT, b"Content-Type: message/rfc822\n\nSubject: Pay\n" + content))
    assert "Pay.eml was not read: encrypted" in forwarded.warnings[0]


def outlook(properties, **more):
    return read_document("msg", compound_file(message({0x37: "Van"} | properties, **more)))


@pytest.mark.parametrize("code_page", [None, "cp1250"])
def test_an_outlook_file_gives_the_same_as_the_mail(code_page):
    html, fees = "<p>In Łódź.</p><p hidden>Old.</p><img src='cid:logo'>", "Plan,Fee\n" + "Pro,9\n" * 900
    inner, sent = EmailMessage(), EmailMessage()
    inner["Subject"] = "Klucze"
    inner.set_content("Pod wycieraczką.")
    sent["Subject"], sent["Date"], sent["From"] = "Świt", SENT, "Łucja <l@example.org>"
    sent["To"], sent["Cc"] = "Bo <bo@example.org>, cy@example.org", "Di <di@example.org>"
    sent.set_content(html, "html")
    sent.add_attachment(fees, "csv", filename="opłaty.csv")
    sent.add_attachment(b"MZ", "application", "octet-stream", filename="setup.exe")
    sent.add_attachment(inner)
    author = {0x42: "Łucja", 0x65: "/O=FIRM/CN=L", 0x5D02: "l@example.org"}
    people = (1, "Bo", "bo"), (1, "cy@example.org", "cy"), (2, "Di", "di")
    saved = message(
        {0x37: "Świt", 0x39: SENT, 0x1013: html.encode("iso8859-2"), 0x3FDE: 28592, 0x3FFD: 1250, 0x1000: "Copy."}
        | author,
        [{0xC15: kind, 0x3001: name, 0x39FE: f"{user}@example.org"} for kind, name, user in people],
        [
            {0x3707: "opłaty.csv", 0x3701: fees.encode()},
            {0x3707: "logo.png", 0x3701: b"PNG", 0x3712: "logo"},
            {0x3704: "setup.exe", 0x3701: b"MZ"},
            {0x3701: message({0x37: "Klucze", 0x1000: "Pod wycieraczką."}, code_page=code_page, header_bytes=24)},
        ],
        code_page,
    )
    from_msg, from_eml = read_document("msg", compound_file(saved)), read_document("eml", sent.as_bytes())
    assert (from_msg.text, from_msg.blocks, from_msg.warnings) == (from_eml.text, from_eml.blocks, from_eml.warnings)
    shown = "From: Łucja <l@example.org>", "Cc: Di", "4 March 2025", "In Łódź.", "opłaty.csv", "Pod wycieraczką."
    assert [each for each in shown if each not in from_msg.text] == []


def test_outlook_keeps_the_senders_time_zone():
    headers = "Microsoft Mail Internet Headers Version 2.0\r\ndate: Mon, 3 Mar 2025 23:30:00 -1000\r\n\r\n"
    assert "Monday, 3 March 2025 at 23:30" in outlook({0x39: SENT, 0x7D: headers}).text


@pytest.mark.parametrize(
    "rtf",
    [
        rb"{\rtf1\ansi\ansicpg1250 In \'a3\'f3d\'9f it is 9 \u8364?\u-10179?\u-8697?.\par}",
        rb"{\rtf1\ansi\ansicpg1252\fromhtml1{\fonttbl{\f0\fswiss Arial;}{\f1\fcharset238 Arial;}}{\*\htmltag64 <p>}"
        rb"\htmlrtf {\b x\htmlrtf0 In \htmlrtf{\f1\htmlrtf0 \'a3\'f3d\'9f\htmlrtf}\htmlrtf0 "
        rb" it is 9 \u8364?\u-10179?\u-8697?."
        rb"{\*\htmltag84 <i hidden>}Or 8.{\*\htmltag92 </i>}\htmlrtf\par}\htmlrtf0}",
    ],
    ids=["written as RTF", "wrapped HTML"],
)
def test_a_body_that_is_only_compressed_rtf_is_read(rtf):
    assert outlook({0x1009: compressed_rtf.compress(rtf)}).text == "Van\n\nIn Łódź it is 9 €😇."


def test_outlooks_meetings_signed_mail_and_links():
    meeting = message({0x37: "Budget", 0x1A: "IPM.Schedule.Meeting.Request", 0x8000: SENT, 0x8001: "Room 4"})
    meeting["__nameid_version1.0"] = {"__substg1.0_00030102": struct.pack("<IHHIHH", 0x820D, 6, 0, 0x8208, 6, 1)}
    assert said("msg", compound_file(meeting)) == [
        "Starts: Tuesday, 4 March 2025 at 09:30 UTC",
        "Location: Room 4",
    ]
    for kind, data in ("multipart/signed", DETACHED), ("application/pkcs7-mime", wrapped_in_a_signature(TEXT)):
        attachment = {0x370E: kind, 0x3707: "smime.p7m", 0x3701: data}
        assert outlook({0x1A: "IPM.Note.SMIME"}, attachments=[attachment]).text == "Van\n\nIt is 9."
    assert "plan.docx was not read" in outlook({}, attachments=[{0x3707: "plan.docx"}]).warnings[0]


WHOLE = compound_file(message({0x37: "Van", 0x1000: "It is 9. " * 900}))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"Just some words.", "damaged"),
        (WHOLE[: len(WHOLE) // 2], "damaged"),
        (compound_file({"WordDocument": b"x"}), "not an Outlook mail"),
        (compound_file(message({0x1A: "IPM.Contact"})), "Contact"),
        (compound_file(message({0x1009: bytes(20)})), "cannot be unpacked"),
        (
            compound_file(message({0x1A: "IPM.Note.SMIME"}, attachments=[{0x3707: "smime.p7m", 0x3701: b"0"}])),
            "encrypted",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_outlook_file_that_cannot_be_read_names_the_cause(data, cause):
    with pytest.raises(DocumentError, match=cause):
        read_document("msg", data)


def test_mail_within_mail_has_a_limit():
    inner = message({0x37: "Core", 0x1000: "Deep."}, header_bytes=24)
    for _ in range(6):
        inner = message({0x37: "Fw"}, attachments=[{0x3701: inner}], header_bytes=24)
    assert "too deep" in outlook({}, attachments=[{0x3701: inner}]).warnings[0]


@pytest.mark.parametrize(
    ("kind", "reply", "reason"),
    [
        ("text/plain", "> The offsite is in Rome.\nNo, we chose Lyon.", "unsupported"),
        ("text/plain", "The offsite is in Lyon.\n\n> The offsite is in Rome.", "conflict"),
        (
            "text/html",
            '<p>The offsite is in Lyon.</p><blockquote type="cite">The offsite is in Rome.</blockquote>',
            "conflict",
        ),
    ],
)
def test_what_a_reply_quotes_is_not_its_own(knowing, kind, reply, reason):
    content = b"Subject: Re\n" + part(kind, reply)
    assert [place_of("eml", content, city)["section"] for city in ("Rome", "Lyon")] == ["Re > Earlier message", "Re"]
    answer = knowing({"reply.eml": content}).ask("Where is the offsite?")
    assert (answer.status, answer.reason, answer.leads[0].source) == ("no_answer", reason, "reply.eml")


def test_a_quoted_amount_is_not_given_under_a_reply_with_another(knowing):
    cw = knowing({"reply.eml": "Subject: Re\n\nWe only have $3,000.\n\n> The budget is $5,000."})
    answer = cw.ask("What is the budget?")
    assert (answer.status, answer.leads[0].place.section) == ("no_answer", "Re > Earlier message")
