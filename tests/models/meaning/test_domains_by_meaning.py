"""CAFC with the real encoder, on made-up pages in four languages."""

import subprocess
import sys

import pytest
from msgspec.structs import replace

from formgrove.models import CAFC, DomainModel
from formgrove.models.domains.guidance import Guidance
from tests.models.domains.examples import groups
from tests.multilingual import crawl, page, source_of

BY_TOPIC = [list(range(start, start + 12)) for start in (0, 12, 24)]
UNRELATED = (
    "tide tables for harbours; chess openings and gambits; atlas of moths; pension tax calculator; "
    "knitting patterns; volcano eruptions; dental implants; jazz saxophone lessons; patent law; "
    "wedding flowers; medieval castles; crane hire; yoga retreats; postage stamps; laser printers"
)


@pytest.fixture(scope="module")
def fitted(encoder, sources):
    return CAFC(encoder=encoder).fit(sources)


def without_meaning(sources):
    return [replace(source, meaning=b"") for source in sources]


def ids_of(cafc):
    return [None if label < 0 else cafc.ids_[label] for label in cafc.labels_]


def test_words_group_by_language_and_meaning_by_topic(fitted, sources):
    assert groups(fitted.labels_) == BY_TOPIC
    by_words = groups(CAFC().fit(without_meaning(sources)).labels_)
    assert all(len({sources[at].language for at in group}) == 1 for group in by_words)


@pytest.mark.parametrize("options", [{"n_domains": 3}, {"n_domains": 3, "method": "hac"}])
def test_the_other_options_use_meaning_too(sources, options):
    assert groups(CAFC(**options).fit(sources).labels_) == BY_TOPIC


def test_a_topic_with_many_sources_in_each_language_is_still_one_domain(encoder):
    records = crawl(["cars", "recipes"], range(12), ["en", "ru"])
    labels = CAFC(encoder=encoder).fit(map(source_of, records)).labels_
    assert groups(labels) == [list(range(24)), list(range(24, 48))]


def test_the_papers_method_ignores_meaning(sources):
    assert not CAFC(paper=True, n_domains=3).fit(sources).model_.has_meaning


def test_a_plain_cafc_loads_no_model():
    script = (
        "import sys; from formgrove.models import CAFC, Source;"
        "CAFC().fit([Source('a', form={'books': 1})]);"
        "print({'ctranslate2', 'huggingface_hub'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_a_crawl_of_one_topic_keeps_it(encoder, sources):
    cafc = CAFC(encoder=encoder).fit(sources[:12])
    assert -1 not in cafc.labels_
    assert cafc.predict([source_of(page("cars", "en"))]).tolist() == [-1]


def test_near_copies_show_nothing_narrower(encoder):
    cafc = CAFC(encoder=encoder).fit(
        source_of(page("recipes", "en", 0) | {"url": f"https://{n}.example/"}) for n in range(100)
    )
    assert [topic.size for topic in cafc.topics_] == [100]


def test_sources_with_no_common_topic_make_no_domain(encoder, sources):
    html = "<title>{0}</title><p>{0}</p><input type=search name=q>"
    records = [
        {"url": f"https://s{at}.example/", "html": html.format(text)}
        for at, text in enumerate(UNRELATED.split("; "))
    ]
    strays = [encoder.with_meaning(source_of(record)) for record in records]
    assert CAFC().fit(strays).domains_ == []
    assert len(CAFC().fit(sources + strays).domains_) == 3


def test_labels_are_in_the_language_asked_for_and_never_boilerplate(encoder, fitted, sources):
    german = CAFC(encoder=encoder, label_language="de").fit(sources)
    labels = [fitted.domains_[label].label for label in fitted.labels_[::12]]
    assert labels == ["Cooking recipes", "Cars", "Universities"]
    assert german.domains_[german.labels_[0]].label in {"Rezepte", "Kochen", "Kuchen"}


def test_a_new_language_finds_its_topic_and_is_explained_by_members(encoder, sources):
    cafc = CAFC().fit([source for source in sources if source.language != "ru"])
    model = DomainModel.from_bytes(cafc.model_.to_bytes())
    match = model.match(encoder.with_meaning(source_of(page("cars", "ru"))))
    assert (match.domain, match.terms) == (cafc.labels_[9], [])
    assert [cafc.labels_[at] for at in match.members] == [match.domain] * 3


def test_a_new_topic_fits_nothing(fitted):
    assert set(fitted.predict(map(source_of, crawl(["football"], [0])))) == {-1}


def test_a_source_that_awaits_its_meaning_is_matched_by_words(fitted):
    assert fitted.model_.match(source_of(page("cars", "de", 9))).domain == fitted.labels_[12]


def test_meanings_of_two_encoders_are_refused(fitted, sources):
    other = replace(sources[0], meaning=b"\1" * 32)
    with pytest.raises(ValueError, match="another encoder"):
        fitted.model_.match(other)
    with pytest.raises(ValueError, match="different encoders"):
        CAFC().fit([*sources, other])


@pytest.mark.parametrize("n_domains", [None, 3])
def test_a_name_gathers_its_topic_and_an_absent_one_stays_empty(encoder, sources, n_domains):
    topics = {7: "Cooking", 8: "Hochschulen", 9: "Football"}
    cafc = CAFC(n_domains=n_domains, encoder=encoder).fit(sources, topics=topics)
    assert ids_of(cafc) == [7] * 12 + [None] * 12 + [8] * 12
    assert groups(cafc.labels_) == BY_TOPIC
    assert cafc.domains_[cafc.ids_.index(9)].label == "Football"
    [later] = cafc.predict([source_of(page("football", "es"))])
    assert cafc.ids_[later] == 9


def test_examples_gather_a_topic_whose_name_says_nothing(encoder, sources):
    cafc = CAFC(encoder=encoder).fit(
        sources, topics={7: "B-17/x"}, guidance=Guidance(examples={7: [12, 16, 20]})
    )
    assert ids_of(cafc) == [None] * 12 + [7] * 12 + [None] * 12


def test_a_nested_topic_takes_only_its_own_part(encoder, sources):
    def site(dishes, number):
        record = page("recipes", "en", url=f"https://{dishes[0][:3]}{number}.example/")
        links = "".join(f'<a href="/{dish}">{dish}</a>' for dish in dishes)
        html = f"<title>{dishes[number % 3]} recipe</title>{links}<a href=/all>Recipes</a>"
        return source_of(record | {"html": html + "<input type=search name=q>"})

    sweet, fish = ["Cheesecake", "Brownies", "Ice cream"], ["Halibut", "Baked salmon", "Cod"]
    kitchens = [site(dishes, number) for dishes in (sweet, fish) for number in range(6)]
    topics, guidance = {7: "Recipes", 8: "Desserts"}, Guidance(parents={8: 7})
    cafc = CAFC(encoder=encoder).fit(kitchens + sources[12:], topics=topics, guidance=guidance)
    paths = [[cafc.ids_[topic] for topic in match.topics] for match in cafc.matches_]
    assert paths[:12] == [[7, 8]] * 6 + [[7]] * 6


def test_a_source_is_filed_by_its_site_unless_its_form_says_much(encoder, fitted):
    def domain_of(record, **changes):
        return fitted.model_.match(
            encoder.with_meaning(replace(source_of(record), **changes))
        ).nearest

    article = page(
        "universities", "en", url="https://uni.example/news/2020/our-new-electric-car-fleet"
    )
    assert domain_of(article, title="A new fleet of cars") == fitted.labels_[24]
    fields = (
        "Make",
        "Model",
        "Mileage",
        "Fuel type",
        "Gearbox",
        "Body style",
        "Engine size",
        "Doors",
    )
    form = "".join(f"<label>{text} <input name=f{at}></label>" for at, text in enumerate(fields))
    portal = page("universities", "en", form=f"<form action=/cars>{form}<button>Search</form>")
    assert domain_of(portal, title="Car search") == fitted.labels_[12]
    bare = {"url": "https://x.example/", "html": "<title>Welcome</title><input type=search name=q>"}
    titles = ["Apple pie recipe", "Chicken soup", "How to bake bread"]
    assert domain_of(bare, other_titles=titles) == fitted.labels_[0]
    assert domain_of(bare, other_titles=["Used cars", "Winter tyres"]) == fitted.labels_[12]
