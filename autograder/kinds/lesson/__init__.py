"""A lesson: exercises that hidden tests judge outside the sandbox."""
