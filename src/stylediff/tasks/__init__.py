"""What a user asks for: compare, select and score. Each returns one result, which is all that a report reads."""
