"""The public functions. The command parses its arguments and calls these."""
