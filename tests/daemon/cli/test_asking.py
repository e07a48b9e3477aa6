import json

import pytest

from formgrove.daemon.demo import SAMPLE_SITE, sample_topics
from tests.daemon_process import formgrove

URL = next(iter(sample_topics()))


@pytest.mark.parametrize(
    ("command", "route"),
    [
        (["status"], "/v1/status"),
        (["domains"], "/v1/domains"),
        (["sites"], "/v1/sites"),
        (["lookup", URL], f"/v1/pages?url={URL}"),
        (["tree", f"https://www.{SAMPLE_SITE}/a/page"], f"/v1/sites/{SAMPLE_SITE}/tree"),
    ],
)
def test_json_is_the_route_s_answer_from_daemon_and_store_alike(clustered, command, route):
    for target in (["--url", clustered.url], ["--data", clustered.data]):
        assert json.loads(formgrove(*command, *target, "--json").stdout) == clustered.get(route)


def test_tables_show_the_same_facts(clustered):
    pages = clustered.get("/v1/status")["pages"]
    assert clustered.run("status").stdout.split()[:2] == ["pages", f"{pages:,}"]
    rows = clustered.run("domains").stdout.splitlines()[1:]
    for row, domain in zip(rows, clustered.get("/v1/domains")["domains"], strict=True):
        assert row.split()[:2] == [str(domain["id"]), str(domain["size"])]
        assert domain["label"] in row
    assert (
        clustered.get("/v1/pages", url=URL)["domain_label"] in clustered.run("lookup", URL).stdout
    )


def test_tree_and_lookup_name_sections(clustered):
    sections = clustered.get(f"/v1/sites/{SAMPLE_SITE}/tree")["sections"]
    drawn = clustered.run("tree", SAMPLE_SITE, "--depth", 1).stdout.splitlines()[1:]
    drawn = [line for line in drawn if "── " in line]
    for line, section in zip(drawn, sections, strict=True):
        assert line.endswith(f"── {section['label']} ({section['size']} pages, id {section['id']})")
    assert sections[0]["label"] in clustered.run("lookup", sections[0]["front_page"]).stdout


def test_a_terminal_that_lacks_a_character_gets_a_stand_in(clustered):
    done = clustered.run("tree", SAMPLE_SITE, env={"PYTHONIOENCODING": "latin-1"})
    assert done.returncode == 0 and "??? " in done.stdout


def test_quick_commands_import_nothing_heavy(clustered):
    lookups = [["lookup", URL, "--url", clustered.url], ["lookup", URL, "--data", clustered.data]]
    for command in (["--help"], *lookups):
        done = formgrove(*command, env={"PYTHONPROFILEIMPORTTIME": "1"})
        loaded = {line.split("|")[-1].strip().split(".")[0] for line in done.stderr.splitlines()}
        assert done.returncode == 0 and "click" in loaded
        assert not loaded & {"sklearn", "faust", "dask", "distributed"}


def test_a_section_lists_its_pages_and_the_tree_shows_details_on_request(clustered):
    top = clustered.get(f"/v1/sites/{SAMPLE_SITE}/tree", depth=1)["sections"][0]
    assert top["children"] == []
    drawn = clustered.run("tree", SAMPLE_SITE, "--patterns", "--front-pages").stdout
    assert f"pattern: {top['pattern']}\n" in drawn and f"front page: {top['front_page']}\n" in drawn
    section = clustered.get(f"/v1/sections/{top['id']}")
    rows = clustered.run("section", top["id"]).stdout.splitlines()[-top["size"] :]
    assert [row.split()[1::2] for row in rows] == [[p["role"], p["url"]] for p in section["pages"]]
