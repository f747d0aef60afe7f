"""The least-squares model solution against published values and other libraries."""

import numpy as np
import pytest
import scipy.linalg
import statsmodels.api as sm
from sklearn import metrics
from sklearn.datasets import load_diabetes
from sklearn.preprocessing import PolynomialFeatures
from support import ROOT, model

from autograder.testing import matrix_with_condition

NIST = [
    -3482258.63459582,
    15.0618722713733,
    -0.035819179292591,
    -2.02022980381683,
    -1.03322686717359,
    -0.0511041056535807,
    1829.15146461355,
]


@pytest.fixture(scope="module")
def solution():
    return model("least_squares")


def load(name):
    table = np.loadtxt(ROOT / "source" / "least_squares" / "data" / f"{name}.csv", delimiter=",", skiprows=1)
    return sm.add_constant(table[:, :-1]), table[:, -1]


def test_shipped_data_are_the_published_ones():
    longley = sm.datasets.longley.load_pandas()
    for name, (X, y) in {
        "diabetes": load_diabetes(return_X_y=True, scaled=False),
        "longley": (longley.exog, longley.endog),
    }.items():
        np.testing.assert_array_equal(load(name)[0][:, 1:], X)
        np.testing.assert_array_equal(load(name)[1], y)


@pytest.mark.parametrize(("solver", "digits"), [("normal_equations", 7.4), ("qr_solve", 10.9)])
def test_correct_digits_on_longley(solution, solver, digits):
    error = np.abs(solution[solver](*load("longley")) / NIST - 1).max()
    # The last digit depends on the machine's BLAS.
    assert -np.log10(error) == pytest.approx(digits, abs=1)


def test_worked_examples(solution):
    Xh = solution["polynomial_features"](np.array([0, 1, 2]), 1)
    assert solution["normal_equations"](Xh, np.array([1, 2, 2])) == pytest.approx([7 / 6, 1 / 2])
    found = solution["regression_metrics"](np.array([1, -1, 2, 10]), np.zeros(4))
    assert (found["mse"], found["mae"]) == (26.5, 3.5)


def test_diabetes_fit_agrees_with_statsmodels(solution):
    Xh, y = load("diabetes")
    fit = sm.OLS(y, Xh).fit()
    assert solution["normal_equations"](Xh, y) == pytest.approx(fit.params, rel=1e-7)
    assert solution["qr_solve"](Xh, y) == pytest.approx(fit.params, rel=1e-9)
    assert np.diag(solution["projection_matrix"](Xh)) == pytest.approx(fit.get_influence().hat_matrix_diag)


def test_features_and_metrics_agree_with_scikit_learn(solution):
    Xh, y = load("diabetes")
    powers = PolynomialFeatures(4).fit_transform(Xh[:, [3]])
    np.testing.assert_allclose(solution["polynomial_features"](Xh[:, 3], 4), powers)
    y_hat = 5 * Xh[:, 3]
    assert solution["regression_metrics"](y, y_hat) == pytest.approx(
        {
            "mse": metrics.mean_squared_error(y, y_hat),
            "rmse": metrics.root_mean_squared_error(y, y_hat),
            "mae": metrics.mean_absolute_error(y, y_hat),
            "r2": metrics.r2_score(y, y_hat),
        }
    )


@pytest.mark.parametrize(("rows", "rank"), [(442, 11), (6, 6)])
def test_shortest_fit_agrees_with_scipy(solution, rows, rank):
    Xh, y = load("diabetes")
    Xh, y = np.column_stack([Xh, Xh[:, 1] + Xh[:, 2]])[:rows], y[:rows]
    w, found = solution["min_norm_solve"](Xh, y)
    assert found == rank
    assert w == pytest.approx(scipy.linalg.pinv(Xh) @ y)


def test_descent_reaches_the_fit_on_standardised_features(solution):
    Xh, y = load("diabetes")
    X = Xh[:, 1:5]
    Xh = sm.add_constant((X - X.mean(axis=0)) / X.std(axis=0))
    assert solution["gradient_descent"](Xh, y, 0.3, 100)[-1] == pytest.approx(sm.OLS(y, Xh).fit().params)


def modified_gram_schmidt(A):
    Q, R = A.astype(float), np.zeros((A.shape[1],) * 2)
    for j in range(len(R)):
        R[j, j] = np.linalg.norm(Q[:, j])
        Q[:, j] /= R[j, j] or 1
        R[j, j + 1 :] = Q[:, j] @ Q[:, j + 1 :]
        Q[:, j + 1 :] -= np.outer(Q[:, j], R[j, j + 1 :])
    return Q, R


def test_gram_schmidt_is_accurate_only_with_the_targets_as_a_column(run):
    def afterwards(Xh, y):
        Q, R = modified_gram_schmidt(Xh)
        return np.linalg.solve(R, Q.T @ y)

    def as_a_column(Xh, y):
        R = modified_gram_schmidt(np.column_stack([Xh, y]))[1]
        return np.linalg.solve(R[:-1, :-1], R[:-1, -1])

    digits = run.at("**Figure 3.").figures.correct_digits
    Xh = matrix_with_condition(np.random.default_rng(0), 30, 5, 1e9)
    problem = Xh, Xh.sum(axis=1), np.ones(5)
    assert digits(afterwards, *problem) < 5 < digits(as_a_column, *problem)
    assert digits(as_a_column, *load("longley"), NIST) > 9


@pytest.mark.parametrize(("condition", "normal", "qr"), [(1e7, 2, 9), (1e9, 0, 7)])
def test_digits_of_an_exact_fit_as_the_lesson_and_the_quiz_give_them(run, condition, normal, qr):
    n, rng = run.at("**Figure 3."), np.random.default_rng(0)
    designs = [matrix_with_condition(rng, 30, 5, condition) for _ in range(9)]
    for solve, digits in ((n.normal_equations, normal), (n.qr_solve, qr)):
        found = [n.figures.correct_digits(solve, Xh, Xh.sum(axis=1), np.ones(5)) for Xh in designs]
        assert np.median(found) == pytest.approx(digits, abs=1.2)


def test_prose_on_longley_and_the_shared_slope(run):
    Xh = run.at("**Question 1").Xh
    raw, scaled = np.linalg.cond(Xh), np.linalg.cond(Xh / np.linalg.norm(Xh, axis=0))
    w, lost = run.at("**Question 2").w, np.log10(scaled)
    run.says(
        rf"{raw / 1e9:.1f} \times 10^9$ the formulas give $16 - {np.log10(raw):.1f}",
        rf"{scaled / 1e4:.1f} \times 10^4$ they give about {16 - lost:.0f} and {16 - 2 * lost:.0f}",
        f"which is {w[1] + 10 * w[2]:.2f} as for bmi alone",
    )


def test_prose_on_the_outlier(run):
    n = run.at("**Figure 5.")
    w, v = n.fits.values()
    before, after = (n.regression_metrics(y, n.sample @ u) for y, u in ((n.correct, w), (n.mistyped, v)))
    run.says(
        f"typed as {n.mistyped[0]:.0f} instead of {n.correct[0]:.0f}",
        f"among {len(n.sample)} changes the slope from {w[1]:.1f} to {v[1]:.1f}",
        f"RMSE increases from {before['rmse']:.0f} to {after['rmse']:.0f}",
        f"MAE only from {before['mae']:.0f} to {after['mae']:.0f}",
    )
    leverage = np.diag(n.projection_matrix(n.sample))
    assert leverage[0] > 1.5 * leverage.mean()


def test_each_step_multiplies_the_error_by_the_derived_factors(run):
    Xh, path, best = run.at("**Figure 6.").runs["Raw bmi, learning rate 0.0012"]
    _, sigma, Vt = np.linalg.svd(Xh, full_matrices=False)
    factors, errors = 1 - 2 * 0.0012 * sigma**2 / len(Xh), (path[:10] - best) @ Vt.T
    np.testing.assert_allclose(errors[1:], errors[:-1] * factors)
    run.says(
        f"its limit, {len(Xh) / sigma[0] ** 2:.4f}",
        f"factors are ${factors[0]:.2f}$ and ${factors[1]:.5f}$",
    )


def test_prose_on_the_prediction(run):
    n = run.at("**Figure 7.")
    baseline = np.sqrt(np.mean((n.y[n.test] - n.y[n.train].mean()) ** 2))
    run.says(f"reduces the RMSE from {baseline:.0f} to {n.unseen['rmse']:.0f}")
    assert 0.5 < n.unseen["r2"] < 0.6
    assert np.abs(n.y - n.y_hat)[n.test].max() > 100
    assert run.at("**Figure 2.").metrics["r2"] == pytest.approx(1 / 3, abs=0.02)
