"""Hidden tests. A Newton run is compared step by step only where rounding cannot change its course."""

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from autograder.testing import (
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
GROUPS = np.array([[1.0, 0], [1, 0], [1, 1], [1, 1], [1, 1]]), np.array([0.0, 1, 0, 1, 1])
PENALTIES = st.sampled_from([0.1, 2, 0.5, 0.01])
few = settings(max_examples=8)
very_few = settings(max_examples=4)


def probability(z):
    return np.exp(-np.logaddexp(0, -z))


def slope(z):
    return probability(z) * probability(-z)


def loss_of(Xh, y, w, l2=0.0):
    return np.logaddexp(0, (1 - 2 * y) * (Xh @ w)).sum() / len(y) + l2 / 2 * (w[1:] @ w[1:])


def gradient_of(Xh, y, w, l2=0.0):
    return (probability(Xh @ w) - y) @ Xh / len(y) + l2 * w * (np.arange(len(w)) > 0)


def hessian_of(Xh, w, l2=0.0):
    return Xh.T * slope(Xh @ w) @ Xh / len(Xh) + l2 * np.diag(np.arange(len(w)) > 0)


def newton_path(Xh, y, l2=0.0, max_iter=100, tol=1e-8, w0=None):
    """The weights at the start and after each damped step."""
    w = np.zeros(Xh.shape[1]) if w0 is None else w0
    yield w
    for _ in range(max_iter):
        f, g, eta = loss_of(Xh, y, w, l2), gradient_of(Xh, y, w, l2), 1.0
        if np.linalg.norm(g) <= tol:
            return
        d = np.linalg.solve(hessian_of(Xh, w, l2), g)
        while loss_of(Xh, y, w - eta * d, l2) > f - 1e-4 * eta * (g @ d) + 1e-14 * f:
            eta /= 2
        yield (w := w - eta * d)


def optimum_of(Xh, y, l2=0.0):
    return list(newton_path(Xh, y, l2, tol=1e-12))[-1]


def is_fair(Xh, y, l2=0.0, w0=None):
    """The run is short, its Hessians are far from singular, and no step or stop hangs on rounding."""
    for step, w in enumerate(newton_path(Xh, y, l2, w0=w0)):
        least, *_, most = np.linalg.eigvalsh(hessian_of(Xh, w, l2))
        size = np.linalg.norm(gradient_of(Xh, y, w, l2))
        if step > 10 or np.abs(Xh @ w).max() > 20 or least < 1e-5 * max(most, 1) or 5e-9 < size < 1e-6:
            return False
    return step >= 3


def design(X):
    return np.insert(np.asarray(X, dtype=float), 0, 1, axis=1)


def as_ints(arrays):
    return [np.rint(array).astype(int) for array in arrays]


def features(rng, n, d):
    """Uncentred, correlated columns of mixed scale."""
    X = rng.normal(0.7, 1, (n, d)) + rng.normal(0, 0.6, (n, 1))
    return design(np.round(X * rng.choice([0.5, 1, 5], d), 1))


def weights(rng, Xh, reach):
    """Weights whose logits stay within ±reach."""
    while True:
        w = rng.normal(size=Xh.shape[1]) / (0.1 + np.abs(Xh).mean(axis=0))
        w = np.round(w * reach * rng.uniform(0.6, 1) / np.abs(Xh @ w).max(), 1)
        if 0 < np.abs(Xh @ w).max() <= reach:
            return w


def weighted_condition(Xh, s):
    return np.linalg.cond(Xh * np.sqrt(s)[:, None])


@st.composite
def points(draw, reach=4):
    """Any shape, wide ones too."""
    rng, n, d = draw(generators()), draw(st.integers(1, 7)), draw(st.integers(1, 3))
    Xh = features(rng, n, d)
    return Xh, 1.0 * (rng.random(n) < 0.5), weights(rng, Xh, reach)


@st.composite
def weighted_problems(draw, condition):
    rng, d, spare = draw(generators()), draw(st.integers(1, 3)), draw(st.integers(1, 5))
    while True:
        Xh = features(rng, n := d + 1 + spare, d)
        r = np.round(Xh @ rng.normal(size=d + 1) + rng.normal(8, 3, n), 1)
        s = rng.choice([0.01, 0.05, 0.2, 0.25, 0.7, 3], n)
        if weighted_condition(Xh, s) <= condition:
            return Xh, r, s


def full_step(Xh, y, w):
    return w - np.linalg.solve(hessian_of(Xh, w), gradient_of(Xh, y, w))


@st.composite
def steps(draw, far):
    """Unless the start is far, the problem is well conditioned and the full step lowers the loss."""
    rng, d, spare = draw(generators()), draw(st.integers(1, 3)), draw(st.integers(1, 5))
    while True:
        Xh = features(rng, n := d + 1 + spare, d)
        y, w = 1.0 * (rng.random(n) < 0.5), weights(rng, Xh, 15 if far else 2)
        is_tame = weighted_condition(Xh, slope(Xh @ w)) <= (1e3 if far else 20)
        if is_tame and (far or loss_of(Xh, y, full_step(Xh, y, w)) < 0.99 * loss_of(Xh, y, w)):
            return Xh, y, w


def noisy(rng, d):
    Xh = features(rng, n := 2 * d + rng.integers(4, 9), d)
    return Xh, 1.0 * (rng.random(n) < probability(Xh @ weights(rng, Xh, 3)))


@st.composite
def fits(draw, penalties):
    """Labels drawn from a planted model, with a finite optimum."""
    rng, d, l2 = draw(generators()), draw(st.integers(1, 3)), draw(penalties)
    while not is_fair(*(data := noisy(rng, d)), l2):
        pass
    return *data, l2


@st.composite
def separable_fits(draw):
    rng, d, l2 = draw(generators()), draw(st.integers(1, 3)), draw(PENALTIES)
    while True:
        Xh = features(rng, 7, d)
        z = Xh @ rng.normal(size=d + 1)
        y = 1.0 * (z > np.median(z))
        if np.linalg.matrix_rank(Xh) == d + 1 and is_fair(Xh, y, l2):
            return Xh, y, l2


@st.composite
def far_starts(draw, penalties):
    """The full step from w0 raises the loss."""
    rng, d, l2 = draw(generators()), draw(st.integers(1, 2)), draw(penalties)
    while True:
        Xh, y = noisy(rng, d)
        if is_fair(Xh, y, l2, w0 := weights(rng, Xh, 12)):
            full = w0 - np.linalg.solve(hessian_of(Xh, w0, l2), gradient_of(Xh, y, w0, l2))
            if loss_of(Xh, y, full, l2) > loss_of(Xh, y, w0, l2):
                return Xh, y, l2, w0


def mild_fit(rng):
    """With its optimum, where the loss is large and the Hessian is well conditioned."""
    d = rng.integers(1, 3)
    while True:
        Xh, y = design(np.round(rng.normal(0.4, 1, (12, d)), 1)), 1.0 * (rng.random(12) < 0.4)
        if is_fair(Xh, y):
            curvatures = np.linalg.eigvalsh(hessian_of(Xh, best := optimum_of(Xh, y)))
            if curvatures[0] > 0.05 and loss_of(Xh, y, best) > 0.4:
                return Xh, y, best


@st.composite
def rounding_traps(draw):
    """A start so close to the optimum that the full step's computed loss is higher, by rounding alone."""
    rng = draw(generators())
    while True:
        Xh, y, best = mild_fit(rng)
        for w0 in best + rng.uniform(2e-10, 1e-9, (10, len(best))):
            *_, w = newton_path(Xh, y, max_iter=1, tol=0, w0=w0)
            if loss_of(Xh, y, w) > loss_of(Xh, y, w0):
                return Xh, y, w0


@st.composite
def separated(draw):
    """Whole numbers, so that every logit is exact. None is 0, and each sign has two rows or more."""
    rng, n, d = draw(generators()), draw(st.integers(4, 6)), draw(st.integers(1, 3))
    while True:
        Xh, w = design(rng.integers(-3, 6, (n, d))), 1.0 * rng.integers(-4, 5, d + 1)
        if (Xh @ w).all() and 2 <= np.sum(Xh @ w > 0) <= n - 2:
            return Xh, 1.0 * (Xh @ w > 0), w, int(rng.integers(n))


def assert_same_hessian(found, wanted, Xh, tolerance=1e-11):
    """Each entry is judged on the scale of its two columns."""
    scale = 1 + np.abs(Xh).max(axis=0)
    assert_close(found, wanted, "H", rtol=tolerance, atol=tolerance * np.outer(scale, scale))


@exercise("hessian", weight=4)
@settings(max_examples=12)
@given(points())
def test_hessian_is_the_derivative_of_the_gradient(student, problem):
    """It matches finite differences of the gradient of the mean loss."""
    Xh, y, w = problem
    differences = central_differences(lambda v: gradient_of(Xh, y, v), w)
    assert_same_hessian(student.hessian(Xh, w, 0.0), differences, Xh, 1e-7)


@side_condition("hessian")
@very_few
@given(points())
def test_hessian_is_symmetric_and_semidefinite(student, problem):
    """It is symmetric, and has no negative eigenvalue."""
    Xh, _, w = problem
    H = as_array(student.hessian(Xh, w, 0.0), (len(w), len(w)), "H")
    rounding = 1e-10 * (1 + np.abs(H).max())
    assert np.abs(H - H.T).max() <= rounding, "H is not symmetric"
    assert np.linalg.eigvalsh(H)[0] >= -rounding, "H has a negative eigenvalue"


@edge("hessian", "option")
@settings(max_examples=12)
@given(points(), PENALTIES.map(lambda l2: {"l2": l2}))
@example((*PAIR, np.array([1.0, 2])), {})
@example((*GROUPS, np.zeros(2)), {"l2": 0.5})
@example((*GROUPS, np.zeros(2)), {"l2": 1.5})  # tells an l2 that is ignored from one that is truncated
def test_penalty_spares_the_intercept(student, problem, options):
    """l2, which is 0 by default, is added to every diagonal entry but that of the intercept."""
    Xh, _, w = problem
    assert_same_hessian(student.hessian(Xh, w, **options), hessian_of(Xh, w, **options), Xh)


@edge("hessian", "type")
def test_hessian_of_ints(student):
    """Ints give the same result as floats."""
    assert_same_for_ints(student.hessian, as_ints(GROUPS)[0], np.array([1, -2]), 0.5)


@edge("hessian", "extreme")
@few
@given(points(reach=20))
@example((*PAIR, np.array([0.0, 20])))
@example((*PAIR, np.array([0.0, 30])))
def test_confident_rows_add_little_curvature(student, problem):
    """It stays right where probabilities come close to 0 and 1."""
    Xh, _, w = problem
    assert_same_hessian(student.hessian(Xh, w, 0.0), hessian_of(Xh, w), Xh)


@edge("hessian", "extreme")
def test_many_rows_need_no_square_matrix(student):
    """It runs on about 100000 rows, where an N × N matrix would take 80 GB."""
    rows, w = design([[-2.0], [0.5], [1.0], [3.0]]), np.array([-0.5, 0.8])
    # Repeating every row equally often leaves a mean as it is.
    H = student.hessian(np.repeat(rows, 24_999, axis=0), w, 0.0)
    assert_same_hessian(H, hessian_of(rows, w), rows, 1e-9)


def assert_row_weights(result, Xh, y, w):
    assert_close(as_parts(result, "r", "s")[1], slope(Xh @ w), "s", rtol=1e-6, atol=0)


def assert_response(result, Xh, y, w):
    z = Xh @ w
    assert_close(as_parts(result, "r", "s")[0], z + (y - probability(z)) / slope(z), "r", rtol=1e-6)


@exercise("working_response")
@very_few
@given(points())
@example((*PAIR, np.array([1.0, 2])))
def test_row_weights_are_the_slopes(student, problem):
    """s is p (1 - p), the slope of the sigmoid at each logit."""
    assert_row_weights(student.working_response(*problem), *problem)


@exercise("working_response", weight=3)
@few
@given(points())
def test_tangent_reaches_the_label(student, problem):
    """r is where the tangent to the sigmoid at each logit reaches the label."""
    assert_response(student.working_response(*problem), *problem)


@edge("working_response", "extreme")
@few
@given(points(reach=15))
@example((*COINS, np.array([0.0, 15])))
def test_nothing_is_clipped(student, problem):
    """r and s are right to 6 digits for logits as large as ±15."""
    result = student.working_response(*problem)
    assert_row_weights(result, *problem)
    assert_response(result, *problem)


@edge("working_response", "type")
def test_response_of_ints(student):
    """Ints give the same result as floats."""
    assert_same_for_ints(student.working_response, *as_ints(GROUPS), np.array([1, -2]))


def assert_same_weights(found, wanted, what="w"):
    assert_close(found, wanted, what, rtol=0, atol=1e-5 * np.abs(wanted).max() + 1e-8)


def minimiser_of(Xh, r, s):
    return np.linalg.lstsq(Xh * np.sqrt(s)[:, None], r * np.sqrt(s))[0]


@exercise("weighted_least_squares")
@settings(max_examples=12)
@given(weighted_problems(condition=20))
def test_weighted_error_is_least(student, problem):
    """No other w has a smaller weighted sum of squared residuals."""
    assert_same_weights(student.weighted_least_squares(*problem), minimiser_of(*problem))


@edge("weighted_least_squares", "corner")
def test_square_system_is_solved_exactly(student):
    """With as many rows as weights, the fit is exact."""
    w = student.weighted_least_squares(PAIR[0], np.array([3.0, 8]), np.array([1.0, 4]))
    assert_same_weights(w, [5.5, 2.5])


@edge("weighted_least_squares", "extreme")
@few
@given(weighted_problems(condition=1e3), st.sampled_from([1e-7, 1e4]))
@example((design([[0], [1], [3]]), np.array([1.0, 4, 2]), np.array([1, 2, 5])), 1e-13)
def test_only_the_ratios_of_the_weights_matter(student, problem, c):
    """Multiplying all of s by one positive number leaves w as it is."""
    Xh, r, s = problem
    assert_same_weights(student.weighted_least_squares(Xh, r, c * s), minimiser_of(Xh, r, s))


@edge("weighted_least_squares", "extreme")
@very_few
@given(generators().map(lambda rng: rng.permutation([1.0, 4, 2, 9])))
def test_poor_conditioning(student, r):
    """It stays accurate at a weighted condition number near 1e4."""
    for x, s in ([90, 91, 92, 93], [0.2, 0.25, 0.1, 0.2]), ([0, 1, 2, 3], [1, 1e-8, 2e-8, 1e-8]):
        Xh, s = design(np.array(x)[:, None]), np.array(s)
        assert_same_weights(student.weighted_least_squares(Xh, r, s), minimiser_of(Xh, r, s))


@edge("weighted_least_squares", "type")
def test_weighted_fit_of_ints(student):
    """Ints give the same result as floats."""
    Xh, r = np.array([[1, 0], [1, 1], [1, 3]]), np.array([1, 4, 2])
    for s in np.array([1, 2, 5]), np.array([0.5, 2, 0.25]):
        assert_same_for_ints(student.weighted_least_squares, Xh, r, s)


@exercise("irls_step")
@settings(max_examples=10)
@given(steps(far=False))
@example((*GROUPS, np.zeros(2)))
def test_irls_is_newton(student, problem):
    """The result is w - d, where H d = g."""
    assert_close(student.irls_step(*problem), full_step(*problem), "the new w", rtol=1e-4, atol=1e-4)


@edge("irls_step", "extreme")
@few
@given(steps(far=True))
@example((*COINS, np.array([3.0, 0])))
@example((*COINS, np.array([0.0, 15])))
def test_step_is_not_damped(student, problem):
    """It takes the full Newton step even far from the optimum, where that can raise the loss."""
    assert_same_weights(student.irls_step(*problem), full_step(*problem), "the new w")


@edge("irls_step", "type")
def test_step_from_ints(student):
    """Ints give the same result as floats."""
    assert_same_for_ints(student.irls_step, *as_ints(GROUPS), np.array([1, -2]))


def fitted(student, Xh, y, *args, **options):
    """The weights, and the other two parts unread."""
    w, losses, converged = as_parts(student.fit_newton(Xh, y, *args, **options), "w", "losses", "converged")
    return as_array(w, Xh.shape[1:], "w"), losses, converged


def assert_losses(losses, path, Xh, y, l2):
    """As far as both go."""
    common = min(len(losses), len(path))
    assert_close(losses[:common], [loss_of(Xh, y, w, l2) for w in path[:common]], "losses", rtol=1e-5)
    assert np.all(np.diff(losses) <= 1e-12), "the loss rises"


def assert_newton_losses(losses, Xh, y, l2=0.0, w0=None, steps=100):
    """A missing or repeated first loss, and where they end, are left to the tests of stopping."""
    losses, path = as_array(losses, (None,), "losses"), list(newton_path(Xh, y, l2, steps, w0=w0))
    losses = losses[1:] if len(losses) > 1 and losses[0] == losses[1] else losses
    assert len(losses) >= 2, says("losses has only {count} entries", count=len(losses))
    start, second = (abs(loss_of(Xh, y, w, l2) - losses[0]) for w in path[:2])
    assert_losses(losses, path[int(second < start) :], Xh, y, l2)


def assert_near_the_optimum(w, best):
    """How near is left to the tests of stopping."""
    assert_close(w, best, "w", atol=0.01 * (1 + np.abs(best).max()))


def assert_same_run(student, Xh, y, **options):
    path, l2 = list(newton_path(Xh, y, **options)), options.get("l2", 0.0)
    w, losses, converged = fitted(student, Xh, y, **options)
    losses, converged = as_array(losses, (None,), "losses"), as_flag(converged, "converged")
    assert len(losses) == len(path), says(
        "losses has {count} entries, but should have {wanted}", count=len(losses), wanted=len(path)
    )
    assert_losses(losses, path, Xh, y, l2)
    assert_same_weights(w, path[-1])
    size = np.linalg.norm(gradient_of(Xh, y, path[-1], l2))
    assert converged == (size <= options.get("tol", 1e-8)), says(
        "converged is {converged}, at a gradient of norm {size}", converged=converged, size=f"{size:.4g}"
    )


@exercise("fit_newton", weight=2)
@settings(max_examples=3)
@given(fits(st.just(0.0)))
def test_fit_reaches_the_optimum(student, problem):
    """From zero it reaches the weights of least loss."""
    Xh, y, _ = problem
    assert_near_the_optimum(fitted(student, Xh, y, 0.0, 100, 1e-8)[0], optimum_of(Xh, y))


@exercise("fit_newton", weight=3)
@very_few
@given(fits(st.just(0.0)))
def test_newton_steps_from_zero(student, problem):
    """It takes Newton steps, and losses holds the loss of each iterate."""
    Xh, y, _ = problem
    assert_newton_losses(fitted(student, Xh, y, 0.0, 100, 1e-8)[1], Xh, y)


@exercise("fit_newton", weight=2)
@very_few
@given(far_starts(st.just(0.0)))
def test_overshooting_steps_are_halved(student, problem):
    """From a w0 where the full step overshoots, the step is halved until the loss falls enough."""
    Xh, y, _, w0 = problem
    w, losses, _ = fitted(student, Xh, y, 0.0, w0=w0)
    assert_newton_losses(losses, Xh, y, w0=w0)
    assert_near_the_optimum(w, optimum_of(Xh, y))


@edge("fit_newton", "option")
@settings(max_examples=5)
@given(fits(PENALTIES) | separable_fits())
@example((design([[1], [2], [4]]), np.array([0.0, 0, 1]), 0.1))
def test_penalty_gives_a_finite_optimum(student, problem):
    """With l2 > 0 it minimises the penalised loss, on separable data too."""
    Xh, y, l2 = problem
    w, losses, _ = fitted(student, Xh, y, l2=l2)
    assert_newton_losses(losses, Xh, y, l2)
    assert_near_the_optimum(w, optimum_of(Xh, y, l2))
    assert len(losses) < 50, "it does not stop at the penalised optimum"


@edge("fit_newton", "option")
@settings(max_examples=2)
@given(far_starts(st.sampled_from([0.05, 0.5])))
@example((*GROUPS, 0.5, np.array([-4.0, 3])))
@example((*GROUPS, 0.5, np.array([0, 0.7])))  # here a full step is right, though only the penalty falls
@example((*GROUPS, 2, np.array([4.0, 2])))  # and here it is wrong, though only the penalty shows that
def test_halving_compares_penalised_losses(student, problem):
    """With l2 > 0, it is the penalised loss that decides whether a step is halved."""
    Xh, y, l2, w0 = problem
    assert_newton_losses(fitted(student, Xh, y, l2=l2, w0=w0)[1], *problem)


@edge("fit_newton", "corner")
def test_fall_must_be_sufficient(student):
    """A step is accepted when the loss falls by 1e-4 · η · g·d, and not when it falls by less."""
    # The full step lands almost opposite the start. It delivers 5e-5 of g·d from one, 2e-4 from the other.
    for w0 in np.array([2.17723, 0]), np.array([2.17697, 0]):
        assert_newton_losses(fitted(student, *COINS, 0.0, w0=w0)[1], *COINS, w0=w0, steps=1)


@edge("fit_newton", "tie")
def test_start_may_meet_tol(student):
    """A gradient whose norm equals tol meets it."""
    w, *_ = fitted(student, *PAIR, tol=0.5)
    assert_close(w, fitted(student, *PAIR, tol=0.501)[0], "w")
    _, losses, converged = fitted(student, *COINS, tol=0)
    assert as_flag(converged, "converged") and np.size(losses) < 3, "it goes on from a gradient of exactly 0"


@edge("fit_newton", "type")
def test_newton_on_ints(student):
    """Ints give the same result as floats."""
    for w0 in None, np.array([-4, 3]):
        assert_same_for_ints(student.fit_newton, *as_ints(GROUPS), 0.5, 2, 1e-8, w0)


@edge("fit_newton", "extreme")
def test_saturated_start_recovers(student):
    """From logits of 20, the first step is halved over twenty times, and the run reaches the optimum."""
    w0 = np.array([20.0, 0])
    w, losses, _ = fitted(student, *GROUPS, 0.0, w0=w0)
    # Later steps magnify the rounding in the first, so only their outcome is compared.
    assert_newton_losses(losses, *GROUPS, w0=w0, steps=1)
    assert_near_the_optimum(w, np.array([0, np.log(2)]))


@edge("fit_newton", "extreme")
@very_few
@given(generators().map(mild_fit), st.permutations([1e3, 1e-3]))
def test_units_do_not_matter(student, problem, units):
    """With columns rescaled by 1e3 or 1e-3 it reaches the same fit, within 15 steps."""
    Xh, y, best = problem
    scale = np.array([1, *units])[: len(best)]
    # A large column magnifies the rounding in its entry of the gradient, so tol grows with it.
    w, losses, _ = fitted(student, Xh * scale, y, 0.0, tol=1e-8 * float(scale.max()))
    assert_close(w * scale, best, "w, in the original units,", atol=1e-3)
    assert len(losses) <= 16, says("it took {count} steps", count=len(losses) - 1)


@edge("fit_newton", "extreme")
@settings(max_examples=14)
@given(rounding_traps())
def test_rounding_refuses_no_step(student, problem):
    """Next to the optimum, where rounding hides the fall in the loss, the full step is accepted."""
    Xh, y, w0 = problem
    w, *_ = fitted(student, Xh, y, 0.0, max_iter=1, tol=1e-12, w0=w0)
    size = np.linalg.norm(gradient_of(Xh, y, w))
    assert size <= 1e-12, says(
        "the gradient at w has norm {size}, though one full step meets tol", size=f"{size:.2g}"
    )


@edge("fit_newton", "stop")
@very_few
@given(fits(st.just(0.0)), st.integers(0, 2))
@example((design([[2], [1], [-1], [0]]), np.array([1.0, 1, 1, 0]), 0.0), 0)
@example((*GROUPS, 0.0), 1)
def test_tol_and_max_iter_end_the_run(student, problem, k):
    """It stops at max_iter or as soon as tol is met, with a loss for each iterate and a flag for the last."""
    Xh, y, _ = problem
    *_, w = newton_path(Xh, y, max_iter=k)
    size = float(np.linalg.norm(gradient_of(Xh, y, w)))
    for max_iter, tol in (k, 0.999 * size), (k, 1.001 * size), (k + 2, 1.001 * size), (k + 1, 0.999 * size):
        assert_same_run(student, Xh, y, max_iter=max_iter, tol=tol)


@edge("fit_newton", "stop")
def test_default_tol(student):
    """By default it stops once the gradient's norm is at most 1e-8."""
    # PAIR is separable: the gradient shrinks slowly, so the default tol decides the last step.
    for data in PAIR, GROUPS:
        assert_same_run(student, *data)
    assert_close(fitted(student, *COINS)[1], [np.log(2)], "losses")


@edge("fit_newton", "stop")
def test_only_max_iter_ends_a_run_at_tol_zero(student):
    """With tol = 0 it takes max_iter steps, 100 by default, unless the gradient is exactly 0."""
    _, losses, converged = fitted(student, *PAIR, max_iter=19, tol=0)
    assert_close(len(losses), 20, "the length of losses")
    assert not as_flag(converged, "converged"), "converged is True, though the gradient is not 0"
    # Each row comes with both labels, so there is an optimum. Rounding all but never cancels in five entries.
    rows = design(np.round(np.sin(np.outer(np.arange(1, 8), np.arange(1, 5))), 2))
    Xh, y = np.vstack([rows, rows, rows[:3]]), np.repeat([0.0, 1], [7, 10])
    _, losses, converged = fitted(student, Xh, y, tol=0)
    if not as_flag(converged, "converged"):
        assert_close(len(losses), 101, "the length of losses")


def factors(student, w, *args, **options):
    """Those of the features. One more in front, for the intercept, is left to a test of its own."""
    found = as_array(student.odds_ratios(w, *args, **options), (None,))
    return found[1:] if len(found) == len(w) else found


@exercise("odds_ratios")
@settings(max_examples=6)
@given(points())
@example((*PAIR, np.array([-3.0, 2])))
def test_one_unit_multiplies_the_odds(student, problem):
    """One more unit of a feature multiplies the odds by e to the power of its weight."""
    *_, w = problem
    assert_close(factors(student, w, 1.0), np.exp(w[1:]))


@edge("odds_ratios", "option")
@settings(max_examples=6)
@given(points(), st.sampled_from([10, 0.5, -2, 2.5]).map(lambda delta: {"delta": delta}))
@example((*PAIR, np.array([1.0, 2, -1])), {})
@example((*PAIR, np.array([1.0, 2, -1])), {"delta": 0})
@example((*PAIR, np.array([1.0, 2, -1])), {"delta": -0.5})
def test_factors_compound(student, problem, options):
    """A rise by delta, which is 1 by default, gives the factor for one unit to the power delta."""
    *_, w = problem
    assert_close(factors(student, w, **options), np.exp(w[1:]) ** options.get("delta", 1), atol=0)


@edge("odds_ratios", "form")
def test_intercept_has_no_factor(student):
    """There is one factor for each feature, and none for the intercept."""
    as_array(student.odds_ratios(np.array([1.0, 2, -1])), (2,))


@edge("odds_ratios", "type")
def test_odds_ratios_of_ints(student):
    """Ints give the same result as floats."""
    assert_same_for_ints(student.odds_ratios, np.array([-3, 1, -1]), 0.5)


def assert_verdict(student, Xh, y, w, wanted):
    found = as_flag(student.separates(Xh, y, w))
    assert found == wanted, says(
        "the result is {found}, for the logits {z} and the labels {y}", found=found, z=Xh @ w, y=y
    )


@exercise("separates")
@settings(max_examples=6)
@given(separated())
@example((COINS[0], np.array([0.0, 0, 1, 1]), np.array([0.0, 1]), 0))
@example((COINS[0], np.array([0.0, 0, 1, 1]), np.array([0.0, 1]), 3))
def test_every_row_must_be_on_its_side(student, problem):
    """It is True when every row is on the side of its label, and False when even one is not."""
    Xh, y, w, row = problem
    assert_verdict(student, Xh, y, w, True)
    assert_verdict(student, Xh, np.where(np.arange(len(y)) == row, 1 - y, y), w, False)
    assert_verdict(student, Xh, y, -w, False)
    assert_verdict(student, Xh, y, np.append(w[0] - 1 - (Xh @ w).max(), w[1:]), False)


@edge("separates", "tie")
@very_few
@given(separated())
def test_boundary_is_on_neither_side(student, problem):
    """A row with a logit of exactly 0 makes it False, for both labels."""
    Xh, y, w, _ = problem
    z = Xh @ w
    for nearest in z[y == 1].min(), z[y == 0].max():
        assert_verdict(student, Xh, y, np.append(w[0] - nearest, w[1:]), False)
    assert_verdict(student, Xh, y, 0 * w, False)


@edge("separates", "corner")
def test_one_class_can_be_separated(student):
    """The answer can be True or False when all the labels are the same."""
    for y, w in (np.ones(2), np.array([3.0, 1])), (np.zeros(2), np.array([-3.0, 1])):
        assert_verdict(student, PAIR[0], y, w, True)
        assert_verdict(student, PAIR[0], y, -w, False)


@edge("separates", "extreme")
@very_few
@given(separated())
def test_scale_of_the_weights_is_irrelevant(student, problem):
    """Multiplying w by a positive number, even a tiny one, leaves the answer as it is."""
    Xh, y, w, _ = problem
    for c in 2.0**-4, 2.0**-70:
        assert_verdict(student, Xh, y, c * w, True)
    assert_verdict(student, Xh, y, -(2.0**-70) * w, False)


@edge("separates", "extreme")
def test_any_margin_is_enough(student):
    """Every row counts, even one that is very close to the boundary, or one among many."""
    for sign in 1, -1:
        y = np.array([sign < 0, sign > 0], dtype=float)
        assert_verdict(student, design([[0], [1]]), y, sign * np.array([-(2.0**-45), 1]), True)
    Xh, y, w = design(np.arange(120)[:, None]), np.repeat([0.0, 1], 60), np.array([-119.0, 2])
    assert_verdict(student, Xh, y, w, True)
    assert_verdict(student, Xh, np.append(y[:-1], 0), w, False)


@edge("separates", "type")
def test_separation_of_ints(student):
    """Ints give the same result as floats."""
    for w in np.array([1, 2]), np.array([2, 1]):
        assert_same_for_ints(student.separates, *as_ints(PAIR), w)
