"""The name under which every released plugin folder imports the provider."""

from satchel_hermes.hermes.provider import SatchelProvider

__all__ = ["SatchelProvider"]
