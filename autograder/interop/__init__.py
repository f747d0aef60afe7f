"""All that imports nbgrader. `course/frame.py` names the classes that nbgrader loads from here."""
