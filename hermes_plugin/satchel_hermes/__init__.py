"""Memory for one Hermes home. Internal: the public Python API is the `satchel` package."""
