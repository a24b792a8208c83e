"""Which images are not independent of each other: copies, frames of one recording, and images of one subject."""
