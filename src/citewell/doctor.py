"""Checks the store, the models, keys and services, and says how to mend each."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import numpy as np

from citewell import remedies
from citewell.assembly import Services, unused_key_hint
from citewell.confidence.thresholds import OUTDATED
from citewell.domain import Finding
from citewell.engine import Engine
from citewell.errors import CitewellError
from citewell.language.words import counted
from citewell.models.encoder import Encoder
from citewell.services.greeting import greet
from citewell.store.database import Database
from citewell.store.shelf import collection_sizes, current_revision


def examine(engine: Engine, *, download: bool) -> list[Finding]:
    """Connects only to the services that the settings name, and with `download` for the missing models."""
    used = {role: each for role, each in engine.models.encoders.items() if each in engine.encoders_for_asking()}
    return [
        *_store(engine.database, engine.embedder_name),
        *_calibration(engine),
        *(_model(role, encoder, download) for role, encoder in used.items()),
        *_services(engine.services, unused_key_hint(engine.settings)),
    ]


def _failed(name: str, error: CitewellError) -> Finding:
    """Every error's last sentence is its fix."""
    cause, _, fix = str(error).rpartition(". ")
    return Finding(name=name, status="failed", detail=cause, fix=fix)


def _store(database: Database, embedder: str) -> Iterator[Finding]:
    try:
        findings, sizes = database.examine(), collection_sizes(database)
    except CitewellError as exc:
        yield _failed("store", exc)
        return
    yield from findings
    if not sizes:
        yield Finding(name="collections", status="note", detail="none yet", fix="Run: citewell ingest FOLDER")
    for collection, size in sizes.items():
        try:
            with database.read() as connection:
                current_revision(connection, collection, embedder)
            yield Finding(name="collection", status="ok", detail=f"{collection}: {counted(size, 'document')}")
        except CitewellError as exc:
            yield _failed("collection", exc)


def _calibration(engine: Engine) -> Iterator[Finding]:
    with suppress(CitewellError):  # the store's own finding says why
        own, has_other = engine.calibrations.stamp()
        if has_other and not own:
            yield Finding(name="calibration", status="note", detail=OUTDATED, fix=remedies.CALIBRATE_AGAIN())


def _model(role: str, encoder: Encoder, download: bool) -> Finding:
    source = encoder.source
    if not (source.ready or download):
        fix = "It is fetched on first use. To fetch it now, run: citewell doctor --download"
        return Finding(name=role, status="note", detail=f"{source.name} is not on this machine yet", fix=fix)
    try:
        output = encoder.run([encoder.encode("Does it run?", "It runs.")])[0]
    except CitewellError as exc:
        return _failed(role, exc)
    if not np.isfinite(output).all():
        fix = f"Delete {source.folder} and it will be made again."
        return Finding(name=role, status="failed", detail=f"{source.name} gives invalid numbers", fix=fix)
    return Finding(name=role, status="ok", detail=source.name)


def _services(services: Services, key_hint: str | None) -> list[Finding]:
    """Tries each service that the settings name, with words of its own and none of the user's."""
    findings = [_tried("chat model", chat.model, partial(greet, chat)) for chat in services.chat_models]
    if services.embedder:
        findings.append(_tried("embeddings", services.embedder.model, partial(services.embedder.embed_query, "Hello")))
    if services.web:
        findings.append(_tried("web search", services.web.endpoint.name, partial(services.web.search, "weather")))
    if services.tracer.is_on:
        detail = "LangSmith tracing is on, so questions and passages leave this machine"
        keyed = _tried("tracing", "", services.tracer.endpoint.checked_key)
        note = Finding(name="tracing", status="note", detail=detail, fix="To stop it, set LANGSMITH_TRACING=false.")
        findings.append(note if keyed.status == "ok" else keyed)
    findings = findings or [Finding(name="services", status="ok", detail="none in use; no text leaves this machine")]
    if key_hint:
        detail, _, fix = key_hint.rpartition(". ")
        findings.append(Finding(name="keys", status="note", detail=detail, fix=fix))
    return findings


def _tried(name: str, service: object, call: Callable[[], object]) -> Finding:
    try:
        call()
    except CitewellError as exc:
        return _failed(name, exc)
    return Finding(name=name, status="ok", detail=str(service))
