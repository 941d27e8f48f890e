import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitopsgen.formats.hostlist import HostlistError, brief, expand, fold

digits = st.builds(
    lambda number, width: str(number).zfill(width), st.integers(0, 12) | st.integers(97, 102), st.integers(1, 4)
)
prefixes = st.sampled_from(["n", "gpu-", "r1n", "r01n", "", "n" + "9" * 16])
hosts = st.builds(str.__add__, prefixes, digits) | st.text("n01.-", min_size=1, max_size=5)
spans = st.lists(st.tuples(st.integers(0, 101), st.integers(0, 2), st.integers(1, 4)), min_size=1, max_size=2)


# The answers are those of `scontrol show hostnames` in Slurm 22.05.
@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("n[08-10]", "n08 n09 n10"),
        ("n[8-010]", "n8 n9 n10"),
        ("n[099-101]", "n099 n100 n101"),
        ("n[0-1,00-01]", "n0 n1 n00 n01"),
        ("r[1-2]n[01-02]", "r1n01 r1n02 r2n01 r2n02"),
        ("n[1-2][3-4]", "n13 n14 n23 n24"),
        ("n[9,010-011],x y", "n9 n010 n011 x y"),
        ("[1101-1102]", "1101 1102"),
    ],
)
def test_a_hostlist_expands_as_in_slurm(text, names):
    assert expand(text) == names.split()


def test_suffixes_spaces_and_duplicates_are_kept_or_ignored_as_people_mean_them():
    assert expand(" n[1 - 2, 1]-ib,\nlogin, ") == ["n1-ib", "n2-ib", "n1-ib", "login"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("n[1-2", "do not pair up"),
        ("n1-2]", "do not pair up"),
        ("n[[1]]", "do not pair up"),
        ("n[]", "neither a number nor a range"),
        ("n[a-c]", "neither a number nor a range"),
        ("n[1-9:2]", "neither a number nor a range"),
        ("n[5-1]", "runs backwards"),
        ("n[1-99999999999]", "limit of 500,000"),
        ("r[1-9999]n[1-9999]", "limit of 500,000"),
        ("n" + "[1]" * 300, "longer than a host name"),
    ],
)
def test_a_bad_hostlist_is_refused_with_its_cause(text, cause):
    with pytest.raises(HostlistError, match=cause):
        expand(text)


@pytest.mark.parametrize(
    ("names", "text"),
    [
        ("n10 n9 n8 n8", "n[8-10]"),
        ("n9 n010 n011", "n[9,010-011]"),
        ("n1 n02 n3", "n[1,3,02]"),
        ("gpu1 gpu2 gpu", "gpu,gpu[1-2]"),
        ("r1n1 r1n2 r2n1", "r1n[1-2],r2n1"),
        ("n1-ib n2-ib", "n1-ib,n2-ib"),
        ("", ""),
    ],
)
def test_folding_loses_no_padding_and_no_name(names, text):
    assert fold(names.split()) == text


@given(st.lists(hosts, max_size=40))
def test_any_names_survive_folding_in_any_order(names):
    assert sorted(expand(fold(names))) == sorted(set(names))
    assert fold(reversed(names)) == fold(names)


@given(st.lists(spans, min_size=1, max_size=3))
def test_several_brackets_give_every_combination_and_fold_back(brackets):
    text, names = "", [""]
    for letter, ranges in zip("rsn", brackets, strict=False):
        text += f"{letter}[{','.join(f'{low:0{width}}-{low + more:0{width}}' for low, more, width in ranges)}]"
        numbers = [f"{low + step:0{width}}" for low, more, width in ranges for step in range(more + 1)]
        names = [name + letter + number for name in names for number in numbers]
    assert expand(text) == names
    assert set(expand(fold(names))) == set(names)


def test_a_folded_range_is_never_longer_than_slurm_allows():
    assert fold(expand("n[1-65538]")) == "n[1-65536,65537-65538]"


def test_a_long_list_for_people_is_cut_and_counted():
    assert brief(expand("n[1-3]")) == "n[1-3]"
    assert brief(expand("r[1-9]n[1-2]"), 22) == "r1n[1-2],r2n[1-2],... (18 in all)"
