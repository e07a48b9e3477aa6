"""Retrain the form filter that Formgrove ships.

    uv run --group benchmarks python -m ops.train_form_filter

The pages and labels come from the `formasaurus` package (MIT licence), and were collected and
labelled by Mikhail Korobov and the other Formasaurus authors. The generated forms of
`ops.written_forms` are added to them.
"""

import json
from importlib import resources
from pathlib import Path

from formgrove.models import FormFilter
from ops.written_forms import written_forms

MODEL = Path(__file__).parent.parent / "models" / "forms" / "form_filter.json"
CREDIT = (
    "Trained on pages labelled by the authors of Formasaurus (MIT licence), "
    "and on forms generated from model-written wordings."
)
SEARCH, UNLABELLED = "s", ("X", "-")


def main() -> None:
    data = resources.files("formasaurus") / "data"
    index = json.loads((data / "index.json").read_bytes())
    pages = [(entry["url"], (data / path).read_bytes()) for path, entry in index.items()]
    labels = [
        [None if code in UNLABELLED else code == SEARCH for code in entry["forms"]]
        for entry in index.values()
    ]
    written, written_labels = written_forms()
    weights = FormFilter().fit(pages + written, labels + written_labels).weights_
    model = {"credit": CREDIT, "weights": weights}
    MODEL.write_text(json.dumps(model, ensure_ascii=False, indent=0), encoding="utf-8")
    print(f"Wrote {len(weights):,} weights from {len(pages)} real pages to {MODEL}")


if __name__ == "__main__":
    main()
