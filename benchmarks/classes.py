"""A class of distinct submissions, every second one with mistakes."""

import random
import zipfile
from pathlib import Path

from autograder.authoring.init import create_course
from autograder.course.layout import Course
from autograder.course.master import load_master
from autograder.demo.notebooks import fill_in
from autograder.kinds.open import open_assignment

Submissions = dict[str, dict[str, str]]  # by student, then by exercise
SEED = "benchmark"


def make_class(root: Path, assignment: str, size: int) -> tuple[Course, Submissions]:
    """A new course, with the class in roster.csv and its notebooks in download.zip."""
    course = create_course(root, [assignment], SEED)
    master, rng = load_master(course, assignment), random.Random(SEED)
    known = open_assignment(course, master.name).sample_answers()
    submissions: Submissions = {}
    seen = set()
    while len(submissions) < size:
        answers = {name: rng.choice(own.right) for name, own in known.items()}
        for name in rng.sample(list(known), rng.randint(1, 2) * (len(submissions) % 2)):
            # Tests in cells cannot enforce a ban, so breaking one would not be a like comparison.
            banned = [f"{ban.rpartition('.')[2]}(" for ban in master.exercises[name].bans]
            answers[name] = rng.choice([a for a in known[name].wrong if not any(b in a for b in banned)])
        if (key := tuple(answers.values())) not in seen:
            seen.add(key)
            submissions[f"s{len(submissions):05d}"] = answers
    (root / "roster.csv").write_text("id,name\n" + "".join(f"{s},Student {s}\n" for s in submissions))
    with zipfile.ZipFile(root / "download.zip", "w") as download:
        for student, answers in submissions.items():
            download.writestr(f"{student}/{assignment}.ipynb", fill_in(master, answers, student_id=student))
    return course, submissions
