import json

from formgrove.daemon.demo import sample_crawl, sample_topics
from ops.examples.domains import main


def test_it_finds_the_samples_topics_and_places_new_sources(capsys, tmp_path):
    main()
    printed = capsys.readouterr().out
    labels = [line.split(": ")[1] for line in printed.splitlines() if " sources: " in line]
    placed = [line.split(" -> ") for line in printed.splitlines() if " -> " in line]
    topics = sample_topics()
    pairs = {(topics[url], label) for url, label in placed if url in topics}
    assert len(set(labels)) == len(set(topics.values()))
    assert len(pairs) == len(dict(pairs)) == len(set(dict(pairs).values()) & set(labels)) > 1

    path = tmp_path / "crawl.jsonl"
    path.write_text("\r\n\r\n".join(map(json.dumps, sample_crawl())), "utf-8-sig")
    main(str(path))
    assert capsys.readouterr().out == printed
