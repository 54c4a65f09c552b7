"""Runs published cases and compares the results with their references."""
