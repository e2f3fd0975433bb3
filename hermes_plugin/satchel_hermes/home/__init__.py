"""The files of a Hermes home, apart from the outbox."""
