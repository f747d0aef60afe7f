"""Spreadsheets as people, Moodle and Canvas save and want them."""
