"""The `linlab` command. It only parses and prints, and imports the engine when a command runs."""
