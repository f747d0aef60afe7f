"""Wrong answers that students write. One that behaves like an entry here is given that entry's hint."""

import math

import numpy as np

from autograder.testing import mistake, traits

from .notebook import (
    fit_glm,
    glm_gradient,
    glm_loss,
    glm_mean,
    glm_variance,
    normal_cdf,
    probit_gradient,
    sigmoid,
)

CLIPPED = "Your result is right for moderate scores, but is limited for large ones. Do not clip η."


def capped(eta, family, limit, only=None):
    return np.clip(eta, -limit, limit) if only in (None, family) else eta


def cumulant(eta, family):
    if family == "gaussian":
        return eta**2 / 2
    return np.logaddexp(0, eta) if family == "bernoulli" else np.exp(eta)


def tail_flaws(function, found, eta, family):
    """Limits and floors vary, and vanish beside large entries, so they are known by the tails they cut."""
    found, eta = np.asarray(found, dtype=float), np.asarray(eta, dtype=float)
    wanted, inner = function(eta, family), function(np.clip(eta, -10, 10), family)
    if found.shape == eta.shape:
        wrong = ~np.isclose(found, wanted, rtol=1e-6, atol=1e-15)
        between = (np.minimum(wanted, inner) <= found) & (found <= np.maximum(wanted, inner))
        if between[wrong].all():
            return {f"{family} {'top' if family == 'poisson' and e > 0 else 'tail'}" for e in eta[wrong]}
    return {f"{family} {found.shape} {found.sum():.4g} for {eta.sum():.4g}"}


@traits("glm_mean")
def mean_flaws(mean, eta, family):
    return tail_flaws(glm_mean, mean, eta, family)


@traits("glm_variance")
def variance_flaws(variance, eta, family):
    return tail_flaws(glm_variance, variance, eta, family)


@mistake(
    "glm_mean",
    hint="An unknown family is treated as Poisson. Test for each name, then raise ValueError.",
    slip=True,
)
def unknown_means_poisson(eta, family):
    return glm_mean(eta, family if family in ("gaussian", "bernoulli") else "poisson")


@mistake("glm_mean", hint="An unknown family is treated as Gaussian. Raise ValueError instead.", slip=True)
def unknown_means_gaussian(eta, family):
    return glm_mean(eta, family if family in ("poisson", "bernoulli") else "gaussian")


@mistake(
    "glm_mean",
    hint="For an unknown family your function returns None. It must `raise` ValueError.",
    slip=True,
)
def unknown_gives_none(eta, family):
    return glm_mean(eta, family) if family in ("gaussian", "bernoulli", "poisson") else None


@mistake(
    "glm_mean", hint="An unknown family raises KeyError, as a dict lookup does. Raise ValueError.", slip=True
)
def unknown_raises_key_error(eta, family):
    return {"gaussian": np.array, "bernoulli": sigmoid, "poisson": np.exp}[family](eta)


@mistake(
    "glm_mean", hint="Your Bernoulli mean falls as η rises: it is 1 - μ. Check the sign in the exponent."
)
def mirrored_sigmoid(eta, family):
    return glm_mean(-eta if family == "bernoulli" else eta, family)


@mistake("glm_mean", hint="For Bernoulli you return the cumulant ln(1 + e^η). The mean is its derivative.")
def softplus_for_the_mean(eta, family):
    return np.logaddexp(0, eta) if family == "bernoulli" else glm_mean(eta, family)


@mistake("glm_mean", hint="For the Gaussian you return the cumulant η²/2. The mean is its derivative.")
def square_for_the_mean(eta, family):
    return eta**2 / 2 if family == "gaussian" else glm_mean(eta, family)


@mistake("glm_mean", hint="For Poisson you apply the link, ln. Going from η to the mean takes its inverse.")
def link_for_the_mean(eta, family):
    return np.log(eta) if family == "poisson" else glm_mean(eta, family)


@mistake(
    "glm_mean",
    hint="Your Poisson mean is limited at both ends. It must be right up to |η| = 30: do not clip.",
    slip=True,
)
def poisson_mean_clipped(eta, family):
    return glm_mean(capped(eta, family, 20, "poisson"), family)


@mistake("glm_mean", hint="You clip η, but Gaussian and Bernoulli scores reach ±500. Do not clip.", slip=True)
def every_mean_clipped(eta, family):
    return glm_mean(capped(eta, family, 30), family)


@mistake(
    "glm_mean",
    hint="Your Gaussian mean is limited for large scores, which reach ±500. Do not clip η.",
    slip=True,
)
def every_mean_clipped_far_out(eta, family):
    return glm_mean(capped(eta, family, 100), family)


@mistake(
    "glm_mean",
    hint="Your Bernoulli mean does not come close enough to 0 or 1 at extreme scores. Clip neither η nor the "
    "mean.",
    slip=True,
)
def bernoulli_mean_clipped(eta, family):
    return glm_mean(capped(eta, family, 30, "bernoulli"), family)


@mistake(
    "glm_mean",
    hint="Your Poisson mean is too large at very negative scores, as with a lower limit or an added "
    "constant. Use e^η as it is.",
    slip=True,
)
def poisson_mean_floored(eta, family):
    return np.maximum(np.exp(eta), 1e-12) if family == "poisson" else glm_mean(eta, family)


@mistake(
    "glm_mean",
    hint="Your Poisson mean is limited for large scores. It must be right up to η = 30, so do not clip it.",
    slip=True,
)
def poisson_mean_capped(eta, family):
    return glm_mean(np.minimum(eta, 20) if family == "poisson" else eta, family)


@mistake(
    "glm_mean", hint="A single number comes back as an array of length 1. Keep the shape of eta.", slip=True
)
def scalar_becomes_a_vector(eta, family):
    return glm_mean(np.atleast_1d(eta), family)


@mistake(
    "glm_mean",
    hint="Your Bernoulli mean is σ(2η). With tanh, halve the score first, or use the given `sigmoid`.",
)
def tanh_without_the_half(eta, family):
    return glm_mean(2 * eta if family == "bernoulli" else eta, family)


@mistake("glm_mean", hint="For Bernoulli you return a label, 0 or 1. The mean is the probability of a 1.")
def hard_label_for_the_mean(eta, family):
    return 1.0 * (eta >= 0) if family == "bernoulli" else glm_mean(eta, family)


@mistake(
    "glm_variance", hint="Your Gaussian variance is a single 1. Return a 1 for each entry of eta.", slip=True
)
def single_one(eta, family):
    return 1.0 if family == "gaussian" else glm_variance(eta, family)


@mistake(
    "glm_variance", hint="Your Gaussian variance is always a vector. Take the whole shape of eta.", slip=True
)
def ones_by_length(eta, family):
    return np.ones(len(eta)) if family == "gaussian" else glm_variance(eta, family)


@mistake(
    "glm_variance",
    hint="For a matrix, your Gaussian variance is a vector. Take the whole shape of eta.",
    slip=True,
)
def ones_by_length_for_arrays(eta, family):
    return np.ones(np.shape(eta)[:1]) if family == "gaussian" else glm_variance(eta, family)


@mistake("glm_variance", hint="Your Gaussian variance is η, the first derivative. Differentiate once more.")
def gaussian_mean_for_the_variance(eta, family):
    return eta if family == "gaussian" else glm_variance(eta, family)


@mistake("glm_variance", hint="Your Gaussian variance is 0. Differentiate η²/2 twice, not three times.")
def gaussian_variance_zero(eta, family):
    return np.zeros(np.shape(eta)) if family == "gaussian" else glm_variance(eta, family)


@mistake("glm_variance", hint="Your Bernoulli variance is the mean μ. Differentiate the sigmoid.")
def bernoulli_mean_for_the_variance(eta, family):
    return sigmoid(eta) if family == "bernoulli" else glm_variance(eta, family)


@mistake(
    "glm_variance", hint="For Bernoulli you compute η(1 - η). That formula takes the mean, not the score."
)
def variance_of_the_score(eta, family):
    return eta * (1 - eta) if family == "bernoulli" else glm_variance(eta, family)


@mistake("glm_variance", hint="Your Poisson variance is μ². The second derivative of e^η is not a square.")
def squared_poisson_mean(eta, family):
    return np.exp(2 * eta) if family == "poisson" else glm_variance(eta, family)


@mistake("glm_variance", hint="You use μ(1 - μ) for Poisson too. Each family has its own b″.")
def coin_variance_for_counts(eta, family):
    return np.exp(eta) * (1 - np.exp(eta)) if family == "poisson" else glm_variance(eta, family)


@mistake("glm_variance", hint="You return the standard deviation. b″ is the variance: take no square root.")
def standard_deviation(eta, family):
    return np.sqrt(glm_variance(eta, family))


@mistake("glm_variance", hint=CLIPPED, slip=True)
def poisson_variance_clipped(eta, family):
    return glm_variance(capped(eta, family, 20, "poisson"), family)


@mistake("glm_variance", hint=CLIPPED, slip=True)
def every_variance_clipped(eta, family):
    return glm_variance(capped(eta, family, 20), family)


FLOORED = (
    "Your variance is too large where it should be almost 0, as with clipping, a lower limit or an "
    "added constant. Use the exact formula."
)


@mistake("glm_variance", hint=FLOORED, slip=True)
def bernoulli_variance_floored(eta, family):
    return np.maximum(glm_variance(eta, family), 1e-12 * (family == "bernoulli"))


@mistake("glm_variance", hint=FLOORED, slip=True)
def every_variance_floored(eta, family):
    return np.maximum(glm_variance(eta, family), 1e-12)


@mistake("glm_variance", hint="Your Poisson variance is the score η. It equals the mean, e^η.")
def poisson_score_for_the_variance(eta, family):
    return eta if family == "poisson" else glm_variance(eta, family)


@mistake("glm_variance", hint="You turn the score into a mean twice. Apply `glm_mean` once.")
def mean_applied_twice(eta, family):
    return glm_variance(sigmoid(eta) if family == "bernoulli" else eta, family)


@mistake("glm_loss", hint="You add up the rows' losses. Take their mean.")
def summed_loss(Xh, y, w, family):
    return glm_loss(Xh, y, w, family) * len(y)


@mistake("glm_loss", hint="You return the log-likelihood, yη - b(η). The loss has the opposite sign.")
def log_likelihood(Xh, y, w, family):
    return -glm_loss(Xh, y, w, family)


@mistake("glm_loss", hint="You add yη to the cumulant. Subtract it.")
def adds_the_outcome_term(Xh, y, w, family):
    return glm_loss(Xh, -y, w, family)


@mistake("glm_loss", hint="Your Gaussian loss is (y - η)²/2, which includes y²/2. Use b(η) - yη alone.")
def half_squared_error(Xh, y, w, family):
    return glm_loss(Xh, y, w, family) + (family == "gaussian") * np.mean(y**2) / 2


@mistake("glm_loss", hint="Your Gaussian loss is the mean squared error. Use b(η) - yη, with b(η) = η²/2.")
def mean_squared_error(Xh, y, w, family):
    return np.mean((y - Xh @ w) ** 2) if family == "gaussian" else glm_loss(Xh, y, w, family)


@mistake("glm_loss", hint="Your Gaussian cumulant is η². It should be half of that.")
def cumulant_without_the_half(Xh, y, w, family):
    return glm_loss(Xh, y, w, family) + (family == "gaussian") * np.mean((Xh @ w) ** 2) / 2


@mistake(
    "glm_loss", hint="Your Poisson loss includes ln y!. This loss drops every term that does not depend on w."
)
def keeps_the_factorial(Xh, y, w, family):
    extra = np.mean([math.lgamma(count + 1) for count in y]) if family == "poisson" else 0
    return glm_loss(Xh, y, w, family) + extra


@mistake("glm_loss", hint="You use the mean b′(η) where the loss has the cumulant b(η).")
def mean_for_the_cumulant(Xh, y, w, family):
    return np.mean(glm_mean(Xh @ w, family) - y * (Xh @ w))


@mistake("glm_loss", hint="You multiply y by the mean. The loss multiplies it by the score η.")
def outcome_times_mean(Xh, y, w, family):
    return np.mean(cumulant(Xh @ w, family) - y * glm_mean(Xh @ w, family))


def from_probabilities(Xh, y, w, family, margin):
    if family != "bernoulli":
        return glm_loss(Xh, y, w, family)
    p = np.clip(1 / (1 + np.exp(-(Xh @ w))), margin, 1 - margin)
    return -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))


MEAN_ROUNDS = "Your Bernoulli loss is wrong once the mean rounds to 0 or 1. Compute it from η itself."


@mistake("glm_loss", hint=MEAN_ROUNDS, slip=True)
def logarithm_of_the_mean(Xh, y, w, family):
    return from_probabilities(Xh, y, w, family, 0)


@mistake("glm_loss", hint=MEAN_ROUNDS, slip=True)
def cumulant_from_the_mean(Xh, y, w, family):
    eta = Xh @ w
    return (
        np.mean(-np.log(1 - sigmoid(eta)) - y * eta) if family == "bernoulli" else glm_loss(Xh, y, w, family)
    )


@mistake(
    "glm_loss",
    hint="Your Poisson loss is wrong at very negative scores, as when a small number is added inside ln μ. "
    "Compute it from η itself.",
    slip=True,
)
def padded_logarithm(Xh, y, w, family):
    if family != "poisson":
        return glm_loss(Xh, y, w, family)
    return np.mean(np.exp(Xh @ w) - y * np.log(np.exp(Xh @ w) + 1e-15))


@mistake(
    "glm_loss",
    hint="Your loss for a Bernoulli row never exceeds about 28, as when the mean is clipped. Compute it from "
    "η.",
    slip=True,
)
def probabilities_clipped(Xh, y, w, family):
    return from_probabilities(Xh, y, w, family, 1e-12)


@mistake(
    "glm_loss",
    hint="Your loss for a Bernoulli row never exceeds about 35, as when the mean is clipped. Compute it from "
    "η.",
    slip=True,
)
def probabilities_barely_clipped(Xh, y, w, family):
    return from_probabilities(Xh, y, w, family, 1e-15)


def clipped_loss(Xh, y, w, family, limit):
    eta = capped(Xh @ w, family, limit)
    return np.mean(cumulant(eta, family) - y * eta)


@mistake("glm_loss", hint=CLIPPED, slip=True)
def loss_of_clipped_scores(Xh, y, w, family):
    return clipped_loss(Xh, y, w, family, 30)


@mistake("glm_loss", hint=CLIPPED, slip=True)
def loss_clipped_at_20(Xh, y, w, family):
    return clipped_loss(Xh, y, w, family, 20)


@mistake("glm_loss", hint=CLIPPED, slip=True)
def loss_clipped_at_50(Xh, y, w, family):
    return clipped_loss(Xh, y, w, family, 50)


@mistake(
    "glm_loss", hint="You drop the sign of a negative loss. This loss can be negative: return it as it is."
)
def never_negative(Xh, y, w, family):
    return abs(glm_loss(Xh, y, w, family))


@mistake("glm_loss", hint="Your Gaussian cumulant is rounded down, as by `//`. Divide with `/`.")
def half_rounded_down(Xh, y, w, family):
    return glm_loss(Xh, y, w, family) - (family == "gaussian") * np.mean((Xh @ w) ** 2 % 2) / 2


@mistake(
    "glm_loss",
    hint="Your logarithm is ln(e + e^η), as from `np.logaddexp(1, η)`. For ln(1 + e^η), the first argument "
    "is 0.",
)
def one_for_the_zero(Xh, y, w, family):
    eta = Xh @ w
    return np.mean(np.logaddexp(1, eta) - y * eta) if family == "bernoulli" else glm_loss(Xh, y, w, family)


@mistake("glm_loss", hint="Your Bernoulli cumulant is ln(1 + e^-η). Its exponent is η, with no minus sign.")
def cumulant_mirrored(Xh, y, w, family):
    return glm_loss(Xh, y, w, family) - (family == "bernoulli") * np.mean(Xh @ w)


@mistake("glm_gradient", hint="You add up the rows' gradients. The loss is a mean, so divide by N.")
def summed_gradient(Xh, y, w, family):
    return glm_gradient(Xh, y, w, family) * len(y)


@mistake("glm_gradient", hint="Your gradient has the wrong sign. The residual is μ - y, not y - μ.")
def residual_reversed(Xh, y, w, family):
    return -glm_gradient(Xh, y, w, family)


@mistake("glm_gradient", hint="You subtract y from the score η in every family. Turn η into the mean first.")
def score_for_the_mean(Xh, y, w, family):
    return glm_gradient(Xh, y, w, "gaussian")


@mistake("glm_gradient", hint="You use the sigmoid in every family. Take the mean from `glm_mean`.")
def always_logistic(Xh, y, w, family):
    return glm_gradient(Xh, y, w, "bernoulli")


@mistake("glm_gradient", hint="You multiply each residual by the variance. b″ belongs in the Hessian only.")
def residual_times_variance(Xh, y, w, family):
    return Xh.T @ ((glm_mean(Xh @ w, family) - y) * glm_variance(Xh @ w, family)) / len(y)


@mistake("glm_gradient", hint="You divide each residual by the variance. With a canonical link that cancels.")
def residual_over_variance(Xh, y, w, family):
    return Xh.T @ ((glm_mean(Xh @ w, family) - y) / glm_variance(Xh @ w, family)) / len(y)


@mistake(
    "glm_gradient", hint="Your Gaussian gradient is twice too large. This loss has η²/2, so the 2 cancels."
)
def gradient_of_the_squared_error(Xh, y, w, family):
    return glm_gradient(Xh, y, w, family) * (2 if family == "gaussian" else 1)


@mistake("glm_gradient", hint="You divide by the number of weights. Divide by the number of rows.")
def divides_by_the_columns(Xh, y, w, family):
    return glm_gradient(Xh, y, w, family) * len(y) / len(w)


@mistake(
    "glm_gradient",
    hint="Your entry for the intercept is 0. The intercept has a partial derivative like any other weight.",
)
def intercept_left_out(Xh, y, w, family):
    return np.append(0, glm_gradient(Xh, y, w, family)[1:])


@mistake("glm_gradient", hint=CLIPPED, slip=True)
def gradient_of_clipped_scores(Xh, y, w, family):
    return Xh.T @ (glm_mean(capped(Xh @ w, family, 30), family) - y) / len(y)


@mistake("glm_gradient", hint=CLIPPED, slip=True)
def gradient_clipped_at_20(Xh, y, w, family):
    return Xh.T @ (glm_mean(capped(Xh @ w, family, 20), family) - y) / len(y)


@mistake("glm_gradient", hint=CLIPPED, slip=True)
def poisson_gradient_clipped(Xh, y, w, family):
    return Xh.T @ (glm_mean(capped(Xh @ w, family, 20, "poisson"), family) - y) / len(y)


@traits("fit_glm")
def flaws_of_a_fit(result, Xh, y, family, max_iter=100, tol=1e-8):
    """Students' damping differs from ours, so their fits are also compared by what is wrong with them."""
    w, converged = np.asarray(result[0], dtype=float), bool(result[1])
    norm, start = (np.linalg.norm(glm_gradient(Xh, y, v, family)) for v in (w, np.zeros(len(w))))
    met, unlimited = norm <= tol, max_iter == 100
    stalled = unlimited and not met and not converged and is_all_but_optimal(Xh, y, w, family)
    flaws = {
        "claims too much": converged and not norm <= 1.0005 * tol and unlimited,
        "claims too much at the limit": converged and not norm <= 1.0005 * tol and not unlimited,
        "claims too little": met and not converged and unlimited and tol > 0,
        "claims too little at tol 0": met and not converged and unlimited and tol == 0,
        "claims too little at the limit": met and not converged and not unlimited and tol > 0,
        "moves with no step allowed": max_iter == 0 and w.any(),
        "moves although tol is met": max_iter > 0 and start <= tol and w.any(),
        "stays at zero": max_iter > 0 and start > tol and np.abs(w).max() < 1e-6,
        "overshoots": unlimited and y.max() > 500 and not norm <= 1e-2 and not stalled,
        "stalls": stalled and y.max() > 500,
        "ends early": unlimited and y.max() > 500 and 2 * tol < norm <= 1e-2 and not stalled,
        f"fails for {family}": unlimited and y.max() <= 500 and not norm <= 2 * tol and not stalled,
    }
    return {name for name, shown in flaws.items() if shown}


def slope(Xh, y, w, family):
    return np.linalg.norm(glm_gradient(Xh, y, w, family))


def newton_step(Xh, y, w, family, variance=glm_variance):
    hessian = (Xh.T * variance(Xh @ w, family)) @ Xh / len(y)
    return np.linalg.solve(hessian, glm_gradient(Xh, y, w, family))


def is_all_but_optimal(Xh, y, w, family):
    if not slope(Xh, y, w, family) < 1:
        return False
    gain = glm_gradient(Xh, y, w, family) @ newton_step(Xh, y, w, family)
    return 0 <= gain < 1e-11 * (1 + abs(glm_loss(Xh, y, w, family)))


def damped(Xh, y, w, family, step, size=abs):
    loss = glm_loss(Xh, y, w, family)
    for _ in range(50):
        if glm_loss(Xh, y, w - step, family) <= loss + 1e-12 * (1 + size(loss)):
            break
        step = step / 2
    return w - step


def descend(Xh, y, family, max_iter, tol, step=newton_step, move=damped, size=slope, start=0.0):
    w = np.zeros(Xh.shape[1]) + start
    for _ in range(max_iter):
        if size(Xh, y, w, family) <= tol:
            break
        w = move(Xh, y, w, family, step(Xh, y, w, family))
    return w, size(Xh, y, w, family) <= tol


@mistake(
    "fit_glm",
    hint="On large counts your first step overshoots, and the fit never recovers. Shorten each step until "
    "its loss is acceptable, and treat an overflow as unacceptable.",
)
def undamped(Xh, y, family, max_iter=100, tol=1e-8):
    return descend(Xh, y, family, max_iter, tol, move=lambda Xh, y, w, family, step: w - step)


@mistake(
    "fit_glm",
    hint="When max_iter is reached, you always report False. Test the gradient at the final w.",
    slip=True,
)
def last_step_is_not_checked(Xh, y, family, max_iter=100, tol=1e-8):
    return fit_glm(Xh, y, family, max_iter, tol)[0], max_iter > 0 and fit_glm(
        Xh, y, family, max_iter - 1, tol
    )[1]


@mistake(
    "fit_glm",
    hint="You report True even when max_iter is reached first. Compare the gradient's norm with tol.",
    slip=True,
)
def always_converged(Xh, y, family, max_iter=100, tol=1e-8):
    return fit_glm(Xh, y, family, max_iter, tol)[0], True


@mistake(
    "fit_glm", hint="You take more steps than max_iter allows. With max_iter=0, w stays at zero.", slip=True
)
def one_step_too_many(Xh, y, family, max_iter=100, tol=1e-8):
    return fit_glm(Xh, y, family, max_iter + 1, tol)


@mistake(
    "fit_glm",
    hint="By default you accept a gradient norm above 1e-8. Keep the signature's tol=1e-8.",
    slip=True,
)
def looser_default_tolerance(Xh, y, family, max_iter=100, tol=1e-6):
    return fit_glm(Xh, y, family, max_iter, tol)


@mistake("fit_glm", hint="You take one step fewer than max_iter allows.", slip=True)
def one_step_too_few(Xh, y, family, max_iter=100, tol=1e-8):
    return fit_glm(Xh, y, family, max_iter - 1, tol)


@mistake(
    "fit_glm",
    hint="You take a step even when w = 0 already meets tol. Compare with `tol` before each step.",
    slip=True,
)
def steps_before_checking(Xh, y, family, max_iter=100, tol=1e-8):
    w = np.zeros(Xh.shape[1])
    for _ in range(max_iter):
        w = damped(Xh, y, w, family, newton_step(Xh, y, w, family))
        if slope(Xh, y, w, family) <= tol:
            break
    return w, slope(Xh, y, w, family) <= tol


@mistake("fit_glm", hint="You compare the gradient's largest entry with tol. Use its 2-norm.", slip=True)
def largest_entry_for_the_norm(Xh, y, family, max_iter=100, tol=1e-8):
    return descend(Xh, y, family, max_iter, tol, size=lambda *point: np.abs(glm_gradient(*point)).max())


@mistake(
    "fit_glm",
    hint="You compare the gradient of the summed loss with tol. Use that of the mean loss.",
    slip=True,
)
def stops_on_the_summed_gradient(Xh, y, family, max_iter=100, tol=1e-8):
    return fit_glm(Xh, y, family, max_iter, tol / len(y))


@mistake("fit_glm", hint="A gradient norm that equals tol meets it. Compare with <=.", slip=True)
def strict_tolerance(Xh, y, family, max_iter=100, tol=1e-8):
    w, _ = fit_glm(Xh, y, family, max_iter, tol)
    return w, slope(Xh, y, w, family) < tol


@mistake(
    "fit_glm",
    hint="You stop when the loss barely changes. Stop when the gradient's norm meets tol.",
    slip=True,
)
def stops_on_the_change_in_loss(Xh, y, family, max_iter=100, tol=1e-8):
    w = np.zeros(Xh.shape[1])
    for _ in range(max_iter):
        before, w = glm_loss(Xh, y, w, family), damped(Xh, y, w, family, newton_step(Xh, y, w, family))
        if abs(before - glm_loss(Xh, y, w, family)) <= tol:
            return w, True
    return w, False


@mistake(
    "fit_glm", hint="Your fit does not start from w = 0. With max_iter=0 it must return zeros.", slip=True
)
def starts_at_the_mean(Xh, y, family, max_iter=100, tol=1e-8):
    start = np.eye(Xh.shape[1])[0] * (np.log(y.mean()) if family == "poisson" else 0)
    return descend(Xh, y, family, max_iter, tol, start=start)


@mistake(
    "fit_glm",
    hint="Your steps are not Newton steps, so the fit is very slow in every family. Solve H d = g with the "
    "whole Hessian, and with both H and g divided by N.",
)
def hessian_of_the_sum(Xh, y, family, max_iter=100, tol=1e-8):
    return descend(Xh, y, family, max_iter, tol, step=lambda *point: newton_step(*point) / len(y))


@mistake(
    "fit_glm",
    hint="Your fit works for the Gaussian family, but is very slow in the others. In the Hessian, weight "
    "each row by its variance at the current w.",
)
def hessian_without_variances(Xh, y, family, max_iter=100, tol=1e-8):
    return descend(Xh, y, family, max_iter, tol, step=lambda *point: newton_step(*point, lambda *_: 1))


@mistake(
    "fit_glm",
    hint="Your weights stay at zero, as if every step increased the loss. With H d = g, move to w - t d.",
)
def steps_uphill(Xh, y, family, max_iter=100, tol=1e-8):
    return descend(Xh, y, family, min(max_iter, 2), tol, step=lambda *point: -newton_step(*point))


@mistake(
    "fit_glm",
    hint="Your fit stops just before it meets tol, where a step gains less than the rounding error of the "
    "loss. Accept a step whose loss rises by at most 1e-12 (1 + |loss|), with the absolute value, and "
    "continue.",
    slip=True,
)
def stalls_on_rounding(Xh, y, family, max_iter=100, tol=1e-8):
    steps = min(max_iter, 15)  # it has stalled by then
    return descend(Xh, y, family, steps, tol, move=lambda *trial: damped(*trial, size=float))


@mistake(
    "fit_glm",
    hint="Your fit is very slow and never meets tol, as with plain gradient steps. Step along the d that "
    "solves H d = g.",
)
def steps_along_the_gradient(Xh, y, family, max_iter=100, tol=1e-8):
    return descend(Xh, y, family, min(max_iter, 20), tol, step=glm_gradient)


def density(eta):
    return np.exp(-(eta**2) / 2) / math.sqrt(2 * math.pi)


def chain(Xh, y, mean, rise, floor=0.0, pad=0.0):
    mean = np.clip(mean, floor, 1 - floor)
    return Xh.T @ ((mean - y) * rise / (mean * (1 - mean) + pad)) / len(y)


@mistake(
    "probit_gradient",
    hint="You use the plain residual Φ(η) - y. That needs a canonical link: here nothing cancels.",
)
def canonical_shortcut(Xh, y, w):
    return Xh.T @ (normal_cdf(Xh @ w) - y) / len(y)


@mistake("probit_gradient", hint="This is the logistic gradient. The probit mean is Φ(η), not the sigmoid.")
def logistic_gradient(Xh, y, w):
    return glm_gradient(Xh, y, w, "bernoulli")


@mistake("probit_gradient", hint="You multiply the residual by φ(η), but do not divide it by μ(1 - μ).")
def no_denominator(Xh, y, w):
    return Xh.T @ ((normal_cdf(Xh @ w) - y) * density(Xh @ w)) / len(y)


@mistake("probit_gradient", hint="The chain rule's middle factor is missing: dμ/dη, the density φ(η).")
def no_density(Xh, y, w):
    return chain(Xh, y, normal_cdf(Xh @ w), 1)


@mistake("probit_gradient", hint="Your result is √(2π) times too large. The density needs its constant.")
def density_without_its_constant(Xh, y, w):
    return probit_gradient(Xh, y, w) * math.sqrt(2 * math.pi)


@mistake("probit_gradient", hint="Your density falls as exp(-η²). The exponent is -η²/2.")
def density_without_the_half(Xh, y, w):
    return chain(Xh, y, normal_cdf(Xh @ w), density(math.sqrt(2) * Xh @ w))


@mistake(
    "probit_gradient", hint="Your Φ passes η to erf without dividing it by √2. Use the given `normal_cdf`."
)
def erf_without_the_root(Xh, y, w):
    return chain(Xh, y, np.array([(1 + math.erf(eta)) / 2 for eta in Xh @ w]), density(Xh @ w))


PADDED = "Near η = ±5 your result is too small, as when a constant is added to μ(1 - μ). Add nothing to it."


@mistake("probit_gradient", hint=PADDED, slip=True)
def denominator_padded(Xh, y, w):
    return chain(Xh, y, normal_cdf(Xh @ w), density(Xh @ w), pad=1e-8)


@mistake("probit_gradient", hint=PADDED, slip=True)
def denominator_barely_padded(Xh, y, w):
    return chain(Xh, y, normal_cdf(Xh @ w), density(Xh @ w), pad=1e-10)


@mistake("probit_gradient", hint="You take the density at the mean μ. Take it at the score η.")
def density_of_the_mean(Xh, y, w):
    return chain(Xh, y, normal_cdf(Xh @ w), density(normal_cdf(Xh @ w)))


@mistake("probit_gradient", hint="You add up the rows' gradients. The loss is a mean, so divide by N.")
def summed_probit_gradient(Xh, y, w):
    return probit_gradient(Xh, y, w) * len(y)


@mistake(
    "probit_gradient", hint="This is the gradient of the log-likelihood. The loss has the opposite sign."
)
def probit_sign_reversed(Xh, y, w):
    return -probit_gradient(Xh, y, w)


@mistake(
    "probit_gradient",
    hint="Near η = ±5 your result is too small, as from clipping Φ(η). Do not clip it.",
    slip=True,
)
def tails_clipped(Xh, y, w):
    return chain(Xh, y, normal_cdf(Xh @ w), density(Xh @ w), floor=1e-6)


@mistake(
    "probit_gradient", hint="You divide φ(η) by μ for both labels. A label of 0 has the probability 1 - μ."
)
def divides_by_the_mean_alone(Xh, y, w):
    return Xh.T @ ((1 - 2 * y) * density(Xh @ w) / normal_cdf(Xh @ w)) / len(y)


@mistake(
    "probit_gradient", hint="You differentiate the sigmoid. The derivative of Φ is the normal density φ(η)."
)
def logistic_slope(Xh, y, w):
    return chain(Xh, y, normal_cdf(Xh @ w), glm_variance(Xh @ w, "bernoulli"))
