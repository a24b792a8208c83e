"""Test, then select: which columns follow a target. It knows nothing of images or of names."""
