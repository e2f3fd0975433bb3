"""Embedding models: choosing, loading and running one."""
