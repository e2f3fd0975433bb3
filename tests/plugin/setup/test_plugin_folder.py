import shutil

import pytest

import satchel
from satchel_hermes.home.paths import Home
from satchel_hermes.setup import plugin_folder
from satchel_hermes.setup.plugin_folder import problems


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    home = Home(tmp_path)
    for name, content in plugin_folder.files().items():
        (home.plugin / name).parent.mkdir(parents=True, exist_ok=True)
        (home.plugin / name).write_bytes(content)
    home.hermes_config.write_text("memory: {provider: satchel}", encoding="utf-8")
    return home


def test_a_whole_folder_has_no_problem_whatever_git_did_to_its_line_endings(home):
    shim = home.plugin / "cli.py"
    shim.write_bytes(shim.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))

    assert problems(home) == []


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (shutil.rmtree, "is missing"),
        (lambda folder: (folder / "__init__.py").unlink(), "__init__.py is missing"),
        (lambda folder: (folder / "cli.py").write_bytes(b""), "cli.py has been changed"),
        (lambda folder: (folder / "contents.json").write_bytes(b"[]"), "contents.json is missing or unreadable"),
        (lambda folder: shutil.rmtree(folder / "lib"), "more."),
    ],
)
def test_damage_is_named_with_the_repair(home, harm, cause):
    harm(home.plugin)

    (problem,) = problems(home)
    assert cause in problem and problem.endswith("Run `satchel install`.")


def test_another_version_is_out_of_date(home, monkeypatch):
    monkeypatch.setattr(satchel, "__version__", "99.0")

    assert "but this command is 99.0. Run `satchel install`." in problems(home)[0]


def test_a_process_that_loaded_another_profiles_copy_says_so(home, monkeypatch):
    monkeypatch.setattr(satchel, "__version__", "99.0")
    monkeypatch.setattr(plugin_folder, "_PLUGIN_PACKAGE", home.plugin / "lib" / "satchel_hermes")

    assert "this process loaded 99.0" in problems(home)[0]


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("", "selects no provider"),
        ("memory: {provider: mem0}", "selects 'mem0'"),
        ("memory: {provider: satchel}\nplugins: {disabled: [satchel]}", "plugins.disabled"),
        ("memory: [", "not valid YAML"),
    ],
)
def test_a_config_that_keeps_satchel_off_is_named(home, config, cause):
    home.hermes_config.write_text(config, encoding="utf-8")

    assert cause in problems(home)[0]


def test_only_siblings_that_select_satchel_and_lack_it_are_stranded(home):
    for name, config in {"clone": "memory: {provider: satchel}", "other": "memory: {}", "broken": "["}.items():
        (home.path / "profiles" / name).mkdir(parents=True)
        (home.path / "profiles" / name / "config.yaml").write_text(config, encoding="utf-8")

    (sentence,) = plugin_folder.stranded_siblings(home)
    assert "`satchel --profile clone install`" in sentence
