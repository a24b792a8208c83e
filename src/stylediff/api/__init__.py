"""The public functions. The command is built from their signatures, so they import NumPy only when called."""
