"""Grading a class: which hand-ins are due, the workers, and storing what they return."""
