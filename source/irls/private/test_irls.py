"""Hidden tests. A Newton run is compared step by step only where rounding cannot change its course."""

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from autograder.testing import (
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
GROUPS = np.array([[1, 0], [1, 0], [1, 1], [1, 1], [1, 1]]), np.array([0, 1, 0, 1, 1])
PENALTIES = st.sampled_from([0.1, 2, 0.5, 0.01])
few = settings(max_examples=8)
very_few = settings(max_examples=5)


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
    return np.insert(X, 0, 1, axis=1)


def features(rng, n, d):
    """Uncentred, correlated columns of mixed scale; one time in four, ints."""
    if rng.random() < 0.25:
        return design(rng.integers(-3, 7, (n, d)))
    X = rng.normal(0.7, 1, (n, d)) + rng.normal(0, 0.6, (n, 1))
    return design(np.round(X * rng.choice([0.5, 1, 5], d), 1))


def labels(rng, positive):
    return positive.astype(rng.choice(["int64", "float64"]))


def weights(rng, Xh, reach):
    """Weights whose logits stay within ±reach; at times, ints."""
    while True:
        w = rng.normal(size=Xh.shape[1]) / (0.1 + np.abs(Xh).mean(axis=0))
        w = np.round(w * reach * rng.uniform(0.6, 1) / np.abs(Xh @ w).max(), 2)
        w = np.rint(w).astype(int) if rng.random() < 0.2 else w
        if 0 < np.abs(Xh @ w).max() <= reach:
            return w


def weighted_condition(Xh, s):
    return np.linalg.cond(Xh * np.sqrt(s)[:, None])


@st.composite
def points(draw, reach=4):
    """Any shape, wide ones too."""
    rng, n, d = draw(generators()), draw(st.integers(1, 7)), draw(st.integers(1, 3))
    Xh = features(rng, n, d)
    return Xh, labels(rng, rng.random(n) < 0.5), weights(rng, Xh, reach)


@st.composite
def weighted_problems(draw):
    rng, d, spare = draw(generators()), draw(st.integers(1, 3)), draw(st.integers(1, 5))
    while True:
        Xh = features(rng, n := d + 1 + spare, d)
        r = np.round(Xh @ rng.normal(size=d + 1) + rng.normal(8, 3, n), 1)
        s = rng.choice([0.01, 0.05, 0.2, 0.25, 0.7, 3], n)
        if Xh.dtype == int:
            r, s = r.astype(int), rng.integers(1, 9, n)
        if weighted_condition(Xh, s) <= 1e3:
            return Xh, r, s


@st.composite
def steps(draw, reach):
    rng, d, spare = draw(generators()), draw(st.integers(1, 3)), draw(st.integers(1, 5))
    while True:
        Xh = features(rng, n := d + 1 + spare, d)
        if weighted_condition(Xh, slope(Xh @ (w := weights(rng, Xh, reach)))) <= 1e3:
            return Xh, labels(rng, rng.random(n) < 0.5), w


def noisy(rng, d):
    Xh = features(rng, n := 2 * d + rng.integers(4, 9), d)
    return Xh, labels(rng, rng.random(n) < probability(Xh @ weights(rng, Xh, 3)))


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
        y = labels(rng, z > np.median(z))
        if np.linalg.matrix_rank(Xh) == d + 1 and is_fair(Xh, y, l2):
            return Xh, y, l2


@st.composite
def far_starts(draw):
    """The full step from w0 raises the loss."""
    rng, d, l2 = draw(generators()), draw(st.integers(1, 2)), draw(st.sampled_from([0.0, 0.05, 0.5]))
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
        Xh, y = design(np.round(rng.normal(0.4, 1, (12, d)), 1)), labels(rng, rng.random(12) < 0.4)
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
    """Small ints, so that every logit is exact. None is 0, and the labels follow their signs."""
    rng, n, d = draw(generators()), draw(st.integers(2, 6)), draw(st.integers(1, 3))
    while True:
        Xh, w = design(rng.integers(-3, 6, (n, d))), rng.integers(-4, 5, d + 1)
        if (Xh @ w).all() and (Xh @ w).min() < 0 < (Xh @ w).max():
            return Xh, labels(rng, Xh @ w > 0), w, int(rng.integers(n))


def assert_same_hessian(found, wanted, Xh, tolerance=1e-11):
    """Each entry is judged on the scale of its two columns."""
    scale = 1 + np.abs(Xh).max(axis=0)
    assert_close(found, wanted, "H", rtol=tolerance, atol=tolerance * np.outer(scale, scale))


@exercise("hessian", weight=2)
@settings(max_examples=12)
@given(points())
def test_hessian_is_the_derivative_of_the_gradient(student, problem):
    """It matches finite differences of the mean loss's gradient."""
    Xh, y, w = problem
    differences = central_differences(lambda v: gradient_of(Xh, y, v), w)
    assert_same_hessian(student.hessian(Xh, w), differences, Xh, 1e-7)


@exercise("hessian", weight=2)
@settings(max_examples=12)
@given(points(), PENALTIES)
@example((*PAIR, np.array([1, 2])), 0)
@example((*GROUPS, np.array([0, 0])), 0.5)
def test_penalty_spares_the_intercept(student, problem, l2):
    """The penalty adds l2 to every diagonal entry but the intercept's."""
    Xh, _, w = problem
    assert_same_hessian(student.hessian(Xh, w, l2=l2), hessian_of(Xh, w, l2), Xh)


@exercise("hessian")
@few
@given(points(reach=20))
@example((*PAIR, np.array([0, 20])))
@example((*PAIR, np.array([0, 30])))
def test_confident_rows_add_little_curvature(student, problem):
    """It stays right where probabilities come close to 0 and 1."""
    Xh, _, w = problem
    assert_same_hessian(student.hessian(Xh, w), hessian_of(Xh, w), Xh)


@side_condition("hessian")
@very_few
@given(points(), PENALTIES)
def test_hessian_is_symmetric_and_semidefinite(student, problem, l2):
    """It is symmetric, and has no negative eigenvalue."""
    Xh, _, w = problem
    H = as_array(student.hessian(Xh, w, l2), (len(w), len(w)), "H")
    rounding = 1e-10 * (1 + np.abs(H).max())
    assert np.abs(H - H.T).max() <= rounding, "H is not symmetric"
    assert np.linalg.eigvalsh(H)[0] >= -rounding, "H has a negative eigenvalue"


@exercise("hessian", weight=2)
def test_many_rows_need_no_square_matrix(student):
    """It runs on about 100,000 rows, where an N × N matrix would take 80 GB."""
    rows, w = design(np.array([[-2.0], [0.5], [1.0], [3.0]])), np.array([-0.5, 0.8])
    # Repeating every row equally often leaves a mean as it is.
    assert_same_hessian(student.hessian(np.repeat(rows, 24_999, axis=0), w), hessian_of(rows, w), rows, 1e-9)


def assert_working_response(student, Xh, y, w):
    r, s = as_parts(student.working_response(Xh, y, w), "r", "s")
    z = Xh @ w
    assert_close(s, slope(z), "s", rtol=1e-6, atol=0)
    assert_close(r, z + (y - probability(z)) / slope(z), "r", rtol=1e-6)


@exercise("working_response", weight=2)
@settings(max_examples=15)
@given(points())
def test_tangent_reaches_the_label(student, problem):
    """s is the sigmoid's slope at each logit, and r is where its tangent reaches the label."""
    assert_working_response(student, *problem)


@exercise("working_response")
@few
@given(points(reach=15))
@example((*COINS, np.array([0, 15])))
def test_nothing_is_clipped(student, problem):
    """r and s are right to 6 digits for logits as large as ±15."""
    assert_working_response(student, *problem)


def assert_same_weights(found, wanted, what="w"):
    assert_close(found, wanted, what, rtol=0, atol=1e-5 * np.abs(wanted).max() + 1e-8)


def minimiser_of(Xh, r, s):
    return np.linalg.lstsq(Xh * np.sqrt(s)[:, None], r * np.sqrt(s))[0]


@exercise("weighted_least_squares", weight=3)
@settings(max_examples=15)
@given(weighted_problems())
@example((PAIR[0], np.array([3, 8]), np.array([1, 4])))
def test_weighted_error_is_least(student, problem):
    """No other w has a smaller weighted sum of squared residuals."""
    assert_same_weights(student.weighted_least_squares(*problem), minimiser_of(*problem))


@exercise("weighted_least_squares")
@few
@given(weighted_problems(), st.sampled_from([1e-7, 1e4]))
@example((design(np.array([[0], [1], [3]])), np.array([1, 4, 2]), np.array([1, 2, 5])), 1e-13)
def test_only_the_ratios_of_the_weights_matter(student, problem, c):
    """Multiplying all of s by one positive number leaves w as it is."""
    Xh, r, s = problem
    assert_same_weights(student.weighted_least_squares(Xh, r, c * s), minimiser_of(Xh, r, s))


@exercise("weighted_least_squares")
@very_few
@given(generators().map(lambda rng: rng.permutation([1, 4, 2, 9])))
def test_poor_conditioning(student, r):
    """It stays accurate at a weighted condition number near 1e4."""
    for x, s in ([90, 91, 92, 93], [0.2, 0.25, 0.1, 0.2]), ([0, 1, 2, 3], [1, 1e-8, 2e-8, 1e-8]):
        Xh, s = design(np.array(x)[:, None]), np.array(s)
        assert_same_weights(student.weighted_least_squares(Xh, r, s), minimiser_of(Xh, r, s))


def assert_full_step(student, Xh, y, w):
    d = np.linalg.solve(hessian_of(Xh, w), gradient_of(Xh, y, w))
    assert_same_weights(student.irls_step(Xh, y, w), w - d, "the new w")


@exercise("irls_step", weight=2)
@settings(max_examples=12)
@given(steps(reach=2))
@example((*GROUPS, np.array([0, 0])))
def test_irls_is_newton(student, problem):
    """The result is w - d, where H d = g."""
    assert_full_step(student, *problem)


@exercise("irls_step")
@few
@given(steps(reach=15))
@example((*COINS, np.array([3, 0])))
@example((*COINS, np.array([0, 15])))
def test_step_is_not_damped(student, problem):
    """The full step is taken even far from the optimum, where it can raise the loss."""
    assert_full_step(student, *problem)


def fitted(student, Xh, y, **options):
    w, losses, converged = as_parts(student.fit_newton(Xh, y, **options), "w", "losses", "converged")
    return (
        as_array(w, Xh.shape[1:], "w"),
        as_array(losses, (None,), "losses"),
        as_flag(converged, "converged"),
    )


def assert_same_run(student, Xh, y, **options):
    path, l2 = list(newton_path(Xh, y, **options)), options.get("l2", 0.0)
    w, losses, converged = fitted(student, Xh, y, **options)
    for step, (found, v) in enumerate(zip(losses, path, strict=False)):
        wanted = loss_of(Xh, y, v, l2)
        if not abs(found - wanted) <= 1e-5 * wanted:
            raise AssertionError(f"losses[{step}] is {found:.7g}, but should be {wanted:.7g}")
    assert len(losses) == len(path), f"losses has {len(losses)} entries, but should have {len(path)}"
    assert np.all(np.diff(losses) <= 1e-12), "the loss rises"
    assert_same_weights(w, path[-1])
    size = np.linalg.norm(gradient_of(Xh, y, path[-1], l2))
    assert converged == (size <= options.get("tol", 1e-8)), (
        f"converged is {converged}, at a gradient of norm {size:.4g}"
    )


@exercise("fit_newton", weight=3)
@very_few
@given(fits(st.just(0.0)))
@example((*PAIR, 0.0))  # separable: the gradient shrinks slowly, so the default tol decides the last step
def test_newton_steps_from_zero(student, problem):
    """From zero it takes Newton steps until the gradient's norm is at most 1e-8, recording each loss."""
    Xh, y, _ = problem
    assert_same_run(student, Xh, y)


@exercise("fit_newton", weight=2)
@settings(max_examples=6)
@given(fits(PENALTIES) | separable_fits())
@example((design(np.array([[1], [2], [4]])), np.array([0, 0, 1]), 0.1))
def test_penalty_gives_a_finite_optimum(student, problem):
    """With l2 > 0 it minimises the penalised loss, on separable data too."""
    Xh, y, l2 = problem
    assert_same_run(student, Xh, y, l2=l2)


@exercise("fit_newton", weight=2)
@very_few
@given(far_starts())
@example((*GROUPS, 0.5, np.array([-4, 3])))
@example((*GROUPS, 0.5, np.array([0, 0.7])))  # here a full step is right, though only the penalty falls
@example((*GROUPS, 2, np.array([4, 2])))  # and here it is wrong, though only the penalty shows that
def test_overshooting_steps_are_halved(student, problem):
    """From a w0 where the full step overshoots, it is halved as often as needed, and the loss never rises."""
    Xh, y, l2, w0 = problem
    assert_same_run(student, Xh, y, l2=l2, w0=w0)


@exercise("fit_newton")
def test_saturated_start_recovers(student):
    """From logits of 20, the first step is halved over twenty times, and the run reaches the optimum."""
    w0 = np.array([20, 0])
    assert_same_run(student, *GROUPS, max_iter=1, w0=w0)
    # Later steps magnify the rounding in that one, so only the outcome is compared.
    w, losses, converged = fitted(student, *GROUPS, w0=w0)
    assert np.all(np.diff(losses) <= 1e-12), "the loss rises"
    assert_close(w, [0, np.log(2)], "w", atol=1e-6)
    assert converged, "converged is False"


@exercise("fit_newton")
def test_fall_must_be_sufficient(student):
    """A step is accepted when it delivers 1e-4 of the fall η g·d, and not for less."""
    # The full step lands almost opposite the start. It delivers 5e-5 of g·d from one, 2e-4 from the other.
    for intercept in 2.17723, 2.17697:
        assert_same_run(student, *COINS, max_iter=1, w0=np.array([intercept, 0]))


@exercise("fit_newton", weight=2)
@very_few
@given(fits(st.sampled_from([0.0, 0.1])), st.integers(0, 2))
@example((np.array([[1, 2], [1, 1], [1, -1], [1, 0]]), np.array([1, 1, 1, 0]), 0.0), 0)
@example((*GROUPS, 0.0), 1)
def test_tol_and_max_iter_end_the_run(student, problem, k):
    """It stops as soon as tol is met or max_iter is spent, and converged describes the returned w."""
    Xh, y, l2 = problem
    *_, w = newton_path(Xh, y, l2, max_iter=k)
    size = float(np.linalg.norm(gradient_of(Xh, y, w, l2)))
    for max_iter, tol in (k, 0.999 * size), (k, 1.001 * size), (k + 2, 1.001 * size), (k + 1, 0.999 * size):
        assert_same_run(student, Xh, y, l2=l2, max_iter=max_iter, tol=tol)


@side_condition("fit_newton")
def test_start_may_meet_tol(student):
    """No step is taken from a start whose gradient's norm equals tol."""
    for data, tol in (PAIR, 0.5), (COINS, 0):
        w, losses, converged = fitted(student, *data, tol=tol)
        assert_close(losses, [np.log(2)], "losses")
        assert_close(w, [0, 0], "w")
        assert converged, "converged is False"


@side_condition("fit_newton")
def test_only_max_iter_ends_a_run_at_tol_zero(student):
    """With tol = 0 it goes on for max_iter steps, 100 by default, unless the gradient is exactly 0."""
    _, losses, converged = fitted(student, *PAIR, max_iter=19, tol=0)
    assert_close(len(losses), 20, "the length of losses")
    assert not converged, "converged is True, though the gradient is not 0"
    # Each row comes with both labels, so there is an optimum. Rounding all but never cancels in five entries.
    rows = design(np.round(np.sin(np.outer(np.arange(1, 8), np.arange(1, 5))), 2))
    Xh, y = np.vstack([rows, rows, rows[:3]]), np.repeat([0, 1], [7, 10])
    _, losses, converged = fitted(student, Xh, y, tol=0)
    if not converged:
        assert_close(len(losses), 101, "the length of losses")


@exercise("fit_newton")
@very_few
@given(generators().map(mild_fit), st.permutations([1e3, 1e-3]))
def test_units_do_not_matter(student, problem, units):
    """With columns rescaled by 1e3 or 1e-3 it reaches the same fit, within 15 steps."""
    Xh, y, best = problem
    scale = np.array([1, *units])[: len(best)]
    # A large column magnifies the rounding in its entry of the gradient, so tol grows with it.
    w, losses, converged = fitted(student, Xh * scale, y, tol=1e-8 * float(scale.max()))
    assert_close(w * scale, best, "w, in the original units,", atol=1e-3)
    assert converged, "converged is False"
    assert len(losses) <= 16, f"it took {len(losses) - 1} steps"


@side_condition("fit_newton")
@settings(max_examples=14)
@given(rounding_traps())
def test_rounding_refuses_no_step(student, problem):
    """Next to the optimum, where the fall in the loss is lost in rounding, the full step is accepted."""
    Xh, y, w0 = problem
    *_, converged = fitted(student, Xh, y, max_iter=1, tol=1e-12, w0=w0)
    assert converged, "converged is False, though one full step meets tol"


@exercise("odds_ratios")
@few
@given(points())
@example((*PAIR, np.array([-3, 2])))
def test_one_unit_multiplies_the_odds(student, problem):
    """One more unit of a feature multiplies the odds by e to the power of its weight."""
    *_, w = problem
    assert_close(student.odds_ratios(w), np.exp(w[1:]))


@exercise("odds_ratios")
@few
@given(points(), st.sampled_from([10, 0.5, -2, 2.5]))
@example((*PAIR, np.array([1, 2, -1])), 0)
@example((*PAIR, np.array([1, 2, -1])), -0.5)
def test_factors_compound(student, problem, delta):
    """A rise by delta gives the factor for one unit, to the power delta."""
    *_, w = problem
    assert_close(student.odds_ratios(w, delta=delta), np.exp(w[1:]) ** delta, atol=0)


def assert_verdict(student, Xh, y, w, wanted):
    found = as_flag(student.separates(Xh, y, w))
    assert found == wanted, f"the result is {found}, for the logits {Xh @ w} and the labels {y}"


@exercise("separates", weight=2)
@few
@given(separated())
@example((PAIR[0], np.array([1, 1]), np.array([3, 1]), 0))
@example((PAIR[0], np.array([0, 0]), np.array([-3, 1]), 1))
@example((design(np.arange(120)[:, None]), np.arange(120) // 60, np.array([-119, 2]), 119))
def test_every_row_must_be_on_its_side(student, problem):
    """It is True when every logit has its label's sign, and False when even one has not."""
    Xh, y, w, row = problem
    assert_verdict(student, Xh, y, w, True)
    assert_verdict(student, Xh, np.where(np.arange(len(y)) == row, 1 - y, y), w, False)
    assert_verdict(student, Xh, y, -w, False)


@exercise("separates")
@very_few
@given(separated())
def test_boundary_is_on_neither_side(student, problem):
    """A row with a logit of exactly 0 makes it False, whatever its label."""
    Xh, y, w, _ = problem
    z = Xh @ w
    assert_verdict(student, Xh, y, w, True)
    for nearest in z[y == 1].min(), z[y == 0].max():
        assert_verdict(student, Xh, y, np.append(w[0] - nearest, w[1:]), False)
    assert_verdict(student, Xh, y, 0 * w, False)


@exercise("separates")
@very_few
@given(separated())
def test_scale_of_the_weights_is_irrelevant(student, problem):
    """Multiplying w by a positive number, however small, leaves the answer as it is."""
    Xh, y, w, _ = problem
    for c in 2.0**-4, 2.0**-70:
        assert_verdict(student, Xh, y, c * w, True)
    assert_verdict(student, Xh, y, -(2.0**-70) * w, False)


@side_condition("separates")
def test_any_margin_is_enough(student):
    """A row counts as on its side however close to the boundary it is."""
    for sign in 1, -1:
        y = np.array([sign < 0, sign > 0], dtype=int)
        assert_verdict(student, design(np.array([[0], [1]])), y, sign * np.array([-(2.0**-45), 1]), True)
