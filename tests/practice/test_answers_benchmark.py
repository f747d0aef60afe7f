"""The tool that measures the notebook's check and the grader on labelled answers."""

import subprocess
import sys

import pytest
from support import CHECKOUT

# The last two are labelled falsely, so that each side of a bar is counted.
ANSWERS = """Text before the first answer is ignored.
### right perceptron: a list
def predict(Xh, w):
    return [1 if score >= 0 else -1 for score in Xh @ w]
### slip perceptron: a score of 0 gives -1
def predict(Xh, w):
    return np.where(Xh @ w > 0, 1, -1)
### right perceptron: all ones
def predict(Xh, w):
    return np.ones(len(Xh))
### pair perceptron: no fault
def predict(Xh, w):
    return np.where(Xh @ w < 0, -1, 1)
"""


def measure(folder, text):
    (path := folder / "answers.txt").write_text(text)
    command = [sys.executable, "-m", "benchmarks.answers", path]
    return subprocess.run(command, cwd=CHECKOUT.root, capture_output=True, text=True)


@pytest.mark.slow
def test_each_bar_is_counted_and_only_the_misses_are_listed(tmp_path):
    misses, bars = measure(tmp_path, ANSWERS).stdout.split("\n\n")
    assert [line.rpartition("| ")[2] for line in misses.splitlines()] == ["all ones", "no fault"]
    assert dict(line.split(": ") for line in bars.splitlines()) == {
        "Right answers that the notebook's check alarms": "1 of 2 (50%)",
        "Wrong answers that it lets pass": "1 of 2 (50%)",
        "Wrong answers that it gives a catalogue hint": "1 of 2 (50%)",
        "  or a general one": "1 of 2 (50%)",
        "Answers with two mistakes that the grader names": "0 of 1 (0%)",
        "  with two names": "0 of 1 (0%)",
        "Slips that keep 40% or more": "1 of 1 (100%)",
        "Right answers marked down": "1 of 2 (50%)",
        "Wrong answers at full marks": "1 of 2 (50%)",
    }


@pytest.mark.slow
def test_an_unknown_label_is_refused(tmp_path):
    assert "good is none of right" in measure(tmp_path, "### good perceptron: x\n").stderr
