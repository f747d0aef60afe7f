# %% [markdown]
# # Newton's method and IRLS
#
# **How do the odds of a high income change with ten more years of age?** The answer is one weight of a logistic
# regression. But on census data in its own units, years and hours, gradient descent needs millions of steps to
# pin that weight down. Statistics packages need about five. In this notebook you will build the method that
# they use, see it fail, make it safe, and learn when its "converged" should not be believed.
#
# By the end you will be able to
#
# - compute the curvature of the logistic loss, and turn it into a Newton step;
# - show that this step is a weighted least-squares fit, and damp it so that the loss never rises;
# - read weights as odds ratios, and recognise data on which no best weights exist.
#
# **Time:** about three hours. **Points:** 20 for seven functions, and 4 for two written answers.
#
# **How to work.** Run the cells in order. In each exercise, replace `raise NotImplementedError()` with your
# code, then run the check below it. The checks are worked examples; your grade comes from hidden tests of what
# the text and the docstring state, on other inputs. These rules hold for every function:
#
# - Use NumPy and the standard library. SciPy, scikit-learn and statsmodels are off limits.
# - Arguments may hold ints or floats. Never change them: `w -= step` writes into the caller's array, while
#   `w = w - step` makes a new one.
# - The same arguments must give the same result. A list does as well as an array, but an `(n, 1)` column is
#   not a vector of shape `(n,)`.
# - Compute the formulas as they stand, and clip nothing.
# - Unless an exercise says otherwise, a result must be right to about ten digits. So add no small constant "for
#   safety", as in `a / (b + 1e-8)`. Such a guard costs a fifth of the points where five digits stay right, and
#   more where they do not.
# - Compute from the arguments alone. The lesson's data and other variables do not exist during grading.
# - You may call the two given functions and your earlier ones, and add helpers of your own.
#
# **Where we left off.** The design matrix `Xh`, written $X$ in formulas, has $N$ rows $x_i$ and a first column of
# ones. Labels are 0 or 1. Row $i$ has the logit $z_i = w \cdot x_i$ and the probability $p_i = \sigma(z_i)$. The
# loss is a mean over the rows, plus a penalty of strength $\lambda$ (`l2` in code) that spares the intercept:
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


# %%
import figures
from autograder.testing.visible import check, expect

census, income = figures.load_adult()
print(
    f"{len(income):,} people, of whom {income.sum():,} earn over $50,000. The first rows of (1, age, hours):"
)
print(census[:3])

# %% [markdown]
# The origin of the data is in `data/README.md`.
#
# ## 1. Curvature
#
# The gradient says which way is down, but not how far to go. For that we need to know how fast the gradient
# itself changes: the **Hessian** $H$, whose entry $(j, k)$ is $\partial g_j / \partial w_k$. In $X^\top (p - y)$
# only $p$ depends on $w$, and since $\sigma' = \sigma (1 - \sigma)$, the gradient of $p_i$ is $s_i x_i$ with
# $s_i = p_i (1 - p_i)$. So
#
# $$H = \frac{1}{N} \sum_i s_i \, x_i x_i^\top + \lambda \operatorname{diag}(0, 1, \dots, 1)
# = \frac{1}{N} X^\top S X + \lambda \operatorname{diag}(0, 1, \dots, 1), \qquad S = \operatorname{diag}(s).$$
#
# The labels have dropped out. $H$ is symmetric, and it is positive semidefinite, because
# $v^\top X^\top S X v = \sum_i s_i (x_i \cdot v)^2 \ge 0$ for every $v$. The loss curves upwards or is flat in
# every direction: it is **convex**, and any point with $g = 0$ is a global minimum.
#
# $S$ is fine on paper and ruinous in memory: for the census it would take 8.5 GB, nearly all of it zeros.
# Multiplying by $S$ only scales row $i$ by $s_i$, which broadcasting can do. **Form no $N \times N$ matrix:**
# your function is also tested on 100,000 rows.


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
# With slope and curvature we can replace the loss near $w$ by a quadratic bowl,
#
# $$f(w - v) \approx f(w) - g \cdot v + \tfrac{1}{2} \, v^\top H v,$$
#
# and jump straight to its bottom. The derivative in $v$ vanishes where $H v = g$. Call that solution the
# **Newton direction** $d$ (a vector; in shapes such as `(d + 1,)` the letter still counts features). The **full
# Newton step** takes $w$ to $w - d$. There is no rate to tune.

# %%
figures.parabolas(loss_and_gradient, hessian, census, income, starts=(0.0, 3.0))

# %% [markdown]
# **Figure 1.** The census loss as the intercept varies, with the other weights held at 0, and the parabola from
# your `hessian`. From a start near the minimum, the parabola's bottom is almost the true one. Further out the loss
# is nearly straight, so the parabola is too wide, and the step lands *higher* than it began. Section 4 mends that.
#
# ## 2. A Newton step is a least-squares fit
#
# Take $\lambda = 0$, and multiply $w' = w - d$ by $N H = X^\top S X$:
#
# $$X^\top S X \, w' = X^\top S X w + X^\top (y - p) = X^\top S \, r,
# \qquad r_i = z_i + \frac{y_i - p_i}{s_i}.$$
#
# These are normal equations, for a target $r$ called the **working response**. We would like to regress the
# logit of each label on $x$, but the logits of 0 and 1 are infinite. $r_i$ is the next best thing: the logit at
# which the sigmoid's *tangent* at $z_i$ reaches $y_i$. Where the tangent is almost flat, that point can be absurdly
# far away, and the **weight** $s_i$, which is the tangent's slope, discounts the row to match.


# %% exercise="working_response" points=2
def working_response(Xh: np.ndarray, y: np.ndarray, w: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Set up the least-squares problem of one Newton step.

    Xh: (N, d + 1) design matrix.
    y:  (N,) labels, 0 or 1.
    w:  (d + 1,) weights. Every logit is between -15 and 15.

    Returns (r, s), each of shape (N,) and right to 6 digits: the working response, and the weights p (1 - p).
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
# A row of weight 2 counts like two copies of it. Setting the gradient to zero gives $X^\top S X w = X^\top S r$,
# the equations above. The right-hand form shows a second route: it is an *ordinary* least-squares problem in
# rescaled rows. Take either, but scale the rows and do not build $S$: the whole census goes through this function
# below, and `np.diag(s)` could exhaust your computer's memory.
#
# **Do not call `np.linalg.inv`**, here or in the next two exercises, directly or through a helper. Inverting a
# matrix to solve one system is more work and less accurate than `np.linalg.solve` or `np.linalg.lstsq`.


# %% exercise="weighted_least_squares" points=3 bans=["numpy.linalg.inv"]
def weighted_least_squares(Xh: np.ndarray, r: np.ndarray, s: np.ndarray) -> np.ndarray:
    """Minimise sum(s * (r - Xh @ w) ** 2), without np.linalg.inv.

    Xh: (N, d + 1) design matrix. With each row times sqrt(s), its condition number is at most 1e4.
    r:  (N,) targets.
    s:  (N,) positive weights, of any size.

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
    expect(weighted_least_squares(Xh, r, np.array([1, 1, 1])), [2, 3], "w, for equal weights,")
    expect(weighted_least_squares(Xh, r, np.array([1, 3, 2])), [3, 2], "w, for the weights 1, 3 and 2,")


# %% [markdown]
# ## 3. Reweight, refit, repeat
#
# Put the two together: from $w$ get $r$ and $s$, and fit. The result *is* the next $w$, not a change to add to
# it. New weights give new probabilities, and so a new $r$ and $s$; hence the name **iteratively reweighted least
# squares**, or IRLS. It is Newton's method step for step, and needs nothing but a least-squares solver.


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
    # At w = 0, r is -2 or 2 and all weights are equal. The mean of r is 0 at x = 0, and 1 at x = 1.
    Xh, y = np.array([[1, 0], [1, 0], [1, 1], [1, 1], [1, 1], [1, 1]]), np.array([0, 1, 0, 1, 1, 1])
    expect(irls_step(Xh, y, np.zeros(2)), [0, 1], "the step from zero")
    # The best fit has the odds 1 at x = 0 and 3 at x = 1.
    expect(irls_step(Xh, y, np.array([0, np.log(3)])), [0, np.log(3)], "the step from the optimum")


# %%
print("From zero:")
figures.print_steps(irls_step, loss_and_gradient, census, income, start=[0, 0, 0], steps=5)
print("\nFrom a start that gives age about twice its proper weight, and ignores the rest:")
figures.print_steps(irls_step, loss_and_gradient, census, income, start=[0, 0.1, 0], steps=1)

# %% [markdown]
# From zero, watch the exponent of the gradient's norm: towards the end it doubles at every step. This is
# **quadratic convergence**. But the promise is only local. From the second start, one step multiplies the loss by
# more than five and throws logits out past 200, where $s$ all but vanishes. There is no way back from there.
#
# ## 4. Damping
#
# The direction was not at fault. When $H$ is positive definite, $g \cdot d = d^\top H d > 0$, so a short enough
# move along $-d$ always goes down, at first by about $\eta \, g \cdot d$. **Damped Newton** tries the full step,
# and halves it until a small share of that promised fall is delivered:
#
# 1. Start at `w0`, or at zero if it is `None`. Record the loss.
# 2. If the 2-norm of $g$ is at most `tol`, or `max_iter` steps have been taken, stop. This may happen at the start.
# 3. Solve $H d = g$, with the penalty in both $H$ and $g$.
# 4. Starting from $\eta = 1$ at every step, halve $\eta$ until
#    $$f(w - \eta d) \le f(w) - 10^{-4} \, \eta \; g \cdot d + 10^{-14} f(w).$$
# 5. Move to $w - \eta d$, record the loss, and go back to step 2.
#
# The last term in step 4 absorbs rounding. Next to the optimum the true fall is smaller than the error in
# computing $f$, and without that term a perfect step could be refused. Far from it, a step may need 25 halvings or
# more, and a trial point may have enormous logits; the given `loss_and_gradient` copes with those.
#
# If you follow these steps, the rest of what is tested comes by itself. The loss never rises. From zero, the test
# problems that have an optimum take at most 15 steps. With $\lambda = 0$, multiplying columns by anything from
# $10^{-3}$ to $10^3$ gives the same fitted logits. With $\lambda > 0$, the weights stay finite even when a line
# splits the classes perfectly.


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
    max_iter: the most steps to take, >= 0.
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
w, losses, converged = fit_newton(census, income, w0=np.array([0, 0.1, 0]))
print(f"From the bad start: {len(losses) - 1} steps, converged: {converged}, w = {np.round(w, 6)}")
print("Losses:", np.round(losses, 4))
figures.race(fit_newton, loss_and_gradient, census, income)

# %% [markdown]
# **Figure 2.** Your `fit_newton` against gradient descent at its safe step, all from zero. On standardised
# features descent gains a fixed number of digits per step, which is a straight line here; on raw features it
# stalls. Newton's curves bend downwards, and it takes five steps in either set of units.
#
# **Question 1 (2 points).** Suppose that age is recorded in days instead of years. With $\lambda = 0$, say what
# happens to $g$, to $H$ and to $d$, and why Newton's fitted logits after each step stay the same. Then give a
# situation in which you would still choose gradient descent, with the costs that decide it.

# %% [markdown] question="why_units_do_not_matter" points=2
# The new design is $XD$, where $D$ is diagonal with 365 in the place of age, and the same model has the weights
# $D^{-1} w$. The gradient becomes $Dg$ and the Hessian $DHD$, so the direction becomes
# $(DHD)^{-1} D g = D^{-1} d$. It changes exactly as the weights do, and the logits $XD \, D^{-1} (w - \eta d)$ are
# as before. The gradient alone scales the wrong way, which is why descent suffers. But a Newton step costs about
# $N k^2 + k^3$ operations and $k^2$ numbers of memory for $k$ features, against $N k$ operations for a gradient.
# With a million features, as in text, the Hessian cannot even be stored.
#
# *Marking: 1 point for "the scale in $H$ cancels that in $g$, so the direction rescales like $w$"; 1 point for
# many features, with a cost that is quadratic or cubic in their number.*

# %% [markdown]
# ## 5. Reading the weights
#
# The model says that the **odds** of a 1 are $p / (1 - p) = e^{w \cdot x}$. Raise feature $j$ by $\delta$ while the
# others stay fixed, and the new odds divided by the old are
#
# $$\frac{e^{w \cdot x + \delta w_j}}{e^{w \cdot x}} = e^{\delta w_j},$$
#
# whatever $x$ was. This **odds ratio** is a factor on the odds, not on the probability: doubling the odds takes
# $p$ from 0.1 to 0.18, but from 0.9 only to 0.95. The intercept belongs to no feature, so it has no odds ratio.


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
w, losses, converged = fit_newton(census, income)
for delta in (1, 10):
    by_age, by_hours = odds_ratios(np.array(w), delta)
    print(f"Age + {delta}: odds x {by_age:.3f}.   Weekly hours + {delta}: odds x {by_hours:.3f}.")

# %% [markdown]
# So among people who work the same hours, the model gives those ten years older about 1.5 times the odds. That
# compares different people in one survey; it does not say what ageing does to any one of them. Before we trust the
# number, there are two things to check.
#
# ## 6. When there is no best fit
#
# Suppose that some $w$ **separates** the data: $z_i > 0$ on every row labelled 1, and $z_i < 0$ on every row
# labelled 0. Then $2w$ has the same boundary and a lower loss on every row, and $4w$ a lower one still. The loss
# sinks towards 0 and never gets there, so without a penalty **no finite optimum exists**. One such $w$ is a proof.
# A $w$ that fails proves nothing, since another may succeed.
#
# The inequalities are strict. A row on the boundary costs $\ln 2$ at every scale, so it is on neither side.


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
# Separation is common in small samples. Imagine that the survey had reached only these ten people.

# %%
few, few_incomes = census[figures.PILOT], income[figures.PILOT]
for l2, tol in [(0, 1e-4), (0, 1e-8), (1, 1e-4), (1, 1e-8)]:
    w, losses, converged = fit_newton(few, few_incomes, l2=l2, tol=tol)
    print(
        f"l2 = {l2}, tol = {tol:.0e}: converged: {converged} in {len(losses) - 1:2} steps,",
        f"separates: {separates(few, few_incomes, np.array(w))},",
        f"odds ratio for a year of age: {odds_ratios(np.array(w))[0]:.2f}",
    )
figures.separation(fit_newton, few, few_incomes)

# %% [markdown]
# **Figure 3.** Left: ten people whom a line splits perfectly. Right: without a penalty the weights grow by about
# the same amount at every step, until `tol` happens to end the run. With a penalty they settle.
#
# **Question 2 (2 points).** A colleague fits these ten people with `l2=0`, sees `converged: True`, and wants to
# publish the odds ratio for age. Explain how the run can meet `tol` although no optimum exists, and what the
# printed lines show about that odds ratio. Why does a penalty change the situation?

# %% [markdown] question="converged_to_nothing" points=2
# As separating weights grow, every $p_i$ approaches its label, so the gradient $X^\top (p - y) / N$ shrinks towards
# zero without reaching it, and it falls below any positive `tol`. The flag reports a flat place, not a minimum. The
# odds ratio is set by when we stop: it grows when `tol` is tightened, and would grow without limit, so it estimates
# nothing. A penalty rises with the square of the weights while the loss can fall no lower than 0, so with both
# classes present there is a finite minimum, and the result no longer depends on `tol`. It does depend on `l2`, which
# should be reported with it.
#
# *Marking: 1 point for "the gradient vanishes as the weights diverge, so the ratio is an artefact of `tol`"; 1 point
# for "the penalty outgrows the gain, so a finite optimum exists".*

# %% [markdown]
# ## 7. Back to the census
#
# The full data are safe from separation: they hold people of the same age and hours with different labels. The
# second check is of the model itself, which *assumes* that every year of age multiplies the odds by the same
# factor. We can let the data object by adding a column for age squared. Its values run up to 8,100, which would
# slow gradient descent much further and does not trouble Newton.

# %%
curved = np.column_stack([census, census[:, 1] ** 2])
w, losses, _ = fit_newton(census, income)
v, curved_losses, _ = fit_newton(curved, income)
print(f"Age, hours:        loss {losses[-1]:.4f} in {len(losses) - 1} steps")
print(f"Age, hours, age^2: loss {curved_losses[-1]:.4f} in {len(curved_losses) - 1} steps")
print(f"The odds peak at age {-v[1] / (2 * v[3]):.0f}.")
for age in (25, 45, 65):
    change = 10 * v[1] + ((age + 10) ** 2 - age**2) * v[3]
    print(f"From {age} to {age + 10}, at the same hours: odds x {np.exp(change):.2f}")
figures.by_age(
    census[:, 1], income, {"age, hours": sigmoid(census @ w), "age, hours, age²": sigmoid(curved @ v)}
)

# %% [markdown]
# **Figure 4.** The share of high earners at each age, and each model's mean probability for the people of that
# age. The first model levels off only because older people work fewer hours, and is ragged past 80, where they are
# few. Both fits converged, but only the second follows the rise and fall. An optimiser finds the best weights for
# the model that you gave it; whether that model suits the data is for you to check.
#
# ## What you found
#
# Curvature turns millions of steps into five, in any units, and each of the five is a weighted least-squares fit.
# Damping makes that safe from a poor start, and a penalty makes it meaningful under separation. As for our question:
# a single factor for ten years of age comes out at 1.54, but it blends a steep rise among the young with a fall
# after the early fifties. The same algorithm, with other formulas for $r$ and $s$, fits a whole family of models,
# which is the subject of the next assignment.
#
# Before you hand in, restart the kernel and run all cells.
