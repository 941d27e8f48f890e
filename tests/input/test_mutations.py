"""Every parser gives a result or our own error on damaged input. MUTATIONS=5000 runs a larger batch."""

import os
import random
import re
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

from gitopsgen.errors import GitopsgenError
from gitopsgen.formats.worker import cpu_limit
from tests.input.samples import samples

with tempfile.TemporaryDirectory() as scratch:
    SAMPLES = samples(Path(scratch))

ROUNDS = int(os.environ.get("MUTATIONS", "15"))
MARKS = [*"[]{}\"':,-#&*!|>=\\/.%$ \t\n\r\0\x85\u2028\ufeff\xb2\u0663\u0130", "\n---\n", "\\ud800", "\\n", "../"]
VALUES = [
    *("null", "true", "0", "-1", "1.5", "1e999", "NaN", "[]", "{}", "[[]]", "[null]", '{"a": 1}', "9" * 5000, "*a"),
    *('""', '" "', '"\\ud800"', '"\\u0000"', '"a\\nb"', '"../../x"', '"\xb2"', '"a[1-"', '"no-topology"', "x" * 300),
]
TOKEN = re.compile(r'"[^"\n]*"|[\w.-]+|\{[^{}]*\}|\[[^\[\]]*\]')


def mutated(text, chance):
    lines, at = text.split("\n"), chance.randrange(len(text) + 1)
    tokens = list(TOKEN.finditer(text))
    match chance.randrange(10):
        case 0:
            return text[:at] + chance.choice(["", text[at + chance.randint(1, 20) :]])
        case 1 | 2:
            return text[:at] + chance.choice(MARKS) + text[at + chance.randrange(2) :]
        case 3:
            lines[chance.randrange(len(lines))] = chance.choice(["", chance.choice(lines)])
        case 4:
            lines.insert(chance.randrange(len(lines)), chance.choice(lines))
        case kind if tokens:
            token = chance.choice(tokens)
            other = chance.choice(tokens)[0] if kind < 7 else chance.choice(VALUES)
            return text[: token.start()] + other + text[token.end() :]
    return "\n".join(lines)


def feed(name, text, folder):
    with tempfile.TemporaryDirectory(dir=folder) as root, suppress(GitopsgenError), cpu_limit(10):
        SAMPLES[name].feed(text, Path(root))


@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_input_gives_a_result_or_our_own_error(name, tmp_path):
    assert SAMPLES[name].feed(SAMPLES[name].text, tmp_path)
    for seed in range(ROUNDS):
        chance, text = random.Random(f"{name} {seed}"), SAMPLES[name].text
        for _ in range(chance.choice([1, 1, 2, 3])):
            text = mutated(text, chance)
        feed(name, text, tmp_path)
