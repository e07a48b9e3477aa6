import pytest

from formgrove.daemon.edits import domains as edits
from formgrove.daemon.edits.taxonomy import apply_taxonomy
from formgrove.daemon.edits.taxonomy_file import read_taxonomy
from formgrove.daemon.errors import UserError
from formgrove.daemon.queries.topics.domains import list_domains
from formgrove.daemon.queries.topics.history import domain_history
from formgrove.daemon.store.file.opening import open_for_writing
from formgrove.daemon.store.state import read_state
from formgrove.daemon.store.topics.declared import Topic
from tests.daemon_process import formgrove

A, B = "https://a.example/", "https://b.example/x,y"
LISTED = [Topic("News"), Topic("Cars, used", "vans: and trucks")]
TABLED = [Topic("News"), Topic("Cars, used", "vans", (A, B))]


def read(tmp_path, content, name="topics.txt"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_taxonomy(tmp_path / name)


@pytest.mark.parametrize(
    "content",
    [
        "News\nCars, used: vans: and trucks",
        "News\t\nCars, used\tvans: and trucks",
        "Name: description\nNews\nCars, used：vans: and trucks",
        "```text\nNews\nCars, used: vans: and trucks\n```",
        "\ufeff# Ours\r\n\r\n  News \r\nnews\r\nCars,  used :vans: and trucks\r\n",
    ],
)
def test_a_list_has_a_name_and_perhaps_a_description_on_each_line(tmp_path, content):
    assert read(tmp_path, content) == LISTED


@pytest.mark.parametrize("name", ["topics.csv", "topics.txt"])
@pytest.mark.parametrize(
    "content",
    [
        f'name,description,examples\nNews\n"Cars, used",vans,"{A} {B}"',
        f"Ours;;\r\n\r\nExample URLs;Name;Description\r\n;News;\r\n{A}|{B};Cars, used;vans\r\n;;",
        f"name\tdescription\turl\tnotes\nNews\t\t\tx\nCars, used\tvans\t{A}\ncars, used\t\t{B}",
        f"NAME;description\nNews\nCars, used;vans;{A};{B}",
    ],
)
def test_a_table_is_read_however_it_was_saved(tmp_path, content, name):
    assert read(tmp_path, content, name) == TABLED


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("\n# nothing", "t.txt", "it has 0 topics"),
        ("News".encode("utf-16"), "t.txt", "not UTF-8"),
        ("News\n: no name", "t.txt", "line 2 needs a name"),
        ("News: a\nnews: b", "t.txt", "line 2 gives 'news' a second description"),
        ("\n".join(map(str, range(1001))), "t.txt", "1,001 topics"),
        ("x" * 2_000_000, "t.txt", "over the limit"),
        ("News,daily papers", "t.csv", "needs a header line"),
        ("name,description\nCars,vans, trucks", "t.csv", "line 2 has 'trucks' where only example"),
        ("name,examples\nCars,a.example", "t.csv", "start each with http"),
        ('name,examples\n"Cars,\nNews,', "t.csv", "not valid CSV"),
    ],
    ids=range(10),
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, content, name, cause):
    with pytest.raises(UserError, match=cause):
        read(tmp_path, content, name)


def test_a_missing_file_is_reported_before_a_store_is_made(tmp_path):
    done = formgrove("cluster", "--taxonomy", tmp_path / "typo.txt", "--data", tmp_path / "store")
    assert done.returncode and "typo.txt can't be used: No such file" in done.stderr
    assert not (tmp_path / "store").exists()


def ids_after(db, *topics):
    with db.atomic():
        apply_taxonomy(db, list(topics))
    return {domain.label: domain.id for domain in list_domains(db).domains}


def test_ids_last_through_edits_of_the_file(tmp_path):
    with open_for_writing(tmp_path) as db:
        first = Topic("Cars"), Topic("Recipies"), Topic("Press", "daily papers"), Topic("Jobs")
        assert ids_after(db, *first) == {"Cars": 1, "Recipies": 2, "Press": 3, "Jobs": 4}
        guidance = read_state(db).guidance
        ids_after(db, *reversed(first))
        assert read_state(db).guidance == guidance, "reordering needs no rebuild"
        edited = Topic("Books"), Topic("News", "daily papers"), Topic("Recipes"), Topic("Used cars")
        assert ids_after(db, *edited) == {"Used cars": 1, "Recipes": 2, "News": 3, "Books": 5}
        [ended] = [event for event in domain_history(db).events if event.change == "ended"]
        assert (ended.domain, ended.label) == (4, "Jobs")


def test_the_file_leaves_other_topics_alone_and_takes_over_one_of_its_names(tmp_path):
    with open_for_writing(tmp_path) as db:
        for name in "Ferries", "news":
            edits.declare_domain(db, [], name)
        assert ids_after(db, Topic("News")) == {"Ferries": 1, "News": 2}
