"""CSV, pages that a browser saved, and pages that came through a web archive."""

import csv
import io
import json
from email.message import EmailMessage

import pytest

from formgrove.streams import BadRecord, read_files, read_stream

URL, HTML = "https://kites.example/find", '<title>Kites; "ü"</title>\n<p>Deltas,\tboxes'


def read(data):
    return [*read_stream(io.BytesIO(data.encode() if isinstance(data, str) else data))]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("above", ["", "\ufeff", "My crawl\r\n\r\n", "sep=;\r\n"])
def test_csv_with_any_separator(separator, above):
    rows = [["URL", "HTML", "Status"], [URL, HTML, ""], [], [f"{URL}/gone", "", "404"]]
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    records = read(above + text.getvalue())
    assert [(r.url, r.html.decode(), r.status) for r in records] == [
        (URL, HTML, 200),
        (f"{URL}/gone", "", 404),
    ]


def test_a_csv_row_with_too_many_cells_costs_only_itself():
    bad, good = read(f"url,html\n{URL},<p>a,b\n{URL},<p>c\n")
    assert (bad.reason, good.html) == ("the row has 3 cells, and the header has 2", b"<p>c")


def test_mhtml_gives_its_first_page_in_its_own_charset():
    message = EmailMessage()
    message["From"], message["Date"] = "<Saved by Blink>", "Sat, 1 Mar 2025 00:00:00 +0000"
    for url, text in (URL, "<p>Змей"), (f"{URL}/frame", "<p>Advert"):
        headers = [f"Content-Location: {url}"]
        message.add_related(text, "html", "windows-1251", cte="base64", headers=headers)
    [page] = read(message.as_bytes())
    assert (page.url, page.html.decode().strip()) == (URL, "<p>Змей")
    assert (page.fetched_at, page.charset) == (1740787200, "windows-1251")
    assert isinstance(read("From: me\nSubject: kites\n\nHello")[0], BadRecord)


@pytest.mark.parametrize(
    "comment", [f"saved from url=(0026){URL} ", f"\n Page saved with SingleFile \n url: {URL} \n"]
)
def test_a_saved_page_names_its_address_and_its_parts_are_passed_over(tmp_path, comment):
    (tmp_path / "Kites.html").write_text(f"<!DOCTYPE html>\n<!-- {comment}--><html>{HTML}")
    (tmp_path / "Kites_files").mkdir()
    (tmp_path / "Kites_files" / "frame.html").write_text("<p>Advert")
    assert [record.url for record in read_files([tmp_path])] == [URL]


def test_an_archived_page_belongs_to_its_site_and_date_but_an_archives_error_does_not():
    prefix = "/all/20250301000000mp_/"
    record = {"url": f"https://archive.example{prefix}{URL}", "html": f'<a href="{prefix}{URL}">'}
    [page] = read(json.dumps(record))
    assert (page.url, page.html.decode(), page.fetched_at) == (URL, f'<a href="{URL}">', 1740787200)
    assert read(json.dumps(record | {"status": 404}))[0].url == record["url"]
