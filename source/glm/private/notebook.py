# %% [markdown]
# # Generalised linear models
#
# **Do people visit the doctor less often when they have to pay?** In the 1970s, the RAND Corporation assigned
# thousands of people in the United States to health insurance plans at random, and counted their visits. Some
# plans gave free care and others did not. Least squares is designed for continuous targets, and logistic
# regression for labels of 0 and 1, but a count is neither. In this lesson you will see that these two methods
# are cases of one general method. By changing a single function, you can use it for counts too.
#
# By the end you will be able to
#
# - derive a model's mean, variance, loss and gradient from one function, its cumulant function;
# - fit Gaussian, Bernoulli and Poisson regression with the same damped Newton loop;
# - say what is special about the canonical link, and what changes without it;
# - interpret Poisson weights as rate ratios, and check the model's assumption about the variance.
#
# **Time:** about two and a half hours. **Points:** {{points}}
#
# **How to work.** Run the cells in order. In each exercise, replace `raise NotImplementedError()` with your
# code, then run the check below it. The checks are worked examples. Your grade comes from hidden tests, which
# use other inputs and require only what the text and the docstring state. These rules hold for every
# function:
#
# - Use NumPy and the standard library. SciPy, scikit-learn and statsmodels are not allowed.
# - Arguments may hold ints or floats. Never change them: `w += step` writes into the caller's array, while
#   `w = w + step` makes a new one.
# - The same arguments must give the same result. You may return a list instead of an array, but an `(n, 1)`
#   column is not a vector of shape `(n,)`.
# - Unless an exercise says otherwise, a result must be correct to about ten digits. So do not add a small
#   constant "for safety", as in `a / (b + 1e-8)`. With such a constant, you lose a fifth of the points if
#   five digits are still correct, and more if they are not.
# - Compute the result only from the arguments. The lesson's data and other variables do not exist during
#   grading.
# - You may call your earlier functions and the three given below, and add your own helper functions.

# %% given=true off_limits=["scipy", "sklearn", "statsmodels"]
import math

import numpy as np


def add_intercept(X: np.ndarray) -> np.ndarray:
    """The design matrix: a column of ones, followed by the columns of X."""
    return np.column_stack([np.ones(len(X)), X])


def sigmoid(z: np.ndarray) -> np.ndarray:
    """1 / (1 + exp(-z)), elementwise and without overflow."""
    return np.exp(-np.logaddexp(0, np.negative(z)))


def normal_cdf(z: np.ndarray) -> np.ndarray:
    """The probability that a standard normal variable is at most z, elementwise."""
    return np.vectorize(math.erfc)(np.negative(z) / math.sqrt(2)) / 2


# %% words=["start", "half"]
import figures
from autograder.testing.visible import check, expect

rand = figures.load_rand()
visits = rand["mdvis"]
print(f"{len(visits)} rows; visits have mean {visits.mean():.2f} and maximum {visits.max():.0f}")
figures.visit_counts(visits)

# %% [markdown]
# **Figure 1.** Visits to a doctor, with one row for each person in each year. The most common count is zero,
# and a few counts are very large. A Gaussian distribution with the same mean and variance would give a large
# probability to negative counts. The origin of the data and the meaning of each column are in
# `data/README.md`.
#
# ## 1. Three distributions, one form
#
# Write the Gaussian density with variance 1, the Bernoulli probabilities and the Poisson probabilities as
# exponentials. In each line, $\mu$ is the mean:
#
# $$\begin{aligned}
# \tfrac{1}{\sqrt{2\pi}} \, e^{-(y - \mu)^2 / 2} &= \tfrac{1}{\sqrt{2\pi}} \, e^{-y^2/2} \, \exp\!\big(y \mu - \mu^2 / 2\big), \\
# \mu^y (1 - \mu)^{1 - y} &= \exp\!\big(y \ln \tfrac{\mu}{1 - \mu} + \ln(1 - \mu)\big), \\
# \tfrac{1}{y!} \, \mu^y e^{-\mu} &= \tfrac{1}{y!} \, \exp\!\big(y \ln \mu - \mu\big).
# \end{aligned}$$
#
# In each line, only one term contains both the target $y$ and the mean $\mu$. In that term, $y$ multiplies a
# function of $\mu$. The value of this function is called the **natural parameter**, $\eta$. (In this lesson,
# $\eta$ is not a learning rate.) All three lines then have the form
#
# $$p(y \mid \eta) = h(y) \, \exp\!\big(y \eta - b(\eta)\big),$$
#
# which defines an **exponential family**. The function $b$ is the **cumulant function**. A **link** is any
# function that converts the mean to a score. The **canonical link** is the one that converts the mean to the
# natural parameter, so each family has exactly one.
#
# | `family` | target $y$ | canonical link | cumulant function $b(\eta)$ | range of $\eta$ here |
# |---|---|---|---|---|
# | `"gaussian"` | any number | $\eta = \mu$ | $\eta^2 / 2$ | $-500$ to $500$ |
# | `"bernoulli"` | 0 or 1 | $\eta = \ln \frac{\mu}{1 - \mu}$ | $\ln(1 + e^\eta)$ | $-500$ to $500$ |
# | `"poisson"` | 0, 1, 2, … | $\eta = \ln \mu$ | $e^\eta$ | $-30$ to $30$ |
#
# The mean may be limited to an interval, but in these families $\eta$ can be any real number, like a linear
# score. A **generalised linear model** (GLM) with the canonical link makes the natural parameter equal to the
# score: $\eta = w \cdot x$. For all rows together this is `Xh @ w`, where the first column of `Xh` is ones
# and `w[0]` is the intercept.
#
# To compute the mean from $\eta$, use the fact that probabilities sum to 1:
# $\sum_y h(y) \, e^{y \eta - b(\eta)} = 1$. (For the Gaussian, the sum is an integral.) Differentiating with
# respect to $\eta$ gives
# $\sum_y \big(y - b'(\eta)\big) \, p(y \mid \eta) = 0$, that is,
#
# $$\mu = \mathrm{E}[y] = b'(\eta).$$
#
# **Accuracy.** Your mean, variance, loss and gradient must be correct to about nine digits, over the whole
# range in the table. A very small Bernoulli mean or variance only has to be within $10^{-14}$ of the true
# value, so it may be rounded to 0. Do not clip $\eta$ or the result, and do not add a small constant to avoid
# zeros. Both give a wrong number without any warning.


# %% exercise="glm_mean" points=3
def glm_mean(eta: np.ndarray, family: str) -> np.ndarray:
    """Turn scores into means.

    eta:    a number, or an array of any shape, within the family's range.
    family: "gaussian", "bernoulli" or "poisson".

    Returns b'(eta), elementwise, in the shape of eta. Raises ValueError for an unknown family.
    """
    ### BEGIN SOLUTION
    if family == "gaussian":
        return eta
    if family == "bernoulli":
        return sigmoid(eta)
    if family == "poisson":
        return np.exp(eta)
    raise ValueError(f"unknown family {family!r}")
    ### END SOLUTION


# %% check="glm_mean"
@check("glm_mean")
def _():
    eta = np.log([1, 3, 0.25])
    expect(glm_mean(np.array([[-2, 400]]), "gaussian"), [[-2, 400]], "the Gaussian mean")
    expect(glm_mean(eta, "bernoulli"), [0.5, 0.75, 0.2], "the Bernoulli mean at ln 1, ln 3 and ln 0.25")
    expect(glm_mean(eta, "poisson"), [1, 3, 0.25], "the Poisson mean at ln 1, ln 3 and ln 0.25")
    expect(glm_mean(-500, "bernoulli"), 0, "the Bernoulli mean at the single number -500")
    try:
        glm_mean(eta, "gamma")
    except ValueError:
        return
    raise AssertionError('the family "gamma" should raise ValueError.')


# %% [markdown]
# Differentiate $\sum_y \big(y - b'(\eta)\big) \, p(y \mid \eta) = 0$ once more, and you get
# $\sum_y \big((y - \mu)^2 - b''(\eta)\big) \, p(y \mid \eta) = 0$. So the second derivative is the variance:
#
# $$\mathrm{Var}[y] = b''(\eta).$$
#
# So the choice of a family determines how the variance depends on the mean. A variance is positive, so
# $b'' > 0$, and this makes the loss of every model with a canonical link convex.


# %% exercise="glm_variance" points=2 helpers=["glm_mean"]
def glm_variance(eta: np.ndarray, family: str) -> np.ndarray:
    """Turn scores into variances.

    eta:    a number, or an array of any shape, within the family's range.
    family: "gaussian", "bernoulli" or "poisson".

    Returns b''(eta), elementwise, in the shape of eta, even where it does not depend on eta.
    """
    ### BEGIN SOLUTION
    mean = glm_mean(eta, family)
    if family == "gaussian":
        return np.ones(np.shape(eta))
    return mean * (1 - mean) if family == "bernoulli" else mean
    ### END SOLUTION


# %% check="glm_variance"
@check("glm_variance")
def _():
    eta = np.log([1, 3, 0.25])
    expect(glm_variance(eta, "gaussian"), [1, 1, 1], "the Gaussian variance")
    expect(glm_variance(eta, "bernoulli"), [0.25, 0.1875, 0.16], "the variance for the means 0.5, 0.75, 0.2")
    expect(glm_variance(eta, "poisson"), [1, 3, 0.25], "the Poisson variance at ln 1, ln 3 and ln 0.25")
    expect(glm_variance(7, "gaussian"), 1, "the Gaussian variance at the single number 7")


# %%
figures.links(glm_mean, glm_variance)

# %% [markdown]
# **Figure 2.** The mean and the variance as functions of the score, from your functions. Each mean stays in
# its valid range: all real numbers, between 0 and 1, or above 0. The Gaussian variance is constant. The
# Bernoulli variance is largest where the mean is $1/2$. The Poisson variance is equal to the mean, so the two
# curves are the same.
#
# **The dispersion parameter.** We fixed the Gaussian variance at 1. To allow other variances, the general
# form of the family has a **dispersion parameter** $s > 0$:
#
# $$p(y \mid \eta, s) = h(y, s) \, \exp\!\left(\frac{y \eta - b(\eta)}{s}\right).$$
#
# The same two differentiations now give $\mathrm{E}[y] = b'(\eta)$ and $\mathrm{Var}[y] = s \, b''(\eta)$. So
# $s$ multiplies the variance, and does not change the mean. For the Gaussian, $s$ is the variance itself. For
# the Bernoulli and the Poisson distributions, $s$ is always 1. The part of the log-likelihood that depends on
# $w$ is only divided by $s$, so the best weights are the same for every $s$. **All your functions use
# $s = 1$.** In section 5 we check this value against the data.
#
# ## 2. One loss and one gradient
#
# The best weights give the highest probability to the observed targets. The negative logarithm of a row's
# probability is $b(\eta) - y \eta - \ln h(y)$. The last term does not depend on $w$, so we omit it, and take
# the mean over the $N$ rows:
#
# $$L(w) = \frac{1}{N} \sum_i \big( b(\eta_i) - y_i \eta_i \big), \qquad \eta_i = w \cdot x_i .$$
#
# For the Bernoulli family, this is the cross-entropy. For the Gaussian family, each row gives
# $\tfrac12 (y - \eta)^2 - \tfrac12 y^2$, which is half the squared error minus a constant. Because we omitted
# a constant, **this loss can be negative**, and you cannot compare its values between families.
#
# Compute the loss from $\eta$, and not from the mean. At $\eta = 40$ a Bernoulli mean is already rounded to
# 1, so $\ln(1 - \mu)$ cannot be computed. `np.logaddexp(0, eta)` computes $\ln(1 + e^\eta)$ safely.


# %% exercise="glm_loss" points=3 helpers=["glm_mean", "glm_variance"]
def glm_loss(Xh: np.ndarray, y: np.ndarray, w: np.ndarray, family: str) -> float:
    """Compute the loss L(w).

    Xh:     (N, d + 1) design matrix.
    y:      (N,) targets that are valid for the family.
    w:      (d + 1,) weights, whose scores are within the family's range.
    family: "gaussian", "bernoulli" or "poisson".

    Returns the mean over the rows of b(eta) - y * eta, with no other term.
    """
    ### BEGIN SOLUTION
    eta = Xh @ w
    if family == "gaussian":
        cumulant = eta**2 / 2
    elif family == "bernoulli":
        cumulant = np.logaddexp(0, eta)
    else:
        cumulant = np.exp(eta)
    return float(np.mean(cumulant - y * eta))
    ### END SOLUTION


# %% check="glm_loss"
@check("glm_loss")
def _():
    # The scores are 0 and 2.
    Xh, w = np.array([[1, 1], [1, 3]]), np.array([-1, 1])
    expect(glm_loss(Xh, np.array([1, 4]), w, "gaussian"), (0 + 2 - 8) / 2, "the Gaussian loss")
    expect(glm_loss(Xh, np.array([1, 4]), w, "poisson"), (1 + math.exp(2) - 8) / 2, "the Poisson loss")
    expect(
        glm_loss(Xh, np.array([1, 0]), 200 * w, "bernoulli"),
        (math.log(2) + 400) / 2,
        "the Bernoulli loss, when a row labelled 0 has the score 400,",
    )


# %% [markdown]
# The derivative of a row's loss with respect to its score is $b'(\eta_i) - y_i = \mu_i - y_i$. The gradient
# of the score with respect to $w$ is $x_i$. By the chain rule,
#
# $$\nabla L(w) = \frac{1}{N} \sum_i (\mu_i - y_i) \, x_i .$$
#
# You have already seen "prediction minus target, times the features" in least squares and in logistic
# regression. The gradient has this form in every family, if the link is the canonical one.


# %% exercise="glm_gradient" points=3 helpers=["glm_mean", "glm_variance"]
def glm_gradient(Xh: np.ndarray, y: np.ndarray, w: np.ndarray, family: str) -> np.ndarray:
    """Compute the gradient of `glm_loss` in w.

    Xh:     (N, d + 1) design matrix.
    y:      (N,) targets that are valid for the family.
    w:      (d + 1,) weights, whose scores are within the family's range.
    family: "gaussian", "bernoulli" or "poisson".

    Returns the (d + 1,) gradient.
    """
    ### BEGIN SOLUTION
    return Xh.T @ (glm_mean(Xh @ w, family) - y) / len(y)
    ### END SOLUTION


# %% check="glm_gradient"
@check("glm_gradient")
def _():
    # At w = 0 the three families predict the means 0, 0.5 and 1.
    Xh, y, w = np.array([[1, 1], [1, 2], [1, 6]]), np.array([1, 0, 1]), np.zeros(2)
    expect(glm_gradient(Xh, y, w, "gaussian"), [-2 / 3, -7 / 3], "the Gaussian gradient")
    expect(glm_gradient(Xh, y, w, "bernoulli"), [-1 / 6, -5 / 6], "the Bernoulli gradient")
    expect(glm_gradient(Xh, y, w, "poisson"), [1 / 3, 2 / 3], "the Poisson gradient")
    expect(
        glm_gradient(Xh, y, np.log([1, 2]), "poisson"), [68 / 3, 129], "the gradient for the means 2, 4, 64"
    )


# %% [markdown]
# ## 3. One fitting loop
#
# The derivative of the mean $b'$ is the variance $b''$, so the Hessian is
#
# $$H = \frac{1}{N} \sum_i b''(\eta_i) \, x_i x_i^\top .$$
#
# Newton's method approximates the loss by a quadratic function with this Hessian, and moves to its minimum.
# With the gradient $g$, it solves $H d = g$ and moves to $w - d$. The Gaussian loss *is* a quadratic
# function, so one step gives the exact solution. But the Poisson loss contains an exponential, which grows
# much faster than any quadratic function. The next figure shows the first step for the simplest model of the
# visits, which has only an intercept.

# %%
figures.overshoot(glm_loss, glm_gradient, visits)

# %% [markdown]
# **Figure 3.** Your Poisson loss, and the parabola that Newton's method uses. The full step *increases* the
# loss, while half of that step ends near the minimum. With larger counts the problem is worse. The first step
# sets $w_0 = \bar y - 1$, but the solution is $\ln \bar y$. For counts near 1000, the mean after that step
# would be $e^{999}$, which is too large for a float.
#
# The solution is **damping**: keep the direction, and multiply it by a **damping factor** $t \le 1$. Start
# from $w = 0$, and then:
#
# 1. If the gradient's 2-norm is at most `tol`, stop. This may happen before any step. Stop also once
#    `max_iter` steps have been taken.
# 2. Solve $H d = g$.
# 3. Try $w - t d$ for $t = 1, \tfrac12, \tfrac14, \dots$ Move to the first one whose loss is at most
#    $L(w) + 10^{-12} \, \big(1 + |L(w)|\big)$, and go back to 1.
#
# You may also use any other damping that converges within the default `max_iter`. Three details are
# important:
#
# - **Keep the small extra term in step 3.** Near the minimum, the true decrease is smaller than the rounding
#   error of the loss, and a strict comparison can reject every good step. The tests include counts for which
#   this happens. Note the absolute value in that term.
# - **A trial step may leave the family's range and overflow.** Reject it like any other bad step. NumPy
#   returns `inf` with a warning. The warning is allowed, and `with np.errstate(over="ignore"):` hides it.
#   `math.exp` raises `OverflowError`, which you would have to catch. The fit must converge for counts of
#   several thousand.
# - **`converged` describes the weights that you return.** It is `True` if the gradient meets `tol` after the
#   last allowed step.


# %% exercise="fit_glm" points=6 helpers=["glm_mean", "glm_variance", "glm_loss", "glm_gradient"]
def fit_glm(
    Xh: np.ndarray, y: np.ndarray, family: str, max_iter: int = 100, tol: float = 1e-8
) -> tuple[np.ndarray, bool]:
    """Minimise `glm_loss` by damped Newton steps from w = 0.

    Xh:       (N, d + 1) design matrix of full column rank.
    y:        (N,) targets that are valid for the family, for which a finite minimiser exists.
    family:   "gaussian", "bernoulli" or "poisson".
    max_iter: the maximum number of steps, >= 0.
    tol:      stop as soon as the 2-norm of `glm_gradient` is <= tol; tol >= 0.

    Returns (w, converged):
        w:         the (d + 1,) weights at the end.
        converged: whether the gradient at that w meets tol.
    """
    ### BEGIN SOLUTION
    w = np.zeros(Xh.shape[1])
    for _ in range(max_iter):
        gradient = glm_gradient(Xh, y, w, family)
        if np.linalg.norm(gradient) <= tol:
            return w, True
        hessian = (Xh.T * glm_variance(Xh @ w, family)) @ Xh / len(y)
        step = np.linalg.solve(hessian, gradient)
        loss = glm_loss(Xh, y, w, family)
        with np.errstate(over="ignore"):
            while glm_loss(Xh, y, w - step, family) > loss + 1e-12 * (1 + abs(loss)):
                step = step / 2
        w = w - step
    return w, bool(np.linalg.norm(glm_gradient(Xh, y, w, family)) <= tol)
    ### END SOLUTION


# %% check="fit_glm"
@check("fit_glm")
def _():
    # With one 0/1 feature, the fit reproduces the mean of each of the two groups.
    Xh = add_intercept(np.array([0, 0, 0, 1, 1, 1]))
    counts, labels = np.array([1, 2, 3, 4, 6, 8]), np.array([0, 0, 1, 0, 1, 1])
    expect(fit_glm(Xh, counts, "gaussian")[0], [2, 4], "the Gaussian w, for the means 2 and 6,")
    expect(fit_glm(Xh, counts, "poisson")[0], np.log([2, 3]), "the Poisson w, for the means 2 and 6,")
    expect(fit_glm(Xh, labels, "bernoulli")[0], np.log([0.5, 4]), "the Bernoulli w, for odds of 0.5 and 2,")
    w, converged = fit_glm(Xh, 1000 * counts, "poisson")
    expect(w, np.log([2000, 3]), "the Poisson w, for the means 2000 and 6000,")
    expect(converged, True, "converged")
    w, converged = fit_glm(Xh, counts, "poisson", max_iter=0)
    expect(w, [0, 0], "w, with max_iter=0,")
    expect(converged, False, "converged, with max_iter=0,")


# %%
disease = rand["disea"]
Xh = add_intercept(disease)
w_line, w_poisson = (np.array(fit_glm(Xh, visits, family)[0]) for family in ("gaussian", "poisson"))
print(f"Gaussian: ten more points of disease add {10 * w_line[1]:.2f} visits")
print(f"Poisson:  ten more points of disease multiply the visits by {np.exp(10 * w_poisson[1]):.2f}")
print(f"Mean of the visits:        {visits.mean():.6f}")
print(f"Mean of the Gaussian fit:  {np.mean(glm_mean(Xh @ w_line, 'gaussian')):.6f}")
print(f"Mean of the Poisson fit:   {np.mean(glm_mean(Xh @ w_poisson, 'poisson')):.6f}")
curves = {
    "Poisson fit": lambda rows: glm_mean(rows @ w_poisson, "poisson"),
    "Gaussian fit": lambda rows: glm_mean(rows @ w_line, "gaussian"),
}
figures.disease_curves(disease, visits, curves, "mean visits in a year")

# %% [markdown]
# **Figure 4.** Two models, fitted by the same function. In the Gaussian model, a feature *adds* to the mean.
# In the Poisson model $\mu = e^{w_0} e^{w_1 x}$, so a feature *multiplies* the mean, which can never become
# negative. The two curves agree where most of the rows are. They differ on the right, where there are too few
# rows to show which is better.
#
# ## 4. A link that is not canonical
#
# We do not have to use the canonical link. Suppose that a person visits the doctor when the score $\eta$ plus
# standard Gaussian noise is positive. The probability of this is $\mu = \Phi(\eta)$, where $\Phi$ is the
# standard Gaussian (or normal) distribution function, given above as `normal_cdf`. This is the **probit**
# model. Its score $\eta$ is no longer the natural parameter. Its loss is still the mean cross-entropy,
#
# $$L(w) = -\frac{1}{N} \sum_i \big( y_i \ln \mu_i + (1 - y_i) \ln(1 - \mu_i) \big), \qquad \mu_i = \Phi(w \cdot x_i),$$
#
# and by the chain rule, the gradient for each row is the product of three factors:
#
# $$\frac{\partial \, \text{loss}_i}{\partial \mu_i} = \frac{\mu_i - y_i}{\mu_i (1 - \mu_i)}, \qquad
# \frac{d \mu_i}{d \eta_i} = \varphi(\eta_i) = \frac{e^{-\eta_i^2 / 2}}{\sqrt{2 \pi}}, \qquad \nabla_w \, \eta_i = x_i .$$
#
# With the sigmoid, the second factor would be $\mu_i (1 - \mu_i)$, and it would cancel the denominator of the
# first. Here nothing cancels. Your result must be correct to five digits for scores between $-5$ and $5$. At
# these limits $\mu (1 - \mu)$ is only $3 \times 10^{-7}$, so do not clip it or add a constant to it.


# %% exercise="probit_gradient" points=3
def probit_gradient(Xh: np.ndarray, y: np.ndarray, w: np.ndarray) -> np.ndarray:
    """Compute the gradient of the mean Bernoulli loss under the probit link.

    Xh: (N, d + 1) design matrix.
    y:  (N,) labels, 0 or 1.
    w:  (d + 1,) weights, whose scores are between -5 and 5.

    Returns the (d + 1,) gradient.
    """
    ### BEGIN SOLUTION
    eta = Xh @ w
    mean, density = normal_cdf(eta), np.exp(-(eta**2) / 2) / math.sqrt(2 * math.pi)
    return Xh.T @ ((mean - y) * density / (mean * (1 - mean))) / len(y)
    ### END SOLUTION


# %% check="probit_gradient"
@check("probit_gradient")
def _():
    # At a score of 0 the mean is 0.5 and the density 0.398942, so a row contributes ±0.797885 times its x.
    Xh, y = np.array([[1, 1], [1, 2], [1, 5]]), np.array([1, 0, 0])
    expect(probit_gradient(Xh, y, np.zeros(2)), [0.265962, 1.595769], "the gradient at w = 0")
    expect(
        probit_gradient(np.array([[1, 2]]), np.array([0]), np.array([1, 2])),
        [5.186504, 10.373008],
        "the gradient for one row with label 0 and score 5",
        tolerance=1e-5,
    )


# %%
any_visit = (visits > 0).astype(int)
centre, spread = disease.mean(), disease.std()
scaled, v = add_intercept((disease - centre) / spread), np.zeros(2)
for _ in range(30):  # gradient descent is fast on a standardised feature
    v = v - np.array(probit_gradient(scaled, any_visit, v))
w_probit = np.array([v[0] - v[1] * centre / spread, v[1] / spread])
w_logit = np.array(fit_glm(Xh, any_visit, "bernoulli")[0])
print(f"Logit:  w = {np.round(w_logit, 4)}, mean of the fit {sigmoid(Xh @ w_logit).mean():.6f}")
print(f"Probit: w = {np.round(w_probit, 4)}, mean of the fit {normal_cdf(Xh @ w_probit).mean():.6f}")
print(f"Fraction of the rows with a visit: {any_visit.mean():.6f}")
curves = {
    "logit fit": lambda rows: glm_mean(rows @ w_logit, "bernoulli"),
    "probit fit": lambda rows: normal_cdf(rows @ w_probit),
}
figures.disease_curves(disease, any_visit, curves, "probability of at least one visit")

# %% [markdown]
# **Figure 5.** The probability of at least one visit. The slope of the logit model is about 1.7 times the
# slope of the probit model, but the two curves are almost the same. To interpret a weight, you must know the
# link.
#
# **Question 1 (2 points).** Look at the means printed above Figures 4 and 5. For the Gaussian, Poisson and
# logit fits, the average of the fitted means equals the average of the targets, in every digit shown. Prove
# that this must be so, and say which properties of the model your proof needs. Why are the two averages only
# approximately equal for the probit fit?

# %% [markdown] question="why_the_means_agree" points=2
# At the minimum the gradient is zero. With a canonical link, its entry for the intercept is
# $\frac1N \sum_i (\mu_i - y_i) \cdot 1$, so the fitted means and the targets have the same average. The proof
# needs the canonical link and an (unpenalised) intercept; it does not need the model to be true. Under the probit
# link that entry is $\frac1N \sum_i c_i (\mu_i - y_i)$ with $c_i = \varphi(\eta_i) / (\mu_i (1 - \mu_i))$. Only
# this *weighted* sum of residuals is zero. The $c_i$ are nearly equal on these data, so the plain sum is small,
# but not zero.
#
# **Rubric**
#
# - 1 point: At the minimum, the intercept's entry of the gradient is zero, and this makes the two averages
#   equal.
# - 1 point: With the probit link the factors do not cancel, so only a weighted sum of the residuals is zero.

# %% [markdown]
# ## 5. Rate ratios and dispersion
#
# In a Poisson model, increasing feature $j$ by 1 while the other features stay fixed multiplies the expected
# count by $e^{w_j}$. This factor is the **rate ratio**. The next cell fits all nine features. Four describe
# the insurance plan, and five describe the person's health.

# %%
Xh = add_intercept(figures.columns(rand, figures.FEATURES))
w, converged = fit_glm(Xh, visits, "poisson")
print(f"Converged: {converged}; intercept {w[0]:.6f}\n\nfeature       weight   rate ratio")
for name, weight in zip(figures.FEATURES, w[1:], strict=True):
    print(f"{name:9} {weight:10.6f} {np.exp(weight):12.3f}")
eta = Xh @ np.array(w)

# %% [markdown]
# A physical limitation (`physlm`) is associated with 31% more visits. The feature `lncoins` measures the
# percentage of the bill that the patient pays, and its weight is negative. But we cannot really change it
# "while the other features stay fixed", because a change of plan changes several of the first four features
# together. To get a clearer answer, we omit the one plan with an individual deductible (an amount that each
# person pays before the insurance starts to pay). Each remaining percentage gets its own 0/1 feature, and is
# compared with free care.

# %%
family_plans = rand[rand["idp"] == 0]
share, shares = np.rint(np.expm1(family_plans["lncoins"])), (25, 50, 95)
X = np.column_stack([share[:, None] == shares, figures.columns(family_plans, figures.HEALTH)])
w_plans, _ = fit_glm(add_intercept(X), family_plans["mdvis"], "poisson")
for paid, weight in zip(shares, w_plans[1:4], strict=True):
    print(f"Paying {paid}% of the bill: {1 - np.exp(weight):.0%} fewer visits than with free care")

# %% [markdown]
# People who pay more make fewer visits. The plans were assigned at random, so this is evidence of a cause.
# The weight of `physlm` is not such evidence. The result does not tell us whether people needed the visits
# that they did not make.
#
# One check remains. The Poisson family also assumes that the variance equals the mean, that is, that the
# dispersion parameter $s$ is 1. Since $\mathrm{Var}[y] = s \, b''(\eta)$, we can estimate $s$ by the average
# of $(y_i - \mu_i)^2 / b''(\eta_i)$. An estimate that is much larger than 1 shows **overdispersion**.

# %%
means = np.array(glm_mean(eta, "poisson"))
dispersion = np.mean((visits - means) ** 2 / glm_variance(eta, "poisson"))
print(f"Dispersion of the fit with nine features: {dispersion:.1f}")
print(f"Rows with no visit: {np.mean(visits == 0):.0%} observed, {np.mean(np.exp(-means)):.0%} expected")
figures.visit_counts(visits, means)

# %% [markdown]
# **Figure 6.** The observed counts, and the counts that your fitted model expects. They have the same mean,
# but the observed counts vary much more. There are many more zeros, and many more rows with 15 visits or
# more.
#
# **Question 2 (2 points).** A clinic wants to use the fit for two things: (a) the expected total number of
# visits by 10000 people like these, and (b) the probability that one given person makes no visit. Which would
# you trust, and why? Then suggest one reason why real counts vary more than this model allows.

# %% [markdown] question="what_overdispersion_spoils" points=2
# I would trust (a), because it uses only the fitted means. The equations that the fit solves,
# $\sum_i (\mu_i - y_i) x_i = 0$, also contain only means, so they remain valid when the variance is wrong.
# (But a Poisson confidence interval for the total would be too narrow.) The answer to (b) depends on the
# shape of the distribution, which is clearly wrong: the dispersion is about 6, and the model expects 8% zeros
# where the data have 31%. People with the same nine features still differ in ways that are not recorded, such
# as age or habits. Also, visits are not independent, because one illness often causes several. Both effects
# make the variance larger than that of a Poisson count.
#
# **Rubric**
#
# - 1 point: The expected total can be trusted, but the probability cannot, as the dispersion or the number of
#   zeros shows.
# - 1 point: The extra variance has a source, such as unrecorded differences between people, or visits that
#   are not independent.

# %% [markdown]
# ## What you found
#
# Least squares, logistic regression and Poisson regression are one method with three cumulant functions: $b$
# gives the loss, $b'$ the gradient and $b''$ the Hessian. With this method you found that people who pay
# almost the whole bill visit the doctor about 40% less often than people who pay nothing. You also found that
# a model can converge and match the mean exactly, but still be very wrong about the variance. The next lesson
# is about how to evaluate a fitted model.
#
# Before you hand in, restart the kernel and run all cells.
