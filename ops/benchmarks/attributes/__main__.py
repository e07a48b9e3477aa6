"""Pairwise F of the attributes that `formgrove cluster` gives labelled fields, read by the routes.

python -m ops.benchmarks.attributes DATA
"""

import argparse
import json
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias
from urllib.parse import urlencode

from formgrove.models.html.words import split_words
from formgrove.models.pages.languages import stemmer_of
from ops.benchmarks.daemons import FORMGROVE, served
from ops.benchmarks.datasets import read_dataset
from ops.benchmarks.tables import print_table

Json: TypeAlias = dict[str, Any]

_HELD_OUT = ("books", "automobiles", "classifieds", "shops")


def report(folder: Path) -> None:
    labels: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for line in Path(__file__).with_name("labels.tsv").read_text().splitlines():
        if not line.startswith("#"):
            domain, url, words = line.split("\t")
            labels[domain][url] = words.split()
    records = read_dataset(folder, "forms/tel8")
    sizes = {url: len(words) for pages in labels.values() for url, words in pages.items()}
    runs = _fields_by_url(records, sizes), _fields_by_url(records, sizes, "--model", "none")
    header = "Domain", "Fields", "Precision", "Recall", "F", "F, --model none", "F, equal labels"
    print_table("Attributes of tel8, model-labelled", header, _rows(labels, *runs))


def report_real_forms(folder: Path) -> None:
    """Cluster each topic's pages as one domain, and score the fields that have an answer."""
    keys = json.loads((folder / "forms" / "fields.json").read_text())
    pages = {
        r["url"]: r for n in ("formtypes", "world") for r in read_dataset(folder, f"forms/{n}")
    }
    rows, everything = [], []
    for topic, answers in keys.items():
        records = [{"url": url, "html": pages[url]["html"]} for url in answers]
        pairs = []
        for url, forms in _forms_by_url(records, "--domains", "1").items():
            found = {
                f["name"]: f["attribute"]
                for form in forms[::-1]
                for f in form
                if f["type"] != "hidden"
            }
            pairs += [(truth, found.get(name)) for name, truth in answers[url].items() if truth]
        name = topic + ", held out" * (topic in _HELD_OUT)
        rows.append((name, len(pairs), *pairwise_scores(*zip(*pairs, strict=True))))
        everything += [((topic, truth), found and (topic, found)) for truth, found in pairs]
    rows.append(("all", len(everything), *pairwise_scores(*zip(*everything, strict=True))))
    print_table("Attributes of real forms", ("Topic", "Fields", "Precision", "Recall", "F"), rows)


def _fields_by_url(
    records: list[Json], sizes: dict[str, int], *flags: str
) -> dict[str, list[Json]]:
    """Read each labelled form, which is its page's first source with that many fields.

    The fields of a form that is no source are matched with none.
    """
    forms = _forms_by_url(records, *flags)
    missed = [{"label": "", "attribute": None}]
    return {
        url: next((form for form in forms[url] if len(form) == size), missed * size)
        for url, size in sizes.items()
    }


def _forms_by_url(records: list[Json], *flags: str) -> dict[str, list[list[Json]]]:
    with tempfile.TemporaryDirectory() as store:
        command = [FORMGROVE, "cluster", "--data", store, *flags]
        lines = "\n".join(map(json.dumps, records))
        subprocess.run(command, input=lines, text=True, check=True, capture_output=True)
        with served(store, "--no-auto-rebuild", "--model", "none", "--workers", 1) as daemon:
            found = {}
            for url in (record["url"] for record in records):
                sources = daemon.ask(f"/v1/pages?{urlencode({'url': url})}")["sources"]
                found[url] = [daemon.ask(f"/v1/sources/{s['id']}")["fields"] for s in sources]
            return found


def _rows(
    labels: dict[str, dict[str, list[str]]],
    by_model: dict[str, list[Json]],
    by_words: dict[str, list[Json]],
) -> Iterator[Sequence[object]]:
    """A field whose source was put in another domain is matched with none of its own."""
    stem = stemmer_of("en")
    for domain, pages in labels.items():
        places = [(url, at) for url in pages for at, word in enumerate(pages[url]) if word != "?"]
        truth = [None if pages[url][at] == "-" else pages[url][at] for url, at in places]
        texts = (by_words[url][at]["label"] for url, at in places)
        yield (
            domain + ", used for settings" * (domain not in _HELD_OUT),
            len(places),
            *pairwise_scores(truth, [by_model[url][at]["attribute"] for url, at in places]),
            pairwise_scores(truth, [by_words[url][at]["attribute"] for url, at in places])[2],
            pairwise_scores(truth, [tuple(map(stem, split_words(text))) for text in texts])[2],
        )


def pairwise_scores(
    truth: Sequence[Hashable], found: Sequence[Hashable]
) -> tuple[float, float, float]:
    """Return precision, recall and F over pairs of fields. An empty answer pairs with nothing."""

    def pairs(groups: Iterable[Hashable]) -> int:
        return sum(n * (n - 1) // 2 for group, n in Counter(groups).items() if group)

    right = pairs(both for both in zip(truth, found, strict=True) if all(both))
    return (
        right / (pairs(found) or 1),
        right / pairs(truth),
        2 * right / (pairs(found) + pairs(truth)),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    report_real_forms(parser.parse_args().data)
    report(parser.parse_args().data)
