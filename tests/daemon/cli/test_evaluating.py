import json

import pytest
from click.testing import CliRunner

from formgrove.daemon.cli import main
from formgrove.daemon.demo import SAMPLE_SITE
from formgrove.daemon.store.file.opening import open_for_writing, open_snapshot
from tests.daemon.store.crawling import all_assignments, box, page, redirect, write
from tests.daemon_process import formgrove, json_lines

OLD, NEW = "https://a.example/old", "https://a.example/new"


@pytest.fixture
def evaluate(tmp_path):
    def evaluate(data, answers, *flags):
        path = tmp_path / "answers.jsonl"
        path.write_bytes(json_lines({"url": url, "label": label} for url, label in answers))
        return CliRunner().invoke(main, ["evaluate", str(path), "--data", str(data), *flags])

    return evaluate


@pytest.fixture
def own_answers(clustered):
    with open_snapshot(clustered.data) as db:
        return [(a.url, f"class {a.domain}") for a in all_assignments(db) if a.domain]


@pytest.fixture
def unbuilt(tmp_path):
    with open_for_writing(tmp_path / "store") as db:
        write(db, page(NEW, form=box()), redirect(OLD, NEW))
    return tmp_path / "store"


def test_a_store_agrees_with_itself_by_any_spelling_of_its_urls(clustered, own_answers, evaluate):
    respelt = [(url.replace("https:", "HTTP:") + "#top", label) for url, label in own_answers]
    done = evaluate(clustered.data, respelt + own_answers[:5], "--json")
    scores = json.loads(done.stdout)
    assert (scores["f"], scores["entropy"], done.stderr) == (1, 0, "")
    assert scores["answers"] == scores["matched"] == len(own_answers)
    assert [c["label"] for c in scores["classes"]] == [
        f"class {c['domain']}" for c in scores["classes"]
    ]


def test_missing_pages_lower_the_score_and_are_said(clustered, own_answers, tmp_path):
    rows = [("Page", "Topic"), own_answers[0], ("https://gone.example/", "lost")]
    (tmp_path / "answers.csv").write_text("\n".join(map(";".join, rows)))
    fields = ("--url-field", "page", "--label-field", "topic")
    done = formgrove("evaluate", tmp_path / "answers.csv", "--data", clustered.data, *fields)
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert {"F 0.500", "missing 1", "lost 1 0.000 0.000 0.000 -"} <= set(lines)
    assert "1 of 2 pages are missing" in done.stderr
    assert "https://gone.example/" in done.stderr


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ([(NEW, "a"), (OLD, "b")], "lines 1 and 2 give one page two labels, 'a' and 'b'"),
        ([("http://b.example", "a"), ("https://www.b.example/", "b")], "one page two labels"),
        ([("https://b.example/", "a")], "none of the pages"),
        ([(OLD, "a")], "no domains yet"),
    ],
)
def test_what_cannot_be_scored_is_an_error(unbuilt, evaluate, answers, message):
    done = evaluate(unbuilt, answers)
    assert (done.exit_code, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert message in done.stderr


def test_one_file_can_score_both_sections_and_domains(clustered, tmp_path):
    with open_snapshot(clustered.data) as db:
        rows = [{"url": a.url, "label": a.domain, "path": a.sections} for a in all_assignments(db)]
    (tmp_path / "answers").write_bytes(json_lines(rows))
    command = ["evaluate", str(tmp_path / "answers"), "--data", str(clustered.data)]
    scores = json.loads(CliRunner().invoke(main, [*command, "--json"]).stdout)
    [site] = scores["sections"]["sites"]
    assert (scores["f"], site["site"], site["f"]) == (1, SAMPLE_SITE, 1)
    assert site["sections"] == site["true_sections"] > 1
    done = CliRunner().invoke(main, command)
    assert done.stdout.splitlines()[-1].split()[:5] == ["mean", "-", "1.000", "1.000", "1.000"]
    assert "are left out" in done.stderr
    assert (
        "has 'trail'; check --path-field"
        in CliRunner().invoke(main, [*command, "--path-field", "trail"]).stderr
    )
