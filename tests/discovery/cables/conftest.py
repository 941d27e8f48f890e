import pytest

from tests.discovery.cables.site import Site


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)
