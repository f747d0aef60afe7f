"""Work in: whose each file is, when it came, and keeping it."""
