"""Counting a class's results in one pass, keeping only what the report shows."""

from collections import Counter
from dataclasses import dataclass, field

from autograder.core.result import ExerciseResult, NamedMistake
from autograder.course.rubric import RubricItem
from autograder.gradebook.standing import Standing, Student


@dataclass
class Group:
    """Students who went wrong in the same way on one exercise."""

    example: ExerciseResult  # the first student's
    mistake: NamedMistake | None
    students: list[Student] = field(default_factory=list)
    lost: float = 0.0


@dataclass
class ExerciseTally:
    max_points: float
    points: list[float] = field(default_factory=list)
    # These points and the rest of the automatic score, of each hand-in that is not wholly blank.
    against_rest: list[tuple[float, float]] = field(default_factory=list)
    outcomes: Counter[str] = field(default_factory=Counter)
    tested: int = 0  # answers whose properties could be tried
    failures: Counter[str] = field(default_factory=Counter)  # by property, in the order of the tests
    answers: Counter[tuple[str, ...]] = field(default_factory=Counter)  # to a quiz question

    def add(self, exercise: ExerciseResult, total: float | None) -> None:
        self.points.append(exercise.points)
        if total is not None:
            self.against_rest.append((exercise.points, round(total - exercise.points, 4)))
        self.outcomes[_outcome(exercise)] += 1
        self.tested += bool(exercise.checks)
        for check in exercise.checks:
            self.failures[str(check.title)] += not check.passed
        if exercise.chosen:
            self.answers[exercise.chosen] += 1


def _outcome(exercise: ExerciseResult) -> str:
    if exercise.status in ("passed", "missing"):
        return exercise.status
    return "partial" if exercise.points > 0 else "failed"


@dataclass
class WrittenTally:
    max_points: float
    marks: list[float] = field(default_factory=list)
    waiting: int = 0
    blank: int = 0
    ticks: Counter[RubricItem] = field(default_factory=Counter)  # in the order of the rubric


@dataclass
class Tally:
    max_points: float = 0.0
    states: Counter[str] = field(default_factory=Counter)
    teams: int = 0  # among the scores
    scores: list[float] = field(default_factory=list)  # before any penalty
    exercises: dict[str, ExerciseTally] = field(default_factory=dict)
    written: dict[str, WrittenTally] = field(default_factory=dict)
    groups: dict[tuple[str, ...], Group] = field(default_factory=dict)

    def add(self, standing: Standing) -> None:
        self.states[standing.state] += 1
        self.max_points = standing.max_points
        if standing.result is None or standing.earned is None:
            return
        self.scores.append(standing.earned)
        self.teams += bool(standing.team)
        names = " & ".join(student.name for student in [standing.student, *standing.partners])
        is_blank = all(exercise.status == "missing" for exercise in standing.result.exercises)
        total = None if is_blank else standing.result.points
        for exercise in standing.result.exercises:
            self.exercises.setdefault(exercise.name, ExerciseTally(exercise.max_points)).add(exercise, total)
            self._group(exercise, Student(standing.student.id, names))
        automatic = {exercise.name for exercise in standing.result.exercises}
        for name, mark in standing.marks.items():
            if name not in automatic:
                tally = self.written.setdefault(name, WrittenTally(mark.max_points))
                if mark.pending:
                    tally.waiting += 1
                elif mark.manual is None:
                    tally.blank += 1
                else:
                    tally.marks.append(mark.points)
                    tally.ticks.update({item: int(item in mark.ticked) for item in mark.rubric})

    def _group(self, exercise: ExerciseResult, student: Student) -> None:
        if exercise.status in ("passed", "missing") or not (exercise.mistake or exercise.behaviour):
            return
        # A general diagnosis has one name for several mistakes, such as the factors 2 and N.
        ways = {(mistake.name, str(mistake.hint)): mistake for mistake in exercise.named}
        for way in ways or [("", exercise.behaviour)]:
            group = self.groups.setdefault((exercise.name, *way), Group(exercise, ways.get(way)))
            group.students.append(student)
            group.lost += exercise.max_points - exercise.points

    def mistakes(self) -> list[Group]:
        return _largest_first([group for group in self.groups.values() if group.mistake])

    def unrecognised(self) -> list[Group]:
        return _largest_first([g for g in self.groups.values() if not g.mistake and g.students[1:]])


def _largest_first(groups: list[Group]) -> list[Group]:
    return sorted(groups, key=lambda group: (-len(group.students), -group.lost, group.example.name))
