"""Public rules for `pocket`, whose results depend on the student's generator. Students get this file."""

import numpy as np

from autograder.testing.visible import as_array, as_parts, assert_close, rule

XOR = np.array([[1.0, 0, 0], [1, 0, 1], [1, 1, 0], [1, 1, 1]]), np.array([-1.0, 1, 1, -1])
# An update on either row gives both a positive margin.
APART = np.array([[1.0, 2], [1, -2]]), np.array([1.0, -1])
# The zero vector gets one row wrong, and no line does better.
HOPELESS = np.array([[1.0, -1], [1, 0], [1, 1]]), np.array([1.0, -1, 1])
# The best line gets one row wrong. The chance that 100 fair draws miss it is 3e-15.
ROUNDABOUT = np.array([[1.0, 2], [1, 1], [1, 1], [1, -2]]), np.array([-1.0, 1, -1, -1])
SEEDS = np.random.default_rng(0).integers(2**31, size=40).tolist()


def run(student, Xh, y, *args, **options):
    w, errors = as_parts(student.pocket(Xh, y, *args, **options), "w_best", "errors")
    return as_array(w, Xh.shape[1:], "w_best"), as_array(errors, (None,), "errors")


def share_wrong(Xh, y, w):
    return sum((row @ w < 0) != (label < 0) for row, label in zip(Xh, y, strict=True)) / len(y)


@rule("pocket")
def history_starts_at_zero(student):
    """errors starts with the error rate of the zero vector."""
    _, errors = run(student, *HOPELESS, 0)
    assert len(errors), "errors is empty"
    assert errors[0] < 1, "errors[0] is 1 or more, but the zero vector gets one row of the three wrong"
    assert_close(errors[0], 1 / 3, "errors[0]")


@rule("pocket")
def every_update_is_recorded(student):
    """On rows that no line separates, it makes max_updates updates, and errors has one entry more."""
    for updates in 5, 0:
        _, errors = run(student, *XOR, updates)
        assert len(errors) > 1 or not updates, "errors has no entry for any update"
        assert len(errors) >= updates, "errors lacks several entries"
        assert len(errors) > updates, "errors is one entry short"
        assert len(errors) == updates + 1, "errors has too many entries"
    assert len(run(student, *XOR)[1]) == 1001, "by default it should make 1000 updates"


@rule("pocket")
def pocket_keeps_the_best(student):
    """errors never rises, and its last entry is the error rate of w_best."""
    for seed in range(8):
        for data in HOPELESS, XOR, ROUNDABOUT:
            w, errors = run(student, *data, 3 + seed, seed)
            assert np.all(np.diff(errors) <= 1e-12), "errors rises"
            assert_close(share_wrong(*data, w), errors[-1], "the error rate of w_best")


@rule("pocket")
def run_ends_when_all_margins_are_positive(student):
    """The run goes on while any margin is 0 or less, and ends as soon as none is."""
    _, errors = run(student, *APART, 4)
    assert len(errors) <= 2, "it goes on after the first update, which makes both margins positive"
    _, errors = run(student, np.array([[1.0, 2], [1, 3]]), np.ones(2), 4)
    assert len(errors) > 1, "it makes no update, although every margin is 0 at the start"
    assert len(errors) <= 2, "it goes on after the first update, which makes both margins positive"


@rule("pocket")
def updates_are_on_rows_that_need_them(student):
    """Each update is on a row whose margin is 0 or less."""
    # After an update on one of the equal rows only the last one needs one, and the other way round.
    Xh, y = np.array([[1.0, 0.5], [1, 0.5], [1, 0.5], [1, -0.5]]), np.array([1.0, 1, 1, -1])
    for seed in range(12):
        assert_close(run(student, Xh, y, 2, seed)[0], [0, 1], "w_best")


@rule("pocket")
def row_zero_counts(student):
    """The run goes on while any margin is 0 or less, and ends as soon as none is."""
    # After an update on one of the equal rows, only row 0 needs one.
    Xh, y = np.array([[1.0, -0.5], [1, 0.5], [1, 0.5], [1, 0.5]]), np.array([-1.0, 1, 1, 1])
    for seed in range(12):
        assert len(run(student, Xh, y, 4, seed)[1]) > 2, "it stops while the margin of row 0 is negative"


@rule("pocket")
def any_row_can_be_drawn(student):
    """The row is drawn at random, so that over many seeds each row is the first."""
    firsts = {run(student, *APART, 2, seed)[0][0] for seed in SEEDS}
    assert len(firsts) > 1, "40 seeds all gave the same first update"


@rule("pocket")
def seed_decides_the_run(student):
    """One seed always gives the same run, and the default seed is 0."""
    for updates in 3, 6, 9, 12:
        runs = [np.append(*run(student, *ROUNDABOUT, updates, *seed)) for seed in ([0], [], [0], [0])]
        assert all(np.array_equal(runs[0], other) for other in runs), "seed 0 gave two different runs"


@rule("pocket")
def long_runs_find_the_best_line(student):
    """Each step starts from the last weights and makes a new draw, so a long run finds the best line."""
    for seed in 0, 1:
        assert run(student, *ROUNDABOUT, 100, seed)[1].min() < 0.26, "the error rate never falls to 0.25"


# The rest ask little that is new. Which of them fail tells the mistakes apart.
@rule("pocket")
def first_update_can_lose(student):
    """The first update enters the pocket only if it is no worse than the zero vector."""
    for seed in SEEDS:
        assert np.all(np.diff(run(student, *HOPELESS, 1, seed)[1][:2]) <= 1e-12), "errors rises"


@rule("pocket")
def later_updates_can_lose(student):
    """A later update enters the pocket only if it is no worse than the pocket."""
    for seed in SEEDS[:8]:
        assert np.all(np.diff(run(student, *ROUNDABOUT, 30, seed)[1][1:]) <= 1e-12), "errors rises"


@rule("pocket")
def best_weights_are_returned(student):
    """The error rate of w_best is the least of the run."""
    for seed in SEEDS[:20]:
        for data in HOPELESS, ROUNDABOUT:
            w, errors = run(student, *data, 2 + seed % 5, seed)
            assert share_wrong(*data, w) <= errors.min(initial=1) + 1e-6, "an earlier vector beats w_best"


@rule("pocket")
def three_rows_give_a_choice(student):
    """The row is drawn at random, so that over many seeds each row is the first."""
    Xh, y = np.array([[1.0, 2], [1, -2], [1, 3]]), np.array([1.0, -1, 1])
    firsts = {tuple(run(student, Xh, y, 2, seed)[0]) for seed in SEEDS}
    assert len(firsts) > 1, "40 seeds all gave the same first update"
