// One chat, read as a conversation. `at` names the message to open it at, and `quote` the characters to mark there.

import { address, here } from "../address.js";
import { ask, latestOnly } from "../api.js";
import { button, fill, h, link } from "../dom.js";
import { memoryEntry } from "../entry.js";
import { spaceLabel } from "../facts.js";
import { attempt, emptyState, notice, readFailure } from "../feedback.js";
import { isEditing } from "../focus.js";
import { forgetInDialog } from "../forgetting.js";
import { can, profile } from "../profile.js";
import { noteService } from "../pulse.js";
import { visible, weekday } from "../text.js";

export function chatView(signal) {
  const { id: session, at, space = profile.space, q: query = "", quote } = here();
  const title = h("h1", { dir: "auto" }, session ? "Chat" : "Memory");
  const [notices, thread] = [h("div"), h("div.thread")];
  const ends = { earlier: h("div.end"), later: h("div.end") };
  const edges = {};
  const askForTitle = latestOnly();
  let hasFailed = false;

  async function open() {
    thread.ariaBusy = true;
    const place = { space, session, at, query };
    const chat = await ask("chat", place).catch((error) => ({ messages: [], problem: error.message }));
    if (signal.aborted) return;
    thread.ariaBusy = false;
    hasFailed = Boolean(chat.problem);
    noteService(!hasFailed);
    if (chat.title) fill(title, visible(chat.title));
    fill(thread, chat.messages.map(bubble));
    labelDays();
    offerMore("earlier", chat.messages[0], chat.has_earlier);
    offerMore("later", chat.messages.at(-1), chat.has_later);
    const target = thread.querySelector(".target");
    fill(notices, hasFailed ? readFailure(chat.problem, chat.messages.length, open) : whatIsMissing(target));
    target?.focus({ preventScroll: true });
    (target?.querySelector("mark") ?? target)?.scrollIntoView({ block: "center" });
  }

  function whatIsMissing(target) {
    if (!thread.querySelector(".entry"))
      return emptyState("Nothing is left of it", "It has been forgotten, or was never kept.");
    return at && !target && notice("wary", "", "That message is no longer here. This is the rest of its chat.");
  }

  function bubble(memory) {
    const marks = memory.id === at && /^\d+-\d+$/.test(quote) ? [quote.split("-").map(Number)] : memory.marks;
    const entry = memoryEntry({ ...memory, marks }, { inChat: true });
    entry.classList.add("bubble", `by-${memory.origin.role ?? "nobody"}`);
    entry.classList.toggle("target", memory.id === at);
    entry.dataset.day = weekday(memory.said_at);
    return entry;
  }

  function labelDays() {
    for (const label of thread.querySelectorAll("h2")) label.remove();
    for (const entry of [...thread.children]) {
      if (entry.dataset.day !== entry.previousSibling?.dataset.day) entry.before(h("h2", {}, entry.dataset.day));
    }
  }

  function offerMore(side, edge, hasMore) {
    edges[side] = edge;
    fill(ends[side], hasMore && button(`Show ${side} messages`, () => attempt(ends[side], () => more(side))));
  }

  async function more(side) {
    const { messages, has_more } = await ask("chat/more", { memory: edges[side], side, query });
    const added = messages.map(bubble);
    thread[side === "earlier" ? "prepend" : "append"](...added);
    labelDays();
    offerMore(side, messages.at(side === "earlier" ? 0 : -1), has_more);
    added.at(side === "earlier" ? -1 : 0)?.focus();
  }

  // The title quotes a message, which may be the one that has just been edited or forgotten.
  async function followChange() {
    if (thread.querySelector(".entry")) labelDays();
    else open();
    if (!session) return;
    const chat = await askForTitle("chat", { space, session }).catch(() => ({}));
    fill(title, visible(chat.title ?? "Chat"));
  }

  const forget = () => attempt(tools, () => forgetInDialog("Forget this chat?", { session, space }));
  const tools = h(
    "div.row",
    {},
    can("list") && link("← All chats", document.querySelector("nav [data-view=chats]").hash),
    spaceLabel(space),
    session &&
      can("list") &&
      h("div.buttons", {}, [
        space === profile.space && link("Try a message here", address("recall", { chat: session }), { kind: "button" }),
        button("Forget this chat…", forget),
      ]),
  );
  addEventListener("recovered", () => hasFailed && !isEditing() && open(), { signal });
  addEventListener("memorychange", followChange, { signal });
  open();
  return [tools, h("header.heading", {}, title), notices, ends.earlier, thread, ends.later];
}
