"""The form filter beside Formasaurus's form-type model, both trained on the same folds.

Then the shipped filter on tel8, which it never learnt from, with buttons that give nothing away.

uv run --group benchmarks python -m ops.benchmarks.form_filter DATA
"""

import argparse
import random
import re
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean
from typing import Any, TypeAlias

from formasaurus import formtype_model
from formasaurus.formhash import get_form_hash
from formasaurus.html import get_forms, load_html
from sklearn.metrics import precision_recall_fscore_support
from sklearn.model_selection import GroupKFold

from formgrove.models import FormFilter
from formgrove.models.pages.extraction import extract
from formgrove.models.urls import normalise_url, owner_of, site_of
from ops.benchmarks.datasets import read_dataset
from ops.benchmarks.tables import print_table
from ops.written_forms import written_forms

Page: TypeAlias = dict[str, Any]
Method: TypeAlias = Callable[[list[Page], list[Page]], list[list[bool]]]
"""Learns from the first pages, and says which forms of the second are searches."""
Outcome: TypeAlias = tuple[str, bool, bool]
"""A form's host, whether it is a search, and whether it was taken for one."""

FOLDS, SAMPLES = 5, 5
UNLABELLED = ("NOT ANNOTATED", "SKIP THIS FORM")
# Formasaurus trains with these as "other".
RARE_TYPES = ("display options", "navigation", "poll", "captcha")
BUTTON = re.compile(
    r"""<button\b.{0,2000}?</button>|<input\b[^>]*type=["']?(?:submit|image|button)[^>]*>""",
    re.IGNORECASE | re.DOTALL,
)
GO = '<input type="submit" value="Go">'


def report(folder: Path) -> None:
    pages = read_dataset(folder, "forms/formtypes")
    hosts = [owner_of(site_of(normalise_url(page["url"]))) for page in pages]
    n_forms = sum(label is not None for page in pages for label in _labels(page))
    methods: dict[str, Method] = {
        "Formgrove": _formgrove,
        'Formgrove, every button replaced by "Go"': _formgrove_with_go,
        "Formasaurus": _formasaurus,
    }
    print_table(
        f"Search forms among {n_forms:,} forms of {len(set(hosts))} hosts, {FOLDS} folds by host",
        ("Filter", "F1", "Precision", "Recall", "F1, mean of samples", "F1, worst sample"),
        (_row(name, list(_held_out(method, pages, hosts))) for name, method in methods.items()),
    )
    print(f"\nEach of {SAMPLES} samples scores the same held-out answers on 90% of the hosts.")
    report_on_tel8(folder)


def report_on_tel8(folder: Path) -> None:
    pages = read_dataset(folder, "forms/tel8")
    print_table(
        f"tel8's {len(pages)} search forms, with a button added and no `searchable`",
        ("Button", "Passed", "Share"),
        (_tel8_row(pages, caption) for caption in ("Search", "Go", "Submit", "")),
    )


def _tel8_row(pages: list[Page], caption: str) -> tuple[object, ...]:
    button = f'<input type="submit" value="{caption}">' if caption else ""
    passed = sum(
        bool(extract(page["url"], page["html"].replace("</form>", f"{button}</form>")).forms)
        for page in pages
    )
    return caption or "None", passed, passed / len(pages)


def _held_out(method: Method, pages: list[Page], hosts: list[str]) -> Iterator[Outcome]:
    for train, test in GroupKFold(FOLDS, shuffle=True, random_state=0).split(pages, groups=hosts):
        answers = method([pages[at] for at in train], [pages[at] for at in test])
        for at, found in zip(test, answers, strict=True):
            for label, is_found in zip(_labels(pages[at]), found, strict=True):
                if label is not None:
                    yield hosts[at], label, is_found


def _formgrove(train: list[Page], test: list[Page]) -> list[list[bool]]:
    written, written_labels = written_forms()
    pages = [(page["url"], page["html"].encode()) for page in train]
    model = FormFilter().fit(pages + written, [*map(_labels, train), *written_labels])
    return model.predict((page["url"], page["html"].encode()) for page in test)


def _formgrove_with_go(train: list[Page], test: list[Page]) -> list[list[bool]]:
    return _formgrove(train, [p | {"html": BUTTON.sub(GO, p["html"])} for p in test])


def _formasaurus(train: list[Page], test: list[Page]) -> list[list[bool]]:
    # As its own training does, count a repeated form once.
    examples = {
        get_form_hash(form): (form, "other" if kind in RARE_TYPES else kind)
        for page in train
        for form, kind in zip(get_forms(load_html(page["html"])), page["form_types"], strict=True)
        if kind not in UNLABELLED
    }
    # It passes scikit-learn a deprecated option, and the warnings would break up the table.
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        model = formtype_model.get_model().fit(*zip(*examples.values(), strict=True))
    by_page = [get_forms(load_html(page["html"])) for page in test]
    kinds = iter(model.predict([form for forms in by_page for form in forms]))
    return [[next(kinds) == "search" for _ in forms] for forms in by_page]


def _labels(page: Page) -> list[bool | None]:
    return [None if kind in UNLABELLED else kind == "search" for kind in page["form_types"]]


def _row(name: str, outcomes: list[Outcome]) -> tuple[object, ...]:
    hosts = sorted({host for host, _, _ in outcomes})
    samples = [set(random.Random(n).sample(hosts, len(hosts) * 9 // 10)) for n in range(SAMPLES)]
    f1s = [_scores([o for o in outcomes if o[0] in sample])[0] for sample in samples]
    return name, *_scores(outcomes), mean(f1s), min(f1s)


def _scores(outcomes: list[Outcome]) -> tuple[float, float, float]:
    _, known, found = zip(*outcomes, strict=True)
    precision, recall, f1, _ = precision_recall_fscore_support(known, found, average="binary")
    return f1, precision, recall


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    report(parser.parse_args().data)
