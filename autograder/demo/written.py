"""Simulated written answers, so that a simulated class has something to mark."""

import random
import re

from autograder.course.master import Master
from autograder.course.rubric import split_rubric

OPENINGS = ("", "I ran the cells above.", "I am not sure about this one.", "In short:", "As I understand it:")
GUESSES = (
    "I think that it comes down to the data that we trained on.",
    "The rest is probably a rounding error.",
    "With more rows, the result would be different.",
    "I did not have time for the second part.",
)


def written_answers(master: Master, rng: random.Random) -> dict[str, str]:
    """Each has some sentences of the model answer, and perhaps a guess."""
    answers = {}
    for cell in master.having("written"):
        sentences = re.split(r"(?<=\.) (?=[A-Z])", " ".join(split_rubric(cell.solution)[0].split()))
        kept = [sentence for sentence in sentences if rng.random() < 0.5]
        guesses = rng.sample(GUESSES, rng.randint(0 if kept else 1, 1))
        answers[cell.name] = " ".join([rng.choice(OPENINGS), *kept, *guesses]).strip()
        if "language" in master.notebook["metadata"]["linlab"]:  # the openings and the guesses are English
            answers[cell.name] = " ".join(kept or sentences[:1])
    return answers
