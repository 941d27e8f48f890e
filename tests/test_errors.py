import pytest

from gitopsgen.errors import InputError, suggestion


def test_a_flood_of_problems_is_cut_and_counted():
    error = InputError(*(f"problem {number}" for number in range(80)))
    assert str(error).splitlines()[-2:] == ["problem 49", "... and 30 more problems"]


@pytest.mark.parametrize(
    ("word", "known", "tail"),
    [
        ("blocksize", ["blockSizes", "plugin"], '; did you mean "blockSizes"?'),
        ("NFD", ["nfd", "kwok"], '; did you mean "nfd"?'),
        ("zzz", ["nfd", "kwok"], "; known: kwok, nfd"),
        ("zzz", [], ""),
    ],
)
def test_an_unknown_word_gets_the_nearest_known_one_or_the_choices(word, known, tail):
    assert suggestion(word, known) == tail
