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

from autograder.testing import matrix_with_condition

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


@pytest.mark.slow
def test_prose_on_the_blood_values(run):
    n = run.at("**Figure 1.")
    run.says(
        f"On {np.sum(abs(n.X[:, 5] - n.formula) < 0.05)} of the {len(n.y)} rows",
        f"a correlation of {np.corrcoef(n.X[:, 6], n.y)[0, 1]:.2f}",
        f"{np.log(len(n.y)):.1f} per weight",
    )


def test_prose_on_the_searches(run):
    n = run.at("**Figure 5.")
    winners = [named(min(table, key=table.get)) for table in n.tables.values()]
    assert winners == ["sex bmi bp s1 s2 s5", "sex bmi bp s3 s5", "sex bmi bp s1 s2 s5"]
    gap = n.bic(n.best) - min(n.tables["BIC"].values())
    greedy, exhaustive = n.counts["forward_stepwise"][9], n.counts["best_subset"][9]
    run.says(
        f"differs by only {gap:.1f}",
        f"within {np.ceil(10 * gap) / 10} of the best BIC, with about {greedy / exhaustive:.0%} of the fits",
        f"With {greedy} fits instead of {exhaustive}",
        f"40 columns need {2**40 / 1000 / 86_400 / 365:.0f} years",
    )


def test_sex_is_not_in_every_selected_subset(run):
    runs = np.array(run.at("**Question 2").results["search by BIC"])
    run.says(f"selects `sex` in only {runs[:, -1].sum():.0f} of the {len(runs)} runs")


def test_rss_is_accurate_at_the_stated_limit_and_not_far_beyond_it(solution):
    def error(condition):
        rng = np.random.default_rng(0)
        basis = np.linalg.qr(np.column_stack([np.ones(80), rng.normal(size=(80, 5))]))[0]
        columns = basis[:, 1:5] @ matrix_with_condition(rng, 4, 4, condition)
        y = basis @ [3, 1, 1, 1, 1, 1]  # only the last direction cannot be fitted, so the RSS is 1
        return abs(solution["subset_rss"](columns * 9 / np.linalg.norm(columns, 2), y, range(4)) - 1)

    assert "at most 1e6 times" in solution["subset_rss"].__doc__
    assert error(1e6) < 1e-9
    assert error(1e15) > 1e-3
