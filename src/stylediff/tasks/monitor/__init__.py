"""Watches a stream of batches for changes from a baseline."""
