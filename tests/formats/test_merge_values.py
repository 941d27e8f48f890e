from copy import deepcopy

import pytest

from gitopsgen.formats.merge import deep_merge


@pytest.mark.parametrize(
    ("base", "over", "merged"),
    [
        ({"a": {"b": 1, "c": 2}}, {"a": {"c": 3}, "d": 4}, {"a": {"b": 1, "c": 3}, "d": 4}),
        ({"a": [1, 2]}, {"a": [3]}, {"a": [3]}),
        ({"a": {"b": 1, "c": 2}}, {"a": {"b": None, "x": None}}, {"a": {"c": 2}}),
        ({"a": "text"}, {"a": {"b": 1, "c": None}}, {"a": {"b": 1}}),
        ({"a": {"b": 1}, "c": 1, "d": True}, {"a": "", "c": 0, "d": False}, {"a": "", "c": 0, "d": False}),
        ({"a": {"b": 1}}, {"a": {}}, {"a": {"b": 1}}),
    ],
)
def test_maps_merge_lists_replace_and_null_deletes(base, over, merged):
    before = deepcopy((base, over))
    assert deep_merge(base, over) == merged
    assert (base, over) == before


def test_a_null_with_nothing_to_delete_can_pass_on():
    assert deep_merge({"a": 1}, {"a": None, "b": {"c": None}}, pass_nulls=True) == {"b": {"c": None}}
