"""A plain nbgrader assignment, whose tests are in its cells."""
