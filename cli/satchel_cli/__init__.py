"""The `satchel` command. Internal."""
