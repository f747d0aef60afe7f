"""init, update, new, build, translate and audit."""

import textwrap
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.console import (
    AnyAssignment,
    Jobs,
    LanguageOption,
    as_language,
    confine_if_possible,
    counted,
    here,
    say,
    show_table,
    warn,
    with_progress,
)
from autograder.core.errors import LinlabError

_UPDATE_STATES = {
    "current": "{name}: up to date",
    "updated": "{name}: {updated}",
    "own": "{name}: kept, as you edited it; Linlab has no newer version",
    "edited": "{name}: kept, as you edited it. The new version {put} in updates/{name}/, for you to compare.",
    "absent": "{name}: not added, as it is not in this course. It {put} in updates/{name}/. "
    "To add it, move that folder into source/, and run `linlab build {name}`.",
    "in use": "{name}: left alone, as it is released or has hand-ins. "
    "To update it, run `linlab update {name}`.",
    "failed": "{name}: left as it was, as the new version cannot be built in this course: {cause}",
}


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B", help="Only these assignments. The quiz keeps its questions on them."),
    ] = None,
    language: LanguageOption = "en",
) -> None:
    """Make a private course for one term, with a fresh secret seed."""
    from autograder.authoring.init import create_course

    names = " ".join(only).replace(",", " ").split() if only else None
    if names == []:
        raise LinlabError("--only needs the names of assignments, as in --only perceptron,quiz.")
    if language != "en":
        say(f"Building the notebooks in {language}. This takes about a minute.")
    course = create_course(folder, names, language=language)
    say(f"Made a course with {counted(len(course.assignments()), 'assignment')} in {course.root}.")
    say("Keep it private: it holds the solutions. Change to it, and read course.toml.")


def update(
    assignment: AnyAssignment = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what it would do; change nothing.")] = False,
) -> None:
    """Bring the course's assignments up to those of the installed Linlab."""
    from autograder.authoring.update import Update

    run, states = Update(here(), dry_run), []
    updated, put = ("would be updated", "would be put") if dry_run else ("updated", "is")
    for step in run.run(assignment):
        states.append(step.state)
        say(_UPDATE_STATES[step.state].format(name=step.name, cause=step.cause, updated=updated, put=put))
        if step.state == "updated" and step.in_use and not dry_run:
            say(f"Run `linlab release {step.name}` if students are still working on it.")
            say(f"Its grades are out of date. `linlab grade {step.name} --dry-run` shows which would change.")
    if not states:
        say("This course has none of Linlab's own assignments.")
    if run.backup:
        say(f"What was replaced, and the gradebook, were backed up to {run.backup}.")
    if "failed" in states:
        raise LinlabError("Not every assignment could be updated. Mend the cause above, and run it again.")


def new(name: Annotated[str, typer.Argument(help="Letters, digits, _ and -.")]) -> None:
    """Start an assignment from a small one that works, and build it."""
    from autograder.authoring.build import build
    from autograder.authoring.new import create_assignment

    course = here()
    for path in create_assignment(course, name):
        say(f"Wrote {path.relative_to(course.root)}")
    build(course, name)
    say(f"Built {name}. Edit those files, then run `linlab build {name}` and `linlab audit {name}`.")


def build(assignment: AnyAssignment = None) -> None:
    """Generate the source, released and solved notebooks."""
    from autograder.authoring.build import build
    from autograder.authoring.translate import out_of_date
    from autograder.kinds.open import open_assignment

    course, failing = here(), []
    for name in [assignment] if assignment else course.assignments():
        changed = build(course, name)
        say(f"{name}: {'wrote ' + counted(len(changed), 'file') if changed else 'up to date'}")
        if stale := out_of_date(course, name):
            code = course.settings.language
            warn(f"{name}: these texts stay in English. Run `linlab translate {code} {name}` to mend that.")
            for text in stale:
                warn(f"  {textwrap.shorten(text, 100, placeholder=' ...')}")
        for failure in open_assignment(course, name).model_failures(confine_if_possible):
            warn(f"{name}: {failure}")
            failing.append(name)
    if failing:
        names = ", ".join(dict.fromkeys(failing))
        raise LinlabError(f"The model solution of {names} fails. Mend the cells above before you release it.")


def translate(
    language: Annotated[str, typer.Argument(callback=as_language, help="Its code, such as pt-BR or es.")],
    assignment: AnyAssignment = None,
) -> None:
    """Start or update a language's catalogues, to edit in Poedit."""
    from autograder.authoring.translate import untranslated, update_translation

    course = here()
    if language == "en":
        raise LinlabError("The English is the original. Edit it in the masters.")
    for name in [None, *([course.require(assignment)] if assignment else course.assignments())]:
        if path := update_translation(course, name, language):
            left = len(untranslated(course, name, language))
            state = f"{counted(left, 'text')} to translate" if left else "complete"
            say(f"{path.relative_to(course.root)}: {state}")


def audit(
    assignment: AnyAssignment = None,
    seeds: Annotated[int, typer.Option(min=1, help="Seeds to try, starting with the course's own.")] = 1,
    only: Annotated[str | None, typer.Option(metavar="EXERCISE", help="Only this exercise.")] = None,
    jobs: Jobs = None,
) -> None:
    """Prove the hidden tests on right, lazy and mistaken answers."""
    from autograder.authoring.audit import AuditSummary, audit_course

    course = here()
    names, tally = [course.require(assignment)] if assignment else course.assignments(), AuditSummary()
    runs = audit_course(course, names, seeds, only, jobs, confine_if_possible())
    for trials in with_progress(runs, len(names) * seeds, "Auditing"):
        tally.add(trials)
    if assignment and not any(tally.rows()):
        raise LinlabError(f"{assignment} has no hidden tests to audit.")
    show_table(
        ["Assignment", "Exercise", "Right", "Lazy", "Mistakes", "Slowest right", "Breaches"], tally.rows()
    )
    for line in tally.notes():
        say(line)
    for breach in tally.breaches:
        warn(breach)
    say(tally.totals(seeds))
    if tally.breaches:
        raise LinlabError("The audit found breaches. Mend the tests or the answers named above.")
