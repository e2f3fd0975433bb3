"""`satchel reflect` and `satchel reindex`."""

import os
import time
from argparse import Namespace
from collections.abc import Callable, Mapping
from contextlib import closing

from satchel import Capability, Memory, SatchelError, UnsupportedError
from satchel.model_settings import LANGUAGES_VARIABLE, languages
from satchel_cli.service_options import add_languages, add_models, add_option, model_settings
from satchel_hermes.commands.arguments import Subparsers, add_json, add_spaces, command, memory_of, spaces_of
from satchel_hermes.commands.sync import await_indexing
from satchel_hermes.errors import UsageError
from satchel_hermes.service.connection import Deadline
from satchel_hermes.service.private_service import PrivateService, service_home
from satchel_hermes.terminal.output import counted, say, say_memories, tell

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
    add_languages(reindex)


def _reflect(options: Namespace) -> int:
    memory = memory_of(options)
    if not memory.config().can(Capability.REFLECT):
        raise UnsupportedError(f"{memory.config().service_title} cannot reflect. Only Satchel's own service can.")
    memory.delivery.deliver_all()
    held: list[Memory] = []
    for space in spaces_of(options, Deadline(_LOOKUP_SECONDS)):
        proposals = memory.connection.client(Deadline(_REFLECT_SECONDS), retries=0).reflect(spaces=[space])
        held += memory.review.propose(proposals)
    say_memories(held, memory.config().zone, as_json=options.json, with_space=options.all_spaces)
    tell(f"{counted(len(held), 'proposal')} held for `satchel review`." if held else "Nothing new to propose.")
    return 0


def _reindex(options: Namespace) -> int:
    if options.database:
        model = _reindex_database(options.database, model_settings(options))
    else:
        model = _reindex_private(options)
    say(f"Every passage has a vector from {model}.")
    return 0


def _reindex_private(options: Namespace) -> object:
    """The service takes its share of the embedding, and goes on if this command is interrupted."""
    memory = memory_of(options)
    config, home = memory.config(), service_home(memory.config())
    if not config.is_private:
        raise UsageError("This home has no private service. Whoever hosts its service runs this with --database.")
    if any(value.strip() != os.environ.get(name, "").strip() for name, value in model_settings(options).items()):
        raise UsageError(
            f"A private service takes its model from {home.env}. Set SATCHEL_EMBEDDING_MODEL there, "
            f"or run `{home.command('config languages WHICH')}`."
        )
    if cache := config.settings.install.model_cache:
        os.environ["HF_HUB_CACHE"] = cache
    settings = PrivateService(home).model_settings(config)
    settings[LANGUAGES_VARIABLE] = languages(home.path) or config.variables.get(LANGUAGES_VARIABLE, "")
    memory.connection.account()  # Starts the service, with the settings as they now are.
    model = _reindex_database(str(home.state / "memory.db"), settings, begun=memory.connection.account)
    await_indexing(memory.connection)
    return model


def _reindex_database(database: str, settings: Mapping[str, str], begun: Callable[[], object] = lambda: None) -> object:
    from satchel_server.reindex import Reindexing
    from satchel_server.store import open_store

    with closing(open_store(database, create=False)) as store:
        reindexing = Reindexing(store, settings)
        begun()
        reported = time.monotonic()
        try:
            for _ in reindexing.embed():
                if time.monotonic() - reported > _REPORT_SECONDS:
                    reported = time.monotonic()
                    tell(f"Indexing: {counted(reindexing.remaining(), 'passage')} to go.")
        except SatchelError as error:
            raise SatchelError(f"{error} No vector is lost, and `satchel reindex` goes on from here.") from error
    return reindexing.model
