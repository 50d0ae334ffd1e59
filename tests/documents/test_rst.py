"""reStructuredText, as Sphinx projects write it."""

import pytest
from samples import place_of, said

from citewell.documents.dispatch import read_document
from citewell.errors import DocumentError


def read(text):
    return read_document("rst", text.encode())


def lines(text):
    return [line for line in read(text).text.split("\n") if line]


GUIDE = """\
.. _guide:

=====
Guide
=====

The server listens on one port. See `the manual
<https://example.org/manual>`_ for more, and ask
the desk [#]_. Backups run
at night. Restores take an hour.

.. [#] The desk closes at five.

Limits
------

.. note::

   .. tip:: Keep a spare key.
      Spare keys are free.

   - Uploads are small.

+---------+---------+
| Plan    | Seats   |
+=========+=========+
| Starter | 5       |
+---------+---------+
| Pro     | 50      |
+---------+---------+

.. list-table:: Prices
   :header-rows: 1

   * - Region
     - Fee
   * - North
     - $10

.. csv-table::
   :header: "City", "Staff"

   "Oslo", 12
   "Lyon, France", 7

.. code-block:: python
   :linenos:

   def start():
       if ready:

           serve()
"""


@pytest.mark.parametrize(
    "words",
    ["The server", "Backups run", "Restores", "The desk closes", "Keep a", "Spare keys", "Uploads", "Starter", "Pro"],
)
def test_a_sentence_is_cited_by_the_line_that_it_starts_on(words):
    assert words in GUIDE.split("\n")[place_of("rst", GUIDE, words)["line"] - 1]


@pytest.mark.parametrize("words", ["North", "$10", "Oslo", "Lyon", "def start", "serve()"])
def test_so_is_a_cell_or_a_line_of_code(words):
    outline = read(GUIDE)
    assert words in GUIDE.split("\n")[outline.place(outline.text.index(words)).line - 1]


def test_tables_code_and_footnotes_are_as_they_show():
    statements = said("rst", GUIDE)
    for each in "Plan: Pro, Seats: 50.", "Region: North, Fee: $10.", "City: Lyon, France, Staff: 7.":
        assert each in statements
    assert "See the manual for more, and ask the desk." in statements
    assert read(GUIDE).text.endswith("def start():\n    if ready:\n\n        serve()")
    assert place_of("rst", GUIDE, "North")["section"] == "Guide > Limits > Prices"


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("Call :py:func:`~pkg.mod.start` or :meth:`stop <pkg.halt>`.", ["Call start() or stop."]),
        ("See :pep:`8`, :madeup:`this` and 10\\ :sup:`2`.", ["See PEP 8, this and 10^2."]),
        ("Open :menuselection:`&File --> Save`.", ["Open File → Save."]),
        ("It costs :strike:`$20` $15\\ :sup:`1`.", ["It costs $15."]),
        ("Pass *args and `open.", ["Pass *args and `open."]),
        ("See :ref:`fees`.\n\n.. _fees:\n\nOur fees\n--------", ["See Our fees.", "Our fees"]),
        (
            "|name| |copy| |release|\n\n.. |name| replace:: *Parcel* |n|\n.. |n| unicode:: U+2116",
            ["Parcel № © |release|"],
        ),
        (".. warning:: It is hot.", ["Warning: It is hot."]),
        (".. versionadded:: 2.1", ["Added in version 2.1."]),
        (".. deprecated:: 3.0\n   Use ``halt``.", ["Deprecated since version 3.0: Use halt."]),
        (".. madeup:: Linux\n   :open:\n\n   Use apt.", ["- Linux:", "Use apt."]),
        (".. madeup::\n\n   Use apt.", ["Use apt."]),
        (".. figure:: a.png\n   :alt: hidden\n\n   The hall.", ["The hall."]),
        (".. raw:: html\n\n   <p>Open <b>daily</b></p><script>x = 1</script>", ["Open daily"]),
        (".. glossary::\n   :sorted:\n\n   Shard\n      A slice.", ["- Shard:", "A slice."]),
        (":orphan:\n:Owner: Ann", ["- Owner:", "Ann"]),
        ("-v, --verbose  Says more.", ["- -v, --verbose:", "Says more."]),
        ("3. Mix\n#. Bake", ["3. Mix", "4. Bake"]),
        ("- [ ] Audited\n- [x] Insured", ["- ☐ Audited", "- ☑ Insured"]),
        ("Run::\n\n  make\n    all", ["Run:", "make", "  all"]),
        (".. code::\n   x = 1", ["x = 1"]),
        (".. parsed-literal::\n\n   get |v|\n     **now**\n\n.. |v| replace:: 2", ["get 2", "  now"]),
        ("==== ===\nTea  3\nCoffee 4\n==== ===", ["==== ===", "Tea  3", "Coffee 4", "==== ==="]),
        (".. sectnum::\n\nT\n=\n\nFees\n----\n\nLate\n~~~~\n\nPay.", ["T", "1 Fees", "1.1 Late", "Pay."]),
        (".. only:: html and not internal\n\n   Shown.", ["Shown."]),
    ],
)
def test_markup_shows_as_in_sphinx(typed, shown):
    assert lines(typed) == shown


def test_what_a_reader_never_sees_is_not_text():
    typed = """\
.. The fee was $5.
.. _target: https://example.org
.. index:: single: fees
.. toctree::
   :maxdepth: 2

   intro
.. todo:: Raise the fee.
.. raw:: latex

   \\newpage
.. testcode::
   :hide:

   secret = 1
.. only:: internal

   The margin is 40%.

The fee is $9.
"""
    assert lines(typed) == ["The fee is $9."]
    assert read(typed).warnings == ["text under a condition that does not hold was left out at line 16"]


def test_a_described_setting_is_a_section_that_ends_with_it():
    typed = "Server\n======\n\n.. confval:: max_users\n   :default: 100\n\n   The most users.\n\nRestart it."
    assert place_of("rst", typed, "100") == {"section": "Server > max_users", "line": 5}
    assert place_of("rst", typed, "Restart")["section"] == "Server"


def test_no_other_file_is_read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.csv").write_text("secret,1\nword,2\n")
    (tmp_path / "docutils.conf").write_text("[general]\nhalt_level: 1\nwarning_stream: log.txt\n")
    ways = "include:: other.csv", "literalinclude:: other.csv", "raw:: html\n   :file: other.csv"
    ways += ("csv-table::\n   :file: other.csv", f"csv-table::\n   :url: {(tmp_path / 'other.csv').as_uri()}")
    for way in ways:
        outline = read(f"Own *text.\n\n.. {way}\n")
        assert outline.text == "Own *text."
        assert "what it includes was not read" in outline.warnings[0]
    assert not (tmp_path / "log.txt").exists()


def test_substitutions_and_nesting_are_bounded():
    doubling = "".join(f".. |a{n + 1}| replace:: |a{n}| |a{n}|\n" for n in range(40))
    assert len(read(f".. |a0| replace:: x |a40|\n{doubling}\n|a40|").text) < 10_000
    with pytest.raises(DocumentError, match="nested too deeply"):
        read("".join(f"{' ' * depth}x\n\n" for depth in range(400)))
