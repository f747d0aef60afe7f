# %% [markdown]
# # Newton's method and IRLS
#
# **How do the odds of a high income change with ten more years of age?** The answer comes from one weight of
# a logistic regression. But when the features are in their original units, years and hours, gradient descent
# needs millions of steps to compute that weight accurately. Statistical software needs about five. In this
# lesson you will build the method that such software uses, see how it can fail, and make it reliable. You
# will also learn when a report of convergence is misleading.
#
# By the end you will be able to
#
# - compute the curvature of the logistic loss, and turn it into a Newton step;
# - show that this step is a weighted least-squares fit, and shorten it so that the loss never increases;
# - interpret weights as odds ratios, and recognise data for which the loss has no minimum.
#
# **Time:** about three hours. **Points:** {{points}}
#
# **How to work.** Run the cells in order. In each exercise, replace `raise NotImplementedError()` with your
# code, then run the check below it. The checks are worked examples. Your grade comes from hidden tests, which
# use other inputs and require only what the text and the docstring state. These rules hold for every
# function:
#
# - Use NumPy and the standard library. SciPy, scikit-learn and statsmodels are not allowed.
# - Arguments may hold ints or floats. Never change them: `w -= step` writes into the caller's array, while
#   `w = w - step` makes a new one.
# - The same arguments must give the same result. You may return a list instead of an array, but an `(n, 1)`
#   column is not a vector of shape `(n,)`.
# - Compute the formulas exactly as they are written, and do not clip any value.
# - Unless an exercise says otherwise, a result must be correct to about ten digits. So do not add a small
#   constant "for safety", as in `a / (b + 1e-8)`. With such a constant, you lose a fifth of the points if
#   five digits are still correct, and more if they are not.
# - Compute the result only from the arguments. The lesson's data and other variables do not exist during
#   grading.
# - You may call the two given functions and your earlier ones, and add your own helper functions.
#
# **From the previous lesson.** The design matrix `Xh`, written $X$ in formulas, has $N$ rows $x_i$, and its
# first column is ones. Labels are 0 or 1. Row $i$ has the logit $z_i = w \cdot x_i$ and the probability
# $p_i = \sigma(z_i)$. The loss is a mean over the rows, plus a penalty of strength $\lambda$ (`l2` in code).
# The intercept is not penalised:
#
# $$f(w) = \frac{1}{N} \sum_i \left[ \ln(1 + e^{z_i}) - y_i z_i \right] + \frac{\lambda}{2} \sum_{j \ge 1} w_j^2,
# \qquad g = \nabla f = \frac{1}{N} X^\top (p - y) + \lambda \, (0, w_1, \dots, w_d).$$

# %% given=true off_limits=["scipy", "sklearn", "statsmodels"]
import numpy as np


def sigmoid(z):
    """1 / (1 + exp(-z)), elementwise, without overflow."""
    return np.exp(-np.logaddexp(0, np.negative(z)))


def loss_and_gradient(Xh, y, w, l2=0.0):
    """The penalised mean loss f(w) and its gradient, at logits of any size."""
    Xh, y, w = np.asarray(Xh), np.asarray(y), np.asarray(w)
    z, slopes = Xh @ w, np.append(0.0, w[1:])
    loss = np.mean(np.logaddexp(0, (1 - 2 * y) * z)) + l2 / 2 * (slopes @ slopes)
    return float(loss), Xh.T @ (sigmoid(z) - y) / len(y) + l2 * slopes


# %% words=["raw", "standardised"]
import figures
from autograder.testing.visible import check, expect

survey, income = figures.load_adult()
print(f"{len(income)} people, of whom {income.sum()} have a high income: more than 50000 dollars.")
print("The first rows of (1, age, hours):")
print(survey[:3])

# %% [markdown]
# The data come from a survey made in the United States in 1994. Their origin is in `data/README.md`.
#
# ## 1. Curvature
#
# The gradient tells us in which direction the loss decreases, but not how far to move. For that we need to
# know how fast the gradient itself changes. This is the **Hessian** $H$, whose entry $(j, k)$ is
# $\partial g_j / \partial w_k$. In $X^\top (p - y)$, only $p$ depends on $w$. Since
# $\sigma' = \sigma (1 - \sigma)$, the gradient of $p_i$ is $s_i x_i$, where $s_i = p_i (1 - p_i)$. So
#
# $$H = \frac{1}{N} \sum_i s_i \, x_i x_i^\top + \lambda \operatorname{diag}(0, 1, \dots, 1)
# = \frac{1}{N} X^\top S X + \lambda \operatorname{diag}(0, 1, \dots, 1), \qquad S = \operatorname{diag}(s).$$
#
# The Hessian does not depend on the labels. It is symmetric, and it is positive semidefinite, because
# $v^\top X^\top S X v = \sum_i s_i (x_i \cdot v)^2 \ge 0$ for every $v$. So the curvature is never negative
# in any direction. The loss is **convex**, and any point with $g = 0$ is a global minimum.
#
# The matrix $S$ is useful in formulas, but too large to store. For our data it would need 8.5 GB, almost all
# of it for zeros. Multiplying by $S$ only multiplies row $i$ by $s_i$, which you can do by broadcasting. **Do
# not create any $N \times N$ matrix.** Your function is also tested on 100000 rows.


# %% exercise="hessian" points=4
def hessian(Xh: np.ndarray, w: np.ndarray, l2: float = 0.0) -> np.ndarray:
    """Compute the Hessian of the penalised mean loss, without any N x N matrix.

    Xh: (N, d + 1) design matrix.
    w:  (d + 1,) weights; w[0] is the intercept, and is not penalised.
    l2: the strength of the penalty, >= 0.

    Returns H, of shape (d + 1, d + 1).
    """
    ### BEGIN SOLUTION
    p = sigmoid(Xh @ w)
    penalised = np.arange(len(w)) > 0
    return (Xh.T * (p * (1 - p))) @ Xh / len(Xh) + l2 * np.diag(penalised)
    ### END SOLUTION


# %% check="hessian"
@check("hessian")
def _():
    # At w = 0 every s is 1/4. At w = (0, ln 3) the probabilities are 1/2 and 9/10, so s is 0.25 and 0.09.
    Xh = np.array([[1, 0], [1, 2]])
    expect(hessian(Xh, np.zeros(2)), [[0.25, 0.25], [0.25, 0.5]], "H at w = 0")
    expect(hessian(Xh, np.zeros(2), l2=3), [[0.25, 0.25], [0.25, 3.5]], "H at w = 0, with l2 = 3,")
    expect(hessian(Xh, np.array([0, np.log(3)])), [[0.17, 0.09], [0.09, 0.18]], "H at w = (0, ln 3)")


# %% [markdown]
# With the gradient and the Hessian, we can approximate the loss near $w$ by a quadratic function,
#
# $$f(w - v) \approx f(w) - g \cdot v + \tfrac{1}{2} \, v^\top H v,$$
#
# and move directly to the minimum of that function. Its gradient with respect to $v$ is zero where $H v = g$.
# The solution is the **Newton direction** $d$. (This $d$ is a vector. In shapes such as `(d + 1,)`, the
# letter still means the number of features.) The **full Newton step** moves from $w$ to $w - d$. There is no
# learning rate to choose.

# %%
figures.parabolas(loss_and_gradient, hessian, survey, income, starts=(0.0, 3.0))

# %% [markdown]
# **Figure 1.** The loss as a function of the intercept, with the other weights fixed at 0, and the parabola
# from your `hessian`. If we start near the minimum of the loss, the minimum of the parabola is close to it.
# Farther away, the loss is almost a straight line, so the parabola is too wide. The step then **overshoots**:
# it goes far past the minimum, and the loss *increases*. Section 4 solves this problem.
#
# ## 2. A Newton step is a least-squares fit
#
# Take $\lambda = 0$, and multiply $w' = w - d$ by $N H = X^\top S X$:
#
# $$X^\top S X \, w' = X^\top S X w + X^\top (y - p) = X^\top S \, r,
# \qquad r_i = z_i + \frac{y_i - p_i}{s_i}.$$
#
# These are normal equations for a target $r$, which is called the **working response**. We would like to fit
# the logit of each label by least squares, but the logits of 0 and 1 are infinite. So we use an
# approximation: $r_i$ is the logit at which the *tangent* to the sigmoid at $z_i$ reaches $y_i$.
#
# Where the tangent is almost horizontal, that point can be very far away. The slope of the tangent, $s_i$, is
# then small, and the row has little influence on the fit. We call $s_i$ the **row weight**. There is one row
# weight for each row. Do not confuse them with the model's weights $w$, of which there is one for each
# column.


# %% exercise="working_response" points=2
def working_response(Xh: np.ndarray, y: np.ndarray, w: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Set up the least-squares problem of one Newton step.

    Xh: (N, d + 1) design matrix.
    y:  (N,) labels, 0 or 1.
    w:  (d + 1,) weights. Every logit is between -15 and 15.

    Returns (r, s), each of shape (N,) and right to 6 digits: the working response, and the row weights p (1 - p).
    """
    ### BEGIN SOLUTION
    z = Xh @ w
    p = sigmoid(z)
    s = p * (1 - p)
    return z + (y - p) / s, s
    ### END SOLUTION


# %% check="working_response"
@check("working_response")
def _():
    # The logits are 0 and ln 9, so the probabilities are 0.5 and 0.9.
    r, s = working_response(np.array([[1, 0], [1, 2]]), np.array([1, 0]), np.array([0, np.log(3)]))
    expect(s, [0.25, 0.09], "s")
    expect(r, [2, np.log(9) - 10], "r")


# %% [markdown]
# **Weighted least squares** finds the $w$ that minimises
#
# $$\sum_i s_i \, (r_i - w \cdot x_i)^2 = \sum_i \left( \sqrt{s_i} \, r_i - w \cdot \sqrt{s_i} \, x_i \right)^2 .$$
#
# A row with the row weight 2 has the same effect as two copies of that row. Setting the gradient to zero
# gives $X^\top S X w = X^\top S r$, which are the equations above. The right side of the formula shows a
# second method: multiply each row and its target by $\sqrt{s_i}$, and solve an *ordinary* least-squares
# problem. You may use either method, but do not create $S$. This function will be called on all the data
# below, and `np.diag(s)` could use all of your computer's memory.
#
# **Do not call `np.linalg.inv`**, here or in the next two exercises, directly or through a helper. Inverting a
# matrix to solve one system is more work and less accurate than `np.linalg.solve` or `np.linalg.lstsq`.


# %% exercise="weighted_least_squares" points=3 bans=["numpy.linalg.inv"]
def weighted_least_squares(Xh: np.ndarray, r: np.ndarray, s: np.ndarray) -> np.ndarray:
    """Minimise sum(s * (r - Xh @ w) ** 2), without np.linalg.inv.

    Xh: (N, d + 1) design matrix. With each row times sqrt(s), its condition number is at most 1e4.
    r:  (N,) targets.
    s:  (N,) positive row weights, of any size.

    Returns the (d + 1,) minimiser w.
    """
    ### BEGIN SOLUTION
    root = np.sqrt(s)
    return np.linalg.lstsq(Xh * root[:, None], r * root, rcond=None)[0]
    ### END SOLUTION


# %% check="weighted_least_squares"
@check("weighted_least_squares")
def _():
    # The line passes through the weighted mean of the two targets at x = 0, and the only target at x = 1.
    Xh, r = np.array([[1, 0], [1, 0], [1, 1]]), np.array([0, 4, 5])
    expect(weighted_least_squares(Xh, r, np.array([1, 1, 1])), [2, 3], "w, for equal row weights,")
    expect(weighted_least_squares(Xh, r, np.array([1, 3, 2])), [3, 2], "w, for the row weights 1, 3 and 2,")


# %% [markdown]
# ## 3. Iteratively reweighted least squares
#
# Now combine the two functions: compute $r$ and $s$ from $w$, and then fit. The result *is* the next $w$, so
# do not add it to the old one. The new $w$ gives new probabilities, and therefore a new $r$ and new row
# weights $s$. This explains the name **iteratively reweighted least squares** (IRLS). It takes exactly the
# same steps as Newton's method, and needs only a least-squares solver.


# %% exercise="irls_step" points=2 helpers=["hessian", "working_response", "weighted_least_squares"] bans=["numpy.linalg.inv"]
def irls_step(Xh: np.ndarray, y: np.ndarray, w: np.ndarray) -> np.ndarray:
    """Take one full step, with no penalty and without np.linalg.inv, even if it raises the loss.

    Xh: (N, d + 1) design matrix, as well conditioned as weighted_least_squares needs.
    y:  (N,) labels, 0 or 1.
    w:  (d + 1,) current weights. Every logit is between -15 and 15.

    Returns the next (d + 1,) weights, which equal w - d for the Newton direction d.
    """
    ### BEGIN SOLUTION
    return weighted_least_squares(Xh, *working_response(Xh, y, w))
    ### END SOLUTION


# %% check="irls_step"
@check("irls_step")
def _():
    # At w = 0, r is -2 or 2 and all row weights are equal. The mean of r is 0 at x = 0, and 1 at x = 1.
    Xh, y = np.array([[1, 0], [1, 0], [1, 1], [1, 1], [1, 1], [1, 1]]), np.array([0, 1, 0, 1, 1, 1])
    expect(irls_step(Xh, y, np.zeros(2)), [0, 1], "the step from zero")
    # The best fit has the odds 1 at x = 0 and 3 at x = 1.
    expect(irls_step(Xh, y, np.array([0, np.log(3)])), [0, np.log(3)], "the step from the optimum")


# %%
print("From zero:")
figures.print_steps(irls_step, loss_and_gradient, survey, income, start=[0, 0, 0], steps=5)
print("\nFrom a start where the weight of age is too large, and the other weights are 0:")
figures.print_steps(irls_step, loss_and_gradient, survey, income, start=[0, 0.1, 0], steps=1)

# %% [markdown]
# In the first table, look at the exponent of the gradient's norm. In the last steps it approximately doubles
# each time. This is **quadratic convergence**, and it is guaranteed only near the optimum. From the second
# start, one full step multiplies the loss by more than five. Some logits are then above 200 in absolute
# value, and their row weights are almost zero. More full steps make the loss even larger: the method
# **diverges**. With shorter steps it converges from the same start, as you will see next.
#
# ## 4. Damping
#
# The direction was good, but the step was too long. When $H$ is positive definite,
# $g \cdot d = d^\top H d > 0$. So for a small enough **damping factor** $\eta$, moving to $w - \eta d$ always
# reduces the loss, by about $\eta \, g \cdot d$. The **damped Newton method** first tries the full step, and
# halves $\eta$ until it achieves a small fraction of this predicted decrease:
#
# 1. Start at `w0`, or at zero if it is `None`. Record the loss.
# 2. If the 2-norm of $g$ is at most `tol`, or `max_iter` steps have been taken, stop. This may happen at the start.
# 3. Solve $H d = g$, with the penalty in both $H$ and $g$.
# 4. Starting from $\eta = 1$ at every step, halve $\eta$ until
#    $$f(w - \eta d) \le f(w) - 10^{-4} \, \eta \; g \cdot d + 10^{-14} f(w).$$
# 5. Move to $w - \eta d$, record the loss, and go back to step 2.
#
# The last term in step 4 allows for rounding error. Very near the optimum, the true decrease is smaller than
# the error in computing $f$, so without this term a correct step could be rejected. Far from the optimum,
# $\eta$ may have to be halved 25 times or more, and a trial point may have very large logits. The given
# `loss_and_gradient` is accurate for those.
#
# If you follow these steps, your function has all the other properties that are tested:
#
# - The loss never increases.
# - From zero, the test problems that have an optimum need at most 15 steps.
# - With $\lambda = 0$, multiplying columns by factors between $10^{-3}$ and $10^3$ gives the same fitted
#   logits.
# - With $\lambda > 0$, the weights stay finite even when the classes are linearly separable.


# %% exercise="fit_newton" points=6 helpers=["hessian", "working_response", "weighted_least_squares", "irls_step"] bans=["numpy.linalg.inv"]
def fit_newton(
    Xh: np.ndarray,
    y: np.ndarray,
    l2: float = 0.0,
    max_iter: int = 100,
    tol: float = 1e-8,
    w0: np.ndarray | None = None,
) -> tuple[np.ndarray, list, bool]:
    """Fit a logistic regression by damped Newton steps, 1 to 5 above, without np.linalg.inv.

    Xh:       (N, d + 1) design matrix, of full column rank.
    y:        (N,) labels, 0 or 1.
    l2:       the strength of the penalty, >= 0.
    max_iter: the maximum number of steps, >= 0.
    tol:      stop once the gradient's 2-norm is <= tol, which is >= 0.
    w0:       (d + 1,) starting weights, with logits between -20 and 20; None means zero.

    Returns (w, losses, converged):
        w:         the (d + 1,) weights at the end.
        losses:    the penalised loss at the start and after each step: k + 1 entries for k steps.
        converged: whether the returned w meets tol, even if it took the last step allowed to get there.
    """
    ### BEGIN SOLUTION
    w = np.zeros(Xh.shape[1]) if w0 is None else np.array(w0, dtype=float)
    loss, gradient = loss_and_gradient(Xh, y, w, l2)
    losses = [loss]
    while np.linalg.norm(gradient) > tol and len(losses) <= max_iter:
        d = np.linalg.solve(hessian(Xh, w, l2), gradient)
        eta = 1.0
        while True:
            trial_loss, trial_gradient = loss_and_gradient(Xh, y, w - eta * d, l2)
            if trial_loss <= loss - 1e-4 * eta * (gradient @ d) + 1e-14 * loss or eta == 0:
                break
            eta /= 2
        w, loss, gradient = w - eta * d, trial_loss, trial_gradient
        losses.append(loss)
    return w, losses, bool(np.linalg.norm(gradient) <= tol)
    ### END SOLUTION


# %% check="fit_newton"
@check("fit_newton")
def _():
    Xh, y = np.array([[1, 0], [1, 0], [1, 1], [1, 1], [1, 1], [1, 1]]), np.array([0, 1, 0, 1, 1, 1])
    w, losses, converged = fit_newton(Xh, y)
    expect(w, [0, np.log(3)], "w")
    expect(losses[0], np.log(2), "losses[0]")
    expect(len(losses), 5, "the length of losses, after the 4 steps that this takes,")
    expect(converged, True, "converged")
    expect(fit_newton(Xh, y, max_iter=3)[2], False, "converged, with max_iter=3,")
    expect(fit_newton(Xh, y, max_iter=4)[2], True, "converged, with max_iter=4,")
    expect(fit_newton(Xh, y, l2=1, max_iter=1)[0], [12 / 19, 1 / 19], "w, after one step with l2 = 1,")
    # From here the full step overshoots.
    w, losses, converged = fit_newton(Xh, y, w0=np.array([5, 0]))
    expect(np.all(np.diff(losses) <= 1e-12), True, "'the loss never rises', from w0 = (5, 0),")
    expect(w, [0, np.log(3)], "w, from w0 = (5, 0),")


# %%
w, losses, converged = fit_newton(survey, income, w0=np.array([0, 0.1, 0]))
print(f"From the bad start: {len(losses) - 1} steps, converged: {converged}, w = {np.round(w, 6)}")
print("Losses:", np.round(losses, 4))
figures.race(fit_newton, loss_and_gradient, survey, income)

# %% [markdown]
# **Figure 2.** Your `fit_newton`, and gradient descent with the safe learning rate $1/L$, all from zero. On
# standardised features, gradient descent gains a fixed number of digits per step, which is a straight line on
# this scale. On raw features it makes almost no progress. Newton's method gains more digits with each step,
# and needs five steps in both sets of units.
#
# **Question 1 (2 points).** Suppose that age is recorded in days instead of years. With $\lambda = 0$, say
# what happens to $g$, to $H$ and to $d$, and why the fitted logits after each Newton step stay the same. Then
# describe a situation in which you would still choose gradient descent, and compare the computational costs
# of the two methods in it.

# %% [markdown] question="why_units_do_not_matter" points=2
# The new design matrix is $XD$, where $D$ is diagonal, with 365 for age and 1 elsewhere. The same model now
# has the weights $D^{-1} w$. The gradient becomes $Dg$ and the Hessian becomes $DHD$, so the direction
# becomes $(DHD)^{-1} D g = D^{-1} d$. It changes exactly as the weights do, and the logits
# $XD \, D^{-1} (w - \eta d)$ are the same as before. The gradient is multiplied by $D$ and not by $D^{-1}$,
# which is why gradient descent depends on the units. But for $k$ features, a Newton step needs about
# $N k^2 + k^3$ operations and memory for $k^2$ numbers, while a gradient needs about $N k$ operations. With a
# million features, as in models of text, the Hessian cannot even be stored.
#
# **Rubric**
#
# - 1 point: The scale in $H$ cancels the scale in $g$, so the direction changes exactly as the weights do.
# - 1 point: Gradient descent is better with very many features, as the cost of a Newton step is quadratic or
#   cubic in their number.

# %% [markdown]
# ## 5. Odds ratios
#
# The model says that the **odds** of the label 1 are $p / (1 - p) = e^{w \cdot x}$. Increase feature $j$ by
# $\delta$, and keep the other features fixed. The new odds divided by the old odds are
#
# $$\frac{e^{w \cdot x + \delta w_j}}{e^{w \cdot x}} = e^{\delta w_j},$$
#
# for every $x$. This **odds ratio** multiplies the odds, and not the probability. Doubling the odds changes
# $p$ from 0.1 to 0.18, but from 0.9 only to 0.95. The intercept belongs to no feature, so it has no odds
# ratio.


# %% exercise="odds_ratios" points=1
def odds_ratios(w: np.ndarray, delta: float = 1.0) -> np.ndarray:
    """Express the weights as factors on the odds.

    w:     (d + 1,) weights; w[0] is the intercept.
    delta: how much a feature rises: one number, which may be 0 or negative.

    Returns d factors, one for each feature.
    """
    ### BEGIN SOLUTION
    return np.exp(delta * w[1:])
    ### END SOLUTION


# %% check="odds_ratios"
@check("odds_ratios")
def _():
    w = np.array([-4, np.log(2), 0, -np.log(2)])
    expect(odds_ratios(w), [2, 1, 0.5])
    expect(odds_ratios(w, delta=3), [8, 1, 0.125], "the result for delta = 3")


# %%
w, losses, converged = fit_newton(survey, income)
for delta in (1, 10):
    by_age, by_hours = odds_ratios(np.array(w), delta)
    print(f"Age + {delta}: odds x {by_age:.3f}.   Weekly hours + {delta}: odds x {by_hours:.3f}.")

# %% [markdown]
# So among people who work the same hours, the model gives those who are ten years older about 1.5 times the
# odds. This compares different people in one survey. It does not say what happens to one person who grows
# older. Before we trust the number, we must check two things: that an optimum exists, and that the model fits
# the data.
#
# ## 6. When there is no best fit
#
# Suppose that some $w$ **separates** the data: $z_i > 0$ on every row labelled 1, and $z_i < 0$ on every row
# labelled 0. This is called **complete separation**. Then $2w$ has the same boundary and a smaller loss on
# every row, and $4w$ has an even smaller loss. The loss approaches 0 but never reaches it, so without a
# penalty **no finite optimum exists**. One separating $w$ is enough to prove this. A $w$ that does not
# separate the data proves nothing, because another $w$ may do so.
#
# The inequalities are strict. A row on the boundary has the loss $\ln 2$ for every multiple of $w$, and it is
# on neither side.


# %% exercise="separates" points=2
def separates(Xh: np.ndarray, y: np.ndarray, w: np.ndarray) -> bool:
    """Say whether w puts every row strictly on its label's side.

    Xh: (N, d + 1) design matrix.
    y:  (N,) labels, 0 or 1. They may all be the same.
    w:  (d + 1,) weights, of any size, however small.

    Returns True if the logit is > 0 wherever y is 1 and < 0 wherever y is 0, else False.
    """
    ### BEGIN SOLUTION
    return bool(np.all((2 * y - 1) * (Xh @ w) > 0))
    ### END SOLUTION


# %% check="separates"
@check("separates")
def _():
    Xh, y = np.array([[1, 1], [1, 2], [1, 4]]), np.array([0, 0, 1])
    expect(separates(Xh, y, np.array([-3, 1])), True, "the result for the logits -2, -1 and 1")
    expect(separates(Xh, y, np.array([-3, 2])), False, "the result for the logits -1, 1 and 5")
    expect(separates(Xh, y, np.array([-2, 1])), False, "the result for the logits -1, 0 and 2")
    expect(separates(Xh, y, np.array([-4, 1])), False, "the result for the logits -3, -2 and 0")


# %% [markdown]
# Separation is common in small samples. Suppose that the survey had included only these ten people.

# %%
few, few_incomes = survey[figures.PILOT], income[figures.PILOT]
for l2, tol in [(0, 1e-4), (0, 1e-8), (1, 1e-4), (1, 1e-8)]:
    w, losses, converged = fit_newton(few, few_incomes, l2=l2, tol=tol)
    print(
        f"l2 = {l2}, tol = {tol:.0e}: converged: {converged} in {len(losses) - 1:2} steps,",
        f"separates: {separates(few, few_incomes, np.array(w))},",
        f"odds ratio for a year of age: {odds_ratios(np.array(w))[0]:.2f}",
    )
figures.separation(fit_newton, few, few_incomes)

# %% [markdown]
# **Figure 3.** Left: ten people whose classes a line separates completely. Right: without a penalty, the norm
# of the weights grows by about the same amount at every step, until the gradient is below `tol`. With a
# penalty, the weights converge.
#
# **Question 2 (2 points).** A colleague fits these ten people with `l2=0`, sees `converged: True`, and wants
# to publish the odds ratio for age. Explain how the run can meet `tol` although no optimum exists, and what
# the printed lines show about that odds ratio. Why does a penalty change the situation?

# %% [markdown] question="converged_to_nothing" points=2
# As the separating weights grow, every $p_i$ approaches its label. So the gradient $X^\top (p - y) / N$
# approaches zero without reaching it, and becomes smaller than any positive `tol`. `converged` reports a
# small gradient, and not a minimum. The odds ratio depends on when we stop. It grows without limit as `tol`
# is reduced, so it is not an estimate of anything. A penalty grows with the square of the weights, while the
# loss cannot go below 0. So if both classes are present, there is a finite minimum, and the result no longer
# depends on `tol`. It does depend on `l2`, which should be reported with it.
#
# **Rubric**
#
# - 1 point: The gradient approaches zero while the weights diverge, so the odds ratio depends only on `tol`.
# - 1 point: The penalty increases more than the loss can decrease, so a finite optimum exists.

# %% [markdown]
# The optimum can also fail to exist when no $w$ separates the data completely. Take four rows with
# $x = (-1, 0, 0, 1)$ and $y = (0, 0, 1, 1)$. The two rows at $x = 0$ have different labels, so no $w$
# separates them. But with the intercept 0, a larger slope reduces the loss of the two outer rows, and does
# not change the loss of the two middle rows.

# %%
four, four_labels = np.array([[1, -1], [1, 0], [1, 0], [1, 1]]), np.array([0, 0, 1, 1])
for tol in (1e-4, 1e-8, 1e-12):
    w, _, converged = fit_newton(four, four_labels, tol=tol)
    print(f"tol = {tol:.0e}: converged: {converged}, slope {w[1]:.1f}")

# %% [markdown]
# The slope is 9.2, 18.2 and 27.2, so again it depends only on `tol`. This is **quasi-complete separation**:
# some $w \ne 0$ puts every row on its correct side *or on the boundary*, and at least one row is on the
# boundary. It is common in practice, for example when a rare category has only one label. For a design matrix
# of full column rank, the unpenalised loss has a finite optimum exactly when there is neither complete nor
# quasi-complete separation.
#
# ## 7. Checking the model of income
#
# The first check is for separation. If two people have the same age and hours but different labels, a
# separating boundary of either kind must pass through their point. The next cell finds 924 such points. They
# are not all on one line, because their rows of the design matrix have rank 3. So no boundary passes through
# all of them, and a finite optimum exists.

# %%
mixed = set(map(tuple, survey[income == 0])) & set(map(tuple, survey[income == 1]))
print(f"{len(mixed)} points have both labels. Their rank is {np.linalg.matrix_rank(np.array(list(mixed)))}.")

# %% [markdown]
# The second check is of the model itself, which *assumes* that every year of age multiplies the odds by the
# same factor. To test this assumption, we add a column for age squared. Its values go up to 8100. That would
# make gradient descent much slower, but it is no problem for Newton's method.

# %%
curved = np.column_stack([survey, survey[:, 1] ** 2])
w, losses, _ = fit_newton(survey, income)
v, curved_losses, _ = fit_newton(curved, income)
print(f"Age, hours:        loss {losses[-1]:.4f} in {len(losses) - 1} steps")
print(f"Age, hours, age^2: loss {curved_losses[-1]:.4f} in {len(curved_losses) - 1} steps")
print(f"The odds are highest at age {-v[1] / (2 * v[3]):.0f}.")
for age in (25, 45, 65):
    change = 10 * v[1] + ((age + 10) ** 2 - age**2) * v[3]
    print(f"From {age} to {age + 10}, at the same hours: odds x {np.exp(change):.2f}")
figures.by_age(
    survey[:, 1], income, {"age, hours": sigmoid(survey @ w), "age, hours, age²": sigmoid(curved @ v)}
)

# %% [markdown]
# **Figure 4.** The fraction of people with a high income at each age, and each model's mean probability for
# the people of that age. The curve of the first model stops increasing only because older people work fewer
# hours. It is irregular above age 80, where there are few people. Both fits converged, but only the second
# follows the increase and the decrease in the data. An optimiser finds the best weights for the model that
# you give it. You must check whether that model suits the data.
#
# ## What you found
#
# With the curvature, five steps are enough instead of millions, in any units, and each step is a weighted
# least-squares fit. Damping makes the method converge from a bad start, and a penalty gives it a finite
# optimum under separation. The simple model answers our question with an odds ratio of 1.54 for ten years of
# age. But this one number hides a fast increase among young people and a decrease after the age of 52. With
# other formulas for $r$ and $s$, the same algorithm fits a whole family of models, which is the subject of
# the next lesson.
#
# Before you hand in, restart the kernel and run all cells.
