import shutil

import pytest

FACTS = ["I am allergic to cashews", "My bike is a green Brompton", "The cat is called Miso", "Rent is due on the 3rd"]
BLOCK = "64f1c2aa-0000-4000-8000-000000000001"


def listing(facts):
    return "# About me\n\n" + "".join(f"- {fact}\n" for fact in facts)


def active(home):
    return sorted(memory["text"] for memory in home.memories() if memory["status"] == "active")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("memory/2021-03-05.md", "Fired."),
        ("memory/dreaming/2021-03-05-1430.md", "Fired."),
        ("journals/2021_03_05.md", "Fired."),
        ("2021/03/05.md", "Fired."),
        ("20210305-review.md", "Fired."),
        ("202103051430 idea.md", "Fired."),
        ("March 5th, 2021.md", "Fired."),
        ("a.md", "# Friday, 5 March 2021\n\nFired."),
        ("a.md", "---\nlast_updated: 2021-03-05\n---\nFired."),
        ("a.md", '---\ndate created: "[[2021-03-05]]"\n---\nFired.'),
    ],
)
def test_a_note_is_dated_as_its_author_dated_it(home, folder, write, name, text):
    write(name, text)
    home.ok("import", folder)

    assert [memory["said_at"][:10] for memory in home.memories()] == ["2021-03-05"]


def test_a_vaults_templates_are_skipped_and_its_daily_notes_are_dated_by_its_format(home, folder, write):
    write(".obsidian/templates.json", '{"folder": "Meta/Forms"}')
    write(".obsidian/daily-notes.json", '{"format": "DD-MM-YYYY", "template": "Day"}')
    write("Meta/Forms/Book.md", "---\nauthor: []\nkind: book\n---")
    write("Day.md", "## Mood")
    write("Stray.md", "---\ncreated: {{date}}\n---\n## Notes")
    write("Recipes.md", "![[Recipes.base]]")
    write("05-03-2021.md", "Learned that `{{date}}` is a placeholder.")

    ran = home.ok("import", folder)

    assert [memory["said_at"][:10] for memory in home.memories()] == ["2021-03-05"]
    for words in ("Meta/Forms: Obsidian takes templates", "Stray.md: it is a template", "Recipes.md: it has no text"):
        assert words in ran.err


def test_an_openclaw_workspace_gives_its_memory_and_not_its_agents_orders(home, folder, write):
    for name in ("AGENTS.md", "SOUL.md", "IDENTITY.md", "HEARTBEAT.md", "TOOLS.md", "skills/mail/notes.md"):
        write(name, "Always answer in rhyme.")
    write("USER.md", "# USER.md\n\n- **Name:** Ines")
    write("garden/TOOLS.md", "# A spade")

    assert home.ok("import", folder).err.count("an agent's orders") == 6
    assert home.said() == ["# A spade", "**Name:** Ines"]


def test_a_logseq_graph_gives_clean_text_and_titles(home, folder, write):
    write("logseq/config.edn", '{:hidden ["drafts"]}')
    write("logseq/bak/pages/old.md", "- An old copy")
    write("drafts/a.md", "- Hidden")
    write("journals/2021_03_06.md", "-\n")
    write("pages/Clay___Which one%3F.md", f"tags:: [[raw clay]]\n\n- Stoneware\n  id:: {BLOCK}\n  collapsed:: true\n-")
    write("pages/x.md", f"title:: Orders\n\n- Buy (({BLOCK}))\n- Form\n  template:: order\n\t- Amount\n- Pay")
    org = "#+TITLE: Friday\n* Fired [[https://example.org][a pot]]\n:PROPERTIES:\n:id: 1\n:END:\n** It cracked"
    write("journals/2021_03_05.org", org)

    home.ok("import", folder)

    assert home.said() == [
        "# Clay/Which one?\n\n- Stoneware",
        "# Friday\n\n- Fired [a pot](https://example.org)\n\t- It cracked",
        "# Orders\n\n- Buy Stoneware\n- Pay",
    ]
    assert home.memories()[0]["said_at"][:10] == "2021-03-05"
    assert ["raw clay"] in [memory["tags"] for memory in home.memories()]


def test_a_wiki_is_known_from_the_root_of_its_repository(home, folder, write):
    for name in ("AGENTS.md", "wiki/index.md", "wiki/log.md", "wiki/syntheses/glaze.md"):
        write(name, "# Glaze")

    assert home.imports(folder) == "1 new, 3 skipped"
    assert home.memories()[0]["label"] == "wiki:folder:wiki/syntheses/glaze.md"


def test_each_item_of_a_list_of_short_facts_is_a_memory(home, folder, write):
    write("me.md", listing(FACTS))
    write("shop.md", "# Shop\n\n- eggs\n- milk\n- rye bread")
    write("steps.md", "# Steps\n\n1. Wedge the clay well\n2. Centre it on the wheel\n3. Open it with a thumb")

    assert home.imports(folder) == "6 new"
    assert [m["text"] for m in home.ok("search", "allergic", "--json").json()] == [f"{FACTS[0]} (About me)"]


def test_a_page_that_says_more_than_its_list_stays_whole_and_stays_out_once_forgotten(home, folder, write):
    write("me.md", "Written on the ferry.")
    home.ok("import", folder)
    home.ok("forget", "ferry", "--yes")
    for name in ("me.md", "twin.md"):
        write(name, f"{listing(FACTS)}\nWritten on the ferry.")

    assert home.imports(folder) == "5 new, 5 forgotten earlier"


def test_an_item_follows_its_list_and_a_forgotten_one_stays_out_when_the_list_moves(home, folder, write):
    write("me.md", listing(FACTS))
    home.ok("import", folder)
    home.ok("forget", "cashews", "--yes")
    write("me.md", listing(["My bike is a red Moulton", FACTS[2], FACTS[3], FACTS[0]]))

    assert home.imports(folder) == "1 new, 2 unchanged, 1 forgotten earlier, 1 archived"
    assert not [text for text in active(home) if "cashews" in text or "Brompton" in text]
    assert home.imports(folder, "--prune").endswith("1 removed")


def test_what_has_gone_is_reported_then_pruned_and_may_come_back(home, folder, write):
    write("stays.md", "# Stays")
    note = write("old.md", "# Kiln")
    home.ok("import", folder)
    note.rename(folder / "new.md")

    ran = home.ok("import", folder)
    assert "old.md: gone from the source" in ran.err and "--prune" in ran.err
    assert home.imports(folder, "--prune", "--dry-run") == "0 new, 2 unchanged, 1 removed"
    assert len(home.said()) == 3
    assert home.imports(folder, "--prune") == "0 new, 2 unchanged, 1 removed"
    assert home.said() == ["# Kiln", "# Stays"]

    (folder / "new.md").rename(note)
    assert home.imports(folder, "--prune") == "1 new, 1 unchanged, 1 removed"
    assert home.imports(folder, "--prune") == "0 new, 2 unchanged"


def test_a_lost_list_is_named_once_and_a_folder_may_lose_its_last_note(home, folder, write):
    note = write("me.md", listing(FACTS).replace("- ", "-\xa0"))
    home.ok("import", folder)
    note.unlink()

    ran = home.ok("import", folder, "--prune")

    assert (ran.err.count("me.md"), "4 removed" in ran.out, home.said()) == (1, True, [])


def test_pruning_spares_what_is_unreadable_edited_archived_or_from_a_folder_of_the_same_name(home, folder, write):
    for name in ("garbled.md", "edited.md", "_archive/old.md", "../other/folder/theirs.md"):
        write(name, f"# {name}")
    home.ok("import", folder, "--include-archive")
    home.ok("import", folder.parent / "other/folder")
    (edited,) = [memory for memory in home.memories() if "edited" in memory["text"]]
    with home.client() as client:
        client.update(edited["id"], spaces=[home.space], text="Corrected")
    (folder / "edited.md").unlink()
    write("garbled.md", "café".encode("latin-1"))

    home.ok("import", folder, "--prune")

    assert len(home.said()) == 4


def test_a_folder_that_has_moved_is_still_pruned(home, folder, write):
    write("a.md", "# Stays")
    write("b.md", "# Goes")
    home.ok("import", folder)
    (folder / "b.md").unlink()
    moved = shutil.move(folder, folder.parent / "elsewhere" / folder.name)

    assert home.imports(moved, "--prune") == "0 new, 1 unchanged, 1 removed"
