"""From a source to a table of items, and from an item to upright RGB pixels and file properties."""
