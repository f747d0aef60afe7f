"""Hidden tests. Any damping is allowed, so a fit is judged by where it ends and never by its path."""

import math
from functools import partial

import numpy as np
import pytest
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
)

REACH = {"gaussian": 500, "bernoulli": 500, "poisson": 30}
FAMILIES = st.sampled_from(list(REACH))
CUMULANT = {"gaussian": lambda e: e**2 / 2, "bernoulli": lambda e: np.logaddexp(0, e), "poisson": np.exp}
MEAN = {"gaussian": lambda e: e, "bernoulli": lambda e: 1 / (1 + np.exp(-e)), "poisson": np.exp}
VARIANCE = {"gaussian": np.ones_like, "bernoulli": lambda e: 0.25 / np.cosh(e / 2) ** 2, "poisson": np.exp}
few = settings(max_examples=8)


def design(X):
    return np.insert(np.reshape(X, (len(X), -1)).astype(float), 0, 1, axis=1)


def as_ints(arrays):
    return [np.rint(array).astype(int) for array in arrays]


def loss_of(Xh, y, w, family):
    return np.mean(CUMULANT[family](Xh @ w) - y * (Xh @ w))


def gradient_of(Xh, y, w, family):
    return (MEAN[family](Xh @ w) - y) @ Xh / len(y)


def probit_loss_of(Xh, y, w):
    return -np.mean([math.log(math.erfc(-margin / math.sqrt(2)) / 2) for margin in (2 * y - 1) * (Xh @ w)])


def features(rng, n, d):
    """Uncentred, correlated columns of mixed scale."""
    X = rng.normal(0.7, 0.8, (n, d)) + rng.normal(0, 0.5, (n, 1))
    return design(np.round(X * rng.choice([0.5, 1, 10], d), 1))


def outcomes(rng, eta, family):
    """Drawn from the model."""
    if family == "gaussian":
        return np.round(eta + rng.normal(0, 2, len(eta)), 1)
    y = rng.poisson(np.exp(eta)) if family == "poisson" else rng.random(len(eta)) < MEAN[family](eta)
    return y.astype(float)


@st.composite
def vectors(draw):
    rng, n = draw(generators()), draw(st.integers(1, 5))
    return np.round(rng.uniform(-6, 6, n), 1)


@st.composite
def points(draw, family, reach=4):
    """Data, and weights that have nothing to do with them, whose scores are within ±reach."""
    rng, n, d = draw(generators()), draw(st.integers(1, 7)), draw(st.integers(1, 3))
    Xh = features(rng, n, d)
    w = rng.normal(size=d + 1)
    w = np.trunc(w * 100 * rng.uniform(0.4, 1) * reach / (np.abs(Xh) @ np.abs(w)).max()) / 100
    return Xh, outcomes(rng, rng.normal(0.5, 1, n), family), w


@st.composite
def distant_points(draw):
    family = draw(FAMILIES)
    return *draw(points(family, REACH[family] - 1)), family


@st.composite
def fittable(draw, family, large=False):
    """The first d + 1 rows are well conditioned, and pin the weights down so that the optimum is finite."""
    rng, d = draw(generators()), draw(st.integers(1, 3))
    n = draw(st.integers(2 * d + 4, 14))
    while True:
        Xh = features(rng, n, d)
        if large:
            # Rounding in the gradient grows with counts × features², and must stay far below tol.
            Xh = np.round(Xh / np.maximum(1, np.abs(Xh).max(axis=0) / 4), 2)
        size = np.maximum(np.abs(Xh).max(axis=0), 1)
        if np.linalg.cond(Xh[: d + 1] / size) < 20:
            break
    level = (
        rng.uniform(7, 8)
        if large
        else rng.uniform(-1, 2.5) * {"gaussian": 8, "bernoulli": 0.5}.get(family, 1)
    )
    y = outcomes(rng, level + Xh[:, 1:] @ (rng.uniform(-1, 1, d) / size[1:]) / (d if large else 1), family)
    if family == "bernoulli":
        Xh[-d - 1 :], y[-d - 1 :] = Xh[: d + 1], 1 - y[: d + 1]
    if family == "poisson":
        y[: d + 1] += 2
    return Xh, y


@st.composite
def any_fittable(draw):
    family = draw(FAMILIES)
    return *draw(fittable(family)), family


def ends_of_the_range(family):
    return [round(sign * share * REACH[family], 1) for share in (0.03, 0.08, 0.7, 1) for sign in (1, -1)]


def assert_elementwise(function, oracle, eta, family):
    floor = 1e-14 if family == "bernoulli" else 0
    assert_close(function(eta, family), oracle[family](np.asarray(eta, dtype=float)), atol=floor)


def assert_any_shape(function, oracle, family):
    for eta in (2, -1.5, np.array([1.0, -2]), np.array([[0.5], [-1]]), np.arange(-3, 3).reshape(1, 2, 3) / 2):
        assert_elementwise(function, oracle, eta, family)


@exercise("glm_mean")
@settings(max_examples=5)
@given(vectors())
def test_gaussian_and_poisson_means(student, eta):
    """The Gaussian mean is η, and the Poisson mean is e^η."""
    assert_elementwise(student.glm_mean, MEAN, eta, "gaussian")
    assert_elementwise(student.glm_mean, MEAN, eta, "poisson")


@exercise("glm_mean")
@few
@given(vectors())
@example(np.array([-1.0, 0, 2]))
def test_bernoulli_mean(student, eta):
    """The Bernoulli mean is the derivative of ln(1 + e^η)."""
    assert_elementwise(student.glm_mean, MEAN, eta, "bernoulli")


@edge("glm_mean", "extreme")
def test_mean_over_the_whole_range(student):
    """It is right up to |η| = 30 for Poisson and 500 otherwise, without clipping."""
    for family in REACH:
        assert_elementwise(student.glm_mean, MEAN, np.array(ends_of_the_range(family)), family)


@edge("glm_mean", "form")
def test_mean_keeps_the_shape(student):
    """A single number gives a single number, and an array gives an array of the same shape."""
    for family in REACH:
        assert_any_shape(student.glm_mean, MEAN, family)


@edge("glm_mean", "corner")
def test_unknown_family_is_refused(student):
    """An unknown family raises ValueError."""
    for family in ("gamma", "beta", "pareto", ""):
        with pytest.raises(ValueError):
            student.glm_mean(np.array([0.5, 1]), family)


@edge("glm_mean", "type")
def test_mean_of_ints(student):
    """Ints give the same result as floats."""
    for family in REACH:
        assert_same_for_ints(student.glm_mean, np.array([-1, 0, 2]), family)


def variances(student, eta, family):
    """A single number stands for all the entries. Another test pins the shape."""
    found = student.glm_variance(eta, family)
    return np.full(len(eta), found) if np.ndim(found) == 0 else found


@exercise("glm_variance")
@settings(max_examples=5)
@given(vectors())
def test_gaussian_and_poisson_variances(student, eta):
    """The Gaussian variance is 1, and the Poisson variance is e^η."""
    assert_elementwise(partial(variances, student), VARIANCE, eta, "gaussian")
    assert_elementwise(student.glm_variance, VARIANCE, eta, "poisson")


@exercise("glm_variance")
@few
@given(vectors())
@example(np.array([-1.0, 0, 2]))
def test_bernoulli_variance(student, eta):
    """The Bernoulli variance is the derivative of the Bernoulli mean."""
    assert_elementwise(student.glm_variance, VARIANCE, eta, "bernoulli")


@edge("glm_variance", "extreme")
def test_variance_over_the_whole_range(student):
    """It is right up to |η| = 30 for Poisson and 500 otherwise, without clipping."""
    for family in REACH:
        assert_elementwise(partial(variances, student), VARIANCE, np.array(ends_of_the_range(family)), family)
    # Alone, as a floor under tiny values cannot be seen beside huge ones.
    assert_elementwise(partial(variances, student), VARIANCE, np.array([-30.0, -29.0]), "poisson")


@edge("glm_variance", "form")
def test_variance_keeps_the_shape(student):
    """A single number gives a single number, and an array gives an array of the same shape."""
    for family in REACH:
        assert_any_shape(student.glm_variance, VARIANCE, family)


@edge("glm_variance", "type")
def test_variance_of_ints(student):
    """Ints give the same result as floats."""
    for family in REACH:
        assert_same_for_ints(student.glm_variance, np.array([-1, 0, 2]), family)


def at_the_ends(test):
    """Pin one row at each end of each family's range, with a target that the score gets badly wrong."""
    for family, reach in REACH.items():
        for sign in (1, -1):
            problem = design([sign]), np.array([float(sign < 0)]), np.array([0.0, reach]), family
            test = example(problem)(test)
    return test


def assert_loss(student, Xh, y, w, family):
    size = 1 + np.mean(CUMULANT[family](Xh @ w) + np.abs(y * (Xh @ w)))
    assert_close(student.glm_loss(Xh, y, w, family), loss_of(Xh, y, w, family), atol=1e-10 * size)


@exercise("glm_loss")
@few
@given(points("gaussian"))
@example((design([1, 2, 4]), np.array([3.0, -1, 2]), np.array([-1.0, 2])))
def test_gaussian_loss(student, problem):
    """The Gaussian loss is the mean of η²/2 - yη."""
    assert_loss(student, *problem, "gaussian")


@exercise("glm_loss")
@few
@given(points("bernoulli"))
@example((design([1, 2, 0]), np.array([1.0, 0, 1]), np.array([-1.0, 2])))
def test_bernoulli_loss(student, problem):
    """The Bernoulli loss is the mean of ln(1 + e^η) - yη."""
    assert_loss(student, *problem, "bernoulli")


@exercise("glm_loss")
@few
@given(points("poisson"))
@example((design([1, 2, 0]), np.array([0.0, 25, 3]), np.array([-1.0, 2])))
def test_poisson_loss(student, problem):
    """The Poisson loss is the mean of e^η - yη."""
    assert_loss(student, *problem, "poisson")


@edge("glm_loss", "extreme")
@few
@given(distant_points())
@at_the_ends
@example((design([1, -1]), np.array([1.0, 0]), np.array([1.0, 15.0]), "bernoulli"))
@example((design([1]), np.array([1.0]), np.array([1.0, 15.0]), "bernoulli"))
def test_loss_over_the_whole_range(student, problem):
    """It is right up to |η| = 30 for Poisson and 500 otherwise, with no limit on a row's loss."""
    assert_loss(student, *problem)


# Valid in every family.
WHOLE = np.array([[1, 1], [1, 2], [1, 0]]), np.array([1, 0, 1]), np.array([-2, 3])


@edge("glm_loss", "type")
def test_loss_of_ints(student):
    """Ints give the same result as floats."""
    for family in REACH:
        assert_same_for_ints(student.glm_loss, *WHOLE, family)


def assert_slope(gradient, loss, Xh, w, tolerance):
    """Each weight is nudged so that no score moves by more than 1e-5."""
    size = np.maximum(np.abs(Xh).max(axis=0), 1)
    assert_close(gradient, central_differences(loss, w, 1e-5 / size), rtol=tolerance, atol=tolerance * size)


def assert_glm_slope(student, Xh, y, w, family):
    assert_slope(student.glm_gradient(Xh, y, w, family), lambda v: loss_of(Xh, y, v, family), Xh, w, 1e-6)


@exercise("glm_gradient")
@few
@given(points("gaussian"))
@example((design([1, 2, 4]), np.array([3.0, -1, 2]), np.array([-1.0, 2])))
def test_gaussian_gradient(student, problem):
    """The Gaussian gradient matches finite differences of the loss."""
    assert_glm_slope(student, *problem, "gaussian")


@exercise("glm_gradient")
@few
@given(points("bernoulli"))
@example((design([1, 2, 0]), np.array([1.0, 0, 1]), np.array([-1.0, 2])))
def test_bernoulli_gradient(student, problem):
    """The Bernoulli gradient matches finite differences of the loss."""
    assert_glm_slope(student, *problem, "bernoulli")


@exercise("glm_gradient")
@few
@given(points("poisson"))
@example((design([1, 2]), np.array([0.0, 25]), np.array([-1.0, 2])))
@example((np.ones((3, 1)), np.array([0.0, 2, 5]), np.array([0.5])))
def test_poisson_gradient(student, problem):
    """The Poisson gradient matches finite differences of the loss."""
    assert_glm_slope(student, *problem, "poisson")


@edge("glm_gradient", "extreme")
@few
@given(distant_points())
@at_the_ends
def test_gradient_over_the_whole_range(student, problem):
    """It is right up to |η| = 30 for Poisson and 500 otherwise, without clipping."""
    Xh, y, w, family = problem
    size = (1 + np.abs(MEAN[family](Xh @ w)) + np.abs(y)) @ np.abs(Xh) / len(y)
    assert_close(student.glm_gradient(*problem), gradient_of(*problem), rtol=1e-8, atol=1e-8 * size)


@edge("glm_gradient", "type")
def test_gradient_of_ints(student):
    """Ints give the same result as floats."""
    for family in REACH:
        assert_same_for_ints(student.glm_gradient, *WHOLE, family)


def weights_of(student, Xh, y, family, *args, **options):
    """The weights, the norm of the gradient there, and the flag unread."""
    w, converged = as_parts(student.fit_glm(Xh, y, family, *args, **options), "w", "converged")
    w = as_array(w, Xh.shape[1:], "w")
    with np.errstate(all="ignore"):
        norm = np.linalg.norm(gradient_of(Xh, y, w, family))
    assert np.isfinite(norm), "w is not finite, or its means overflow"
    return w, norm, converged


def fitted(student, Xh, y, family, **options):
    """The weights and the flag, which must say whether those weights meet tol."""
    w, norm, converged = weights_of(student, Xh, y, family, **options)
    converged, tol = as_flag(converged, "converged"), options.get("tol", 1e-8)
    rounding = 1e-13 * np.linalg.norm(np.abs(y) @ np.abs(Xh)) / len(y)
    assert converged == (norm <= tol) or abs(norm - tol) < min(rounding, tol / 2), says(
        "converged is {converged}, but the gradient's norm at w is {norm}, and tol is {tol}",
        converged=converged,
        norm=f"{norm:.3g}",
        tol=f"{tol:.3g}",
    )
    return w, converged


def only_rounding_is_left(Xh, y, w, family):
    """Whether a full Newton step from w would gain too little to show clearly in the loss."""
    with np.errstate(all="ignore"):
        gradient, hessian = gradient_of(Xh, y, w, family), (Xh.T * VARIANCE[family](Xh @ w)) @ Xh / len(y)
    if not np.isfinite(hessian).all() or np.linalg.cond(hessian) > 1e12:
        return False
    return gradient @ np.linalg.solve(hessian, gradient) < 1e-11 * (1 + abs(loss_of(Xh, y, w, family)))


def assert_near_the_optimum(student, Xh, y, family):
    """How near is left to the tests of stopping."""
    w, norm, _ = weights_of(student, Xh, y, family, 100, 1e-8)
    slack = 2e-5 * (1 + np.abs(y).mean())
    assert norm <= slack * np.abs(Xh).max(), says(
        "it stopped at a gradient norm of {norm}", norm=f"{norm:.3g}"
    )
    assert_close(MEAN[family](Xh @ w).mean(), y.mean(), "the average of the fitted means", atol=slack)
    return w


# One row in 24 differs in each group. The variances are then tiny, and a wrong Hessian crawls.
RARE = design(np.repeat([0, 1, 0], [24, 24, 24])), 1.0 * (np.arange(72) % 24 == 0)
COUNTS = design([0, 1, 2, 3, 5]), np.array([1.0, 0, 4, 6, 19])
LABELS = design([0, 1, 2, 3, 5]), np.array([0.0, 1, 0, 1, 1])
THOUSANDS = design([0, 1, 2, 3]), np.array([1200.0, 2100, 4400, 8300])


@exercise("fit_glm", weight=2)
@settings(max_examples=4)
@given(fittable("gaussian"))
@example((design([1, 2, 4]), np.array([14.0, 21, 45])))
def test_gaussian_fit_is_least_squares(student, problem):
    """The Gaussian fit reaches the least-squares weights."""
    Xh, y = problem
    w = assert_near_the_optimum(student, Xh, y, "gaussian")
    assert_close(Xh @ w, Xh @ np.linalg.lstsq(Xh, y)[0], "the fitted mean", atol=1e-5)


@exercise("fit_glm", weight=2)
@settings(max_examples=6)
@given(fittable("bernoulli"))
@example(RARE)
@example((RARE[0], 1 - RARE[1]))
def test_bernoulli_fit_is_the_optimum(student, problem):
    """The Bernoulli fit reaches the optimum, where its means average to the fraction of ones."""
    assert_near_the_optimum(student, *problem, "bernoulli")


@exercise("fit_glm", weight=2)
@settings(max_examples=4)
@given(fittable("poisson"))
@example(RARE)
def test_poisson_fit_is_the_optimum(student, problem):
    """The Poisson fit reaches the optimum, where its means average to the mean count."""
    assert_near_the_optimum(student, *problem, "poisson")


@exercise("fit_glm", weight=2)
@settings(max_examples=2)
@given(fittable("poisson", large=True))
@example(THOUSANDS)
def test_large_counts_converge(student, problem):
    """It reaches the optimum for counts in the thousands, although the full Newton step overflows."""
    assert_near_the_optimum(student, *problem, "poisson")


@edge("fit_glm", "type")
def test_fit_of_ints(student):
    """Ints give the same result as floats."""
    for problem, family in (LABELS, "bernoulli"), (COUNTS, "gaussian"):
        assert_same_for_ints(student.fit_glm, *as_ints(problem), family, 2)


@edge("fit_glm", "stop")
@settings(max_examples=3)
@given(any_fittable())
@example((*THOUSANDS, "poisson"))
@example((*RARE, "bernoulli"))
def test_fit_goes_on_until_tol(student, problem):
    """It goes on until the gradient's norm meets tol, and converged is then True."""
    Xh, y, family = problem
    w, converged = fitted(student, *problem)
    # Stalling on rounding is a matter of luck, so only fixed problems judge it: the seed must not.
    assert converged or only_rounding_is_left(Xh, y, w, family), "it stopped before it met tol"


# Halving with no allowance for rounding stalls on some of these, in whatever order the loss is added up.
STALLING = [
    [1000, 3800, 4500, 6400],
    [1000, 1600, 3400, 8400],
    [1600, 4700, 6700, 7800],
    [1400, 4700, 7700, 8700],
    [1400, 2000, 5400, 7800],
    [1300, 2400, 3300, 8800],
    [1000, 1800, 3800, 7600],
    [5600, 5600, 6100, 8100],
    [4400, 6700, 7000, 8100],
    [4400, 5900, 7400, 7800],
    [3000, 3900, 4000, 6000],
    [2000, 3100, 5800, 8500],
]


@edge("fit_glm", "extreme")
def test_rounding_does_not_stall_the_fit(student):
    """It goes on until tol is met, even when a step gains less than the rounding error of the loss."""
    problems = [(THOUSANDS[0], np.array(counts, dtype=float), "poisson") for counts in STALLING]
    for problem in *problems, (*RARE, "bernoulli"):
        _, norm, _ = weights_of(student, *problem, 100, 1e-8)
        assert norm <= 1.5e-8, says("it stopped at a gradient norm of {norm}", norm=f"{norm:.3g}")


@edge("fit_glm", "stop")
def test_it_stops_at_max_iter_or_tol(student):
    """It takes at most max_iter steps, stops as soon as tol is met, and says whether it was."""
    fitted(student, *COUNTS, "gaussian", max_iter=1)
    for problem in ((*LABELS, "bernoulli"), (*COUNTS, "poisson")):
        final, converged = fitted(student, *problem, tol=0.01)
        assert converged, "converged is False"
        for steps in range(1, 101):
            w, converged = fitted(student, *problem, max_iter=steps, tol=0.01)
            if converged:
                break
        assert_close(final, w, "w, which meets tol but is allowed more steps,")
    w, converged = fitted(student, *LABELS, "bernoulli", max_iter=1)
    assert w.any(), "w is still zero, though one step was allowed"
    assert not converged, "it converged, which takes more than the one step that was allowed"


@edge("fit_glm", "stop")
@settings(max_examples=3)
@given(any_fittable())
@example((*COUNTS, "poisson"))
@example((*LABELS, "bernoulli"))
def test_it_starts_at_zero(student, problem):
    """It returns w = 0 if no step is allowed, or if the gradient's 2-norm there already meets tol."""
    Xh, y, family = problem
    zero = np.zeros(Xh.shape[1])
    norm = np.linalg.norm(gradient_of(Xh, y, zero, family))
    if norm > 1e-6:
        assert_close(fitted(student, *problem, max_iter=0, tol=0.999 * norm)[0], zero, "w")
        assert_close(fitted(student, *problem, tol=1.001 * norm)[0], zero, "w")


@edge("fit_glm", "stop")
def test_default_tol(student):
    """tol is 1e-8 unless another is given."""
    for level in (0.8e-8, 1.2e-8):
        fitted(student, design([-1, -1, 1, 1]), np.full(4, level), "gaussian", max_iter=0)


@edge("fit_glm", "tie")
def test_tol_is_inclusive(student):
    """A gradient whose norm equals tol meets it."""
    problem = design([-1, -1, 1, 1]), np.array([1.0, -1, 2, -2]), "gaussian"
    assert_close(fitted(student, *problem, tol=0)[0], [0, 0], "w")
    at_tol, below_tol = (weights_of(student, *problem, max_iter=0, tol=tol)[2] for tol in (0, 0.1))
    assert at_tol == below_tol, says(
        "converged is {at_tol} when the gradient's norm equals tol", at_tol=at_tol
    )


def assert_probit_slope(student, Xh, y, w):
    assert_slope(student.probit_gradient(Xh, y, w), lambda v: probit_loss_of(Xh, y, v), Xh, w, 1e-5)


@exercise("probit_gradient")
@settings(max_examples=20)
@given(points("bernoulli", reach=2.5))
@example((design([1, 2, 0]), np.array([1.0, 0, 1]), np.array([-1.0, 1])))
def test_probit_gradient_is_the_slope_of_the_loss(student, problem):
    """It matches finite differences of the mean cross-entropy of Φ(η)."""
    assert_probit_slope(student, *problem)


@edge("probit_gradient", "extreme")
@few
@given(points("bernoulli", reach=5))
@example((design([2]), np.array([0.0]), np.array([1.0, 2.0])))
@example((design([-3]), np.array([1.0]), np.array([1.0, 2.0])))
def test_probit_gradient_in_the_tails(student, problem):
    """It is right for scores up to ±5, also on rows that are far on the wrong side."""
    assert_probit_slope(student, *problem)


@edge("probit_gradient", "type")
def test_probit_gradient_of_ints(student):
    """Ints give the same result as floats."""
    assert_same_for_ints(student.probit_gradient, *WHOLE)
