"""Our schemas accept nothing that the upstream CRDs refuse. New snapshots, kinds and CRDs are found by themselves."""

import copy
import json
import re
from functools import cache

import pytest
import yaml

from gitopsgen.assets import SCHEMAS
from gitopsgen.validation.kinds import KINDS
from gitopsgen.validation.schemas import fits
from tests.support.crds import crd_problems, is_custom
from tests.support.shared import PROJECT

CUSTOM_KINDS = [key for key in KINDS if is_custom(key[0])]
VALUES = ["text", "", 7, -1, 1.5, True, None, [], ["text"], [7], [{}], {}, {"key": "text"}, {"key": 7}]


@cache
def objects():
    files = [*PROJECT.glob("tests/outputs/**/__snapshots__/*/*"), *PROJECT.glob("clusters/*/rendered/**/*.yaml")]
    texts = [text for text in (file.read_text() for file in sorted(files)) if re.search("(?m)^apiVersion:", text)]
    return [document for text in texts for document in yaml.load_all(text, yaml.CSafeLoader) if document]


def objects_of(key):
    return [document for document in objects() if (document["apiVersion"], document["kind"]) == key]


def containers(value, path=()):
    if isinstance(value, dict | list):
        yield path, value
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from containers(inner, (*path, key))


def named_keys(schema):
    """Every key that the schema names, so that optional ones which no snapshot has are tried too."""
    parts = [json.loads((SCHEMAS / f"{name}.schema.json").read_text()) for name in (schema, "common")]
    return {key for path, value in containers(parts) if path[-1:] == ("properties",) for key in value}


def mutations(document, keys, grow=None):
    """Changes the document in place, and yields after each change. A new mapping that `grow` accepts is filled too."""
    for _, container in list(containers(document)):
        original = copy.copy(container)
        is_list = isinstance(container, list)
        for key in range(len(container)) if is_list else sorted({*container, *keys, "unknownKey"}):
            for value in VALUES:
                container[key] = copy.copy(value)
                yield
            if grow and not is_list and key not in original and key in keys:
                container[key] = {}
                yield from mutations(container[key], keys) if grow(document) else ()
            del container[key]
            yield
            container.clear()
            container.extend(original) if is_list else container.update(original)


def test_every_kind_that_we_check_has_a_snapshot():
    assert [key for key in KINDS if not objects_of(key)] == []


def test_the_crds_accept_every_snapshot_and_example():
    custom = [document for document in objects() if is_custom(document["apiVersion"])]
    assert custom
    assert [problem for document in custom for problem in crd_problems(document)] == []


@pytest.mark.parametrize("key", CUSTOM_KINDS, ids="/".join)
def test_the_crd_accepts_every_mutation_that_our_schema_accepts(key):
    schema = KINDS[key].schema
    shapes = {str([path for path, _ in containers(document)]): document for document in objects_of(key)}
    verdicts = set()
    for document in copy.deepcopy(list(shapes.values())):
        assert fits(schema, document)
        for _ in mutations(document, named_keys(schema), lambda whole: fits(schema, whole)):
            verdicts.add(accepted := fits(schema, document))
            assert not accepted or crd_problems(document, *key) == [], document
        assert document in shapes.values()
    assert verdicts == {True, False}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda item: item["spec"]["source"].update(pth="x"), "pth"),
        (lambda item: item["metadata"].update(label={}), "label"),
        (lambda item: item["spec"].pop("project"), "project"),
        (lambda item: item["spec"]["source"].update(targetRevision=1.1), "string"),
    ],
)
def test_the_crd_checker_refuses_unknown_missing_and_mistyped_fields(change, cause):
    application = copy.deepcopy(objects_of(("argoproj.io/v1alpha1", "Application"))[0])
    change(application)
    [problem] = crd_problems(application)
    assert cause in problem
