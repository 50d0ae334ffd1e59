"""Code works out what a chat model names: figures from quoted sentences, and counts over a table's rows."""

import pytest
from loopback import citing, grading, writing

from citewell.calculating.arithmetic import on_figures
from citewell.calculating.figures import CalculationError, located
from citewell.calculating.requests import Calculation, Calculator
from citewell.documents.numbered import NumberedText
from citewell.retrieval.unstored import passages_in_text

INVOICES = """| Invoice | Status | Due | Amount |
| --- | --- | --- | --- |
| A-1 | Paid | 2025-01-10 | $1,200.50 |
| A-2 | Open | 2025-02-10 | $300 |
| A-3 | open | 2025-03-10 | -$50 |
| A-4 | Open | 2025-04-10 | n/a |
| Total | | | $1,450.50 |
"""


@pytest.mark.parametrize(
    ("operation", "figures", "working"),
    [
        ("sum", ["$0.10", "$0.20"], "$0.10 + $0.20 = $0.30"),
        ("sum", ["10 days", "2 weeks"], "10 days + 2 weeks = 24 days"),
        ("difference", ["500 GB", "1 TB"], "500 GB − 1 TB = -500 GB"),
        ("product", ["12", "$24"], "12 × $24 = $288"),
        ("product", ["$200", "15%"], "$200 × 15% = $30"),
        ("quotient", ["$100", "3"], "$100 ÷ 3 ≈ $33.33"),
        ("percent", ["30", "120"], "30 as a share of 120 = 25%"),
        ("highest", ["2 weeks", "20 days"], "highest of 2 weeks, 20 days ≈ 2.86 weeks"),
        ("days_between", ["1 March 2024", "2024-02-01"], "from 1 February 2024 to 1 March 2024 = 29 days"),
        ("date_plus", ["January 31, 2025", "one month"], "31 January 2025 + 1 month = 28 February 2025"),
        ("date_minus", ["2025-03-01", "30 days"], "1 March 2025 − 30 days = 30 January 2025"),
    ],
)
def test_the_working(operation, figures, working):
    assert on_figures(operation, figures).working == working


@pytest.mark.parametrize(
    ("operation", "figures", "why"),
    [
        ("sum", ["$5", "€5"], "do not convert"),
        ("sum", ["1 month", "10 days"], "do not convert"),
        ("sum", ["5 business days", "2 days"], "do not convert"),
        ("quotient", ["5", "0"], "zero"),
        ("date_plus", ["03/04/2025", "5 days"], "only one way"),
        ("date_plus", ["March 2025", "5 days"], "whole date"),
        ("date_plus", ["3 March 2025", "5 business days"], "calendar days"),
        ("sum", ["__import__('os')", "1"], "not one figure"),
    ],
)
def test_what_has_no_one_result_is_refused(operation, figures, why):
    with pytest.raises(CalculationError, match=why):
        on_figures(operation, figures)


@pytest.mark.parametrize("named", ["24", "200", "5"])
def test_a_part_of_a_number_is_no_figure(named):
    with pytest.raises(CalculationError):
        located(named, "It costs $1,200, or 245 at 2.5 times the rate.")


def on_the_table(operation, column="", *where, table=INVOICES):
    filters = [dict(zip(("column", "test", "value"), each, strict=True)) for each in where]
    calculation = Calculation(operation=operation, table="s1", column=column, where=filters)
    return Calculator([calculation], NumberedText(passages_in_text("a.md", table)), "").result(1)


@pytest.mark.parametrize(
    ("asked", "result", "rows"),
    [
        (["count"], "4", 4),
        (["count", "", ("status", "is", "OPEN")], "3", 3),
        (["count", "", ("Status", "is", "Overdue")], "0", 4),
        (["sum", "Amount"], "1,450.50", 4),
        (["sum", "Amount", ("Status", "is_not", "Paid")], "250", 3),
        (["list", "Invoice", ("Due", "above", "1 March 2025")], "A-3, A-4", 2),
        (["list", "Invoice", ("Amount", "at_least", "300")], "A-1, A-2", 2),
        (["count_distinct", "Status"], "2", 4),
    ],
)
def test_a_table_is_worked_over_its_rows_and_not_its_totals(asked, result, rows):
    found = on_the_table(*asked)
    assert (found.worked.bare, len(found.quotes)) == (result, rows)


def table_of(rows):
    header, *body = (f"| {' | '.join(row.split(';'))} |" for row in rows.split("/"))
    return "\n".join([header, "|" + " --- |" * (header.count("|") - 1), *body])


@pytest.mark.parametrize(
    ("rows", "total"),
    [
        ("A;1200/B;800/C;500/;2500", "2,500"),
        ("A;10/B;20/Sales subtotal;30/C;5/D;6/Support total;11/Grand total;41", "41"),
        ("A;100/B;77/All products;177", "177"),
        ("A;40000/B;42000/C;30000/Average;37333", "112,000"),
        ("A;120/B;81/C;52/Gesamt;253", "253"),
        ("Shell;400/BP;300/Total Energies;250/Esso;100", "1,050"),
        ("Good;7/Poor;2/Average;9", "18"),
        ("A;10/B;10/C;10/D;30", "60"),
        ("Jan;100/Feb;310/Mar;200/Total for March;610", "610"),
        ("A;100/B;310/C;200/Total;610/Median;200/Max;310", "610"),
        ("A;10.4/B;20.4/C;30.4/;61", "61.2"),
        ("A;1 250,50/B;3", "1,253.50"),
        ("A;1.250/B;980/C;12,50", "2,242.50"),
        ("A;1.250/B;0.750", "2"),
        ("A;1.10/B;2.10", "3.20"),
    ],
)
def test_a_column_is_summed_as_a_person_reads_it(rows, total):
    assert on_the_table("sum", "Cost", table=table_of(f"Item;Cost/{rows}")).worked.bare == total


MIXED = table_of("Supplier;Status;Currency;Amount/Acme Ltd;Paid;GBP;10/Corvid;Unpaid;EUR;20/Corvid;Paid;EUR;5.50")


@pytest.mark.parametrize(
    ("asked", "table", "why"),
    [
        (["sum", "Amount"], MIXED, "differ in Currency"),
        (["count", "", ("Supplier", "is", "Acme")], MIXED, "Acme Ltd"),
        (["sum", "Cost"], table_of("Item;Cost/A;1.250/B;980"), "a point or a comma"),
        (["sum", "Cost"], table_of("Item;Cost/A;1.250 €/B;2.400 €"), "a point or a comma"),
        (["sum", "Cost"], table_of("Item;Cost/A;US$100/B;A$200"), "several currencies"),
        (["sum", "Cost"], table_of("Item;Cost/A;100 SEK/B;200 NOK"), "several currencies"),
        (["sum", "Cost"], table_of("Item;Cost/A;100/B;310/C;200/World;610"), '"World" may be a total'),
        (["sum", "Cost"], table_of("Item;Cost/All items;630/A;130/B;300/C;200"), "may be a total"),
        (["count", "", ("Supplier", "is", "Acme Limited")], MIXED, "Acme Ltd"),
        (["count", "", ("Status", "contains", "paid")], table_of("Bill;Status/A;Paid/B;Not paid"), 'Use "is"'),
    ],
)
def test_a_table_that_could_be_read_two_ways_gives_no_result(asked, table, why):
    with pytest.raises(CalculationError, match=why):
        on_the_table(*asked, table=table)


def test_a_result_has_the_unit_of_its_rows_or_its_header():
    assert on_the_table("sum", "Amount", ("Currency", "is", "EUR"), table=MIXED).steps[0].endswith("= €25.50")
    assert on_the_table("sum", "Size (GB)", table=table_of("Disk;Size (GB)/A;2/B;3")).steps[0].endswith("= 5 GB")


def test_the_working_names_the_rows_left_out_and_the_values_taken_in():
    table = table_of("Status;Cost/Paid;5/Part-paid;6/Total;11")
    working = on_the_table("count", "", ("Status", "contains", "paid"), table=table).steps[0]
    assert working == '2 of 2 rows, where Status contains paid (Paid, Part-paid), without the totals "Total"'


def test_a_word_is_not_found_inside_another():
    assert on_the_table("count", "", ("Status", "contains", "paid"), table=MIXED).worked.bare == "2"


def test_a_year_of_monthly_rent_takes_the_months_from_the_calendar(opened, server):
    def calculations(data):
        figures = [{"source": citing(data, "rent")[0], "text": "£2,450"}, {"source": "calendar", "text": "12"}]
        return [{"operation": "product", "figures": figures}]

    server.script(
        Grading=grading(calculate=True), Writing=writing("The rent is £{r1} a year.", calculations=calculations)
    )
    answer = opened({"a.md": "The rent is £2,450 per month."}).ask("What is the rent for a year?")
    assert answer.text == "The rent is £29,400 a year (£2,450 × 12 = £29,400)."


def test_a_column_that_does_not_exist_is_named():
    with pytest.raises(CalculationError, match="Invoice, Status, Due, Amount"):
        on_the_table("sum", "Price")


def test_an_answer_shows_the_working_and_quotes_each_figure(opened, server):
    def calculations(data):
        figures = [{"source": citing(data, price)[0], "text": price} for price in ("$24", "$9")]
        return [{"operation": "difference", "figures": figures}]

    claim = "The Pro plan costs ${r1} more than the Starter plan.", "$24"
    server.script(Grading=grading("costs", calculate=True), Writing=writing(claim, calculations=calculations))
    answer = opened().ask("How much more does Pro cost than Starter?")
    assert answer.text == "The Pro plan costs $15 more than the Starter plan ($24 − $9 = $15)."
    assert [("$9" in each.quote, "$24" in each.quote) for each in answer.claims[0].citations] == [(1, 0), (0, 1)]


def test_a_figure_that_the_model_worked_out_itself_never_passes(opened, server):
    server.script(Writing=writing(("The Pro plan costs $15 more than the Starter plan.", "$24", "$9")))
    assert opened().ask("How much more does Pro cost than Starter?").status == "no_answer"
    assert '"calculations"' in server.bodies("Writing")[1]["messages"][0]["content"]


@pytest.mark.parametrize("looks", [{}, {"document": ["tickets.csv"]}])
def test_a_count_covers_the_rows_that_the_model_never_saw(opened, server, looks):
    rows = "".join(f"T-{n},{'open' if n % 3 else 'closed'},Printer {n} does not print\n" for n in range(600))

    def calculations(data):
        where = [{"column": "Status", "test": "is", "value": "closed"}]
        return [{"operation": "count", "table": next(iter(data["tables"])), "where": where}]

    writer = writing(("{r1} tickets are closed.", "Status"), calculations=calculations)
    server.script(Grading=grading(calculate=True, **looks), Writing=writer)
    answer = opened({"tickets.csv": f"Ticket,Status,Subject\n{rows}"}).ask("How many tickets are closed?")
    assert (
        answer.text
        == "200 tickets are closed (200 of 600 rows, where Status is closed; only the first rows are quoted)."
    )
    assert (len(answer.claims[0].citations), "Skimming" in server.decisions) == (51, False)
