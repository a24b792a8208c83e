"""From vectors to attribute axes."""
