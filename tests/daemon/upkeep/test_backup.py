import threading
from itertools import count

import pytest

from formgrove.daemon.errors import UserError
from formgrove.daemon.store.file.opening import open_for_writing
from formgrove.daemon.upkeep.backup import back_up
from tests.daemon.store.crawling import box, make_damaged_store, page, write
from tests.daemon.store.soundness import sound_urls


def test_copies_taken_during_writes_hold_whole_transactions(tmp_path):
    done, written = threading.Event(), threading.Semaphore(0)

    def keep_writing(db):
        for batch in count():
            write(db, *(page(f"https://s{batch}.example/{n}", form=box()) for n in range(5)))
            written.release()
            if done.is_set():
                return

    with open_for_writing(tmp_path / "store") as db:
        writer = threading.Thread(target=keep_writing, args=[db])
        writer.start()
        try:
            for copy in range(5):
                assert written.acquire(timeout=30)
                back_up(tmp_path / "store", tmp_path / "backups" / str(copy))
        finally:
            done.set()
            writer.join()
    assert len(list((tmp_path / "backups").iterdir())) == 5
    for copy in range(5):
        pages = len(sound_urls(tmp_path / "backups" / str(copy)))
        assert pages % 5 == 0 and pages > 5 * copy


def test_a_damaged_store_makes_no_backup(tmp_path):
    store = tmp_path / "store"
    make_damaged_store(store, "pages")
    with pytest.raises(UserError, match="no backup was made"):
        back_up(store, tmp_path / "copy")
    assert list(tmp_path.iterdir()) == [store]
