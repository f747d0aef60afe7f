"""nbgrader's gradebook.db, read and written in bulk."""
