# %% [markdown]
# # The perceptron and Pocket
#
# **Can a program learn to distinguish two species of iris from its own errors alone?** You have the
# measurements of 100 labelled flowers, and one rule: when a flower is on the wrong side of a line, move the
# line. In this lesson you will learn when that rule is enough, how many updates it can need, and what to do
# when no line separates the species.
#
# By the end you will be able to
#
# - write a linear classifier as one matrix product, and read its margins;
# - train it with the perceptron rule, and bound the number of updates before you run it;
# - explain why the rule never converges when the classes overlap, and use the Pocket algorithm in that case.
#
# **Time:** about two hours. **Points:** {{points}}
#
# **How to work.** Run the cells in order. In each exercise, replace `raise NotImplementedError()` with your
# code, then run the check below it. The checks are worked examples. Your grade comes from hidden tests, which
# use other inputs and require only what the text and the docstring state. These rules hold for every
# function:
#
# - Use NumPy and the standard library. SciPy, scikit-learn and statsmodels are not allowed.
# - Vectors and matrices arrive as NumPy arrays, of ints or floats. Never change them: `w += step` writes into
#   the caller's array, while `w = w + step` makes a new one.
# - The same arguments must give the same result. You may return a list instead of an array, but an `(n, 1)`
#   column is not a vector of shape `(n,)`. Do not round results, and compare with 0 without a tolerance.
# - Unless an exercise says otherwise, a result must be correct to about ten digits. So do not add a small
#   constant "for safety", as in `a / (b + 1e-8)`. With such a constant, you lose a fifth of the points if
#   five digits are still correct, and more if they are not.
# - Compute the result only from the arguments. The lesson's data and other variables do not exist during
#   grading.
# - You may call your earlier functions and add your own helper functions.

# %% given=true off_limits=["scipy", "sklearn", "statsmodels"]
import numpy as np

# %%
import figures
from autograder.testing.visible import check, expect

figures.all_species()

# %% [markdown]
# **Figure 1.** The petals of 150 irises. A straight line can separate *setosa* from the other two species,
# with a wide gap, but *versicolor* and *virginica* overlap. We start with the easy pair and end with the
# difficult one. The origin of the data is in `data/README.md`.
#
# ## 1. A line as a vector of weights
#
# Each flower is one **row** of the data, and its $d$ measurements $x_1, \dots, x_d$ are the **features**. A
# linear classifier multiplies each feature by a **weight**, and adds the results to get a **score**:
#
# $$s = w_0 + w_1 x_1 + \dots + w_d x_d.$$
#
# It predicts the class from the sign of the score. The points with score zero form the **decision boundary**,
# which is a line when $d = 2$ and a hyperplane in general. The weights $w_1, \dots, w_d$ set the direction of
# the boundary, and the **intercept** $w_0$ shifts it. Without $w_0$, the boundary would always pass through
# the origin.
#
# To avoid a special case for $w_0$ in every formula, we give each row an extra feature $x_0 = 1$. The score
# is then the dot product $w \cdot x$. The $N$ extended rows form the **design matrix** `Xh`, of shape
# $(N, d+1)$, and `Xh @ w` gives all $N$ scores.


# %% exercise="add_intercept" points=1
def add_intercept(X: np.ndarray) -> np.ndarray:
    """Build the design matrix.

    X: (N, d) array of features, with N >= 1 and d >= 1.

    Returns Xh, of shape (N, d + 1): a column of ones, followed by the columns of X.
    """
    ### BEGIN SOLUTION
    return np.column_stack([np.ones(len(X)), X])
    ### END SOLUTION


# %% check="add_intercept"
@check("add_intercept")
def _():
    expect(
        add_intercept(np.array([[1.4, 0.2], [4.7, 1.4], [6.0, 2.5]])),
        [[1, 1.4, 0.2], [1, 4.7, 1.4], [1, 6, 2.5]],
    )


# %% [markdown]
# The class of a row is its **label** $y$, which is $+1$ or $-1$. A point exactly on the boundary also needs a
# prediction, and in this course we predict $+1$ for it:
#
# $$h(x) = \begin{cases} +1 & \text{if } w \cdot x \ge 0, \\ -1 & \text{if } w \cdot x < 0. \end{cases}$$
#
# This differs from `np.sign`, which returns 0 at 0. Only the sign of the score matters, so multiplying $w$ by
# any $c > 0$, even a very small one, changes no prediction. Many weight vectors describe the same boundary.


# %% exercise="predict" points=2
def predict(Xh: np.ndarray, w: np.ndarray) -> np.ndarray:
    """Label each row by the sign of its score.

    Xh: (N, d + 1) design matrix.
    w:  (d + 1,) weights; w[0] is the intercept.

    Returns N labels, each -1 or +1. A score of exactly 0 gives +1.
    """
    ### BEGIN SOLUTION
    return np.where(Xh @ w >= 0, 1, -1)
    ### END SOLUTION


# %% check="predict"
@check("predict")
def _():
    Xh = np.array([[1, 1, 0], [1, 4, 2], [1, 2, 1]])
    expect(predict(Xh, np.array([3, -1, -1])), [1, -1, 1], "the result for the scores 2, -3 and 0")


# %% [markdown]
# ## 2. Margins and errors
#
# With the labels $\pm 1$, one product tells us whether a row is on the correct side, and how far. The
# **margin** of row $i$ is
#
# $$m_i = y_i \, (w \cdot x_i).$$
#
# It is positive when the score and the label have the same sign, negative when their signs differ, and zero
# on the boundary. The margin divided by the norm of $(w_1, \dots, w_d)$ is the signed distance to the
# boundary. In this course the margin is not divided by that norm.


# %% exercise="margins" points=1
def margins(Xh: np.ndarray, y: np.ndarray, w: np.ndarray) -> np.ndarray:
    """Compute each row's label times its score.

    Xh: (N, d + 1) design matrix.
    y:  (N,) labels, -1 or +1.
    w:  (d + 1,) weights.

    Returns the N margins.
    """
    ### BEGIN SOLUTION
    return y * (Xh @ w)
    ### END SOLUTION


# %% check="margins"
@check("margins")
def _():
    Xh = np.array([[1, 1, 0], [1, 4, 2], [1, 2, 1], [1, 5, 2]])
    expect(margins(Xh, np.array([1, 1, -1, -1]), np.array([3, -1, -1])), [2, -3, 0, 4])


# %% [markdown]
# A row is **misclassified** if its prediction differs from its label. The **error rate** is the fraction of
# such rows:
#
# $$E(w) = \frac{1}{N} \, \#\{\, i : h(x_i) \ne y_i \,\}.$$
#
# The margins alone do not give the error rate, because a margin of zero can mean either result. We predict
# $+1$ for a row on the boundary. That is correct if its label is $+1$, and wrong if its label is $-1$.


# %% exercise="error_rate" points=2 helpers=["predict", "margins"]
def error_rate(Xh: np.ndarray, y: np.ndarray, w: np.ndarray) -> float:
    """Measure how often `predict` is wrong.

    Xh: (N, d + 1) design matrix.
    y:  (N,) labels, -1 or +1.
    w:  (d + 1,) weights.

    Returns the fraction of rows, from 0 to 1, where the prediction differs from y.
    """
    ### BEGIN SOLUTION
    return float(np.mean(predict(Xh, w) != y))
    ### END SOLUTION


# %% check="error_rate"
@check("error_rate")
def _():
    Xh, w = np.array([[1, 1, 0], [1, 4, 2], [1, 2, 1], [1, 5, 2]]), np.array([3, -1, -1])
    expect(
        error_rate(Xh, np.array([1, 1, 1, -1]), w), 0.25, "the error rate when the row on the boundary is +1"
    )
    expect(
        error_rate(Xh, np.array([1, 1, -1, -1]), w), 0.5, "the error rate when the row on the boundary is -1"
    )


# %% [markdown]
# ## 3. Learning from one mistake
#
# As a function of $w$, the error rate is constant almost everywhere, so its gradient cannot guide us. The
# margin of a row has a useful gradient, $y x$, which is the direction in which that margin increases fastest.
# When a row's margin is not positive, the perceptron makes an **update** in this direction, with a **learning
# rate** $\eta$ (`rate` in code):
#
# $$w' = w + \eta \, y \, x \quad \text{if } y \, (w \cdot x) \le 0, \qquad w' = w \quad \text{otherwise.}$$
#
# Because $y^2 = 1$, the row's new margin is
#
# $$y \, (w' \cdot x) = y \, (w \cdot x) + \eta \, \lVert x \rVert^2 .$$
#
# So the update always increases the margin of this row. That margin may still be negative, and the margins of
# other rows may decrease. The condition must be $\le$ and not $<$: training starts from $w = 0$, where every
# margin is zero, so with $<$ there would never be an update.


# %% exercise="margin_update" points=3 helpers=["predict", "margins"]
def margin_update(w: np.ndarray, x: np.ndarray, y: int, rate: float = 1.0) -> np.ndarray:
    """Apply the perceptron rule to one row.

    w:    (d + 1,) current weights.
    x:    (d + 1,) one row of the design matrix.
    y:    its label, -1 or +1.
    rate: the learning rate, >= 0.

    Returns the (d + 1,) weights afterwards: moved if the row's margin is <= 0, else equal to w.
    The caller's w stays as it was.
    """
    ### BEGIN SOLUTION
    return w + rate * y * x if y * (w @ x) <= 0 else w
    ### END SOLUTION


# %% check="margin_update"
@check("margin_update")
def _():
    w, x = np.array([3.0, -1.0, -1.0]), np.array([1.0, 4.0, 2.0])
    expect(margin_update(w, x, 1, rate=0.5), [3.5, 1, 0], "the result for a margin of -3, with rate=0.5,")
    expect(w, [3, -1, -1], "the caller's w, after the call,")
    expect(margin_update(w, x, -1), [3, -1, -1], "the result for a margin of 3")
    expect(margin_update(np.zeros(3), x, 1), [1, 4, 2], "the result for a margin of 0")


# %%
names = ("setosa", "versicolor")
X, y = figures.load_iris(*names, columns=figures.PETAL)
figures.animate(X, y, figures.follow(margin_update, add_intercept(X), y, most=20), predict, names)

# %% [markdown]
# **Figure 2.** The updates made by your `margin_update`, with the regions coloured by your `predict`. The
# circle marks the flower that caused the update. The axes include negative values, so that you can see the
# first boundaries, which are far from the data. Not every update is an improvement: an update that corrects
# one flower can put a whole species on the wrong side.
#
# ## 4. The perceptron
#
# Start from $w = 0$, and apply the rule to every row in the given order, with learning rate 1. For each row,
# use the weights as they are after the previous row. One pass over all the rows is an **epoch**. If a whole
# epoch makes no update, every margin is positive and the weights can no longer change. We then stop, and say
# that the algorithm has **converged**.
#
# On some data it never converges. The best-known example is **XOR**: the four corners of a square, where
# opposite corners have the same label and neighbouring corners have different labels. So we limit the number
# of epochs. If the last allowed epoch made an update, `converged` is `False`, even if that update made every
# margin positive.


# %% exercise="perceptron" points=4 helpers=["predict", "margins", "error_rate", "margin_update"]
def perceptron(Xh: np.ndarray, y: np.ndarray, max_epochs: int = 1000) -> tuple[np.ndarray, int, bool]:
    """Train from w = 0, with learning rate 1, visiting the rows in the order given.

    Xh:         (N, d + 1) design matrix.
    y:          (N,) labels, -1 or +1.
    max_epochs: the maximum number of epochs, >= 0.

    Returns (w, updates, converged):
        w:         the (d + 1,) weights at the end.
        updates:   how many updates were made in all.
        converged: whether one of the epochs that were run made no update.
    """
    ### BEGIN SOLUTION
    w, updates = np.zeros(Xh.shape[1]), 0
    for _ in range(max_epochs):
        before = updates
        for x, label in zip(Xh, y, strict=True):
            if label * (w @ x) <= 0:
                w, updates = margin_update(w, x, label), updates + 1
        if updates == before:
            return w, updates, True
    return w, updates, False
    ### END SOLUTION


# %% check="perceptron"
@check("perceptron")
def _():
    # Epoch 1: (0, 0) -> (1, 2) -> (0, 2). Epoch 2: the second row has margin 0, so (-1, 2). Epoch 3: no update.
    Xh, y = np.array([[1, 2], [1, 0]]), np.array([1, -1])
    w, updates, converged = perceptron(Xh, y)
    expect(w, [-1, 2], "w")
    expect(updates, 3, "updates")
    expect(converged, True, "converged")
    expect(perceptron(Xh, y, max_epochs=2)[2], False, "converged, after only two epochs,")
    # No line separates XOR.
    corners = np.array([[1, 0, 0], [1, 0, 1], [1, 1, 0], [1, 1, 1]])
    expect(perceptron(corners, np.array([-1, 1, 1, -1]), max_epochs=20)[2], False, "converged, on XOR,")


# %%
results = {}
for description, rows in [("File order", slice(None)), ("Reverse order", slice(None, None, -1))]:
    w, updates, converged = perceptron(add_intercept(X[rows]), y[rows])
    print(f"{description}: {updates} updates, converged: {converged}, w = {np.round(w, 1)}")
    results[f"{description}: {updates} updates"] = w
figures.boundaries(X, y, results, predict, names)

# %% [markdown]
# **Figure 3.** Your perceptron on the same flowers, in two orders. It makes 4 updates in the order of the
# file and 7 in the reverse order, and it ends with different boundaries. Both classify every flower
# correctly. The algorithm stops at the first line that separates the classes, so **its result depends on the
# order of the rows**. It does not look for the line that is farthest from both classes.
#
# ## 5. A bound on the number of updates
#
# The data are **linearly separable** if some vector $u$ gives every row a positive margin. Two numbers then
# describe how difficult the problem is:
#
# $$R = \max_i \lVert x_i \rVert, \qquad \gamma = \min_i \frac{y_i \, (u \cdot x_i)}{\lVert u \rVert}.$$
#
# $R$ is the largest norm of a row, and $\gamma$ is the smallest margin when $u$ is scaled to norm 1. Both
# norms are Euclidean and use all $d + 1$ entries, including the leading 1 and the intercept. Now consider $w$
# after $k$ updates from zero, with learning rate 1.
#
# - **The product $u \cdot w$ grows at least linearly.** Each update adds
#   $y_i \, (u \cdot x_i) \ge \gamma \lVert u \rVert$ to it, so $u \cdot w \ge k \gamma \lVert u \rVert$.
# - **The norm of $w$ grows slowly.** Each update adds $2 y_i \, (w \cdot x_i) + \lVert x_i \rVert^2$ to
#   $\lVert w \rVert^2$. The first term is at most 0, because otherwise there would be no update. So
#   $\lVert w \rVert^2 \le k R^2$.
#
# The Cauchy–Schwarz inequality, $u \cdot w \le \lVert u \rVert \, \lVert w \rVert$, connects the two results:
# $k \gamma \lVert u \rVert \le u \cdot w \le \lVert u \rVert \sqrt{k} \, R$. Therefore
#
# $$k \le \left( \frac{R}{\gamma} \right)^2 .$$
#
# The bound depends neither on the number of rows nor on their order. Every separating $u$ gives a valid
# bound, and the $u$ with the largest $\gamma$ gives the smallest one.


# %% exercise="update_bound" points=2 helpers=["margins"]
def update_bound(Xh: np.ndarray, y: np.ndarray, u: np.ndarray) -> float:
    """Bound the perceptron's updates on separable data.

    Xh: (N, d + 1) design matrix.
    y:  (N,) labels, -1 or +1.
    u:  (d + 1,) weights that give every row a positive margin. They may have any norm.

    Returns (R / gamma) ** 2, not rounded. R is the largest norm of a row of Xh, and gamma is
    the least margin under u, divided by the norm of all of u.
    """
    ### BEGIN SOLUTION
    radius = np.linalg.norm(Xh, axis=1).max()
    gamma = margins(Xh, y, u).min() / np.linalg.norm(u)
    return float((radius / gamma) ** 2)
    ### END SOLUTION


# %% check="update_bound"
@check("update_bound")
def _():
    # The largest norm of a row is 3. The margins are 14 and 4, and u has norm 5, so gamma is 0.8.
    Xh, y = np.array([[1, 2, 2], [1, 0, -1]]), np.array([1, -1])
    expect(update_bound(Xh, y, np.array([0, 3, 4])), 14.0625)
    expect(update_bound(Xh, y, np.array([0, 30, 40])), 14.0625, "the bound for u multiplied by 10")


# %%
X, y = figures.load_iris("setosa", "versicolor")
Xh = add_intercept(X)
w, updates, converged = perceptron(Xh, y)
print(f"With all four features: {updates} updates, w = {np.round(w, 1)}")
for description, u in [
    ("the perceptron's own result", np.array(w)),
    ("'setosa if the petal is under 2.45 cm long'", np.array([2.45, 0, 0, -1, 0])),
    ("a vector with a larger gamma", np.array([0.16, 0.31, 0.43, -1.04, -0.62])),
]:
    print(f"Bound from {description}: {update_bound(Xh, y, u):.0f}")

# %% [markdown]
# **Question 1 (2 points).** The three bounds above are very different, and all are much larger than the
# number of updates that were made. Explain why this is not a contradiction. Then suppose that every row of
# the data is listed twice. What happens to the bounds, and why?

# %% [markdown] question="reading_the_bound" points=2
# The theorem gives an upper limit, which must hold even for the worst order of the rows. Its proof assumes
# the smallest increase of $u \cdot w$ and the largest increase of $\lVert w \rVert$ at every update, so a
# real run usually needs fewer updates. Each separating $u$ gives its own valid bound. A $u$ whose boundary
# passes close to a flower has a small $\gamma$, and gives a large bound. Listing the rows twice changes
# neither the largest norm nor the smallest margin, so the bounds stay exactly the same. They depend on the
# geometry, and not on $N$.
#
# **Rubric**
#
# - 1 point: A bound is only an upper limit, and each separating $u$ gives its own.
# - 1 point: Listing the rows twice changes neither $R$ nor $\gamma$, so the bounds stay the same.

# %% [markdown]
# ## 6. When no line is perfect: Pocket
#
# When the classes overlap, some margin is always $\le 0$. The updates never end, and the weights at the
# moment when you stop may be very bad. The **Pocket** algorithm also makes perceptron updates, but it stores
# the best weights that it has seen so far. The stored weights are called the **pocket**.
#
# 1. Start with $w = 0$. Put it in the pocket, and record its error rate.
# 2. Find the rows whose margin under $w$ is $\le 0$. If there is none, stop.
# 3. Draw one of them at random, and update $w$ on it with learning rate 1.
# 4. If $w$ now has a lower error rate than the pocket, put it in the pocket. On a tie you may keep either.
# 5. Record the **pocket's** error rate. Go back to step 2, until `max_updates` updates have been made.
#
# The updates always continue from $w$, and not from the pocket. Step 2 is the only way to stop early. An
# error rate of 0 is not a reason to stop, because a row labelled $+1$ may still be on the boundary.
#
# For the random choices, make one generator at the start, such as `rng = np.random.default_rng(seed)`, and
# use `rng.choice(rows)`. You may use any generator, if the same seed always gives the same run and different
# seeds give different runs. Set the seed only once. If you set it at every step, the same choice is repeated,
# and the weights can enter a cycle.
#
# The bound of section 5 holds for any order of the rows, so on separable data Pocket reaches an error rate of
# 0 within $(R/\gamma)^2$ updates. On other data, the only guarantee is that the pocket's error rate never
# increases. In practice the result is good. One test labels 40 rows by a line and then changes 4 of the
# labels. After 200 updates, your error rate must be within 0.2 of the error rate of that line.


# %% exercise="pocket" points=5 helpers=["predict", "margins", "error_rate", "margin_update"]
def pocket(Xh: np.ndarray, y: np.ndarray, max_updates: int = 1000, seed: int = 0) -> tuple[np.ndarray, list]:
    """Run the Pocket algorithm, steps 1 to 5 above.

    Xh:          (N, d + 1) design matrix.
    y:           (N,) labels, -1 or +1.
    max_updates: the maximum number of updates, >= 0.
    seed:        seeds the random choice of rows.

    Returns (w_best, errors):
        w_best: the (d + 1,) weights in the pocket at the end.
        errors: the error rate of the zero vector, then the pocket's error rate after each update.
                After k updates it has k + 1 entries.
    """
    ### BEGIN SOLUTION
    rng = np.random.default_rng(seed)
    w = w_best = np.zeros(Xh.shape[1])
    errors = [error_rate(Xh, y, w)]
    for _ in range(max_updates):
        rows = np.flatnonzero(margins(Xh, y, w) <= 0)
        if len(rows) == 0:
            break
        row = rows[rng.integers(len(rows))]
        w = w + y[row] * Xh[row]
        error = error_rate(Xh, y, w)
        if error < errors[-1]:
            w_best = w
        errors.append(min(error, errors[-1]))
    return w_best, errors
    ### END SOLUTION


# %% check="pocket"
@check("pocket")
def _():
    # Either row gives a separating vector at once, so there is exactly one update.
    expect(pocket(np.array([[1, 2], [1, -2]]), np.array([1, -1]))[1], [0.5, 0], "errors, on two easy rows,")
    # The best line gets three of XOR's four corners right.
    Xh, y = np.array([[1, 0, 0], [1, 0, 1], [1, 1, 0], [1, 1, 1]]), np.array([-1, 1, 1, -1])
    w_best, errors = pocket(Xh, y, max_updates=200)
    expect(len(errors), 201, "the length of errors, after 200 updates on XOR,")
    expect(np.max(np.diff(errors)), 0, "the largest rise in errors")
    expect(errors[-1], 0.25, "the last entry of errors")
    expect(error_rate(Xh, y, np.array(w_best)), 0.25, "the error rate of w_best")


# %%
X, y = figures.load_iris("versicolor", "virginica")
order = np.random.default_rng(0).permutation(len(y))
Xh, y = add_intercept(X[order]), y[order]
current = [error_rate(Xh, y, w) for _, w in figures.follow(margin_update, Xh, y, most=500)]
w_best, errors = pocket(Xh, y, max_updates=500)
print(
    f"Perceptron, over its last 100 updates: from {min(current[-100:]):.0%} to {max(current[-100:]):.0%} wrong"
)
print(f"Pocket, at the end: {errors[-1]:.0%} wrong, with w = {np.round(w_best, 1)}")
figures.error_curves(current, errors)

# %% [markdown]
# **Figure 4.** *Versicolor* against *virginica*, on all four features. The perceptron often reaches good
# weights and then leaves them again, so its result depends on when you stop it. Your Pocket makes its own
# random choice of rows, and its error rate never increases.
#
# **Question 2 (2 points).** A classmate says: "Pocket's error rate never increases, so more updates always
# give a classifier that is at least as good on new flowers." What exactly does Pocket guarantee, and what
# more does your classmate claim? How would you test the claim?

# %% [markdown] question="what_pocket_promises" points=2
# Pocket guarantees only that the error rate on the *training* rows never increases. It keeps the best vector
# that it has visited, which may not be the best possible vector. The claim is about flowers that it has not
# seen. A vector that classifies one more training flower correctly may only fit the noise in this sample, and
# can be worse on new flowers. To test the claim, hold some flowers out of the training, and measure the
# pocket's error rate on them after each update. Repeat this with several splits and seeds.
#
# **Rubric**
#
# - 1 point: Pocket's guarantee is only about the error rate on the training rows.
# - 1 point: The claim can be tested on rows that were held out of the training.

# %% [markdown]
# ## What you found
#
# A classifier can learn from its errors alone. A few updates separate *setosa* from *versicolor*, and the
# geometry of the data gives a bound on their number. Where the species overlap, Pocket classifies almost all
# of the 100 flowers correctly. Neither algorithm guarantees the *best* line, and neither says how certain a
# prediction is. For that we need a loss function with a useful gradient. The next lessons, on least squares
# and logistic regression, introduce two such functions.
#
# Before you hand in, restart the kernel and run all cells.
