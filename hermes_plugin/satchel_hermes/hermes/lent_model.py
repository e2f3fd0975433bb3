"""Hermes's own model, asked as Hermes asks it for its own side tasks."""

from pathlib import Path

import hermes_constants
from agent import memory_provider, secret_scope

from satchel import SatchelError
from satchel.services.base import retry_after
from satchel_hermes.home.paths import Home
from satchel_hermes.memory import Ask, LentModelError, ModelReply
from satchel_hermes.setup.hermes_config import DISTILLING_TASKS

_TIMEOUT_SECONDS = 120
_MAX_TOKENS = 4096


def borrow(home: Home) -> Ask:
    """Raises unless a call from this thread would use the model and the keys of this home."""
    in_context = hermes_constants.get_hermes_home()
    of_process = getattr(hermes_constants, "get_process_hermes_home", hermes_constants.get_hermes_home)()
    # Older releases take keys from the process's environment, whichever profile is active.
    scopes_keys = hasattr(memory_provider, "spawn_context_thread") and secret_scope.current_secret_scope() is not None
    if Path(in_context).resolve() != home.path or not (scopes_keys or Path(of_process).resolve() == home.path):
        raise SatchelError(
            "This profile runs in another profile's process, whose model and keys it must not use. "
            f"Run `hermes -p {home.profile} satchel distill` now and then."
        )
    return _ask


def _ask(instructions: str, prompt: str) -> ModelReply:
    from agent.auxiliary_client import call_llm
    from hermes_cli.config import load_config

    messages = [{"role": "system", "content": instructions}, {"role": "user", "content": prompt}]
    try:
        auxiliary = load_config().get("auxiliary") or {}
        task = next((name for name in DISTILLING_TASKS if auxiliary.get(name)), DISTILLING_TASKS[0])
        timeout = float((auxiliary.get(task) or {}).get("timeout") or _TIMEOUT_SECONDS)
        response = call_llm(task=task, messages=messages, max_tokens=_MAX_TOKENS, timeout=timeout)
        choice = response.choices[0]
    except Exception as error:  # noqa: BLE001 - each provider has errors of its own. This one reaches `status`.
        raise _explained(error) from None
    content, usage = choice.message.content, getattr(response, "usage", None)
    if isinstance(content, list):  # In parts, of which some are thinking.
        content = "".join(str(part.get("text")) for part in content if isinstance(part, dict) and _is_text(part))
    tokens = getattr(usage, "total_tokens", None)
    return ModelReply(
        content if isinstance(content, str) else "",
        tokens if isinstance(tokens, int) and tokens > 0 else None,
        is_cut_off=getattr(choice, "finish_reason", None) == "length",
    )


def _is_text(part: dict[str, object]) -> bool:
    return part.get("type") == "text"


def _explained(error: Exception) -> LentModelError:
    """A provider's error as cause and cure. Its own words are left out, since they may quote a key or the chat."""
    name, status = type(error).__name__, getattr(error, "status_code", None)
    if "timeout" in name.lower():
        cure = "Raise `auxiliary.satchel_distill.timeout` in Hermes's config.yaml, or name a quicker model there."
        return LentModelError(f"Hermes's model did not answer in time. {cure}", blames_request=True)
    if not isinstance(status, int):
        is_unreachable = "connection" in name.lower()
        cause = "cannot be reached" if is_unreachable else "gave no reply"
        message = f"Hermes's model {cause} ({name}). Check it with `hermes doctor`."
        return LentModelError(message, blames_request="invalid response" in str(error))
    cure = "Check the credit and the rate limit there." if status in (402, 429) else "Check it with `hermes doctor`."
    headers = getattr(getattr(error, "response", None), "headers", {})
    return LentModelError(
        f"Hermes's model answered {status}. {cure}",
        blames_request=status in (400, 408, 413, 422, 500, 504),
        retry_after=retry_after(headers.get("retry-after")),
    )
