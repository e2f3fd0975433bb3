"""From a turn, a tool call or a command to the outbox, and from there to the service."""
