"""A domain's label: the telling words that its sources use to name themselves and their fields."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

from formgrove.models.domains import tuning
from formgrove.models.domains.model import DomainModel
from formgrove.models.domains.results import LabelOption
from formgrove.models.pages.words import split_words


def label_options(
    merits: Mapping[str, float], names: Sequence[str], forms: Sequence[Sequence[str]]
) -> list[LabelOption]:
    """Return a candidate for each word, with how far the members use it in names and fields.

    `merits` says how telling each word is. `names` and `forms` have an entry to a source.
    """
    step = 1 + len(names) // tuning.LABEL_SAMPLE_SIZE
    names, fields = names[::step], [[*map(split_words, form)] for form in forms[::step]]
    asked = Counter(word for form in fields for word in {w for label in form for w in label})
    options = []
    for word, merit in merits.items():
        named = sum(_names(name, word) for name in names)
        use = (
            tuning.LABEL_WEIGHT_IN_NAME * named + tuning.LABEL_WEIGHT_IN_FIELD * asked[word]
        ) / len(names) + tuning.LABEL_WEIGHT_ELSEWHERE
        phrase = _phrase_of(word, fields, asked[word] + named)
        options.append(LabelOption(word, phrase, float(merit), use))
    return options


def choose_label(options: Sequence[LabelOption], closeness: Sequence[float] = ()) -> str:
    """Join the three best words. `closeness` is each one's cosine with the domain's meaning.

    >>> forms = [["Zip code", "Vehicle"], ["Your zip code"], ["Zip code"]]
    >>> names = ["bestcars.example", "cars sale", "motors"]
    >>> merits = {"zip": 3, "code": 3, "red": 2, "vehicle": 2, "cars": 1}
    >>> choose_label(label_options(merits, names, forms))
    'cars, zip code, vehicle'
    """
    ranks = [math.sqrt(option.merit) * option.use for option in options]
    if any(cosine > 0 for cosine in closeness):
        ranks = [
            max(cosine, 0) ** 4 * option.merit**0.15 * math.sqrt(option.use)
            for option, cosine in zip(options, closeness, strict=True)
        ]
    parts: list[str] = []
    for at in sorted(range(len(options)), key=ranks.__getitem__, reverse=True):
        word, phrase = options[at].word, options[at].phrase
        if len(parts) < tuning.LABEL_PARTS and not _repeats(word, parts):
            parts.append(word if any(_repeats(w, parts) for w in phrase.split()) else phrase)
    return ", ".join(parts) or "no words"


def labels_by_meaning(
    model: DomainModel, options: Sequence[Sequence[LabelOption]], meanings: Mapping[str, bytes]
) -> list[str]:
    """Label each of the model's domains, given the meaning of each word among its `options`.

    The commonest telling words of a news site are those of today's stories. Those nearest to the
    domain's meaning say what all its members are about.
    """
    labels = []
    for domain, choices in enumerate(options):
        closeness = model.closeness(domain, [meanings[option.word] for option in choices])
        labels.append(choose_label(choices, closeness))
    return distinct(labels)


def distinct(labels: Sequence[str]) -> list[str]:
    """Number the repeats of a label, as in "cars (2)"."""
    seen: Counter[str] = Counter()
    numbered = []
    for label in labels:
        seen[label] += 1
        numbered.append(label if seen[label] == 1 else f"{label} ({seen[label]})")
    return numbered


def _names(name: str, word: str) -> bool:
    """Whether `word` is in a source's title or, if it has over two letters, in its site's name."""
    *title, site = name.split(" ")
    return word in title or (len(word) > 2 and word in site)


def _repeats(word: str, parts: list[str]) -> bool:
    """Whether the label has this word already, or one with its root, as "auto" and "automotive"."""
    pairs = (sorted([word, used], key=len) for used in " ".join(parts).split())
    return any(
        a == b or (len(a) >= tuning.SHORTEST_LABEL_ROOT and b.startswith(a)) for a, b in pairs
    )


def _phrase_of(word: str, fields: list[list[list[str]]], n_uses: int) -> str:
    """Return the pair of words that `word` nearly always stands in, or else the word."""
    pairs: Counter[tuple[str, str]] = Counter()
    for form in fields:
        pairs.update([*dict.fromkeys(p for label in form for p in pairwise(label) if word in p)])
    for pair, n_forms in pairs.most_common(1):
        # Words of scripts without spaces are overlapping pieces, which can't be joined so.
        if n_forms >= max(3, tuning.LABEL_PHRASE_SHARE * n_uses) and word.upper() != word:
            return " ".join(pair)
    return word
