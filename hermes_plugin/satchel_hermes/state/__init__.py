"""What a home keeps in `outbox.db`, a module for each kind of record."""
