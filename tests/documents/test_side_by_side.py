"""Tables that stand side by side are two, and a table with a spacer column is one."""

import pytest
from samples import place_of, said
from workbooks import built, write

ANN, BO = "Name: Ann, Salary: 51000.", "Name: Bo, Salary: 62000."
ROME, PARIS = "City: Rome, Shops: 3.", "City: Paris, Shops: 7."


def as_xlsx(text):
    def sheet(cells, _):
        write(cells, *(line.split(",") for line in text.splitlines()))

    return built(sheet, strings_to_numbers=True)


def as_html(text):
    rows = ("<tr><td>" + "<td>".join(line.split(",")) for line in text.splitlines())
    return f"<table>{''.join(rows)}</table>"


@pytest.mark.parametrize(("name", "saved"), [("csv", str), ("xlsx", as_xlsx), ("html", as_html)])
@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("Name,Salary,,City,Shops\nAnn,51000,,Rome,3\nBo,62000,,Paris,7", [ANN, BO, ROME, PARIS]),
        ("Name,Salary,,,City,Shops\nAnn,51000,,,Rome,3\n,,,,Paris,7", [ANN, ROME, PARIS]),
        ("Name,Salary,,City,Shops\nAnn,51000,,Paris,7\nBo,62000,,,", [ANN, BO, PARIS]),
        ("Name,Salary,,,\nAnn,51000,,City,Shops\nBo,62000,,Rome,3\n,,,Paris,7", [ANN, BO, ROME, PARIS]),
        (",,,City,Shops\nName,Salary,,Rome,3\nAnn,51000,,Paris,7\nBo,62000,,,", [ANN, BO, ROME, PARIS]),
        ("Staff,,,Towns,\nName,Salary,,City,Shops\nAnn,51000,,Paris,7", ["Staff", ANN, "Towns", PARIS]),
        ("Staff,,,Towns,\n,,,,\nName,Salary,,City,Shops\nAnn,51000,,Paris,7", ["Staff", ANN, "Towns", PARIS]),
        ("Name,Salary,,Name,Salary\nAnn,51000,,Bo,62000", [ANN, BO]),
        ("Name,Salary,Name,Salary\nAnn,51000,Bo,62000", [ANN, BO]),
        ("Name,Salary,,Year,Sales\nAnn,51000,,2023,9", [ANN, "Year: 2023, Sales: 9."]),
        ("Name,Salary,,City,Shops,,Van,Load\nAnn,51000,,Rome,3,,Tipper,2", [ANN, ROME, "Van: Tipper, Load: 2."]),
        ("Name,Salary,,,\nAnn,51000,,Tax rate,20\nBo,62000,,,", [ANN, BO, "Tax rate: 20."]),
        ("Name,Salary,,Towns\nAnn,51000,,Rome\n,,,Paris", [ANN, "Towns", "Rome", "Paris"]),
        (
            "Van,Load,Miles,Age,Seats\nTipper,2,900,4,3\n,,,,\nName,Salary,,City,Shops\nAnn,51000,,Rome,3",
            ["Van: Tipper, Load: 2, Miles: 900, Age: 4, Seats: 3.", ANN, ROME],
        ),
    ],
)
def test_tables_side_by_side_are_read_one_after_another(name, saved, text, read):
    assert said(name, saved(text)) == read


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("Zone,,Sales,Cost\nEast,,1,2\nWest,,3,4", "Zone: West, Sales: 3, Cost: 4."),
        ("Zone,Q1,,Q2,Q3\nEast,1,,2,3\nWest,4,,5,6", "Zone: West, Q1: 4, Q2: 5, Q3: 6."),
        ("Zone,Q1,,Q2,Q3\nEast,1,,2,3\nNorth,2,,,\nWest,4,,5,6", "Zone: West, Q1: 4, Q2: 5, Q3: 6."),
        ("Name,Age,,Team,Pay\nAnn,30,,Red,1\nBo,40,,Red,2", "Name: Bo, Age: 40, Team: Red, Pay: 2."),
        ("Name,Age,,Email,Desk\nAnn,30,,a@b.no,1\nBo,40,,b@b.no,2", "Name: Bo, Age: 40, Email: b@b.no, Desk: 2."),
        ("Name,Age,,Remote,Days\nAnn,30,,Yes,1\nBo,40,,No,2", "Name: Bo, Age: 40, Remote: No, Days: 2."),
        ("Name,Age,,City\nAnn,30,,Oslo\nBo,40,,Rome", "Name: Bo, Age: 40, City: Rome."),
        ("Name,,City,Age\nAnn,,Oslo,30\nBo,,Rome,40", "Name: Bo, City: Rome, Age: 40."),
    ],
)
def test_a_table_with_a_spacer_stays_one(text, last):
    assert said("csv", text)[-1] == last


def test_each_table_keeps_its_rows_numbers_and_a_title_merged_across_both():
    def sheet(cells, _):
        cells.merge_range("A1:E1", "Plan for 2025")
        write(cells, ["Name", "Salary", "", "City", "Shops"], ["Ann", 51000, "", "Paris", 7], top=1)
        cells.merge_range("A4:E4", "All figures are drafts.")

    assert place_of("xlsx", built(sheet), "Paris") == {"sheet": "Sheet", "row": 3, "section": "Plan for 2025"}
    assert said("xlsx", built(sheet)).count("All figures are drafts.") == 1
