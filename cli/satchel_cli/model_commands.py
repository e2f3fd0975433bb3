"""`satchel reflect` and `satchel reindex`."""

import os
import time
from argparse import Namespace
from contextlib import closing

from satchel import Capability, Memory, UnsupportedError
from satchel_cli.service_options import add_models, add_option, model_settings
from satchel_hermes.commands.arguments import Subparsers, add_json, add_spaces, command, runtime_of
from satchel_hermes.commands.memories import spaces_of
from satchel_hermes.commands.output import counted, say, say_memories, tell
from satchel_hermes.commands.sync import await_indexing, deliver_all
from satchel_hermes.errors import UsageError
from satchel_hermes.gist import adds_nothing, gist
from satchel_hermes.runtime import Runtime
from satchel_hermes.service.connection import Deadline
from satchel_hermes.service.private_service import PrivateService, service_home

_LOOKUP_SECONDS = 30
_REPORT_SECONDS = 5
_REFLECT_SECONDS = 900  # The service gives up on its model sooner, unless it was told to be more patient.


def register(subparsers: Subparsers) -> None:
    summary = "Have the service's model propose patterns, open intentions and lessons, for `satchel review`."
    reflect = command(subparsers, "reflect", _reflect, summary, "reflect", "reflect --space telegram:101")
    add_spaces(reflect)
    add_json(reflect)

    summary = "Rebuild the vectors after a change of embedding model. Search goes on meanwhile."
    hosted = "reindex --database memory.db --embedding-model /srv/models/multilingual"
    reindex = command(subparsers, "reindex", _reindex, summary, "reindex", hosted)
    add_option(reindex, "--database", "PATH_OR_URL", "a hosted service's, in place of this home's private one", "")
    add_models(reindex, "embedding")


def _reflect(options: Namespace) -> int:
    runtime = runtime_of(options)
    if not runtime.config().can(Capability.REFLECT):
        raise UnsupportedError(f"{runtime.config().service_title} cannot reflect. Only Satchel's own service can.")
    deliver_all(runtime)
    held: list[Memory] = []
    for space in spaces_of(runtime, options, Deadline(_LOOKUP_SECONDS)):
        proposals = runtime.connection.client(Deadline(_REFLECT_SECONDS), retries=0).reflect(spaces=[space])
        fresh = [proposal for proposal in proposals if not _waits(runtime, proposal)]
        held += (write.memory() for write in runtime.writer.store(fresh, "model"))
    say_memories(held, as_json=options.json, with_space=options.all_spaces)
    tell(f"{counted(len(held), 'proposal')} held for `satchel review`." if held else "Nothing new to propose.")
    return 0


def _waits(runtime: Runtime, proposal: Memory) -> bool:
    """Whether the outbox has it already, in these words or in others about the same messages."""
    waiting = (write.memory() for write in runtime.outbox.everything_in([proposal.space]) if write.stores)
    return any(
        adds_nothing(gist(proposal.text), gist(other.text))
        or (other.tags, set(other.origin.sources)) == (proposal.tags, set(proposal.origin.sources))
        for other in waiting
        if other.type != "episode"
    )


def _reindex(options: Namespace) -> int:
    model = _reindex_hosted(options) if options.database else _reindex_private(options)
    say(f"Every passage has a vector from {model}.")
    return 0


def _reindex_hosted(options: Namespace) -> object:
    from satchel_server.reindex import Reindexing
    from satchel_server.store import open_store

    with closing(open_store(options.database, create=False)) as store:
        reindexing = Reindexing(store.index, model_settings(options))
        reported = time.monotonic()
        for _ in reindexing.embed():
            if time.monotonic() - reported > _REPORT_SECONDS:
                reported = time.monotonic()
                tell(f"Indexing: {counted(store.index.unembedded_total(), 'passage')} to go.")
    return reindexing.model


def _reindex_private(options: Namespace) -> object:
    """The service does the embedding, and so goes on if this command is interrupted."""
    runtime = runtime_of(options)
    config, home = runtime.config(), service_home(runtime.config())
    if not config.is_private:
        raise UsageError("This home has no private service. Whoever hosts its service runs this with --database.")
    if any(value.strip() != os.environ.get(name, "").strip() for name, value in model_settings(options).items()):
        raise UsageError(f"A private service takes its model from {home.env}. Set SATCHEL_EMBEDDING_MODEL there.")
    if cache := config.settings.install.model_cache:
        os.environ["HF_HUB_CACHE"] = cache
    from satchel_server.reindex import Reindexing
    from satchel_server.store import open_store

    runtime.account()  # Starts the service, with the settings as they now are.
    with closing(open_store(str(home.state / "memory.db"), create=False)) as store:
        reindexing = Reindexing(store.index, PrivateService(home).model_settings(config))
    await_indexing(runtime)
    return reindexing.model
