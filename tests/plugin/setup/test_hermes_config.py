import codecs

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from satchel_hermes.errors import SetupError
from satchel_hermes.home.paths import Home
from satchel_hermes.setup import hermes_config

LAYOUTS = {
    "no file content": ("", "memory:\n  provider: satchel\n"),
    "only comments": ("# mine\n", "# mine\nmemory:\n  provider: satchel\n"),
    "no section": ("model:   a  # b\n", "model:   a  # b\nmemory:\n  provider: satchel\n"),
    "no last newline": ("model: a", "model: a\nmemory:\n  provider: satchel"),
    "no key": ("memory:  # m\n    # n\n    x: 1\n", "memory:  # m\n    provider: satchel\n    # n\n    x: 1\n"),
    "another": ("memory:\n  provider:  mem0  # why\n\n\nz: 1\n", "memory:\n  provider:  satchel  # why\n\n\nz: 1\n"),
    "empty string": ("memory:\n  provider: ''\n", "memory:\n  provider: 'satchel'\n"),
    "crlf": ("a: é\r\nmemory:\r\n  x: 1\r\n", "a: é\r\nmemory:\r\n  provider: satchel\r\n  x: 1\r\n"),
    "bom": ("\ufeffmemory:\n  provider: mem0\n", "\ufeffmemory:\n  provider: satchel\n"),
    "flow": ("memory: {x: 1}\n", 'memory: {"provider": "satchel", x: 1}\n'),
    "json": ('{"a": 1}', '{"memory": {"provider": "satchel"}, "a": 1}'),
    "markers": ("---\na: 1\n...\n", "---\na: 1\nmemory:\n  provider: satchel\n...\n"),
    "look-alikes": (
        "x:\n  memory:\n    provider: a\nnote: |\n  memory:\n",
        "x:\n  memory:\n    provider: a\nnote: |\n  memory:\nmemory:\n  provider: satchel\n",
    ),
    "repeated": (
        "memory: {provider: a}\nmemory: {provider: b}\n",
        "memory: {provider: a}\nmemory: {provider: satchel}\n",
    ),
    "merged": ("a: &a {x: 1}\nmemory:\n  <<: *a\n", "a: &a {x: 1}\nmemory:\n  provider: satchel\n  <<: *a\n"),
}


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path)


def select(home, provider):
    home.hermes_config.write_bytes(hermes_config.selecting(home, provider))
    return home.hermes_config.read_bytes().decode()


@pytest.mark.parametrize(("before", "after"), LAYOUTS.values(), ids=LAYOUTS)
def test_selecting_and_restoring_touch_no_other_byte(home, before, after):
    home.hermes_config.write_bytes(before.encode())
    previous = hermes_config.selected_provider(home)

    assert select(home, "satchel") == after
    assert select(home, previous) == before


@pytest.mark.parametrize(
    "text",
    ["memory:\n", "memory: # later\na: 1\n", "memory: ~\n", "memory: {}\n", "memory:\n  provider:\n  x: 1\n", "---\n"],
)
def test_an_empty_section_or_value_is_filled_in_and_emptied_again(home, text):
    home.hermes_config.write_bytes(text.encode())

    assert yaml.safe_load(select(home, "satchel"))["memory"]["provider"] == "satchel"
    restored = select(home, None)
    assert "satchel" not in restored
    assert ("# later" in restored) == ("# later" in text)


def test_utf16_becomes_the_utf8_that_hermes_reads(home):
    home.hermes_config.write_bytes(codecs.BOM_UTF16_LE + "a: é\n".encode("utf-16-le"))

    assert select(home, "satchel") == "a: é\nmemory:\n  provider: satchel\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("model:\n  api_key: [sk-secret\nb: 1\n", "not valid YAML .line 3"),
        ("a: 1\n\tb: 2\n", "not valid YAML .line 2"),
        ("a: \x07\n", "control character"),
        ("a: 1\n---\nb: 2\n", "not valid YAML"),
        ("a: " + "[" * 600, "nested too deeply"),
        ("- a\n", "the top level must hold"),
        ("memory: mem0\n", "`memory` must hold"),
        ("a: &a {x: 1}\nmemory: *a\n", "cannot edit safely"),
        ("memory: {provider: &p mem0}\nb: *p\n", "cannot edit safely"),
        ("a: &a {memory: {x: 1}}\n<<: *a\n", "cannot edit safely"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_cannot_be_edited_is_refused_without_quoting_it(home, text, cause):
    home.hermes_config.write_bytes(text.encode())

    with pytest.raises(SetupError, match=cause) as refusal:
        hermes_config.selecting(home, "satchel")
    assert "sk-secret" not in str(refusal.value)


def test_aliases_are_not_expanded(home):
    levels = "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 80))
    home.hermes_config.write_text("a0: &a0 [x]\n" + levels, encoding="utf-8")

    assert select(home, "satchel").endswith("provider: satchel\n")


_SCALARS = st.none() | st.integers() | st.text("ab #:'\"\né{", max_size=6)
_SECTIONS = st.dictionaries(st.sampled_from(["memory", "x", "y"]), _SCALARS | st.lists(_SCALARS, max_size=2))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    document=st.dictionaries(st.sampled_from(["agent", "memory", "model"]), _SECTIONS),
    previous=st.sampled_from([{}, {"provider": ""}, {"provider": "mem0"}, {"provider": None}]),
    flow=st.sampled_from([True, False, None]),
    indent=st.integers(2, 6),
)
def test_hermes_reads_the_same_settings_but_for_the_provider(tmp_path_factory, document, previous, flow, indent):
    home = Home(tmp_path_factory.mktemp("home"))
    document.get("memory", {}).update(previous)
    home.hermes_config.write_bytes(yaml.dump(document, default_flow_style=flow, indent=indent).encode())
    earlier = hermes_config.selected_provider(home)
    others = {key: value for key, value in document.get("memory", {}).items() if key != "provider"}

    assert yaml.safe_load(select(home, "satchel")) == document | {"memory": others | {"provider": "satchel"}}
    memory = (yaml.safe_load(select(home, earlier)) or {}).get("memory") or {}
    assert memory == others | ({} if earlier is None else {"provider": earlier})
