"""Trains a StyleGAN2 generator and its encoder. Needs torch."""
