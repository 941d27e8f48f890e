from gitopsgen.model.mermaid import MAX_BOXES, box_id
from tests.support.racks import model, rack, reconciled


def test_a_large_cluster_is_drawn_from_the_top_and_says_what_is_left_out(fleet):
    reconciled(fleet, {"slurm": {}}, model(*(rack(f"leaf-{index}", f"n{index}") for index in range(MAX_BOXES))))
    text = fleet.rendered("README.md")
    assert "spine<br>200 nodes" in text
    assert "leaf-" not in text
    assert "leaves out 200 groups" in text


def test_a_cluster_with_no_fabric_shows_its_domains(fleet):
    reconciled(fleet, {"nfd": {}}, model(rack(None, "n[1-2]", "nvl-1")))
    assert '["nvl-1<br>2 nodes"]' in fleet.rendered("README.md")


def test_names_that_differ_in_punctuation_get_boxes_of_their_own():
    names = ["a-b", "a_b", "a.b", "a__b", "a_db", "a--b"]
    assert len(set(map(box_id, names))) == len(names)
