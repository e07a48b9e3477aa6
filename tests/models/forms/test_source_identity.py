import pytest

from formgrove.models.pages.extraction import extract

BOX = "<form action=/search><label>Title <input name=q></label></form>"


def source(html, url="https://a.example/one"):
    return extract(url, html, searchable=True).forms[0]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("<label>", "<input type=hidden name=token8f3 value=8f3><label>"),
        ("/search", "'/search;jsessionid=8F3?sid=1'"),
        ("/search", "/(S(8f3))/search"),
        ("/search", "http://www.a.example/search/"),
        ("name=q", "name=q value='last query' class=wide"),
        ("Title", "Look for"),
        ("name=q", "name=q type=search placeholder='As in Emma'"),
        ("name=q", "name=ctl00$Header2$q"),
        ("/search", "'/search?page=archive'"),  # A GET drops the action's query.
        ("<label>", "<input type=hidden name=page_id value=17><label>"),
        ("<label>", "<input type=hidden name=lang value=de><label>"),
        ("<label>", "<input type=hidden name=on value=/shelf/poetry><label>"),
        ("</form>", "<select><option>Not sent</select></form>"),
        ("</form>", "<button>Go</button></form>"),
    ],
)
def test_what_does_not_change_the_key(old, new):
    assert source(BOX.replace(old, new)).key == source(BOX).key


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("/search", "/people"),
        ("name=q", "name=t"),
        ("<form", "<form method=post"),
        ("/search", "//elsewhere.example/search"),
        ("<label>", "<input type=hidden name=shelf value=archive><label>"),
        ("<label>", "<input type=hidden name=db value=2><label>"),
        ("</form>", "<select name=year></select></form>"),
    ],
)
def test_what_makes_another_source(old, new):
    assert source(BOX.replace(old, new)).key != source(BOX).key


@pytest.mark.parametrize("box", [BOX, "<input type=search name=q>"])
def test_a_box_repeated_across_a_site_is_one_source_and_another_sites_is_not(box):
    first = source(f"<p>Apples</p>{box}").key
    assert source(f"<p>Pears</p>{box}", "http://www.a.example/b/c?d=1").key == first
    assert source(f"<p>Apples</p>{box}", "https://b.example/one").key != first


def test_a_form_that_posts_back_to_its_page_has_no_action_path():
    keys = {
        source(BOX.replace("/search", f"'{action}'"), f"https://a.example/{path}").key
        for path in ("one", "two")
        for action in ("", "#", "?page=2", path, f"/{path}?x=1", "javascript:go()")
    }
    assert len(keys) == 1


def test_a_box_on_its_own_results_page_also_carries_its_site_wide_key():
    elsewhere, on_results = source(BOX), source(BOX, "https://a.example/search?q=maps")
    assert (on_results.addressed_key, elsewhere.addressed_key) == (elsewhere.key, "")
