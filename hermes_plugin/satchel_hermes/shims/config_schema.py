"""Satchel's settings panel in Hermes's desktop app. Hermes loads this by its path, so it imports nothing of ours."""

from contextlib import suppress

SWITCHES = {
    "auto_recall": "Show the model what bears on each message",
    "auto_capture": "Remember each turn",
    "mirror": "Keep a copy of Hermes's built-in memory",
}

with suppress(ImportError):  # Hermes 0.18 has no panel.
    from plugins.memory.config_schema import ProviderConfigSchema, ProviderField

    _key = ProviderField("api_key", "API key", kind="secret", env_key="SATCHEL_API_KEY", inline=True)
    CONFIG_SCHEMA = ProviderConfigSchema("satchel", "Satchel", fields=(_key,))
    # Without `config_file`, the panel would save the switches where Satchel does not read them.
    if hasattr(CONFIG_SCHEMA, "config_file"):
        _switches = [
            ProviderField(key, label, kind="bool", default="true", inline=True) for key, label in SWITCHES.items()
        ]
        CONFIG_SCHEMA = ProviderConfigSchema(
            "satchel", "Satchel", fields=(_key, *_switches), config_file="satchel.json"
        )
