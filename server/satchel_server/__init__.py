"""The Satchel memory service. Internal: its public surface is its routes."""
