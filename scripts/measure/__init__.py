"""What scripts/bench, scripts/evaluate and scripts/fit-weights run."""

import os

# As in the service. Otherwise NumPy's threads spin after each scan for a floor, and slow what is timed next.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
