# %% [markdown]
# # The perceptron and Pocket
#
# **Can a machine learn to tell two species of iris apart from nothing but its own mistakes?** You have a
# ruler, a hundred labelled flowers and one rule: when you get a flower wrong, nudge a line towards getting it
# right. In this notebook you will find out when that is enough, how many mistakes it can take, and what to do
# when no line is perfect.
#
# By the end you will be able to
#
# - write a linear classifier as one matrix product, and read its margins;
# - train it with the perceptron rule, and bound the number of updates before you run it;
# - explain why the rule never settles on overlapping classes, and repair it with Pocket.
#
# **Time:** about two hours. **Points:** 20 for eight functions, and 4 for two written answers.
#
# **How to work.** Run the cells in order. In each exercise, replace `raise NotImplementedError()` with your
# code, then run the check below it. The checks are worked examples; your grade comes from hidden tests of what
# the text and the docstring state, on other inputs. These rules hold for every function:
#
# - Use NumPy and the standard library. SciPy, scikit-learn and statsmodels are off limits.
# - Vectors and matrices arrive as NumPy arrays, of ints or floats. Never change them: `w += step` writes into
#   the caller's array, while `w = w + step` makes a new one.
# - The same arguments must give the same result. You may return a list in place of an array, but an `(n, 1)`
#   column is not a vector of shape `(n,)`. Do not round results, and compare with 0 without a tolerance.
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

figures.all_species()

# %% [markdown]
# **Figure 1.** The petals of 150 irises. A straight line can cut *setosa* off from the rest with room to
# spare, while *versicolor* and *virginica* overlap. We start with the easy pair and end with the hard one.
# The origin of the data is in `data/README.md`.
#
# ## 1. A line as a vector of weights
#
# Describe a flower by $d$ measurements $x_1, \dots, x_d$. A linear classifier weighs them into a **score**,
#
# $$s = w_0 + w_1 x_1 + \dots + w_d x_d,$$
#
# and answers with its sign. The points of score zero form the **boundary**: a line when $d = 2$, a
# hyperplane in general. The weights $w_1, \dots, w_d$ turn the boundary, and the **intercept** $w_0$ slides
# it. Without $w_0$ it would be pinned to the origin.
#
# Treating $w_0$ as a special case would clutter every formula, so we give each flower a feature $x_0 = 1$.
# The score is then a plain dot product $w \cdot x$. Stack the $N$ extended rows into the **design matrix**
# `Xh`, of shape $(N, d+1)$, and all $N$ scores are `Xh @ w`.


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
# The two classes are called $+1$ and $-1$. A point exactly on the boundary needs an answer too, and in this
# course it gets $+1$:
#
# $$h(x) = \begin{cases} +1 & \text{if } w \cdot x \ge 0, \\ -1 & \text{if } w \cdot x < 0. \end{cases}$$
#
# That is not quite `np.sign`, which returns 0 at 0. Only the sign of the score matters, so multiplying $w$ by
# any $c > 0$, however small, changes no prediction: a boundary has many weight vectors.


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
# With labels $\pm 1$, one product says both whether a row is right and by how much. The **margin** of row $i$ is
#
# $$m_i = y_i \, (w \cdot x_i).$$
#
# It is positive when the score has the label's sign, negative when it has the other, and zero on the boundary.
# Dividing it by the length of $(w_1, \dots, w_d)$ would give a signed distance to the boundary; here we leave
# it undivided.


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
# The **error rate** is the fraction of rows whose prediction differs from the label:
#
# $$E(w) = \frac{1}{N} \, \#\{\, i : h(x_i) \ne y_i \,\}.$$
#
# It is tempting to count margins instead, but a margin of zero does not settle the matter. A row on the
# boundary is predicted $+1$, so it is right if its label is $+1$ and wrong if it is $-1$.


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
# The error rate is a staircase in $w$: flat almost everywhere, so it has no slope to follow. The margin does
# have one. As a function of $w$ it rises fastest along $y x$, and so, when a row's margin is not positive, the
# perceptron steps that way with a **rate** $\eta$:
#
# $$w' = w + \eta \, y \, x \quad \text{if } y \, (w \cdot x) \le 0, \qquad w' = w \quad \text{otherwise.}$$
#
# Because $y^2 = 1$, the row's new margin is
#
# $$y \, (w' \cdot x) = y \, (w \cdot x) + \eta \, \lVert x \rVert^2 .$$
#
# So the step always helps this row, though perhaps not enough, and it may hurt others. Note the $\le$.
# Training starts from $w = 0$, where every margin is zero; with a strict $<$ it would never move.


# %% exercise="margin_update" points=3 helpers=["predict", "margins"]
def margin_update(w: np.ndarray, x: np.ndarray, y: int, rate: float = 1.0) -> np.ndarray:
    """Show the perceptron one row.

    w:    (d + 1,) current weights.
    x:    (d + 1,) one row of the design matrix.
    y:    its label, -1 or +1.
    rate: the size of the step, >= 0.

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
    expect(margin_update(w, x, 1, rate=0.5), [3.5, 1, 0], "the result for a margin of -3, at rate 0.5,")
    expect(w, [3, -1, -1], "the caller's w, after the call,")
    expect(margin_update(w, x, -1), [3, -1, -1], "the result for a margin of 3")
    expect(margin_update(np.zeros(3), x, 1), [1, 4, 2], "the result for a margin of 0")


# %%
names = ("setosa", "versicolor")
X, y = figures.load_iris(*names, columns=figures.PETAL)
figures.animate(X, y, figures.follow(margin_update, add_intercept(X), y, most=20), predict, names)

# %% [markdown]
# **Figure 2.** Your `margin_update` at work, with the regions coloured by your `predict`. The ring marks the
# flower that caused the update. Notice that progress is not steady: a step that mends one flower can put a
# whole species on the wrong side.
#
# ## 4. The perceptron
#
# Start from $w = 0$ and show the rule every row, in the order given, with rate 1. Each row meets the weights
# that the row before it left. One such pass is an **epoch**. If a whole epoch makes no update, every margin is
# positive and nothing will ever change again, so we stop and report convergence.
#
# Some data can never get there. The classic case is **XOR**: the four corners of a square, with each
# diagonal in a class of its own. So the number of epochs is limited.
# Report only what was observed: if the last
# epoch allowed made an update, `converged` is `False`, even when that update happened to finish the job.


# %% exercise="perceptron" points=4 helpers=["predict", "margins", "error_rate", "margin_update"]
def perceptron(Xh: np.ndarray, y: np.ndarray, max_epochs: int = 1000) -> tuple[np.ndarray, int, bool]:
    """Train from w = 0, with rate 1, visiting the rows in the order given.

    Xh:         (N, d + 1) design matrix.
    y:          (N,) labels, -1 or +1.
    max_epochs: the most passes over the rows, >= 0.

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
    # Epoch 1: (0, 0) -> (1, 2) -> (0, 2). Epoch 2: the second row has margin 0, so (-1, 2). Epoch 3 is clean.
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
w, updates, converged = perceptron(add_intercept(X), y)
print(f"{updates} updates, converged: {converged}, w = {np.round(w, 1)}")
figures.boundary(X, y, w, predict, names)

# %% [markdown]
# **Figure 3.** Where your perceptron stops. Every flower is on its own side, but many other lines would do as
# well. The rule stops at the first one that works: nothing in it asks for the line with the most room.
#
# ## 5. How many mistakes can it take?
#
# Suppose that some vector $u$ gives every row a positive margin; the data are then **separable**. Two numbers
# describe how hard the problem is:
#
# $$R = \max_i \lVert x_i \rVert, \qquad \gamma = \min_i \frac{y_i \, (u \cdot x_i)}{\lVert u \rVert}.$$
#
# $R$ is the size of the data and $\gamma$ the room that $u$ leaves. Both norms are Euclidean and run over
# all $d + 1$ entries, the leading 1 and the intercept included. Now follow $w$ through $k$ updates from zero.
#
# - **It gains on $u$ steadily.** An update adds $y_i \, (u \cdot x_i) \ge \gamma \lVert u \rVert$ to
#   $u \cdot w$, so $u \cdot w \ge k \gamma \lVert u \rVert$.
# - **It grows slowly.** An update adds $2 y_i \, (w \cdot x_i) + \lVert x_i \rVert^2$ to $\lVert w \rVert^2$.
#   The first term is at most 0, or there would be no update, so $\lVert w \rVert^2 \le k R^2$.
#
# The Cauchy–Schwarz inequality joins the two:
# $k \gamma \lVert u \rVert \le u \cdot w \le \lVert u \rVert \sqrt{k} \, R$. Therefore
#
# $$k \le \left( \frac{R}{\gamma} \right)^2 .$$
#
# The number of rows does not appear, nor does their order. Every separating $u$ gives a true bound, and the
# one that leaves the most room gives the tightest.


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
    # The longest row has norm 3. The margins are 14 and 4, and u has norm 5, so gamma is 0.8.
    Xh, y = np.array([[1, 2, 2], [1, 0, -1]]), np.array([1, -1])
    expect(update_bound(Xh, y, np.array([0, 3, 4])), 14.0625)
    expect(update_bound(Xh, y, np.array([0, 30, 40])), 14.0625, "the bound for a vector ten times as long")


# %%
X, y = figures.load_iris("setosa", "versicolor")
Xh = add_intercept(X)
w, updates, converged = perceptron(Xh, y)
print(f"With all four measurements: {updates} updates, w = {np.round(w, 1)}")
for description, u in [
    ("the perceptron's own result", np.array(w)),
    ("'setosa if the petal is under 2.45 cm long'", np.array([2.45, 0, 0, -1, 0])),
    ("a vector that leaves more room", np.array([0.16, 0.31, 0.43, -1.04, -0.62])),
]:
    print(f"Bound from {description}: {update_bound(Xh, y, u):,.0f}")

# %% [markdown]
# **Question 1 (2 points).** The three bounds above differ widely, and all are far above the number of updates
# that were made. Explain why this contradicts nothing. Then suppose that every row of the data is listed
# twice: what happens to the bounds, and why?

# %% [markdown] question="reading_the_bound" points=2
# The theorem gives an upper limit that must hold for the worst order of the rows, and its proof assumes the
# least progress and the most growth at every update; a real run is usually luckier. It holds for every
# separating $u$, so each one gives its own true bound, and a $u$ that passes close to a flower has a small
# $\gamma$ and gives a weak one. Listing rows twice changes neither the largest norm nor the least margin, so the
# bounds stay exactly the same: they depend on the geometry, not on $N$.
#
# *Marking: 1 point for "an upper limit, one for each $u$"; 1 point for "unchanged, as $R$ and $\gamma$ are".*

# %% [markdown]
# ## 6. When no line is perfect: Pocket
#
# On overlapping classes some margin is always $\le 0$, so the updates never end, and the weights at the moment
# you stop may be dreadful. **Pocket** lets the perceptron wander, but keeps the best weights seen so far "in
# its pocket":
#
# 1. Start with $w = 0$. Put it in the pocket, and record its error rate.
# 2. Find the rows whose margin under $w$ is $\le 0$. If there is none, stop.
# 3. Draw one of them at random, and update $w$ on it with rate 1.
# 4. If $w$ now has a lower error rate than the pocket, put it in the pocket. On a tie you may keep either.
# 5. Record the **pocket's** error rate. Go back to step 2, until `max_updates` updates have been made.
#
# The walk always goes on from $w$, not from the pocket. Step 2 is the only early exit: an error rate of 0 is
# not one, as a row labelled $+1$ may still sit on the boundary. For the draws, make one generator at the start,
# such as `rng = np.random.default_rng(seed)`, and use `rng.choice(rows)`. Any generator will do, as long as one
# seed always gives the same run and other seeds give other runs. Seed it only once: seeding at every step
# repeats the same draw, and the walk can go round in a circle.
#
# The bound of section 5 holds in any order, so on separable data Pocket reaches an error of 0 within
# $(R/\gamma)^2$ updates. On noisy data it promises only that its record never rises, but it does well in
# practice: on 40 rows labelled by a line, with 4 labels then flipped, 200 updates must bring yours within 0.2 of
# that line's error rate.


# %% exercise="pocket" points=5 helpers=["predict", "margins", "error_rate", "margin_update"]
def pocket(Xh: np.ndarray, y: np.ndarray, max_updates: int = 1000, seed: int = 0) -> tuple[np.ndarray, list]:
    """Run the Pocket algorithm, steps 1 to 5 above.

    Xh:          (N, d + 1) design matrix.
    y:           (N,) labels, -1 or +1.
    max_updates: the most updates to make, >= 0.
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
# **Figure 4.** *Versicolor* against *virginica*, on all four measurements. The perceptron keeps passing through
# good weights and leaving them again, so its result depends on when you stop it. Your Pocket, on a random walk
# of its own, never gets worse.
#
# **Question 2 (2 points).** A classmate says: "Pocket's error never rises, so more updates always give a
# classifier that is at least as good on new flowers." What exactly does Pocket guarantee, and what does the
# claim add to that? How would you test the claim?

# %% [markdown] question="what_pocket_promises" points=2
# Pocket guarantees only that the error rate on the *training* rows never rises: it keeps the best vector that
# it has visited, which need not be the best there is. The claim is about flowers that it has not seen. A vector
# chosen for getting one more training flower right may be fitting an accident of this sample, and can do worse
# on new ones. To test it, set some flowers aside before training, and measure the pocket's error on those as
# the updates go on, over several splits and seeds.
#
# *Marking: 1 point for "training error only"; 1 point for a test on rows that were held out.*

# %% [markdown]
# ## What you found
#
# Mistakes alone are enough to learn from. A handful of updates separates *setosa* from *versicolor*, and the
# geometry bounds that number in advance. Where the species overlap, the same rule with a memory gets all but a
# few flowers in a hundred right. What it cannot give is the *best* line, or any sense of how sure it is. For
# those we need a loss with a slope, which is where least squares and logistic regression come in.
#
# Before you hand in, restart the kernel and run all cells.
