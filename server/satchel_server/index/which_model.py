"""Which model a store should have, given the settings, and which one searches it until then.

`recorded` made the vectors that serve, and `staged` is the model that the store is changing to.
"""

from satchel_server.embedding import multilingual
from satchel_server.embedding.choice import ModelChoice
from satchel_server.embedding.model_files import DEFAULT_MODEL, MULTILINGUAL_MODEL, cached_files
from satchel_server.index.base import VectorModel


def wanted(choice: ModelChoice, recorded: VectorModel | None, staged: VectorModel | None) -> ModelChoice:
    """A store that has set out for the multilingual model keeps to it, whatever is written later."""
    if choice.is_automatic and any(model and model.name == MULTILINGUAL_MODEL for model in (recorded, staged)):
        return ModelChoice.of(MULTILINGUAL_MODEL)
    return choice


def serving(choice: ModelChoice, recorded: VectorModel | None, staged: VectorModel | None) -> ModelChoice:
    if recorded is None:
        can_wait_with_default = not choice.is_named and needs_download(choice.name) and cached_files(DEFAULT_MODEL)
        return ModelChoice.of(DEFAULT_MODEL) if can_wait_with_default else choice
    if recorded.name == choice.name:
        return choice
    if not choice.is_named and recorded.name == DEFAULT_MODEL:
        return ModelChoice.of(DEFAULT_MODEL)
    if recorded.name == MULTILINGUAL_MODEL and choice.is_automatic:
        return ModelChoice.of(MULTILINGUAL_MODEL)
    keeps_multilingual = recorded.name == MULTILINGUAL_MODEL and not choice.is_named
    is_changing = staged is not None and staged.name == wanted(choice, recorded, staged).name
    # A model that the settings no longer name serves only from this disk: it is neither downloaded nor sent any text.
    if (keeps_multilingual or is_changing) and cached_files(recorded.name):
        return ModelChoice.of(recorded.name)
    return choice


def needs_download(name: str) -> bool:
    return name == MULTILINGUAL_MODEL and not multilingual.is_prepared()
