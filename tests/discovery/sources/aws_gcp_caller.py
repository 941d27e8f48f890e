"""Runs one source against its stand-in, with no repository around it."""

import os
import time

import pytest
from pydantic import TypeAdapter

from gitopsgen.discovery import _ask
from gitopsgen.discovery.context import Context
from gitopsgen.errors import DiscoveryError
from gitopsgen.formats.yaml import handwritten
from gitopsgen.model.cluster import Cluster
from gitopsgen.model.spec.sources.aws import AwsSource
from gitopsgen.model.spec.sources.gcp import GcpSource
from tests.support.services import SECRET


class Caller:
    """Only the stand-in's credentials are set, and waits between tries take no time."""

    def __init__(self, stand_in, folder, monkeypatch):
        self.stand_in, self.folder = stand_in, folder / "fleet/clusters/demo"
        self.folder.mkdir(parents=True, exist_ok=True)
        sleep = time.sleep
        monkeypatch.setattr(time, "sleep", lambda seconds: sleep(min(seconds, 0.001)))
        for name in [name for name in os.environ if name.startswith(("AWS_", "GOOGLE_")) and "METADATA" not in name]:
            monkeypatch.delenv(name)
        for name, value in ({"HOME": str(folder)} | stand_in.environment(SECRET, self.folder)).items():
            monkeypatch.setenv(name, value)

    def read(self, **options):
        options = {"source": self.stand_in.source, **self.stand_in.options(self.folder), **options}
        context = Context(Cluster("demo", None, handwritten.load("spec: {}", "cluster.yaml")), self.folder, "")
        return _ask(TypeAdapter(AwsSource | GcpSource).validate_python(options), context, "it")

    def refusal(self, **options):
        with pytest.raises(DiscoveryError) as caught:
            self.read(**options)
        return "\n".join(caught.value.problems)
