"""What the tests of questionnaires share."""

import subprocess
import zipfile
from contextlib import contextmanager
from pathlib import Path

import openpyxl
import pytest
from conftest import require

from citewell import Citewell

SSO, SELL, VERSION, SUM = "Do you offer SSO?", "Do you sell data?", "Which version do you run?", "What is the sum?"
UNKNOWN, EVIDENCE, CITY = "Who won the cup?", "Evidence and gaps", "Where is the Tokyo office?"


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    """Approved answers, so that each row's answer is known to the letter."""
    folder = tmp_path_factory.mktemp("known")
    answers = {SSO: "Yes. By SAML.", SELL: "No.", VERSION: "1.10", SUM: "=1+1", CITY: "In 渋谷"}
    (folder / "a.txt").write_text("".join(f"{asked}\nA: {answer}\n" for asked, answer in answers.items()), "utf-8")
    with Citewell(folder) as citewell:
        citewell.approve(folder / "a.txt")
        yield citewell


def saved(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def parts(name):
    with zipfile.ZipFile(name) as archive:
        return {part: archive.read(part) for part in archive.namelist()}


def zipped(name, content):
    with zipfile.ZipFile(name, "w") as archive:
        for part, data in content.items():
            archive.writestr(part, data)
    return name


@contextmanager
def edited(name):
    yield (book := openpyxl.load_workbook(name))
    book.save(name)


def saved_by_libreoffice(name):
    require("soffice")
    profile = f"-env:UserInstallation={Path('profile').absolute().as_uri()}"
    subprocess.run(["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "again", name], check=True)
    return f"again/{name}"
