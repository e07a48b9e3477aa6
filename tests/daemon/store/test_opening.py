import os
import re
import shutil
import sqlite3
from contextlib import closing

import pytest
from sqlite_utils import Database

from formgrove.daemon.errors import UserError
from formgrove.daemon.store.file import opening
from formgrove.daemon.store.file.opening import STORE_FILE, open_for_writing, open_snapshot
from formgrove.daemon.store.migrations import FORMAT_VERSION, MIGRATIONS, format_of, migrate
from formgrove.daemon.store.state import read_state
from tests.daemon.store.crawling import column, page, write

either_opener = pytest.mark.parametrize("opener", [open_for_writing, open_snapshot])


@pytest.fixture
def folder(tmp_path):
    with open_for_writing(tmp_path) as db:
        write(db, page("https://shop.example/", "Kept"))
    return tmp_path


def run_sql(folder, script):
    with closing(sqlite3.connect(folder / STORE_FILE)) as connection:
        connection.executescript(script)


def assert_refused_untouched(opener, folder, cause):
    before = (folder / STORE_FILE).read_bytes()
    with pytest.raises(UserError, match=cause), opener(folder):
        pass
    assert (folder / STORE_FILE).read_bytes() == before


def add_notes(db):
    db.execute("ALTER TABLE pages ADD COLUMN note TEXT")
    db.execute("UPDATE pages SET note = title")


def fail_half_way(db):
    db.execute("DELETE FROM pages")
    db.execute("CREATE TABLE half_done (id INTEGER)")
    db.execute("SELECT * FROM missing")


def test_a_store_states_its_format_and_syncs_each_commit(folder):
    with open_for_writing(folder) as db:
        assert (format_of(db), db.journal_mode) == (FORMAT_VERSION, "wal")
        assert column(db, "PRAGMA synchronous") == [2]


def test_a_new_step_runs_once_and_keeps_the_pages(folder):
    with open_for_writing(folder) as db:
        for _ in range(2):
            migrate(db, [*MIGRATIONS, add_notes])
        assert format_of(db) == FORMAT_VERSION + 1
        assert column(db, "SELECT note FROM pages") == ["Kept"]


def test_a_failed_step_is_rolled_back_and_the_one_before_it_kept(folder):
    with open_for_writing(folder) as db:
        with pytest.raises(sqlite3.OperationalError):
            migrate(db, [*MIGRATIONS, add_notes, fail_half_way])
        assert format_of(db) == FORMAT_VERSION + 1
        assert column(db, "SELECT note FROM pages") == ["Kept"]
        assert "half_done" not in db.table_names()


def test_a_failed_migration_is_one_line_and_the_store_still_opens(folder, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(opening, "migrate", lambda db: migrate(db, [*MIGRATIONS, fail_half_way]))
        assert_refused_untouched(open_for_writing, folder, "no such table: missing")
    with open_for_writing(folder) as db:
        assert read_state(db).pages == 1


@either_opener
def test_a_newer_store_is_refused(folder, opener):
    run_sql(folder, f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    assert_refused_untouched(opener, folder, "upgrade Formgrove")


@pytest.mark.parametrize("was_killed", [False, True])
def test_a_writer_changes_no_file_of_a_newer_store(folder, tmp_path_factory, was_killed):
    copy = tmp_path_factory.mktemp("newer")
    with closing(sqlite3.connect(folder / STORE_FILE)) as connection:
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
        if not was_killed:
            connection.close()
        shutil.copytree(folder, copy, dirs_exist_ok=True)
    (copy / "formgrove.lock").write_text("1")

    def files():
        """Any reader may write to the shared index, which holds no data."""
        return {p.name: p.read_bytes() for p in copy.iterdir() if not p.name.endswith("-shm")}

    before = files()
    assert (f"{STORE_FILE}-wal" in before) == was_killed
    assert_refused_untouched(open_for_writing, copy, "upgrade Formgrove")
    assert files() == before


@either_opener
@pytest.mark.parametrize(
    "script", ["CREATE TABLE pages (x)", "PRAGMA user_version = 1", "PRAGMA application_id = 7"]
)
def test_a_foreign_database_is_refused(tmp_path, opener, script):
    run_sql(tmp_path, script)
    assert_refused_untouched(opener, tmp_path, "another program's database")


@either_opener
def test_a_file_that_is_no_database_is_refused(tmp_path, opener):
    (tmp_path / STORE_FILE).write_text("url,html\n" * 100)
    assert_refused_untouched(opener, tmp_path, "not a database")


def test_a_store_in_use_names_its_writer_and_can_be_read(folder):
    with open_for_writing(folder):
        assert_refused_untouched(open_for_writing, folder, f"in use by process {os.getpid()};")
        with open_snapshot(folder) as db:
            assert read_state(db).pages == 1


def test_a_snapshot_does_not_see_later_writes(folder):
    with open_for_writing(folder) as db, open_snapshot(folder) as snapshot:
        write(db, page("https://shop.example/later"))
        assert (read_state(db).pages, read_state(snapshot).pages) == (2, 1)


def test_a_wrong_folder_is_named(folder):
    with pytest.raises(UserError, match="holds no store"), open_snapshot(folder / "typo"):
        pass
    with pytest.raises(UserError, match="data folder"), open_for_writing(folder / STORE_FILE):
        pass


@either_opener
@pytest.mark.parametrize("script", ["", "PRAGMA journal_mode = WAL"])
def test_an_empty_file_is_not_taken_for_a_new_store(tmp_path, opener, script):
    run_sql(tmp_path, script)
    assert_refused_untouched(opener, tmp_path, "is empty.*restore a backup, or delete the file")


def test_a_log_without_its_store_is_kept(tmp_path):
    (tmp_path / opening.LOG_FILE).write_text("pages")
    with pytest.raises(UserError, match="the log of a store"), open_for_writing(tmp_path):
        pass
    assert (tmp_path / opening.LOG_FILE).read_text() == "pages"


@either_opener
def test_too_old_an_sqlite_is_named(folder, opener, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    assert_refused_untouched(opener, folder, "needs 3.35 or later")


def test_a_new_store_has_the_schema_that_an_old_one_is_migrated_to(tmp_path):
    def schema_of(db):
        query = "SELECT type, name, sql FROM sqlite_schema WHERE sql NOT NULL"
        words = {
            (kind, name): re.findall(r"\w+|\S", re.sub("--.*", "", sql))
            for kind, name, sql in db.execute(query)
        }
        order = "SELECT tbl_name, name FROM sqlite_schema WHERE type = 'trigger' ORDER BY 1, rowid"
        return words, db.execute(order).fetchall()  # Triggers run in the order of their making.

    migrate(migrated := Database(memory=True))
    with open_for_writing(tmp_path) as new:
        assert schema_of(new) == schema_of(migrated)
