"""Lending Hermes's model to the service, so that it marks what matters. Imported only when that is asked for."""
