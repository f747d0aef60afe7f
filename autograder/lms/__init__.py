"""A term around the grader: students in, work out, work in, grades and feedback out."""
