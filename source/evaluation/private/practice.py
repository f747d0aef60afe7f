"""Public rules for `stratified_split`, whose results depend on the generator. Students get this file."""

import numpy as np

from autograder.testing.visible import as_array, as_parts, rule

LABELS = np.tile([0, 1, 0], 8)
RARE = np.array([0, 0, 1, 0, 0, 0, 0, 0, 0])


def split(student, y, *args):
    train, test = as_parts(student.stratified_split(y, *args), "train", "test")
    return as_array(train, (None,), "train"), as_array(test, (None,), "test")


def count_in(rows, y, label):
    return sum(y[int(row)] == label for row in rows if 0 <= row < len(y))


@rule("stratified_split")
def indices_are_ints(student):
    """train and test hold ints, also for labels that are floats, and when a class gives no row."""
    for y, fraction in (LABELS.astype(float), 0.31), (RARE, 0.125):
        for part in map(np.asarray, as_parts(student.stratified_split(y, fraction), "train", "test")):
            assert part.dtype.kind != "b", "the result holds True and False"
            assert not part.size or part.dtype.kind in "iu", "the result does not hold ints"


@rule("stratified_split")
def each_row_is_in_one_set(student):
    """Each row number is in train or in test, and only once."""
    for seed in range(6):
        train, test = split(student, LABELS, 0.47, seed)
        rows = np.append(train, test)
        assert rows.max() > 1, "the result holds only 0 and 1"
        assert len(set(test)) == len(test), "a row is twice in test"
        assert rows.max() > 15, "no row number is above 15, although there are 24 rows"
        assert not set(train) & set(test), "a row is in both sets"
        assert sorted(rows) == list(range(24)), "a row is missing, or is twice in train"


@rule("stratified_split")
def each_class_gives_its_share(student):
    """For each class, the count in test is less than 1 away from its size times test_fraction."""
    # One demand at a time, over all the seeds, so that the line that fails does not depend on the generator.
    tests = [split(student, LABELS, 0.31, seed)[1] for seed in range(16)]
    assert max(map(len, tests)) < 12, "test has half of the rows or more"
    for test in tests:
        assert count_in(test, LABELS, 0) in (4, 5), "test should have 4 or 5 of the 16 rows of class 0"
    for test in tests:
        assert count_in(test, LABELS, 1) in (2, 3), "test should have 2 or 3 of the 8 rows of class 1"


@rule("stratified_split")
def whole_and_tiny_shares(student):
    """The counts are right also when a class's share is a whole number, or less than 1."""
    tests = [split(student, LABELS, 0.25, seed)[1] for seed in range(16)]
    for test in tests:
        assert len(test) == 6, "test should have 4 zeros and 2 ones"
    for test in tests:
        assert count_in(test, LABELS, 1) == 2, "test should have 4 zeros and 2 ones"
    y = np.array([0, 0, 1, 0, 1, 0, 0, 1, 0, 0, 0])
    assert count_in(split(student, y, 0.125)[1], y, 1) <= 1, "test should have at most 1 row of class 1"


@rule("stratified_split")
def seed_decides_the_split(student):
    """One seed always gives the same split, the default seed is 0, and other seeds give other splits."""
    tests = [frozenset(split(student, LABELS, 0.5, seed)[1]) for seed in range(12)]
    assert set(split(student, LABELS, 0.5, 1)[1]) == tests[1], "a second call with seed 1 gave another split"
    assert set(split(student, LABELS, 0.5)[1]) == tests[0], (
        "the default seed and seed 0 gave different splits"
    )
    is_block = tests[0] in (set(range(12)), set(range(12, 24)))
    assert len(set(tests)) > 1 or not is_block, "test is always one block of rows"
    assert len(set(tests)) > 1, "12 different seeds gave the same split"
