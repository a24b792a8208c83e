"""The error type, files, threads and progress: what every other package needs."""
