"""Comparisons that a table steers: one source split by a column, and a column held fixed."""
