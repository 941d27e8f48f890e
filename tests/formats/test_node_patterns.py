import pytest

from gitopsgen.formats import hostlist
from gitopsgen.formats.node_patterns import pick_nodes

KNOWN = ["r10n1", "r1n2", "r1n10", "r2n1", "r3n1", "login-a", "login-b", "login-1", "mylogin-a"]


@pytest.mark.parametrize(
    ("text", "nodes"),
    [
        ("login-*", "login-1 login-a login-b"),
        ("r?n1", "r2n1 r3n1"),
        ("r[1-2]n*", "r1n2 r1n10 r2n1"),
        ("r[10-12]*", "r10n1"),
        ("r[1,3]n?", "r1n2 r3n1"),
        ("*-[b-z]", "login-b"),
        ("log*-[!0-9]", "login-a login-b"),
        ("r3n1, login-?,r3*", "r3n1 login-1 login-a login-b"),
    ],
)
def test_a_pattern_picks_the_known_nodes_that_it_matches_in_full(text, nodes):
    assert pick_nodes([text], KNOWN) == (tuple(nodes.split()), ())


def test_a_hostlist_keeps_its_order_and_its_unknown_names():
    assert pick_nodes(["r[10-12]n1", "login-a"], KNOWN) == (("r10n1", "r11n1", "r12n1", "login-a"), ())


def test_a_pattern_that_matches_nothing_is_returned_as_it_was_typed():
    assert pick_nodes(["r[7-8]n*,r[3-4]n*", "LOGIN-*"], KNOWN) == (("r3n1",), ("r[7-8]n*", "LOGIN-*"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("r[1-2n*", "do not pair up"),
        ("r[2-1]n*", "runs backwards"),
        ("r[1-x]n*", "neither a number nor a range"),
        ("^login-.*$", "not a shell pattern"),
        (".*", "not a shell pattern"),
        ("r[1-9000]*", "more patterns than the limit"),
        ("a[1-1500]*,b[1-1500]*", "more patterns than the limit"),
        ("*" * 300, "longer than a host name"),
    ],
)
def test_a_bad_pattern_is_refused_with_its_cause(text, cause):
    with pytest.raises(hostlist.HostlistError, match=cause):
        pick_nodes([text], KNOWN)
