"""Finding memories by keyword and by meaning."""
