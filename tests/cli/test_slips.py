"""What the command says to a slip of the fingers."""

import pytest

from satchel_cli import main
from satchel_hermes.errors import SetupError
from satchel_hermes.home import settings


@pytest.mark.parametrize(
    ("typed", "usage", "cure"),
    [
        ("stauts", "satchel [-h]", "Did you mean status?"),
        ("help", "satchel [-h]", "Choose from install, uninstall"),
        ("review aprove", "satchel review", "Did you mean approve?"),
        ("install --apikey hunter2", "satchel install", "Did you mean --api-key?"),
        ("install --apikey=hunter2", "satchel install", "Did you mean --api-key?"),
        ("--api-key hunter2 install", "satchel [-h]", "Choose from install"),
        ("config set mirror false", "satchel config", "`satchel config --help`"),
    ],
)
def test_a_slip_gets_the_right_usage_and_a_cure(capsys, typed, usage, cure):
    with pytest.raises(SystemExit, match="2"):
        main.main(typed.split())

    said = capsys.readouterr().err
    assert said.startswith(f"usage: {usage}") and cure in said and "hunter2" not in said


def test_a_setting_is_suggested_only_if_it_is_near():
    with pytest.raises(SetupError, match="Did you mean 'recall_deadline'"):
        settings.check_key("recall_dedline")
    with pytest.raises(SetupError, match="The settings are service, url"):
        settings.check_key("get")
    with pytest.raises(SetupError, match="service: choose one of"):
        settings.parse_value("service", "locl")


def test_an_interrupt_while_the_command_loads_is_no_traceback(monkeypatch, capsys):
    def interrupt():
        raise KeyboardInterrupt

    monkeypatch.setattr(main, "build_parser", interrupt)

    assert main.main(["status"]) == 130
    assert capsys.readouterr().err.strip() == "Interrupted."
