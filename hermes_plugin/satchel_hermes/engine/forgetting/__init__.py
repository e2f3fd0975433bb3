"""Forgetting: a tight preview, then erasure from the service and from every file of Satchel's."""
