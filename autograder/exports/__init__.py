"""Out to people: releases, the status, feedback and grades."""
