"""Small recipes that stand alone, so that a change to the built-in ones changes no test of the resolver."""

import json

import pytest

from gitopsgen import assets


@pytest.fixture
def built_in(tmp_path, monkeypatch):
    """The folder of the built-in recipes, empty."""
    monkeypatch.setattr(assets, "RECIPES", tmp_path / "built-in")
    return assets.RECIPES


def component(name, **keys):
    chart = {"repository": "https://charts.example.com", "name": name, "version": "1.0.0"}
    keys = {"description": name, "namespace": name, **({} if "manifests" in keys else {"chart": chart}), **keys}
    return {f"components/{name}.yaml": _a_key_a_line(keys)}


def overlay(name, criteria, **keys):
    """`criteria` is on line 2, and the other keys follow."""
    return {f"overlays/{name}.yaml": _a_key_a_line({"description": name, "criteria": criteria, **keys})}


def sets(**values):
    return {"app": {"values": values}}


def _a_key_a_line(keys):
    return "".join(f"{key}: {json.dumps(value)}\n" for key, value in keys.items())
