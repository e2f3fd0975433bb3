"""Score a memory provider on what the model is shown before it answers.

Each conversation gets a new Hermes home. One process tells the provider every turn, at the date it took place. Another
asks each question in a new chat, and keeps as much of the injected block as fits the budget.

  shown   mean share of a question's labelled evidence that stands in the block
  misled  share of the questions with stale statements that show one, but not all the evidence
  noise   share of unrelated prompts that were given text from the conversation, beyond the brief
  brief   size of what every chat is given, measured on a greeting
  silent  share of the questions that were given no block at all
  chars   mean size of the block on the questions
"""

import argparse
import json
import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from uuid import uuid4

import time_machine

from measure import conversations, homes


def tell(provider, sessions):
    manager = homes.start(provider)
    for number, session in enumerate(sessions):
        with time_machine.travel(session.at):
            manager.on_session_switch(f"told-{number}", reset=True)
            for user, assistant in session.turns:
                manager.sync_all(user, assistant, session_id=f"told-{number}")
            manager.flush_pending()
    manager.shutdown_all()


def ask(provider, prompts, today):
    from agent.memory_manager import sanitize_context

    blocks = []
    with time_machine.travel(today):
        manager = homes.start(provider)
        for prompt in prompts:
            session = uuid4().hex
            manager.on_session_switch(session, reset=True)
            blocks.append(sanitize_context(manager.prefetch_all(prompt, session_id=session)))
        manager.shutdown_all()
    return blocks


def play(options, conversation, prompts):
    """The blocks for each budget. Satchel is told the budget; the others have no such setting."""
    provider, found, blocks = options.provider, {}, None
    with homes.home_with(provider, _destination(options)):
        if options.languages:
            homes.satchel("config", "languages", options.languages)
        homes.in_new_process(tell, provider, conversation.sessions)
        if options.distill:
            homes.distill(options.distill, options.distill_model)
        for tokens in options.tokens:
            if provider == "satchel":
                homes.satchel("sync")
                homes.satchel("config", "max_recall_tokens", tokens)
            if provider == "satchel" or blocks is None:
                blocks = homes.in_new_process(ask, provider, prompts, conversation.today)
            found[tokens] = [block[: tokens * conversations.CHARS_PER_TOKEN] for block in blocks]
    return found


def _destination(options):
    if not options.url:
        return ["--local"]
    command = [sys.executable, "-m", "satchel_cli", "keys", "create", uuid4().hex, "--database", options.database]
    return ["--url", options.url, "--api-key", subprocess.check_output(command, encoding="utf-8").strip()]


def _options():
    parser = argparse.ArgumentParser(
        "scripts/evaluate", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path, nargs="+", help="conversations, or folders of them")
    parser.add_argument("--provider", choices=("satchel", *homes.PEERS), default="satchel")
    parser.add_argument("--tokens", type=int, nargs="+", default=[1000], help="the budgets to score")
    parser.add_argument("--unrelated", type=Path, default=conversations.UNRELATED, help="for files that bring none")
    parser.add_argument("--languages", choices=("auto", "english", "many"), help="Satchel's setting of that name")
    parser.add_argument("--distill", metavar="URL", help="an OpenAI-compatible API whose model Hermes lends to Satchel")
    parser.add_argument("--distill-model", default="any", metavar="NAME", help="the model there")
    parser.add_argument("--url", help="a running Satchel service to use in place of a private one")
    parser.add_argument("--database", help="that service's database, in which each conversation gets an account")
    options = parser.parse_args()
    if bool(options.url) != bool(options.database):
        parser.error("--url and --database go together")
    return options


def add_figures(row, conversation, blocks):
    """`blocks` are those of the questions, then of the unrelated prompts, and last of a greeting."""
    questions, told, brief = conversation.questions, conversation.told(), blocks[-1]
    for question, block in zip(questions, blocks, strict=False):
        row["shown"].append(shown := question.shown(block))
        row[f"shown, {question.kind}"].append(shown)
        row[f"chars, {question.kind}"].append(len(block))
        row["chars"].append(len(block))
        row["silent"].append(not block)
        if question.stale:
            row["misled"].append(question.misled(block))
    row["noise"] += [conversations.is_noise(block, told, brief) for block in blocks[len(questions) : -1]]
    row["brief"].append(len(brief))


def main():
    options = _options()
    figures = defaultdict(lambda: defaultdict(list))
    for conversation in conversations.load(options.data, options.unrelated):
        print(conversation.name, file=sys.stderr)
        prompts = [*(question.text for question in conversation.questions), *conversation.unrelated, "hi"]
        for tokens, blocks in play(options, conversation, prompts).items():
            add_figures(figures[f"{conversation.data_set}, {tokens} tokens"], conversation, blocks)
    for name, row in figures.items():
        print(f"{name}:", json.dumps({key: round(statistics.mean(row[key]), 3) for key in sorted(row)}))


if __name__ == "__main__":
    main()
