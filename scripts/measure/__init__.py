"""What scripts/bench, scripts/evaluate and scripts/fit-weights run."""
