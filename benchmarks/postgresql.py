"""A private PostgreSQL server on a free loopback port, for tests and the reliability runs."""

import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psycopg

from benchmarks.server import free_port

# PostgreSQL refuses to run as root.
USER = "postgres" if os.geteuid() == 0 else None


def program(name):
    """Debian keeps the server's programs off the PATH."""
    return shutil.which(name) or max(
        Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default=None
    )


@dataclass
class PostgreSQL:
    folder: Path
    port: int
    password: str
    is_durable: bool

    def url(self, database):
        return f"postgresql://owner:{self.password}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        name = f"store_{secrets.token_hex(6)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k '' -c max_connections=200"
        options += "" if self.is_durable else " -c fsync=off"
        self.run("pg_ctl", "start", "-t", "600", "-l", "log", "-o", options)

    def crash(self):
        self.run("pg_ctl", "stop", "-m", "immediate")

    def run(self, name, *arguments):
        command = [program(name), "-D", "data", *arguments]
        subprocess.run(command, cwd=self.folder, user=USER, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def running_postgresql(parent=None, is_durable=True):
    with tempfile.TemporaryDirectory(prefix="postgresql-", dir=parent) as folder:
        server = PostgreSQL(Path(folder), free_port(), secrets.token_hex(12), is_durable)
        (server.folder / "password").write_text(server.password)
        if USER:
            shutil.chown(folder, USER)
        server.run(
            "initdb",
            "-U",
            "owner",
            "-E",
            "UTF8",
            "-A",
            "password",
            "--pwfile=password",
            "--no-sync",
        )
        server.start()
        try:
            yield server
        finally:
            with suppress(subprocess.CalledProcessError):
                server.crash()
