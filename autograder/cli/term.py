"""roster, release, collect, status, feedback and export."""

import typer

app = typer.Typer()
