"""From pixels to a vector."""
