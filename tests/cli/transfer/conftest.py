import pytest

from support.profile import Profile
from support.service import ServiceProcess, without_model


@pytest.fixture(scope="session")
def keyword_service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("transfer-service")
    with ServiceProcess(folder, env=without_model(folder)) as running:
        yield running


class Owner(Profile):
    """A profile, seen from the service's side."""

    def client(self):
        return self.memory.config().client(None)

    def keep(self, *memories):
        with self.client() as client:
            for start in range(0, len(memories), 200):
                client.store_many(memories[start : start + 200])

    def memories(self):
        return self.ok("list", "--all-spaces", "--json", "--limit", 200).json()[::-1]

    def said(self):
        return sorted(memory["text"] for memory in self.memories())

    def deliver(self):
        assert self.memory.delivery.deliver(patience=30)

    def imports(self, *arguments):
        """The counts of the summary, as it words them."""
        return self.ok("import", *arguments).out.strip().partition(": ")[2].removesuffix(".")


@pytest.fixture
def new_home(tmp_path, keyword_service):
    made = []

    def make(url=keyword_service.url, key=None, **settings):
        made.append(Owner(tmp_path / f"home-{len(made)}", url, key or keyword_service.new_key(), **settings))
        return made[-1]

    yield make
    for profile in made:
        profile.close()


@pytest.fixture
def home(new_home):
    return new_home()


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "folder"


@pytest.fixture
def write(folder):
    def write(name, content):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return folder / name

    return write
