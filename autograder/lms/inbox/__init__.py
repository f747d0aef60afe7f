"""From the files that students sent to submitted/: whose they are, which counts, and when it came."""
