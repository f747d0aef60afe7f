"""The simulated class: who they are, and what each hands in. None of them exists."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

from autograder.course.master import Master
from autograder.demo.notebooks import fill_in
from autograder.demo.written import written_answers
from autograder.kinds.protocol import Answers

FIRST_NAMES = (
    "Ana",
    "Bruno",
    "Chiara",
    "Davi",
    "Emeka",
    "Farah",
    "Goran",
    "Hana",
    "Inês",
    "Jun",
    "Kofi",
    "Lena",
    "Mateo",
)
LAST_NAMES = ("Souza", "Okafor", "Lindqvist", "Tanaka", "Haddad", "Novak", "Pereira")

MODEL = "the model solution"
STYLES = "right, in other styles"
SLIP = "one mistake"
SLIPS = "several mistakes"
BLANK = "a blank notebook"
ENDLESS = "an endless loop"
RENAMED = "right, in a renamed file"
CUT = "a file cut short"
ABSENT = "nothing"
PAIR = "right, in a pair"
FIRST_OF_CLASS = (MODEL, SLIPS, PAIR, BLANK, ENDLESS, SLIP, PAIR, RENAMED, SLIPS, CUT, SLIP, ABSENT)


@dataclass(frozen=True)
class Person:
    id: str
    first_name: str
    last_name: str
    hands_in: str
    file: str
    notebook: str


def simulate_class(master: Master, answers: dict[str, Answers], size: int) -> Iterator[Person]:
    pair = [number for number, kind in enumerate(FIRST_OF_CLASS[:size]) if kind == PAIR]
    for number in range(size):
        authors = pair if number in pair else [number]  # each of a pair hands in their work, and names both
        rng = random.Random(authors[0])
        kind = FIRST_OF_CLASS[number] if number < len(FIRST_OF_CLASS) else rng.choice([STYLES, SLIP, SLIPS])
        first, last = FIRST_NAMES[number % len(FIRST_NAMES)], LAST_NAMES[number % len(LAST_NAMES)]
        written = written_answers(master, random.Random(_id(authors[0])))
        cells = {} if kind == BLANK else _choose(kind, answers, rng) | written
        notebook = fill_in(master, cells, f"{first} {last}", ", ".join(map(_id, authors)))
        file = f"Copy of {master.name} (1).ipynb" if kind == RENAMED else f"{master.name}.ipynb"
        yield Person(
            _id(number), first, last, kind, file, notebook[: len(notebook) // 2] if kind == CUT else notebook
        )


def _id(number: int) -> str:
    return f"{26001 + number:07d}"


def _choose(kind: str, answers: dict[str, Answers], rng: random.Random) -> dict[str, str]:
    chosen = {name: own.right[0] if kind == MODEL else rng.choice(own.right) for name, own in answers.items()}
    names = list(answers)
    for name in rng.sample(names, {SLIP: 1, SLIPS: len(names) // 3 + 1}.get(kind, 0)):
        # Catalogues start with the commonest mistakes, and a real class repeats those.
        wrong = answers[name].wrong
        chosen[name] = rng.choices(wrong, [1 / rank**2 for rank in range(1, len(wrong) + 1)])[0]
    if kind == ENDLESS:
        chosen[names[-1]] = answers[names[-1]].endless
    return chosen
