"""The Satchel memory service. Internal: its public surface is its routes."""

import os

# Read when NumPy loads. Its threads would spin after every search, on cores that Hermes and the indexer need.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
