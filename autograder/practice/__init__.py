"""The checks in a student's notebook. They need only NumPy, as the notebook carries a copy of them."""
