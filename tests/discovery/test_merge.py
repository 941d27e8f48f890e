import pytest

from tests.settle.site import findings, places, reconcile

COMPUTE = {"a[1-4]": "l1/p", "b[1-4]": "l2/p"}


def test_the_first_source_with_an_answer_wins_for_fabric_and_domain_apart(fleet):
    reconcile(fleet, {"a1": "@r1", "a2": "l1"}, {"a[1-3]": "l2@r2"})
    assert places(fleet) == {"a1": "l2@r1", "a2": "l1@r2", "a3": "l2@r2"}


def test_a_static_part_sits_beside_a_discovered_one_and_equal_names_join_nothing(fleet):
    reconcile(fleet, {"old[1-2]": "l1/p"}, COMPUTE)
    assert places(fleet) == {"a[1-4]": "l1-t0/p-t1", "b[1-4]": "l2/p-t1", "old[1-2]": "l1/p"}


@pytest.mark.parametrize(
    "second", [{"a[1-4],b[1-4]": "storage"}, {"a[1-4]": "l1", "b[1-4]": "l2"}], ids=["storage", "leaves only"]
)
def test_a_host_that_only_shows_on_a_second_fabric_is_held(fleet, second):
    reconcile(fleet, COMPUTE, second)
    report = reconcile(fleet, {"a[1-4]": "l1/p", "b[1-2]": "l2/p"}, second)
    assert report["nodes"]["held"] == findings(report, "other-fabric")[0][0] == ["b3", "b4"]
    assert fleet.commits() == 1


def test_a_held_host_goes_to_the_second_fabric_once_it_is_forgotten(fleet):
    storage, fewer = {"a[1-4],b[1-4]": "storage"}, {"a[1-4]": "l1/p", "b[1-3]": "l2/p"}
    reconcile(fleet, COMPUTE, storage)
    reconcile(fleet, fewer, storage, flags=["--forget", "b4"])
    reconcile(fleet, fewer, storage)
    assert places(fleet)["b4"] == "storage/storage-t1"


@pytest.mark.parametrize("first", [{"a[1-4]": "l1/p", "b[1-3]": "l2/p"}, {"a[1-4]": "l1/p"}], ids=["host", "rack"])
def test_a_second_view_of_the_same_tree_fills_in_what_the_first_misses(fleet, first):
    reconcile(fleet, first, COMPUTE)
    assert places(fleet) == COMPUTE


def test_a_new_first_source_takes_only_the_hosts_that_it_names(fleet):
    reconcile(fleet, COMPUTE)
    report = reconcile(fleet, {"a1": "mine/top"}, COMPUTE)
    assert (report["nodes"]["moved"], report["nodes"]["held"]) == (["a1"], [])


def test_one_empty_source_fails_the_run_although_another_answers(fleet):
    assert "names no host at all" in str(reconcile(fleet, COMPUTE, {}, status=1))
