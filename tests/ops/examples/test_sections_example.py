import json

from formgrove.daemon.demo import SAMPLE_SITE, sample_crawl
from ops.examples.sections import main


def test_it_finds_the_samples_sections_and_places_new_pages(capsys, tmp_path):
    main()
    printed = capsys.readouterr().out
    labels = {line.split(": ", 1)[1] for line in printed.splitlines() if " pages: " in line}
    placed = [line.split(" -> ") for line in printed.splitlines() if " -> " in line]
    pairs = {(url.split("/")[3], path.split(" > ")[0]) for url, path in placed}
    assert len(pairs) == len(dict(pairs)) == len(set(dict(pairs).values()) & labels) > 1

    path = tmp_path / "site.jsonl"
    records = [record for record in sample_crawl() if SAMPLE_SITE in record["url"]]
    path.write_text("\r\n\r\n".join(map(json.dumps, records)), "utf-8-sig")
    main(str(path))
    assert capsys.readouterr().out == printed
