"""The model solution of `irls` on the shipped census data, against known values and other libraries."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression
from support import CHECKOUT, model


@pytest.fixture(scope="module")
def census():
    table = np.loadtxt(CHECKOUT.source("irls") / "data" / "adult.csv", delimiter=",", skiprows=1)
    return np.insert(table[:, :2], 0, 1, axis=1), table[:, 2]


def test_five_steps_reach_the_known_fit(census):
    Xh, y = census
    assert (len(y), y.sum()) == (32_561, 7_841)
    w, losses, converged = model("irls")["fit_newton"](Xh, y, tol=1e-4 / len(y))
    assert converged
    assert_allclose(w, [-4.913397, 0.043146, 0.047836], atol=5e-7, rtol=0)
    summed = [22569.57, 16521.72, 16218.80, 16210.56, 16210.55, 16210.55]
    assert_allclose(len(y) * np.array(losses), summed, atol=0.005, rtol=0)
    assert_allclose(model("irls")["odds_ratios"](w), [1.044, 1.049], atol=5e-4, rtol=0)


def test_damping_rescues_a_start_from_which_full_steps_diverge(census):
    irls, start = model("irls"), np.array([0, 0.1, 0])
    before, after = (
        irls["loss_and_gradient"](*census, w)[0] for w in (start, irls["irls_step"](*census, start))
    )
    assert after > 5 * before
    w, losses, converged = irls["fit_newton"](*census, w0=start)
    assert converged
    assert np.diff(losses).max() <= 1e-14
    assert_allclose(w, [-4.913397, 0.043146, 0.047836], atol=5e-7, rtol=0)


def test_fit_hessian_and_weighted_fit_agree_with_statsmodels(census):
    (Xh, y), irls = census, model("irls")
    logit = sm.Logit(y, Xh)
    w = logit.fit(disp=False).params
    assert_allclose(irls["fit_newton"](Xh, y)[0], w, rtol=1e-8)
    assert_allclose(irls["hessian"](Xh, w), -logit.hessian(w) / len(y), rtol=1e-10)
    r, s = irls["working_response"](Xh, y, w / 2)
    assert_allclose(irls["weighted_least_squares"](Xh, r, s), sm.WLS(r, Xh, s).fit().params, rtol=1e-9)


def test_penalised_fit_agrees_with_scikit_learn(census):
    Xh, y = census
    other = LogisticRegression(C=1 / (len(y) * 3.0), solver="newton-cholesky", tol=1e-12).fit(Xh[:, 1:], y)
    assert_allclose(
        model("irls")["fit_newton"](Xh, y, l2=3.0)[0], [*other.intercept_, *other.coef_[0]], rtol=1e-7
    )
