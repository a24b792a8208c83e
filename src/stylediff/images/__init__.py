"""From a source to upright RGB pixels and file properties."""
