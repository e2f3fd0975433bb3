"""Recall: the block, and the near misses."""

from playwright.sync_api import expect

from support.viewer import KILN, on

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


@on("sqlite", "postgres")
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
