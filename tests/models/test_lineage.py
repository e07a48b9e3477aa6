import random

from formgrove.models.lineage import carry_ids


def moves(*counts):
    """Each item is an old group, a new group, and how many members went from one to the other."""
    return [([old], [new]) for old, new, count in counts for _ in range(count)]


def test_renumbered_groups_keep_their_ids():
    assert carry_ids(moves((7, 1, 3), (9, 0, 2))) == {1: 7, 0: 9}


def test_the_larger_part_of_a_split_keeps_the_id():
    assert carry_ids(moves((7, 0, 4), (7, 1, 6))) == {1: 7}


def test_a_merged_group_takes_the_id_of_its_larger_part():
    assert carry_ids(moves((7, 0, 4), (9, 0, 6))) == {0: 9}


def test_a_group_that_scatters_passes_its_id_to_none():
    assert carry_ids(moves(*((7, new, 1) for new in range(6)))) == {}
    assert carry_ids([([7], [])]) == carry_ids([]) == {}


def test_a_new_level_in_a_hierarchy_takes_no_id_from_those_below():
    members = [([1, 2], [0, 1, 2]), ([1, 3], [0, 1, 3]), ([4], [0, 4])] * 3
    assert carry_ids(members) == {1: 1, 2: 2, 3: 3, 4: 4}


def test_no_id_is_given_twice_and_order_does_not_matter():
    chance = random.Random(0)
    for _ in range(100):
        members = moves(*((chance.randrange(4), chance.randrange(4), 1) for _ in range(12)))
        carried = carry_ids(members)
        assert len(set(carried.values())) == len(carried)
        assert carry_ids(chance.sample(members, len(members))) == carried
