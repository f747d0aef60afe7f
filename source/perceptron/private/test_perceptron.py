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
    assert_same_for_ints,
    edge,
    exercise,
    generators,
    says,
    side_condition,
)

XOR = np.array([[1.0, 0, 0], [1, 0, 1], [1, 1, 0], [1, 1, 1]]), np.array([-1.0, 1, 1, -1])
# After one update, on either row, the other row's margin is exactly 2⁻⁴²: tiny, but positive.
NARROW = np.array([[1, 1], [1, 2.0**-42 - 1]]), np.array([1.0, 1])
# A walk that repeats one draw circles here without meeting the best line, which gets one row wrong.
# With fresh uniform draws, the chance that 100 updates miss it is 3e-15.
ROUNDABOUT = np.array([[1.0, 2], [1, 1], [1, 1], [1, -2]]), np.array([-1.0, 1, -1, -1])
# The labels that a margin of 0 updates on: both, or only one when predictions are tested instead.
TIE_RULES = (-1, 1), (-1,), (1,)
RATES = st.sampled_from([0.5, 0.25, 2, 0.1, 3.5])
SEEDS = st.integers(0, 999)
some = settings(max_examples=16)
few = settings(max_examples=10)
very_few = settings(max_examples=4)


def labels_of(scores):
    return np.where(scores >= 0, 1.0, -1.0)


def error_of(Xh, y, w):
    return np.mean(labels_of(Xh @ w) != y)


def bound_of(Xh, y, u):
    return (Xh**2).sum(axis=1).max() * (u @ u) / (y * (Xh @ u)).min() ** 2


def design(X):
    return np.insert(np.asarray(X, dtype=float), 0, 1, axis=1)


def as_ints(arrays):
    return [np.rint(array).astype(int) for array in arrays]


def epochs_of(Xh, y, most, tie_rule=TIE_RULES[0]):
    """The weights and the count of updates at the start and after each epoch, up to the first clean one."""
    states, rows = [(np.zeros(Xh.shape[1]), 0)], list(y[:, None] * Xh)
    while len(states) <= most and (len(states) < 2 or states[-1][1] > states[-2][1]):
        w, count = states[-1]
        for step in rows:
            if (margin := w @ step) < 0 or (margin == 0 and step[0] in tie_rule):
                w, count = w + step, count + 1
        states.append((w, count))
    return states


@st.composite
def features(draw):
    """Uncentred columns of mixed scale. None is a column of ones."""
    rng, n, d = draw(generators()), draw(st.integers(1, 7)), draw(st.integers(1, 4))
    X = np.round(rng.normal(0.5, 1, (n, d)) * rng.choice([0.5, 1, 10], d), 1)
    return X + (X == 1).all(axis=0)


@st.composite
def general(draw):
    """No score is near zero."""
    rng, Xh = draw(generators()), design(draw(features()))
    while np.abs(Xh @ (w := np.round(rng.normal(0, 1, Xh.shape[1]) * rng.choice([0.2, 3]), 1))).min() < 1e-3:
        pass
    return Xh, rng.choice([-1.0, 1.0], len(Xh)), w


@st.composite
def tied(draw):
    """The first row lies exactly on the boundary, and others may."""
    rng, n, d = draw(generators()), draw(st.integers(2, 7)), draw(st.integers(1, 3))
    Xh, w = design(rng.integers(-2, 3, (n, d))), rng.integers(-2, 3, d + 1) / rng.choice([1, 4])
    w[0] -= Xh[0] @ w
    return Xh, rng.choice([-1.0, 1.0], n), w


@st.composite
def separable(draw, ties=False):
    """Both classes, and a separator whose bound is at most 150. Without `ties`, no epoch ends on one."""
    rng, n, d = draw(generators()), draw(st.integers(2, 9)), draw(st.integers(1, 3))
    while True:
        Xh = design(rng.integers(-3, 5, (4 * n, d)) * (1 if ties else rng.choice([0.25, 0.5, 1], d)))
        u = rng.integers(-3, 4, d + 1).astype(float)
        Xh = Xh[np.abs(Xh @ u) > 0.3 * np.linalg.norm(u)][:n]
        y = labels_of(Xh @ u)
        if len(set(y)) == 2 and bound_of(Xh, y, u) <= 150:
            ends = (w for rule in TIE_RULES for w, _ in epochs_of(Xh, y, 1000, rule)[1:])
            if ties or all((Xh @ w).all() for w in ends):
                return Xh, y, u


@st.composite
def inseparable(draw):
    """One feature, along which the label changes at least twice."""
    rng, n = draw(generators()), draw(st.integers(3, 6))
    x = rng.choice(np.arange(-11, 14, 2), n, replace=False) / 4
    while np.count_nonzero(np.diff((y := rng.choice([-1.0, 1.0], n))[np.argsort(x)])) < 2:
        pass
    return design(x[:, None]), y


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
@some
@given(features())
@example(np.array([[2.5]]))
def test_ones_come_before_the_features(student, X):
    """The first column is ones, and the others are those of X."""
    assert_close(student.add_intercept(X), design(X))


@edge("add_intercept", "corner")
def test_a_constant_feature_is_kept(student):
    """A feature that is all ones or all zeros is kept like any other."""
    for X in np.array([[1.0, 3], [1, 5]]), np.array([[0.0], [0]]):
        assert_close(student.add_intercept(X), design(X))


@edge("add_intercept", "type")
@very_few
@given(features().map(lambda X: X.astype(int)))
def test_design_of_ints(student, X):
    """Ints give the same result as floats."""
    assert_same_for_ints(student.add_intercept, X)


@exercise("predict")
@given(general())
@example((design([[0], [1], [-1]]), None, np.array([0.2, 1])))
def test_label_is_the_sign_of_the_score(student, problem):
    """A positive score gives +1, and a negative one gives -1."""
    Xh, _, w = problem
    assert_close(student.predict(Xh, w), labels_of(Xh @ w))


@edge("predict", "tie")
@some
@given(tied())
def test_boundary_is_positive(student, problem):
    """A score of exactly 0 gives +1."""
    Xh, _, w = problem
    assert_close(student.predict(Xh, w), labels_of(Xh @ w))


@edge("predict", "extreme")
@some
@given(general(), st.sampled_from([2.0**-60, 2.0**-20, 2.0**30]))
@example((design([[2], [-3]]), None, np.array([1, 1])), 2.0**-60)
def test_scaling_changes_no_label(student, problem, c):
    """Multiplying w by a positive number changes no label."""
    Xh, _, w = problem
    assert_close(student.predict(Xh, c * w), labels_of(Xh @ w))


@edge("predict", "type")
def test_predictions_of_ints(student):
    """Ints give the same result as floats."""
    for w in np.array([-1, 1, 2]), np.array([-0.5, 1, 0.25]):
        assert_same_for_ints(student.predict, as_ints(XOR)[0], w)


@exercise("margins")
@few
@given(general())
@example((design([[2], [-1], [3]]), np.array([1.0, 1, -1]), np.array([0.5, 2])))
def test_margin_is_label_times_score(student, problem):
    """Each margin is the row's label times its score."""
    Xh, y, w = problem
    assert_close(student.margins(Xh, y, w), y * (Xh @ w))


@edge("margins", "tie")
@very_few
@given(tied())
def test_boundary_has_no_margin(student, problem):
    """A row on the boundary has a margin of 0."""
    Xh, y, w = problem
    assert_close(student.margins(Xh, y, w), y * (Xh @ w))


@edge("margins", "extreme")
def test_margins_keep_their_digits(student):
    """Margins are not rounded, even when they are tiny."""
    (Xh, y), w = XOR, np.array([1, -3, 5])
    for c in 1 / 3, 2.0**-42:
        assert_close(student.margins(Xh, y, c * w), c * y * (Xh @ w), atol=c * 1e-12)


@edge("margins", "type")
def test_margins_of_ints(student):
    """Ints give the same result as floats."""
    assert_same_for_ints(student.margins, *as_ints(XOR), np.array([1, -3, 5]))
    assert_same_for_ints(student.margins, *as_ints(XOR), np.array([0.5, -3, 5]))


@exercise("error_rate")
@given(general())
def test_error_rate_is_the_fraction_wrong(student, problem):
    """It is the fraction of rows whose prediction differs from the label."""
    assert_close(student.error_rate(*problem), error_of(*problem))


@edge("error_rate", "tie")
@some
@given(tied())
@example((design([[1], [1], [1]]), np.array([1.0, 1, -1]), np.array([-1.0, 1])))
def test_boundary_rows_count_by_their_label(student, problem):
    """A row on the boundary is misclassified if its label is -1, and not if it is +1."""
    assert_close(student.error_rate(*problem), error_of(*problem))


@edge("error_rate", "extreme")
def test_tiny_scores_have_a_sign(student):
    """A negative score gives -1, even when it is tiny."""
    w = np.array([-1, 2, 2]) * 2.0**-60
    assert_close(student.error_rate(*XOR, w), error_of(*XOR, w))


@edge("error_rate", "type")
def test_error_rate_of_ints(student):
    """Ints give the same result as floats."""
    assert_same_for_ints(student.error_rate, *as_ints(XOR), np.array([-1, 1, 2]))


def misclassified(problem):
    """The weights, the first row, and the label that gives it a negative margin."""
    (x, *_), _, w = problem
    return w, x, -int(np.sign(w @ x))


@exercise("margin_update", weight=2)
@some
@given(general().map(misclassified))
def test_update_raises_the_margin(student, row):
    """At a learning rate of 1, a row with a negative margin adds y·x to w."""
    w, x, y = row
    assert_close(student.margin_update(w, x, y, 1.0), w + y * x)


@side_condition("margin_update")
@some
@given(general().map(misclassified))
def test_positive_margin_stays(student, row):
    """A positive margin leaves the weights as they are."""
    w, x, y = row
    assert_close(student.margin_update(w, x, -y, 1.0), w)


@edge("margin_update", "option")
@few
@given(general().map(misclassified), RATES)
def test_rate_scales_the_step(student, row, rate):
    """An update raises the margin by rate·|x|², and rate is 1 unless another is given."""
    w, x, y = row
    assert_close(student.margin_update(w, x, y, rate=rate), w + rate * y * x)
    assert_close(student.margin_update(w, x, float(y)), w + y * x)


@edge("margin_update", "option")
def test_zero_rate_moves_nothing(student):
    """A learning rate of 0 leaves the weights as they are."""
    w = np.array([3.0, 1])
    assert_close(student.margin_update(w, np.array([1.0, 2]), -1, 0), w)


@edge("margin_update", "tie")
@few
@given(tied())
@example((*XOR, np.array([0.0, 1, -1])))
def test_zero_margin_moves(student, problem):
    """A margin of exactly 0 causes an update, for both labels."""
    (x, *_), _, w = problem
    for y in 1, -1:
        assert_close(student.margin_update(w, x, y, 1.0), w + y * x)


@edge("margin_update", "extreme")
@very_few
@given(general().map(misclassified), st.just(2.0**-40))
@example((np.array([3, 1]), np.array([1.0, 2]), -1), 2.0**-60)
def test_tiny_positive_margin_stays(student, row, c):
    """Even a tiny positive margin leaves the weights as they are."""
    w, x, y = row
    assert_close(student.margin_update(c * w, x, -y, 1.0), c * w)


@edge("margin_update", "type")
def test_update_of_ints(student):
    """Ints give the same result as floats."""
    for x in np.array([1, 3]), np.array([1, 2.5]):
        for y in -1, 1:
            assert_same_for_ints(student.margin_update, np.array([3, 1]), x, y, 0.5)


def trained(student, Xh, y, *args, **options):
    """The weights, and the other two parts unread."""
    w, updates, converged = as_parts(student.perceptron(Xh, y, *args, **options), "w", "updates", "converged")
    return as_array(w, Xh.shape[1:], "w"), updates, converged


def nearest_run(Xh, y, max_epochs, w, updates=None):
    """The run that ends with this result under some rule for ties, or else the right run."""
    for rule in TIE_RULES:
        states = epochs_of(Xh, y, max_epochs, rule)
        if np.allclose(w, states[-1][0]) and updates in (None, states[-1][1]):
            return states
    return epochs_of(Xh, y, max_epochs)


def assert_same_run(student, Xh, y, **options):
    w, updates, converged = trained(student, Xh, y, **options)
    states = nearest_run(Xh, y, options.get("max_epochs", 1000), w, as_number(updates, "updates"))
    assert_close(w, states[-1][0], "w")
    assert_close(updates, states[-1][1], "updates")
    clean, converged = len(states) > 1 and states[-1][1] == states[-2][1], as_flag(converged, "converged")
    assert converged or not clean, "converged is False, but an epoch made no update"
    assert clean or not converged, "converged is True, but every epoch made an update"


@exercise("perceptron")
@few
@given(separable())
def test_separable_data_are_separated(student, problem):
    """On separable data, all margins are positive at the end."""
    Xh, y, _ = problem
    w, *_ = trained(student, Xh, y, 1000)
    assert (y * (Xh @ w)).min() > 0, says("the least margin is {found}", found=f"{(y * (Xh @ w)).min():g}")


@exercise("perceptron", weight=2)
@settings(max_examples=12)
@given(separable())
# Here an update spoils a later row that was right when the epoch began.
@example((design([[0, -2], [-1.5, 3], [-3, 2], [1, 0]]), np.array([1.0, 1, -1, 1]), None))
def test_rows_are_visited_in_order(student, problem):
    """It starts at zero, visits the rows in order, and adds y·x for each misclassified row."""
    Xh, y, _ = problem
    w, *_ = trained(student, Xh, y, 1000)
    assert_close(w, nearest_run(Xh, y, 1000, w)[-1][0], "w")


@edge("perceptron", "tie")
@few
@given(separable(ties=True))
@example((design([[1], [-2]]), np.array([1.0, -1]), None))
@example((design([[1], [-2]]), np.array([-1.0, 1]), None))
@example((design([[0], [1]]), np.array([1.0, -1]), None))  # no error after epoch 1, but a 0 margin
def test_zero_margins_are_updated(student, problem):
    """A row with a margin of exactly 0 causes an update, for both labels."""
    Xh, y, _ = problem
    assert_close(trained(student, Xh, y, 1000)[0], epochs_of(Xh, y, 1000)[-1][0], "w")


@edge("perceptron", "extreme")
def test_tiny_margins_are_positive(student):
    """A tiny positive margin causes no update."""
    w, *_ = trained(student, *NARROW, 1000)
    assert_close(w, nearest_run(*NARROW, 1000, w)[-1][0], "w")


@edge("perceptron", "type")
def test_training_on_ints(student):
    """Ints give the same result as floats."""
    Xh, y = np.array([[1, 1], [1, 2], [1, -1]]), np.array([1, 1, -1])
    assert_same_for_ints(student.perceptron, Xh, y, 1000)
    assert_same_for_ints(student.perceptron, design(Xh[:, 1:] / 2), y, 1000)


@edge("perceptron", "stop")
@settings(max_examples=6)
@given(separable())
def test_convergence_needs_a_clean_epoch(student, problem):
    """updates counts every update, and converged is True only after an epoch with no update."""
    Xh, y, _ = problem
    needed = len(epochs_of(Xh, y, 1000)) - 1
    assert_same_run(student, Xh, y, max_epochs=needed - 1)
    assert_same_run(student, Xh, y, max_epochs=needed)


@edge("perceptron", "stop")
@few
@given(inseparable(), st.integers(1, 4))
@example(XOR, 0)
def test_max_epochs_ends_the_run(student, problem, max_epochs):
    """On inseparable data it runs exactly max_epochs epochs."""
    assert_same_run(student, *problem, max_epochs=max_epochs)


@edge("perceptron", "stop")
def test_xor_never_converges(student):
    """On XOR it stops after the default 1000 epochs, and converged is False."""
    _, updates, converged = trained(student, *XOR)
    assert not as_flag(converged, "converged"), "converged is True"
    # Every corner causes an update in every epoch. Another rule for ties saves one or two at the start.
    assert 3997 <= as_number(updates, "updates") <= 4000, says(
        "updates is {updates}, but should be 4000", updates=updates
    )


@exercise("update_bound", weight=2)
@some
@given(separable())
@example((XOR[0], np.ones(4), np.array([2.0, -1, 3])))
def test_bound_for_a_unit_vector(student, problem):
    """For a vector of norm 1 it is (largest row norm / least margin)²."""
    Xh, y, u = problem
    assert_close(student.update_bound(Xh, y, u / np.linalg.norm(u)), bound_of(Xh, y, u))


@exercise("update_bound")
@some
@given(separable(), st.sampled_from([1, 7, 0.5]))
def test_bound_ignores_the_norm(student, problem, c):
    """Rescaling u leaves the bound as it is."""
    Xh, y, u = problem
    assert_close(student.update_bound(Xh, y, c * u), bound_of(Xh, y, u))


@edge("update_bound", "extreme")
def test_bound_for_a_tiny_vector(student):
    """The bound is right for a u with a tiny norm."""
    Xh, y, u = XOR[0], np.array([-1.0, 1, 1, 1]), np.array([-1, 3, 4])
    for c in 0.001, 2.0**-30:
        assert_close(student.update_bound(Xh, y, c * u), bound_of(Xh, y, u))


@edge("update_bound", "type")
def test_bound_of_ints(student):
    """Ints give the same result as floats."""
    assert_same_for_ints(student.update_bound, as_ints(XOR)[0], np.array([-1, 1, 1, 1]), np.array([-2, 5, 6]))


def pocketed(student, Xh, y, *args, **options):
    w, errors = as_parts(student.pocket(Xh, y, *args, **options), "w_best", "errors")
    w, errors = as_array(w, Xh.shape[1:], "w_best"), as_array(errors, (None,), "errors")
    assert len(errors), "errors is empty"
    return w, errors


def possible_pockets(Xh, y, errors, max_updates):
    """Every vector that a whole run with this history can leave in the pocket, whatever rows it drew."""
    steps, zero = y[:, None] * Xh, (0.0,) * Xh.shape[1]
    states = {(zero, zero)} if np.isclose(errors[0], error_of(Xh, y, zero)) else set()
    for recorded in errors[1:]:
        moves = {(tuple(w + step), kept) for w, kept in states for step in steps[steps @ w <= 0]}
        rates = {w: error_of(Xh, y, w) for w in {w for pair in moves for w in pair}}
        states = {
            (w, best)
            for w, kept in moves
            for best in (w, kept)
            if rates[best] == min(rates[w], rates[kept]) and abs(rates[best] - recorded) < 1e-6
        }
    return {kept for w, kept in states if len(errors) > max_updates or (steps @ w).min() > 0}


def assert_possible_history(student, Xh, y, max_updates, seed):
    """The start may be missing, and the run may be one update short or long: another test pins those."""
    _, errors = pocketed(student, Xh, y, max_updates, seed)
    histories = errors[: max_updates + 1], [np.mean(y < 0), *errors[:max_updates]]
    assert any(possible_pockets(Xh, y, history, max_updates - 1) for history in histories), (
        "no choice of rows gives a whole run with these errors"
    )


def assert_whole_run(student, Xh, y, max_updates, seed):
    w, errors = pocketed(student, Xh, y, max_updates=max_updates, seed=seed)
    assert_close(errors[0], np.mean(y < 0), "errors[0]")
    assert len(errors) <= max_updates + 1, says(
        "errors has {count} entries, for {max_updates} updates", count=len(errors), max_updates=max_updates
    )
    pockets = possible_pockets(Xh, y, errors, max_updates)
    assert pockets, "no choice of rows gives a whole run with these errors"
    assert tuple(w) in pockets, "no run with these errors ends with this w_best"


@exercise("pocket")
@settings(max_examples=6)
@given(separable(), SEEDS)
def test_separable_data_reach_zero(student, problem, seed):
    """On separable data, w_best misclassifies no row."""
    Xh, y, _ = problem
    w, _ = pocketed(student, Xh, y, 200, seed)
    # A row on the boundary is left to the test of ties.
    assert w.any() and (y * (Xh @ w)).min() >= 0, says(
        "the error rate of w_best is {found}", found=f"{error_of(Xh, y, w):g}"
    )


@exercise("pocket", weight=2)
@some
@given(inseparable(), st.integers(3, 12), SEEDS)
@example((design([[2], [-2]]), np.array([1.0, -1])), 3, 0)
@example((design([[2], [-2]]), np.array([-1.0, 1])), 3, 0)
def test_pocket_holds_the_best_weights(student, problem, max_updates, seed):
    """The error rate of w_best is the least of the run."""
    Xh, y = problem
    w, errors = pocketed(student, Xh, y, max_updates, seed)
    # The two ends of errors are left to other tests, so w_best may be better than any entry.
    found, certain = error_of(Xh, y, w), max(error_of(Xh, y, step) for step in y[:, None] * Xh)
    least = errors[1:].min(initial=certain)
    assert found <= least + 1e-6, says(
        "the error rate of w_best is {found}, but the run reached {least}",
        found=f"{found:g}",
        least=f"{least:g}",
    )


@exercise("pocket", weight=2)
@some
@given(inseparable(), st.integers(2, 4), SEEDS)
def test_run_follows_the_algorithm(student, problem, max_updates, seed):
    """Each step updates on a misclassified row, and errors records the least error rate so far."""
    assert_possible_history(student, *problem, max_updates, seed)


@exercise("pocket")
@settings(max_examples=3)
@given(noisy(), SEEDS)
def test_noisy_data_come_close_to_the_planted_line(student, problem, seed):
    """With 4 of 40 labels flipped, 200 updates come within 0.2 of the error rate of the true boundary."""
    Xh, y, u = problem
    w, errors = pocketed(student, Xh, y, 200, seed)
    assert error_of(Xh, y, w) <= error_of(Xh, y, u) + 0.2 + 1e-9, says(
        "w_best misclassifies {found} of the rows", found=f"{error_of(Xh, y, w):.0%}"
    )
    assert (np.diff(errors) <= 1e-12).all(), says(
        "errors rises after entry {found}", found=np.argmax(np.diff(errors) > 1e-12)
    )


@edge("pocket", "tie")
@few
@given(tied(), st.integers(3, 4), SEEDS)
@example((design([[2], [-1]]), np.ones(2), None), 4, 0)
@example((design([[1], [-1]]), np.array([1.0, -1]), None), 4, 0)
def test_zero_margins_keep_the_run_going(student, problem, max_updates, seed):
    """It goes on while any margin is exactly 0, even when no row is misclassified."""
    Xh, y, _ = problem
    assert_possible_history(student, Xh, y, max_updates, seed)


@edge("pocket", "extreme")
def test_tiny_margins_end_the_run(student):
    """A row with a tiny positive margin causes no update."""
    _, errors = pocketed(student, *NARROW, 4, 0)
    _, usual = pocketed(student, design([[1], [-0.5]]), NARROW[1], 4, 0)
    assert len(errors) == len(usual), "it updates on a row whose margin is tiny, but positive"


@edge("pocket", "type")
def test_pocket_on_ints(student):
    """Ints give the same result as floats."""
    Xh, y = np.array([[1, 1], [1, 3], [1, -1], [1, -3], [1, -2]]), np.array([1, 1, -1, -1, 1])
    assert_same_for_ints(student.pocket, Xh, y, 6, 0)
    assert_same_for_ints(student.pocket, design(Xh[:, 1:] / 2), y, 6, 0)


@edge("pocket", "option")
@settings(max_examples=2)
@given(noisy())
def test_seed_decides_the_run(student, problem):
    """One seed always gives the same run, and other seeds give other runs."""
    Xh, y, _ = problem
    runs = [tuple(np.append(*pocketed(student, Xh, y, max_updates=12, seed=seed))) for seed in range(6)]
    again = tuple(np.append(*pocketed(student, Xh, y, max_updates=12)))
    assert again == runs[0], "a second call with seed 0, the default, gave another result"
    assert len(set(runs)) > 1, "six different seeds gave the same result"


@edge("pocket", "option")
def test_each_row_is_drawn_anew(student):
    """Each step makes a new random draw, so that a long run finds the best weights for four rows."""
    for seed in (0, 1):
        _, errors = pocketed(student, *ROUNDABOUT, max_updates=100, seed=seed)
        assert errors.min() < 0.25 + 1e-6, says(
            "the error rate never falls below {found}. Do all the draws come from one generator?",
            found=f"{errors.min():g}",
        )


@edge("pocket", "stop")
@few
@given(inseparable() | separable().map(lambda problem: problem[:2]), st.integers(1, 3), SEEDS)
@example(XOR, 0, 0)
@example((design([[2], [-2]]), np.array([1.0, -1])), 4, 0)
@example((design([[1], [1]]), np.array([1.0, -1])), 60, 0)  # each row in turn is the only candidate
def test_history_has_the_start_and_every_update(student, problem, max_updates, seed):
    """errors starts at the zero vector, and the run ends at max_updates or when all margins are positive."""
    assert_whole_run(student, *problem, max_updates, seed)


@edge("pocket", "stop")
def test_any_candidate_can_be_drawn(student):
    """With max_updates = 1 it makes one update, and that can be on any row with margin ≤ 0."""
    # An update on either row ends the run, and shows in w_best. A fair draw fails once in 500 million.
    Xh, y = design([[2], [-2]]), np.array([1.0, -1])
    unseen = {tuple(step): row for row, step in enumerate(y[:, None] * Xh)}
    # Far apart, as a simple generator's first draw barely moves between neighbouring seeds.
    for seed in np.random.default_rng(0).integers(2**31, size=30).tolist():
        unseen.pop(tuple(pocketed(student, Xh, y, max_updates=1, seed=seed)[0]), None)
        if not unseen:
            return
    raise AssertionError(
        says("with 30 seeds, the first update is never on row {found}", found=min(unseen.values()))
    )


@edge("pocket", "stop")
def test_inseparable_rows_use_every_update(student):
    """On XOR it makes all the updates, 1000 by default, and w_best misclassifies one row of the four."""
    w, errors = pocketed(student, *XOR)
    assert_close(len(errors), 1001, "the length of errors")
    assert_close(error_of(*XOR, w), 0.25, "the error rate of w_best")
