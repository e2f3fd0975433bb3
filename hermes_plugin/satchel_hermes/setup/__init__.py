"""Putting Satchel into a home and checking that it is there. `satchel install` plans with these same parts."""
