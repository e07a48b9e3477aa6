"""Topics that the operator has declared. They join the clustered tree without altering it."""

from collections.abc import Mapping, Sequence

import numpy as np

from formgrove.models.arrays import Floats, Integers
from formgrove.models.domains import tuning
from formgrove.models.domains.guidance import Guidance
from formgrove.models.domains.model import DomainModel, Node
from formgrove.models.domains.sample import PackedSources, Sample
from formgrove.models.domains.tree import domain_nodes, with_broad_and_narrow
from formgrove.models.meaning.vectors import unit
from formgrove.models.source import Source

_FEWEST_TO_LEARN_FROM = 3
_ROUNDS = 2


def build_model(
    sources: PackedSources,
    sample: Sample,
    labels: Integers,
    topics: Mapping[int, Source],
    guidance: Guidance,
    edited: Mapping[int, int],
) -> tuple[DomainModel, dict[int, int]]:
    """Return the model of the clustered tree, with the declared topics and pinned sources added.

    Also return each declared topic's position, by id. `edited` maps each edited domain's position
    to its id.
    """
    declared = {
        id_: (name, [sources[at] for at in guidance.examples.get(id_, ())])
        for id_, name in topics.items()
    }
    nodes = domain_nodes(sample, labels)
    outermost = [id_ for id_ in declared if id_ not in guidance.parents]
    positions = {id_: at for at, id_ in enumerate(outermost, len(nodes))}
    nodes += declared_domains(sample, nodes, labels, [declared[id_] for id_ in outermost])
    model = DomainModel(sample.space, with_broad_and_narrow(nodes, sample, labels))

    if guidance.parents:
        domains = np.array([model.match(source).domain for source in sample.sources])
        for parent in outermost:  # Each child joins this list, as it may have its own.
            members = sample.vectors[domains == model.path_to(positions[parent])[0]]
            for id_ in (id_ for id_, above in guidance.parents.items() if above == parent):
                positions[id_] = len(model.nodes)
                child = declared_child(model, positions[parent], *declared[id_], members)
                model.nodes.append(child)
                outermost.append(id_)

    targets = {id_: at for at, id_ in edited.items()} | positions
    for position, id_ in guidance.pins.items():
        source = sources[position]
        if id_ in targets and model.match(source).domain != targets[id_]:
            model.nodes[targets[id_]].pins[source.url] = unit(sample.space.vector(source))
    return DomainModel(sample.space, model.nodes), positions


def declared_domains(
    sample: Sample, found: list[Node], labels: Integers, topics: list[tuple[Source, list[Source]]]
) -> list[Node]:
    """Return a domain for each pair of a name and example sources. Either may be empty.

    A name alone matches sources unreliably, so it only picks those that are clearly on its topic.
    They serve as further examples, and the domain takes the sources that are like its examples.
    """
    space = sample.space
    centroids = np.array([*(node.direction for node in found), np.zeros(space.n_dimensions)])
    in_company = unit(sample.vectors + centroids[labels])
    names = np.zeros((len(topics), space.n_dimensions), np.float32)
    for row, (name, _) in zip(names, topics, strict=True):
        part = space.across_languages if name.meaning else slice(None)
        row[part] = unit(space.vector(name)[part])
    by_name = in_company @ names.T
    nodes = []
    for at, (_, examples) in enumerate(topics):
        is_plain = by_name[:, at] >= np.maximum(by_name.max(axis=1), tuning.NAME_SIMILARITY)
        rows = np.flatnonzero(is_plain)
        like = [*map(space.vector, examples)]
        like += [*sample.vectors[rows]] if len(rows) >= _FEWEST_TO_LEARN_FROM else []
        direction = unit(names[at] / 2 + unit(np.sum(like, axis=0))) if like else names[at]
        least = tuning.EXAMPLE_SIMILARITY if like else tuning.NAME_SIMILARITY
        nodes.append(Node("domain", direction, least, least, None, True, sample.examples(rows)))
    return nodes


def declared_child(
    model: DomainModel, parent: int, name: Source, examples: Sequence[Source], members: Floats
) -> Node:
    """Return a narrow topic within a declared `parent`. `members` are its domain's vectors.

    The topic's direction is how it differs from its parent. Every recipe is near "Desserts", but
    only some are nearer than the rest.
    """
    shared = [*(model.nodes[at].direction for at in model.path_to(parent)), members.sum(axis=0)]
    basis = np.linalg.qr(np.transpose(shared)).Q

    def leaning_of(vectors: Floats | list[Floats]) -> Floats:
        total = np.sum(vectors, axis=0)
        return unit(total - basis @ (total @ basis))

    given = direction = leaning_of([*map(model.space.vector, [name, *examples])])
    for _ in range(_ROUNDS):
        leaning = members[members @ direction >= tuning.LEAST_LEANING / 2]
        if len(leaning) >= _FEWEST_TO_LEARN_FROM:
            direction = unit(given + leaning_of(leaning))
    least = tuning.LEAST_LEANING
    return Node("narrow", direction, least, least, parent, is_declared=True)
