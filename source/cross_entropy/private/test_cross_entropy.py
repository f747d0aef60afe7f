"""Hidden tests. Where a tie or an extreme probability matters, the numbers are powers of two and so exact."""

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from autograder.testing import (
    Lambda,
    as_array,
    as_flag,
    as_parts,
    assert_close,
    central_differences,
    exercise,
    generators,
    side_condition,
)

PAIR = np.array([[1, -1], [1, 1]]), np.array([0, 1])
COINS = np.array([[1, -1], [1, -1], [1, 1], [1, 1]]), np.array([0, 1, 0, 1])  # the optimum is w = 0
GROUPS = np.array([[1, -1], [1, -1], [1, 1], [1, 1], [1, 1], [1, 1]]), np.array([0, 1, 0, 1, 1, 1])
LARGE = np.array([20, 27, 40, 100, 750, 1000, 10_000])
SHAPES = st.sampled_from([(3,), (), (1,), (6,), (2, 3), (3, 1), (2, 1, 2)])
PENALTIES = st.sampled_from([0.1, 2, 0.5, 0.01])
few = settings(max_examples=8)
some = settings(max_examples=14)


def probability(z):
    return np.exp(-np.logaddexp(0, -z))


def mean_loss(z, y):
    return np.logaddexp(0, (1 - 2 * y) * z).sum() / len(y)


def loss_of(Xh, y, w, l2=0.0):
    return mean_loss(Xh @ w, y) + l2 / 2 * (w[1:] @ w[1:])


def gradient_of(Xh, y, w, l2=0.0):
    return (probability(Xh @ w) - y) @ Xh / len(y) + l2 * w * (np.arange(len(w)) > 0)


def curvature_bound(Xh, l2=0.0):
    return np.linalg.eigvalsh(Xh.T @ Xh)[-1] / (4 * len(Xh)) + l2


def descent_path(Xh, y, l2=0.0, max_iter=1000, tol=1e-6):
    """The weights at the start and after each step."""
    path, L = [np.zeros(Xh.shape[1])], curvature_bound(Xh, l2)
    while len(path) <= max_iter and np.linalg.norm(g := gradient_of(Xh, y, path[-1], l2)) > tol:
        path.append(path[-1] - g / L)
    return path


def design(X):
    return np.insert(X, 0, 1, axis=1)


def plain(array):
    """A Python number in place of an array with no axes."""
    return array if np.ndim(array) else array.item()


def labels(rng, n):
    """Both classes, where there is room; ints or floats."""
    y = rng.permutation([0, 1, *rng.integers(0, 2, n)][:n])
    return y.astype(rng.choice(["int64", "float64"]))


def moderate(rng, shape):
    return rng.integers(-6, 7, shape) if rng.random() < 0.3 else np.round(rng.normal(0, 3, shape), 2)


def large(rng, shape):
    return rng.choice(LARGE, shape) * rng.choice([-1, 1], shape) * (1 if rng.random() < 0.3 else 1.0)


@st.composite
def logits(draw, sizes):
    return plain(sizes(draw(generators()), draw(SHAPES)))


@st.composite
def probabilities(draw):
    return plain(draw(generators()).integers(1, 1000, draw(SHAPES)) / 1000)


@st.composite
def labelled(draw, sizes):
    rng, n = draw(generators()), draw(st.integers(1, 6))
    return sizes(rng, n), labels(rng, n)


@st.composite
def problems(draw, rows=(1, 7)):
    """Uncentred, correlated columns of mixed scale, and weights with an intercept; at times, ints."""
    rng, n, d = draw(generators()), draw(st.integers(*rows)), draw(st.integers(1, 4))
    X = np.round((rng.normal(0.7, 1, (n, d)) + rng.normal(0, 0.6, (n, 1))) * rng.choice([0.5, 1, 5], d), 1)
    Xh = design(rng.integers(-3, 6, (n, d)) if rng.random() < 0.25 else X)
    w = np.round(rng.normal(size=d + 1) / (0.5 + np.abs(Xh).mean(axis=0)), 2)
    w[0] = rng.choice([-2, -1.5, 1, 2.5])
    return Xh, labels(rng, n), np.sign(w).astype(int) if rng.random() < 0.2 else w


@st.composite
def saturated(draw):
    """The largest logit is from 40 to 10,000 in size, and is on the wrong side."""
    (Xh, y, w), size = draw(problems()), draw(st.sampled_from([750, 40, 1000, 9900]))
    z = Xh @ w
    worst = np.abs(z).argmax()
    y[worst] = z[worst] < 0
    return Xh, y, w * np.floor(size / max(abs(z[worst]), 0.1) + 1)


def is_slow(data):
    """The gradient is still far from zero after the few steps that are compared."""
    return all(len(descent_path(*data, l2, max_iter=8, tol=1e-4)) == 9 for l2 in (0, 2))


def descents():
    return problems(rows=(3, 8)).map(lambda problem: problem[:2]).filter(is_slow)


@st.composite
def cubics(draw, ints=False):
    """A function whose variables interact, and a point."""
    rng, n = draw(generators()), draw(st.integers(1, 4))
    f = Lambda("lambda w: a @ np.power(w, 3) + np.sin(np.sum(w))", a=rng.choice([-0.7, 0.3, 1.1, 0.45], n))
    return f, rng.integers(-3, 4, n) if ints else np.round(rng.normal(0, 1.5, n), 2)


@st.composite
def valleys(draw):
    """A convex function, a point, and the gradient there."""
    rng, n = draw(generators()), draw(st.integers(1, 3))
    a, w = rng.choice([0.07, 0.33, 1.3, 7.1, 43], n), rng.choice([-1.7, -0.6, 0.4, 1.1, 2.3], n)
    if rng.random() < 0.25:
        a, w = rng.choice([3, 7, 11], n), rng.choice([-2, 1, 3], n)
    return (
        Lambda("lambda w: a @ np.power(w, 4) + np.dot(w, w) - 3", a=a),
        w,
        np.round(4 * a * w**3 + 2 * w, 6),
    )


@st.composite
def epochs(draw, permuted):
    (Xh, y, w), rng = draw(problems(rows=(2, 7))), draw(generators())
    order = rng.permutation(len(y)) if permuted else rng.integers(0, len(y), rng.integers(1, 11))
    return Xh, y, w, order, int(rng.integers(1, 5)), draw(st.sampled_from([0.1, 0.5, 0.03]))


def assert_no_overflow(student):
    for warning in student.warnings:
        assert "overflow" not in warning, f"it gave the warning '{warning}'"


@exercise("sigmoid", weight=2)
@some
@given(logits(moderate))
@example(2)
@example(-0.5)
@example(np.array([[-3, 0, 1], [2, 5, -1]]))
def test_sigmoid_is_elementwise(student, z):
    """It is 1 / (1 + exp(-z)), for a number or an array of any shape."""
    assert_close(student.sigmoid(z), 1 / (1 + np.exp(-z)), rtol=0, atol=1e-12)


@exercise("sigmoid")
@few
@given(logits(large))
@example(np.concatenate([-LARGE, [0.5], LARGE]))
@example(-1000.0)
def test_sigmoid_is_right_in_the_tails(student, z):
    """It is right to 1e-12 up to |z| = 10,000."""
    assert_close(student.sigmoid(z), probability(z), rtol=0, atol=1.001e-12)


@side_condition("sigmoid")
def test_sigmoid_does_not_overflow(student):
    """Large logits give no overflow warning."""
    for z in np.array([-1000.0, 1000.0]), np.array([-10_000, 1, 10_000]), -750.0, 750:
        student.sigmoid(z)
        assert_no_overflow(student)


@side_condition("sigmoid")
@settings(max_examples=4)
@given(generators())
def test_sigmoid_is_symmetric_and_monotone(student, rng):
    """σ(-z) = 1 - σ(z), and σ never falls as z rises."""
    half = np.sort(np.round(rng.exponential(8, 4), 1))
    p = as_array(student.sigmoid(np.append(-half[::-1], half)), (8,))
    assert_close(p + p[::-1], np.ones(8), "σ(z) + σ(-z)", rtol=0, atol=2e-12)
    assert np.diff(p).min() >= -2e-12, "the result falls where z rises"


@exercise("logit", weight=2)
@some
@given(probabilities())
@example(0.25)
@example(np.array([[0.5, 0.9], [0.2, 0.6]]))
def test_logit_is_the_log_of_the_odds(student, p):
    """It is ln(p / (1 - p)), for a number or an array of any shape."""
    assert_close(student.logit(p), np.log(p / (1 - p)))


@exercise("logit")
def test_logit_inverts_the_sigmoid_near_the_ends(student):
    """It undoes the sigmoid, even very close to 0 and 1."""
    z = np.array([-15, -8, 0.1, 8, 15])
    assert_close(student.logit(probability(z)), z, atol=1e-7)
    p = np.array([2.0**-30, 2.0**-53, 1 - 2.0**-30, 1 - 2.0**-52])
    assert_close(student.logit(p), np.log(p) - np.log(1 - p), atol=1e-7)


def assert_same_loss(found, wanted, what="the loss"):
    assert_close(found, wanted, what, rtol=1e-10, atol=1e-10)


def confident(test):
    """Pin rows that are sure and wrong, and sure and right, for each label."""
    for z, y in ([40.0], [0]), ([-40.0], [1]), ([750, -10_000, 2], [0, 1, 1]), ([1e4, -1e3, -1], [1, 0, 1]):
        test = example((np.array(z), np.array(y)))(test)
    # These losses are 2e-9 each: too large for a shortcut to round them to 0.
    return example((np.array([20.0, -20.0]), np.array([1, 0])))(test)


@exercise("cross_entropy", weight=3)
@some
@given(labelled(moderate))
@example((np.array([0, 0, 0]), np.array([1, 0, 1])))
@example((np.array([2, -1, 3]), np.array([1, 0, 0])))
def test_loss_is_the_mean_negative_log_likelihood(student, rows):
    """It is the mean of -ln(the probability of each row's label), and so ln 2 at zero."""
    z, y = rows
    assert_same_loss(student.cross_entropy(z, y), -np.mean(np.log(probability(np.where(y == 1, z, -z)))))


@exercise("cross_entropy", weight=2)
@few
@given(labelled(large))
@confident
def test_loss_has_no_cap(student, rows):
    """It is right up to |z| = 10,000, with no cap on a row's loss."""
    assert_same_loss(student.cross_entropy(*rows), mean_loss(*rows))


@side_condition("cross_entropy")
def test_loss_does_not_overflow(student):
    """Large logits give no overflow warning."""
    student.cross_entropy(np.array([1e4, 750, -1e4, -750]), np.array([0, 1, 1, 0]))
    assert_no_overflow(student)


@exercise("margin_loss", weight=3)
@some
@given(labelled(moderate))
@example((np.array([2, -1, 3]), np.array([1, 0, 0])))
def test_margin_loss_is_the_cross_entropy(student, rows):
    """It equals the cross-entropy of the same rows, with -1 in place of the label 0."""
    z, y = rows
    assert_same_loss(student.margin_loss(z, 2 * y - 1), mean_loss(z, y))


@exercise("margin_loss", weight=2)
@few
@given(labelled(large))
@confident
def test_margin_loss_has_no_cap(student, rows):
    """It is right up to |z| = 10,000, with no cap on a row's loss."""
    z, y = rows
    assert_same_loss(student.margin_loss(z, 2 * y - 1), mean_loss(z, y))


@side_condition("margin_loss")
def test_margin_loss_does_not_overflow(student):
    """Large logits give no overflow warning."""
    student.margin_loss(np.array([1e4, 750, -1e4, -750]), np.array([-1, 1, 1, -1]))
    assert_no_overflow(student)


def evaluated(student, *problem, **options):
    return as_parts(student.loss_and_gradient(*problem, **options), "loss", "gradient")


@exercise("loss_and_gradient", weight=3)
@some
@given(problems())
def test_gradient_matches_finite_differences(student, problem):
    """The loss is the mean cross-entropy, and the gradient matches its finite differences."""
    Xh, y, w = problem
    loss, gradient = evaluated(student, Xh, y, w)
    assert_same_loss(loss, loss_of(Xh, y, w))
    differences = central_differences(lambda v: loss_of(Xh, y, v), w)
    assert_close(gradient, differences, "the gradient", rtol=1e-6, atol=1e-6)


@exercise("loss_and_gradient", weight=3)
@some
@given(problems(), PENALTIES)
@example((*GROUPS, np.array([2, -3])), 0.5)
@example((*PAIR, np.array([0.5, 1.0])), 0)
def test_penalty_spares_the_intercept(student, problem, l2):
    """The penalty adds l2 / 2 · |w[1:]|² to the loss, and l2 · w[1:] to the gradient; w[0] is free."""
    loss, gradient = evaluated(student, *problem, l2=l2)
    assert_same_loss(loss, loss_of(*problem, l2))
    assert_close(gradient, gradient_of(*problem, l2), "the gradient", atol=1e-9)


@exercise("loss_and_gradient", weight=2)
@few
@given(saturated())
@example((*COINS, np.array([0, 1000])))
def test_saturated_rows_keep_their_loss_and_slope(student, problem):
    """Both are right for logits up to 10,000 in size."""
    loss, gradient = evaluated(student, *problem)
    assert_same_loss(loss, loss_of(*problem))
    assert_close(gradient, gradient_of(*problem), "the gradient", atol=1e-9)


@side_condition("loss_and_gradient")
def test_gradient_does_not_overflow(student):
    """Large logits give no overflow warning."""
    student.loss_and_gradient(*COINS, np.array([0.0, 1e4]), 0.1)
    assert_no_overflow(student)


@exercise("numerical_gradient", weight=2)
@few
@given(cubics(), st.sampled_from([0.5, 0.1, 1, 0.01]))
@example((Lambda("lambda w: w[0] ** 3 * w[1] + w[1] ** 4"), np.array([2.0, -1.5])), 0.25)
def test_differences_are_central(student, problem, eps):
    """Each entry is (f(w + eps) - f(w - eps)) / (2 eps), with only that one weight moved."""
    assert_close(student.numerical_gradient(*problem, eps=eps), central_differences(*problem, eps), atol=1e-9)


@exercise("numerical_gradient")
@settings(max_examples=5)
@given(cubics(ints=True))
def test_integer_points_are_moved_too(student, problem):
    """It gives the gradient at a w that holds ints."""
    assert_close(student.numerical_gradient(*problem), central_differences(*problem), rtol=1e-6, atol=1e-6)


@exercise("numerical_gradient")
@settings(max_examples=4)
@given(cubics())
@example((Lambda("lambda w: np.sin(1e5 * w[0]) / 1e5"), np.array([0.0])))  # so wavy that eps shows
def test_default_eps(student, problem):
    """eps is 1e-6 unless another is given."""
    wanted = central_differences(*problem, 1e-6)
    assert_close(student.numerical_gradient(*problem), wanted, rtol=1e-6, atol=1e-6)


def first_sufficient(f, w, g, step=1.0, shrink=0.5, c=1e-4):
    while f(w - step * g) > f(w) - c * step * (g @ g):
        step *= shrink
    return step


def parabola(a):
    """At w = 1, a size η meets the condition exactly when a·η ≤ 1 - c."""
    return Lambda(f"lambda w: {a} * w[0] ** 2"), np.array([1.0]), np.array([2.0 * a])


def assert_first_sufficient(student, problem, **options):
    wanted = first_sufficient(*problem, **options)
    assert_close(student.armijo_step(*problem, **options), wanted, "the step size", atol=0)


@exercise("armijo_step", weight=2)
@few
@given(valleys())
@example(parabola(0.99995))
@example(parabola(0.9998))
@example((parabola(1)[0], np.array([2.0**-13]), np.array([2.0**-12])))  # the fall demanded is only 6e-12
def test_first_sufficient_halving(student, problem):
    """By default it is the first of 1, 1/2, 1/4, … that meets the condition with c = 1e-4."""
    assert_first_sufficient(student, problem)


@exercise("armijo_step", weight=2)
@settings(max_examples=10)
@given(
    valleys(), st.sampled_from([3, 0.7, 0.02]), st.sampled_from([0.3, 0.6]), st.sampled_from([0.45, 0.9, 0])
)
@example(parabola(3), 1, 0.8, 0.7)
@example(parabola(0.1), 4, 0.5, 0.1)
@example(
    (Lambda("lambda w: np.dot(w, w)"), np.array([1.0, -1.0, 1.0]), np.array([2.0, -2.0, 2.0])), 0.7, 0.6, 0.45
)
def test_step_shrink_and_c_are_used(student, problem, step, shrink, c):
    """It is the first of step, step·shrink, … that delivers the share c of the promised fall."""
    assert_first_sufficient(student, problem, step=step, shrink=shrink, c=c)


@exercise("armijo_step")
def test_equality_is_enough(student):
    """A step that meets the condition with equality is accepted."""
    assert_first_sufficient(student, parabola(1), c=0.5)
    assert_first_sufficient(student, parabola(1), c=0)
    assert_first_sufficient(student, (parabola(1)[0], np.zeros(1), np.zeros(1)), step=2.0)


@exercise("armijo_step")
def test_search_goes_on_as_long_as_needed(student):
    """It finds sizes as small as 1e-11, however many tries that takes."""
    assert_first_sufficient(student, parabola(1e11))
    assert_first_sufficient(student, parabola(5e4), shrink=0.9)


@exercise("safe_step")
@some
@given(problems())
@example((*GROUPS, None))
@example((np.array([[1, 2, 2], [1, 5, 5]]), None, None))
@example((np.array([[1, 1.1], [1, -1.1]]), None, None))  # close singular values, as after standardising
def test_step_is_one_over_the_curvature_bound(student, problem):
    """Without a penalty it is 4N over the square of the largest singular value."""
    Xh, *_ = problem
    assert_close(student.safe_step(Xh), 1 / curvature_bound(Xh), rtol=1e-6)


@exercise("safe_step")
@few
@given(problems(), PENALTIES)
@example((*GROUPS, None), 0)
def test_penalty_adds_to_the_curvature(student, problem, l2):
    """The penalty adds l2 to L."""
    Xh, *_ = problem
    assert_close(student.safe_step(Xh, l2=l2), 1 / curvature_bound(Xh, l2), rtol=1e-6)


def fitted(student, Xh, y, **options):
    result = student.fit_gradient_descent(Xh, y, **options)
    w, losses, converged = as_parts(result, "w", "losses", "converged")
    return (
        as_array(w, Xh.shape[1:], "w"),
        as_array(losses, (None,), "losses"),
        as_flag(converged, "converged"),
    )


def assert_same_run(student, Xh, y, **options):
    path, l2 = descent_path(Xh, y, **options), options.get("l2", 0.0)
    w, losses, converged = fitted(student, Xh, y, **options)
    assert len(losses) == len(path), f"losses has {len(losses)} entries, but should have {len(path)}"
    assert_close(w, path[-1], "w", rtol=1e-6, atol=1e-8)
    assert_close(losses, [loss_of(Xh, y, v, l2) for v in path], "losses", rtol=1e-6)
    assert np.all(np.diff(losses) <= 1e-12), "the loss rises"
    size = np.linalg.norm(gradient_of(Xh, y, path[-1], l2))
    assert converged == (size <= options.get("tol", 1e-6)), (
        f"converged is {converged}, at a gradient of norm {size:.4g}"
    )


@exercise("fit_gradient_descent", weight=3)
@few
@given(descents(), st.integers(1, 7))
@example(GROUPS, 0)
@example(GROUPS, 10)  # two steps past the default tol
def test_safe_steps_from_zero(student, data, max_iter):
    """It takes max_iter safe steps from zero, and records a loss that never rises."""
    assert_same_run(student, *data, max_iter=max_iter, tol=0)


@exercise("fit_gradient_descent", weight=2)
@few
@given(descents(), PENALTIES, st.integers(2, 7))
def test_penalty_enters_loss_gradient_and_step(student, data, l2, max_iter):
    """l2 enters the recorded loss, the gradient and the step size."""
    assert_same_run(student, *data, l2=l2, max_iter=max_iter)


@exercise("fit_gradient_descent", weight=2)
@settings(max_examples=5)
@given(descents(), st.sampled_from([0.0, 2]), st.integers(0, 4))
@example(GROUPS, 0.0, 0)
@example(GROUPS, 2, 2)
def test_tol_and_max_iter_end_the_run(student, data, l2, k):
    """It stops as soon as the gradient's 2-norm meets tol, and converged describes the returned w."""
    size = float(np.linalg.norm(gradient_of(*data, descent_path(*data, l2, max_iter=k)[-1], l2)))
    for max_iter, tol in (k, 0.999 * size), (k, 1.001 * size), (k + 2, 1.001 * size):
        assert_same_run(student, *data, l2=l2, max_iter=max_iter, tol=tol)


@side_condition("fit_gradient_descent")
def test_start_may_meet_tol(student):
    """No step is taken from a start whose gradient's norm equals tol."""
    for data, tol in (PAIR, 0.5), (COINS, 0):
        w, losses, converged = fitted(student, *data, tol=tol)
        assert_close(losses, [np.log(2)], "losses")
        assert_close(w, [0, 0], "w")
        assert converged, "converged is False"


@exercise("fit_gradient_descent")
def test_default_limits(student):
    """By default it stops at a gradient of 1e-6, or else after 1000 steps, even if the loss barely moves."""
    assert_same_run(student, *GROUPS)
    assert_same_run(student, *GROUPS, tol=1e-10)  # its last steps are too small to show in the loss
    Xh, y = design(np.array([[1000], [1001], [1003]])), np.array([0, 1, 1])
    w, losses, converged = fitted(student, Xh, y)
    assert_close(len(losses), 1001, "the length of losses")
    assert_close(losses[-1], loss_of(Xh, y, w), "the last loss")
    assert not converged, "converged is True, far from the optimum"


def after_epoch(Xh, y, w, order, batch_size, rate, l2=0.0):
    for rows in np.split(order, range(batch_size, len(order), batch_size)):
        w = w - rate * gradient_of(Xh[rows], y[rows], w, l2)
    return w


@exercise("minibatch_epoch", weight=2)
@few
@given(epochs(permuted=True))
@example((*GROUPS, np.array([1, -1]), np.array([5, 0, 3, 1, 2, 4]), 4, 1))
@example((*GROUPS, np.array([0.5, 1.0]), np.arange(6), 10, 0.5))
@example((*PAIR, np.array([0.5, 1.0]), np.array([1, 0]), 1, 0))
def test_one_step_for_each_batch(student, epoch):
    """Each consecutive batch of order, a shorter last one too, gives one step on its own mean gradient."""
    assert_close(student.minibatch_epoch(*epoch), after_epoch(*epoch), atol=1e-9)


@exercise("minibatch_epoch")
@few
@given(epochs(permuted=False))
@example((*PAIR, np.array([0.5, 1.0]), np.array([1, 1, 0, 0, 1]), 3, 0.5))
@example((*GROUPS, np.array([0.5, 1.0]), np.array([4, 0]), 1, 0.5))
@example((*GROUPS, np.array([0.5, 1.0]), np.array([0, 0, 0, 1, 2, 3]), 6, 0.5))
def test_order_may_omit_or_repeat_rows(student, epoch):
    """Exactly the rows in order are used, as often as they are listed."""
    assert_close(student.minibatch_epoch(*epoch), after_epoch(*epoch), atol=1e-9)


@exercise("minibatch_epoch")
@few
@given(epochs(permuted=True), PENALTIES)
@example((*GROUPS, np.array([1, -1]), np.array([5, 0, 3, 1, 2, 4]), 4, 0.5), 0.5)
def test_every_batch_has_the_whole_penalty(student, epoch, l2):
    """Every step includes the whole penalty, which spares the intercept."""
    assert_close(student.minibatch_epoch(*epoch, l2=l2), after_epoch(*epoch, l2), atol=1e-9)
