"""A domain's fields are grouped by their words, options and types, and then by their places."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct

from formgrove.models.attributes import tuning
from formgrove.models.attributes.linkage import link
from formgrove.models.attributes.profiles import Profile, mean, profiles_of, prompt_of, values_of
from formgrove.models.attributes.reassignment import reassign
from formgrove.models.attributes.similarity import compare_all
from formgrove.models.attributes.wordings import Wording, Wordings
from formgrove.models.forms.field import Field
from formgrove.models.html.words import split_identifier, split_words
from formgrove.models.pages.languages import stop_words_of

# Forms of one field have a limit of their own, so that they don't crowd out the others.
_MOST_FORMS = {True: 500, False: 1000}
_MOST_PROFILES = 2500
_MOST_WORDINGS = 300
_MOST_TEXTS = 50


class SourceFields(Struct, array_like=True):
    """A source's `asked_fields`."""

    id: int
    language: str
    fields: list[Field]


class _Sighting(Struct):
    source: SourceFields
    at: int
    profile: Profile
    digest: int


def find_wordings(sources: Iterable[SourceFields]) -> Wordings:
    """Group the fields of a domain's sources, or of the first of them if there are many.

    Time and memory are quadratic in the distinct fields read, which are at most 2,500 or so.
    """
    alike, weights = _sample(sources)
    if not alike:
        return Wordings([], [], weights)
    similarities, factors = compare_all([seen[0].profile for seen in alike])
    forms = [{one.source.id for one in seen} for seen in alike]
    linked = link(similarities.copy(), forms, tuning.LEAST_SIMILARITY)
    linked = reassign(linked, similarities, factors, _in_form_order(alike))
    groups = [[one for at in group for one in alike[at]] for group in linked]
    groups.sort(key=len, reverse=True)
    rare = {one.digest for group in groups[_MOST_WORDINGS:] for one in group}
    return Wordings([*map(_wording_of, groups[:_MOST_WORDINGS])], sorted(rare), weights)


def _sample(sources: Iterable[SourceFields]) -> tuple[list[list[_Sighting]], dict[int, float]]:
    """Return the fields of each distinct profile, and the sources' weights."""
    alike: dict[int, list[_Sighting]] = defaultdict(list)
    weights: dict[int, float] = {}
    offered: Counter[bool] = Counter()
    taken: dict[bool, list[int]] = defaultdict(list)
    for source in sources:
        is_bare = len(source.fields) <= 1
        weights[source.id] = 0
        offered[is_bare] += 1
        if len(taken[is_bare]) < _MOST_FORMS[is_bare] and (is_bare or len(alike) < _MOST_PROFILES):
            taken[is_bare].append(source.id)
            for at, profile in enumerate(profiles_of(source.fields, source.language)):
                sighting = _Sighting(source, at, profile, profile.digest)
                alike[sighting.digest].append(sighting)
    for is_bare, ids in taken.items():
        weights |= {source_id: offered[is_bare] / len(ids) for source_id in ids}
    return [*alike.values()], weights


def _in_form_order(alike: Sequence[Sequence[_Sighting]]) -> list[list[int]]:
    """Return each form's fields in order, as positions in `alike`."""
    forms: dict[int, dict[int, int]] = defaultdict(dict)
    for position, seen in enumerate(alike):
        for one in seen:
            forms[one.source.id][one.at] = position
    return [[form[at] for at in sorted(form)] for form in forms.values()]


def _wording_of(group: Sequence[_Sighting]) -> Wording:
    profiles = [one.profile for one in group]
    [(shape, _)] = Counter(profile.shape for profile in profiles).most_common(1)
    [(end, _)] = Counter(profile.end for profile in profiles).most_common(1)
    [(concept, _)] = Counter((p.concept, p.kind) for p in profiles).most_common(1)
    words, options = mean([p.words for p in profiles]), mean([p.options for p in profiles])
    fields = [(one.source.fields[one.at], stop_words_of(one.source.language)) for one in group]
    return Wording(
        Profile(shape, words, options, end, *concept),
        sources=sorted({one.source.id for one in group}),
        digests=dict(Counter(one.digest for one in group)),
        labels=_commonest(_label_of(*field) for field in fields),
        captions=_commonest(_caption_of(one.source, one.at) for one in group),
        names=_commonest(field.name for field, _ in fields),
        types=_commonest(field.type for field, _ in fields),
        values=_commonest(value for field in fields for value in dict.fromkeys(values_of(*field))),
    )


def _label_of(field: Field, stop_words: frozenset[str]) -> str:
    """Return the first of a field's label, prompt and name that has more than stop words."""
    prompt = prompt_of(field, stop_words).strip(" -.…*")
    texts = field.label, prompt, " ".join(split_identifier(field.name.rpartition("$")[2]))
    return next((text for text in texts if not stop_words.issuperset(split_words(text))), "")


def _caption_of(source: SourceFields, at: int) -> str:
    field = source.fields[at]
    before = source.fields[at - 1].label if at else ""
    own = field.label or field.name or (field.options[0][1] if field.options else field.type)
    return f"{before} … {own}" if before else own


def _commonest(texts: Iterable[str]) -> dict[str, int]:
    return dict(Counter(filter(None, texts)).most_common(_MOST_TEXTS))
