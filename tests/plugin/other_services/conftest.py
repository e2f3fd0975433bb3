from support.peers.fixtures import *  # noqa: F403
