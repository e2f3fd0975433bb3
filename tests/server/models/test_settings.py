import subprocess
import threading

import pytest

from satchel.model_settings import stamp
from satchel_hermes.service.private_service import PrivateService
from satchel_server.errors import ModelError
from satchel_server.highlights.distill.llm import LanguageModel
from support.models import KEY, PRIVATE_KEY, mark_all
from support.service import SATCHEL, wait_until


def set_variables(profile, variables):
    profile.set_key(PRIVATE_KEY, "".join(f"{name}={value}\n" for name, value in variables.items()))


def test_a_private_service_follows_its_env_file_and_resumes_what_it_owes(private, model, monkeypatch):
    assert private.status()["sends_text_to"] == [] and "SATCHEL_LLM_URL" in private.run("reflect").err
    answer, settings = threading.Event(), model.settings(SATCHEL_LLM_QUIET_SECONDS="0.1")
    model.marks = lambda material: answer.wait(30) and mark_all(material)

    set_variables(private, settings)
    for name, value in settings.items():  # As Hermes does with .env.
        monkeypatch.setenv(name, value)
    private.chat().finish("I keep bees in Porto")
    wait_until(lambda: model.asked)
    assert f"to {model.host}" in private.run("status").out

    set_variables(private, {})
    wait_until(lambda: PrivateService(private.home).url() is None, 10, "it to stop by itself")
    assert private.status()["sends_text_to"] == []

    answer.set()
    set_variables(private, settings)
    wait_until(lambda: "derived" in private.ok("list").out, 20)
    assert KEY not in private.run("status", "--json").out + (private.home.state / "service.log").read_text("utf-8")


def test_a_wrong_setting_in_the_environment_is_reported_while_memory_goes_on(private, model, monkeypatch):
    private.ok("store", "The kiln is fired on Fridays")

    monkeypatch.setenv("SATCHEL_LLM_URL", model.url)
    private.configure()  # Settings are read again when a file changes.

    assert "SATCHEL_LLM_MODEL is not" in " ".join(private.status()["problems"])
    assert "Fridays" in private.ok("search", "kiln").out


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_only_lines_about_models_restart_a_private_service(tmp_path, encoding):
    def stamp_of(text):
        (tmp_path / ".env").write_text(text, encoding=encoding, newline="\r\n")
        return stamp(tmp_path / ".env")

    first = stamp_of("export satchel_llm_model=a\nOTHER=1\n")

    assert first == stamp_of("export satchel_llm_model=a\nOTHER=2\n") != stamp_of("export satchel_llm_model=b\n")


@pytest.mark.parametrize(
    ("name", "value"),
    [("URL", ""), ("URL", "localhost:8080"), ("KEY", "two words"), ("TIMEOUT", "nan"), ("TIMEOUT", "2m")],
)
def test_a_wrong_setting_is_named(model, name, value):
    with pytest.raises(ModelError, match=f"^SATCHEL_LLM_{name} "):
        LanguageModel(model.settings() | {f"SATCHEL_LLM_{name}": value})


def test_serve_refuses_a_wrong_url_without_repeating_it(tmp_path):
    url = "http://me:hunter2@127.0.0.1/v1"
    options = ["--database", tmp_path / "memory.db", "--port", "0", "--llm-url", url, "--llm-model", "m"]

    done = subprocess.run([*SATCHEL, "serve", *options], capture_output=True, encoding="utf-8", timeout=60)

    assert done.returncode == 1 and "SATCHEL_LLM_URL must" in done.stderr and url not in done.stderr
