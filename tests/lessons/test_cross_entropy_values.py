"""The model solution of `cross_entropy` on the shipped data, against known values and other libraries."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from support import CHECKOUT, model


@pytest.fixture(scope="module")
def survey():
    table = np.loadtxt(CHECKOUT.source("cross_entropy") / "data" / "adult.csv", delimiter=",", skiprows=1)
    return table[:, :2], table[:, 2]


def design(X):
    return np.insert(X, 0, 1, axis=1)


def standardised(X):
    return design((X - X.mean(axis=0)) / X.std(axis=0))


def test_standardised_descent_reaches_the_known_fit_in_37_steps(survey):
    X, y = survey
    w, losses, converged = model("cross_entropy")["fit_gradient_descent"](
        standardised(X), y, tol=1e-4 / len(y)
    )
    assert converged
    assert len(losses) - 1 == 37
    assert_allclose([len(y) * losses[0], len(y) * losses[-1]], [22569.57, 16210.55], atol=0.005, rtol=0)
    slopes = w[1:] / X.std(axis=0)
    assert_allclose(
        [w[0] - slopes @ X.mean(axis=0), *slopes], [-4.913397, 0.043146, 0.047836], atol=1e-6, rtol=0
    )


def test_raw_descent_stalls_far_from_the_minimum(survey):
    X, y = survey
    _, losses, converged = model("cross_entropy")["fit_gradient_descent"](design(X), y, max_iter=300)
    assert not converged
    assert losses[-1] == pytest.approx(0.59, abs=0.005)
    assert 0 < losses[-2] - losses[-1] < 1e-5


def test_least_squares_gives_1838_people_a_negative_probability(survey):
    X, y = survey
    assert np.sum(design(X) @ np.linalg.lstsq(design(X), y)[0] < 0) == 1838


def test_links_and_losses_agree_with_scipy():
    ours, z = model("cross_entropy"), np.array([-1e4, -750, -40, -2, 0, 0.3, 15, 40, 1e4])
    assert_allclose(ours["sigmoid"](z), special.expit(z), atol=1e-15, rtol=0)
    p = np.array([1e-300, 0.01, 0.5, 0.7, 1 - 1e-15])
    assert_allclose(ours["logit"](p), special.logit(p), rtol=1e-13)
    t = np.array([1, -1, 1, 1, -1, 1, -1, -1, 1])
    wanted = -special.log_expit(t * z).mean()
    assert_allclose([ours["cross_entropy"](z, t > 0), ours["margin_loss"](z, t)], wanted, rtol=1e-13)


def test_penalised_fit_agrees_with_scikit_learn(survey):
    (X, y), ours = survey, model("cross_entropy")
    Xh = standardised(X)
    other = LogisticRegression(C=1 / (len(y) * 0.1), solver="newton-cholesky", tol=1e-12).fit(Xh[:, 1:], y)
    w = ours["fit_gradient_descent"](Xh, y, l2=0.1, tol=1e-10)[0]
    assert_allclose(w, [*other.intercept_, *other.coef_[0]], rtol=1e-7)
    assert ours["cross_entropy"](Xh @ w, y) == pytest.approx(log_loss(y, other.predict_proba(Xh[:, 1:])))


def test_prose_on_the_first_figure(run):
    n = run.at("**Figure 1.")
    logits = n.survey @ n.figures.FITTED
    last = np.array_split(np.argsort(logits, kind="stable"), 30)[-1]
    _, age, hours = n.survey[last].mean(axis=0)
    line = n.survey @ np.linalg.lstsq(n.survey, n.income)[0]
    run.says(
        f"on {len(n.income)} people",
        f"about {len(last)} people",
        f"{age:.0f} years old and work {hours:.0f} hours",
        f"gives {np.sum(line < 0)} people a negative probability",
    )
    assert n.income[last].mean() < min(line[last].mean(), n.sigmoid(logits[last]).mean()) - 0.1


def test_the_loss_stays_under_the_derived_parabola(run):
    n, rng = run.at("**Figure 5."), np.random.default_rng(0)
    Xh, y = n.standardised[:200], n.income[:200]
    L = 1 / n.safe_step(Xh, 0.3)
    for w in rng.normal(size=(5, 3)):
        loss, g = n.loss_and_gradient(Xh, y, w, 0.3)
        for eta in np.geomspace(0.01, 10, 7):
            assert n.loss_and_gradient(Xh, y, w - eta * g, 0.3)[0] <= loss + (L / 2 * eta**2 - eta) * (g @ g)


def test_prose_on_learning_rates_and_raw_features(run):
    n = run.at("**Figure 5.")
    gradient = n.loss_and_gradient(n.survey, n.income, np.zeros(3))[1]
    found = n.armijo_step(lambda w: n.loss_and_gradient(n.survey, n.income, w)[0], np.zeros(3), gradient)
    assert found == 0.5**9
    ratio = np.linalg.cond(n.survey)
    run.says(
        "nine times",
        f"about {round(ratio, -1):.0f} times the smallest",
        f"about {round(ratio**2, -4):.0f} times the smallest",
        f"about {n.runs['raw'][1][-1]:.2f} and reported",
        f"the minimum is {n.runs['standardised'][1][-1]:.3f}",
    )


def test_age_squared_explains_only_part_of_the_low_prediction(run):
    n = run.at("## What you found")
    _, age, hours = n.survey.T
    curved = LogisticRegression(C=np.inf, solver="newton-cholesky").fit(np.c_[age, hours, age**2], n.income)
    near = (abs(age - 45) <= 2) & (abs(hours - 50) <= 2)
    run.says(
        f"predicts {n.sigmoid(n.w @ [1, 45, 50]):.0%}, against {n.income.mean():.0%}",
        f"similar age and hours, {n.income[near].mean():.0%} have",
        f"would be {curved.predict_proba([[45, 50, 45**2]])[0, 1]:.0%}",
    )
