import re
from pathlib import Path

import pytest

from support.service import ServiceProcess, without_model

PAGE = Path(__file__).parents[2] / "docs" / "sdk.md"


@pytest.fixture
def service(tmp_path):
    with ServiceProcess(tmp_path, env=without_model(tmp_path)) as service:
        yield service


def test_the_examples_of_the_sdk_page_run_against_a_real_service(service, monkeypatch, capsys):
    monkeypatch.setenv("SATCHEL_URL", service.url)
    monkeypatch.setenv("SATCHEL_API_KEY", service.new_key())

    for example in re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL):
        exec(example, {})

    assert capsys.readouterr().out == "The choir meets on Tuesdays\n"
