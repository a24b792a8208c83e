"""Families of columns in which two sets may differ: phrases, axes, latent directions, file properties and health."""
