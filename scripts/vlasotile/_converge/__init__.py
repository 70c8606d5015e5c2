"""Refines the step and each axis of a case in turn, and estimates the error of each."""
