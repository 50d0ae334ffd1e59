"""What a release stored opens, whole, in every later one. data/make_store.py wrote the stores."""

import json
import shutil

import pytest
from conftest import DATA
from pydantic_core import to_jsonable_python

from citewell.jobs.workspace import Workspace
from citewell.people import Person, acting_as
from citewell.store.database import FORMAT

STORES = DATA / "stores"
RELEASED = sorted(folder.name for folder in STORES.glob("0*"))
ALL = {"words": "", "kinds": (), "thread": None, "limit": None, "offset": 0}


def contents_of(workspace):
    (job,) = workspace.questionnaires.newest()
    counts = workspace.client.export_to("counted.citewell").model_dump(exclude={"path", "warnings"})
    shown = (
        workspace.client.documents(),
        workspace.client.history(),
        workspace.reviews.all(),
        job,
        workspace.questionnaires.reviewing(job.id).rows(),
        workspace.setup().unread,
    )
    return to_jsonable_python([counts, *shown])


def as_in(earlier, today):
    """Today's value, without the fields that were added since."""
    if isinstance(earlier, dict):
        return {key: as_in(value, today[key]) for key, value in earlier.items()}
    return [as_in(*pair) for pair in zip(earlier, today, strict=True)] if isinstance(earlier, list) else today


def assert_whole(workspace, version):
    earlier = json.loads((STORES / version / "contents.json").read_bytes())
    assert as_in(earlier, contents_of(workspace)) == earlier
    assert_it_is_the_administrators(workspace)
    (citation,) = workspace.client.ask("How long is the notice period?").claims[0].citations
    assert (citation.source, citation.place.page, citation.quote) == ("terms.pdf", 1, "The notice period is 30 days.")
    assert workspace.showing.page(citation.version, 1).startswith(b"\x89PNG")
    assert workspace.client.ask("What does the Pro plan cost?").basis == "approved"
    assert workspace.client.search("candles")[0].source == "café.md"


def assert_it_is_the_administrators(workspace):
    everything = [entry.id for entry in workspace.client.history()]
    with acting_as(Person("1", "Chief", is_admin=True)):
        assert [line.id for line in workspace.entries.lines(**ALL)] == everything
    with acting_as(Person("2", "Newcomer", roles={"team": "reader"})):
        assert (workspace.entries.lines(**ALL), workspace.entries.by_id(everything)) == ([], {})
    assert {each.approved_by.partition(" (")[0] for each in workspace.library.answers()} == {"administrator"}


def test_todays_format_has_a_store():
    assert FORMAT in RELEASED


@pytest.mark.slow
@pytest.mark.parametrize("version", RELEASED)
def test_a_released_store_opens_whole(version, home):
    home.mkdir()
    shutil.copy(STORES / version / "citewell.db", home)
    with Workspace.open(collection="team") as workspace:
        assert_whole(workspace, version)


@pytest.mark.parametrize("version", RELEASED)
def test_a_released_export_is_imported_whole(either_store, version):
    with Workspace.open(collection="team") as workspace:
        workspace.client.import_from(shutil.copy(STORES / version / "team.citewell", "."))
        assert_whole(workspace, version)
