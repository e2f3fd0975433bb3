"""Checks the flags of `satchel install` against each other, and turns them into a request."""

from argparse import Namespace

from satchel_hermes.errors import UsageError
from satchel_hermes.home import envfile
from satchel_hermes.home.paths import Home, find_home
from satchel_hermes.home.settings import PRIVATE
from satchel_hermes.setup.destination import Destination
from satchel_installer import sign_in
from satchel_installer.plan import InstallRequest


def request_from(flags: Namespace, home: Home) -> InstallRequest:
    ids = {"user_id": flags.user_id, "agent_id": flags.agent_id, "workspace_id": flags.workspace_id}
    values = (flags.api_key, flags.url, flags.share_with, flags.email, flags.space, *ids.values())
    if any(value is not None and not value.strip() for value in values):
        raise UsageError("An option was given an empty value. Check the variable that should hold it.")
    if (flags.api_key or flags.url or flags.email) and (flags.service == PRIVATE or flags.share_with):
        raise UsageError("--api-key, --email and --url name a service, so they cannot go with --local or --share-with.")
    credentials = {envfile.API_KEY: flags.api_key.strip()} if flags.api_key else {}
    if flags.email:
        credentials |= sign_in.credentials_for(home, flags.email.strip())
    settings = {key: value for key, value in ids.items() if value}
    return InstallRequest(
        wish=Destination(flags.service, flags.url, credentials, settings),
        adopt=flags.adopt,
        generate_token=flags.generate_token,
        owners=[owner for listed in flags.owner for owner in listed.split(",")],
        share_with=find_home(flags.share_with) if flags.share_with else None,
        space=flags.space,
        distill=flags.distill,
        dry_run=flags.dry_run,
    )
