"""Runs a case for each combination of the values of some keys, side by side."""
