"""What other users of the machine, and holders of a backup, can learn from the files."""

import lzma

from formgrove.daemon.queries.pages.dead_letters import dead_letter_detail
from formgrove.daemon.store.file.opening import open_snapshot
from tests.daemon.store.test_credentials import HAR_ENTRY, SECRET
from tests.daemon_process import formgrove
from tests.released.test_stores import HERE as RELEASED

BOX = "<form action=/find><input type=search name=q><button>Search</button></form>"


def contents(folder):
    return b"".join(path.read_bytes() for path in folder.glob("formgrove.db*"))


def is_private(folder):
    return not any(path.stat().st_mode & 0o077 for path in [folder, *folder.iterdir()])


def test_deleted_text_leaves_the_files_and_later_backups_which_are_private(daemon, tmp_path):
    def page(site, word):
        return {"url": f"https://{site}.example/", "html": f"<title>{word}</title>{BOX}"}

    daemon.post([page("a", "Zyxqolder"), page("b", "Zyxqsite"), page("c", "Zyxqkept")])
    daemon.post([page("a", "Zyxqnewer"), page("a", "Zyxqletter") | {"status": "odd"}])
    daemon.rebuild()
    assert b"zyxq" in contents(daemon.data)
    assert daemon.run("delete", "https://a.example/", "--site", "b.example").returncode == 0
    assert daemon.get("/v1/dead-letters")["total"] == 0
    assert formgrove("backup", tmp_path / "copy", "--data", daemon.data).returncode == 0
    for folder in daemon.data, tmp_path / "copy":
        left = contents(folder).lower()
        assert b"zyxqkept" in left and is_private(folder)
        assert not any(word in left for word in (b"qolder", b"qnewer", b"qsite"))


def test_a_rejected_entry_is_stored_without_its_credentials(daemon):
    [result] = daemon.post([HAR_ENTRY | {"startedDateTime": "01/02/2024"}])
    assert result["status"] == "rejected"
    letter = daemon.get("/v1/dead-letters/1")
    assert "tasty" in letter["record"] and SECRET not in str(letter)


def test_a_released_store_loses_its_letters_credentials_and_other_readers(tmp_path):
    store = tmp_path / "formgrove.db"
    store.write_bytes(lzma.decompress((RELEASED / "format_2.db.xz").read_bytes()))
    assert b"sesame-opens" in store.read_bytes()
    with open_snapshot(tmp_path) as db:
        assert dead_letter_detail(db, 2).record == '{"link": 7, "headers": {"Cookie": "***"}}'
    assert b"sesame" not in contents(tmp_path) and store.stat().st_mode & 0o777 == 0o600
