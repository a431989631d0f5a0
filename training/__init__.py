"""Trains the local reader. `python -m training --help` runs all of it."""
