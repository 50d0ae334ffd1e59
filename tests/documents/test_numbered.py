"""The text that a chat model reads is the document's own."""

from citewell.documents.numbered import NumberedText
from citewell.retrieval.unstored import passages_in_text

TEXT = """# Devices

Laptops are encrypted. See note [s9] on **phones**.

## Bans

Staff must not:

- share passwords
- lend badges

```sh
lock --all
  --now
```
"""


def part(words):
    passage = next(each for each in passages_in_text("it/a.md", TEXT) if words in each.text)
    return passage.narrowed((start := TEXT.index(words), start + len(words)))


def test_sentences_stand_in_order_under_their_headings():
    text = NumberedText(reversed(passages_in_text("it/a.md", TEXT)))
    lines = [
        "# Devices",
        "[s1] Laptops are encrypted. [s2] See note (s9) on phones.",
        "## Bans",
        "[s3] Staff must not:",
        "- [s4] share passwords",
        "- [s5] lend badges",
        "[s6] lock --all\n  --now",
    ]
    assert text.documents == [{"path": "it/a.md", "text": "\n".join(lines)}]
    assert text.sentences["s5"].sentence == "lend badges"


def test_a_cut_sentence_is_made_whole_an_item_has_its_lead_in_and_a_gap_shows():
    (document,) = NumberedText([part("badges"), part("are encr")]).documents
    assert document["text"].split("\n") == [
        *("# Devices", "[s1] Laptops are encrypted.", "…"),
        *("## Bans", "[s2] Staff must not:", "…", "- [s3] lend badges"),
    ]
