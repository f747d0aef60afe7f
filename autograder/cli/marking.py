"""mark."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.console import OneAssignment, counted, printable, say, this_term, warn
from autograder.core.errors import LinlabError

LOOPBACK = "127.0.0.1"


def mark(
    assignment: OneAssignment,
    to: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the answers to an xlsx or CSV file instead.")
    ] = None,
    source: Annotated[
        Path | None, typer.Option("--from", metavar="FILE", help="Store the marks of such a file.")
    ] = None,
    marker: Annotated[
        str, typer.Option(metavar="NAME", help="Who gave the marks of --from.  [default: the file's name]")
    ] = "",
    ip: Annotated[str, typer.Option(metavar="ADDRESS", help="Where the page listens.")] = LOOPBACK,
    port: Annotated[int, typer.Option(min=0, max=65535, help="If it is taken, another is used.")] = 8642,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
) -> None:
    """Mark written answers and decide on held work, in the browser or in a spreadsheet."""
    from autograder.marking.desk import MarkingDesk

    if to and source:
        raise LinlabError("Choose one of --to and --from.")
    if marker and not source:
        raise LinlabError("--marker goes with --from. The page asks each marker for their name.")
    desk = MarkingDesk(this_term(), assignment)
    if to:
        from autograder.marking.sheet import write_sheet

        say(f"Wrote {counted(write_sheet(desk, to), 'answer')} to {to}.")
        say("Fill in items or points, and any comment. Then read it back with --from.")
    elif source:
        from autograder.marking.sheet import read_sheet

        try:
            count = read_sheet(desk, source, marker.strip() or source.name)
        except LinlabError as error:
            raise LinlabError(printable(error)) from None  # it quotes the sheet's cells
        say(f"{assignment}: stored {counted(count, 'new or changed mark')}.")
    else:
        from autograder.marking.server import serve

        if ip != LOOPBACK:
            warn("Note: the page is not encrypted, so use it only on a network that you trust.")
        advice = "Anyone who has this address can mark. Press Ctrl-C to stop."
        serve(desk, ip, port, browser, lambda address: say(f"Mark {assignment} at {address}\n{advice}"))
