import gzip

import pytest

from gitopsgen.errors import InputError
from gitopsgen.formats import text


@pytest.mark.parametrize("data", [b"a\nb\n", b"\xef\xbb\xbfa\r\nb\r\n", b"a\rb\r"])
def test_a_bom_and_line_endings_make_no_difference(data):
    assert text.decode(data, "f") == "a\nb\n"


@pytest.mark.parametrize(
    ("data", "line"), [("a".encode("utf-16"), 1), (b"a\n\xe9\n", 2), (gzip.compress(b"a", mtime=0), 1)]
)
def test_other_encodings_are_refused_with_the_line(data, line):
    with pytest.raises(InputError, match=f"^f:{line}: not UTF-8"):
        text.decode(data, "f")


@pytest.mark.parametrize(("name", "cause"), [("gone", "cannot read it: No such file"), (".", "not a regular file")])
def test_a_file_that_cannot_be_read_says_why(tmp_path, name, cause):
    with pytest.raises(InputError, match=f"^f: {cause}"):
        text.read_text(tmp_path / name, "f")


def test_a_file_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "big").open("wb") as file:
        file.truncate(text.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="limit of 512 MiB"):
        text.read_text(tmp_path / "big", "f")


def test_foreign_text_cannot_start_a_line_or_steer_a_terminal():
    assert text.one_line("é\n\x1b[2J\u202e") == "é  [2J "
    assert text.escaped("é\n\x1b[2J\xa0") == r"é\n\x1b[2J\xa0"


def test_prompts_and_fences_are_told_from_output():
    prompts = ["$ ibnetdiscover", "[root@head ~]# sinfo", "```text"]
    assert list(filter(text.is_prompt, [*prompts, "SwitchName=s0 Nodes=n1", "vendid=0x2c9"])) == prompts
