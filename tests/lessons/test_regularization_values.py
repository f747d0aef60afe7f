"""The model solution against published values and scikit-learn."""

import numpy as np
import pytest
from sklearn.datasets import load_diabetes
from sklearn.linear_model import Lasso, Ridge, lars_path
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import CHECKOUT, model

MODEL = model("regularization")
HEADER, *ROWS = (CHECKOUT.source("regularization") / "data" / "diabetes.csv").read_text().splitlines()
NAMES, TABLE = HEADER.split(","), np.loadtxt(ROWS, delimiter=",")
X, y = TABLE[:, :-1], TABLE[:, -1]
RAW, STANDARD = (np.insert(columns, 0, 1, axis=1) for columns in (X, (X - X.mean(axis=0)) / X.std(axis=0)))


def weights(estimator):
    return np.append(estimator.intercept_, estimator.coef_)


def test_the_data_are_scikit_learns():
    features, targets = load_diabetes(return_X_y=True, scaled=False)
    np.testing.assert_array_equal(np.column_stack([X, y]), np.column_stack([features, targets]))


def test_lambda_max():
    assert MODEL["lambda_max"](STANDARD, y) == pytest.approx(39_921.47, abs=0.005)


def test_the_path_between_the_knots_of_least_angle_regression():
    knots = 2 * len(y) * lars_path(STANDARD[:, 1:], y - y.mean(), method="lasso")[0]
    lams = (knots[:-1] + knots[1:]) / 2
    path = MODEL["lasso_path"](STANDARD, y, lams)
    entered = np.argsort((path[:, 1:] != 0).argmax(axis=0))
    assert " ".join(NAMES[j] for j in entered) == "bmi s5 bp s3 sex s6 s1 s4 s2 age"
    assert np.sign(path[-3:, 1 + NAMES.index("s3")]).tolist() == [-1, 0, 1]


@pytest.mark.parametrize("Xh", [RAW, STANDARD], ids=["raw", "standardised"])
@pytest.mark.parametrize("lam", [300, 20_000])
def test_ridge_and_the_lasso_agree_with_scikit_learn(Xh, lam):
    np.testing.assert_allclose(MODEL["ridge"](Xh, y, lam), weights(Ridge(lam).fit(Xh[:, 1:], y)), rtol=1e-7)
    theirs = Lasso(lam / (2 * len(y)), tol=1e-13, max_iter=100_000).fit(Xh[:, 1:], y)
    np.testing.assert_allclose(MODEL["lasso"](Xh, y, lam), weights(theirs), rtol=1e-5)


def test_risks_agree_with_scikit_learn():
    folds, lams = np.arange(len(y)) % 5, [300, 0.1, 10]
    predicted = [cross_val_predict(Ridge(lam), STANDARD[:, 1:], y, cv=PredefinedSplit(folds)) for lam in lams]
    expected = ((y - np.array(predicted)) ** 2).mean(axis=1)
    best_lam, risks = MODEL["choose_lambda"](MODEL["ridge"], STANDARD, y, lams, folds)
    np.testing.assert_allclose(risks, expected)
    assert best_lam == lams[expected.argmin()]


@pytest.mark.slow
def test_each_fold_is_standardised_by_its_own_training_rows(run):
    n = run.at("**Figure 5.")
    lams, _, risks, _ = n.curves["Ridge"]
    for lam, risk in zip(lams[::4], risks[::4], strict=True):
        pipeline = make_pipeline(StandardScaler(), Ridge(lam))
        predicted = cross_val_predict(pipeline, n.study.Xh[:, 1:], n.study.y, cv=PredefinedSplit(n.folds))
        assert risk == pytest.approx(np.mean((n.study.y - predicted) ** 2))


def test_a_patients_features_do_not_depend_on_the_training_rows(run):
    small_study = run.at("**Figure 1.").figures.small_study
    np.testing.assert_array_equal(small_study(50).Xh, small_study(100).Xh[:50])


def test_prose_on_the_small_study(run):
    n = run.at("**Question 2")
    study = n.study
    run.says(
        f"clinic's {len(study.y)} patients and {len(study.names)} features",
        f"The {len(study.y_test)} test patients",
    )
    mean, plain, *penalised = (
        np.sqrt(np.mean((study.y_test - study.Xh_test @ w) ** 2))
        for w in (n.only_mean, n.w_plain, *n.chosen.values())
    )
    assert max(penalised) < 0.8 * mean < mean < plain
    assert all(lams.min() < best < lams.max() for lams, _, _, best in n.curves.values())
    held_out = np.sort(n.figures.leave_one_out(study.Xh, study.y))
    assert held_out[0] < -1000 < -300 < held_out[1] < 0 < held_out[-1] < 800
    deviation = dict(zip(NAMES, n.X.std(axis=0), strict=False))
    run.says(
        "({bmi:.1f} and {s5:.1f})".format(**deviation), "({s1:.1f}) and `bp` ({bp:.1f})".format(**deviation)
    )


def test_the_derived_update_minimises_the_objective_in_one_weight():
    c, rest, lam = STANDARD[:, 3], y - y.mean(), 9000
    grid = np.linspace(0, 60, 6001)
    objective = ((rest - np.outer(grid, c)) ** 2).sum(axis=1) + lam * grid
    update = MODEL["soft_threshold"](c @ rest / (c @ c), lam / (2 * c @ c))
    assert update == pytest.approx(grid[objective.argmin()], abs=0.01)
    assert update == pytest.approx(MODEL["soft_threshold"](c @ rest, lam / 2) / (c @ c))
