"""The course folder: its paths, its settings and its built assignments."""
