"""All that knows Hermes: its hooks, its tools, its callers and the wrappers that its gateway puts around messages."""
