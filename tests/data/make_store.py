"""Writes a small store with something of every kind, its export, and what they show, into stores/FORMAT.

Run it once for each new format, in an empty folder. The folders of earlier formats never change.
"""

import json
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

sys.path += [str(Path(__file__).parent.parent / each) for each in ("", "store")]

from conftest import pdf, questions
from test_released_stores import contents_of

from citewell.jobs.questionnaires import Choices
from citewell.jobs.workspace import Workspace
from citewell.questionnaires.edits import Edit
from citewell.sheets.form import Overrides
from citewell.store.database import FORMAT
from citewell.store.jobs import File

target = Path(__file__).parent / "stores" / FORMAT
target.mkdir(parents=True)
with Workspace.open(home="home", collection="team") as workspace:
    files = {
        "terms.pdf": pdf(["# Leaving", "The notice period is 30 days."]),
        "café.md": b"# Office\n\nParking is free.\n\nDo not bring:\n\n- pets\n- candles\n",
        "plans.csv": b"Plan,Price\nBasic,$5\nPro,$12\n",
        "broken.pdf": b"?",
    }
    upload = workspace.upload([File(*each) for each in files.items()])
    workspace.uploads.read_all(upload.id, lambda: None)
    first = workspace.client.ask("How long is the notice period?")
    workspace.client.ask("How long is it?", history=[first])
    workspace.client.ask("Who founded the company?")
    workspace.client.explain("notice period")
    workspace.client.review(first.id, True)
    workspace.client.faq(questions("What does the Pro plan cost?"), "out.json")
    workspace.client.approve("out.json")
    job = workspace.upload_questionnaire(File("q.txt", b"Is parking free?\n"), Overrides(), Choices())
    workspace.filling.answer_all(job.id, lambda: None)
    workspace.client.users.add("Reviewer", "editor")
    workspace.questionnaires.reviewing(job.id).edit(0, Edit(answer="Yes, it is."), None)
    workspace.questionnaires.reviewing(job.id).assign([0], "Reviewer")
    workspace.engine.calibrations.save([[(0.5, True)]] * 100, is_random=True)
    shutil.copyfile(workspace.client.export_to("team.citewell").path, target / "team.citewell")
    (target / "contents.json").write_text(json.dumps(contents_of(workspace), ensure_ascii=False) + "\n", "utf-8")
with closing(sqlite3.connect("home/citewell.db")) as store:
    store.execute("VACUUM INTO ?", [str(target / "citewell.db")])
