"""roster, release, collect, status, feedback, report and export."""

from collections import Counter
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from autograder.cli.console import (
    AnyAssignment,
    OneAssignment,
    counted,
    here,
    say,
    show_table,
    this_term,
    warn,
    warn_if_public,
)
from autograder.core.errors import LinlabError

if TYPE_CHECKING:
    from autograder.course.layout import Course
    from autograder.inbox.collect import Collected

Format = Literal["csv", "moodle", "canvas", "moodle-xml", "sources"]
OneSection = Annotated[str | None, typer.Option(metavar="NAME", help="Only this section of the roster.")]


def roster(file: Annotated[Path, typer.Argument(help="A CSV or xlsx file.", show_default=False)]) -> None:
    """Add and update students from a spreadsheet."""
    from autograder.roster.enrol import import_roster

    course = here()
    changes = import_roster(course, file)
    warn_if_public(course)
    if changes.added:
        show_table(["Added", "Name", "E-mail"], ((s.id, s.name, s.email) for s in changes.added))
    if changes.updated:
        show_table(["Updated", "Change"], changes.updated.items())
    say(f"{len(changes.added)} added, {len(changes.updated)} updated, {changes.unchanged} unchanged.")
    if changes.absent:
        say(f"Not in this file, and kept with their grades: {', '.join(changes.absent)}.")
    _warn_of(changes.notes)


def release(assignment: OneAssignment) -> None:
    """Put an assignment in the exchange, in a zip to upload, and in one notebook for Colab."""
    from autograder.exports.release import release

    released = release(here(), assignment)
    say(f"Students can fetch {assignment} from {released.in_exchange}.")
    say(f"For Moodle or Canvas, upload {released.zip}.")
    if released.one_file:
        say(f"For Colab, give out {released.one_file}, which needs no other file.")


def collect(
    assignment: OneAssignment,
    source: Annotated[
        Path | None,
        typer.Argument(metavar="ZIP_OR_DIR", help="The exchange, if left out.", show_default=False),
    ] = None,
    worksheet: Annotated[
        Path | None,
        typer.Option(metavar="CSV", help="Moodle's grading worksheet, or a table of id and handed_in."),
    ] = None,
    assign: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE=ID", help="Say whose a file or folder is. Repeat as needed."),
    ] = None,
    groups: Annotated[
        Path | None, typer.Option(metavar="CSV", help="A table of id and group, which names the teams.")
    ] = None,
) -> None:
    """Bring hand-ins into submitted/, keeping every earlier one."""
    from autograder.inbox.collect import collect_download, collect_exchange, give_times

    course = this_term()
    if source is None and assign:
        raise LinlabError("--assign describes a download. Name its zip or folder too.")
    if malformed := [pair for pair in assign or [] if "=" not in pair]:
        raise LinlabError(f"--assign {malformed[0]} names no student. Write it as FILE=ID.")
    if source is None:
        collected = (
            give_times(course, assignment, worksheet, groups)
            if worksheet
            else collect_exchange(course, assignment, groups)
        )
    else:
        by_hand = {file: student for file, _, student in (pair.rpartition("=") for pair in assign or [])}
        collected = collect_download(course, assignment, source, worksheet, by_hand, groups)
    warn_if_public(course)
    _show_collected(course, assignment, collected)
    if source and collected.unplaced:
        example = quote(f"{min(collected.unplaced)}=ID")
        say(f"To place one, run this again with the student's id in --assign {example}")
        say("A student who is not on the roster needs `linlab roster` first.")


def _show_collected(course: "Course", assignment: str, collected: "Collected") -> None:
    zone = course.settings.zone
    rows = []
    for placed in collected.placed:
        time = f"{placed.time.astimezone(zone):%Y-%m-%d %H:%M}" if placed.time else "unknown"
        rows.append([placed.student, placed.origin, time, placed.change, "\n".join(placed.notes)])
    if rows:
        show_table(["Student", "From", f"Handed in ({zone})", "Hand-in", "Notes"], rows)
    counts = Counter(placed.change for placed in collected.placed)
    listed = ", ".join(f"{count} {change}" for change, count in counts.items())
    say(f"{assignment}: {listed or 'no hand-in was collected'}.")
    if teams := [team for team in collected.teams.teams if team.members[1:]]:
        say(f"{sum(len(team.members) for team in teams)} students are in {counted(len(teams), 'team')}.")
    _warn_of(collected.warnings)
    for path, cause in sorted(collected.unplaced.items()):
        say(f"Not placed: {path}: {cause}.")


def status(assignment: AnyAssignment = None, section: OneSection = None) -> None:
    """Show who needs a person, and why."""
    from autograder.exports.status import read_status
    from autograder.marking.copying import same_words

    course = this_term()
    for name in [assignment] if assignment else course.assignments():
        found = read_status(course, name, section)
        lines = found.grades.lines
        if not (assignment or found.grades.has_hand_ins):
            say(f"{name}: no hand-ins yet.")
            continue
        if found.notes:
            show_table(
                ["Student", "Name", f"Score (of {found.grades.max_points:g})", "Needs a look"],
                ((s, lines[s].student.name, lines[s].score, "\n".join(n)) for s, n in found.notes.items()),
            )
        say(found.summary)
        if found.grades.having("awaiting marks") or found.grades.having("changed since marked"):
            say(f"To mark the written answers, run `linlab mark {name}`.")
        if found.grades.having("held"):
            say(f"To let held work count as it stands, run `linlab accept {name} ID`.")
        for question, students in same_words(course, name):
            say(f"These answers to {question} are the same word for word: {', '.join(students)}.")
        _warn_of(found.grades.setting_doubts())


def feedback(
    assignment: OneAssignment,
    force: Annotated[bool, typer.Option("--force", help="Release it before the last deadline.")] = False,
    preview: Annotated[bool, typer.Option("--preview", help="Write the pages, and release nothing.")] = False,
    student: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Only this student. Repeat as needed.")
    ] = None,
) -> None:
    """Write and release a page for each student, which closes the assignment."""
    from autograder.exports.handback import hand_back

    course = this_term()
    done = hand_back(course, assignment, force, preview, student or None)
    say(f"{assignment}: wrote {counted(len(done.pages), 'page')} in {course.root / 'feedback'}.")
    if preview:
        say("Nothing was released.")
    if done.in_exchange:
        say(f"{len(done.in_exchange)} can get theirs with `nbgrader fetch_feedback {assignment}`.")
    for path in done.moodle_zips:
        say(f"In Moodle, upload {path} as multiple feedback files.")
    if done.canvas_zip:
        say(f"In Canvas, upload {done.canvas_zip} with Re-upload Submissions.")
    if done.by_hand:
        say(f"No exchange or upload reaches these, so send their pages: {', '.join(done.by_hand)}.")
    _warn_of(done.warnings)


def report(assignment: OneAssignment, section: OneSection = None) -> None:
    """Write a page on how the class did, and what to teach again."""
    from autograder.feedback.report import write_report

    say(f"The report is {write_report(this_term(), assignment, section)}. Open it in a browser.")


def export(
    assignment: AnyAssignment = None,
    form: Annotated[Format, typer.Option("--format", case_sensitive=False, help="Who will read it.")] = "csv",
    to: Annotated[Path | None, typer.Option(metavar="FILE", help="[default: a file in outbox/]")] = None,
    provisional: Annotated[
        bool, typer.Option("--provisional", help="Also upload grades that are not final.")
    ] = False,
) -> None:
    """Write grades for a spreadsheet, Moodle or Canvas.

    With --format moodle-xml, write a quiz's questions instead. With --format sources, write each student's
    own code and text to a folder, for a similarity checker.
    """
    from autograder.exports.export import export
    from autograder.marking.copying import write_sources

    if form == "sources":
        if assignment is None:
            raise LinlabError("Name the assignment: `linlab export ASSIGNMENT --format sources`.")
        folder, count = write_sources(this_term(), assignment, to)
        return say(f"Wrote the code and text of {counted(count, 'hand-in')} to {folder}.")
    exported = export(this_term(), assignment, form, to, provisional)
    _warn_of(exported.warnings)
    for path in exported.paths:
        say(f"Wrote {path}.")


def _warn_of(warnings: list[str]) -> None:
    for warning in warnings:
        warn(f"Note: {warning}")
