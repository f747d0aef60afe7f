"""The least-squares model solution against published values and other libraries."""

import numpy as np
import pytest
import scipy.linalg
import statsmodels.api as sm
from sklearn import metrics
from sklearn.datasets import load_diabetes
from sklearn.preprocessing import PolynomialFeatures
from support import ROOT, model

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
