import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitopsgen.formats import names

texts = st.text() | st.text("aZ09._- /", max_size=90) | st.text("0123456789", min_size=18, max_size=70)


@pytest.mark.parametrize(
    ("test", "good", "bad"),
    [
        (names.is_label_value, ["", "A_b.9", "a" * 63], ["-a", "a.", "a b", "é", "a\n", "a" * 64]),
        (names.is_label_key, ["rack", "example.com/Rack"], ["", "/a", "a/", "A.com/b", "a/b/c"]),
        (names.is_dns_label, ["a-1", "0123"], ["", "a.b", "A", "a_b", "a" * 64]),
        (names.is_dns_subdomain, ["a.b-c"], ["a..b", "a.-b", "a." * 127 + "a"]),
        (names.is_host_name, ["GPU_1.example.com", "1101"], ["", "-n", "a/b", "a,b", "n[1]", "a\n"]),
        (names.is_group_name, ["on", "1e3", "s" + "9" * 19], ["", "no-topology", "s" + "9" * 20]),
    ],
)
def test_a_name_is_valid_only_where_its_consumer_takes_it(test, good, bad):
    assert list(filter(test, good + bad)) == good


@pytest.mark.parametrize(("text", "name"), [("SU_01.Leaf", "SU_01.Leaf"), ("MF0;leaf 1:U1/", "MF0-leaf-1-U1")])
def test_a_group_name_changes_no_more_than_it_must(text, name):
    assert names.group_name(text) == name


@given(texts)
def test_any_text_gives_a_valid_group_name_and_object_name(text):
    assert names.is_group_name(names.group_name(text))
    assert names.is_dns_subdomain(names.object_name(text))
    assert len(names.object_name(text)) <= 63


def test_names_that_adapt_alike_stay_different_objects():
    alike = ["leaf-1", "Leaf-1", "leaf_1", "LEAF_1", "x" * 70 + "a", "x" * 70 + "b"]
    assert len(set(map(names.object_name, alike))) == len(alike)
    assert names.object_name("leaf-1") == "leaf-1"


def test_numbers_in_names_sort_by_value():
    assert sorted(["n10", "n2", "n02", "m11"], key=names.natural) == ["m11", "n02", "n2", "n10"]
