"""Failures are injected in process, at moments that cannot be hit from outside."""

import os
from pathlib import Path

import pytest

from satchel import UnavailableError
from satchel_hermes.errors import SetupError
from satchel_hermes.home import envfile
from satchel_hermes.home.paths import Home
from satchel_hermes.service.private_service import PrivateService
from satchel_hermes.setup import changes, plugin_folder, proof
from satchel_hermes.setup.destination import Destination
from satchel_installer.install import install
from satchel_installer.plan import InstallRequest
from satchel_installer.uninstall import uninstall
from support.installing import snapshot


@pytest.fixture
def remotely(service, key, monkeypatch, home):
    monkeypatch.setenv("PATH", str(home))
    return InstallRequest(Destination(url=service.url, credentials={envfile.API_KEY: key}))


def raising(error):
    def fail(*_, **__):
        raise error

    return fail


@pytest.mark.parametrize("name", ["client.py", ".env", "config.yaml"])
@pytest.mark.parametrize(
    ("fault", "seen"), [(OSError(28, "No space left"), SetupError), (KeyboardInterrupt(), KeyboardInterrupt)]
)
def test_a_full_disk_or_an_interrupt_half_way_is_undone(home, remotely, monkeypatch, name, fault, seen):
    write, before = changes.write_atomically, snapshot(home)

    def write_until_the_fault(path, *rest):
        if path.name == name:
            raise fault
        write(path, *rest)

    monkeypatch.setattr(changes, "write_atomically", write_until_the_fault)

    with pytest.raises(seen):
        install(Home(home), remotely)
    assert snapshot(home) == before


def test_a_failed_test_memory_undoes_an_update_too(home, service, remotely, monkeypatch):
    install(Home(home), remotely)
    (home / "plugins/satchel/lib/satchel/client.py").write_bytes(b"# an older release\n")
    before = snapshot(home)
    monkeypatch.setattr(proof, "_recalled", raising(UnavailableError("not found again")))
    other = service.new_key()

    with pytest.raises(UnavailableError):
        install(Home(home), InstallRequest(Destination(credentials={envfile.API_KEY: other})))

    assert snapshot(home) == before
    assert sum(space.memories for space in service.client(other).spaces()) == 0


def test_an_interrupted_private_install_leaves_no_file_and_no_service(tmp_path, no_model, monkeypatch):
    home, urls = Home(tmp_path / "new" / "home"), []

    def interrupt(config):
        urls.append(PrivateService(home).url())
        raise KeyboardInterrupt

    monkeypatch.setattr(proof, "round_trip", interrupt)

    with pytest.raises(KeyboardInterrupt):
        install(home, InstallRequest(Destination("local")))
    assert urls[0] and not (tmp_path / "new").exists()


def test_install_status_and_uninstall_need_no_symlinks(home, remotely, monkeypatch):
    monkeypatch.setattr(os, "symlink", raising(OSError("A required privilege is not held by the client")))

    install(Home(home), remotely)
    assert plugin_folder.problems(Home(home)) == []
    assert not any(map(Path.is_symlink, home.rglob("*")))
    uninstall(Home(home), purge=False)

    assert not Home(home).plugin.exists()


@pytest.mark.skipif(os.name == "nt", reason="making a link takes a privilege")
def test_a_linked_config_stays_linked_and_a_linked_plugin_is_not_written_through(home, tmp_path, remotely):
    dotfile = (home / "config.yaml").rename(tmp_path / "dotfile.yaml")
    (home / "config.yaml").symlink_to(dotfile)
    (tmp_path / "checkout").mkdir()
    (home / "plugins").mkdir()
    (home / "plugins" / "satchel").symlink_to(tmp_path / "checkout")

    install(Home(home), remotely)

    assert (home / "config.yaml").is_symlink() and b"provider: satchel" in dotfile.read_bytes()
    assert not (home / "plugins" / "satchel").is_symlink() and not any((tmp_path / "checkout").iterdir())
