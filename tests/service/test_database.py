import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import delete, text, update

import counterpoise_migrations
import counterpoise_service.app  # noqa: F401  (declares every table)
from counterpoise_service.api.paging import page
from counterpoise_service.database.rows import Base, newest_first
from counterpoise_service.database.startup import open_database
from counterpoise_service.datasets.reading import StoredDataset
from counterpoise_service.errors import NotFoundError, SetupError
from counterpoise_service.models.lookup import find_model
from counterpoise_service.models.orm import ModelRow
from counterpoise_service.schemas import Paging
from counterpoise_service.settings import Settings


def test_migrations_make_the_declared_tables_even_when_started_together(new_store):
    settings = Settings(**new_store())

    with ThreadPoolExecutor(3) as pool:
        database, *_ = pool.map(open_database, [settings] * 3)

    with database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_listed_revisions_are_those_on_disk():
    scripts = ScriptDirectory(counterpoise_migrations.__path__[0]).walk_revisions()

    assert tuple(script.revision for script in scripts)[::-1] == counterpoise_migrations.REVISIONS


def test_database_of_a_newer_release_is_refused(new_store):
    settings = Settings(**new_store())
    with open_database(settings).write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))

    with pytest.raises(SetupError, match="newer release"):
        open_database(settings)


def test_default_store_is_private_to_its_owner(tmp_path):
    open_database(Settings(data_dir=tmp_path / "new", database_url=None))

    paths = [tmp_path / "new", *(tmp_path / "new").glob("counterpoise.db*")]
    assert len(paths) > 1
    assert not any(stat.S_IMODE(path.stat().st_mode) & 0o077 for path in paths)


def test_project_neither_sees_nor_changes_anothers_rows(database, dataset_id, model):
    other = database.of("other")

    with other.write() as session:
        assert page(session, newest_first(ModelRow), Paging(), str).total == 0
        assert session.execute(update(ModelRow).values(name="taken")).rowcount == 0
        assert session.execute(delete(ModelRow)).rowcount == 0
        for reference in (model["id"], "shared"):
            with pytest.raises(NotFoundError):
                find_model(session, reference)
    with pytest.raises(NotFoundError):
        StoredDataset(other, dataset_id)
    with database.of("default").read() as session:
        assert find_model(session, "shared").id == model["id"]
