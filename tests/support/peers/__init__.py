"""The other memory services, for tests: doubles that keep each service's quirks, and the real Hy-Memory."""
