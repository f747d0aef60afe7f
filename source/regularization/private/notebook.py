# %% [markdown]
# # Ridge and the lasso
#
# **Can a model predict better by fitting its data worse?** A clinic has followed 100 patients with diabetes for
# a year, and has 64 candidate features with which to predict how far the disease advances. Least squares fits
# those patients closely, and is useless on the next ones. In this notebook you will rescue it by putting a
# price on the weights.
#
# By the end you will be able to
#
# - solve ridge regression in closed form, and say what it does to correlated features;
# - fit the lasso by coordinate descent, and explain why some of its weights are exactly zero;
# - read a regularisation path, and choose the price by cross-validation.
#
# **Time:** about three hours. **Points:** 20 for six functions, and 4 for two written answers.
#
# **How to work.** Run the cells in order. In each exercise, replace `raise NotImplementedError()` with your
# code, then run the check below it. The checks are worked examples; your grade comes from hidden tests of what
# the text and the docstring state, on other inputs. These rules hold for every function:
#
# - Use NumPy and the standard library. SciPy, scikit-learn and statsmodels are off limits.
# - Arguments may hold ints or floats. Never change them: `r -= step` after `r = y` writes into the caller's
#   array, while `r = r - step` makes a new one.
# - The same arguments must give the same result. A list does as well as an array, but an `(n, 1)` column is
#   not a vector of shape `(n,)`. Do not round your results.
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

study = figures.small_study()
w_plain = np.linalg.lstsq(study.Xh, study.y, rcond=None)[0]
print(f"Largest weight, in absolute value: {np.abs(w_plain[1:]).max():,.0f}")
figures.predictions(
    {
        "The 100 patients fitted": (study.Xh @ w_plain, study.y),
        "342 new patients": (study.Xh_test @ w_plain, study.y_test),
    }
)

# %% [markdown]
# **Figure 1.** Least squares on 64 features: ten measurements (age, sex, body mass index, blood pressure and the
# blood serum values `s1` to `s6`), with their squares and products. The patients that it was fitted to lie near the
# diagonal. On new patients it predicts values far outside anything observed: compare the two vertical scales.
# The origin of the data is in `data/README.md`.
#
# ## 1. When least squares is too eager
#
# When some features nearly repeat others, a huge positive weight on one and a huge negative weight on another
# almost cancel. Least squares will use such a pair to chase the last bit of noise, as it costs nothing. On a new
# patient the cancellation fails. The fit has little bias, but an enormous variance.
#
# Stepwise selection fights this by keeping each feature in or out. **Regularisation** is gentler. It keeps them
# all on offer and charges for the size of the weights, at a **price** $\lambda \ge 0$:
#
# $$\text{minimise} \quad \underbrace{\sum_{i=1}^{N} (y_i - w \cdot x_i)^2}_{\text{RSS}} \; + \; \lambda \cdot \text{size}(w_1, \dots, w_d).$$
#
# Three conventions hold throughout.
#
# - The RSS is a **sum** over the rows. There is no $1/N$ and no $1/2$, though other texts and libraries have them.
# - The first column of `Xh` is ones, and **the intercept $w_0$ is free**. If it were charged for, the fit would
#   depend on where the zero of the scale of $y$ happens to lie.
# - A weight's size depends on its feature's unit: measure in millimetres instead of metres, and the same effect
#   costs far less. So we standardise the features before fitting. That is the caller's job: **your functions
#   penalise the weights of the columns as they are given**, whatever their means and scales.
#
# ## 2. Ridge: a price on large weights
#
# **Ridge regression** measures size by the sum of squares. Write $X$ for `Xh`, and let $D$ be the identity matrix
# of order $d + 1$ with its first entry set to 0. The objective is
#
# $$\lVert y - Xw \rVert^2 + \lambda \sum_{j=1}^{d} w_j^2 = \lVert y - Xw \rVert^2 + \lambda \, w^T D w .$$
#
# Its gradient, $-2 X^T (y - Xw) + 2 \lambda D w$, is zero when
#
# $$(X^T X + \lambda D) \, w = X^T y .$$
#
# At $\lambda = 0$ these are the normal equations. For $\lambda > 0$ the matrix is never singular, even with
# repeated columns or more features than rows: $v^T (X^T X + \lambda D) v = \lVert Xv \rVert^2 + \lambda \sum_{j \ge 1} v_j^2$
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
    lam: the price, >= 0. When it is 0, Xh has full column rank.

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
# **Figure 2.** Your `ridge` on all 442 patients and just the ten measurements, standardised. On the left, the
# strongly correlated `s1` and `s2` hold large weights of opposite signs, and a small price is enough to end that.
# All the curves approach zero, but none comes to rest on it. Only the norm must shrink: `s3` changes its sign and
# then grows for a while, as it takes over from the others.
#
# ## 3. The lasso: a price with a corner
#
# The **lasso** measures size by absolute values:
#
# $$\text{minimise} \quad \text{RSS} + \lambda \sum_{j=1}^{d} |w_j| .$$
#
# A square is flat at zero, so under ridge the first bit of weight is free. The absolute value has a corner there,
# and the first bit costs as much as any other. To see what that does, take a single number $u$, drawn towards $v$
# and charged for its size:
#
# $$\text{minimise} \quad (u - v)^2 + 2t \, |u|, \qquad t \ge 0 .$$
#
# For $u > 0$ the slope is $2(u - v) + 2t$, which vanishes at $v - t$, and that is positive only if $v > t$. The
# negative side is its mirror image. If neither side has a minimum, it is at the corner. The solution is the
# **soft threshold**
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
# **Figure 3.** What your two functions do to the weight of a single centred feature of norm 1. Ridge keeps a fixed
# *fraction* of it. The lasso takes off a fixed *amount*, so a weak feature is left with exactly nothing.
#
# The same reasoning tells when a whole vector $w$ is optimal. Let $r = y - Xw$ be the residual, and $c_j$ the
# $j$-th column of `Xh`. Raising $w_j$ lowers the RSS at the rate $2 \, c_j \cdot r$; call that the feature's
# **pull**. The objective is convex, and $w$ minimises it exactly when no pull beats the price:
#
# $$\sum_i r_i = 0, \qquad 2 \, c_j \cdot r = \lambda \operatorname{sign}(w_j) \;\text{ if } w_j \ne 0, \qquad |2 \, c_j \cdot r| \le \lambda \;\text{ if } w_j = 0 \qquad (j \ge 1).$$
#
# These are the **KKT conditions** (after Karush, Kuhn and Tucker). They also tell how high the price must be to
# keep every feature out. If $w_1 = \dots = w_d = 0$, the first condition makes $w_0$ the mean $\bar y$, and the
# last one then holds for all $j$ as soon as $\lambda$ reaches
#
# $$\lambda_{\max} = \max_{j \ge 1} \, | 2 \, c_j \cdot (y - \bar y) | .$$


# %% exercise="lambda_max" points=2
def lambda_max(Xh: np.ndarray, y: np.ndarray) -> float:
    """Find the price that keeps every feature out.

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
    # y less its mean is (-3, 0, 3), so the two pulls are 12 and -18.
    expect(lambda_max(np.array([[1, 0, 4], [1, 1, 0], [1, 2, 1]]), np.array([1, 4, 7])), 18)


# %% [markdown]
# ## 4. Coordinate descent
#
# The lasso has no closed form, but for one weight at a time it has. Freeze all the weights except $w_j$, and let
# $r + c_j w_j$ be the residual with feature $j$ taken out of the fit. With
#
# $$\rho_j = c_j \cdot (r + c_j w_j), \qquad z_j = c_j \cdot c_j,$$
#
# the objective, as a function of the new value $u$, is $z_j u^2 - 2 \rho_j u + \lambda |u|$ plus a constant.
# Completing the square gives the problem of section 3, so the best value is
#
# $$w_j \leftarrow \frac{S(\rho_j, \, \lambda / 2)}{z_j} .$$
#
# The intercept is free, so its best value is $w_0 + \bar r$. **Coordinate descent** is then:
#
# 1. Start from $w = 0$.
# 2. Make a **sweep**: give each weight in turn its best value. Each must meet the residual that the one before it
#    left. If $z_j = 0$, the column can explain nothing, and its weight stays 0. A $z_j$ that is merely tiny
#    belongs to a column of small numbers, which counts like any other.
# 3. Stop if that sweep moved no weight by more than `tol`, up or down, or if it was sweep number `max_iter`.
#    Otherwise go back to step 2. (`np.allclose` is not this test: it adds a relative tolerance of its own.)
#
# Two things make it fast. Rather than recompute the residual, correct it: when $w_j$ moves by $\delta$, $r$ moves by
# $-\delta c_j$. And a column far from zero is nearly parallel to the ones, which makes the sweeps zigzag. To avoid
# that you may subtract their means from the features and from $y$, sweep over $w_1, \dots, w_d$ alone, and finish with
# $w_0 = \bar y - \sum_j \bar c_j w_j$. A constant column then has $z_j = 0$ too. Centring leaves the minimiser as
# it is; rescaling the columns would not.
#
# Either way earns full marks. The tests check the KKT conditions, to within $\lambda / 1000$ or as closely as `tol`
# implies, on data where the plain version stops by `tol`. A weight that should be zero must be exactly `0`.


# %% exercise="lasso" points=6 helpers=["soft_threshold", "lambda_max"]
def lasso(Xh: np.ndarray, y: np.ndarray, lam: float, max_iter: int = 10000, tol: float = 1e-8) -> np.ndarray:
    """Fit the lasso by coordinate descent.

    Xh:       (N, d + 1) design matrix, with d >= 1. Its features may have any mean and scale, may repeat,
              may be constant, and may outnumber the rows. A column of zeros gets the weight 0.
    y:        (N,) targets.
    lam:      the price, >= 0.
    max_iter: the most sweeps to make, >= 1.
    tol:      stop after a sweep that moves no weight by more than this, >= 0.

    Returns the (d + 1,) weights that minimise RSS + lam * sum(abs(w[1:])),
    or the weights reached so far if the sweeps run out.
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
    # At these weights the residual is (-1, -1, 1, 1), and the pulls are 4, 0 and 4.
    Xh, y = np.array([[1, 0, 0, 0], [1, 1, 0, 0], [1, 1, 0, 1], [1, 2, 0, 1]]), np.array([0, 2, 7, 9])
    expect(lasso(Xh, y, 4), [1, 2, 0, 3], "the result for two correlated features and a column of zeros")


# %% [markdown]
# ## 5. The path
#
# Nobody knows the right price in advance, so we fit a whole range of them, from $\lambda_{\max}$ down, evenly spaced
# on a logarithmic scale. The weights as a function of $\lambda$ are the **path**. Libraries start each fit from
# the one before, which saves sweeps. You may do that too, but calling your `lasso` for each price is enough.


# %% exercise="lasso_path" points=2 helpers=["soft_threshold", "lambda_max", "lasso"]
def lasso_path(Xh: np.ndarray, y: np.ndarray, lams: np.ndarray) -> np.ndarray:
    """Fit the lasso at several prices.

    Xh, y: as for `lasso`.
    lams:  a list or an array of K >= 1 prices, each >= 0, in any order. A price may be repeated.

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
print(f"lambda_max = {top:,.2f}")
print("Order of entry:", ", ".join(figures.entry_order(lams, weights)))
figures.path(lams, weights, "Lasso")

# %% [markdown]
# **Figure 4.** Your `lasso_path` on the data of Figure 2. Read it from the right: as the price falls, the features
# enter one at a time, and until then their weights are exactly zero. Unlike forward selection, the lasso can also
# let a feature go: near the left edge `s3` drops out, and then returns with the other sign.
#
# Does the order depend on the units? The next cell fits at $0.9 \, \lambda_{\max}$, with and without standardising.

# %%
raw = np.column_stack([np.ones(len(X)), X - X.mean(axis=0)])
for units, columns in [("Standardised", Xh), ("In their own units", raw)]:
    w = np.asarray(lasso(columns, y, 0.9 * lambda_max(columns, y)))
    print(f"{units}, the first to enter:", ", ".join(np.array(figures.NAMES)[w[1:] != 0]))
print(
    "Standard deviations:",
    ", ".join(f"{name} {sd:.1f}" for name, sd in zip(figures.NAMES, X.std(axis=0), strict=True)),
)

# %% [markdown]
# **Question 1 (2 points).** Standardised, `bmi` and `s5` enter first. In their own units, neither does. Use the
# formula for $\lambda_{\max}$ to explain why. Would the predictions of plain least squares also depend on the units?

# %% [markdown] question="units_matter" points=2
# The first feature to enter is the one with the largest pull $|2 \, c_j \cdot (y - \bar y)|$, which is
# proportional to its correlation with $y$ *times its standard deviation*. Standardised, only the correlation is
# left, and `bmi` and `s5` have the highest. In their own units they vary little (4.4 and 0.5), so they would need
# large, expensive weights, while `s1` (34.6) and `bp` (13.8) buy the same effect cheaply. Least squares charges nothing
# for a weight: rescaling a column rescales its weight the other way, and the predictions stay the same.
#
# *Marking: 1 point for "the pull grows with the column's scale"; 1 point for "least squares is unaffected, as the
# weight compensates for free".*

# %% [markdown]
# ## 6. Choosing the price
#
# The training error cannot choose $\lambda$: it is always least at 0. **Cross-validation** can. Give each row a fold
# number. For each fold, fit on all the *other* rows and predict the fold's own. Every row then has one prediction
# $\hat y_i$ by a model that never saw it, and the risk is
#
# $$R(\lambda) = \frac{1}{N} \sum_{i=1}^{N} (y_i - \hat y_i)^2 .$$
#
# This is one mean over all the rows. When folds differ in size, it is not the mean of the folds' means. The
# penalty is no part of it, and each fit gets $\lambda$ as it is. Write the search for any function `fit`, so that
# it serves both ridge and the lasso.


# %% exercise="choose_lambda" points=4
def choose_lambda(
    fit, Xh: np.ndarray, y: np.ndarray, lams: np.ndarray, folds: np.ndarray
) -> tuple[float, np.ndarray]:
    """Choose a price by cross-validation.

    fit:   a function; fit(Xh, y, lam) returns the (d + 1,) weights for those rows.
    Xh:    (N, d + 1) design matrix.
    y:     (N,) targets.
    lams:  a list or an array of K >= 1 prices, in any order.
    folds: (N,) array; folds[i] is the fold of row i. Fold numbers are any integers, in any order.
           There are at least two folds, and they may differ in size.

    Returns (best_lam, risks):
        best_lam: the price of least risk. On an exact tie, the one that comes first in lams.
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
# Now back to the clinic. The price is chosen from its 100 patients alone, in five folds. The other 342 play no part
# until the very end. This cell fits the lasso over sixty times, so give it a moment.

# %%
folds = np.arange(len(study.y)) % 5
top = lambda_max(study.Xh, study.y)
curves, chosen = {}, {}
for name, fit, lams in [
    ("Ridge", ridge, np.geomspace(1e4, 1, 17)),
    ("Lasso", lasso, np.geomspace(top, top / 50, 11)),
]:
    best_lam, risks = choose_lambda(fit, study.Xh, study.y, lams, folds)
    training = [np.mean((study.y - study.Xh @ fit(study.Xh, study.y, lam)) ** 2) for lam in lams]
    curves[name] = lams, training, risks, best_lam
    chosen[name] = np.asarray(fit(study.Xh, study.y, best_lam))
    print(f"{name}: lam = {best_lam:,.0f}, with a cross-validated RMSE of {np.sqrt(min(risks)):.1f}")
figures.validation_curves(curves)

# %% [markdown]
# **Figure 5.** The validation curves from your `choose_lambda`. The training error only rises with the price. The
# held-out error has a valley: to its left the model chases noise, and to its right it is too stiff to follow the
# signal.

# %%
only_mean = np.append(study.y.mean(), np.zeros(len(study.names)))
print(f"{'':14}{'features':>9}{'RMSE, fitted':>14}{'RMSE, new':>11}")
for name, w in {"The mean": only_mean, "Least squares": w_plain, **chosen}.items():
    fitted = np.sqrt(np.mean((study.y - study.Xh @ w) ** 2))
    new = np.sqrt(np.mean((study.y_test - study.Xh_test @ w) ** 2))
    print(f"{name:14}{np.count_nonzero(w[1:]):9}{fitted:14.1f}{new:11.1f}")
print("The lasso keeps:", ", ".join(np.array(study.names)[chosen["Lasso"][1:] != 0]))

# %% [markdown]
# **Question 2 (2 points).** A colleague reads this table and writes: "The lasso has shown that the features it
# dropped are unrelated to the disease, and that each one it kept matters." Give one reason to doubt each half of the
# sentence. Use the KKT conditions for the first.

# %% [markdown] question="what_a_zero_means" points=2
# A zero says only that the feature's pull on the *residual*, given the features that were kept, is at most
# $\lambda$. A feature can be strongly related to the disease and still be dropped, because a correlated one stands
# in for it, or because its effect is too small to pay this price with 100 patients. As for those that were kept,
# $\lambda$ was chosen to predict well, not to test anything: among 64 candidates some will match the noise of this
# sample by chance, and another sample or other folds would give another list. Nor does a weight show a cause.
#
# *Marking: 1 point for "a small pull given the others", with correlation or a weak effect; 1 point for chance,
# instability, or prediction not being cause.*

# %% [markdown]
# ## What you found
#
# A model can predict better by fitting worse. With 64 features and 100 patients, least squares did worse on new
# patients than ignoring the features altogether. Either penalty, at a price chosen without a look at those
# patients, gave up some of the fit and clearly beat the mean. Ridge spreads the weight over all the features and
# costs one linear solve. The lasso needs an iteration, and repays it with a model short enough to read.
#
# Before you hand in, restart the kernel and run all cells.
