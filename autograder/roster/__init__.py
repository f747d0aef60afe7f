"""Students in: reading spreadsheets, and finding who is meant."""
