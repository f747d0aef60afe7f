"""Hidden tests. Any damping is allowed, so a fit is judged by where it ends and never by its path."""

import math

import numpy as np
import pytest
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

REACH = {"gaussian": 500, "bernoulli": 500, "poisson": 30}
FAMILIES = st.sampled_from(list(REACH))
CUMULANT = {"gaussian": lambda e: e**2 / 2, "bernoulli": lambda e: np.logaddexp(0, e), "poisson": np.exp}
MEAN = {"gaussian": lambda e: e, "bernoulli": lambda e: 1 / (1 + np.exp(-e)), "poisson": np.exp}
VARIANCE = {"gaussian": np.ones_like, "bernoulli": lambda e: 0.25 / np.cosh(e / 2) ** 2, "poisson": np.exp}
few = settings(max_examples=10)


def design(X):
    return np.insert(np.reshape(X, (len(X), -1)), 0, 1, axis=1)


def loss_of(Xh, y, w, family):
    return np.mean(CUMULANT[family](Xh @ w) - y * (Xh @ w))


def gradient_of(Xh, y, w, family):
    return (MEAN[family](Xh @ w) - y) @ Xh / len(y)


def probit_loss_of(Xh, y, w):
    return -np.mean([math.log(math.erfc(-margin / math.sqrt(2)) / 2) for margin in (2 * y - 1) * (Xh @ w)])


def features(rng, n, d):
    """Uncentred, correlated columns of mixed scale; one time in four, ints."""
    if rng.random() < 0.25:
        return design(rng.integers(-2, 6, (n, d)))
    X = rng.normal(0.7, 0.8, (n, d)) + rng.normal(0, 0.5, (n, 1))
    return design(np.round(X * rng.choice([0.3, 1, 10], d), 2))


def outcomes(rng, eta, family):
    """Drawn from the model; whole numbers come as ints or as floats."""
    if family == "gaussian":
        y = np.round(eta + rng.normal(0, 2, len(eta)), 1)
        return y if rng.random() < 0.75 else y.astype(int)
    y = rng.poisson(np.exp(eta)) if family == "poisson" else rng.random(len(eta)) < MEAN[family](eta)
    return y.astype(rng.choice(["int64", "float64"]))


@st.composite
def vectors(draw):
    rng, n = draw(generators()), draw(st.integers(1, 5))
    return rng.integers(-6, 7, n) if rng.random() < 0.25 else np.round(rng.normal(0, 3, n), 2)


@st.composite
def points(draw, family, reach=4):
    """Data, and weights that have nothing to do with them, whose scores are within ±reach."""
    rng, n, d = draw(generators()), draw(st.integers(1, 7)), draw(st.integers(1, 3))
    Xh = features(rng, n, d)
    w = rng.normal(size=d + 1)
    w = np.trunc(w * 100 * rng.uniform(0.4, 1) * reach / (np.abs(Xh) @ np.abs(w)).max()) / 100
    if np.abs(Xh @ (whole := rng.integers(-2, 3, d + 1))).max() <= reach and Xh.dtype.kind == "i":
        w = whole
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
        if large and Xh.dtype.kind == "f":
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
    return [sign * share * REACH[family] for share in (0.03, 0.08, 0.7, 1) for sign in (1, -1)]


def assert_elementwise(function, oracle, eta, family):
    floor = 1e-14 if family == "bernoulli" else 0
    assert_close(function(eta, family), oracle[family](np.asarray(eta, dtype=float)), atol=floor)


def assert_any_shape(function, oracle, family):
    for eta in (2, -1.5, np.array([[1, -2]]), np.array([[0.5], [-1]]), np.arange(-3, 3).reshape(1, 2, 3) / 2):
        assert_elementwise(function, oracle, eta, family)


@exercise("glm_mean", weight=2)
@few
@given(vectors())
def test_gaussian_and_poisson_means(student, eta):
    """The Gaussian mean is η, and the Poisson mean is e^η."""
    assert_elementwise(student.glm_mean, MEAN, eta, "gaussian")
    assert_elementwise(student.glm_mean, MEAN, eta, "poisson")


@exercise("glm_mean", weight=2)
@few
@given(vectors())
@example(np.array([-1, 0, 2]))
def test_bernoulli_mean(student, eta):
    """The Bernoulli mean is the derivative of ln(1 + e^η)."""
    assert_elementwise(student.glm_mean, MEAN, eta, "bernoulli")


@exercise("glm_mean")
def test_mean_over_the_whole_range(student):
    """It is right up to |η| = 30 for Poisson and 500 otherwise, without clipping."""
    for family in REACH:
        assert_elementwise(student.glm_mean, MEAN, np.array(ends_of_the_range(family)), family)


@exercise("glm_mean")
def test_mean_keeps_the_shape(student):
    """A single number gives a single number, and an array gives an array of its shape."""
    for family in REACH:
        assert_any_shape(student.glm_mean, MEAN, family)


@side_condition("glm_mean")
def test_unknown_family_is_refused(student):
    """An unknown family raises ValueError."""
    for family in ("gamma", "beta", "pareto", ""):
        with pytest.raises(ValueError):
            student.glm_mean(np.array([0.5, 1]), family)


@exercise("glm_variance", weight=2)
@few
@given(vectors())
def test_gaussian_and_poisson_variances(student, eta):
    """The Gaussian variance is 1 for each η, and the Poisson variance is e^η."""
    assert_elementwise(student.glm_variance, VARIANCE, eta, "gaussian")
    assert_elementwise(student.glm_variance, VARIANCE, eta, "poisson")


@exercise("glm_variance", weight=2)
@few
@given(vectors())
@example(np.array([-1, 0, 2]))
def test_bernoulli_variance(student, eta):
    """The Bernoulli variance is the derivative of the Bernoulli mean."""
    assert_elementwise(student.glm_variance, VARIANCE, eta, "bernoulli")


@exercise("glm_variance")
def test_variance_over_the_whole_range(student):
    """It is right up to |η| = 30 for Poisson and 500 otherwise, without clipping."""
    for family in REACH:
        assert_elementwise(student.glm_variance, VARIANCE, np.array(ends_of_the_range(family)), family)


@exercise("glm_variance")
def test_variance_keeps_the_shape(student):
    """A single number gives a single number, and an array gives an array of its shape."""
    for family in REACH:
        assert_any_shape(student.glm_variance, VARIANCE, family)


def at_the_ends(test):
    """Pin one row at each end of each family's range, with an outcome that the score gets badly wrong."""
    for family, reach in REACH.items():
        for sign in (1, -1):
            problem = design([sign]), np.array([int(sign < 0)]), np.array([0.0, reach]), family
            test = example(problem)(test)
    return test


def assert_loss(student, Xh, y, w, family):
    size = 1 + np.mean(CUMULANT[family](Xh @ w) + np.abs(y * (Xh @ w)))
    assert_close(student.glm_loss(Xh, y, w, family), loss_of(Xh, y, w, family), atol=1e-10 * size)


@exercise("glm_loss")
@few
@given(points("gaussian"))
@example((design([1, 2, 4]), np.array([3, -1, 2]), np.array([-1, 2])))
def test_gaussian_loss(student, problem):
    """The Gaussian loss is the mean of η²/2 - yη."""
    assert_loss(student, *problem, "gaussian")


@exercise("glm_loss")
@few
@given(points("bernoulli"))
@example((design([1, 2, 0]), np.array([1, 0, 1]), np.array([-1, 2])))
def test_bernoulli_loss(student, problem):
    """The Bernoulli loss is the mean of ln(1 + e^η) - yη."""
    assert_loss(student, *problem, "bernoulli")


@exercise("glm_loss")
@few
@given(points("poisson"))
@example((design([1, 2, 0]), np.array([0, 25, 3]), np.array([-1, 2])))
def test_poisson_loss(student, problem):
    """The Poisson loss is the mean of e^η - yη."""
    assert_loss(student, *problem, "poisson")


@exercise("glm_loss")
@few
@given(distant_points())
@at_the_ends
@example((design([1, -1]), np.array([1, 0]), np.array([1.0, 15.0]), "bernoulli"))
@example((design([1]), np.array([1]), np.array([1.0, 15.0]), "bernoulli"))
def test_loss_over_the_whole_range(student, problem):
    """It is right up to |η| = 30 for Poisson and 500 otherwise, with no cap on a row's loss."""
    assert_loss(student, *problem)


def assert_slope(gradient, loss, Xh, w, tolerance):
    """Each weight is nudged so that no score moves by more than 1e-5."""
    size = np.maximum(np.abs(Xh).max(axis=0), 1)
    assert_close(gradient, central_differences(loss, w, 1e-5 / size), rtol=tolerance, atol=tolerance * size)


def assert_glm_slope(student, Xh, y, w, family):
    assert_slope(student.glm_gradient(Xh, y, w, family), lambda v: loss_of(Xh, y, v, family), Xh, w, 1e-6)


@exercise("glm_gradient")
@few
@given(points("gaussian"))
@example((design([1, 2, 4]), np.array([3, -1, 2]), np.array([-1, 2])))
def test_gaussian_gradient(student, problem):
    """The Gaussian gradient matches finite differences of the loss."""
    assert_glm_slope(student, *problem, "gaussian")


@exercise("glm_gradient")
@few
@given(points("bernoulli"))
@example((design([1, 2, 0]), np.array([1, 0, 1]), np.array([-1, 2])))
def test_bernoulli_gradient(student, problem):
    """The Bernoulli gradient matches finite differences of the loss."""
    assert_glm_slope(student, *problem, "bernoulli")


@exercise("glm_gradient")
@few
@given(points("poisson"))
@example((design([1, 2]), np.array([0, 25]), np.array([-1, 2])))
@example((np.ones((3, 1)), np.array([0, 2, 5]), np.array([0.5])))
def test_poisson_gradient(student, problem):
    """The Poisson gradient matches finite differences of the loss."""
    assert_glm_slope(student, *problem, "poisson")


@exercise("glm_gradient")
@few
@given(distant_points())
@at_the_ends
def test_gradient_over_the_whole_range(student, problem):
    """It is right up to |η| = 30 for Poisson and 500 otherwise, without clipping."""
    Xh, y, w, family = problem
    size = (1 + np.abs(MEAN[family](Xh @ w)) + np.abs(y)) @ np.abs(Xh) / len(y)
    assert_close(student.glm_gradient(*problem), gradient_of(*problem), rtol=1e-8, atol=1e-8 * size)


def fitted(student, Xh, y, family, **options):
    """The weights and the flag, which must say whether those weights meet tol."""
    w, converged = as_parts(student.fit_glm(Xh, y, family, **options), "w", "converged")
    w, converged = as_array(w, Xh.shape[1:], "w"), as_flag(converged, "converged")
    with np.errstate(all="ignore"):
        norm, tol = np.linalg.norm(gradient_of(Xh, y, w, family)), options.get("tol", 1e-8)
    assert np.isfinite(norm), "w is not finite, or its means overflow"
    rounding = 1e-13 * np.linalg.norm(np.abs(y) @ np.abs(Xh)) / len(y)
    assert converged == (norm <= tol) or abs(norm - tol) < min(rounding, tol / 2), (
        f"converged is {converged}, but the gradient's norm at w is {norm:.3g}, and tol is {tol:.3g}"
    )
    return w, converged


def only_rounding_is_left(Xh, y, w, family):
    """Whether a full Newton step from w would gain too little to show clearly in the loss."""
    with np.errstate(all="ignore"):
        gradient, hessian = gradient_of(Xh, y, w, family), (Xh.T * VARIANCE[family](Xh @ w)) @ Xh / len(y)
    if not np.isfinite(hessian).all() or np.linalg.cond(hessian) > 1e12:
        return False
    return gradient @ np.linalg.solve(hessian, gradient) < 1e-11 * (1 + abs(loss_of(Xh, y, w, family)))


def optimum(student, Xh, y, family, may_stall=True):
    """Stalling on rounding is a matter of luck, so only fixed problems judge it: the seed must not."""
    w, converged = fitted(student, Xh, y, family)
    if not converged and may_stall and only_rounding_is_left(Xh, y, w, family):
        return w
    assert converged, f"it stopped at a gradient norm of {np.linalg.norm(gradient_of(Xh, y, w, family)):.3g}"
    assert_close(MEAN[family](Xh @ w).mean(), y.mean(), "the average of the fitted means", atol=2e-8)
    return w


# One row in 24 differs in each group. The variances are then tiny, and a wrong Hessian crawls.
RARE = design(np.repeat([0, 1, 0], [24, 24, 24])), (np.arange(72) % 24 == 0).astype(int)
COUNTS = design([0, 1, 2, 3, 5]), np.array([1, 0, 4, 6, 19])
LABELS = design([0, 1, 2, 3, 5]), np.array([0, 1, 0, 1, 1])


@exercise("fit_glm", weight=2)
@settings(max_examples=6)
@given(fittable("gaussian"))
@example((design([1, 2, 4]), np.array([14, 21, 45])))
def test_gaussian_fit_is_least_squares(student, problem):
    """The Gaussian fit converges to the least-squares weights."""
    Xh, y = problem
    w = optimum(student, Xh, y, "gaussian")
    assert_close(Xh @ w, Xh @ np.linalg.lstsq(Xh, y)[0], "the fitted mean", atol=1e-5)


@exercise("fit_glm", weight=2)
@settings(max_examples=6)
@given(fittable("bernoulli"))
@example(RARE)
@example((RARE[0], 1 - RARE[1]))
def test_bernoulli_fit_is_the_optimum(student, problem):
    """The Bernoulli fit converges, and its means average to the share of ones."""
    optimum(student, *problem, "bernoulli")


@exercise("fit_glm", weight=2)
@settings(max_examples=6)
@given(fittable("poisson"))
@example(RARE)
def test_poisson_fit_is_the_optimum(student, problem):
    """The Poisson fit converges, and its means average to the mean count."""
    optimum(student, *problem, "poisson")


@exercise("fit_glm", weight=3)
@settings(max_examples=3)
@given(fittable("poisson", large=True))
@example((design([0, 1, 2, 3]), np.array([1200, 2100, 4400, 8300])))
def test_large_counts_converge(student, problem):
    """Counts in the thousands converge, although the full Newton step overflows."""
    optimum(student, *problem, "poisson")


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


@exercise("fit_glm")
def test_rounding_does_not_stall_the_fit(student):
    """It goes on until tol is met, even when a step gains less than the rounding error of the loss."""
    for counts in STALLING:
        optimum(student, design([0, 1, 2, 3]), np.array(counts), "poisson", may_stall=False)
    optimum(student, *RARE, "bernoulli", may_stall=False)


@exercise("fit_glm", weight=2)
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
        assert_close(final, w, f"w, which meets tol after {steps} steps but is allowed more,")
    w, converged = fitted(student, *LABELS, "bernoulli", max_iter=1)
    assert w.any(), "w is still zero, though one step was allowed"
    assert not converged, "it converged, which takes more than the one step that was allowed"


@side_condition("fit_glm")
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


@side_condition("fit_glm")
def test_tol_is_inclusive_and_has_its_default(student):
    """A gradient norm equal to tol meets it, and tol is 1e-8 unless another is given."""
    Xh = design([-1, -1, 1, 1])
    assert_close(fitted(student, Xh, np.array([1, -1, 2, -2]), "gaussian", tol=0)[0], [0, 0], "w")
    fitted(student, Xh, np.array([1, -1, 2, -2]), "gaussian", max_iter=0, tol=0)
    for level in (0.8e-8, 1.2e-8):
        fitted(student, Xh, np.full(4, level), "gaussian", max_iter=0)


def assert_probit_slope(student, Xh, y, w):
    assert_slope(student.probit_gradient(Xh, y, w), lambda v: probit_loss_of(Xh, y, v), Xh, w, 1e-5)


@exercise("probit_gradient", weight=2)
@given(points("bernoulli", reach=2.5))
@example((design([1, 2, 0]), np.array([1, 0, 1]), np.array([-1, 1])))
def test_probit_gradient_is_the_slope_of_the_loss(student, problem):
    """It matches finite differences of the mean cross-entropy of Φ(η)."""
    assert_probit_slope(student, *problem)


@exercise("probit_gradient")
@few
@given(points("bernoulli", reach=5))
@example((design([2]), np.array([0]), np.array([1.0, 2.0])))
@example((design([-3]), np.array([1]), np.array([1.0, 2.0])))
def test_probit_gradient_in_the_tails(student, problem):
    """It is right for scores up to ±5, also on rows that are confidently wrong."""
    assert_probit_slope(student, *problem)
