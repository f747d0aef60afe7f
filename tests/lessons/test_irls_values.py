"""The model solution of `irls` on the shipped survey data, against known values and other libraries."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression
from support import CHECKOUT, model


@pytest.fixture(scope="module")
def survey():
    table = np.loadtxt(CHECKOUT.source("irls") / "data" / "adult.csv", delimiter=",", skiprows=1)
    return np.insert(table[:, :2], 0, 1, axis=1), table[:, 2]


def test_five_steps_reach_the_known_fit(survey):
    Xh, y = survey
    assert (len(y), y.sum()) == (32_561, 7_841)
    w, losses, converged = model("irls")["fit_newton"](Xh, y, tol=1e-4 / len(y))
    assert converged
    assert_allclose(w, [-4.913397, 0.043146, 0.047836], atol=5e-7, rtol=0)
    summed = [22569.57, 16521.72, 16218.80, 16210.56, 16210.55, 16210.55]
    assert_allclose(len(y) * np.array(losses), summed, atol=0.005, rtol=0)
    assert_allclose(model("irls")["odds_ratios"](w), [1.044, 1.049], atol=5e-4, rtol=0)


def test_damping_rescues_a_start_from_which_full_steps_diverge(survey):
    irls, start = model("irls"), np.array([0, 0.1, 0])
    before, after = (
        irls["loss_and_gradient"](*survey, w)[0] for w in (start, irls["irls_step"](*survey, start))
    )
    assert after > 5 * before
    w, losses, converged = irls["fit_newton"](*survey, w0=start)
    assert converged
    assert np.diff(losses).max() <= 1e-14
    assert_allclose(w, [-4.913397, 0.043146, 0.047836], atol=5e-7, rtol=0)


def test_fit_hessian_and_weighted_fit_agree_with_statsmodels(survey):
    (Xh, y), irls = survey, model("irls")
    logit = sm.Logit(y, Xh)
    w = logit.fit(disp=False).params
    assert_allclose(irls["fit_newton"](Xh, y)[0], w, rtol=1e-8)
    assert_allclose(irls["hessian"](Xh, w), -logit.hessian(w) / len(y), rtol=1e-10)
    r, s = irls["working_response"](Xh, y, w / 2)
    assert_allclose(irls["weighted_least_squares"](Xh, r, s), sm.WLS(r, Xh, s).fit().params, rtol=1e-9)


def test_penalised_fit_agrees_with_scikit_learn(survey):
    Xh, y = survey
    other = LogisticRegression(C=1 / (len(y) * 3.0), solver="newton-cholesky", tol=1e-12).fit(Xh[:, 1:], y)
    assert_allclose(
        model("irls")["fit_newton"](Xh, y, l2=3.0)[0], [*other.intercept_, *other.coef_[0]], rtol=1e-7
    )


def test_prose_on_overshooting(run):
    n, start = run.at("## 5. Odds ratios"), np.array([0, 0.1, 0])
    w = n.irls_step(n.survey, n.income, start)
    assert np.abs(n.survey @ w).max() > 200
    loss, gradient = n.loss_and_gradient(n.survey, n.income, w)
    next_w = w - np.linalg.solve(n.hessian(n.survey, w), gradient)
    assert n.loss_and_gradient(n.survey, n.income, next_w)[0] > 100 * loss
    assert (len(n.losses) - 1, n.converged) == (9, True)
    run.says(f"would need {8 * len(n.income) ** 2 / 1e9:.1f} GB")


def test_quasi_complete_separation_has_no_optimum(run):
    n = run.at("**quasi-complete separation**")
    fits = [n.fit_newton(n.four, n.four_labels, tol=tol) for tol in (1e-4, 1e-8, 1e-12)]
    run.says("The slope is {:.1f}, {:.1f} and {:.1f}".format(*(w[1] for w, _, _ in fits)))
    assert all(converged and not n.separates(n.four, n.four_labels, w) for w, _, converged in fits)


def test_prose_on_the_checks_of_the_model(run):
    n = run.at("**Figure 4.")
    run.says(
        f"finds {len(n.mixed)} such points",
        f"have rank {np.linalg.matrix_rank(np.array(list(n.mixed)))}",
        f"go up to {n.curved[:, 3].max():.0f}",
        f"odds ratio of {n.odds_ratios(n.w, 10)[0]:.2f} for ten years",
        f"after the age of {-n.v[1] / (2 * n.v[3]):.0f}",
    )
