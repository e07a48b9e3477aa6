"""How well `structured` is told from `keyword`, on 150 real sources that a model labelled.

uv run python -m ops.benchmarks.kinds DATA

`labels/kinds.csv` names each form by its set, its page's URL and its position among the page's
forms. 50 are drawn from the sources that are one text box, and 100, by host, from the others.
So the sample has far more of the hard cases than a crawl has.
"""

import argparse
import csv
from collections.abc import Iterator
from pathlib import Path

from sklearn.metrics import precision_recall_fscore_support

from formgrove.models.forms.candidates import find_candidates
from formgrove.models.forms.field import TEXT_TYPES
from formgrove.models.forms.form import Form
from formgrove.models.html.parsing import read_markup
from ops.benchmarks.datasets import read_dataset
from ops.benchmarks.tables import print_table

LABELS = Path(__file__).parent / "labels" / "kinds.csv"


def report(folder: Path) -> None:
    forms, known = zip(*_labelled_forms(folder), strict=True)
    rules = {
        "Formgrove": [form.kind == "structured" for form in forms],
        "Anything but one text box": [not _is_one_box(form) for form in forms],
    }
    print_table(
        f"{sum(known)} structured sources among {len(known)}, model-labelled",
        ("Rule", "Precision", "Recall", "F1"),
        (
            (name, *precision_recall_fscore_support(known, found, average="binary")[:3])
            for name, found in rules.items()
        ),
    )


def _labelled_forms(folder: Path) -> Iterator[tuple[Form, bool]]:
    rows = list(csv.DictReader(LABELS.read_text(encoding="utf-8").splitlines()))
    # Of two pages with one URL, the first is meant.
    pages = {
        (name, page["url"]): page["html"]
        for name in {row["set"] for row in rows}
        for page in reversed(read_dataset(folder, f"forms/{name}"))
    }
    for row in rows:
        markup = read_markup(pages[row["set"], row["url"]].encode())
        element = markup.forms[int(row["form"])]
        form = next(c.form for c in find_candidates(markup) if c.group.element is element)
        yield form, row["model_label"] == "structured"


def _is_one_box(form: Form) -> bool:
    types = [field.type for field in form.fields if field.asks]
    return len(types) == 1 and types[0] in TEXT_TYPES


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    report(parser.parse_args().data)
