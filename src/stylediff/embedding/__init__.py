"""Runs an encoder over a source, through the cache."""
