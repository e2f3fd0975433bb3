"""What text passes through on its way into memory and out of it. Pure functions, linear in their input."""
