"""Writes a small store with something of every kind, its export, and what they show, into stores/FORMAT.

Run it once for each new format, in an empty folder. The folders of earlier formats never change.
"""

import json
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent))

from conftest import pdf, questions
from test_released_stores import contents_of

from citewell.jobs.workspace import Workspace
from citewell.sheets.form import Overrides
from citewell.store.database import FORMAT
from citewell.store.jobs import File

target = Path(__file__).parent / "stores" / FORMAT
target.mkdir(parents=True)
with Workspace("home", "team") as cw:
    files = {
        "terms.pdf": pdf(["# Leaving", "The notice period is 30 days."]),
        "café.md": b"# Office\n\nParking is free.\n\nDo not bring:\n\n- pets\n- candles\n",
        "plans.csv": b"Plan,Price\nBasic,$5\nPro,$12\n",
        "broken.pdf": b"?",
    }
    upload = cw.upload([File(*each) for each in files.items()])
    cw.uploads.read_all(upload.id, lambda: None)
    first = cw.ask("How long is the notice period?")
    cw.ask("How long is it?", history=[first])
    cw.ask("Who founded the company?")
    cw.explain("notice period")
    cw.review(first.id, True)
    cw.faq(questions("What does the Pro plan cost?"), "out.json")
    cw.approve("out.json")
    job = cw.upload_questionnaire(File("q.txt", b"Is parking free?\n"), Overrides(), None, closed_book=False)
    cw.filling.answer_all(job.id, lambda: None)
    cw._engine.calibrations.save([[(0.5, True)]] * 100, is_random=True)
    shutil.copyfile(cw.export_to("team.citewell").path, target / "team.citewell")
    (target / "contents.json").write_text(json.dumps(contents_of(cw), ensure_ascii=False) + "\n", "utf-8")
with closing(sqlite3.connect("home/citewell.db")) as store:
    store.execute("VACUUM INTO ?", [str(target / "citewell.db")])
