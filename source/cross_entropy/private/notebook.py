# %% [markdown]
# # Logistic regression and cross-entropy
#
# **A person is 45 years old and works 50 hours a week. What is the probability that they earn more than 50000
# dollars a year?** In a survey made in the United States in 1994, some people with exactly this age and these
# hours earned more, and others did not. Neither "yes" nor "no" is correct for all of them, so a useful answer
# must be a probability. In this lesson you will build a linear model that predicts a probability, define its
# loss, and train it by gradient descent on 32561 people.
#
# By the end you will be able to
#
# - turn a score into a probability, and derive the cross-entropy loss from the likelihood;
# - compute that loss and its gradient without overflow, and check a gradient numerically;
# - choose a learning rate for which the loss cannot increase, and explain why the units of the features
#   matter.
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
# - "Elementwise" means that a single number gives a single number, and an array of any shape gives that
#   shape.
# - Unless an exercise says otherwise, a result must be correct to about ten digits. So do not add a small
#   constant "for safety", as in `a / (b + 1e-8)`. With such a constant, you lose a fifth of the points if
#   five digits are still correct, and more if they are not.
# - Compute the result only from the arguments. The lesson's data and other variables do not exist during
#   grading.
# - You may call your earlier functions and add your own helper functions.

# %% given=true off_limits=["scipy", "sklearn", "statsmodels"]
import numpy as np

# %% words=["raw", "standardised", "rejected"]
import figures
from autograder.testing.visible import check, expect

survey, income = figures.load_adult()
alike = (survey[:, 1] == 45) & (survey[:, 2] == 50)
print(f"{len(income)} people, of whom {income.sum()} have a high income: more than 50000 dollars.")
print(f"{alike.sum()} are 45 and work 50 hours, and {income[alike].sum()} of those have a high income.")

# %% [markdown]
# Each row of `survey` is (1, age, weekly hours). The labels in `income` are now **0 or 1**, where 1 means a
# high income. The origin of the data is in `data/README.md`.
#
# ## 1. From a score to a probability
#
# A score $z = w \cdot x$ can be any real number, but a probability must be between 0 and 1. The **sigmoid**
# function converts a score to a probability, and **logistic regression** is the model
# $P(y = 1 \mid x) = \sigma(w \cdot x)$:
#
# $$\sigma(z) = \frac{1}{1 + e^{-z}} = \frac{e^z}{1 + e^z} = \frac{1 + \tanh(z/2)}{2}.$$
#
# The sigmoid is increasing. It is symmetric in the two classes, because $\sigma(-z) = 1 - \sigma(z)$. Its
# derivative is $\sigma(z) \, (1 - \sigma(z))$.
#
# The three forms are equal in exact arithmetic but not in a computer, where the largest float is about
# $e^{709}$. The first form overflows when $z$ is very negative, and the second when $z$ is very positive.
# Find a method that never computes the exponential of a large positive number. Note that
# `np.where(condition, a, b)` computes all of `a` *and* all of `b` before it chooses.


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
figures.line_and_sigmoid(sigmoid, survey, income)

# %% [markdown]
# **Figure 1.** On the left, a line is fitted to the labels by least squares. This is the **linear probability
# model**. On the right, your `sigmoid` converts a score to a probability; in this lesson you will find the
# weights of that score. Each dot is a group of about 1085 people with similar scores. The last dot is clearly
# below both curves. On the right, its people are on average 55 years old and work 68 hours a week. Both
# models assume that the probability continues to increase with age and hours, and the data show that it does
# not. We return to this in section 7.
#
# Least squares has four problems with labels of 0 and 1.
#
# - Its predictions can be outside $[0, 1]$. Here it gives 1838 people a negative probability.
# - It penalises a prediction above 1 for a row labelled 1, although that row is clearly on the correct side.
# - It is the maximum-likelihood fit when the errors are Gaussian. But at a given $x$ the error has only two
#   possible values, $1 - w \cdot x$ and $-w \cdot x$, so it is not Gaussian.
# - It treats all rows as equally noisy. But a label that is 1 with probability $p$ has the variance
#   $p (1 - p)$, which is largest at $p = 1/2$ and almost zero when $p$ is near 0 or 1.
#
# Solving $p = \sigma(z)$ for $z$ shows what the score means:
#
# $$z = \operatorname{logit}(p) = \ln \frac{p}{1 - p}.$$
#
# The ratio $p / (1 - p)$ is called the **odds**. For example, a probability of 0.75 has the odds 3. So the
# model says that the logarithm of the odds is linear in the features. The score of a logistic model is called
# a **logit**.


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
# ## 2. The cross-entropy loss
#
# Good weights give a high probability to the labels that we observed. The model gives the label of row $i$
# the probability $p_i$ if $y_i = 1$, and $1 - p_i$ if $y_i = 0$. For independent rows, the product of these
# probabilities is the **likelihood**. Take its logarithm, change the sign and divide by $N$. Maximising the
# likelihood is then the same as minimising the result, which is the **cross-entropy** loss:
#
# $$\frac{1}{N} \sum_i \ell_i, \qquad \ell_i = -y_i \ln p_i - (1 - y_i) \ln (1 - p_i).$$
#
# The prediction $p = 1/2$ has the loss $\ln 2$ for both labels. A confident, correct prediction has a loss
# near zero. The loss of a confident, wrong prediction has no upper limit.
#
# Do not compute the loss from this formula. Above about $z = 37$ the sigmoid is rounded to exactly 1, and
# $\ln(1 - p)$ becomes $\ln 0$. Instead, substitute $\ln p = z - \ln(1 + e^z)$ and
# $\ln(1 - p) = -\ln(1 + e^z)$. The result does not contain $p$:
#
# $$\ell = \ln(1 + e^z) - y z .$$
#
# The term $e^z$ can still overflow. To avoid that, use $\ln(1 + e^z) = \max(z, 0) + \ln(1 + e^{-|z|})$, or
# use `np.logaddexp(a, b)`, which computes $\ln(e^a + e^b)$ safely.


# %% exercise="cross_entropy" points=2 helpers=["sigmoid"]
def cross_entropy(z: np.ndarray, y: np.ndarray) -> float:
    """Compute the mean loss from logits, in natural logarithms.

    z: (N,) logits, with |z| up to 1e4.
    y: (N,) labels, 0 or 1.

    Returns the mean loss, within 1e-10 * (1 + the true value), with no overflow warning.
    A row's loss has no upper limit: a row labelled 0 with a logit of 1000 has the loss 1000.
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
# **Figure 2.** The loss of one row labelled 0, as its logit increases. When it is computed from your
# `sigmoid`, the loss becomes infinite near $z = 37$. A common repair is **clipping**, which limits $p$ to a
# value just below 1. The clipped loss is finite, but it becomes constant. Your `cross_entropy` is correct for
# every logit.
#
# **Question 1 (2 points).** A classmate keeps the clipped loss, and says: "A loss of 34.5 is already very
# bad, so the limit does no harm." Two models each misclassify one row labelled 0, with logits of 40 and
# of 400. What do the clipped loss and the true loss say about them? How would the limit affect a method that
# uses the gradient of the loss?

# %% [markdown] question="what_clipping_hides" points=2
# The clipped loss is about 34.5 for both, so it cannot distinguish them. The true losses are 40 and 400, so
# the second is ten times as large. The clipped number is no longer the negative log-likelihood, and it makes
# the most overconfident model look better than it is. Above the limit its derivative is 0, while the true
# derivative is almost 1, its largest value. So the rows that are most wrong would not change the weights, and
# a test of whether a step reduced the loss would not detect that these rows became worse. (If the exact
# gradient is used with the clipped loss, the two do not agree.)
#
# **Rubric**
#
# - 1 point: The clipped loss is the same for both models, while the true losses are 40 and 400.
# - 1 point: Above the limit there is no gradient, so the rows that are most wrong are not corrected.

# %% [markdown]
# The perceptron used the labels $\pm 1$. Here we write them as $t = 2y - 1$. By the symmetry of the sigmoid,
# the model gives a row's label the probability $\sigma(t z)$ in both classes. So the same loss can be written
# as
#
# $$\ell = \ln(1 + e^{-t z}).$$
#
# It depends only on the **margin** $t z$. The perceptron ignores a row when its margin is positive. This loss
# continues to decrease as the margin grows, but more and more slowly.


# %% exercise="margin_loss" points=1 helpers=["sigmoid", "cross_entropy"]
def margin_loss(z: np.ndarray, t: np.ndarray) -> float:
    """Compute the same mean loss for labels of -1 and +1.

    z: (N,) logits, with |z| up to 1e4.
    t: (N,) labels, -1 or +1.

    Returns the mean loss, as accurate as cross_entropy, with no overflow warning and no upper limit.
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
# Write $X$ for the design matrix `Xh`, so that $z = Xw$. To keep the weights small, we may add a **penalty**
# with a **strength** $\lambda$ (`l2` in code). The penalty is added after the mean is taken. The intercept is
# not penalised, because it only sets how common the label 1 is:
#
# $$f(w) = \frac{1}{N} \sum_i \left[ \ln(1 + e^{z_i}) - y_i z_i \right] + \frac{\lambda}{2} \sum_{j \ge 1} w_j^2 .$$
#
# The derivative of $\ln(1 + e^z)$ is $\sigma(z)$. So the derivative of a row's loss with respect to its logit
# is $p_i - y_i$, the prediction minus the label. The gradient of $z_i$ with respect to $w$ is $x_i$, and the
# chain rule gives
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
# A wrong gradient causes no error message, but the training gives bad weights. So check the gradient against
# the loss itself. Change one weight at a time by $\varepsilon$ in each direction, and compute the **central
# difference**:
#
# $$\frac{\partial f}{\partial w_j} \approx \frac{f(w + \varepsilon e_j) - f(w - \varepsilon e_j)}{2 \varepsilon},$$
#
# where $e_j$ is the vector with 1 in position $j$ and 0 elsewhere. The second-order terms of the two sides
# cancel, so the error is proportional to $\varepsilon^2$. For a one-sided difference it is proportional to
# $\varepsilon$. The method evaluates the loss twice for each weight, which is too slow for training but
# acceptable for a test. Be careful with types: an array of ints cannot store $3 + 10^{-6}$, and NumPy removes
# the fraction without a warning.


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
figures.gradient_check(loss_and_gradient, numerical_gradient, survey[:500], income[:500])

# %% [markdown]
# **Figure 3.** The difference between your two gradients, on 500 people. On the right, most of it is the
# error of the formula, which is divided by 100 when $\varepsilon$ is divided by 10. On the left, most of it
# is rounding error, because we subtract two losses that are almost equal. With a wrong gradient, the
# difference would stay large for every $\varepsilon$.
#
# ## 4. Choosing the learning rate
#
# Gradient descent moves from $w$ to $w - \eta g$, where $g = \nabla f(w)$ and $\eta$ is the **learning
# rate**. (Books on optimisation call $\eta$ the step size, which explains the names `step`, `armijo_step` and
# `safe_step` below.) For a small $\eta$, the gradient predicts that the loss decreases by
# $\eta \lVert g \rVert^2$. For a large $\eta$, the loss may increase.
#
# A **backtracking line search** tries $\eta$ = `step`, then `step * shrink`, then `step * shrink**2`, and so
# on. It takes the first $\eta$ that achieves at least a fraction $c$ of the predicted decrease. This is the
# **Armijo condition**:
#
# $$f(w - \eta g) \le f(w) - c \, \eta \, \lVert g \rVert^2 .$$
#
# It would not be enough to require only a smaller loss. That would accept a step that goes far past the
# minimum along the line, and reduces the loss by almost nothing.


# %% exercise="armijo_step" points=2
def armijo_step(
    f, w: np.ndarray, gradient: np.ndarray, step: float = 1.0, shrink: float = 0.5, c: float = 1e-4
) -> float:
    """Choose a learning rate by backtracking.

    f:        a function from a vector to a number.
    w:        (n,) current point.
    gradient: (n,) gradient of f at w.
    step:     the first learning rate to try, > 0.
    shrink:   the factor from one try to the next, between 0 and 1.
    c:        the fraction of the predicted decrease that is required, with 0 <= c < 1.

    Returns the first learning rate eta that meets the Armijo condition; equality meets it. There is always one
    above 1e-12, but it may take any number of tries.
    """
    ### BEGIN SOLUTION
    loss, predicted = f(w), gradient @ gradient
    while f(w - step * gradient) > loss - c * step * predicted:
        step = step * shrink
    return step
    ### END SOLUTION


# %% check="armijo_step"
@check("armijo_step")
def _():
    def f(w):
        return w[0] ** 2

    # From w = 1, the learning rates 1, 0.5 and 0.25 give the losses 1, 0 and 0.25.
    w, gradient = np.array([1.0]), np.array([2.0])
    expect(armijo_step(f, w, gradient), 0.5, "eta")
    expect(armijo_step(f, w, gradient, c=0.5), 0.5, "eta, when c = 0.5 is met with equality,")
    expect(armijo_step(f, w, gradient, c=0.7), 0.25, "eta, for c = 0.7,")
    expect(armijo_step(f, w, gradient, step=0.8), 0.8, "eta, when the first try is good,")
    expect(armijo_step(f, w, gradient, step=30, shrink=0.1), 0.3, "eta, for step = 30 and shrink = 0.1,")


# %% [markdown]
# Backtracking works for any smooth loss, but it needs extra evaluations. For our loss we can also calculate a
# safe learning rate in advance, in three steps.
#
# **First, find the curvature.** Move from $w$ by a distance $a$ in the direction of a unit vector $v$, and
# write $q(a) = f(w + a v)$. Logit $i$ changes by $a \, (x_i \cdot v)$. The second derivative of a row's loss
# with respect to its logit is the derivative of $p_i - y_i$, which is $p_i (1 - p_i)$. By the chain rule,
#
# $$q''(a) = \frac{1}{N} \sum_i p_i (1 - p_i) \, (x_i \cdot v)^2 + \lambda \sum_{j \ge 1} v_j^2 .$$
#
# **Second, bound the curvature.** We always have $p (1 - p) \le \frac{1}{4}$. Also
# $\sum_i (x_i \cdot v)^2 = \lVert X v \rVert^2 \le \sigma_{\max}^2$, where $\sigma_{\max}$ is the largest
# singular value of $X$ (this $\sigma$ is not the sigmoid). The last sum is at most 1. So at every point and
# in every direction, $q''$ is at most
#
# $$L = \frac{\sigma_{\max}^2}{4N} + \lambda .$$
#
# **Third, bound the loss.** By Taylor's theorem, $q(a) = q(0) + a \, q'(0) + \frac{1}{2} a^2 \, q''(b)$ for
# some $b$ between 0 and $a$. A step of gradient descent has $v = -g / \lVert g \rVert$ and
# $a = \eta \lVert g \rVert$, so $q'(0) = g \cdot v = -\lVert g \rVert$. Substitute these values, and use
# $q'' \le L$:
#
# $$f(w - \eta g) \le f(w) - \eta \lVert g \rVert^2 + \frac{L}{2} \, \eta^2 \lVert g \rVert^2 .$$
#
# The right side is a parabola in $\eta$. Its derivative, $(L \eta - 1) \lVert g \rVert^2$, is zero at
# $\eta = 1/L$. This learning rate reduces the loss by at least $\lVert g \rVert^2 / (2L)$, from any $w$.


# %% exercise="safe_step" points=1
def safe_step(Xh: np.ndarray, l2: float = 0.0) -> float:
    """Find a learning rate with which the loss cannot increase.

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
figures.step_sizes(loss_and_gradient, armijo_step, safe_step, survey, income)

# %% [markdown]
# **Figure 4.** The loss on the survey after one step from zero, for each learning rate. Your `armijo_step`
# halves its first value nine times before the loss decreases. Your `safe_step` is close to the best value
# without any search. Both are very small. Ages and hours are numbers such as 40, so a small change in a
# weight causes a large change in the logits.
#
# ## 5. Gradient descent
#
# 1. Start at $w = 0$, and record the penalised loss.
# 2. If the gradient's 2-norm is at most `tol`, or `max_iter` steps have been taken, stop. This may happen at the start.
# 3. Move to $w - \eta g$ with $\eta$ = `safe_step(Xh, l2)`, record the new loss, and go back to step 2.
#
# The loss is convex, so weights with a zero gradient are a global minimum, and we take a small gradient as
# the sign that we are close to it. A small change in the loss is not a good reason to stop, because it also
# happens when the learning rate is very small.


# %% exercise="fit_gradient_descent" points=4 helpers=["sigmoid", "cross_entropy", "margin_loss", "loss_and_gradient", "safe_step"]
def fit_gradient_descent(
    Xh: np.ndarray, y: np.ndarray, l2: float = 0.0, max_iter: int = 1000, tol: float = 1e-6
) -> tuple[np.ndarray, list, bool]:
    """Fit a logistic regression by gradient descent, steps 1 to 3 above.

    Xh:       (N, d + 1) design matrix.
    y:        (N,) labels, 0 or 1.
    l2:       the strength of the penalty, >= 0.
    max_iter: the maximum number of steps, >= 0.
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
# Now train on the survey twice. The first run uses the raw features, in years and hours. The second uses
# **standardised** features: we subtract each feature's mean, and divide by its standard deviation. The two
# design matrices can represent exactly the same models.

# %%
mean, deviation = survey[:, 1:].mean(axis=0), survey[:, 1:].std(axis=0)
standardised = np.column_stack([survey[:, 0], (survey[:, 1:] - mean) / deviation])
runs = {}
for name, design in [("raw", survey), ("standardised", standardised)]:
    runs[name] = w, losses, converged = fit_gradient_descent(design, income, max_iter=300)
    print(
        f"{name:>12}: learning rate {safe_step(design):.4f}, {len(losses) - 1:3} steps, loss {losses[-1]:.4f},",
        f"converged: {converged}; singular values {np.round(np.linalg.svd(design, compute_uv=False))}",
    )
figures.descents({name: losses for name, (_, losses, _) in runs.items()})

# %% [markdown]
# **Figure 5.** The same algorithm on the same people, in two sets of units. The run on raw features seems to
# have converged, but its loss is far above the loss that the standardised run reaches in a few steps. Its
# `converged` is correctly `False`.
#
# **Question 2 (2 points).** Use the printed singular values to explain why the run on raw features is so
# slow. Would a learning rate 100 times as large solve the problem? What would the rule "stop when a step
# changes the loss by less than $10^{-5}$" have reported?

# %% [markdown] question="why_raw_features_crawl" points=2
# The curvature in a direction grows with the square of its singular value. On raw features, the largest
# singular value is about 250 times the smallest, so the largest curvature is about 60000 times the smallest.
# The learning rate must be small enough for the direction of largest curvature, and then there is almost no
# progress in the direction of smallest curvature. On standardised features the three singular values are
# almost equal, so one learning rate suits every direction. A learning rate 100 times as large would overshoot
# and increase the loss, as Figure 4 shows. The rule on the change in the loss would have stopped at a loss of
# about 0.59 and reported convergence, although the minimum is 0.498.
#
# **Rubric**
#
# - 1 point: The direction of largest curvature limits the learning rate, but the direction of smallest
#   curvature needs a large one.
# - 0.5 points: A learning rate 100 times as large would overshoot.
# - 0.5 points: The rule on the change in the loss would report convergence before the minimum.

# %% [markdown]
# ## 6. Minibatches
#
# Each step above reads all 32561 rows. But the gradient is a mean, and we can estimate a mean from a sample.
# **Minibatch gradient descent** cuts a list of row indices, `order`, into consecutive batches of `batch_size`
# indices. It takes one step for each batch, starting from the weights after the previous batch, with the
# learning rate $\eta$ = `rate`:
#
# $$w \leftarrow w - \eta \, \nabla f_{\text{batch}}(w).$$
#
# Here $f_{\text{batch}}$ is the loss that `loss_and_gradient` computes on the rows of the batch. It is their
# mean loss plus the *whole* penalty, so it is an estimate of $f$. If the last batch is shorter, it also gets
# a step, with the mean over its own rows. One pass through `order` is an **epoch**. The caller shuffles the
# indices if that is wanted, so your function uses no random numbers.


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
    rate:       the learning rate, >= 0.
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
# **Figure 6.** How far the loss is above its minimum, against the amount of data that was read. Your
# minibatches come close to the minimum before gradient descent on all the rows has finished its first step.
# Then they stop improving, because each batch gives a noisy estimate of the gradient. With a smaller learning
# rate the start is slower, but the final loss is lower. Gradient descent on all the rows has no such noise,
# and continues to improve.
#
# ## 7. The answer
#
# The weight of a standardised feature is the change in the logit per standard deviation. To get the same
# model in years and hours, divide each weight by its feature's standard deviation, and correct the intercept
# for the means.

# %%
w = np.array(runs["standardised"][0])
w = np.append(w[0] - w[1:] @ (mean / deviation), w[1:] / deviation)
print(f"logit = {w[0]:.3f} + {w[1]:.4f} * age + {w[2]:.4f} * hours")
print(f"Loss: {cross_entropy(survey @ w, income):.4f}")
print(
    f"Loss of one probability for all: {cross_entropy(np.full(len(income), logit(income.mean())), income):.4f}"
)
for age, hours in [(25, 20), (35, 40), (45, 50), (70, 40)]:
    near = (np.abs(survey[:, 1] - age) <= 2) & (np.abs(survey[:, 2] - hours) <= 2)
    print(
        f"Age {age}, {hours} hours: the model says {sigmoid(w @ [1, age, hours]):.0%};",
        f"of the {near.sum()} people within 2 years and 2 hours, it is {income[near].mean():.0%}",
    )

# %% [markdown]
# ## What you found
#
# For a person of 45 who works 50 hours, the model predicts 36%, against 24% for a person about whom we know
# nothing. Its loss is smaller than the loss of that constant prediction. But the comparisons above show that
# the model is too simple. Among people of similar age and hours, 57% have a high income, and at age 70 the
# prediction is much too high. One reason is that a logit that is linear in age cannot first increase and then
# decrease. This is only part of the explanation: with age squared as an extra feature, the prediction for our
# person would be 45%, which is still too low.
#
# You now have a loss that is accurate for every logit, a test for a gradient, and a learning rate with which
# the loss never increases. The remaining problem is speed, which depends on the units of the features. The
# next lesson uses the curvature of the loss to remove this dependence, and adds age squared to the model.
#
# Before you hand in, restart the kernel and run all cells.
