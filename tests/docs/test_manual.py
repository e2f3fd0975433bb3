"""The manual keeps in step with the code."""

import re
import shlex

import pytest
from huggingface_hub.constants import HF_HUB_CACHE

from satchel_cli.main import build_parser
from support import reference
from support.environments import ROOT
from support.installing import lived_in_home, satchel

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
# These need something of the reader's own, or run until they are stopped. Each has tests of its own.
NOT_AS_WRITTEN = re.compile(
    r"…|3f2a9c1e|URL|://|/srv/|--adopt|--service|--history|--share-with|--dismiss"
    r"|\b(?:revoke|erase|reflect|distill|serve|ui|mcp|uninstall)\b"
)
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def shell_lines(page):
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    return "\n".join(blocks).replace("\\\n", " ").splitlines()


def commands_shown(page):
    lines = "\n".join(shell_lines(page))
    shown = re.findall(r"(?:^|&& |\| |\$\(|^(?:\w+=\S+ )+)satchel ([^|>)\n]*)", lines, re.MULTILINE)
    return [shlex.split(arguments, comments=True) for arguments in shown]


def undated(block):
    return re.sub(r"\d{4}-\d\d-\d\d", "DATE", block)


def test_the_reference_pages_are_what_the_code_gives():
    for path, text in reference.pages():
        assert path.read_text(encoding="utf-8") == text, "Run scripts/reference."


def test_every_command_shown_is_one_that_the_parser_takes(monkeypatch):
    monkeypatch.setenv("SATCHEL_DATABASE", "memory.db")
    parser = build_parser()
    shown = [words for page in PAGES for words in commands_shown(page)]

    assert len(shown) > 50
    for words in shown:
        assert "run" in parser.parse_args(words), words


def test_the_examples_work_as_they_are_written(tmp_path):
    home = lived_in_home(tmp_path / ".hermes")
    (tmp_path / "wiki").mkdir()
    (tmp_path / "wiki" / "glazes.md").write_text("Celadon wants a reducing flame.", encoding="utf-8")
    user = {"HOME": str(tmp_path), "USERPROFILE": str(tmp_path), "HF_HUB_CACHE": HF_HUB_CACHE}
    pages = [page for page in PAGES if page.name != "hosting.md"]  # Its examples are for PostgreSQL.
    shown = dict.fromkeys(tuple(words) for page in pages for words in commands_shown(page))
    runnable = [words for words in shown if not NOT_AS_WRITTEN.search(" ".join(words))]

    assert len(runnable) > 25
    for words in runnable:
        satchel(home, *words, env=user, folder=tmp_path)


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


def test_the_manual_is_short():
    written = [page for page in PAGES if page.name != "commands.md"]  # That one is generated.

    assert sum(len(page.read_text(encoding="utf-8").split()) for page in written) <= 14_000


def test_the_exchange_that_opens_the_readme_is_real(profile):
    exchange = re.search(r"```text\n(.*?)```", PAGES[0].read_text(encoding="utf-8"), re.DOTALL)[1]
    told, asked, *shown = (line.rpartition("  ")[2] for line in exchange.splitlines() if line)

    profile.chat().turn(told)
    profile.ok("sync")

    assert undated(profile.chat().ask(asked)) == undated("\n".join(shown))
