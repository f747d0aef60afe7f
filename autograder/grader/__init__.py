"""The trusted side of grading: hidden tests, points and diagnosis, ending in one `Result`."""
