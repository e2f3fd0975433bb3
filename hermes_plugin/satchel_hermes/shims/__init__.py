"""The files that Hermes itself loads. They are copied to the top of the plugin folder, never imported here."""
