"""Naming a mistake from what the code does."""
