import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from gitopsgen.errors import InputError
from gitopsgen.formats.yaml import handwritten
from gitopsgen.formats.yaml.strict import load_all, quote

texts = st.text() | st.text(" \t\r\n\x00\x7f\x85\xa0\u2028\ufeff\uffff\U0001f600'\"\\#:-{}[]&*!")
values = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**63) | texts,
    lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=20), inner),
    max_leaves=6,
)
AMBIGUOUS = ["on", "y", "No", "True", "~", "1e3", "0123", "0x1f", "1_000", "+1", ".5", ".inf", "12:30", "2026-01-01"]


@given(texts)
@example("a\n<<<<<<< HEAD\n---\n")
def test_any_text_survives_quoting_for_every_reader(text):
    line = f"key: {quote(text)}"
    assert line.splitlines() == [line]
    assert load_all(line, "f") == [(1, {"key": text})]
    assert handwritten.load(line, "f").value == {"key": text}
    assert YAML(typ="safe", pure=True).load(line) == {"key": text}


@given(values)
def test_nested_values_survive_quoting(value):
    assert repr(load_all(f"key: {quote(value)}", "f")) == repr([(1, {"key": value})])


def test_half_a_surrogate_pair_is_refused_without_a_crash():
    with pytest.raises(InputError, match="invalid Unicode"):
        load_all(quote("\ud800"), "f")


@pytest.mark.parametrize("word", AMBIGUOUS)
def test_a_word_that_parsers_read_differently_needs_quotes(word):
    assert load_all(f"a: {quote(word)}", "f") == [(1, {"a": word})]
    with pytest.raises(InputError, match=r"^f:2: .* has no quotes"):
        load_all(f"a:\n  b: {word}", "f")


def test_each_document_comes_with_its_line_and_empty_ones_are_dropped():
    text = "# note\n---\na: [1, 1.5, true, null, v1, 2Ti]\n---\n---\nb: {c: {}, d: []}\n"
    assert load_all(text, "f") == [(3, {"a": [1, 1.5, True, None, "v1", "2Ti"]}), (6, {"b": {"c": {}, "d": []}})]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\na: 2", 'f:2: key "a" is set twice'),
        ("a: &x 1\nb: *x", "f:2: YAML aliases"),
        ("a: !!str 1", "f:1: YAML tags"),
        ("1: a", "f:1: a key must be text"),
        ("[a]: b", "f:1: a key must be text"),
        ("[" * 100 + "]" * 100, "f:1: nested deeper"),
    ],
)
def test_what_consumers_refuse_or_misread_is_refused(text, message):
    with pytest.raises(InputError, match=f"^{message}"):
        load_all(text, "f")
