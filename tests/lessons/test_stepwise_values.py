"""The stepwise model solution against published values and other libraries."""

import itertools

import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.datasets import load_diabetes
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from support import ROOT, model

TABLE = np.loadtxt(ROOT / "source" / "stepwise" / "data" / "diabetes.csv", delimiter=",", skiprows=1)
X, Y = TABLE[:, :-1], TABLE[:, -1]
NAMES = ["age", "sex", "bmi", "bp", "s1", "s2", "s3", "s4", "s5", "s6"]


@pytest.fixture(scope="module")
def solution():
    return model("stepwise")


@pytest.fixture(scope="module")
def rss(solution):
    subsets = (s for size in range(11) for s in itertools.combinations(range(10), size))
    return {frozenset(s): solution["subset_rss"](X, Y, s) for s in subsets}


def named(subset):
    return " ".join(NAMES[j] for j in sorted(subset))


def test_shipped_data_are_the_published_ones():
    np.testing.assert_array_equal(TABLE, np.column_stack(load_diabetes(return_X_y=True, scaled=False)))


def test_forward_order_misses_the_best_subset_only_at_size_five(solution, rss):
    path, _ = solution["forward_stepwise"](lambda s: rss[frozenset(s)], 10)
    order = [named(after - before) for before, after in itertools.pairwise(path)]
    assert order == ["bmi", "s5", "bp", "s1", "sex", "s2", "s4", "s6", "s3", "age"]
    best = [min((s for s in rss if len(s) == size), key=rss.get) for size in range(11)]
    assert [named(s) for s in best if s not in path] == ["sex bmi bp s3 s5"]


def test_choices_of_the_criteria(solution, rss):
    def risk(kind):
        return lambda s: solution["information_criterion"](rss[frozenset(s)], len(Y), len(s) + 1, kind)

    assert named(solution["best_subset"](risk("aic"), 10)) == "sex bmi bp s1 s2 s5"
    assert named(solution["best_subset"](risk("bic"), 10)) == "sex bmi bp s3 s5"
    assert named(solution["bidirectional_stepwise"](risk("bic"), 10)) == "sex bmi bp s1 s2 s5"


@pytest.mark.parametrize(("divisor", "kept"), [(1, 6), (len(Y), 10)])
def test_charge_on_the_raw_rss_is_twice_the_variance(solution, rss, divisor, kept):
    charge = 2 * rss[frozenset(range(10))] / (len(Y) - 11) / divisor
    assert len(solution["best_subset"](lambda s: rss[frozenset(s)] + charge * len(s), 10)) == kept


@pytest.mark.parametrize("subset", [[], [2], [8, 2, 3], list(range(10))])
def test_rss_and_criteria_agree_with_statsmodels(solution, subset):
    fit, n = sm.OLS(Y, np.column_stack([np.ones(len(Y)), X[:, subset]])).fit(), len(Y)
    assert solution["subset_rss"](X, Y, subset) == pytest.approx(fit.ssr)
    for kind in ("aic", "bic"):
        found = solution["information_criterion"](fit.ssr, n, len(subset) + 1, kind)
        assert found + n * np.log(2 * np.pi * np.e) == pytest.approx(getattr(fit, kind))


def test_cross_validation_agrees_with_scikit_learn(solution):
    folds = np.random.default_rng(0).choice([1, 4, 9], len(Y), p=[0.2, 0.3, 0.5])
    y_hat = cross_val_predict(LinearRegression(), X[:, [2, 3, 8]], Y, cv=PredefinedSplit(folds))
    assert solution["cv_risk"](X, Y, {8, 2, 3}, folds) == pytest.approx(np.mean((Y - y_hat) ** 2))


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_searches_agree_with_scikit_learn(solution, direction):
    blood, folds = X[:, 4:], np.arange(len(Y)) % 2
    selector = SequentialFeatureSelector(
        LinearRegression(),
        n_features_to_select=3,
        direction=direction,
        scoring="neg_mean_squared_error",
        cv=PredefinedSplit(folds),
    )
    path, _ = solution[f"{direction}_stepwise"](lambda s: solution["cv_risk"](blood, Y, s, folds), 6)
    assert path[3] == set(selector.fit(blood, Y).get_support(indices=True))
