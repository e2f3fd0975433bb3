import pytest

from support.installing import lived_in_home
from support.service import without_model


@pytest.fixture
def remote(service, key):
    """The options that install against the shared service, in an account of this test's own."""
    return "--api-key", key, "--url", service.url


@pytest.fixture
def home(tmp_path):
    return lived_in_home(tmp_path / "Café Test")


@pytest.fixture
def no_model(tmp_path, monkeypatch):
    for name, value in without_model(tmp_path).items():
        monkeypatch.setenv(name, value)
