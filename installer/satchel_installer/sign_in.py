"""Installing with an email and a password, on the services that take them."""

import os
from dataclasses import replace

from satchel import Capability, services
from satchel_hermes.errors import UsageError
from satchel_hermes.home import envfile
from satchel_hermes.home.config import Config
from satchel_hermes.home.paths import Home
from satchel_hermes.setup.destination import stored_credentials
from satchel_hermes.terminal.output import ask_hidden


def credentials_for(home: Home, email: str) -> dict[str, str]:
    """The password is never an option, which would leave it in the shell's history."""
    stored = stored_credentials(home)
    password = os.environ.get(envfile.PASSWORD) or ask_hidden(f"Password for {email} (hidden): ")
    if not password and stored.get(envfile.EMAIL) == email:
        password = stored.get(envfile.PASSWORD)
    if not password:
        raise UsageError(f"--email needs a password. Set {envfile.PASSWORD}, or run this on a terminal.")
    return {envfile.EMAIL: email, envfile.PASSWORD: password}


def require_support(config: Config, *, for_token: bool) -> None:
    has_login = all(config.variables.get(name) for name in (envfile.EMAIL, envfile.PASSWORD))
    if (for_token or (has_login and not config.api_key)) and not config.can(Capability.LOGIN):
        names = [name for name in services.NAMES if Capability.LOGIN in services.protocol(name).capabilities]
        raise UsageError(f"{config.service_title} takes no email and password. These do: --service {', '.join(names)}.")
    if for_token and not has_login:
        raise UsageError("--generate-token signs in to create the key, so it needs --email.")


def with_new_key(config: Config) -> Config:
    """`config` with a key of its own in place of the email and password."""
    with config.client() as client:
        key = client.create_key(f"Satchel ({config.home.profile})")
    others = {name: value for name, value in config.variables.items() if name not in envfile.CREDENTIALS}
    return replace(config, variables={**others, envfile.API_KEY: key})
