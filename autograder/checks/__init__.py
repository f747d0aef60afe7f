"""Calls, comparing results and naming a mistake. It needs only NumPy, so that a notebook can carry it."""
