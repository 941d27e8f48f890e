"""What is derived from the table of sources."""

import subprocess
import sys
import tomllib
from typing import get_args

import pytest

from gitopsgen.discovery import source_module
from gitopsgen.model.spec.sources import SOURCES, options_of
from tests.support.shared import PROJECT


@pytest.mark.parametrize("source", SOURCES)
def test_each_source_is_read_by_the_module_that_takes_its_options(source):
    assert source_module(source).read.__annotations__["options"] is options_of(source)
    assert get_args(options_of(source).model_fields["source"].annotation) == (source,)


def test_the_extras_that_sources_ask_for_are_those_of_the_package():
    extras = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    assert {options.extra for options in map(options_of, SOURCES) if options.extra} == extras.keys() - {"dev"}


def test_a_declaration_loads_only_the_sources_that_it_names():
    script = """
import sys
from gitopsgen.declaration import parse_cluster
parse_cluster(sys.stdin.read(), "demo")
print(*(name.rpartition(".")[2] for name in sys.modules if name.startswith("gitopsgen.model.spec.sources.")))"""
    declaration = "apiVersion: gitopsgen/v1\nkind: Cluster\nmetadata: {name: demo}\n"
    declaration += "spec: {discovery: [{source: infiniband, file: dump.txt}], outputs: {slurm: {}}}\n"
    loaded = subprocess.check_output([sys.executable, "-c", script], input=declaration, text=True, cwd=PROJECT).split()
    assert "infiniband" in loaded
    assert not {"aws", "netbox", "ufm"} & set(loaded)
