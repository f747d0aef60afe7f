# %% [markdown]
# # Logistic regression and cross-entropy
#
# **Someone is 45 and works 50 hours a week. What is the chance that they earn over \$50,000?** In the 1994 US
# census, people with just that age and those hours fall on both sides, so no yes or no can be right for all of
# them. The honest answer is a probability. In this notebook you will build a linear model that gives one, a loss
# that scores it, and the descent that trains it on 32,561 people.
#
# By the end you will be able to
#
# - turn a score into a probability, and derive the cross-entropy loss from the likelihood;
# - compute that loss and its gradient without overflow, and check a gradient numerically;
# - choose a step size that is sure to go downhill, and explain why the units of the features matter so much.
#
# **Time:** about three hours. **Points:** 20 for ten functions, and 4 for two written answers.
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
# - "Elementwise" means that a single number gives a single number, and an array of any shape gives that shape.
# - Unless an exercise says otherwise, a result must be right to about ten digits. So add no small constant "for
#   safety", as in `a / (b + 1e-8)`. Such a guard costs a fifth of the points where five digits stay right, and
#   more where they do not.
# - Compute from the arguments alone. The lesson's data and other variables do not exist during grading.
# - You may call your earlier functions and add helpers of your own.

# %% given=true off_limits=["scipy", "sklearn", "statsmodels"]
import numpy as np

# %%
import figures
from autograder.testing.visible import check, expect

census, income = figures.load_adult()
alike = (census[:, 1] == 45) & (census[:, 2] == 50)
print(f"{len(income):,} people, of whom {income.sum():,} earn over $50,000.")
print(f"{alike.sum()} are 45 and work 50 hours, and {income[alike].sum()} of those do.")

# %% [markdown]
# Each row of `census` is (1, age, weekly hours), and `income` holds labels that are now **0 or 1**. The origin of
# the data is in `data/README.md`.
#
# ## 1. From a score to a probability
#
# A score $z = w \cdot x$ can be any real number, while a probability lies between 0 and 1. The **sigmoid** maps
# the one range onto the other, and **logistic regression** is the model $P(y = 1 \mid x) = \sigma(w \cdot x)$:
#
# $$\sigma(z) = \frac{1}{1 + e^{-z}} = \frac{e^z}{1 + e^z} = \frac{1 + \tanh(z/2)}{2}.$$
#
# It never falls, it treats the classes alike, as $\sigma(-z) = 1 - \sigma(z)$, and its slope is
# $\sigma(z) \, (1 - \sigma(z))$.
#
# The three forms are equal on paper but not in a computer, whose floats end near $e^{709}$. The first overflows
# for very negative $z$, and the second for very positive $z$. Find a way that never exponentiates a large positive
# number. Beware that `np.where(condition, a, b)` computes all of `a` *and* all of `b` before it chooses.


# %% exercise="sigmoid" points=2
def sigmoid(z: np.ndarray | float) -> np.ndarray | float:
    """Turn scores into probabilities, elementwise.

    z: a number or an array of any shape, with |z| up to 1e4.

    Returns sigma(z), within 1e-12, and with no overflow warning. Underflow to 0 is fine.
    """
    ### BEGIN SOLUTION
    return np.exp(-np.logaddexp(0, -z))
    ### END SOLUTION


# %% check="sigmoid"
@check("sigmoid")
def _():
    expect(sigmoid(0), 0.5, "sigmoid(0)")
    expect(sigmoid(np.log([[3, 9], [1 / 3, 1]])), [[0.75, 0.9], [0.25, 0.5]], "the result for a matrix")
    with figures.no_overflow():
        expect(sigmoid(np.array([-1000, 0, 1000])), [0, 0.5, 1], "the result for -1000, 0 and 1000")


# %%
figures.line_and_sigmoid(sigmoid, census, income)

# %% [markdown]
# **Figure 1.** Why not just fit the labels by least squares? That **linear probability model** (left) gives 1,838
# people a negative probability. On the right, your `sigmoid` bends a score into the range from 0 to 1; finding the
# weights of that score is the work of this notebook. Each dot is a group of people with similar scores.
#
# Solving $p = \sigma(z)$ for $z$ shows what the score means:
#
# $$z = \operatorname{logit}(p) = \ln \frac{p}{1 - p}.$$
#
# The ratio $p / (1 - p)$ is the **odds**: a probability of 0.75 is odds of 3 to 1. So the model says that the log
# of the odds is linear in the features, and from here on we call a score a **logit**.


# %% exercise="logit" points=1
def logit(p: np.ndarray | float) -> np.ndarray | float:
    """Invert the sigmoid, elementwise.

    p: a number or an array of any shape, with 0 < p < 1. It may be very close to either end: do not clip it.

    Returns the z for which sigma(z) = p.
    """
    ### BEGIN SOLUTION
    return np.log(p) - np.log1p(-p)
    ### END SOLUTION


# %% check="logit"
@check("logit")
def _():
    expect(logit(0.5), 0, "logit(0.5)")
    expect(logit(np.array([0.75, 0.1])), [np.log(3), -np.log(9)], "the result for 0.75 and 0.1")


# %% [markdown]
# ## 2. Scoring a probability
#
# Good weights make the labels that we saw probable. Row $i$ gets its own label with probability $p_i$ if
# $y_i = 1$, and $1 - p_i$ if $y_i = 0$. For independent rows, the product of these is the **likelihood**. Take its
# logarithm, change the sign and divide by $N$, and maximising it becomes minimising the **cross-entropy**:
#
# $$\frac{1}{N} \sum_i \ell_i, \qquad \ell_i = -y_i \ln p_i - (1 - y_i) \ln (1 - p_i).$$
#
# Saying "one half" costs $\ln 2$ whatever the label. Being sure and right costs nearly nothing, and being sure and
# wrong costs without limit.
#
# Do not compute it that way. From about $z = 37$ the sigmoid rounds to exactly 1, and $\ln(1 - p)$ becomes
# $\ln 0$. Instead put $\ln p = z - \ln(1 + e^z)$ and $\ln(1 - p) = -\ln(1 + e^z)$ into the formula, and the
# probability disappears:
#
# $$\ell = \ln(1 + e^z) - y z .$$
#
# One danger is left, in $e^z$. You can factor out the larger term, $\ln(1 + e^z) = \max(z, 0) + \ln(1 + e^{-|z|})$,
# or let `np.logaddexp(a, b)`, which is $\ln(e^a + e^b)$, do so for you.


# %% exercise="cross_entropy" points=2 helpers=["sigmoid"]
def cross_entropy(z: np.ndarray, y: np.ndarray) -> float:
    """Compute the mean loss from logits, in natural logarithms.

    z: (N,) logits, with |z| up to 1e4.
    y: (N,) labels, 0 or 1.

    Returns the mean loss, within 1e-10 * (1 + the true value), with no overflow warning.
    A row's loss has no cap: a logit of 1000 on a row labelled 0 costs 1000.
    """
    ### BEGIN SOLUTION
    return float(np.mean(np.logaddexp(0, z) - y * z))
    ### END SOLUTION


# %% check="cross_entropy"
@check("cross_entropy")
def _():
    expect(cross_entropy(np.zeros(3), np.array([1, 0, 1])), np.log(2), "the loss at logits of 0")
    # Both rows have p = 3/4, so their labels have the probabilities 3/4 and 1/4.
    expect(cross_entropy(np.log([3, 3]), np.array([1, 0])), np.log(16 / 3) / 2, "the loss at logits of ln 3")
    with figures.no_overflow():
        z, y = np.array([1000, 1000, -200]), np.array([1, 0, 1])
        expect(cross_entropy(z, y), 400, "the mean of the losses 0, 1000 and 200")


# %%
figures.naive_and_stable(sigmoid, cross_entropy)

# %% [markdown]
# **Figure 2.** The loss of one row labelled 0, as the model grows surer that it is a 1. Computed from your
# `sigmoid`, it turns infinite near $z = 37$. Clipping $p$ just short of 1, a popular patch, keeps it finite but
# makes it flat. Your `cross_entropy` follows the true loss all the way.
#
# **Question 1 (2 points).** A classmate keeps the clipped version: "A loss of 34.5 is terrible anyway, so the cap
# does no harm." Two models each get one row wrong, at logits of 40 and of 400. What do the clipped and the true loss
# say about them? And what would the cap do to a method that follows the slope of the loss?

# %% [markdown] question="what_clipping_hides" points=2
# The clipped loss charges both about 34.5, so it cannot tell them apart; the true losses are 40 and 400, so the
# second error is ten times as costly. The clipped number is no longer the negative log-likelihood, and it flatters
# the most overconfident model. Beyond the cap its slope is 0, where the true slope is almost 1, its largest value.
# So the rows that are most wrong would exert no pull on the weights, and a test of whether a step lowered the loss
# would not notice them getting worse. (With the exact gradient and a clipped loss, the two simply disagree.)
#
# *Marking: 1 point for "equal when clipped, 40 against 400 in truth"; 1 point for "no slope, so the worst rows are
# not corrected".*

# %% [markdown]
# The perceptron used the labels $t = \pm 1$, which are $t = 2y - 1$. By the sigmoid's symmetry, a row gets its own
# label with probability $\sigma(t z)$ in both cases, so the very same loss is
#
# $$\ell = \ln(1 + e^{-t z}).$$
#
# It depends only on the **margin** $t z$. The perceptron ignored a row once its margin was positive; this loss
# keeps rewarding a larger margin, ever more faintly.


# %% exercise="margin_loss" points=1 helpers=["sigmoid", "cross_entropy"]
def margin_loss(z: np.ndarray, t: np.ndarray) -> float:
    """Compute the same mean loss for labels of -1 and +1.

    z: (N,) logits, with |z| up to 1e4.
    t: (N,) labels, -1 or +1.

    Returns the mean loss, as accurate as cross_entropy, with no overflow warning and no cap.
    """
    ### BEGIN SOLUTION
    return float(np.mean(np.logaddexp(0, -t * z)))
    ### END SOLUTION


# %% check="margin_loss"
@check("margin_loss")
def _():
    expect(margin_loss(np.log([3, 3]), np.array([1, -1])), np.log(16 / 3) / 2, "the loss at logits of ln 3")
    with figures.no_overflow():
        z, t = np.array([1000, 1000, -200]), np.array([1, -1, 1])
        expect(margin_loss(z, t), 400, "the mean of the losses 0, 1000 and 200")


# %% [markdown]
# ## 3. The gradient
#
# Write $X$ for the design matrix `Xh`, so that $z = Xw$. To discourage extreme weights we may add a **penalty** of
# strength $\lambda$ (`l2` in code). It is added after the mean is taken, and it spares the intercept, which only
# says how common the label 1 is:
#
# $$f(w) = \frac{1}{N} \sum_i \left[ \ln(1 + e^{z_i}) - y_i z_i \right] + \frac{\lambda}{2} \sum_{j \ge 1} w_j^2 .$$
#
# The derivative of $\ln(1 + e^z)$ is $\sigma(z)$, so that of a row's loss is just $p_i - y_i$: prediction minus
# label. The gradient of $z_i$ is $x_i$, and the chain rule gives
#
# $$\nabla f(w) = \frac{1}{N} X^\top (p - y) + \lambda \, (0, w_1, \dots, w_d).$$
#
# It has the same form as in least squares. But $p$ is not linear in $w$, so no formula solves $\nabla f = 0$.


# %% exercise="loss_and_gradient" points=3 helpers=["sigmoid", "cross_entropy", "margin_loss"]
def loss_and_gradient(
    Xh: np.ndarray, y: np.ndarray, w: np.ndarray, l2: float = 0.0
) -> tuple[float, np.ndarray]:
    """Compute the penalised mean loss f(w) and its gradient.

    Xh: (N, d + 1) design matrix, whose first column is ones.
    y:  (N,) labels, 0 or 1.
    w:  (d + 1,) weights; w[0] is the intercept, and is not penalised.
    l2: the strength of the penalty, >= 0.

    Returns (loss, gradient), a number and a (d + 1,) vector. Both are right, with no overflow warning,
    for logits up to 1e4 in size.
    """
    ### BEGIN SOLUTION
    z, slopes = Xh @ w, np.append(0.0, w[1:])
    loss = cross_entropy(z, y) + l2 / 2 * (slopes @ slopes)
    return loss, Xh.T @ (sigmoid(z) - y) / len(y) + l2 * slopes
    ### END SOLUTION


# %% check="loss_and_gradient"
@check("loss_and_gradient")
def _():
    # Both logits are 0, so p - y is (-0.5, 0.5).
    Xh, y, w = np.array([[1, 1, 0], [1, 3, 4]]), np.array([1, 0]), np.array([-2, 2, -1])
    loss, gradient = loss_and_gradient(Xh, y, w)
    expect(loss, np.log(2), "the loss")
    expect(gradient, [0, 0.5, 1], "the gradient")
    loss, gradient = loss_and_gradient(Xh, y, w, l2=0.1)
    expect(loss, np.log(2) + 0.25, "the loss, with l2 = 0.1,")
    expect(gradient, [0, 0.7, 0.9], "the gradient, with l2 = 0.1,")
    expect(w, [-2, 2, -1], "the caller's w, after the call,")


# %% [markdown]
# A wrong gradient raises no error; it just trains badly. So check it against the loss itself. Move one weight at a
# time by $\varepsilon$ in each direction, and take the **central difference**:
#
# $$\frac{\partial f}{\partial w_j} \approx \frac{f(w + \varepsilon e_j) - f(w - \varepsilon e_j)}{2 \varepsilon},$$
#
# where $e_j$ is 1 in place $j$ and 0 elsewhere. The second-order terms of the two sides cancel, so the error shrinks
# like $\varepsilon^2$, against $\varepsilon$ for a one-sided difference. It takes two evaluations for each weight: too
# slow for training, but fine for a test. Mind the types: an array of ints cannot hold $3 + 10^{-6}$, and NumPy drops
# the fraction without a word.


# %% exercise="numerical_gradient" points=2
def numerical_gradient(f, w: np.ndarray, eps: float = 1e-6) -> np.ndarray:
    """Estimate a gradient by central differences.

    f:   a function from a vector to a number.
    w:   (n,) point at which to differentiate. It may hold ints.
    eps: how far to move each way, > 0; the same for every entry.

    Returns the (n,) central differences.
    """
    ### BEGIN SOLUTION
    return np.array([(f(w + move) - f(w - move)) / (2 * eps) for move in eps * np.eye(len(w))])
    ### END SOLUTION


# %% check="numerical_gradient"
@check("numerical_gradient")
def _():
    def f(w):
        return w[0] ** 3 + w[0] * w[1] / 2

    expect(numerical_gradient(f, np.array([1.0, 3.0])), [4.5, 0.5], "the gradient at (1.0, 3.0)")
    expect(numerical_gradient(f, np.array([1, 3])), [4.5, 0.5], "the gradient at the ints (1, 3)")
    # For a cube, a central difference is too large by exactly eps squared.
    expect(numerical_gradient(f, np.array([1.0, 3.0]), eps=0.5), [4.75, 0.5], "the result for eps = 0.5")


# %%
figures.gradient_check(loss_and_gradient, numerical_gradient, census[:500], income[:500])

# %% [markdown]
# **Figure 3.** The gap between your two gradients, on 500 people. On the right the formula's own error rules, and
# falls a hundredfold for each tenfold cut in $\varepsilon$. On the left rounding rules, as we subtract two nearly
# equal losses. A wrong gradient would show a high, flat floor in place of this V.
#
# ## 4. How far to step
#
# Gradient descent moves from $w$ to $w - \eta g$, where $g = \nabla f(w)$. For a small **step size** $\eta$ the loss
# falls by about $\eta \lVert g \rVert^2$; for a large one it may rise. One remedy is to try and see.
# **Backtracking** tries $\eta$ = `step`, then `step * shrink`, then `step * shrink**2` and so on, and takes the first
# that delivers a share $c$ of the promised fall. This is the **Armijo condition**:
#
# $$f(w - \eta g) \le f(w) - c \, \eta \, \lVert g \rVert^2 .$$
#
# Asking only for a lower loss would be too weak, since it admits steps that leap across the valley and gain next
# to nothing.


# %% exercise="armijo_step" points=2
def armijo_step(
    f, w: np.ndarray, gradient: np.ndarray, step: float = 1.0, shrink: float = 0.5, c: float = 1e-4
) -> float:
    """Choose a step size by backtracking.

    f:        a function from a vector to a number.
    w:        (n,) current point.
    gradient: (n,) gradient of f at w.
    step:     the first size to try, > 0.
    shrink:   the factor from one try to the next, between 0 and 1.
    c:        the share of the promised fall to insist on, with 0 <= c < 1.

    Returns the first size eta that meets the Armijo condition; equality meets it. There is always one
    above 1e-12, but it may take any number of tries.
    """
    ### BEGIN SOLUTION
    loss, promised = f(w), gradient @ gradient
    while f(w - step * gradient) > loss - c * step * promised:
        step = step * shrink
    return step
    ### END SOLUTION


# %% check="armijo_step"
@check("armijo_step")
def _():
    def f(w):
        return w[0] ** 2

    # From w = 1, the sizes 1, 0.5 and 0.25 reach the losses 1, 0 and 0.25.
    w, gradient = np.array([1.0]), np.array([2.0])
    expect(armijo_step(f, w, gradient), 0.5, "eta")
    expect(armijo_step(f, w, gradient, c=0.5), 0.5, "eta, when c = 0.5 is met with equality,")
    expect(armijo_step(f, w, gradient, c=0.7), 0.25, "eta, for c = 0.7,")
    expect(armijo_step(f, w, gradient, step=0.8), 0.8, "eta, when the first try is good,")
    expect(armijo_step(f, w, gradient, step=30, shrink=0.1), 0.3, "eta, for step = 30 and shrink = 0.1,")


# %% [markdown]
# Backtracking works for any smooth loss, at the price of extra evaluations. For ours we can also name a good step
# in advance. Along a unit vector $v$, the second derivative of the mean loss is
# $\frac{1}{N} \sum_i p_i (1 - p_i) (x_i \cdot v)^2$. Now $p (1 - p) \le \frac{1}{4}$, and $\lVert X v \rVert$ is at
# most $\sigma_{\max}$, the largest singular value of $X$ (the letter has nothing to do with the sigmoid). The
# penalty adds at most $\lambda$, so the curvature never exceeds
#
# $$L = \frac{\sigma_{\max}^2}{4N} + \lambda .$$
#
# The loss therefore stays under a parabola,
# $f(w - \eta g) \le f(w) - \eta \lVert g \rVert^2 + \frac{L}{2} \eta^2 \lVert g \rVert^2$, whose lowest point is at
# $\eta = 1/L$. That step lowers the loss by at least $\lVert g \rVert^2 / (2L)$, from any $w$.


# %% exercise="safe_step" points=1
def safe_step(Xh: np.ndarray, l2: float = 0.0) -> float:
    """Find a step size with which the loss cannot rise.

    Xh: (N, d + 1) design matrix, of any shape and rank. Its column of ones counts too.
    l2: the strength of the penalty, >= 0.

    Returns 1 / L.
    """
    ### BEGIN SOLUTION
    largest = np.linalg.svd(Xh, compute_uv=False)[0]
    return float(1 / (largest**2 / (4 * len(Xh)) + l2))
    ### END SOLUTION


# %% check="safe_step"
@check("safe_step")
def _():
    # The columns are orthogonal, so the singular values are their lengths, 2 and 4.
    Xh = np.array([[1, 2], [1, -2], [1, 2], [1, -2]])
    expect(safe_step(Xh), 1, "the step")
    expect(safe_step(Xh, l2=3), 0.25, "the step, with l2 = 3,")


# %%
figures.step_sizes(loss_and_gradient, armijo_step, safe_step, census, income)

# %% [markdown]
# **Figure 4.** The census loss after one step from zero, for each step size. Your `armijo_step` has to halve its
# first try nine times before the loss falls; your `safe_step` lands near the bottom without any search. Notice how
# small both are. With years and hours in the tens, a tiny change in a weight is a large change in the logits.
#
# ## 5. Gradient descent
#
# 1. Start at $w = 0$, and record the penalised loss.
# 2. If the gradient's 2-norm is at most `tol`, or `max_iter` steps have been taken, stop. This may happen at the start.
# 3. Step against the gradient with the size `safe_step(Xh, l2)`, record the new loss, and go back to step 2.
#
# The loss is convex, so a zero gradient marks the best weights, and a small one is our sign of being close. It is
# tempting to stop when the loss barely changes instead, but that also happens when the steps are merely tiny.


# %% exercise="fit_gradient_descent" points=4 helpers=["sigmoid", "cross_entropy", "margin_loss", "loss_and_gradient", "safe_step"]
def fit_gradient_descent(
    Xh: np.ndarray, y: np.ndarray, l2: float = 0.0, max_iter: int = 1000, tol: float = 1e-6
) -> tuple[np.ndarray, list, bool]:
    """Fit a logistic regression by gradient descent, steps 1 to 3 above.

    Xh:       (N, d + 1) design matrix.
    y:        (N,) labels, 0 or 1.
    l2:       the strength of the penalty, >= 0.
    max_iter: the most steps to take, >= 0.
    tol:      stop once the gradient's 2-norm is <= tol, which is >= 0.

    Returns (w, losses, converged):
        w:         the (d + 1,) weights at the end.
        losses:    the penalised loss at the start and after each step: k + 1 entries for k steps. It never rises.
        converged: whether the returned w meets tol, even if it took the last step allowed to get there.
    """
    ### BEGIN SOLUTION
    w, step = np.zeros(Xh.shape[1]), safe_step(Xh, l2)
    loss, gradient = loss_and_gradient(Xh, y, w, l2)
    losses = [loss]
    while np.linalg.norm(gradient) > tol and len(losses) <= max_iter:
        w = w - step * np.asarray(gradient)
        loss, gradient = loss_and_gradient(Xh, y, w, l2)
        losses.append(loss)
    return w, losses, bool(np.linalg.norm(gradient) <= tol)
    ### END SOLUTION


# %% check="fit_gradient_descent"
@check("fit_gradient_descent")
def _():
    # The safe step is 1. The gradient is (-0.25, -0.5) at the start, and has norm 0.24 after one step.
    Xh, y = np.array([[1, 2], [1, -2], [1, 2], [1, -2]]), np.array([1, 0, 1, 1])
    w, losses, converged = fit_gradient_descent(Xh, y, max_iter=1)
    expect(w, [0.25, 0.5], "w, after one step,")
    expect(losses, [np.log(2), 0.506900], "losses, after one step,")
    expect(converged, False, "converged, after one step,")
    expect(
        fit_gradient_descent(Xh, y, max_iter=1, tol=0.3)[2], True, "converged, when the last step meets tol,"
    )
    expect(fit_gradient_descent(Xh, y, tol=0.6)[1], [np.log(2)], "losses, when the start meets tol,")
    expect(
        fit_gradient_descent(Xh, y, l2=3, max_iter=1)[0], [0.0625, 0.125], "w, after one step with l2 = 3,"
    )


# %% [markdown]
# Now train on the census twice: once in years and hours, and once **standardised**, with each feature's mean
# subtracted and the result divided by its standard deviation. The two designs can express exactly the same models.

# %%
mean, deviation = census[:, 1:].mean(axis=0), census[:, 1:].std(axis=0)
standardised = np.column_stack([census[:, 0], (census[:, 1:] - mean) / deviation])
runs = {}
for name, design in [("raw", census), ("standardised", standardised)]:
    runs[name] = w, losses, converged = fit_gradient_descent(design, income, max_iter=300)
    print(
        f"{name:>12}: step size {safe_step(design):.4f}, {len(losses) - 1:3} steps, loss {losses[-1]:.4f},",
        f"converged: {converged}; singular values {np.round(np.linalg.svd(design, compute_uv=False))}",
    )
figures.descents({name: losses for name, (_, losses, _) in runs.items()})

# %% [markdown]
# **Figure 5.** One algorithm, one set of people, two sets of units. The raw run looks as if it had settled, but it
# is far above the loss that the standardised run reaches in a few steps. Its `converged` rightly says `False`.
#
# **Question 2 (2 points).** Use the printed singular values to explain why the raw run is so slow. Would a step 100
# times as large cure it? What would a rule of "stop when a step changes the loss by less than $10^{-5}$" have
# reported?

# %% [markdown] question="why_raw_features_crawl" points=2
# The curvature in a direction grows with the square of its singular value. On raw features the largest is about 250
# times the smallest, so the loss is a narrow valley, some 60,000 times as curved across as along. The step must be
# small enough for the steep direction, and then makes almost no progress along the flat one. Standardised, the three
# values are nearly equal, so one step size suits every direction. A step 100 times as large would overshoot across
# the valley and raise the loss, as Figure 4 shows. The rule on the change in the loss would have stopped on the
# plateau, at about 0.59, and called it converged, although the minimum is 0.498.
#
# *Marking: 1 point for "the steepest direction limits the step, and the flattest needs a large one"; half a point
# each for "a larger step overshoots" and "a false report of convergence".*

# %% [markdown]
# ## 6. Minibatches
#
# Each step above reads all 32,561 rows. But the gradient is a mean, and a mean can be estimated from a sample.
# **Minibatch descent** cuts a list of row indices, `order`, into consecutive batches of `batch_size`, and takes
# one step for each, from the weights that the previous batch left:
#
# $$w \leftarrow w - \text{rate} \cdot \nabla f_{\text{batch}}(w).$$
#
# Here $f_{\text{batch}}$ is `loss_and_gradient`'s loss on the batch's rows alone: their mean, plus the *whole*
# penalty, so that it estimates $f$. A shorter last batch gets its step too, with a mean over its own rows. One pass
# through `order` is an **epoch**. The caller does any shuffling, so your function uses no randomness.


# %% exercise="minibatch_epoch" points=2 helpers=["sigmoid", "cross_entropy", "margin_loss", "loss_and_gradient"]
def minibatch_epoch(
    Xh: np.ndarray,
    y: np.ndarray,
    w: np.ndarray,
    order: np.ndarray,
    batch_size: int,
    rate: float,
    l2: float = 0.0,
) -> np.ndarray:
    """Take one step on each consecutive batch of order.

    Xh:         (N, d + 1) design matrix.
    y:          (N,) labels, 0 or 1.
    w:          (d + 1,) starting weights.
    order:      row indices, at least one. It may omit rows or repeat them, so its length need not be N.
    batch_size: the indices in a batch, >= 1. The last batch, which may also be the first, can be shorter.
    rate:       the step size, >= 0.
    l2:         the strength of the penalty, >= 0.

    Returns the (d + 1,) weights after the last batch.
    """
    ### BEGIN SOLUTION
    for start in range(0, len(order), batch_size):
        rows = order[start : start + batch_size]
        w = w - rate * np.asarray(loss_and_gradient(Xh[rows], y[rows], w, l2)[1])
    return w
    ### END SOLUTION


# %% check="minibatch_epoch"
@check("minibatch_epoch")
def _():
    # Rows 2 and 0 move w to (0, 1). There row 1 has the logit 0, and it moves w on to (0.5, 1).
    Xh, y, w = np.array([[1, 2], [1, 0], [1, -2]]), np.array([1, 1, 0]), np.zeros(2)
    expect(minibatch_epoch(Xh, y, w, np.array([2, 0]), 2, 1.0), [0, 1], "w, after one batch,")
    expect(minibatch_epoch(Xh, y, w, np.array([2, 0, 1]), 2, 1.0), [0.5, 1], "w, after a short second batch,")
    expect(minibatch_epoch(Xh, y, w, np.array([2, 0, 1]), 2, 1.0, l2=0.25), [0.5, 0.75], "w, with l2 = 0.25,")
    expect(w, [0, 0], "the caller's w, after the calls,")


# %%
figures.minibatches(minibatch_epoch, loss_and_gradient, standardised, income, runs["standardised"][1])

# %% [markdown]
# **Figure 6.** How far the loss is above its minimum, against the amount of data read. Your minibatches get close
# before full descent has finished its first step. Then they stop improving, because the noise of each batch keeps
# shaking the weights; a smaller rate starts more slowly and ends lower. Full descent has no such floor.
#
# ## 7. The answer
#
# A standardised weight is per standard deviation. Dividing it by that deviation, and moving the means into the
# intercept, gives the same model in years and hours.

# %%
w = np.array(runs["standardised"][0])
w = np.append(w[0] - w[1:] @ (mean / deviation), w[1:] / deviation)
print(f"logit = {w[0]:.3f} + {w[1]:.4f} * age + {w[2]:.4f} * hours")
print(f"Loss: {cross_entropy(census @ w, income):.4f}")
print(
    f"Loss of one probability for all: {cross_entropy(np.full(len(income), logit(income.mean())), income):.4f}"
)
for age, hours in [(25, 20), (35, 40), (45, 50), (70, 40)]:
    near = (np.abs(census[:, 1] - age) <= 2) & (np.abs(census[:, 2] - hours) <= 2)
    print(
        f"Age {age}, {hours} hours: the model says {sigmoid(w @ [1, age, hours]):.0%};",
        f"of the {near.sum():,} people within 2 years and 2 hours, it is {income[near].mean():.0%}",
    )

# %% [markdown]
# ## What you found
#
# For someone of 45 who works 50 hours, the model's answer is 36%, against 24% for a person about whom we know
# nothing. It beats that single probability on the loss, but the comparisons show its limits: it is too low for our
# 45-year-old and far too high at 70, because a logit that is linear in age cannot rise and then fall. You also have
# a loss that is right at any logit, a way to test a gradient, and a step that never goes uphill. The weak point is
# speed, which hung on the choice of units. The next assignment uses curvature to remove that, and mends the model
# of age as well.
#
# Before you hand in, restart the kernel and run all cells.
