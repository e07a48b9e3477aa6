"""Which of a whole crawl's forms are one source. The daemon's store does this page by page."""

from collections import defaultdict
from collections.abc import Sequence

from formgrove.models.forms.form import Form
from formgrove.models.forms.source_key import FEWEST_TO_UNITE, is_address_family


def source_keys_of(forms: Sequence[Form]) -> list[str]:
    """Return a key for each form, which is equal for those of one source."""
    known = {form.key for form in forms}
    # A search box on its own results page is the box that the site's other pages show.
    keys = [form.addressed_key if form.addressed_key in known else form.key for form in forms]
    members: dict[str, set[str]] = defaultdict(set)
    for form, key in zip(forms, keys, strict=True):
        for family in form.families:
            members[family].add(key)

    successors: dict[str, str] = {}

    def current(key: str) -> str:
        while key in successors:
            key = successors[key]
        return key

    for family, its_keys in members.items():
        if is_address_family(family):
            successors[family] = min(its_keys)
        elif len(its_keys) >= FEWEST_TO_UNITE[family[0]]:
            kept, *others = sorted(set(map(current, its_keys)))
            successors |= dict.fromkeys(others, kept)
    return [current(key) for key in keys]
