import pytest

from tests.support.kube import Kube


@pytest.fixture(scope="session")
def kube():
    """One control plane for all tests."""
    with Kube() as running:
        yield running


@pytest.fixture
def empty_kube(kube):
    """The same, with no Node, pod or admission policy left by another test."""
    kube.wipe()
    return kube
