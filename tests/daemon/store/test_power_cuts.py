"""Power is cut at a chosen write, while a store is made, migrated or written.

CUTS in the environment sets how many writes of each are tried.
"""

import lzma
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

from formgrove.daemon.store.file.opening import STORE_FILE, open_for_writing
from formgrove.daemon.store.migrations import FORMAT_VERSION, format_of
from tests.daemon.power_cut import build_shim, cut_power
from tests.daemon.store.crawling import column
from tests.daemon.store.soundness import sound_urls

CUTS = int(os.environ.get("CUTS", 4))
FIRST_FORMAT = Path(__file__).parents[2] / "released" / "format_1.db.xz"
OPEN = """
import os, pathlib, sys
from formgrove.daemon.store.file.opening import open_for_writing
with open_for_writing(pathlib.Path(sys.argv[1])) as db:
"""


@pytest.fixture(scope="module")
def shim(tmp_path_factory):
    return build_shim(tmp_path_factory.mktemp("shim"))


def run(shim, folder, body="pass", **env):
    """Open the store in a process of its own. Return whether that was killed."""
    command = [sys.executable, "-c", f"{OPEN}    {body}", folder]
    status = subprocess.run(command, env=os.environ | shim | env).returncode
    assert status in (0, -9)
    return status == -9


@pytest.mark.parametrize(("syncing", "kept"), [("", [7]), ("PRAGMA synchronous = NORMAL", [])])
def test_a_commit_survives_only_because_it_is_synced(shim, tmp_path, syncing, kept):
    insert = "db.execute('INSERT INTO seen VALUES (7, 0)')"
    assert run(shim, tmp_path, f"db.execute('{syncing}'); {insert}; os.kill(os.getpid(), 9)")
    cut_power(tmp_path, random.Random(), share=1)
    with open_for_writing(tmp_path) as db:
        assert column(db, "SELECT digest FROM seen") == kept


@pytest.mark.timeout(700 + 5 * CUTS)
@pytest.mark.parametrize(("is_old", "writes"), [(False, 130), (True, 170)])
def test_a_cut_during_the_first_start_or_a_migration_loses_nothing(shim, tmp_path, is_old, writes):
    def prepared(name):
        (folder := tmp_path / str(name)).mkdir()
        if is_old:
            (folder / STORE_FILE).write_bytes(lzma.decompress(FIRST_FORMAT.read_bytes()))
        return folder

    with open_for_writing(prepared("uncut")):
        expected = sound_urls(tmp_path / "uncut")
    chance, dropped, kills = random.Random(1), 0, 0
    for number in range(CUTS):
        folder, last = prepared(number), chance.randint(1, writes)
        kills += run(shim, folder, DIE_AT_WRITE=str(last))
        dropped += cut_power(folder, chance, share=(1, 0.5, 0)[number % 3])
        with open_for_writing(folder) as db:
            assert format_of(db) == FORMAT_VERSION
        assert sound_urls(folder) == expected
    print(f"{kills} of {CUTS} were killed in a write, and {dropped} writes were dropped")
    assert kills > CUTS / 2 and dropped and bool(expected) == is_old
