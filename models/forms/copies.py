"""Recognising a form as the language, mobile or mirror copy of another."""

import re
import zlib
from collections.abc import Sequence

from formgrove.models.forms.form import Form
from formgrove.models.forms.source_key import copy_family, is_address_family
from formgrove.models.html.markup import Markup
from formgrove.models.urls import Resolver, owner_of, path_of, site_of

_SAME_SITE_LABELS = r"m|mobile?|touch|wap|amp|www-?\d*|mirrors?-?\d*"


def mark_copies(
    forms: Sequence[Form], markup: Markup, url: str, language: str, resolve: Resolver
) -> None:
    """Give each form the family that it shares with its copies, and its `copy_rank` among them.

    A code such as `it` in an address counts only if it is the page's own language.
    """
    site = site_of(url)
    codes = {language, markup.language[:2].lower()} - {""}
    code = rf"(?:{'|'.join(map(re.escape, codes))})(?:[-_][a-z]{{2}})?"
    own_home = _without_labels(site, code)
    home = _without_labels(_declared_original(markup, url, resolve) or site, code)
    for form in forms:
        is_named = any(field.name for field in form.asked)
        if not (is_named and any(map(is_address_family, form.families))):
            continue
        # One that posts back to its page has the same key on every page of its site.
        path = "" if form.addressed_key else path_of(form.action)
        plain = re.sub(rf"(?i)[/_.-]{code}(?=[/.]|$)", "", path, count=1)
        host = _without_labels(site_of(form.action), code)
        is_local = host == own_home
        origin = form.action[: form.action.index("/", 8)]
        origin = origin.replace(site_of(form.action), home if is_local else host)
        form.families.append(copy_family(form, home, origin + (plain or "/")))
        if marks := site * (site != home) + path * (path != plain):
            is_other_language = bool(re.search(rf"(?i)\b{code}\b", marks)) and language != "en"
            order = (own_home != home, _without_labels(site, "$^") != site, is_other_language, True)
            rank = sum(bit << at for at, bit in enumerate(reversed(order)))
            form.copy_rank = rank << 24 | zlib.crc32(marks.encode()) >> 8


def _without_labels(site: str, language_code: str) -> str:
    """Return a host less the labels that name a device, a mirror or the page's language."""
    owner = owner_of(site)
    labels = site.removesuffix(owner).split(".")[:-1]
    kept = [one for one in labels if not re.fullmatch(f"{_SAME_SITE_LABELS}|{language_code}", one)]
    return ".".join([*kept, owner])


def _declared_original(markup: Markup, url: str, resolve: Resolver) -> str:
    """Return the site that the page calls its original, or the first of its translations' sites.

    An article's `canonical` often names whoever first published it, so the path must be the same.
    """
    translations = {site_of(to) for to in map(resolve, markup.translations) if to}
    if site_of(url) in translations and len(translations) > 1:
        return min(translations, key=lambda site: (len(site), site))
    canonical = markup.canonical and resolve(markup.canonical)
    return site_of(canonical) if canonical and path_of(canonical) == path_of(url) else ""
