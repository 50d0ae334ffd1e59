"""Checks the store, the models, keys and services, and says how to mend each."""

import os
import shutil
from collections.abc import Iterator

import numpy as np

from citewell.domain import Finding
from citewell.english import counted
from citewell.errors import CitewellError
from citewell.models.encoder import Encoder
from citewell.models.local import LocalModels
from citewell.store import sqlite
from citewell.store.database import Database
from citewell.store.shelf import collection_sizes, current_revision

_LOW_DISK_BYTES = 200_000_000
_KEYS = "GROQ_API_KEY", "OPENAI_API_KEY", "TAVILY_API_KEY"
_TRACING = "LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING", "LANGCHAIN_TRACING_V2"


def examine(database: Database, models: LocalModels, *, download: bool) -> list[Finding]:
    """Opens no connection, unless `download` asks for the missing models."""
    embedder = models.embedder.encoder.source.identity
    return [
        *_store(database, embedder),
        *(_model(role, encoder, download) for role, encoder in models.encoders.items()),
        _keys(),
        _services(),
    ]


def _failed(name: str, error: CitewellError) -> Finding:
    """Every error's last sentence is its fix."""
    cause, _, fix = str(error).rpartition(". ")
    return Finding(name=name, status="failed", detail=cause, fix=fix)


def _store(database: Database, embedder: str) -> Iterator[Finding]:
    try:
        with database.write() as connection:
            damage = sqlite.find_damage(connection)
        sizes = collection_sizes(database)
    except CitewellError as exc:
        yield _failed("store", exc)
        return
    if damage:
        fix = "Restore a backup, or move the file away and ingest again."
        yield Finding(name="store", status="failed", detail=f"{database.path} is damaged: {damage}", fix=fix)
        return
    yield Finding(name="store", status="ok", detail=str(database.path))
    if (free := shutil.disk_usage(database.home).free) < _LOW_DISK_BYTES:
        fix = "Free some space, or set CITEWELL_HOME to a folder on another disk."
        yield Finding(name="disk", status="note", detail=f"only {free / 1e6:.0f} MB free", fix=fix)
    if not sizes:
        yield Finding(name="collections", status="note", detail="none yet", fix="Run: citewell ingest FOLDER")
    for collection, size in sizes.items():
        try:
            with database.read() as connection:
                current_revision(connection, collection, embedder)
            yield Finding(name="collection", status="ok", detail=f"{collection}: {counted(size, 'document')}")
        except CitewellError as exc:
            yield _failed("collection", exc)


def _model(role: str, encoder: Encoder, download: bool) -> Finding:
    source = encoder.source
    if not (source.ready or download):
        fix = "It is fetched on first use. To fetch it now, run: citewell doctor --download"
        return Finding(name=role, status="note", detail=f"{source.name} is not on this machine yet", fix=fix)
    try:
        output = encoder.run([encoder.tokenizer.encode("Does it run?", "It runs.")])[0]
    except CitewellError as exc:
        return _failed(role, exc)
    if not np.isfinite(output).all():
        fix = f"Delete {source.folder} and it will be made again."
        return Finding(name=role, status="failed", detail=f"{source.name} gives invalid numbers", fix=fix)
    return Finding(name=role, status="ok", detail=source.name)


def _keys() -> Finding:
    unused = ", ".join(name for name in _KEYS if os.environ.get(name))
    return Finding(name="keys", status="ok", detail="none needed" + (f"; set but unused: {unused}" if unused else ""))


def _services() -> Finding:
    if tracing := [name for name in _TRACING if os.environ.get(name, "").lower() == "true"]:
        detail = "LangSmith tracing is on, so questions and passages leave this machine"
        return Finding(name="services", status="note", detail=detail, fix=f"To stop it, unset {', '.join(tracing)}.")
    return Finding(name="services", status="ok", detail="none in use; no text leaves this machine")
