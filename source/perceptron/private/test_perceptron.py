"""Hidden tests. Where a tie matters the data are multiples of 1/4, so that every score is exact."""

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from autograder.testing import (
    as_array,
    as_flag,
    as_number,
    as_parts,
    assert_close,
    exercise,
    generators,
    side_condition,
)

XOR = np.array([[1, 0, 0], [1, 0, 1], [1, 1, 0], [1, 1, 1]]), np.array([-1, 1, 1, -1])
# After one update, on either row, the other row's margin is exactly 2⁻⁴²: tiny, but positive.
NARROW = np.array([[1, 1], [1, 2.0**-42 - 1]]), np.array([1, 1])
# A walk that repeats one draw circles here without meeting the best line, which gets one row wrong.
# With fresh uniform draws, the chance that 100 updates miss it is 3e-15.
ROUNDABOUT = np.array([[1, 2], [1, 1], [1, 1], [1, -2]]), np.array([-1, 1, -1, -1])
RATES = st.sampled_from([0.5, 0.25, 2, 0.1, 1.0, 3.5, 0])
SEEDS = st.integers(0, 999)
few = settings(max_examples=10)


def labels_of(scores):
    return np.where(scores >= 0, 1, -1)


def error_of(Xh, y, w):
    return np.mean(labels_of(Xh @ w) != y)


def bound_of(Xh, y, u):
    return (Xh**2).sum(axis=1).max() * (u @ u) / (y * (Xh @ u)).min() ** 2


def design(X):
    return np.insert(X, 0, 1, axis=1)


@st.composite
def features(draw, rows=(1, 7)):
    """Uncentred columns of mixed scale; one time in four, ints."""
    rng, n, d = draw(generators()), draw(st.integers(*rows)), draw(st.integers(1, 4))
    if rng.random() < 0.25:
        return rng.integers(-9, 10, (n, d))
    return np.round(rng.normal(0.5, 1, (n, d)) * rng.choice([0.5, 1, 10], d), 2)


@st.composite
def general(draw):
    """No score is near zero."""
    rng, Xh = draw(generators()), design(draw(features()))
    while np.abs(Xh @ (w := np.round(rng.normal(0, 1, Xh.shape[1]) * rng.choice([0.1, 3]), 2))).min() < 1e-3:
        pass
    return Xh, rng.choice([-1, 1], len(Xh)).astype(rng.choice(["int64", "float64"])), w


@st.composite
def tied(draw):
    """The first row lies exactly on the boundary, and others may."""
    rng, n, d = draw(generators()), draw(st.integers(2, 7)), draw(st.integers(1, 3))
    Xh, w = design(rng.integers(-2, 3, (n, d))), rng.integers(-2, 3, d + 1)
    w[0] -= Xh[0] @ w
    return Xh, rng.choice([-1, 1], n), w if rng.random() < 0.5 else w / 4


@st.composite
def separable(draw, rows=(2, 9)):
    """Both classes, and a planted separator whose bound is at most 150."""
    rng, n, d = draw(generators()), draw(st.integers(*rows)), draw(st.integers(1, 3))
    while True:
        Xh, u = design(rng.integers(-3, 5, (4 * n, d))), rng.integers(-3, 4, d + 1)
        if rng.random() < 0.6:
            Xh = design(Xh[:, 1:] * rng.choice([0.25, 0.5, 1], d))
        Xh = Xh[np.abs(Xh @ u) > 0.3 * np.linalg.norm(u)][:n]
        y = labels_of(Xh @ u)
        if len(set(y)) == 2 and bound_of(Xh, y, u) <= 150:
            return Xh, y.astype(Xh.dtype), u


@st.composite
def overlapping(draw):
    """One row appears under both labels, so some margin is always <= 0."""
    Xh, y, _ = draw(separable())
    return np.vstack([Xh, Xh[0]]), np.append(y, -y[0])


@st.composite
def noisy(draw):
    """40 rows, half on each side of a line, with 4 labels flipped."""
    rng = draw(generators())
    X, slope = rng.integers(-12, 13, (40, 2)) / 8, rng.normal(size=2)
    u = np.append(-np.median(X @ slope), slope)
    y = labels_of(design(X) @ u)
    y[:4] *= -1
    return design(X), y, u


@exercise("add_intercept")
@given(features())
@example(np.array([[2.5]]))
@example(np.array([[1, 3], [1, 5]]))
def test_ones_come_before_the_features(student, X):
    """The first column is ones, and the others are those of X."""
    assert_close(student.add_intercept(X), design(X))


@exercise("predict", weight=2)
@given(general())
def test_label_is_the_sign_of_the_score(student, problem):
    """A positive score gives +1, and a negative one -1."""
    Xh, _, w = problem
    assert_close(student.predict(Xh, w), labels_of(Xh @ w))


@exercise("predict")
@given(tied())
def test_boundary_is_positive(student, problem):
    """A score of exactly 0 gives +1."""
    Xh, _, w = problem
    assert_close(student.predict(Xh, w), labels_of(Xh @ w))


@exercise("predict")
@given(general(), st.sampled_from([2.0**-60, 2.0**-20, 2.0**30]))
@example((np.array([[1, 2], [1, -3]]), None, np.array([1, 1])), 2.0**-60)
def test_scaling_changes_no_label(student, problem, c):
    """Multiplying w by a positive number changes no label."""
    Xh, _, w = problem
    assert_close(student.predict(Xh, c * w), labels_of(Xh @ w))


@exercise("margins")
@given(general() | tied(), st.sampled_from([1, 1 / 3]))
@example((*XOR, np.array([1, -3, 5])), 2.0**-42)
def test_margin_is_label_times_score(student, problem, c):
    """Each margin is the row's label times its score."""
    Xh, y, w = problem
    assert_close(student.margins(Xh, y, c * w), c * y * (Xh @ w), atol=c * 1e-12)


@exercise("error_rate", weight=2)
@given(general())
@example((*XOR, np.array([-1, 2, 2]) * 2.0**-60))
def test_error_rate_is_the_fraction_wrong(student, problem):
    """It is the fraction of rows whose prediction differs from the label."""
    assert_close(student.error_rate(*problem), error_of(*problem))


@exercise("error_rate")
@given(tied())
def test_boundary_rows_count_by_their_label(student, problem):
    """A row on the boundary is right if its label is +1, and wrong if it is -1."""
    assert_close(student.error_rate(*problem), error_of(*problem))


@exercise("margin_update", weight=2)
@given(general(), RATES)
@example((*XOR, np.array([3, 1, -1])), 0)
@example((*XOR, np.array([3, 1, -1])), 0.5)
def test_update_raises_the_margin(student, problem, rate):
    """A step along y·x raises a negative margin by exactly rate·|x|²."""
    (x, *_), _, w = problem
    y = -int(np.sign(w @ x))
    moved = as_array(student.margin_update(w, x, y, rate), w.shape)
    assert_close(y * (moved - w) @ x, rate * x @ x, "the rise in the margin", atol=1e-9)
    assert_close(moved, w + rate * y * x)


@exercise("margin_update")
@given(tied(), RATES)
@example((*XOR, np.array([0, 1, -1])), 0.5)
def test_zero_margin_moves(student, problem, rate):
    """A margin of exactly 0 causes an update, whatever the label."""
    (x, *_), (y, *_), w = problem
    assert_close(student.margin_update(w, x, int(y), rate=rate), w + rate * y * x)


@exercise("margin_update")
@few
@given(general())
def test_default_rate(student, problem):
    """The rate is 1 unless another is given."""
    (x, *_), _, w = problem
    y = -float(np.sign(w @ x))
    assert_close(student.margin_update(w, x, y), w + y * x)


@side_condition("margin_update")
@given(general(), st.sampled_from([1.0, 2.0**-40]))
@example((*XOR, np.array([3, 1, -1])), 2.0**-60)
def test_positive_margin_stays(student, problem, c):
    """A positive margin, however small, leaves the weights as they are."""
    (x, *_), _, w = problem
    assert_close(student.margin_update(c * w, x, int(np.sign(w @ x)), 0.5), c * w)


def trained(student, Xh, y, **options):
    w, updates, converged = as_parts(student.perceptron(Xh, y, **options), "w", "updates", "converged")
    return as_array(w, Xh.shape[1:], "w"), as_number(updates, "updates"), as_flag(converged, "converged")


def epochs_of(Xh, y, most):
    """The weights and the count of updates at the start and after each epoch, up to the first clean one."""
    states = [(np.zeros(Xh.shape[1]), 0)]
    while len(states) <= most and (len(states) < 2 or states[-1][1] > states[-2][1]):
        w, count = states[-1]
        for step in y[:, None] * Xh:
            if w @ step <= 0:
                w, count = w + step, count + 1
        states.append((w, count))
    return states


def assert_same_run(student, Xh, y, max_epochs):
    states = epochs_of(Xh, y, max_epochs)
    w, updates, converged = trained(student, Xh, y, max_epochs=max_epochs)
    assert_close(w, states[-1][0], "w")
    assert_close(updates, states[-1][1], "updates")
    clean = len(states) > 1 and states[-1][1] == states[-2][1]
    assert converged == clean, f"converged is {converged}, but {'an' if clean else 'no'} epoch made no update"


@exercise("perceptron", weight=2)
@given(separable())
def test_separable_data_are_separated_within_the_bound(student, problem):
    """On separable data all margins end positive, within (R/γ)² updates."""
    Xh, y, u = problem
    w, updates, converged = trained(student, Xh, y)
    assert (y * (Xh @ w)).min() > 0, f"the least margin is {(y * (Xh @ w)).min():g}"
    assert 1 <= updates <= bound_of(Xh, y, u), (
        f"updates is {updates:g}; the bound is {bound_of(Xh, y, u):.4g}"
    )
    assert converged, "converged is False"


@exercise("perceptron", weight=2)
@given(overlapping(), st.integers(0, 4))
@example(XOR, 0)
@example(NARROW, 3)
def test_rows_are_visited_in_order(student, problem, max_epochs):
    """The weights and the count are those of max_epochs passes from zero, over the rows in order."""
    assert_same_run(student, *problem, max_epochs)


@exercise("perceptron")
@few
@given(separable())
@example((np.array([[1, 0], [1, 1]]), np.array([1, -1]), None))  # no error after epoch 1, but a 0 margin
def test_convergence_needs_a_clean_epoch(student, problem):
    """converged is True only if an epoch without any update was really run."""
    Xh, y, _ = problem
    needed = len(epochs_of(Xh, y, 1000)) - 1
    assert_same_run(student, Xh, y, needed - 1)
    assert_same_run(student, Xh, y, needed)


@exercise("perceptron")
def test_xor_never_converges(student):
    """On XOR it stops after the default 1000 epochs, and reports False."""
    _, updates, converged = trained(student, *XOR)
    assert not converged, "converged is True"
    assert_close(updates, 4 * 1000, "updates")  # every corner, in every epoch


@exercise("update_bound", weight=2)
@given(separable())
@example((XOR[0], np.array([1, 1, 1, 1]), np.array([2, -1, 3])))
def test_bound_for_a_unit_vector(student, problem):
    """For a vector of norm 1 it is (largest row norm / least margin)²."""
    Xh, y, u = problem
    assert_close(student.update_bound(Xh, y, u / np.linalg.norm(u)), bound_of(Xh, y, u))


@exercise("update_bound")
@given(separable(), st.sampled_from([1, 7, 0.001]))
@example((XOR[0], np.array([-1, 1, 1, 1]), np.array([-1, 3, 4])), 2.0**-30)
def test_bound_ignores_the_norm(student, problem, c):
    """Rescaling u leaves the bound as it is."""
    Xh, y, u = problem
    assert_close(student.update_bound(Xh, y, c * u), bound_of(Xh, y, u))


def pocketed(student, Xh, y, **options):
    w, errors = as_parts(student.pocket(Xh, y, **options), "w_best", "errors")
    w, errors = as_array(w, Xh.shape[1:], "w_best"), as_array(errors, (None,), "errors")
    assert len(errors), "errors is empty"
    return w, errors


def possible_pockets(Xh, y, errors, max_updates):
    """Every vector that a whole run with this history can leave in the pocket, whatever rows it drew."""
    steps, zero = y[:, None] * Xh, (0.0,) * Xh.shape[1]
    states = {(zero, zero)} if np.isclose(errors[0], error_of(Xh, y, zero)) else set()
    for recorded in errors[1:]:
        moves = {(tuple(w + step), kept) for w, kept in states for step in steps[steps @ w <= 0]}
        rates = {w: error_of(Xh, y, w) for pair in moves for w in pair}
        states = {
            (w, best)
            for w, kept in moves
            for best in (w, kept)
            if rates[best] == min(rates[w], rates[kept]) and abs(rates[best] - recorded) < 1e-9
        }
    return {kept for w, kept in states if len(errors) == max_updates + 1 or (steps @ w).min() > 0}


@exercise("pocket", weight=2)
@given(overlapping(), st.integers(0, 12), SEEDS)
def test_history_never_rises_and_ends_at_the_pocket(student, problem, max_updates, seed):
    """errors starts at the zero vector's error rate, never rises, and ends at that of w_best."""
    Xh, y = problem
    w, errors = pocketed(student, Xh, y, max_updates=max_updates, seed=seed)
    assert_close(errors[0], np.mean(y < 0), "errors[0]")
    assert (np.diff(errors) <= 1e-12).all(), f"errors rises after entry {np.argmax(np.diff(errors) > 1e-12)}"
    assert_close(error_of(Xh, y, w), errors[-1], "the error rate of w_best")


@exercise("pocket", weight=2)
@given(tied(), st.integers(0, 4), SEEDS)
@example((np.array([[1, 2], [1, -1]]), np.array([1, 1]), None), 4, 0)
@example((np.array([[1, 1], [1, -1]]), np.array([1, -1]), None), 4, 0)
@example((*XOR, None), 0, 0)
@example((*NARROW, None), 4, 0)
def test_run_follows_the_algorithm(student, problem, max_updates, seed):
    """Each step updates on a row with margin ≤ 0, and it stops early only when there is none."""
    Xh, y, _ = problem
    w, errors = pocketed(student, Xh, y, max_updates=max_updates, seed=seed)
    assert len(errors) <= max_updates + 1, f"errors has {len(errors)} entries, for {max_updates} updates"
    pockets = possible_pockets(Xh, y, errors, max_updates)
    assert pockets, "no choice of rows gives a whole run with these errors"
    assert tuple(w) in pockets, "no run with these errors ends with this w_best"


@exercise("pocket")
@few
@given(separable(), SEEDS)
def test_separable_data_reach_zero(student, problem, seed):
    """On separable data the error reaches 0, and the run ends within (R/γ)² updates."""
    Xh, y, u = problem
    w, errors = pocketed(student, Xh, y, max_updates=200, seed=seed)
    assert_close([errors[-1], error_of(Xh, y, w)], [0, 0], "[errors[-1], the error rate of w_best]")
    assert len(errors) - 1 <= bound_of(Xh, y, u) + 1e-9, f"it went on for {len(errors) - 1} updates"


@exercise("pocket")
@settings(max_examples=3)
@given(noisy(), SEEDS)
def test_noisy_data_come_close_to_the_planted_line(student, problem, seed):
    """With 4 of 40 labels flipped, 200 updates come within 0.2 of the true line's error rate."""
    Xh, y, u = problem
    w, errors = pocketed(student, Xh, y, max_updates=200, seed=seed)
    assert error_of(Xh, y, w) <= error_of(Xh, y, u) + 0.2 + 1e-9, (
        f"w_best gets {error_of(Xh, y, w):.0%} wrong"
    )
    assert_close(error_of(Xh, y, w), errors[-1], "the error rate of w_best")


@exercise("pocket")
@settings(max_examples=2)
@given(noisy())
def test_seed_decides_the_run(student, problem):
    """One seed always gives the same run, and other seeds give other runs."""
    Xh, y, _ = problem
    runs = [tuple(np.append(*pocketed(student, Xh, y, max_updates=12, seed=seed))) for seed in range(6)]
    again = tuple(np.append(*pocketed(student, Xh, y, max_updates=12)))
    assert again == runs[0], "a second call with seed 0, the default, gave another result"
    assert len(set(runs)) > 1, "six different seeds gave the same result"


@side_condition("pocket", weight=0.5)
def test_any_candidate_can_be_drawn(student):
    """Any row with margin ≤ 0 can be drawn, even one that is predicted rightly."""
    # An update on either row ends the run, and shows in w_best. A fair draw fails once in 500 million.
    Xh, y = np.array([[1, 2], [1, -2]]), np.array([1, -1])
    unseen = {tuple(step): row for row, step in enumerate(y[:, None] * Xh)}
    # Far apart, as a simple generator's first draw barely moves between neighbouring seeds.
    for seed in np.random.default_rng(0).integers(2**31, size=30).tolist():
        unseen.pop(tuple(pocketed(student, Xh, y, max_updates=1, seed=seed)[0]), None)
        if not unseen:
            return
    raise AssertionError(f"with 30 seeds, the first update is never on row {min(unseen.values())}")


@exercise("pocket")
def test_inseparable_rows_use_every_update(student):
    """On four inseparable rows it makes all updates (1000 by default), and fresh draws get three right."""
    w, errors = pocketed(student, *XOR)
    assert_close(len(errors), 1001, "the length of errors")
    assert_close(error_of(*XOR, w), 0.25, "the error rate of w_best")
    for seed in (0, 1):
        _, errors = pocketed(student, *ROUNDABOUT, max_updates=100, seed=seed)
        assert errors.min() < 0.25 + 1e-9, (
            f"the error never falls below {errors.min():g}. Is each row drawn anew, from one generator?"
        )
