"""Export and import. An export is a SQLite store of one collection, without its search index."""

import re
import shutil
import sqlite3
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date
from itertools import count
from pathlib import Path

import sqlalchemy as sa

from citewell.domain import TransferReport
from citewell.errors import StoreError, UsageError
from citewell.language.words import counted
from citewell.store.copying import Copy, counts_of, holds_collection, summary_of
from citewell.store.database import FORMAT, Database
from citewell.store.folders import moved_to
from citewell.store.removal import no_such_collection
from citewell.store.shelf import entries_of
from citewell.store.sqlite.database import SqliteDatabase
from citewell.store.tables import collections, documents, folders, metadata, unread

_mark = sa.Table("export", sa.MetaData(), sa.Column("collection", sa.Text, nullable=False))
# What no ingest of the user's files brings back, by columns that every format has.
_WORK = (
    "SELECT id FROM history",
    "SELECT key, answer FROM approvals",
    "SELECT key, is_right, correction FROM reviews WHERE is_right IS NOT NULL",
    "SELECT setup, ladders FROM calibrations",
    "SELECT id FROM jobs WHERE kind = 'questionnaire'",
    "SELECT job_id, position, edit FROM job_rows WHERE edit != 'null'",
    "SELECT hash FROM documents JOIN contents ON contents.id = content_id WHERE path LIKE 'uploads/%'",
)


def export_collection(store: Database, name: str, path: Path) -> TransferReport:
    """It reads one snapshot, so the store may be in use. An earlier export is replaced only by a whole one."""
    if path.is_dir():
        path /= f"{name}.citewell"
    if path.exists() and path.stat().st_size and _header(path) is None:
        raise UsageError(f"{path} exists, and is no export. Give another name.")
    with store.read() as source, _scratch(path.parent) as folder:
        if not holds_collection(source, name):
            raise no_such_collection(store, name)
        with closing(SqliteDatabase(draft := folder / "export.db")) as export, export.write() as target:
            warnings = Copy(source, name, target, name).everything()
            _mark.create(target)
            target.execute(_mark.insert().values(collection=name))
            counts = counts_of(target, name)
        with closing(sqlite3.connect(draft)) as connection:
            connection.execute("PRAGMA journal_mode=DELETE")  # so that it is one file, and opens on a read-only disk
        draft.chmod(0o600)
        if path.exists() and path.stat().st_size and not _supersedes(draft, path):
            stems = (f"{path.stem}.before-{date.today()}-{number}" for number in count(1))
            kept = path.rename(next(each for each in map(path.with_stem, stems) if not each.exists()))
            warnings.append(
                f"{path} held another collection, or work that this one lacks. It is kept as {kept}."
                " Delete that if it holds text that you have purged."
            )
        draft.replace(path)
    return TransferReport(collection=name, path=str(path), **counts, warnings=warnings)


def _supersedes(new: Path, old: Path) -> bool:
    """Whether `old` is an earlier export of the same collection. Two stores may each have one of that name."""
    try:
        with closing(_read_only(new)) as ours, closing(_read_only(old)) as theirs:
            (name, old_name), (files, old_files), *work = (
                [set(each.execute(query)) for each in (ours, theirs)]
                for query in ("SELECT collection FROM export", "SELECT path FROM documents", *_WORK)
            )
    except sqlite3.Error:
        return False
    is_same = name == old_name and (any(before for _, before in work) or not old_files or bool(files & old_files))
    return is_same and all(now >= before for now, before in work)


def import_collection(
    path: Path, store: Database, name: str | None, embedder: str, folder: Path | None, *, replace: bool
) -> TransferReport:
    if folder and not folder.is_dir():
        raise UsageError(f"There is no folder {folder}. Name the one that holds the collection's documents.")
    with _opened(path) as (source, exported), store.write() as target:
        finder, warnings = store.finder(name := name or exported), []
        if holds_collection(target, name):
            if not replace:
                raise UsageError(
                    f"The store already has a collection '{name}'. Give another --collection, or add --replace to put "
                    "the export in its place, history included."
                )
            warnings.append(f"It took the place of {summary_of(target, name)}.")
            finder.clear(target)
        warnings += Copy(source, exported, target, name).everything()
        warnings += _point_at(folder, target, name) if folder else []
        target.execute(collections.update().filter_by(name=name).values(revision=uuid.uuid4().hex))
        finder.rebuild(target, entries_of(target, name))
        if (used := target.scalar(sa.select(collections.c.embedder).filter_by(name=name))) not in (None, embedder):
            reindex = f'citewell ingest --reindex --collection "{name}"'
            warnings.append(f"It was indexed with {used}. Set CITEWELL_EMBEDDER to that, or run: {reindex}")
        return TransferReport(collection=name, path=str(path), **counts_of(target, name), warnings=warnings)


def _point_at(folder: Path, connection: sa.Connection, name: str) -> list[str]:
    """A document is known by its path. The next ingest compares each file with its stored copy."""
    absent, roots = 0, set()
    for row in connection.execute(sa.select(*documents.c["id", "source", "path"]).filter_by(collection=name)).all():
        if ".." not in (file := folder / row.source).parts and file.is_relative_to(folder) and file.is_file():
            connection.execute(documents.update().filter_by(id=row.id).values(path=str(file), stamp=""))
            roots.add(row.path[: -len(row.source) - 1])
        else:
            absent += 1
    remembered = connection.execute(sa.select(folders).filter_by(collection=name)).all()
    moved = {(moved_to(row.path, root, str(folder)), row.origin): row for root in roots for row in remembered}
    for (path, origin), row in moved.items():
        if path:
            mine = folders.delete().filter_by(collection=name, origin=origin)
            connection.execute(mine.where(folders.c.path.in_([row.path, path])))
            connection.execute(folders.insert().values(row._asdict() | {"path": path, "identity": ""}))
    connection.execute(unread.delete().filter_by(collection=name))
    return [f"Not in {folder}, and so kept as it was: {counted(absent, 'document')}."] if absent else []


@contextmanager
def _opened(path: Path) -> Iterator[tuple[sa.Connection, str]]:
    """The file is never changed. One from an earlier release is migrated in a copy."""
    if not path.is_file():
        raise UsageError(f"There is no file {path}. Name one that citewell export wrote.")
    if (header := _header(path)) is None:
        raise StoreError(
            f"{path} is no export of citewell, or it is damaged. If it is a store, run citewell export on it first."
        )
    name, version = header
    if version > FORMAT:
        raise StoreError(f"{path} was written by a newer citewell. Upgrade citewell to import it.")
    with _scratch(None) as folder:
        current = path if version == FORMAT else Path(shutil.copyfile(path, folder / "export.db"))
        with closing(SqliteDatabase(current)) as export, export.read() as connection:
            is_whole = set(metadata.tables) <= set(sa.inspect(connection).get_table_names())
            if not is_whole or connection.exec_driver_sql("PRAGMA quick_check(1)").scalar_one() != "ok":
                raise StoreError(f"{path} is damaged. Nothing was imported. Use another copy.")
            yield connection, name


def _header(path: Path) -> tuple[str, str] | None:
    """An export's collection and format."""
    try:
        with closing(_read_only(path)) as connection:
            row = connection.execute("SELECT collection, version_num FROM export, alembic_version").fetchone()
    except sqlite3.Error:
        return None
    return row and (str(row[0]), str(row[1]))


def _read_only(path: Path) -> sqlite3.Connection:
    # SQLite takes no host, so that of a Windows share becomes a part of the path.
    uri = re.sub(r"^file://(?!/)", "file:////", path.resolve().as_uri())
    return sqlite3.connect(f"{uri}?immutable=1", uri=True)


@contextmanager
def _scratch(parent: Path | None) -> Iterator[Path]:
    try:
        if parent:
            parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".citewell-", dir=parent) as folder:
            yield Path(folder)
    except OSError as exc:
        where = parent or tempfile.gettempdir()
        raise StoreError(f"Cannot write in {where} ({exc.strerror}). Check that it is writable and has space.") from exc
