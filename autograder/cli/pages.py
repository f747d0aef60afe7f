"""report."""

import typer

from autograder.cli.console import Assignment, here, say

app = typer.Typer()


@app.command()
def report(assignment: Assignment) -> None:
    """Write a page on how the class did, and what to teach again."""
    from autograder.feedback.report import write_report

    say(f"The report is {write_report(here(), assignment)}. Open it in a browser.")
