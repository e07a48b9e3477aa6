import csv
import io
import json
import sqlite3
from contextlib import closing

from tests.daemon_process import formgrove


def test_both_formats_hold_every_page_s_assignment(clustered):
    lines = formgrove("export", "--data", clustered.data).stdout.splitlines()
    pages = [json.loads(line) for line in lines]
    assert len(pages) == clustered.get("/v1/status")["pages"]
    assert pages == [clustered.get("/v1/pages", url=page["url"]) for page in pages]
    table = formgrove("export", "--data", clustered.data, "--format", "csv").stdout
    for row, page in zip(csv.DictReader(io.StringIO(table)), pages, strict=True):
        assert row.keys() == page.keys()
        assert (row["url"], row["domain"]) == (page["url"], str(page["domain"] or ""))
        assert row["searchable"] == json.dumps(page["searchable"])
        assert [int(id) for id in row["sections"].split()] == page["sections"]
        assert [int(id) for id in row["sources"].split()] == [s["id"] for s in page["sources"]]


def test_csv_keeps_crawled_text_from_being_a_formula_or_a_control_code(clustered, tmp_path):
    labels = ["=1+1", "\t@sum(1);-2", '+"a",\r\x1b[2Jb\x9b']
    with (
        closing(sqlite3.connect(clustered.data / "formgrove.db")) as original,
        closing(sqlite3.connect(tmp_path / "formgrove.db")) as copy,
    ):
        original.backup(copy)
        ids = [domain["id"] for domain in clustered.cluster_report["domains"]]
        copy.executemany("UPDATE domains SET label = ? WHERE id = ?", zip(labels, ids, strict=True))
        copy.commit()
    table = formgrove("export", "--data", tmp_path, "--format", "csv").stdout
    shown = {row["domain_label"] for row in csv.DictReader(io.StringIO(table, newline=""))}
    assert shown == {"", "'=1+1", "' @sum(1);'-2", '\'+"a",  [2Jb '}
    lines = formgrove("export", "--data", tmp_path).stdout
    assert {json.loads(line)["domain_label"] for line in lines.splitlines()} == {None, *labels}
    assert lines.replace("\n", "").isprintable()
