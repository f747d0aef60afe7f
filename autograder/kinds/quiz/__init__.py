"""A quiz: questions whose answers are variables of the notebook."""
