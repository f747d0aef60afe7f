"""Making courses and assignments, and proving their tests."""
