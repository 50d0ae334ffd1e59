"""A real PostgreSQL server on loopback, in a folder of its own."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg
from programs import Unusable, last_words, run


class Cluster:
    def __init__(self, port):
        self.port = port
        self.folder = Path(tempfile.mkdtemp(prefix="citewell-pg-"))
        self._user = "nobody" if os.name == "posix" and os.getuid() == 0 else None  # the server refuses to run as root

    def __enter__(self):
        try:
            if self._user:
                shutil.chown(self.folder, self._user)
            self._run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
            self.start()
        except (Unusable, OSError, LookupError) as exc:
            log = self.folder / "log"
            cause = last_words(log.read_text(errors="replace")) if log.exists() else exc
            shutil.rmtree(self.folder)
            raise Unusable(f"it does not start ({cause})") from exc
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c fsync=off"
        self._run("pg_ctl", "-w", "-l", self.folder / "log", "-o", f"{options} -c timezone=Asia/Tokyo", "start")

    def stop(self):
        """As a crash does."""
        self._run("pg_ctl", "-w", "-m", "immediate", "stop")

    def check_pgvector(self):
        url = self.new_database()
        try:
            execute(url, "CREATE EXTENSION vector")
        except psycopg.Error as exc:
            raise Unusable(f"it has no working pgvector ({str(exc).splitlines()[0]})") from exc
        ((version,),) = execute(url, "SELECT extversion FROM pg_extension WHERE extname = 'vector'")
        if [int(part) for part in version.split(".")[:2]] < [0, 8]:
            raise Unusable(f"its pgvector is {version}, and 0.8 is the oldest that works")

    def url(self, database="postgres", user="postgres"):
        return f"postgresql://{user}@127.0.0.1:{self.port}/{database}"

    def new_database(self, options=""):
        name = f"db_{uuid.uuid4().hex[:10]}"
        execute(self.url(), f"CREATE DATABASE {name} {options}")
        return self.url(name)

    def _run(self, program, *arguments):
        run(shutil.which(program), "-D", self.folder / "data", *arguments, user=self._user, cwd=self.folder)


@contextmanager
def bouncer(cluster, port):
    """PgBouncer before the cluster, with its default pooling and its default refusal of start-up options."""
    users, settings = cluster.folder / "users.txt", cluster.folder / "pgbouncer.ini"
    users.write_text('"postgres" ""\n')
    settings.write_text(
        f"[databases]\n* = host=127.0.0.1 port={cluster.port}\n[pgbouncer]\nlisten_addr = 127.0.0.1\n"
        f"listen_port = {port}\nunix_socket_dir =\nauth_type = trust\nauth_file = {users}\n"
    )
    with subprocess.Popen([shutil.which("pgbouncer"), "--quiet", settings], user=cluster._user) as process:
        try:
            while not _is_listening(port):
                assert process.poll() is None, "PgBouncer does not start"
                time.sleep(0.05)
            yield
        finally:
            process.kill()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def execute(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None
