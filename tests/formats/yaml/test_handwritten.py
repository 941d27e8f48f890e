import pytest

from gitopsgen.errors import InputError
from gitopsgen.formats.yaml.handwritten import MAX_BYTES, load, typed


def test_scalars_stay_text_and_only_null_is_nothing():
    value = load("0123: [0123, no, 1e3, 1.10, 2026-01-01, 'null', null, ~, !!str null]", "f").value
    assert value == {"0123": ["0123", "no", "1e3", "1.10", "2026-01-01", "null", None, None, "null"]}


def test_typing_leaves_quoted_text_and_text_that_it_would_alter():
    value = typed(load("a: [12, -1.5, true, '12', 0123, 1.10, no]", "f").value)
    assert repr(value) == "{'a': [12, -1.5, True, '12', '0123', '1.10', 'no']}"


def test_a_location_gives_its_line_or_that_of_the_nearest_thing_around_it():
    document = load("# note\na:\n  - x\n  - b: 1\n    c: 2\n", "f")
    places = [("a",), ("a", 0), ("a", 1, "c"), ("a", 1, "unwritten")]
    assert [document.where(*place) for place in places] == ["f:2", "f:3", "f:5", "f:4"]


def test_own_keys_beat_merged_ones_and_earlier_merges_beat_later():
    text = "a: &a {x: a, y: a}\nb: &b {y: b, z: b}\nc: {x: own, <<: [*a, *b]}"
    assert load(text, "f").value["c"] == {"x": "own", "y": "a", "z": "b"}


def test_empty_documents_around_the_one_do_not_count():
    assert load("---\n# note\n---\na: b\n...\n---\n", "f").value == {"a": "b"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: 2\na: 3", 'f:3: key "a" is already set on line 1'),
        ("a:\n\tb: 1", "f:2: .* Indent with spaces, not tabs"),
        ("a: [gpu-[1-2]]", "f:1: .* put a hostlist in quotes"),
        ("a: {b:{}}", "f:1: .* space after the colon"),
        ("```yaml\na: 1\n```", "f:1: .* Remove the Markdown code fence"),
        ("a:\xa01\nb: 2", "f:2: .* Line 1 holds a non-breaking"),
        ("a: 1\n  b: ['n[1-2]']", "f:2: .* not allowed in this context$"),
        ("a: 'b\nc: d\n", "f:3: .* from line 1"),
        ("a: 1\nb: \x00", "f:2: .* control character"),
        ("a: 1\nb: \ufffe", "f:2: .* control character"),
        ("a: 1\n<<<<<<< HEAD\nb: 1\n=======\n", "f:2: this is a Git merge marker"),
        ("a: 1\n---\nb: 1", "f:2: a second YAML document"),
        ("a: *-storage", "f:1: .* Quote text that starts with"),
        ("a: &a [*a]", "f:1: .* no finished anchor"),
        ("a: !include other.yaml", "f:1: the tag !include means nothing"),
        ("a: {{ name }}", "f:1: a key must be plain text"),
        ("<<: text", "f:1: << merges mappings only"),
        ("[" * 100 + "]" * 100, "f:1: nested deeper than the limit"),
    ],
)
def test_bad_yaml_is_refused_with_its_line_and_cause(text, message):
    with pytest.raises(InputError, match=f"^{message}"):
        load(text, "f")


@pytest.mark.parametrize(("copies", "cause"), [(9, "aliases repeat more values"), (1, "nested deeper")])
def test_aliases_do_not_get_around_the_limits(copies, cause):
    lines = [f"k{level}: &k{level} [{', '.join([f'*k{level - 1}'] * copies)}]" for level in range(1, 80)]
    with pytest.raises(InputError, match=cause):
        load("\n".join(["k0: &k0 x", *lines]), "f")


def test_text_past_the_limit_is_refused():
    with pytest.raises(InputError, match="limit of 32 MiB"):
        load("#" * (MAX_BYTES + 1), "f")


def test_a_url_or_a_time_needs_no_quotes_inside_brackets():
    text = "a: 1\nb: {url: https://git.example.com:8443/f.git, c: [gpu:4, 1:00:00, 0123]}\nd: ~\n"
    document = load(text, "f")
    inner = {"url": "https://git.example.com:8443/f.git", "c": ["gpu:4", "1:00:00", "0123"]}
    assert (document.value, document.where("d")) == ({"a": "1", "b": inner, "d": None}, "f:3")


@pytest.mark.parametrize("line", ["b: {pool:gpu}", "b: {pool:[gpu]}"])
def test_a_forgotten_space_inside_brackets_is_named(line):
    with pytest.raises(InputError, match=r"^f:2: .*Put a space after the colon"):
        load(f"a: 1\n{line}\n", "f")
