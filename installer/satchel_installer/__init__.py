"""Changes to a Hermes home: plan, show, apply, undo. Internal."""
