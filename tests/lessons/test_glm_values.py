"""The model solution of `glm`, against reference values and against statsmodels and SciPy."""

import numpy as np
import pytest
from scipy import stats
from statsmodels.discrete.discrete_model import Probit
from statsmodels.genmod import families
from statsmodels.genmod.generalized_linear_model import GLM
from support import ROOT, model

FAMILIES = {"gaussian": families.Gaussian(), "bernoulli": families.Binomial(), "poisson": families.Poisson()}


@pytest.fixture(scope="module")
def rand():
    table = np.loadtxt(ROOT / "source/glm/data/randhie.csv", delimiter=",", skiprows=1)
    return model("glm")["add_intercept"](table[:, 1:]), table[:, 0]


def test_poisson_weights_on_rand(rand):
    w, converged = model("glm")["fit_glm"](*rand, "poisson")
    plan = [-0.052535, -0.247087, 0.035290, -0.034578]
    health = [0.271714, 0.033941, -0.012635, 0.054056, 0.206115]
    assert converged
    assert w == pytest.approx([0.700353, *plan, *health], abs=5e-7)


@pytest.mark.parametrize("family", FAMILIES)
def test_fit_agrees_with_statsmodels(rand, family):
    Xh, y = rand[0][::10], rand[1][::10]
    y = 1.0 * (y > 0) if family == "bernoulli" else y
    reference = GLM(y, Xh, family=FAMILIES[family]).fit(tol=1e-12)
    w, converged = model("glm")["fit_glm"](Xh, y, family)
    assert converged
    assert w == pytest.approx(reference.params, abs=1e-6)
    assert model("glm")["glm_mean"](Xh @ w, family) == pytest.approx(reference.mu, abs=1e-6)
    assert model("glm")["glm_variance"](Xh @ w, family) == pytest.approx(
        FAMILIES[family].variance(reference.mu), abs=1e-6
    )


@pytest.mark.parametrize(
    ("family", "log_probability"),
    [
        ("gaussian", stats.norm.logpdf),
        ("bernoulli", stats.bernoulli.logpmf),
        ("poisson", stats.poisson.logpmf),
    ],
)
def test_loss_is_minus_the_log_likelihood_up_to_a_constant(rand, family, log_probability):
    Xh, y = rand[0], np.minimum(rand[1], 1) if family == "bernoulli" else rand[1]
    loss, mean = model("glm")["glm_loss"], model("glm")["glm_mean"]
    gaps = [
        loss(Xh, y, w, family) + log_probability(y, mean(Xh @ w, family)).mean()
        for w in (np.zeros(10), np.linspace(-0.1, 0.1, 10))
    ]
    assert gaps[0] == pytest.approx(gaps[1], abs=1e-10)


def test_probit_gradient_agrees_with_statsmodels(rand):
    Xh, y, w = rand[0], 1.0 * (rand[1] > 0), np.linspace(-0.1, 0.1, 10)
    assert model("glm")["probit_gradient"](Xh, y, w) == pytest.approx(-Probit(y, Xh).score(w) / len(y))


def test_prose_on_the_fits(run):
    n = run.at("**Figure 6.")
    run.says(
        f"about {n.w_logit[1] / n.w_probit[1]:.1f} times the slope",
        f"with {np.expm1(n.w[1 + n.figures.FEATURES.index('physlm')]):.0%} more visits",
        f"about {round(-100 * np.expm1(n.w_plans[3]), -1):.0f}% less often",
        f"the dispersion is about {n.dispersion:.0f}",
        f"expects {np.exp(-n.means).mean():.0%} zeros where the data have {np.mean(n.visits == 0):.0%}",
    )


def test_the_dispersion_is_the_one_of_statsmodels_and_does_not_move_the_weights(run):
    n = run.at("**Figure 6.")
    reference = GLM(n.visits, n.Xh, family=families.Poisson()).fit(scale="X2")
    assert n.dispersion == pytest.approx(reference.scale, rel=1e-3)
    assert n.w == pytest.approx(reference.params, abs=1e-6)
