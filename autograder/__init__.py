"""Linlab's engine. Only `autograder.testing` is public; use the rest through the `linlab` command."""
