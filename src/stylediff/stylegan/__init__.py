"""StyleGAN2 and ReStyle in plain PyTorch. Needs the [torch] extra."""
