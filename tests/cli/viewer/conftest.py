import pytest

from support.browser import viewing


@pytest.fixture
def remember(service, key, profile):
    """Stores straight into the service, in the profile's own space unless told another."""
    client = service.client(key)
    return lambda text, **fields: client.store(text, **{"space": profile.space, **fields})


@pytest.fixture
def viewer(profile):
    with viewing(profile) as running:
        yield running
