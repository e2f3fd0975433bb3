"""The rows that the benchmark prints."""

from math import inf


class Report:
    def __init__(self):
        self.missed = False

    def add(self, name, detail, value, *, most=inf, least=-inf):
        held = least <= value <= most
        self.missed |= not held
        target = f"at most {most:g}" if most < inf else f"at least {least:g}" if least > -inf else ""
        print(f"{name:<52}{detail:<34}{value:>8.2f}  {target:<14}{'' if held else 'MISSED'}", flush=True)

    def ratio(self, name, ms, floor_ms, **target):
        self.add(name, f"{ms:.2f} ms / {floor_ms:.2f} ms", ms / floor_ms, **target)
