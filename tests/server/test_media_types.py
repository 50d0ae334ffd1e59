"""The web app's files keep their types, whatever the machine says of them."""

import mimetypes

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from citewell.server.pages import EXPORT, BrowserRules

TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".md": "text/markdown",
    ".svg": "image/svg+xml",
    ".txt": "text/plain",
    ".woff2": "font/woff2",
}


@pytest.mark.parametrize("suffix", sorted({file.suffix for file in EXPORT.rglob("*") if file.is_file()}))
def test_a_registry_that_names_other_types_changes_nothing(suffix):
    mimetypes.add_type("application/x-from-the-registry", suffix)
    app = FastAPI()
    app.frontend("/", directory=EXPORT)
    reply = TestClient(BrowserRules(app)).get(next(EXPORT.rglob(f"*{suffix}")).relative_to(EXPORT).as_posix())
    assert (reply.status_code, reply.headers["content-type"].partition(";")[0]) == (200, TYPES[suffix])
