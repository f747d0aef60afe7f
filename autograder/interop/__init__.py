"""What nbgrader loads from a Linlab course. `course/frame.py` names these classes in its settings."""
