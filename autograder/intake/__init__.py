"""From whatever was handed in to the student's work, laid onto the current master."""
