"""The manual keeps in step with the code."""

import re
import shlex

import pytest

from satchel_cli.main import build_parser
from support import reference
from support.environments import ROOT

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def shell_lines(page):
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    return "\n".join(blocks).replace("\\\n", " ").splitlines()


def test_the_reference_pages_are_what_the_code_gives():
    for path, text in reference.pages():
        assert path.read_text(encoding="utf-8") == text, "Run scripts/reference."


def test_every_command_shown_is_one_that_the_parser_takes(monkeypatch):
    monkeypatch.setenv("SATCHEL_DATABASE", "memory.db")
    parser = build_parser()
    lines = "\n".join(line for page in PAGES for line in shell_lines(page))
    shown = re.findall(r"(?:^|&& |\| |\$\(|^(?:\w+=\S+ )+)satchel ([^|>)\n]*)", lines, re.MULTILINE)

    assert len(shown) > 50
    for arguments in shown:
        assert "run" in parser.parse_args(shlex.split(arguments, comments=True)), arguments


@every_page
def test_links_and_scripts_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
    for script in re.findall(r"\bscripts/[\w/-]+(?:\.\w+)?", text):
        assert (ROOT / script).exists(), script


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")

    assert [page.name for page in PAGES[1:] if f"{page.name})" not in readme] == []
