import stat
import subprocess

import pytest
from sqlalchemy import select

from counterpoise_service.database.backups import back_up, restore
from counterpoise_service.database.rows import Base
from counterpoise_service.database.startup import open_database
from counterpoise_service.errors import SetupError
from counterpoise_service.settings import Settings
from tests.fixtures.server import COMMAND, environment, running_server
from tests.service.support import eventually, predict


def contents(store):
    database = open_database(Settings(**store))
    with database.engine.connect() as connection:
        found = {
            table.name: sorted(map(repr, connection.execute(select(table))))
            for table in Base.metadata.sorted_tables
        }
    database.engine.dispose()
    return found


def db_command(store, *arguments):
    subprocess.run([*COMMAND, "db", *arguments], env=environment(**store), check=True)


@pytest.fixture(scope="module")
def backup(server, store, model, tmp_path_factory):
    """Taken while the server runs, and with what the database held then."""
    path = tmp_path_factory.mktemp("backups") / "it's 100% ?.db"
    for status in ("queued", "running"):
        eventually(lambda s=status: not server.http.get(f"/v1/jobs?status={s}").json()["total"])
    db_command(store, "backup", path)
    return path, contents(store)


def test_backup_is_one_private_file(backup):
    assert list(backup[0].parent.iterdir()) == [backup[0]]
    assert stat.S_IMODE(backup[0].stat().st_mode) == 0o600


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_backup_restores_every_row_into_either_database(backup, new_store, kind, server, new_rows):
    (path, rows), restored = backup, new_store(kind)

    db_command(restored, "restore", path)

    assert contents(restored) == rows
    with running_server(**restored, job_slots=0) as other:
        asked = "shared", new_rows.to_dicts()
        assert predict(other, *asked) == predict(server, *asked)


def test_nothing_is_overwritten(backup, store):
    with pytest.raises(SetupError, match="holds data already"):
        restore(Settings(**store), backup[0])
    with pytest.raises(SetupError, match="exists already"):
        back_up(Settings(**store), backup[0])


@pytest.mark.parametrize("share", [0, 0.0001, 0.6])
def test_backup_that_was_cut_short_is_refused(backup, new_store, tmp_path, share):
    whole = backup[0].read_bytes()
    (cut := tmp_path / "cut.db").write_bytes(whole[: int(share * len(whole))])

    with pytest.raises(SetupError, match="damaged"):
        restore(Settings(**new_store()), cut)


def test_missing_database_gives_no_empty_backup(new_store, tmp_path):
    with pytest.raises(SetupError, match="empty"):
        back_up(Settings(**new_store()), tmp_path / "backup.db")

    assert list(tmp_path.iterdir()) == []
