import sys

import pytest

from satchel import UnavailableError
from satchel_hermes.home import settings
from satchel_hermes.home.config import Config
from satchel_hermes.home.paths import Home
from satchel_hermes.service import private_service
from satchel_hermes.service.private_service import PrivateService


def config_of(path, python=sys.executable, **variables):
    values = {"service": "local", "space": "s", "install": {"python": python}}
    return Config(Home(path), settings.parse(values, "test"), variables)


def test_a_port_is_not_trusted_once_the_lock_is_free(tmp_path):
    home = Home(tmp_path)
    home.state.mkdir()
    (home.state / "service.lock").touch()
    (home.state / "service.json").write_text('{"port": 4000}', encoding="utf-8")

    assert PrivateService(home).url() is None


def test_a_missing_interpreter_is_reported_with_the_repair(tmp_path):
    config = config_of(tmp_path, python=str(tmp_path / "gone"))

    with pytest.raises(UnavailableError, match=r"gone.*`satchel install`"):
        PrivateService(config.home).wait(config, 30)


def test_a_service_that_dies_at_once_is_quoted(tmp_path):
    config = config_of(tmp_path)

    with pytest.raises(UnavailableError, match="stopped as it started: The private service has no key"):
        PrivateService(config.home).wait(config, 30)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes")
def test_its_folder_and_log_are_for_their_owner_only(tmp_path):
    config = config_of(tmp_path)

    with pytest.raises(UnavailableError):
        PrivateService(config.home).wait(config, 30)

    assert config.home.state.stat().st_mode & 0o777 == 0o700
    assert (config.home.state / "service.log").stat().st_mode & 0o777 == 0o600


def test_the_service_inherits_no_secret_but_its_own_key(tmp_path, monkeypatch):
    for name in ("OPENAI_API_KEY", "HF_TOKEN", "LANGFUSE_SECRET_KEY", "HOMEASSISTANT_TOKEN", "TEMPORAL_API_KEY"):
        monkeypatch.setenv(name, "secret")
    config = config_of(tmp_path, SATCHEL_API_KEY="own", SATCHEL_PASSWORD="secret", SLACK_TOKEN="secret")

    environment = private_service.environment(config)

    assert environment["SATCHEL_API_KEY"] == "own" and "secret" not in environment.values()
