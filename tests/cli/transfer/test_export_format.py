import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from satchel import Memory, Origin
from satchel_cli.transfer import documents
from satchel_cli.transfer.items import revision_of
from satchel_cli.transfer.reading import UnreadableError, decode
from support.mixed import AWKWARD, NAMES

characters = st.characters(codec="utf-8", exclude_characters="\0")
pieces = st.sampled_from([*AWKWARD, "\\", "\\u", "u000a", "\n", "\r", " ", "---", "<!-- satchel "])
texts = st.lists(pieces | st.text(characters, max_size=5), max_size=5).map("".join).filter(str.strip)
names = st.sampled_from(NAMES) | st.text(
    st.characters(codec="utf-8", min_codepoint=32, exclude_characters="\x7f"), min_size=1
)

FACT = "---\nsatchel: 1\nspace: profile\nid: a\ntype: fact\nsaid_at: 2025-03-02T10:00:00+01:00\n---\n\nText\n"


@settings(derandomize=True, deadline=None, max_examples=100, database=None)
@given(texts, names, st.sampled_from(["fact", "episode"]))
def test_any_memory_reads_back_as_it_was_written(text, name, kind):
    memory = Memory(text=text, type=kind, space=f"home/{name}", tags=[name], label=name, origin=Origin(session=name))

    written = documents.render([memory], "home").encode()

    assert documents.parse(decode(written), "home") == [(memory, revision_of(memory))]
    assert documents.PATH.fullmatch(f"{documents.stem_of(memory, 'home')}.md")


def test_the_revision_in_files_already_written_still_means_the_same():
    ((memory, _),) = documents.parse(FACT, "home")

    assert revision_of(memory) == "b33ccd18253b0da5-a88270f7"


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("type: fact", "type: fact\npined: true", "`pined` is not a field"),
        ("type: fact", "type: fact\ntype: profile", "not valid YAML"),
        ("type: fact", "type: fact\ntags: &a [x]\ndepends_on: *a", "alias"),
        ("type: fact", "type: fact\ntags: " + "[" * 50_000, "nests"),
        ("type: fact\n", "", "`type` is missing"),
        ("2025-03-02T10:00:00+01:00", "02/03/2025", "said_at"),
        ("2025-03-02T10:00:00+01:00", "20250302", "said_at"),
        ("Text", "", "no text"),
    ],
    ids=range(8),
)
def test_a_slip_in_a_file_is_named_rather_than_guessed_at(old, new, words):
    with pytest.raises(UnreadableError, match=words):
        documents.parse(FACT.replace(old, new), "home")
