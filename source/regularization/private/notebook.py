# %% [markdown]
# # Ridge and the lasso
#
# **Can a model predict better if it fits its training data worse?** A clinic has observed 100 patients with
# diabetes for a year. It has 64 candidate features to predict how far the disease progresses. Least squares
# fits these patients closely, but its predictions for other patients are useless. In this lesson you will
# solve this problem by adding a penalty on the weights.
#
# By the end you will be able to
#
# - solve ridge regression in closed form, and say what it does to correlated features;
# - fit the lasso by coordinate descent, and explain why some of its weights are exactly zero;
# - read a regularisation path, and choose the penalty strength by cross-validation.
#
# **Time:** about three hours. **Points:** {{points}}
#
# **How to work.** Run the cells in order. In each exercise, replace `raise NotImplementedError()` with your
# code, then run the check below it. The checks are worked examples. Your grade comes from hidden tests, which
# use other inputs and require only what the text and the docstring state. These rules hold for every
# function:
#
# - Use NumPy and the standard library. SciPy, scikit-learn and statsmodels are not allowed.
# - Arguments may hold ints or floats. Never change them: `r -= step` after `r = y` writes into the caller's
#   array, while `r = r - step` makes a new one.
# - The same arguments must give the same result. You may return a list instead of an array, but an `(n, 1)`
#   column is not a vector of shape `(n,)`. Do not round your results.
# - Unless an exercise says otherwise, a result must be correct to about ten digits. So do not add a small
#   constant "for safety", as in `a / (b + 1e-8)`. With such a constant, you lose a fifth of the points if
#   five digits are still correct, and more if they are not.
# - Compute the result only from the arguments. The lesson's data and other variables do not exist during
#   grading.
# - You may call your earlier functions and add your own helper functions.

# %% given=true off_limits=["scipy", "sklearn", "statsmodels"]
import numpy as np

# %% words=["Standardised"]
import figures
from autograder.testing.visible import check, expect

study = figures.small_study()
w_plain = np.linalg.lstsq(study.Xh, study.y, rcond=None)[0]
print(f"Largest weight per standard deviation: {np.abs(w_plain * study.Xh.std(axis=0)).max():.0f}")
figures.predictions(
    {
        "Fitted to all 100": (study.Xh @ w_plain, study.y),
        "Fitted to the other 99": (figures.leave_one_out(study.Xh, study.y), study.y),
    }
)

# %% [markdown]
# **Figure 1.** Least squares on 64 features: ten basic features (age, sex, body mass index, blood pressure
# and the blood values `s1` to `s6`), with their squares and products. On the left, the model predicts the
# patients that it was fitted to, and the points are near the diagonal. On the right, each patient is
# predicted by a fit to the other 99. These predictions are much worse. Some are negative, and one is far
# below the range that is shown. We keep 342 more patients as a test set for section 6. The origin of the data
# is in `data/README.md`.
#
# ## 1. Overfitting and regularisation
#
# When two features are almost equal, a very large positive weight on one and a very large negative weight on
# the other almost cancel. Nothing in least squares prevents such weights, so it uses them to fit the noise in
# the training set. For a new patient, the two terms no longer cancel. The model has a small bias but a very
# large variance. This is **overfitting**.
#
# Stepwise selection reduces the variance by excluding features. **Regularisation** offers all the features to
# the fit, but adds a **penalty** on the size of the weights, with a **penalty strength** $\lambda \ge 0$
# (`lam` in code). The sum that we minimise is the **objective**:
#
# $$\text{minimise} \quad \underbrace{\sum_{i=1}^{N} (y_i - w \cdot x_i)^2}_{\text{RSS}} \; + \; \lambda \cdot \text{size}(w_1, \dots, w_d).$$
#
# Three conventions hold throughout.
#
# - The RSS is a **sum** over the rows. There is no $1/N$ and no $1/2$, though other texts and libraries have them.
# - The first column of `Xh` is ones, and **the intercept $w_0$ is not penalised**. If it were, the fit would
#   depend on where the scale of $y$ has its zero.
# - The size of a weight depends on the unit of its feature. In millimetres instead of metres, the same effect
#   needs a much smaller weight, and has a much smaller penalty. So we standardise the features before we fit.
#   The caller does that: **your functions penalise the weights of the columns as they are given**, whatever
#   their means and scales are.
#
# ## 2. Ridge regression
#
# **Ridge regression** measures the size of the weights by the sum of their squares. Write $X$ for `Xh`, and
# let $D$ be the $(d + 1) \times (d + 1)$ identity matrix with its first entry set to 0. The objective is
#
# $$\lVert y - Xw \rVert^2 + \lambda \sum_{j=1}^{d} w_j^2 = \lVert y - Xw \rVert^2 + \lambda \, w^\top D w .$$
#
# Its gradient, $-2 X^\top (y - Xw) + 2 \lambda D w$, is zero when
#
# $$(X^\top X + \lambda D) \, w = X^\top y .$$
#
# At $\lambda = 0$ these are the normal equations. For $\lambda > 0$ the matrix is never singular, even with
# repeated columns or more features than rows: $v^\top (X^\top X + \lambda D) v = \lVert Xv \rVert^2 + \lambda \sum_{j \ge 1} v_j^2$
# is zero only if $v_1, \dots, v_d$ are, and then the column of ones forces $v_0 = 0$. As $\lambda$ grows, the norm
# of $(w_1, \dots, w_d)$ shrinks, and adding a constant to $y$ moves only the intercept.
#
# Solve the system; **`np.linalg.inv` is not allowed** in `ridge`, nor in a helper that it calls. The tests ask for
# about six digits, on systems for which `np.linalg.solve` gives more.


# %% exercise="ridge" points=4 bans=["numpy.linalg.inv"]
def ridge(Xh: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    """Fit ridge regression, without np.linalg.inv.

    Xh:  (N, d + 1) design matrix, with d >= 1. d may exceed N when lam > 0.
    y:   (N,) targets.
    lam: the penalty strength, >= 0. When it is 0, Xh has full column rank.

    Returns the (d + 1,) weights that minimise RSS + lam * sum(w[1:] ** 2).
    """
    ### BEGIN SOLUTION
    D = np.eye(Xh.shape[1])
    D[0, 0] = 0
    return np.linalg.solve(Xh.T @ Xh + lam * D, Xh.T @ y)
    ### END SOLUTION


# %% check="ridge"
@check("ridge")
def _():
    # The points lie on y = 1 + 3x. At lam = 4 the system is [[3, 3], [3, 5 + 4]] w = [12, 18].
    Xh, y = np.array([[1, 0], [1, 1], [1, 2]]), np.array([1, 4, 7])
    expect(ridge(Xh, y, 0), [1, 3], "the result at lam = 0")
    expect(ridge(Xh, y, 4), [3, 1], "the result at lam = 4")
    expect(ridge(Xh, y + 100, 0.5), [101.6, 2.4], "the result for y + 100, at lam = 0.5,")


# %%
X, y = figures.load_diabetes()
Xh = figures.design(X)
lams = np.geomspace(0.01, 1e5, 80)
print(f"Correlation of s1 and s2: {np.corrcoef(X[:, 4], X[:, 5])[0, 1]:.2f}")
figures.path(lams, [ridge(Xh, y, lam) for lam in lams], "Ridge")

# %% [markdown]
# **Figure 2.** The weights from your `ridge` as functions of $\lambda$. To show the effect of the penalty
# clearly, this figure uses only the ten basic features, standardised, on all 442 patients. On the left, the
# strongly correlated features `s1` and `s2` have large weights with opposite signs, and a small penalty is
# enough to reduce both. All the curves approach zero, but none stays at exactly zero. Only the norm of the
# weights must decrease. The weight of `s3` changes its sign and then grows in size for a while, as it
# replaces `s1` and `s2`.
#
# ## 3. The lasso
#
# Subset selection is also a form of regularisation. It measures size by the number of weights that are not
# zero, which is called the **L0 penalty**:
#
# $$\text{minimise} \quad \text{RSS} + \lambda \cdot \#\{\, j \ge 1 : w_j \ne 0 \,\} .$$
#
# The size of a selected weight does not affect this penalty. So the solution is the least-squares fit on some
# subset of the features, and finding it is the best-subset search of the previous lesson. (If the noise has a
# known variance $\sigma^2$, then AIC corresponds to $\lambda = 2 \sigma^2$.) This objective is not convex,
# and there are $2^d$ subsets to compare.
#
# The **lasso** replaces the count by the sum of the absolute values, the **L1 penalty**. Its objective is
# convex, so it can be minimised efficiently, and it still sets some weights to exactly zero:
#
# $$\text{minimise} \quad \text{RSS} + \lambda \sum_{j=1}^{d} |w_j| .$$
#
# The reason is the shape of the penalty near zero. The derivative of $w_j^2$ is zero at zero, so ridge hardly
# penalises a small weight. The derivative of $|w_j|$ is $\pm 1$ however small the weight is. To see the
# effect, consider a problem with a single unknown $u$ and a given number $v$:
#
# $$\text{minimise} \quad (u - v)^2 + 2t \, |u|, \qquad t \ge 0 .$$
#
# For $u > 0$ the derivative is $2(u - v) + 2t$. It is zero at $u = v - t$, which is positive only if $v > t$.
# In the same way, for $u < 0$ the derivative is zero at $u = v + t$, which is negative only if $v < -t$. In
# all other cases the minimum is at $u = 0$. The solution is the **soft-thresholding** function
#
# $$S(v, t) = \begin{cases} v - t & \text{if } v > t, \\ 0 & \text{if } |v| \le t, \\ v + t & \text{if } v < -t. \end{cases}$$


# %% exercise="soft_threshold" points=2
def soft_threshold(v: np.ndarray, t: float) -> np.ndarray:
    """Move each entry towards zero by t, and no further.

    v: an array of any shape, or a single number.
    t: a number, >= 0.

    Returns S(v, t) in the shape of v. Where |v| <= t it is exactly 0.
    """
    ### BEGIN SOLUTION
    return np.sign(v) * np.maximum(np.abs(v) - t, 0)
    ### END SOLUTION


# %% check="soft_threshold"
@check("soft_threshold")
def _():
    expect(soft_threshold(np.array([[3, -3], [1, 0]]), 1.5), [[1.5, -1.5], [0, 0]])
    expect(soft_threshold(-2.5, 1), -1.5, "the result for the single number -2.5, with t = 1,")


# %%
figures.shrinkage(soft_threshold, ridge, lam=2)

# %% [markdown]
# **Figure 3.** The effect of each penalty on the weight of a single centred feature of norm 1. Ridge keeps a
# fixed *fraction* of the least-squares weight. The L0 penalty either keeps all of it or sets it to zero. The
# lasso subtracts a fixed *amount*. So it sets small weights to exactly zero, as the L0 penalty does, but it
# is continuous, as ridge is.
#
# The same reasoning tells us when a whole vector $w$ is optimal. Let $r = y - Xw$ be the residual, and let
# $c_j$ be column $j$ of `Xh`. The derivative of the RSS with respect to $w_j$ is $-2 \, c_j \cdot r$. For a
# weight that is not zero, this must cancel the derivative of the penalty, $\lambda \operatorname{sign}(w_j)$.
# A weight stays at zero if moving it would reduce the RSS no faster than it would increase the penalty. The
# objective is convex, so $w$ is a minimum exactly when
#
# $$\sum_i r_i = 0, \qquad 2 \, c_j \cdot r = \lambda \operatorname{sign}(w_j) \;\text{ if } w_j \ne 0, \qquad |2 \, c_j \cdot r| \le \lambda \;\text{ if } w_j = 0 \qquad (j \ge 1).$$
#
# These are the **KKT conditions** (named after Karush, Kuhn and Tucker). They also tell us how large
# $\lambda$ must be to exclude every feature. If $w_1 = \dots = w_d = 0$, the first condition makes $w_0$
# equal to the mean $\bar y$. The last condition then holds for all $j$ when $\lambda$ is at least
#
# $$\lambda_{\max} = \max_{j \ge 1} \, | 2 \, c_j \cdot (y - \bar y) | .$$


# %% exercise="lambda_max" points=2
def lambda_max(Xh: np.ndarray, y: np.ndarray) -> float:
    """Find the penalty strength that excludes every feature.

    Xh: (N, d + 1) design matrix, with d >= 1. Its features may have any mean and scale.
    y:  (N,) targets.

    Returns the least lam at which the lasso sets all of w[1:] to zero.
    """
    ### BEGIN SOLUTION
    return float(2 * np.abs(Xh[:, 1:].T @ (y - np.mean(y))).max())
    ### END SOLUTION


# %% check="lambda_max"
@check("lambda_max")
def _():
    # y minus its mean is (-3, 0, 3), so 2 c . (y - mean) is 12 and -18 for the two features.
    expect(lambda_max(np.array([[1, 0, 4], [1, 1, 0], [1, 2, 1]]), np.array([1, 4, 7])), 18)


# %% [markdown]
# ## 4. Coordinate descent
#
# There is no formula for the whole solution of the lasso, but there is one for a single weight. Fix all the
# weights except $w_j$, and call its new value $u$. Without feature $j$, the residual would be $r + c_j w_j$.
# Define
#
# $$\rho_j = c_j \cdot (r + c_j w_j), \qquad z_j = c_j \cdot c_j .$$
#
# With the new value, the residual is $(r + c_j w_j) - c_j u$. Expand its squared norm, and omit the terms
# that do not depend on $u$. The objective becomes $z_j u^2 - 2 \rho_j u + \lambda |u|$. Now divide by $z_j$,
# and add the constant $(\rho_j / z_j)^2$ to complete the square. Neither operation changes the best $u$, and
# the result is
#
# $$\left( u - \frac{\rho_j}{z_j} \right)^2 + 2 \cdot \frac{\lambda}{2 z_j} \, |u| .$$
#
# This is the problem of section 3, with $v = \rho_j / z_j$ and $t = \lambda / (2 z_j)$. Multiplying both
# arguments of $S$ by $z_j$ multiplies its result by $z_j$, so the best value is
#
# $$w_j \leftarrow S\!\left( \frac{\rho_j}{z_j}, \, \frac{\lambda}{2 z_j} \right) = \frac{S(\rho_j, \, \lambda / 2)}{z_j} .$$
#
# The intercept is not penalised, so its best value is $w_0 + \bar r$, where $\bar r$ is the mean residual.
# **Coordinate descent** repeats these updates:
#
# 1. Start from $w = 0$.
# 2. Make a **sweep**: set each weight in turn to its best value, using the residual after the previous
#    update. If $z_j = 0$, the column is all zeros, and its weight stays 0. A very small $z_j$ only means that
#    the column has small numbers, so treat that column like any other.
# 3. Stop if this sweep changed no weight by more than `tol` in absolute value, or if it was sweep number
#    `max_iter`. Otherwise go back to step 2. (Do not use `np.allclose` for this test, because it adds a
#    relative tolerance.)
#
# Two changes make it faster. First, update the residual instead of computing it again: when $w_j$ changes by
# $\delta$, the residual changes by $-\delta c_j$. Second, a column with a large mean is almost parallel to
# the column of ones, and then many sweeps are needed. To avoid this, you may centre the features and $y$ by
# subtracting their means. Then sweep over $w_1, \dots, w_d$ only, and finally set
# $w_0 = \bar y - \sum_j \bar c_j w_j$. After centring, a constant column also has $z_j = 0$. Centring does
# not change the minimiser, but rescaling the columns would.
#
# Both versions can get all the points. The tests check the KKT conditions, to within $\lambda / 1000$ or as
# closely as `tol` implies, on data where the version without centring meets `tol`. A weight that should be
# zero must be exactly `0`.


# %% exercise="lasso" points=6 helpers=["soft_threshold", "lambda_max"]
def lasso(Xh: np.ndarray, y: np.ndarray, lam: float, max_iter: int = 10000, tol: float = 1e-8) -> np.ndarray:
    """Fit the lasso by coordinate descent.

    Xh:       (N, d + 1) design matrix, with d >= 1. Its features may have any mean and scale, may repeat,
              may be constant, and may outnumber the rows. A column of zeros gets the weight 0.
    y:        (N,) targets.
    lam:      the penalty strength, >= 0.
    max_iter: the maximum number of sweeps, >= 1.
    tol:      stop after a sweep that moves no weight by more than this, >= 0.

    Returns the (d + 1,) weights that minimise RSS + lam * sum(abs(w[1:])),
    or the weights after max_iter sweeps.
    """
    ### BEGIN SOLUTION
    means = Xh[:, 1:].mean(axis=0)
    columns = (Xh[:, 1:] - means).T
    z = (columns**2).sum(axis=1)
    w, r = np.zeros(len(columns)), y - np.mean(y)
    for _ in range(max_iter):
        moved = 0.0
        for j, column in enumerate(columns):
            if z[j] > 0:
                best = soft_threshold(column @ r + z[j] * w[j], lam / 2) / z[j]
                r -= (best - w[j]) * column
                moved, w[j] = max(moved, abs(best - w[j])), best
        if moved <= tol:
            break
    return np.append(np.mean(y) - means @ w, w)
    ### END SOLUTION


# %% check="lasso"
@check("lasso")
def _():
    # Centred, the feature has rho = 6 and z = 2. At lam = 4 its weight is (6 - 2) / 2.
    Xh, y = np.array([[1, 0], [1, 1], [1, 2]]), np.array([1, 4, 7])
    expect(lasso(Xh, y, 4), [2, 2], "the result at lam = 4")
    expect(lasso(Xh, y, 13), [4, 0], "the result above lambda_max")
    expect(y, [1, 4, 7], "the caller's y, after the calls,")
    # At these weights the residual is (-1, -1, 1, 1), and 2 c . r is 4, 0 and 4 for the features.
    Xh, y = np.array([[1, 0, 0, 0], [1, 1, 0, 0], [1, 1, 0, 1], [1, 2, 0, 1]]), np.array([0, 2, 7, 9])
    expect(lasso(Xh, y, 4), [1, 2, 0, 3], "the result for two correlated features and a column of zeros")


# %% [markdown]
# ## 5. The regularisation path
#
# We do not know the best $\lambda$ in advance, so we fit a range of values. They start at $\lambda_{\max}$
# and decrease in equal steps on a logarithmic scale. The weights as a function of $\lambda$ are the
# **regularisation path**. Libraries start each fit from the result of the previous one, which needs fewer
# sweeps. You may do the same, but it is enough to call your `lasso` for each value.


# %% exercise="lasso_path" points=2 helpers=["soft_threshold", "lambda_max", "lasso"]
def lasso_path(Xh: np.ndarray, y: np.ndarray, lams: np.ndarray) -> np.ndarray:
    """Fit the lasso for several penalty strengths.

    Xh, y: as for `lasso`.
    lams:  a list or an array of K >= 1 penalty strengths, each >= 0, in any order. A value may be repeated.

    Returns a (K, d + 1) array. Row k holds the weights for lams[k], intercept first,
    as accurate as `lasso` gives them by default.
    """
    ### BEGIN SOLUTION
    return np.array([lasso(Xh, y, lam) for lam in lams])
    ### END SOLUTION


# %% check="lasso_path"
@check("lasso_path")
def _():
    Xh, y = np.array([[1, 0], [1, 1], [1, 2]]), np.array([1, 4, 7])
    expect(lasso_path(Xh, y, [4, 13, 2]), [[2, 2], [4, 0], [1.5, 2.5]])


# %%
X, y = figures.load_diabetes()
Xh = figures.design(X)
top = lambda_max(Xh, y)
lams = np.geomspace(top, top / 1500, 120)
weights = lasso_path(Xh, y, lams)
print(f"lambda_max = {top:.2f}")
print("Order of entry:", ", ".join(figures.entry_order(lams, weights)))
figures.path(lams, weights, "Lasso")

# %% [markdown]
# **Figure 4.** Your `lasso_path` on the data of Figure 2. Read it from right to left. As $\lambda$ decreases,
# the features enter the model one at a time. Before a feature enters, its weight is exactly zero. Unlike
# forward selection, the lasso can also remove a feature: near the left edge, the weight of `s3` becomes zero,
# and then returns with the opposite sign.
#
# Does the order depend on the units? The next cell fits at $0.9 \, \lambda_{\max}$, with and without standardising.

# %%
raw = np.column_stack([np.ones(len(X)), X - X.mean(axis=0)])
for units, columns in [("Standardised", Xh), ("In the original units", raw)]:
    w = np.asarray(lasso(columns, y, 0.9 * lambda_max(columns, y)))
    print(f"{units}, the first to enter:", ", ".join(np.array(figures.NAMES)[w[1:] != 0]))
print(
    "Standard deviations:",
    ", ".join(f"{name} {sd:.1f}" for name, sd in zip(figures.NAMES, X.std(axis=0), strict=True)),
)

# %% [markdown]
# **Question 1 (2 points).** With standardised features, `bmi` and `s5` enter first. In the original units,
# neither does. Use the formula for $\lambda_{\max}$ to explain why. Would the predictions of least squares
# without a penalty also depend on the units?

# %% [markdown] question="units_matter" points=2
# The first feature to enter is the one with the largest $|2 \, c_j \cdot (y - \bar y)|$. This is proportional
# to its correlation with $y$ *times its standard deviation*. After standardising, only the correlation
# matters, and `bmi` and `s5` have the highest correlations. In the original units their standard deviations
# are small (4.4 and 0.5), so they would need large weights, which have a large penalty. `s1` (34.6) and `bp`
# (13.8) can have the same effect with small weights. Least squares has no penalty. If a column is multiplied
# by a factor, its weight is divided by that factor, and the predictions stay the same.
#
# **Rubric**
#
# - 1 point: The product $|c_j \cdot (y - \bar y)|$, which decides what enters first, grows with the scale of
#   the column.
# - 1 point: Least squares gives the same predictions in any units, as the weight compensates with no penalty.

# %% [markdown]
# ## 6. Choosing the penalty strength
#
# The training error cannot choose $\lambda$, because it is always smallest at $\lambda = 0$. We use
# **cross-validation** instead. Divide the rows into folds. For each fold, fit on all the *other* rows, and
# predict the rows of the held-out fold. Every row then has one prediction $\hat y_i$ from a fit that did not
# use it, and the risk is
#
# $$R(\lambda) = \frac{1}{N} \sum_{i=1}^{N} (y_i - \hat y_i)^2 .$$
#
# This is one mean over all the rows. When the folds have different sizes, it differs from the mean of the
# folds' means. The risk does not include the penalty. Pass $\lambda$ to each fit unchanged, although that fit
# has fewer rows. Your function takes the fitting function `fit` as an argument, so that it works for both
# ridge and the lasso.


# %% exercise="choose_lambda" points=4
def choose_lambda(
    fit, Xh: np.ndarray, y: np.ndarray, lams: np.ndarray, folds: np.ndarray
) -> tuple[float, np.ndarray]:
    """Choose a penalty strength by cross-validation.

    fit:   a function; fit(Xh, y, lam) returns the (d + 1,) weights for those rows.
    Xh:    (N, d + 1) design matrix.
    y:     (N,) targets.
    lams:  a list or an array of K >= 1 penalty strengths, in any order.
    folds: (N,) array; folds[i] is the fold of row i. Fold numbers are any integers, in any order.
           There are at least two folds, and they may differ in size.

    Returns (best_lam, risks):
        best_lam: the penalty strength of least risk. On an exact tie, the one that comes first in lams.
        risks:    the K risks, in the order of lams.
    """
    ### BEGIN SOLUTION
    risks = np.zeros(len(lams))
    for k, lam in enumerate(lams):
        for fold in np.unique(folds):
            held = folds == fold
            w = fit(Xh[~held], y[~held], lam)
            risks[k] += np.sum((y[held] - Xh[held] @ w) ** 2) / len(y)
    return lams[int(np.argmin(risks))], risks
    ### END SOLUTION


# %% check="choose_lambda"
@check("choose_lambda")
def _():
    def shifted_mean(Xh, y, lam):
        return np.array([np.mean(y) + lam, 0])

    # At lam = 0, fold 7 is predicted as 6 and fold 2 as 1.5, so the errors are -6, -3 and 4.5.
    Xh, y, folds = np.array([[1, 0], [1, 1], [1, 2]]), np.array([0, 6, 3]), np.array([7, 2, 7])
    best_lam, risks = choose_lambda(shifted_mean, Xh, y, [3, 0, 1], folds)
    expect(risks, [39.75, 21.75, 25.75], "risks")
    expect(best_lam, 0, "best_lam")


# %% [markdown]
# We now return to the clinic's 100 patients and 64 features, and choose $\lambda$ with five folds.
# Standardising is part of fitting, so it must be repeated in each fold, with the training rows only.
# Standardising all 100 rows first would be data leakage. The function `standardising` below does this for any
# `fit`.
#
# The 342 test patients appeared in Figures 2 and 4, which only illustrate the penalties. They have no
# influence on the features, the standardisation or the choice of $\lambda$ here. This cell fits the lasso
# more than sixty times, so it may take several seconds.


# %%
def standardising(fit):
    """A fit that standardises the rows that it is given, and returns weights in the original units."""

    def standardised_fit(Xh, y, lam):
        mean, deviation = Xh[:, 1:].mean(axis=0), Xh[:, 1:].std(axis=0)
        w = np.asarray(fit(figures.design(Xh[:, 1:]), y, lam))
        return np.append(w[0] - w[1:] @ (mean / deviation), w[1:] / deviation)

    return standardised_fit


folds = np.arange(len(study.y)) % 5
curves, chosen = {}, {}
for name, fit, lams in [
    ("Ridge", standardising(ridge), np.geomspace(1e4, 1, 17)),
    ("Lasso", standardising(lasso), np.geomspace(1e4, 200, 11)),
]:
    best_lam, risks = choose_lambda(fit, study.Xh, study.y, lams, folds)
    training = [np.mean((study.y - study.Xh @ fit(study.Xh, study.y, lam)) ** 2) for lam in lams]
    curves[name] = lams, training, risks, best_lam
    chosen[name] = fit(study.Xh, study.y, best_lam)
    print(f"{name}: lam = {best_lam:.0f}, with a cross-validated RMSE of {np.sqrt(min(risks)):.1f}")
figures.validation_curves(curves)

# %% [markdown]
# **Figure 5.** The validation curves from your `choose_lambda`. The training error increases with $\lambda$.
# The error on the held-out folds has a minimum. To the left of it the model overfits. To the right of it the
# model **underfits**: the weights are too small to represent the real effects.
#
# The choices are now made, so we can evaluate the models on the test set.

# %%
only_mean = np.append(study.y.mean(), np.zeros(len(study.names)))
print(f"{'':14}{'features':>9}{'training RMSE':>15}{'test RMSE':>11}")
for name, w in {"The mean": only_mean, "Least squares": w_plain, **chosen}.items():
    fitted = np.sqrt(np.mean((study.y - study.Xh @ w) ** 2))
    new = np.sqrt(np.mean((study.y_test - study.Xh_test @ w) ** 2))
    print(f"{name:14}{np.count_nonzero(w[1:]):9}{fitted:15.1f}{new:11.1f}")
print("The lasso keeps:", ", ".join(np.array(study.names)[chosen["Lasso"][1:] != 0]))

# %% [markdown]
# **Question 2 (2 points).** A colleague reads this table and writes: "The lasso has shown that the features
# that it excluded are unrelated to the disease, and that each feature that it kept is important." Give one
# reason to doubt each half of the sentence. Use the KKT conditions for the first half.

# %% [markdown] question="what_a_zero_means" points=2
# A zero weight means only that $|2 \, c_j \cdot r| \le \lambda$, where $r$ is the *residual* of the fit with
# the features that were kept. A feature can be strongly related to the disease and still be excluded, because
# a correlated feature replaces it. Its effect may also be too small to reach this $\lambda$ with only 100
# patients. As for the features that were kept, $\lambda$ was chosen to give good predictions, and not to test
# a hypothesis. Among 64 candidates, some may match the noise in this sample, and another sample or other
# folds would give another list. Also, a weight does not show a cause.
#
# **Rubric**
#
# - 1 point: A zero weight means only a small product with the residual, which a correlated feature or a weak
#   effect can cause.
# - 1 point: A feature that was kept may match noise, or be excluded in another sample, or predict the disease
#   without causing it.

# %% [markdown]
# ## What you found
#
# A model can predict better if it fits its training data worse. With 64 features and 100 patients, least
# squares was worse on the test set than always predicting the mean. With either penalty, and with $\lambda$
# chosen by cross-validation, the training error was larger but the test error was much smaller than that of
# the mean. Ridge gives some weight to every feature, and needs only one linear system. The lasso needs an
# iterative method, but its model has few features and is easier to interpret.
#
# Before you hand in, restart the kernel and run all cells.
