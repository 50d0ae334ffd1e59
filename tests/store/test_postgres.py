"""What is particular to PostgreSQL: its address, its set-up and its index at size."""

import sys
import time

import numpy as np
import pytest
import sqlalchemy as sa
from conftest import Worker, cli, free_port
from postgres import bouncer, execute
from programs import require

from citewell import Citewell, CitewellError
from citewell.store.finder import Entry, Scope
from citewell.store.postgres import keywords, vectors
from citewell.store.postgres.address import Address


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("mysql://me:hunter2@127.0.0.1/db", "names no store"),
        ("hunter2", "names no store"),
        ("postgresql://me:p@hunter2@127.0.0.1/db", "%40"),
        ("postgresql://me:p/hunter2@127.0.0.1/db", "%2F"),
        ("postgresql://me:%hunter2@127.0.0.1/db", "%25"),
    ],
)
def test_a_bad_address_is_explained_without_its_password(monkeypatch, url, cause):
    monkeypatch.setenv("CITEWELL_DATABASE_URL", url)
    done = cli("docs")
    assert (done.exit_code, cause in done.stderr, "hunter2" in done.output) == (2, True, False)


@pytest.mark.slow
def test_a_server_that_is_down_is_an_error_and_no_refusal(monkeypatch, home):
    monkeypatch.setenv("CITEWELL_DATABASE_URL", f"postgres://me:hunter2@127.0.0.1:{free_port()}/db")
    done = cli("ask", "How long is the notice period?")
    assert (done.exit_code, "hunter2" in done.output, home.exists()) == (1, False, False)
    assert "Check that the server runs" in done.stderr


def test_another_programs_variable_is_ignored(monkeypatch, home):
    monkeypatch.setenv("DATABASE_URL", f"postgresql://127.0.0.1:{free_port()}/db")
    assert (cli("docs").exit_code, (home / "citewell.db").exists()) == (0, True)


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "citewell.store.postgres.database", None)
    with pytest.raises(CitewellError, match=r"\[postgres\]"):
        Citewell(database_url=f"postgresql://127.0.0.1:{free_port()}/db")


def test_it_keeps_clear_of_another_programs_tables(postgres, write):
    execute(postgres, "CREATE TABLE documents (x int); CREATE TABLE alembic_version AS SELECT 'ab12' AS version_num")
    second = postgres.replace("postgresql:", "postgresql+psycopg:") + "?options=-csearch_path%3Dstaging"
    with Citewell() as first, Citewell(database_url=second) as staging:
        first.ingest(write({"a.txt": "Refunds take 14 days."}))
        assert (len(first.search("refunds")), staging.documents()) == (1, [])
    assert execute(postgres, "SELECT * FROM alembic_version") == [("ab12",)]


@pytest.mark.parametrize(
    ("options", "schema", "left"),
    [
        ("-csearch_path%3Dstaging", "staging", None),
        ("--search-path%3Dstaging,%5C%20public", "staging", None),
        ("-c%20search_path%3Dstaging%20-c%20work_mem%3D8MB", "staging", "-c work_mem=8MB"),
        ("-cwork_mem%3D8MB", "citewell", "-cwork_mem=8MB"),
    ],
)
def test_the_schema_is_taken_out_of_the_options(options, schema, left):
    address = Address.of(f"postgresql://127.0.0.1/db?options={options}")
    assert (address.schema, address.arguments.get("options")) == (schema, left)


@pytest.mark.parametrize("query", ["", "?options=-csearch_path%3Dstaging"])
def test_a_store_and_its_worker_work_through_a_default_pgbouncer(cluster, postgres, write, monkeypatch, query):
    require("pgbouncer")
    with bouncer(cluster, port := free_port()):
        monkeypatch.setenv("CITEWELL_DATABASE_URL", postgres.replace(f":{cluster.port}/", f":{port}/") + query)
        with Citewell() as cw:
            cw.ingest(write({"a.txt": "Refunds take 14 days."}))
            assert len(cw.search("money back")) == 1
            with Worker() as worker:
                deadline = time.monotonic() + 120
                while not cw._engine.database.live_workers():
                    assert time.monotonic() < deadline, worker.log.read_text()
                    time.sleep(0.1)
            cw.remove("a.txt", purge=True)
    assert execute(postgres, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'") == []


def test_the_index_is_built_by_one_process_where_shared_memory_is_short(postgres, cw):
    """The trigger fails a build that may be parallel, with the error of a server whose /dev/shm is too small."""
    execute(
        postgres,
        """CREATE FUNCTION short() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN
        IF current_query() ~ 'USING hnsw' AND current_setting('max_parallel_maintenance_workers') <> '0' THEN
            RAISE disk_full USING MESSAGE = 'could not resize shared memory segment';
        END IF; END $$;
        CREATE EVENT TRIGGER short ON ddl_command_start EXECUTE FUNCTION short()""",
    )
    with cw._engine.database.write() as connection:
        cw._engine.index.finder.rebuild(connection, [[Entry(1, 1, "word", np.ones(16, np.float32))]])
    assert execute(postgres, "SELECT count(*) FROM pg_indexes WHERE indexdef ~ 'hnsw'") == [(1,)]


def test_a_plain_user_is_told_what_to_ask_for_and_then_needs_no_more(cluster, write):
    execute(cluster.url(), "CREATE USER plain")
    admin = cluster.new_database("OWNER plain")
    with Citewell(database_url=admin.replace("postgres@", "plain@")) as cw:
        with pytest.raises(CitewellError, match="CREATE EXTENSION vector"):
            cw.documents()
        execute(admin, "CREATE SCHEMA more; GRANT USAGE ON SCHEMA more TO plain; CREATE EXTENSION vector SCHEMA more")
    with Citewell(database_url=admin.replace("postgres@", "plain@")) as cw:
        cw.ingest(write({"a.txt": "Refunds take 14 days."}))
        assert len(cw.search("money back")) == 1


def test_a_search_that_a_rebuild_overtook_is_an_error(postgres, knowing):
    cw = knowing({"a.txt": "Refunds take 14 days."})
    with cw._engine.index.snapshot() as snapshot, pytest.raises(CitewellError, match="being rebuilt"):
        cw.reindex()
        snapshot.by_keywords("refunds", 5)


def test_a_removal_leaves_none_of_its_words(postgres, knowing):
    cw = knowing({"a.txt": "The password is zanzibar.", "door.txt": "The door."})
    cw.remove("a.txt", purge=True)
    (counts,) = execute(postgres, "SELECT tablename FROM pg_tables WHERE tablename LIKE 'counts%'")[0]
    assert dict(execute(postgres, f"SELECT * FROM citewell.{counts}")) == {
        "the": 1,
        "door": 1,
        "#passages": 1,
        "#length": 3,
    }


@pytest.fixture
def large(postgres, cw, monkeypatch):
    """3,000 passages in 100 documents, with the thresholds lowered so that the indexes are used."""
    monkeypatch.setattr(vectors, "_SCANNED_EXACTLY", 10)
    monkeypatch.setattr(keywords, "_CANDIDATES", 50)
    points = np.random.default_rng(0).normal(size=(3000, 16)).astype(np.float32)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    texts = [f"common {'red' * (n % 7 == 0)} {'blue' * (n % 11 == 0)} {'rare' * (n == 2999)}" for n in range(3000)]
    with cw._engine.database.write() as connection:
        cw._engine.index.finder.rebuild(connection, [[Entry(n, n % 100, texts[n], points[n]) for n in range(3000)]])
    with cw._engine.database.read() as connection:
        yield cw._engine.index.finder, connection, points


@pytest.mark.parametrize(("chosen", "limit"), [(None, 10), (None, 400), ([7], 20), ([*range(50)], 300)])
def test_the_vector_index_gives_as_many_rows_as_are_asked_for(large, chosen, limit):
    finder, connection, points = large
    connection.exec_driver_sql("SET LOCAL enable_sort = off")  # at this size, the planner would rather scan
    found = finder.by_vector(connection, Scope("", sa.select(1), chosen), points[0], limit)
    exact = [n for n in np.argsort(-points @ points[0]) if not chosen or n % 100 in chosen][:limit]
    assert len(found) == limit
    assert len(set(found) & set(exact)) >= 0.95 * limit


def test_common_words_still_find_the_passages_that_have_them_all(large):
    finder, connection, _ = large
    found = finder.by_keywords(connection, Scope("", sa.select(1), None), "common red blue rare", 30)
    assert found[0] == 2999
    assert len(set(found)) == 30
    assert all(n % 77 == 0 for n in found[1:])
