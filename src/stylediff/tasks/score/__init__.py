"""FID and its family from features, with their statistics files and explanation."""
