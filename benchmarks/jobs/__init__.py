"""The jobs that speed.py times. Each takes a list of photos and a scratch folder."""
