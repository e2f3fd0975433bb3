"""Reaching the configured service, and starting the private one."""
