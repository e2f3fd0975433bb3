import io
import json
import zipfile

import pytest

from satchel_cli.transfer import importer, json_files, json_stream, report
from satchel_hermes.engine.delivery import Delivery
from support.exports import MAY_2023, chatgpt_chat, chatgpt_message, claude_chat, claude_message


def user(text, **fields):
    return chatgpt_message("user", text, **fields)


def reply(text, **fields):
    return chatgpt_message("assistant", text, **fields)


def instructions(about, how):
    data = {"about_user_message": about, "about_model_message": how}
    metadata = {"is_visually_hidden_from_conversation": True, "user_context_message_data": data}
    return user("", content={"content_type": "user_editable_context"}, metadata=metadata)


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


KILN = chatgpt_chat("kiln", [user("My kiln is a Rohde, très grand."), reply("That model fires evenly.")], title="Kilns")
GLAZE = chatgpt_chat("glaze", [user("I mix celadon on Fridays.")])
SAID = ["I mix celadon on Fridays.", "My kiln is a Rohde, très grand.", "That model fires evenly."]
BOTH = json.dumps([KILN, GLAZE], ensure_ascii=False, indent=1)
SPLIT = {"x/conversations-000.json": json.dumps([KILN]), "../conversations-001.json": json.dumps([GLAZE])}
SAVED_AS = {
    "plain": BOTH.encode(),
    "with a BOM and CRLF": BOTH.replace("\n", "\r\n").encode("utf-8-sig"),
    "in UTF-16": BOTH.encode("utf-16"),
    "wrapped": json.dumps({"version": 2, "conversations": [KILN, GLAZE]}).encode(),
    "one to a line": f"{json.dumps(KILN)}\n{json.dumps(GLAZE)}\n".encode(),
    "zipped": zipped({"conversations.json": BOTH, "user.json": "{}", "upload.json": '[{"id": 1, "memory": "No"}]'}),
    "split": zipped(SPLIT),
    "zipped twice": zipped({"Conversations.zip": zipped(SPLIT)}),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_an_export_reads_the_same_however_it_was_saved_or_named(home, write, form):
    assert home.imports(write("download", SAVED_AS[form])) == "3 new"
    assert home.said() == SAID


def test_an_unpacked_export_is_not_taken_for_notes_and_adds_nothing_to_its_zip(home, folder, write):
    home.ok("import", write("../export.zip", SAVED_AS["zipped"]))
    write("conversations.json", BOTH)
    write("file-1-upload.md", "# An upload")

    assert home.imports(folder) == "0 new, 3 unchanged"


def test_messages_keep_their_speaker_date_chat_and_title(home, write):
    home.ok("import", write("a.json", json.dumps(KILN)))

    asked, answered = home.memories()
    assert (asked["type"], asked["said_at"][:7], asked["tags"]) == ("episode", "2023-05", ["chatgpt", "Kilns"])
    assert [asked["origin"][key] for key in ("kind", "role", "session")] == ["turn", "user", "chatgpt-kiln"]
    assert answered["origin"]["role"] == "assistant"


def test_only_what_the_user_saw_on_the_branch_that_they_kept_is_taken(home, write):
    picture = {"content_type": "multimodal_text", "parts": [{"asset_pointer": "x"}, {"text": "Spoken"}, "and typed"]}
    messages = [
        chatgpt_message("system", "Be helpful"),
        user("Hidden row", metadata={"is_visually_hidden_from_conversation": True}),
        user("", content=picture),
        reply("search(kilns)", recipient="web"),
        chatgpt_message("tool", "Ten results"),
        reply("", content={"content_type": "thoughts", "parts": ["Hmm"]}),
        reply("Cone six. \ue200cite\ue202turn0search1\ue201"),
        user("Off the record: I owe Ines money."),
        reply("That stays between us."),
    ]
    chat = chatgpt_chat("a", messages, abandoned=[user("A first draft", create_time=MAY_2023 + 999)])
    private = chatgpt_chat("b", [user("A temporary chat")], is_do_not_remember=True)

    home.ok("import", write("a.json", json.dumps([chat, private])))

    assert home.said() == ["Cone six.", "Spoken\n\nand typed"]


def test_chatgpts_latest_instructions_and_saved_memories_are_taken_once(home, write):
    listed = "1. [2023-05-01]. Has a cat, Miso.\n\n2. [2023-05-02]. Lives in Porto."
    chats = [
        chatgpt_chat("new", [instructions("A potter", "Be brief")], create_time=MAY_2023 + 9),
        chatgpt_chat("old", [instructions("A student", "Be brief")]),
        chatgpt_chat("a", [reply("Was deleted since.", recipient="bio", create_time=MAY_2023 - 9)]),
        chatgpt_chat("b", [reply("", content={"content_type": "model_editable_context", "model_set_context": listed})]),
        chatgpt_chat("c", [reply("Owns a wheel.", recipient="bio", create_time=MAY_2023 + 5)]),
        chatgpt_chat("d", [reply("Forget that the user lives in Porto.", recipient="bio", create_time=MAY_2023 + 6)]),
    ]

    home.ok("import", write("a.json", json.dumps(chats)))

    assert {memory["text"]: memory["type"] for memory in home.memories()} == {
        "A potter": "profile",
        "Be brief": "preference",
        "Has a cat, Miso.": "fact",
        "Owns a wheel.": "fact",
    }


def test_a_newer_export_adds_only_what_is_new_and_leaves_out_what_was_forgotten(home, write):
    home.ok("import", write("old.json", BOTH))
    home.ok("forget", "celadon", "--yes")
    messages = [node["message"] for node in KILN["mapping"].values() if node["message"]]
    longer = chatgpt_chat("kiln", [*messages, user("It needs a new element.")], title="Kilns")

    assert home.imports(write("new.json", json.dumps([GLAZE, longer]))) == "1 new, 2 unchanged, 1 forgotten earlier"


def test_forgetting_an_import_takes_its_chats_and_saved_memories(home, write):
    path = write("a.zip", zipped({"c.json": json.dumps([KILN, chatgpt_chat("i", [instructions("A potter", "")])])}))
    home.ok("import", path)
    home.ok("import", write("other.json", json.dumps([GLAZE])))

    home.ok("forget", "--everything", "--imported", path, "--yes")

    assert home.said() == ["I mix celadon on Fridays."]


def test_a_bad_conversation_is_named_and_the_rest_come_in(home, write):
    loop = chatgpt_chat("loop", [user("Round and round")], title="Loop")
    loop["mapping"]["root"]["parent"] = loop["current_node"]
    torn = chatgpt_chat("torn", [user("Half an emoji \ude00 \ud83d and a \0 stay out")], size=10**30)
    deep = json.loads("[" * 200 + "]" * 200)
    chats = [None, {"title": "Odd", "mapping": 7}, loop, deep, torn, KILN, GLAZE]

    ran = home.ok("import", write("a.json", json.dumps(chats)))

    assert "4 new, 4 skipped" in ran.out
    for words in ("chat 1 of a.json", '"Odd"', '"Loop": its messages form a loop', "nests more than"):
        assert words in ran.err


def test_an_oversized_conversation_is_passed_over(home, write, monkeypatch):
    monkeypatch.setattr(json_stream, "MAX_FILE_BYTES", 5000)
    monkeypatch.setattr(json_stream, "_CHUNK_CHARS", 100)
    large = chatgpt_chat("large", [user("Many short messages")] * 100)

    assert home.imports(write("a.json", json.dumps([KILN, large, GLAZE]))) == "3 new, 1 skipped"


def test_escapes_survive_the_edge_of_a_chunk(monkeypatch):
    text = "😀 \\ud83d 语" * 9
    for size in range(20, 40):
        monkeypatch.setattr(json_stream, "_CHUNK_CHARS", size)
        stream = json_stream.JsonStream(io.BytesIO(json.dumps([text]).encode()))
        assert list(stream.records(frozenset())) == [("", text)]


def test_a_download_that_was_cut_short_gives_what_it_has_and_fails(home, write):
    ran = home.run("import", write("a.json", BOTH[:-60]))

    assert (ran.status, "cut short" in ran.err, len(home.said())) == (1, True, 2)


def test_one_damaged_file_of_a_split_export_does_not_keep_out_the_others(home, write):
    ran = home.run("import", write("a.zip", zipped({"conversations-002.json": "[{"} | SPLIT)))

    assert (ran.status, "conversations-002.json" in ran.err, home.said()) == (1, True, SAID)


def test_files_that_cannot_be_used_get_the_cause(home, write, monkeypatch):
    for name, content, words in (
        ("a.json", '{"name": "a package"}', "ChatGPT and Claude"),
        ("b.json", "", "damaged or cut short"),
        ("c.json", BOTH.encode("latin-1"), "not UTF-8"),
        ("a.zip", SAVED_AS["zipped"][:-40], "damaged zip"),
        ("b.zip", zipped({"a.zip": SAVED_AS["zipped twice"]}), "no export in it"),
    ):
        ran = home.run("import", write(name, content))
        assert (ran.status, words in ran.err) == (1, True), ran.err
    monkeypatch.setattr(json_files, "MAX_UNPACKED_BYTES", 100)
    assert "unpacks to more than" in home.run("import", write("c.zip", SAVED_AS["zipped"])).err
    assert home.run("import", write("d.json", BOTH), "--prune").status == 2


def test_an_interrupted_import_shows_its_progress_and_goes_on(home, write, monkeypatch):
    path = write("a.json", json.dumps([chatgpt_chat(str(n), [user(f"Shelf {n} holds bowls.")]) for n in range(30)]))
    deliver_all = Delivery.deliver_all

    def interrupted(delivery):
        if delivery.has_queued():
            raise KeyboardInterrupt
        deliver_all(delivery)

    monkeypatch.setattr(importer, "MAX_BATCH", 10)
    monkeypatch.setattr(report, "_PROGRESS_SECONDS", 0)
    with monkeypatch.context() as patch:
        patch.setattr(Delivery, "deliver_all", interrupted)
        ran = home.run("import", path)

    assert (ran.status, "%, 10 memories, about " in ran.err) == (130, True)
    assert home.imports(path) == "20 new, 10 unchanged"
    assert "Shelf 7 " in home.ok("search", "shelf 7").out


def test_claudes_latest_branch_comes_without_reasoning_tools_or_attachments(home, write):
    blocks = [{"type": "thinking", "thinking": "Hmm"}, {"type": "tool_use"}, {"type": "text", "text": "Use cone six."}]
    messages = [
        claude_message(1, 0, "human", "Which cone for stoneware?", attachments=[{"extracted_content": "A manual"}]),
        claude_message(2, 1, "assistant", "A reply that was retried."),
        claude_message(3, 1, "assistant", "Hmm Use cone six.", content=blocks),
    ]
    flat = [{"sender": "human", "text": "I throw on a kick wheel."}, {"sender": "assistant", "text": "A quiet one."}]
    chats = [claude_chat("a", messages), claude_chat("b", flat), claude_chat("empty", [])]
    chats.append(claude_chat("odd", [{"sender": "robot", "text": "Of no known speaker."}]))

    assert home.imports(write("conversations.json", json.dumps(chats))) == "4 new, 1 skipped"

    assert home.said() == ["A quiet one.", "I throw on a kick wheel.", "Use cone six.", "Which cone for stoneware?"]
    assert {memory["said_at"][:7] for memory in home.memories()} == {"2024-03"}


def test_claudes_memories_and_projects_come_too_and_a_rewritten_section_replaces_the_old(home, write):
    def export(work):
        notes = f"**Work context**\n\n{work}\n\n**Personal context**\n\nHas a cat."
        memories = [{"account_uuid": "u", "conversations_memory": notes, "project_memories": {"p": "Opens in May."}}]
        project = {"uuid": "p", "name": "Shop", "prompt_template": "Prices in euros.", "docs": []}
        return write("a.zip", zipped({"memories.json": json.dumps(memories), "projects/p.json": json.dumps(project)}))

    home.ok("import", export("Is a student."))

    assert home.imports(export("Is a potter.")) == "0 new, 1 updated, 3 unchanged"
    assert home.said() == [
        "# Personal context\n\nHas a cat.",
        "# Shop\n\nOpens in May.",
        "# Shop: instructions\n\nPrices in euros.",
        "# Work context\n\nIs a potter.",
    ]
