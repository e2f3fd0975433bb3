"""Recall: the block, and the near misses."""

from playwright.sync_api import expect

from support.viewer import KILN, days_ago, on, on_satchel

QUESTION = "When does my studio's kiln fire?"


def miss(page, text):
    return page.get_by_role("region", name="Near misses").locator(".entry", has=page.locator("> .text", has_text=text))


def test_the_block_is_the_one_that_hermes_gets_with_built_in_memory_too(you, page, store, profile):
    profile.chat().builtin(action="add", content=KILN)
    store.save("The studio's kiln fires to cone 10")
    store.save("Answer me briefly", type="preference")
    store.settle()
    you.open("recall")
    you.recall(QUESTION)

    block = page.locator("pre").text_content()
    assert profile.status()["recall"]["count"] == 0
    assert block == profile.chat().ask(QUESTION) == profile.ok("recall", QUESTION).out.strip()
    assert "cone 10" in block and "Thursdays" not in block
    expect(miss(page, KILN)).to_contain_text("Hermes’s built-in memory says it")

    profile.home.hermes_config.write_text("memory:\n  provider: satchel\n  memory_enabled: false\n")
    page.reload()
    expect(page.locator("pre")).to_contain_text("Thursdays")
    assert page.locator("pre").text_content() == profile.chat().ask(QUESTION)

    profile.ok("pause")
    you.recall(QUESTION)
    you.see("Memory is paused")
    expect(page.locator("pre")).to_have_count(0)


@on("postgres")
def test_in_a_chat_what_it_already_holds_is_a_near_miss(you, page, store, profile):
    store.save("The studio's kiln fires to cone 10")
    store.settle()
    chat = profile.chat("clay")
    assert "cone 10" in chat.turn("How hot does my studio's kiln fire?")
    chat.turn(KILN)
    store.settle()
    you.open("chat?id=clay")

    page.get_by_role("link", name="Try a message here").click()
    you.recall(QUESTION)

    expect(miss(page, "cone 10")).to_contain_text("Hermes was shown it earlier in this chat")
    expect(miss(page, KILN)).to_contain_text("It was said in this chat")
    assert "".join(page.locator("pre").all_text_contents()) == chat.ask(QUESTION)

    page.get_by_role("link", name="Try a new chat").click()
    you.see("if a new chat began")
    expect(page.get_by_label("Message")).to_have_value(QUESTION)


@on_satchel
def test_each_near_miss_has_its_true_reason(you, page, store, profile):
    old = store.save("My studio's kiln fires on Mondays", said_at=days_ago(30))
    store.save(KILN, supersedes=[old.id])
    store.turn("Remember that my studio's kiln fires on Thursdays", "", said_at=days_ago(9))
    store.save("My studio's kiln fires to cone 10, and the firing takes about nine hours from cold")
    store.turn("What is my cat called?", "I don't have any information about your cat.", "cat", said_at=days_ago(8))
    store.turn("We adopted a cat and named her Juniper.", "", "cat-2")
    store.save("Always answer in bullet points", type="preference", said_at=days_ago(7))
    store.settle()
    store.turn("No more bullet points, please", "", "style")
    store.settle()
    you.open("recall")

    you.recall(QUESTION)
    expect(miss(page, "Mondays")).to_contain_text("Superseded")
    expect(miss(page, "Thursdays")).to_contain_text("A copy")
    you.recall("What is my cat called?")
    expect(miss(page, "any information")).to_contain_text("A denial")
    you.recall("How do I want my answers formatted, with bullet points?")
    expect(miss(page, "Always answer")).to_contain_text("You have since said otherwise:No more bullet points")
    you.recall("Explain how a kiln works")
    expect(miss(page, "cone 10")).to_contain_text("Satchel stayed silent")
    you.recall("Which city does my sister live in?")
    expect(page.get_by_role("region", name="Near misses")).to_contain_text("Too weak")

    # The cure that a reason names is one that works.
    for setting, reason in (({"recall_top_k": 1}, "recall_top_k"), ({"max_recall_tokens": 50}, "room for this")):
        profile.configure(**{"recall_top_k": 20, "profile_warmup": False, **setting})
        you.recall(QUESTION)
        expect(page.get_by_role("region", name="Near misses")).to_contain_text(reason)
    profile.configure(max_recall_tokens=1000)
    you.recall(QUESTION)
    expect(page.locator("pre")).to_contain_text("cone 10")
    expect(page.get_by_text("No room")).to_have_count(0)
