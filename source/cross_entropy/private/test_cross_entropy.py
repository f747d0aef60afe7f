"""Hidden tests. Where a tie or an extreme probability matters, the numbers are powers of two and so exact."""

from itertools import islice

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from autograder.testing import (
    Lambda,
    as_array,
    as_flag,
    as_parts,
    assert_close,
    assert_same_for_ints,
    central_differences,
    edge,
    exercise,
    generators,
    says,
    side_condition,
)

PAIR = np.array([[1.0, -1], [1, 1]]), np.array([0.0, 1])
COINS = np.array([[1.0, -1], [1, -1], [1, 1], [1, 1]]), np.array([0.0, 1, 0, 1])  # the optimum is w = 0
GROUPS = np.array([[1.0, -1], [1, -1], [1, 1], [1, 1], [1, 1], [1, 1]]), np.array([0.0, 1, 0, 1, 1, 1])
LARGE = np.array([8.0, 13, 20, 27, 40, 100, 750, 1000, 10_000])
SHAPES = (), (1,), (2, 3), (3, 1), (2, 1, 2)
PENALTIES = st.sampled_from([0.1, 2, 0.5, 0.01])
very_few = settings(max_examples=4)
few = settings(max_examples=7)
some = settings(max_examples=10)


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
    w, L = np.zeros(Xh.shape[1]), curvature_bound(Xh, l2)
    yield w
    for _ in range(max_iter):
        if np.linalg.norm(g := gradient_of(Xh, y, w, l2)) <= tol:
            return
        yield (w := w - g / L)


def design(X):
    return np.insert(np.asarray(X, dtype=float), 0, 1, axis=1)


def as_ints(arrays):
    return [np.rint(array).astype(int) for array in arrays]


def shaped(values, shape):
    """The values in this shape, or a Python number for the shape with no axes."""
    return np.resize(values, shape) if shape else values[0]


def labels(rng, n):
    """Both classes, where there is room."""
    return rng.permutation([0.0, 1.0, *rng.integers(0, 2, n)][:n])


def moderate(rng, n):
    return rng.choice([-1, 1], n) * rng.integers(1, 50, n) / 10


def large(rng, n):
    return rng.choice(LARGE, n) * rng.choice([-1, 1], n)


@st.composite
def labelled(draw, sizes):
    rng, n = draw(generators()), draw(st.integers(2, 6))
    return sizes(rng, n), labels(rng, n)


def logits(sizes):
    return labelled(sizes).map(lambda rows: rows[0])


@st.composite
def probabilities(draw):
    return draw(generators()).integers(1, 100, draw(st.integers(2, 5))) / 100


@st.composite
def problems(draw, rows=(2, 7)):
    """Uncentred, correlated columns of mixed scale, and weights with an intercept. No logit is beyond ±5."""
    rng, n, d = draw(generators()), draw(st.integers(*rows)), draw(st.integers(1, 4))
    X = np.round((rng.normal(0.7, 1, (n, d)) + rng.normal(0, 0.6, (n, 1))) * rng.choice([0.5, 1, 5], d), 1)
    while True:
        slopes = np.round(rng.normal(size=d) / (0.5 + np.abs(X).mean(axis=0)), 1)
        w = np.append(rng.choice([-2, -1.5, 1, 2.5]), slopes)
        if slopes.any() and np.abs(design(X) @ w).max() <= 5:
            return design(X), labels(rng, n), w


@st.composite
def saturated(draw):
    """The largest logit is from 40 to 10,000 in size, and is on the wrong side."""
    (Xh, y, w), size = draw(problems()), draw(st.sampled_from([750, 40, 1000, 9900]))
    z = Xh @ w
    worst = np.abs(z).argmax()
    y[worst] = z[worst] < 0
    return Xh, y, w * np.floor(size / max(abs(z[worst]), 0.1) + 1)


def is_slow(data):
    """The gradient is still far from zero after the few steps compared, and the slopes move at first."""
    if any(np.abs(gradient_of(*data, w)[1:]).max() < 1e-4 for w in descent_path(*data, max_iter=1)):
        return False
    return all(len([*descent_path(*data, l2, max_iter=8, tol=2e-3)]) == 9 for l2 in (0, 2))


def descents():
    return problems(rows=(3, 8)).map(lambda problem: problem[:2]).filter(is_slow)


@st.composite
def cubics(draw):
    """A function whose variables interact, and a point."""
    rng, n = draw(generators()), draw(st.integers(1, 4))
    f = Lambda("lambda w: a @ np.power(w, 3) + np.sin(np.sum(w))", a=rng.choice([-0.7, 0.3, 1.1, 0.45], n))
    return f, np.round(rng.normal(0, 1.5, n), 1)


@st.composite
def valleys(draw):
    """A convex function, a point, and the gradient there."""
    rng, n = draw(generators()), draw(st.integers(1, 3))
    a, w = rng.choice([0.07, 0.33, 1.3, 7.1, 43], n), rng.choice([-1.7, -0.6, 0.4, 1.1, 2.3], n)
    f = Lambda("lambda w: a @ np.power(w, 4) + np.dot(w, w) - 3", a=a)
    return f, w, np.round(4 * a * w**3 + 2 * w, 6)


@st.composite
def epochs(draw, spare=0, permuted=True):
    """Two or three full batches, and `spare` indices more."""
    rng, size, count = draw(generators()), draw(st.integers(1 + spare, 3)), draw(st.integers(2, 3))
    n = size * count + spare
    Xh, y, w = draw(problems(rows=(n, n) if permuted else (2, 7)))
    order = rng.permutation(n) if permuted else rng.integers(0, len(y), n)
    return Xh, y, w, order, size, draw(st.sampled_from([0.1, 0.5, 0.03]))


def assert_no_overflow(student):
    for warning in student.warnings:
        assert "overflow" not in warning, says("it gave the warning '{warning}'", warning=warning)


@exercise("sigmoid", weight=3)
@few
@given(logits(moderate))
@example(np.array([-3.0, -0.5, 2]))
def test_sigmoid_is_elementwise(student, z):
    """It is 1 / (1 + exp(-z)) for each entry of a vector."""
    assert_close(student.sigmoid(z), 1 / (1 + np.exp(-z)), rtol=0, atol=1e-12)


@side_condition("sigmoid")
@settings(max_examples=3)
@given(generators())
def test_sigmoid_is_symmetric_and_monotone(student, rng):
    """σ(-z) = 1 - σ(z), and σ never falls as z rises."""
    half = np.sort(np.round(rng.exponential(8, 4), 1))
    p = as_array(student.sigmoid(np.append(-half[::-1], half)), (8,))
    assert_close(p + p[::-1], np.ones(8), "σ(z) + σ(-z)", rtol=0, atol=2e-12)
    assert_close(np.minimum(np.diff(p), 0), np.zeros(7), "the fall from one entry to the next", atol=2e-12)


@edge("sigmoid", "form")
def test_sigmoid_keeps_the_shape(student):
    """A single number gives a single number, and an array gives an array of the same shape."""
    for z in -0.5, *(shaped([2.0, -3, 1, 5, -1], shape) for shape in SHAPES):
        assert_close(student.sigmoid(z), 1 / (1 + np.exp(-z)), rtol=0, atol=1e-12)


@edge("sigmoid", "tie")
def test_sigmoid_at_zero(student):
    """σ(0) is 1/2."""
    z = np.array([-1.0, 0, 1])
    assert_close(student.sigmoid(z), probability(z), rtol=0, atol=1e-12)


@edge("sigmoid", "extreme")
@very_few
@given(logits(large))
@example(np.concatenate([-LARGE, [0.5], LARGE]))
@example(np.array([-1000.0, 1000.0]))
def test_sigmoid_is_right_in_the_tails(student, z):
    """It is right to 1e-12 up to |z| = 10000, and gives no overflow warning."""
    assert_close(student.sigmoid(z), probability(z), rtol=0, atol=1.001e-12)
    assert_no_overflow(student)


@edge("sigmoid", "form")
def test_sigmoid_of_one_large_number(student):
    """A single large number gives the same result as it does in a vector."""
    for z in -1000.0, 750:
        in_a_vector, warned = student.sigmoid(np.array([z], dtype=float)), student.warnings
        assert_close(student.sigmoid(z), np.ravel(in_a_vector)[0])
        if not warned:
            assert_no_overflow(student)


@edge("sigmoid", "type")
def test_sigmoid_of_ints(student):
    """Ints give the same result as floats."""
    assert_same_for_ints(student.sigmoid, np.array([-3, 0, 2, 40, -1000]))


@exercise("logit")
@few
@given(probabilities())
def test_logit_is_the_log_of_the_odds(student, p):
    """It is ln(p / (1 - p)) for each entry of a vector."""
    assert_close(student.logit(p), np.log(p / (1 - p)))


@edge("logit", "form")
def test_logit_keeps_the_shape(student):
    """A single number gives a single number, and an array gives an array of the same shape."""
    for p in (shaped([0.25, 0.5, 0.9, 0.2, 0.6], shape) for shape in SHAPES):
        assert_close(student.logit(p), np.log(p / (1 - p)))


@edge("logit", "extreme")
def test_logit_inverts_the_sigmoid_near_the_ends(student):
    """It inverts the sigmoid, even very close to 0 and 1."""
    z = np.array([-15, -8, 0.1, 8, 15])
    assert_close(student.logit(probability(z)), z, atol=1e-7)
    p = np.array([2.0**-30, 2.0**-53, 1 - 2.0**-30, 1 - 2.0**-52])
    assert_close(student.logit(p), np.log(p) - np.log(1 - p), atol=1e-7)


def assert_same_loss(found, wanted, what="the loss"):
    assert_close(found, wanted, what, rtol=1e-10, atol=1e-10)


def confident(test):
    """Pin rows that are sure and wrong, and sure and right, for each label."""
    for z, y in [
        ([40, 0], [0, 1]),
        ([-40, 0], [1, 0]),
        ([750, -10_000, 2], [0, 1, 1]),
        ([1e4, -1e3, -1], [1, 0, 1]),
        ([1e4, 750, -1e4, -750], [0, 1, 1, 0]),
        ([20, -20], [1, 0]),  # these losses are 2e-9 each: too large for a shortcut to round them to 0
    ]:
        test = example((np.array(z, dtype=float), np.array(y, dtype=float)))(test)
    return test


# A single row, one class alone, and logits of 0.
CORNERS = [([2.0], [0.0]), ([2.0, -1], [1.0, 1]), ([0.0, 0, 0], [1.0, 0, 1])]


@exercise("cross_entropy")
@some
@given(labelled(moderate))
def test_loss_is_the_mean_negative_log_likelihood(student, rows):
    """It is the mean of -ln(the probability of each row's label)."""
    z, y = rows
    assert_same_loss(student.cross_entropy(z, y), -np.mean(np.log(probability(np.where(y == 1, z, -z)))))


@edge("cross_entropy", "corner")
def test_loss_of_one_class_and_at_zero(student):
    """It is right when all the labels are the same, and it is ln 2 when all the logits are 0."""
    for z, y in map(np.array, CORNERS):
        assert_same_loss(student.cross_entropy(z, y), mean_loss(z, y))


@edge("cross_entropy", "extreme")
@few
@given(labelled(large))
@confident
def test_loss_has_no_cap(student, rows):
    """It is right up to |z| = 10000, with no limit on a row's loss and no overflow warning."""
    assert_same_loss(student.cross_entropy(*rows), mean_loss(*rows))
    assert_no_overflow(student)


@edge("cross_entropy", "type")
def test_loss_of_ints(student):
    """Ints give the same result as floats."""
    for z in np.array([2, -1, 750]), np.array([2.5, -1, 3]):
        assert_same_for_ints(student.cross_entropy, z, np.array([1, 0, 0]))


@exercise("margin_loss")
@few
@given(labelled(moderate))
@example((np.array([2.0, -1, 3]), np.array([1.0, 0, 0])))
def test_margin_loss_is_the_cross_entropy(student, rows):
    """It equals the cross-entropy of the same rows, with -1 in place of the label 0."""
    z, y = rows
    assert_same_loss(student.margin_loss(z, 2 * y - 1), mean_loss(z, y))


@edge("margin_loss", "corner")
def test_margin_loss_of_one_class_and_at_zero(student):
    """It is right when all the labels are the same, and it is ln 2 when all the logits are 0."""
    for z, y in map(np.array, CORNERS):
        assert_same_loss(student.margin_loss(z, 2 * y - 1), mean_loss(z, y))


@edge("margin_loss", "extreme")
@few
@given(labelled(large))
@confident
def test_margin_loss_has_no_cap(student, rows):
    """It is right up to |z| = 10000, with no limit on a row's loss and no overflow warning."""
    z, y = rows
    assert_same_loss(student.margin_loss(z, 2 * y - 1), mean_loss(z, y))
    assert_no_overflow(student)


@edge("margin_loss", "type")
def test_margin_loss_of_ints(student):
    """Ints give the same result as floats."""
    for z in np.array([2, -1, 750]), np.array([2.5, -1, 3]):
        assert_same_for_ints(student.margin_loss, z, np.array([1, -1, -1]))


def evaluated(student, *problem, **options):
    return as_parts(student.loss_and_gradient(*problem, **options), "loss", "gradient")


def assert_both(student, *problem, **options):
    loss, gradient = evaluated(student, *problem, **options)
    assert_same_loss(loss, loss_of(*problem, **options))
    assert_close(gradient, gradient_of(*problem, **options), "the gradient", atol=1e-9)


@exercise("loss_and_gradient")
@very_few
@given(problems())
def test_loss_is_the_cross_entropy(student, problem):
    """Without a penalty, the loss is the mean cross-entropy."""
    assert_same_loss(evaluated(student, *problem, 0.0)[0], loss_of(*problem))


@exercise("loss_and_gradient", weight=2)
@few
@given(problems())
def test_gradient_matches_finite_differences(student, problem):
    """Without a penalty, the gradient matches finite differences of the loss."""
    Xh, y, w = problem
    differences = central_differences(lambda v: loss_of(Xh, y, v), w)
    assert_close(evaluated(student, *problem, 0.0)[1], differences, "the gradient", rtol=1e-6, atol=1e-6)


@edge("loss_and_gradient", "option")
@some
@given(problems(), PENALTIES.map(lambda l2: {"l2": l2}))
@example((*GROUPS, np.array([2.0, -3])), {"l2": 0.5})
@example((*PAIR, np.array([0.5, 1.0])), {})
def test_penalty_spares_the_intercept(student, problem, options):
    """l2, which is 0 by default, adds l2 / 2 · |w[1:]|² to the loss and l2 · w[1:] to the gradient."""
    assert_both(student, *problem, **options)


@edge("loss_and_gradient", "corner")
def test_single_row_and_zero_weights(student):
    """Both are right for a single row, and for weights of zero."""
    assert_both(student, design([[2, -1]]), np.array([1.0]), np.array([0.5, 1, 2]), 0.0)
    assert_both(student, *GROUPS, np.zeros(2), 0.0)


@edge("loss_and_gradient", "extreme")
@few
@given(saturated())
@example((*COINS, np.array([0.0, 1000])))
@example((*COINS, np.array([0.0, 10_000])))
def test_saturated_rows_keep_their_loss_and_slope(student, problem):
    """Both are right for logits up to 10000 in size, with no overflow warning."""
    assert_both(student, *problem, 0.0)
    assert_no_overflow(student)


@edge("loss_and_gradient", "type")
def test_loss_and_gradient_of_ints(student):
    """Ints give the same result as floats."""
    for w in np.array([2, -3]), np.array([0.5, 1.5]):
        assert_same_for_ints(student.loss_and_gradient, *as_ints(GROUPS), w, 0.5)


@exercise("numerical_gradient")
@settings(max_examples=5)
@given(cubics())
@example((Lambda("lambda w: w[0] * w[1] + w[1]"), np.array([2.0, -1.5])))
def test_differences_give_the_gradient(student, problem):
    """It is close to the gradient of f."""
    assert_close(student.numerical_gradient(*problem, 1e-6), central_differences(*problem), atol=1e-3)


@exercise("numerical_gradient")
def test_differences_are_central(student):
    """Each weight is moved in both directions, so that the result is exact for a parabola."""
    f = Lambda("lambda w: 1e6 * w[0] ** 2 + 3 * w[0]")
    assert_close(student.numerical_gradient(f, np.zeros(1), 1e-6), [3], rtol=1e-6)


@edge("numerical_gradient", "option")
@few
@given(cubics(), st.sampled_from([0.5, 0.1, 1, 0.01]))
@example((Lambda("lambda w: w[0] ** 3 * w[1] + w[1] ** 4"), np.array([2.0, -1.5])), 0.25)
def test_eps_is_the_move(student, problem, eps):
    """Each entry is (f(w + eps) - f(w - eps)) / (2 eps), with only that one weight moved."""
    assert_close(student.numerical_gradient(*problem, eps=eps), central_differences(*problem, eps), atol=1e-9)


@edge("numerical_gradient", "option")
def test_default_eps(student):
    """eps is 1e-6 unless another is given."""
    problem = Lambda("lambda w: np.sin(1e5 * w[0]) / 1e5"), np.array([0.0])  # so wavy that eps shows
    wanted = central_differences(*problem, 1e-6)
    assert_close(student.numerical_gradient(*problem), wanted, rtol=1e-6, atol=1e-6)


@edge("numerical_gradient", "type")
@settings(max_examples=2)
@given(cubics())
@example((Lambda("lambda w: w[0] * w[1] / 4"), np.array([2, -3])))
def test_integer_points_are_moved_too(student, problem):
    """Ints give the same result as floats."""
    f, w = problem
    assert_same_for_ints(student.numerical_gradient, f, *as_ints([w]))


def first_sufficient(f, w, g, step=1.0, shrink=0.5, c=1e-4):
    while f(w - step * g) > f(w) - c * step * (g @ g):
        step *= shrink
    return step


def parabola(a):
    """At w = 1, a size η meets the condition exactly when a·η ≤ 1 - c."""
    return Lambda(f"lambda w: {a} * w[0] ** 2"), np.array([1.0]), np.array([2.0 * a])


def assert_first_sufficient(student, problem, *args, **options):
    wanted = first_sufficient(*problem, *args, **options)
    assert_close(student.armijo_step(*problem, *args, **options), wanted, "the learning rate", atol=0)


DEFAULTS = 1.0, 0.5, 1e-4


@exercise("armijo_step")
@few
@given(valleys())
@example(parabola(0.25))
@example(parabola(5))
def test_first_sufficient_halving(student, problem):
    """It is the first of 1, 1/2, 1/4, … that meets the Armijo condition."""
    assert_first_sufficient(student, problem, *DEFAULTS)


@exercise("armijo_step")
def test_fall_must_be_sufficient(student):
    """The loss must fall by c·η·|gradient|², and a smaller fall is not enough."""
    for a in 0.99992, 0.9998, 1.9997:
        assert_first_sufficient(student, parabola(a), *DEFAULTS)


@edge("armijo_step", "option")
@few
@given(
    valleys(), st.sampled_from([3, 0.7, 0.02]), st.sampled_from([0.3, 0.6]), st.sampled_from([0.45, 0.9, 0])
)
@example(parabola(3), 1, 0.8, 0.7)
@example(parabola(0.1), 4, 0.5, 0.1)
@example(parabola(0.99995), 1, 0.5, 0)
@example(
    (Lambda("lambda w: np.dot(w, w)"), np.array([1.0, -1.0, 1.0]), np.array([2.0, -2.0, 2.0])), 0.7, 0.6, 0.45
)
def test_step_shrink_and_c_are_used(student, problem, step, shrink, c):
    """It is the first of step, step·shrink, … that meets the condition with the given c."""
    assert_first_sufficient(student, problem, step=step, shrink=shrink, c=c)


@edge("armijo_step", "option")
def test_default_search(student):
    """By default step is 1, shrink is 0.5 and c is 1e-4."""
    for a in 0.99995, 0.9998:
        assert_first_sufficient(student, parabola(a))


@edge("armijo_step", "type")
def test_search_from_ints(student):
    """Ints give the same result as floats."""
    assert_same_for_ints(student.armijo_step, parabola(3)[0], np.array([1]), np.array([6]))


@edge("armijo_step", "extreme")
def test_search_goes_on_as_long_as_needed(student):
    """It finds learning rates as small as 1e-11, with any number of tries, and works for tiny gradients."""
    tiny = parabola(1)[0], np.array([2.0**-13]), np.array([2.0**-12])  # the fall demanded is only 6e-12
    assert_first_sufficient(student, tiny, *DEFAULTS)
    assert_first_sufficient(student, parabola(1e11), *DEFAULTS)
    assert_first_sufficient(student, parabola(5e4), shrink=0.9)


# Last, as a strict comparison never ends at a gradient of zero.
@edge("armijo_step", "tie")
def test_equality_is_enough(student):
    """A learning rate that meets the condition with equality is accepted."""
    assert_first_sufficient(student, parabola(1), c=0.5)
    assert_first_sufficient(student, (parabola(1)[0], np.zeros(1), np.zeros(1)), *DEFAULTS)


@exercise("safe_step")
@some
@given(problems(rows=(5, 7)))
@example((*GROUPS, None))
def test_step_is_one_over_the_curvature_bound(student, problem):
    """Without a penalty it is 4N divided by the square of the largest singular value."""
    Xh, *_ = problem
    assert_close(student.safe_step(Xh, 0.0), 1 / curvature_bound(Xh), rtol=1e-6)


@edge("safe_step", "option")
@few
@given(problems(rows=(5, 7)), PENALTIES.map(lambda l2: {"l2": l2}))
@example((*GROUPS, None), {})
def test_penalty_adds_to_the_curvature(student, problem, options):
    """l2, which is 0 by default, is added to L."""
    Xh, *_ = problem
    assert_close(student.safe_step(Xh, **options), 1 / curvature_bound(Xh, **options), rtol=1e-6)


@edge("safe_step", "corner")
def test_step_for_any_shape_and_rank(student):
    """It is right for a single row, for more columns than rows, and for singular values that are close."""
    for X in [[2, -1]], [[2, 2], [5, 5]], [[1.1], [-1.1]]:
        assert_close(student.safe_step(design(X), 0.0), 1 / curvature_bound(design(X)), rtol=1e-6)


@edge("safe_step", "type")
def test_step_for_ints(student):
    """Ints give the same result as floats."""
    assert_same_for_ints(student.safe_step, as_ints(GROUPS)[0], 0.5)


def fitted(student, Xh, y, *args, **options):
    """The weights, and the other two parts unread."""
    result = student.fit_gradient_descent(Xh, y, *args, **options)
    w, losses, converged = as_parts(result, "w", "losses", "converged")
    return as_array(w, Xh.shape[1:], "w"), losses, converged


def assert_on_the_path(w, Xh, y, l2, max_iter):
    """w is an iterate from the second on. Which one is left to the tests of stopping."""
    if not any(np.allclose(w, v) for v in islice(descent_path(Xh, y, l2, tol=0), 2, None)):
        assert_close(w, [*descent_path(Xh, y, l2, max_iter)][-1], "w", rtol=1e-6, atol=1e-8)


def assert_losses_of_the_path(losses, Xh, y, l2):
    """A missing or repeated loss, and where they end, are left to the tests of stopping."""
    losses = np.array([*dict.fromkeys(as_array(losses, (None,), "losses")[:8])])
    assert len(losses) >= 2, says("losses has only {count} entries", count=len(losses))
    wanted = [loss_of(Xh, y, w, l2) for w in descent_path(Xh, y, l2, max_iter=8, tol=0)]
    start = int(np.isclose(losses[0], wanted[1]))
    assert_close(losses, wanted[start : start + len(losses)], "losses", rtol=1e-6)


def assert_same_run(student, Xh, y, **options):
    path = [*descent_path(Xh, y, **options)]
    w, losses, converged = fitted(student, Xh, y, **options)
    losses, converged = as_array(losses, (None,), "losses"), as_flag(converged, "converged")
    assert len(losses) == len(path), says(
        "losses has {count} entries, but should have {wanted}", count=len(losses), wanted=len(path)
    )
    assert_close(w, path[-1], "w", rtol=1e-6, atol=1e-8)
    assert_close(losses, [loss_of(Xh, y, v) for v in path], "losses", rtol=1e-6)
    assert np.all(np.diff(losses) <= 1e-12), "the loss rises"
    size = np.linalg.norm(gradient_of(Xh, y, path[-1]))
    assert converged == (size <= options.get("tol", 1e-6)), says(
        "converged is {converged}, at a gradient of norm {size}", converged=converged, size=f"{size:.4g}"
    )


@exercise("fit_gradient_descent", weight=2)
@settings(max_examples=5)
@given(descents(), st.integers(3, 7))
def test_safe_steps_from_zero(student, data, max_iter):
    """It takes gradient steps from zero, with the learning rate of safe_step."""
    assert_on_the_path(fitted(student, *data, 0.0, max_iter, 1e-6)[0], *data, 0.0, max_iter)


@exercise("fit_gradient_descent")
@very_few
@given(descents(), st.integers(3, 7))
def test_losses_follow_the_steps(student, data, max_iter):
    """losses holds the loss of each iterate, and so never rises."""
    assert_losses_of_the_path(fitted(student, *data, 0.0, max_iter, 1e-6)[1], *data, 0.0)


@edge("fit_gradient_descent", "option")
@settings(max_examples=6)
@given(descents(), PENALTIES, st.integers(3, 7))
@example(GROUPS, 2, 60)
def test_penalty_enters_loss_gradient_and_step(student, data, l2, max_iter):
    """l2 is used in the recorded loss, the gradient and the learning rate."""
    w, losses, _ = fitted(student, *data, l2=l2, max_iter=max_iter)
    assert_on_the_path(w, *data, l2, max_iter)
    assert_losses_of_the_path(losses, *data, l2)


@edge("fit_gradient_descent", "tie")
def test_start_may_meet_tol(student):
    """A gradient whose norm equals tol meets it."""
    w, *_ = fitted(student, *PAIR, tol=0.5)
    assert_close(w, fitted(student, *PAIR, tol=0.501)[0], "w")
    _, losses, converged = fitted(student, *COINS, tol=0)
    assert as_flag(converged, "converged") and np.size(losses) < 3, "it goes on from a gradient of exactly 0"


@edge("fit_gradient_descent", "type")
def test_descent_on_ints(student):
    """Ints give the same result as floats."""
    assert_same_for_ints(student.fit_gradient_descent, *as_ints(GROUPS), 0.5, 3)


@edge("fit_gradient_descent", "stop")
@very_few
@given(descents(), st.integers(0, 4))
@example(GROUPS, 0)
@example(GROUPS, 2)
def test_tol_and_max_iter_end_the_run(student, data, k):
    """It stops at max_iter or as soon as tol is met, with a loss for each iterate and a flag for the last."""
    *_, w = descent_path(*data, max_iter=k)
    size = float(np.linalg.norm(gradient_of(*data, w)))
    for max_iter, tol in (k, 0.999 * size), (k, 1.001 * size), (k + 2, 1.001 * size):
        assert_same_run(student, *data, max_iter=max_iter, tol=tol)


@edge("fit_gradient_descent", "stop")
def test_tol_is_for_the_penalised_gradient(student):
    """With a penalty, it is the gradient of the penalised loss that must meet tol."""
    _, losses, converged = fitted(student, *GROUPS, l2=2, max_iter=200)
    assert as_flag(converged, "converged") and len(losses) < 200, "it does not stop at the penalised optimum"


@edge("fit_gradient_descent", "stop")
def test_default_limits(student):
    """By default it stops at a gradient of 1e-6, or else after 1000 steps, even if the loss is flat."""
    assert_same_run(student, *GROUPS)
    assert_close(fitted(student, *COINS, tol=1e-12)[1], [np.log(2)], "losses")
    assert_same_run(student, *GROUPS, max_iter=10, tol=0)  # two steps past the default tol
    assert_same_run(student, *GROUPS, tol=1e-10)  # its last steps are too small to show in the loss
    Xh, y = design([[1000], [1001], [1003]]), np.array([0.0, 1, 1])
    w, losses, converged = fitted(student, Xh, y)
    assert_close(len(losses), 1001, "the length of losses")
    assert_close(losses[-1], loss_of(Xh, y, w), "the last loss")
    assert not as_flag(converged, "converged"), "converged is True, far from the optimum"


def after_epoch(Xh, y, w, order, batch_size, rate, l2=0.0):
    for rows in np.split(order, range(batch_size, len(order), batch_size)):
        w = w - rate * gradient_of(Xh[rows], y[rows], w, l2)
    return w


def assert_full_batches(found, epoch, **options):
    """The last batch may be missing, which the test of that batch pins."""
    Xh, y, w, order, size, rate = epoch
    found, short = as_array(found, w.shape), after_epoch(Xh, y, w, order[:-size], size, rate, **options)
    assert_close(
        found, short if np.allclose(found, short, 0, 1e-9) else after_epoch(*epoch, **options), atol=1e-9
    )


START = *GROUPS, np.array([0.5, 1.0])
SHUFFLED = np.array([5, 0, 3, 1, 2, 4])


@exercise("minibatch_epoch")
@settings(max_examples=6)
@given(epochs())
@example((*START, SHUFFLED, 2, 1))
def test_one_step_for_each_batch(student, epoch):
    """Each consecutive batch of order gives one step on its own mean gradient."""
    assert_full_batches(student.minibatch_epoch(*epoch, 0.0), epoch)


@edge("minibatch_epoch", "corner")
@very_few
@given(epochs(spare=1))
@example((*START, SHUFFLED, 4, 1))
@example((*START, np.arange(6), 10, 0.5))
@example((*START, SHUFFLED, 3, 1))
@example((*START, SHUFFLED, 3, 0))
def test_short_batch_gets_its_step(student, epoch):
    """The last batch gives a step even when it is shorter, and a learning rate of 0 changes nothing."""
    assert_close(student.minibatch_epoch(*epoch, 0.0), after_epoch(*epoch), atol=1e-9)


@edge("minibatch_epoch", "corner")
@settings(max_examples=5)
@given(epochs(permuted=False))
@example((*PAIR, np.array([0.5, 1.0]), np.array([1, 1, 0, 0, 1]), 3, 0.5))
@example((*START, np.array([4, 0]), 1, 0.5))
@example((*START, np.array([0, 0, 0, 1, 2, 3]), 6, 0.5))
def test_order_may_omit_or_repeat_rows(student, epoch):
    """Exactly the rows in order are used, as often as they are listed."""
    assert_close(student.minibatch_epoch(*epoch, 0.0), after_epoch(*epoch), atol=1e-9)


@edge("minibatch_epoch", "option")
@settings(max_examples=5)
@given(epochs(), PENALTIES.map(lambda l2: {"l2": l2}))
@example((*START, SHUFFLED, 2, 0.5), {"l2": 0.5})
@example((*START, SHUFFLED, 2, 0.5), {})
def test_every_batch_has_the_whole_penalty(student, epoch, options):
    """Every step has the whole penalty, but for the intercept. l2 is 0 by default."""
    assert_full_batches(student.minibatch_epoch(*epoch, **options), epoch, **options)


@edge("minibatch_epoch", "type")
def test_epoch_on_ints(student):
    """Ints give the same result as floats."""
    assert_same_for_ints(
        lambda *arrays: student.minibatch_epoch(*arrays, SHUFFLED, 4, 0.5, 0.5),
        *as_ints(GROUPS),
        np.array([1, -1]),
    )
