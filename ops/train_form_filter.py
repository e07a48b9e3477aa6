"""Retrain the form filter that Formgrove ships.

    uv run --group benchmarks python ops/train_form_filter.py

The pages and labels come from the `formasaurus` package (MIT licence), and were collected and
labelled by Mikhail Korobov and the other Formasaurus authors.
"""

import json
from importlib import resources
from pathlib import Path

from formgrove.models import FormFilter

MODEL = Path(__file__).parent.parent / "models" / "forms" / "form_filter.json"
CREDIT = "Trained on pages labelled by the authors of Formasaurus (MIT licence)."
SEARCH, UNLABELLED = "s", ("X", "-")


def main() -> None:
    data = resources.files("formasaurus") / "data"
    index = json.loads((data / "index.json").read_bytes())
    pages = [(entry["url"], (data / path).read_bytes()) for path, entry in index.items()]
    labels = [
        [None if code in UNLABELLED else code == SEARCH for code in entry["forms"]]
        for entry in index.values()
    ]
    weights = FormFilter().fit(pages, labels).weights_
    model = {"credit": CREDIT, "weights": weights}
    MODEL.write_text(json.dumps(model, ensure_ascii=False, indent=0), encoding="utf-8")
    print(f"Wrote {len(weights):,} weights from {len(pages)} pages to {MODEL}")


if __name__ == "__main__":
    main()
