"""Forms that look like searches, and yet query no database of their site."""

import re

from formgrove.models.forms.candidates import Candidate
from formgrove.models.forms.concepts import mentions_keywords
from formgrove.models.forms.field import Field
from formgrove.models.forms.form import Form
from formgrove.models.forms.keyword_box import is_named_for_keywords
from formgrove.models.forms.source_key import picking_parameters
from formgrove.models.forms.traps import TYPED_IN, is_unseen
from formgrove.models.html.form_listener import BUTTON_TYPES
from formgrove.models.html.words import split_words
from formgrove.models.urls import match_key, owner_of, path_of, site_of

_ENGINE = re.compile(
    r"(?:(?:\w\w\.)?search\.|cse\.|html\.)?(?:google|bing|yahoo|duckduckgo|yandex|ya|baidu|sogou|so"
    r"|naver|daum|seznam|ecosia|qwant|startpage|brave|mojeek|kagi|ask|aol|lycos)(?:\.\w{2,3}){1,2}"
)
_ENGINE_SCOPE = re.compile(r"cx|searchid|customconfig|(?:as_)?sitesearch|sites?|domains|si|vs")
_WHOLE_WEB = re.compile(r"\b(?:web|internet)(?:such|search|\b)|интернет|全网", re.IGNORECASE)
# What pages and common widgets call a box that narrows what is already shown.
_FILTER = re.compile(
    r"filt[er]|фильтр|絞り込|筛选|datatable|select2|chosen-|selectize|choices__|searchbox-select"
    r"|(?:table|list|rows?|menu|dropdown|select)[\s_-]?search|search[\s_-]?(?:table|list|rows|menu)"
)
_SCOPE_NAME = re.compile(r"(?i)type|db|base|cat|coll|index|scope|section|page")
_ADDRESS = re.compile(r"https?://|/[\w-]")


def is_false_source(candidate: Candidate, url: str) -> bool:
    """Judge a candidate on the page at `url`, once `FormSender` has completed its form."""
    form = candidate.form
    if not any(field.type in TYPED_IN for field in form.asked):
        has_button = any(field.type in BUTTON_TYPES for field in form.fields)
        needs_a_script = form.access == "script" and not has_button
        return form.kind == "keyword" or needs_a_script or all(map(_lists_addresses, form.asked))
    return _is_out_of_sight(candidate) or _filters_page(candidate) or _searches_web(candidate, url)


def without_second_boxes(forms: list[Form]) -> list[Form]:
    """Drop the keyword boxes that are a page's search again, as for a phone or an overlay.

    Those are one that needs a script or is only declared, beside one that can be sent; and one
    that says the same as another and goes to the same address, with only further settings.
    """
    boxes = sorted((f for f in forms if f.kind == "keyword"), key=lambda f: (len(f.fields), f.key))
    sendable = [box for box in boxes if box.access != "script"]
    written = [box for box in sendable if box.origin != "search_action"]
    if written:
        written += [box for box in sendable if box not in written and _names_a_part(box)]
    firsts: dict[tuple[object, ...], Form] = {}
    kept = set()
    for box in written or sendable or boxes[:1]:
        said = {w for f in box.fields if f.type in TYPED_IN for w in split_words(f.label)}
        topics = frozenset(w for w in said if len(w) > 3 and not mentions_keywords(w))
        first = firsts.setdefault((match_key(box.action.partition("?")[0]), topics), box)
        if box is first or not _adds_only_settings(box, first):
            kept.add(box.key)
    return [form for form in forms if form.kind != "keyword" or form.key in kept]


def _names_a_part(form: Form) -> bool:
    """Whether its path says more than "search", as `/archive/` does."""
    return any(len(w) > 2 and not mentions_keywords(w) for w in split_words(path_of(form.action)))


def _adds_only_settings(form: Form, plainer: Form) -> bool:
    ours, theirs = (set(picking_parameters(each)) for each in (form, plainer))
    is_one_box = sum(field.type in TYPED_IN for field in form.fields) == 1
    adds_a_scope = any(_SCOPE_NAME.search(name) for name, _ in ours - theirs)
    return is_one_box and theirs <= ours and not adds_a_scope


def _lists_addresses(menu: Field) -> bool:
    return 2 * sum(bool(_ADDRESS.match(value)) for value, _ in menu.options) > len(menu.options)


def _is_out_of_sight(candidate: Candidate) -> bool:
    """Whether it is one box that can't be reached, unlike the search boxes that a button opens."""
    pairs = zip(candidate.controls, candidate.form.fields, strict=False)
    (control, field), *others = (pair for pair in pairs if pair[1].asks)
    own = control.attributes
    is_hidden = own.get("tabindex") == "-1" or "readonly" in own
    is_hidden |= any(is_unseen(wrapper, is_alone=True) for wrapper in control.wrappers)
    may_open = is_named_for_keywords(field) or mentions_keywords(field.label)
    return is_hidden and not (others or candidate.button or may_open or candidate.declares_search)


def _filters_page(candidate: Candidate) -> bool:
    form = candidate.form
    if candidate.button or candidate.setting("action").strip("#") or form.kind != "keyword":
        return False
    control = next(c for c, f in zip(candidate.controls, form.fields, strict=False) if f.asks)
    own = control.attributes
    said = " ".join([*own.values(), *(each.get("class", "") for each in control.wrappers)])
    handles_keys = "onkeyup" in own or "oninput" in own
    is_live = form.access == "script" or handles_keys
    suggests = own.get("role") == "combobox" or "aria-autocomplete" in own or "aria-expanded" in own
    # Results that come from a server need a name to send, or a list of suggestions to stand in.
    acts_on_keys = handles_keys and not (own.get("name") or control.search_region)
    steers_element = ("aria-controls" in own or acts_on_keys) and not suggests
    labels = " ".join(field.label for field in form.fields)
    return is_live and bool(steers_element or _FILTER.search(f"{said} {labels}".lower()))


def _searches_web(candidate: Candidate, url: str) -> bool:
    """Whether it goes to a search engine, with nothing that keeps the results to this site."""
    form, owner = candidate.form, owner_of(site_of(url))
    target, labels = site_of(form.action), " ".join(field.label for field in form.fields)
    says_so = owner_of(target) != owner and _WHOLE_WEB.search(labels)
    if not (says_so or _ENGINE.fullmatch(target)) or form.kind != "keyword":
        return False
    sent = [field.value for field in form.fields if field.type not in BUTTON_TYPES]
    sent += [value for field in form.fields for value, _ in field.options]
    sent += [form.action.replace(target, "", 1), *candidate.attributes.values()]
    is_scoped = any(field.value and _ENGINE_SCOPE.fullmatch(field.name) for field in form.fields)
    return not (is_scoped or any(owner in text or "site:" in text for text in sent))
