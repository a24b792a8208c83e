"""Picks the real images that a development set lacks."""
