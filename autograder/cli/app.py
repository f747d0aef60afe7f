"""The commands, in the order of a term, and the one place where a failure becomes a line of text."""

import io
import os
import sys

import typer

from autograder.cli import authoring, demo, doctor, grading, marking, term
from autograder.core.errors import LinlabError
from autograder.core.processes import ONE_THREAD
from autograder.core.system import SEE_DOCTOR, refuse_windows

app = typer.Typer(
    help="An auto-graded course on linear models. Run these in the course folder.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    *(demo.demo, authoring.init, term.roster, term.release, term.collect, grading.grade),
    *(term.status, marking.mark, grading.accept, term.feedback, term.report, term.export),
    *(grading.score, authoring.new, authoring.build, authoring.translate, authoring.audit),
    *(authoring.update, doctor.doctor),
):
    app.command()(command)


@app.callback()
def _before(context: typer.Context) -> None:
    if context.invoked_subcommand != "doctor":
        refuse_windows()


def main() -> None:
    os.environ.update(ONE_THREAD)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a terminal that is not UTF-8
    try:
        app()
    except LinlabError as error:
        sys.exit(f"linlab: {error}")
    except OSError as error:
        sys.exit(f"linlab: {error}. Nothing stored was lost; mend the cause and run the command again.")
    except Exception as error:
        if sys.platform != "linux":
            cause = f"{type(error).__name__}: {error}".partition("\n")[0]
            sys.exit(f"linlab: This does not work on {sys.platform} ({cause}). {SEE_DOCTOR}")
        raise
