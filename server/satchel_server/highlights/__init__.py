"""What a model makes of conversations."""
