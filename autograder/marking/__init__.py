"""Marking written answers: the page, the spreadsheet, and the files for a similarity checker."""
