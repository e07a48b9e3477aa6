"""Generated sources on three topics. What half of them share must not become a domain."""

import random

import pytest

from formgrove.models import CAFC, Source, extract, f_measure

TOPICS = [
    """flight airline airport departure arrival passenger baggage cabin fare ticket boarding
    runway pilot terminal seat layover charter gate jet destination""",
    """book author novel publisher paperback poetry chapter edition fiction library biography
    reader literature essay anthology hardcover writer bestseller volume translator""",
    """recipe oven flour butter garlic roast soup sauce dessert pastry simmer onion pepper dough
    salad chicken vinegar spice noodle dinner""",
]
PURPOSES = """We and our partners store or access information on your device and process personal
    data, such as unique identifiers and standard details sent by a device. Personalised
    advertising and content, measurement, audience research and development of services. Precise
    geolocation and identification through scanning may be used with your permission. Strictly
    necessary ones enable core functions such as security, network management and accessibility.
    Performance trackers count visits and traffic, so that we can measure and improve. Functional
    ones remember choices and provide enhanced features offered by third party providers.
    Targeting ones build a profile of your interests and show relevant adverts elsewhere. Some
    vendors rely on legitimate interest, to which you have a right to object. Withdraw or change
    your preferences at any time. Blocking certain categories may affect what we are able to offer.
    Match and combine offline records, link different devices, detect fraud and fix errors"""
NOTICE = (
    "<h2>We value your privacy</h2><p>This website uses cookies.</p>"
    + "".join(f"<p>{sentence}.</p>" for sentence in PURPOSES.split(". "))
    + "<button>Accept all</button><button>Reject all</button><a href=/privacy>Vendor list</a>"
)
ENTRIES = """home news sport weather business politics opinion culture lifestyle video podcasts
    events careers contact advertise subscribe account newsletters archive help terms investors
    press partners affiliates community forum blog gallery awards shop gifts vouchers offers
    deals outlet brands services support returns delivery warranty finance insurance mobile apps
    games puzzles horoscopes obituaries education health science technology environment money
    property motoring fashion beauty family garden pets music film television theatre radio
    europe asia africa americas oceania regional national world markets economy companies"""
ITEMS = "".join(f"<li><a href=/{entry}>{entry}</a></li>" for entry in ENTRIES.split())
SHARED = {
    "onetrust": f"<div id=onetrust-consent-sdk><div id=onetrust-banner-sdk>{NOTICE}</div></div>",
    "cookiebot": f"<div id=CybotCookiebotDialog>{NOTICE}</div>",
    "quantcast": f"<div class=qc-cmp2-container><div role=dialog>{NOTICE}</div></div>",
    "cookie class": f"<div class='cookies js-cookies'>{NOTICE}</div>",
    "unmarked banner": f"<div class='fixed bottom-0'>{NOTICE}</div>",
    "nav": f"<nav><ul>{ITEMS}</ul></nav>",
    "menu id": f"<div id=main-menu><ul>{ITEMS}</ul></div>",
    "navbar class": f"<ul class='nav navbar-nav'>{ITEMS}</ul>",
    "unmarked menu": f"<table><tr><td><ul>{ITEMS}</ul></table>",
    "both": f"<header><ul>{ITEMS}</ul></header><div class=cookie-notice>{NOTICE}</div>",
}
BOX = "<form action=/search><input type=search name=q><button>Search</button></form>"


def source_of(html):
    page = extract("https://a.example/", html + BOX)
    return Source.of(page.forms[0], [page])


@pytest.mark.parametrize("n_domains", [None, 3])
@pytest.mark.parametrize("shared", SHARED)
def test_banners_and_menus_make_no_domains(shared, n_domains):
    draw = random.Random(0).choices
    topics = [n % 3 for n in range(48)]
    sources = []
    for n, topic in enumerate(topics):
        title, *text = draw(TOPICS[topic].split(), k=20)
        content = f"<p>{' '.join(text)}</p>"
        sources.append(source_of(f"<title>{title}</title>{content}{SHARED[shared] * (n % 2)}"))
    cafc = CAFC(n_domains=n_domains).fit(sources)
    assert f_measure(topics, cafc.labels_.tolist()) == 1
    labels = " ".join(domain.label for domain in cafc.domains_).replace(",", "")
    assert set(labels.split()) <= set(" ".join(TOPICS).split())
