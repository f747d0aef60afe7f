# %% [markdown]
# # Least squares
#
# **From one visit to the clinic, how well can we predict a patient's diabetes a year later?** The standard
# method, least squares, is two centuries old and has a short formula. But if a computer evaluates that
# formula exactly as it is written, it can return weights with no correct digit, and give no warning. In this
# lesson you will solve the same problem in four ways, learn when each is reliable, and then make the
# prediction.
#
# By the end you will be able to
#
# - derive the normal equations from orthogonality, and judge a fit by its residuals;
# - estimate from the condition number how many digits a method will lose, and lose fewer with QR;
# - use the SVD when many weight vectors fit equally well;
# - reach the same fit by gradient descent, and explain what makes it slow.
#
# **Time:** about three hours. **Points:** {{points}}
#
# **How to work.** Run the cells in order. In each exercise, replace `raise NotImplementedError()` with your
# code, then run the check below it. The checks are worked examples. Your grade comes from hidden tests, which
# use other inputs and require only what the text and the docstring state. These rules hold for every
# function:
#
# - Use NumPy and the standard library. SciPy, scikit-learn and statsmodels are not allowed.
# - Some exercises also forbid some NumPy functions. This applies only to that exercise, but it includes
#   every function that the exercise calls, under any name. An exercise that uses a forbidden function gets no
#   points.
# - Arguments may hold ints or floats. Never change them: `w += step` writes into the caller's array, while
#   `w = w + step` makes a new one.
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

# %%
import figures
from autograder.testing.visible import check, expect

figures.patients()

# %% [markdown]
# **Figure 1.** One of ten features of 442 patients, against the progression of their disease a year later.
# There is a clear trend, but the points are widely scattered. No simple curve passes through all of them, so
# we must define which curve has the smallest error. The origin of the data is in `data/README.md`.
#
# ## 1. Linear in the weights
#
# The number $y$ that we want to predict is the **target**. A linear model predicts it by
# $\hat y = w_0 + w_1 x_1 + \dots + w_d x_d$. As with the perceptron, we put a column of ones before the $d$
# features. That gives the **design matrix** `Xh`, of shape $(N, d+1)$, which we write as $X$ in formulas. The
# $N$ predictions are $\hat y = X w$.
#
# "Linear" means linear in the weights. The columns can be any functions of the data, so the curve
#
# $$\hat y = w_0 + w_1 x + w_2 x^2 + \dots + w_p x^p$$
#
# is also a linear model, with the columns $1, x, \dots, x^p$. Powers grow fast. Above $9.2 \times 10^{18}$,
# NumPy's integers overflow and give wrong values without a warning. The year 1962 to the sixth power is
# already too large. Convert to floats *before* you compute the powers.


# %% exercise="polynomial_features" points=2
def polynomial_features(x: np.ndarray, degree: int) -> np.ndarray:
    """Build the design matrix of a polynomial.

    x:      (N,) values, ints or floats, with N >= 1.
    degree: the highest power, >= 0.

    Returns floats of shape (N, degree + 1): the columns 1, x, ..., x ** degree, in that order.
    """
    ### BEGIN SOLUTION
    return np.asarray(x, dtype=float)[:, None] ** np.arange(degree + 1)
    ### END SOLUTION


# %% check="polynomial_features"
@check("polynomial_features")
def _():
    expect(polynomial_features(np.array([2, 0, -3]), 3), [[1, 2, 4, 8], [1, 0, 0, 0], [1, -3, 9, -27]])
    expect(polynomial_features(np.array([0.5, 4.0]), 0), [[1], [1]], "the result for degree 0")
    expect(polynomial_features(np.array([2000]), 6)[0][6], 6.4e19, "the sixth power of the int 2000")


# %% [markdown]
# ## 2. Measuring the error
#
# The **residual** of row $i$ is $r_i = y_i - \hat y_i$. Four numbers summarise the residuals:
#
# $$\text{MSE} = \frac{1}{N} \sum_i r_i^2, \qquad \text{RMSE} = \sqrt{\text{MSE}}, \qquad
# \text{MAE} = \frac{1}{N} \sum_i |r_i|, \qquad R^2 = 1 - \frac{\sum_i r_i^2}{\sum_i (y_i - \bar y)^2}.$$
#
# The MSE is the **mean squared error**. Its root, the RMSE, and the **mean absolute error**, the MAE, have
# the same unit as $y$. Because of the squares, a few large residuals affect the RMSE more than the MAE. $R^2$
# compares the model with always predicting the mean $\bar y$. It is 1 for a perfect fit, 0 for a fit that is
# as good as the mean, and negative for a worse fit, although it is written as a square.
#
# When all the $y_i$ are equal, there is no variation to explain, and $R^2$ is NaN even if the predictions are
# perfect. Detect this case by comparing the values themselves, exactly. Do not use their variance: rounding
# makes `np.var([0.1, 0.1, 0.1])` slightly positive. Do not use a tolerance either, because targets that are
# very small or very close together still have an $R^2$.


# %% exercise="regression_metrics" points=2
def regression_metrics(y: np.ndarray, y_hat: np.ndarray) -> dict[str, float]:
    """Measure how well y_hat predicts y.

    y:     (N,) targets, with N >= 1.
    y_hat: (N,) predictions.

    Returns a dict with the keys "mse", "rmse", "mae" and "r2".
    "r2" may be negative, and is NaN when all the values in y are equal.
    """
    ### BEGIN SOLUTION
    residual = y - y_hat
    mse = np.mean(residual**2)
    r2 = np.nan if np.all(y == y[0]) else 1 - mse / np.var(y)
    return {"mse": mse, "rmse": np.sqrt(mse), "mae": np.mean(np.abs(residual)), "r2": r2}
    ### END SOLUTION


# %% check="regression_metrics"
@check("regression_metrics")
def _():
    # The residuals are 1, -1, 3 and -5. The squared distances of y from its mean add up to 20.
    metrics = regression_metrics(np.array([2, 4, 6, 8]), np.array([1, 5, 3, 13]))
    for key, value in {"mse": 9, "rmse": 3, "mae": 2.5, "r2": -0.8}.items():
        assert key in (metrics or {}), f'the result should be a dict with the key "{key}".'
        expect(metrics[key], value, key)
    expect(regression_metrics(np.full(3, 0.1), np.zeros(3))["r2"], np.nan, "r2, when y is constant,")


# %% [markdown]
# ## 3. The normal equations
#
# **Least squares** chooses the $w$ with the smallest MSE, which is the $w$ that minimises the norm of the
# residual vector $r = y - Xw$. Think of $y$ as one point in $N$ dimensions. All possible predictions $Xw$
# form a subspace, the **column space** of $X$. The line from a point to the nearest point of a subspace is
# orthogonal to that subspace. So the residual must be orthogonal to every column: $X^\top (y - Xw) = 0$.
# These are the **normal equations**:
#
# $$X^\top X \, w = X^\top y.$$
#
# To prove that such a $w$ is a minimum, add any vector $v$ to it. Since $r$ is orthogonal to $Xv$, the
# theorem of Pythagoras gives
#
# $$\lVert y - X(w + v) \rVert^2 = \lVert r \rVert^2 + \lVert Xv \rVert^2 \ge \lVert r \rVert^2 .$$
#
# If the columns are linearly independent (**full column rank**), $Xv$ is zero only for $v = 0$, and the solution
# is unique. And since the first column is all ones, the residuals of the best fit sum to zero.
#
# Books write $w = (X^\top X)^{-1} X^\top y$, but computing an inverse takes more work than solving one
# system, and is usually less accurate. Use `np.linalg.solve`. Add nothing to the diagonal of the matrix,
# because that would change the problem. The **condition number** in the docstring measures how close the
# columns are to linear dependence. The next section defines it.
#
# **Not allowed here:** `np.linalg.inv`, `np.linalg.pinv` and `np.linalg.lstsq`.


# %% exercise="normal_equations" points=3 bans=["numpy.linalg.inv", "numpy.linalg.pinv", "numpy.linalg.lstsq"]
def normal_equations(Xh: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Fit by solving the normal equations, without inv, pinv or lstsq.

    Xh: (N, d + 1) design matrix of full column rank, with a condition number of at most 1e4.
    y:  (N,) targets.

    Returns the (d + 1,) weights of least squared error.
    """
    ### BEGIN SOLUTION
    return np.linalg.solve(Xh.T @ Xh, Xh.T @ y)
    ### END SOLUTION


# %% check="normal_equations"
@check("normal_equations")
def _():
    # The system is 4a + 6b = 12 and 6a + 14b = 24.
    Xh, y = np.array([[1, 0], [1, 1], [1, 2], [1, 3]]), np.array([1, 3, 3, 5])
    w = normal_equations(Xh, y)
    expect(w, [1.2, 1.2], "w")
    expect((y - Xh @ w) @ Xh, [0, 0], "the residual's dot product with each column")


# %%
bmi, y = figures.load_bmi()
line = np.array(polynomial_features(bmi, 1))
w = normal_equations(line, y)
metrics = regression_metrics(y, line @ w)
print(f"progression = {w[0]:.1f} + {w[1]:.2f} bmi")
print(", ".join(f"{key} {metrics[key]:.2f}" for key in ("rmse", "mae", "r2")))
figures.residuals(bmi, y, line @ w)

# %% [markdown]
# **Figure 2.** Your line explains about a third of the variation. Its residuals have mean zero and no linear
# trend. This does not show that the model is good, because the normal equations force both properties on any
# data. Look for other patterns. There is no clear curve, so higher powers will not help much. The residuals
# are smaller for low predictions than for medium ones, so one RMSE does not describe every patient.
#
# ## 4. The condition number and QR
#
# A matrix stretches vectors in some directions more than in others. The factors are its **singular values**
# $\sigma_1 \ge \sigma_2 \ge \dots$, and its condition number is $\kappa = \sigma_{\max} / \sigma_{\min}$.
# When some combination of the columns is almost zero, $\sigma_{\min}$ is small and $\kappa$ is large. The
# weights can then change a lot in that direction, while the predictions change very little. A float has about
# 16 significant digits, and solving a linear system can lose $\log_{10} \kappa$ of them.
#
# The singular values of $X^\top X$ are the squares of those of $X$. So the normal equations have the
# condition number $\kappa^2$, and lose **twice** as many digits. At $\kappa = 10^8$ they can lose all 16.
#
# We can avoid this by never computing $X^\top X$. The **QR factorisation** writes $X = QR$. Here $Q$ has
# shape $(N, d+1)$ and orthonormal columns, so that $Q^\top Q = I$, and $R$ is square and upper triangular.
# The normal equations become $R^\top R \, w = R^\top Q^\top y$. At full column rank $R^\top$ is invertible,
# so we can remove it from both sides:
#
# $$R \, w = Q^\top y.$$
#
# $R$ has the same condition number as $X$, and not its square. You may use `np.linalg.qr` and
# `np.linalg.solve`. The tests require 5 correct digits at $\kappa = 10^9$ for targets that can be fitted
# exactly, and 9 correct digits in every weight on Longley's data, below.
#
# If you write your own factorisation, Householder reflections and Givens rotations are both accurate enough.
# **Computing $Q$ by Gram–Schmidt and then $Q^\top y$ is not accurate enough**: when $\kappa$ is large,
# rounding makes that $Q$ lose its orthogonality. (Modified Gram–Schmidt does work if you apply it to $X$ with
# $y$ as an extra last column, and take $Q^\top y$ from the last column of the triangular factor.)
#
# **Not allowed here:** `np.linalg.inv`, `np.linalg.pinv` and `np.linalg.lstsq`.


# %% exercise="qr_solve" points=3 bans=["numpy.linalg.inv", "numpy.linalg.pinv", "numpy.linalg.lstsq"]
def qr_solve(Xh: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Fit through a QR factorisation, without inv, pinv or lstsq.

    Xh: (N, d + 1) design matrix of full column rank. It may be very badly conditioned.
    y:  (N,) targets.

    Returns the (d + 1,) weights of least squared error: right to 5 digits at condition number 1e9
    when the residual is zero, and to 9 digits on Longley's data.
    """
    ### BEGIN SOLUTION
    Q, R = np.linalg.qr(Xh)
    return np.linalg.solve(R, Q.T @ y)
    ### END SOLUTION


# %% check="qr_solve"
@check("qr_solve")
def _():
    expect(qr_solve(np.array([[1, 0], [1, 1], [1, 2], [1, 3]]), np.array([1, 3, 3, 5])), [1.2, 1.2], "w")
    # The second column differs from the first only in its ninth digit.
    Xh = np.column_stack([np.ones(5), 1 + 1e-8 * np.array([0.3, -0.7, 0.2, 0.9, -0.1])])
    expect(qr_solve(Xh, Xh @ [2, 3]), [2, 3], "w, for two nearly equal columns,", tolerance=1e-5)


# %%
solvers = {"normal_equations": normal_equations, "qr_solve": qr_solve}
figures.digits([polynomial_features(np.linspace(0, 1, 50), degree) for degree in range(1, 17)], solvers)

# %% [markdown]
# **Figure 3.** Your two solvers fit polynomials of degree 1 to 16 to exact values, so every error comes from
# rounding. The normal equations lose digits twice as fast as QR. At $\kappa = 10^9$ they have no correct
# digit, while QR still has about seven. (If the residual is not zero, the error of every method has a further
# term, proportional to $\kappa^2$ and to the norm of the residual. So QR is less accurate on noisy targets
# than in this figure.)
#
# This also happens on real data. In 1967, James Longley tested the regression programs of that time on 16
# years of employment data from the United States. Nearly all of the six features increase with time. NIST,
# the standards institute of that country, has certified the correct weights to 15 digits.

# %%
Xh, employed = figures.load("longley")
print(f"Condition number: {np.linalg.cond(Xh):.1e}")
print(f"With each column scaled to norm 1: {np.linalg.cond(Xh / np.linalg.norm(Xh, axis=0)):.1e}")
for name, solve in solvers.items():
    print(f"{name}: {figures.correct_digits(solve, Xh, employed, figures.CERTIFIED):.1f} correct digits")

# %% [markdown]
# **Question 1 (2 points).** Use the two formulas in the legend of Figure 3 to predict the correct digits of
# both solvers on Longley's data. Do this for each of the two condition numbers. Which condition number
# explains what you measured? Then answer a colleague who says: "I do not need a condition number. My weights
# give the same RMSE as the certified weights, to six digits, so they must also be correct to six digits."

# %% [markdown] question="digits_on_longley" points=2
# For $\kappa = 4.9 \times 10^9$ the formulas give $16 - 9.7 \approx 6$ digits for QR, and none for the normal
# equations. For $4.3 \times 10^4$ they give about 11 and 7, which is what we measured. A large part of the
# first condition number comes from the different units of the columns, which have little effect on these
# solvers. The digits are lost because the columns are still almost dependent after scaling. The colleague is
# wrong. When the columns are almost dependent, some large change $v$ of the weights has a very small $Xv$. It
# adds only $\lVert Xv \rVert^2$ to the squared error, so very different weights have almost the same RMSE. A
# correct RMSE shows that the fitted values are accurate, but not that the weights are.
#
# **Rubric**
#
# - 1 point: The digits of both solvers are predicted for both condition numbers, and the one after scaling
#   matches the measurement.
# - 1 point: The weights can change a lot while the error hardly changes, so a correct RMSE does not show
#   correct weights.

# %% [markdown]
# ## 5. When many weights fit equally well
#
# If one column is a linear combination of the others, or if there are more columns than rows, then $Xv = 0$
# for some $v \ne 0$. These vectors form the **null space**. Adding one of them to $w$ changes no prediction,
# so infinitely many weight vectors have the smallest error, and both of your solvers fail. Among these
# vectors we choose the one with the smallest norm, the **minimum-norm solution**.
#
# The **singular value decomposition** (SVD) is $X = \sum_k \sigma_k \, u_k v_k^\top$, where the $u_k$ are
# orthonormal and the $v_k$ are orthonormal. It splits the problem into one small problem for each $k$. If $w$
# has the coordinate $c_k$ along $v_k$, then the residual along $u_k$ is $u_k \cdot y - \sigma_k c_k$. If
# $\sigma_k > 0$, the value $c_k = (u_k \cdot y) / \sigma_k$ makes this zero. If $\sigma_k = 0$, then $c_k$
# has no effect, and $c_k = 0$ gives the smallest norm. So
#
# $$w = \sum_{k:\ \sigma_k > \tau} \frac{u_k \cdot y}{\sigma_k} \, v_k ,$$
#
# which is orthogonal to the null space. The number of terms is the **rank** of $X$. The matrix that maps $y$
# to this $w$ is the **pseudoinverse**, $X^+ = \sum_{k:\ \sigma_k > \tau} v_k u_k^\top / \sigma_k$.
#
# In exact arithmetic, $\tau = 0$. In floating-point arithmetic, a singular value that should be zero is
# computed as a very small number, and dividing by it would give a very wrong $w$. So all values up to and
# including
#
# $$\tau = \varepsilon \cdot \max(N, d+1) \cdot \sigma_{\max}$$
#
# count as zero, where $\varepsilon$ is `np.finfo(float).eps`. The call `np.linalg.svd(Xh, full_matrices=False)`
# returns the $u_k$ as the *columns* of one matrix, then the $\sigma_k$, then the $v_k$ as the *rows* of another.
#
# **Not allowed here:** `np.linalg.pinv` and `np.linalg.lstsq`.


# %% exercise="min_norm_solve" points=3 bans=["numpy.linalg.pinv", "numpy.linalg.lstsq"]
def min_norm_solve(Xh: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, int]:
    """Fit through the SVD, without pinv or lstsq.

    Xh: (N, d + 1) matrix of any shape and any rank, even all zeros.
    y:  (N,) targets.

    Returns (w, rank):
        w:    the (d + 1,) weights of least squared error that have the smallest norm, w[0] included.
        rank: how many singular values are above eps * max(Xh.shape) * the largest one.
              The others count as zero.
    """
    ### BEGIN SOLUTION
    U, s, Vt = np.linalg.svd(Xh, full_matrices=False)
    kept = s > np.finfo(float).eps * max(Xh.shape) * s[0]
    return Vt[kept].T @ (U[:, kept].T @ y / s[kept]), int(kept.sum())
    ### END SOLUTION


# %% check="min_norm_solve"
@check("min_norm_solve")
def _():
    # The feature appears twice, so its slope of 1.2 is shared equally.
    w, rank = min_norm_solve(np.array([[1, 0, 0], [1, 1, 1], [1, 2, 2], [1, 3, 3]]), np.array([1, 3, 3, 5]))
    expect(w, [1.2, 0.6, 0.6], "w")
    expect(rank, 2, "rank")
    w, rank = min_norm_solve(np.array([[1, 2, 2]]), np.array([18]))
    expect(w, [2, 4, 4], "w, for a single row,")
    expect(rank, 1, "the rank of a single row")


# %%
for description, Xh in [
    ("bmi alone", line),
    ("bmi and a copy", np.column_stack([line, bmi])),
    ("bmi and 10 × bmi", np.column_stack([line, 10 * bmi])),
]:
    w, rank = min_norm_solve(Xh, y)
    rmse = regression_metrics(y, Xh @ w)["rmse"]
    print(f"{description:17} rank {rank}, rmse {rmse:.3f}, w = ({', '.join(f'{v:.3f}' for v in w)})")

# %% [markdown]
# **Question 2 (2 points).** In the last fit, the weight of one column is ten times the weight of the other. A
# report concludes that this column is ten times as important for the disease. What do these data really
# determine about the two weights, and where does the ratio of ten come from?

# %% [markdown] question="reading_shared_weights" points=2
# The two columns contain the same information, and the predictions depend only on $w_1 + 10 w_2$. The data
# determine this sum, which is 10.23 as for bmi alone, and therefore the fitted values and the RMSE. Any two
# weights with this sum fit equally well. The ratio comes from our choice of the minimum-norm solution. That
# solution is orthogonal to the vector $(0, 10, -1)$ of the null space, so $w_2 = 10 w_1$. The ratio reflects
# the units of the columns, and says nothing about the disease.
#
# **Rubric**
#
# - 1 point: The data determine only the combination $w_1 + 10 w_2$, and therefore the predictions.
# - 1 point: The ratio of ten comes from the minimum-norm solution and the scales of the columns.

# %% [markdown]
# ## 6. The fit as a projection
#
# At full column rank the fitted values are a linear function of the targets:
#
# $$\hat y = Xw = P y, \qquad P = X (X^\top X)^{-1} X^\top .$$
#
# The $(N, N)$ matrix $P$ is the **orthogonal projection** onto the column space of $X$. This explains its
# properties.
#
# - A vector that is already in the column space does not change: $PX = X$.
# - A second projection changes nothing: $P^2 = P$.
# - The projection is orthogonal, so the matrix is symmetric: $P^\top = P$.
# - It keeps $d + 1$ directions and maps the others to zero, so its trace is $d + 1$.
#
# You may compute $P$ in any way. If you substitute $X = QR$ in the formula, almost everything cancels.


# %% exercise="projection_matrix" points=2 helpers=["normal_equations", "qr_solve", "min_norm_solve"]
def projection_matrix(Xh: np.ndarray) -> np.ndarray:
    """Build the matrix that turns targets into fitted values.

    Xh: (N, d + 1) design matrix of full column rank, with a condition number of at most 1e4.

    Returns the (N, N) orthogonal projector on the columns of Xh.
    """
    ### BEGIN SOLUTION
    Q, _ = np.linalg.qr(Xh)
    return Q @ Q.T
    ### END SOLUTION


# %% check="projection_matrix"
@check("projection_matrix")
def _():
    # With two values of x, the line goes through the mean of y at each: rows 0 and 1 are averaged.
    expect(projection_matrix(np.array([[1, 2], [1, 2], [1, 5]])), [[0.5, 0.5, 0], [0.5, 0.5, 0], [0, 0, 1]])
    P = projection_matrix(np.array([[1, 0], [1, 1], [1, 2], [1, 3]]))
    expect(np.dot(P, [1, 3, 3, 5]), [1.2, 2.4, 3.6, 4.8], "P @ y")


# %%
P = np.array(projection_matrix(line))
print(
    f"Trace {np.trace(P):.2f}; the largest leverage is {P.diagonal().max() / P.diagonal().mean():.1f} times the average"
)
figures.leverage(bmi, P)

# %% [markdown]
# **Figure 4.** The diagonal entry $P_{ii}$ is the **leverage** of row $i$: if $y_i$ increases by 1, then
# $\hat y_i$ increases by $P_{ii}$. Leverage depends only on the features. The patients whose bmi is farthest
# from the mean have the largest leverage.
#
# An **outlier** is a row whose target is far from the pattern of the other rows. To see its effect, take the
# first 25 patients, and suppose that the target of the first one, who has a high bmi, was typed as 751
# instead of 151.

# %%
sample, correct = line[:25], y[:25]
mistyped = correct.copy()
mistyped[0] = 751
fits = {}
for description, targets in [("correct data", correct), ("one outlier", mistyped)]:
    w = fits[description] = np.array(qr_solve(sample, targets))
    metrics = regression_metrics(targets, sample @ w)
    print(f"{description:12}: slope {w[1]:4.1f}, rmse {metrics['rmse']:3.0f}, mae {metrics['mae']:2.0f}")
figures.outlier(bmi[:25], correct, mistyped, fits)

# %% [markdown]
# **Figure 5.** One wrong value among 25 changes the slope from 7.3 to 18.0. The loss squares each residual,
# so the fit makes many small residuals larger in order to reduce one very large residual. The effect is
# strong here because the outlier also has a high leverage. The RMSE increases from 55 to 117, but the MAE
# only from 45 to 73. If the RMSE is much larger than the MAE, look for a few large residuals.
#
# ## 7. Gradient descent
#
# Least squares has a formula for its solution. Most of the later models in this course have none, and we fit
# them with the gradient of the error. We introduce that method here, where we can compare its result with the
# exact solution.
#
# The error is the *mean* of the squares, with no factor of one half. Row $i$ contributes $(x_i \cdot w - y_i)^2$,
# whose gradient by the chain rule is $2 \, (x_i \cdot w - y_i) \, x_i$. Averaging over the rows,
#
# $$E(w) = \frac{1}{N} \lVert Xw - y \rVert^2, \qquad \nabla E(w) = \frac{2}{N} \, X^\top (Xw - y).$$
#
# Setting this gradient to zero gives the normal equations again.


# %% exercise="mse_gradient" points=2
def mse_gradient(Xh: np.ndarray, y: np.ndarray, w: np.ndarray) -> np.ndarray:
    """Differentiate the mean squared error with respect to the weights.

    Xh: (N, d + 1) design matrix of any shape and rank.
    y:  (N,) targets.
    w:  (d + 1,) weights.

    Returns the (d + 1,) gradient at w.
    """
    ### BEGIN SOLUTION
    return 2 / len(y) * Xh.T @ (Xh @ w - y)
    ### END SOLUTION


# %% check="mse_gradient"
@check("mse_gradient")
def _():
    Xh, y = np.array([[1, 0], [1, 1], [1, 2], [1, 3]]), np.array([1, 3, 3, 5])
    expect(mse_gradient(Xh, y, np.array([0, 1])), [-3, -5], "the gradient at (0, 1)")
    expect(mse_gradient(Xh, y, np.array([1.2, 1.2])), [0, 0], "the gradient at the best fit")


# %% [markdown]
# The gradient points in the direction in which the error increases fastest. **Gradient descent** takes steps
# in the opposite direction, with a fixed **learning rate** $\eta$ (`rate` in code):
#
# $$w^{(0)} = 0, \qquad w^{(t+1)} = w^{(t)} - \eta \, \nabla E(w^{(t)}).$$
#
# How fast does it converge? Let $w^*$ be the least-squares solution, and let $e^{(t)} = w^{(t)} - w^*$. The
# normal equations say that $X^\top y = X^\top X w^*$, so the gradient is $\frac{2}{N} X^\top X \, e^{(t)}$.
# Subtract $w^*$ from both sides of the rule:
#
# $$e^{(t+1)} = e^{(t)} - \frac{2 \eta}{N} \, X^\top X \, e^{(t)} .$$
#
# By the SVD, $X^\top X \, v_k = \sigma_k^2 \, v_k$. So each step multiplies the coordinate of $e$ along $v_k$
# by the factor
#
# $$1 - \frac{2 \eta \, \sigma_k^2}{N} .$$
#
# The coordinate goes to zero if this factor is between $-1$ and $1$. If the factor is negative, the
# coordinate changes its sign at every step. For $\eta > N / \sigma_{\max}^2$ one factor is below $-1$, and
# the iterates **diverge**. So the largest singular value limits the learning rate. Even at that limit, the
# factor for the smallest singular value is $1 - 2 / \kappa^2$, which is close to 1 when $\kappa$ is large.
# The number of steps that are needed therefore grows in proportion to $\kappa^2$.
#
# Your function must record exactly what the rule does. Take all the steps and never stop early, even if the
# learning rate is too large.


# %% exercise="gradient_descent" points=3 helpers=["mse_gradient"]
def gradient_descent(Xh: np.ndarray, y: np.ndarray, rate: float, steps: int) -> np.ndarray:
    """Run gradient descent on the mean squared error, from w = 0.

    Xh:    (N, d + 1) design matrix of any shape and rank.
    y:     (N,) targets.
    rate:  the learning rate, >= 0.
    steps: how many steps to take, >= 0.

    Returns the iterates, of shape (steps + 1, d + 1): row 0 is the start, and row t is w after t steps.
    """
    ### BEGIN SOLUTION
    path = np.zeros((steps + 1, Xh.shape[1]))
    for t in range(steps):
        path[t + 1] = path[t] - rate * mse_gradient(Xh, y, path[t])
    return path
    ### END SOLUTION


# %% check="gradient_descent"
@check("gradient_descent")
def _():
    # The gradient is (-6, -12) at the start, and (-1.2, -1.8) after one step.
    Xh, y = np.array([[1, 0], [1, 1], [1, 2], [1, 3]]), np.array([1, 3, 3, 5])
    expect(gradient_descent(Xh, y, 0.1, 2), [[0, 0], [0.6, 1.2], [0.72, 1.38]])
    expect(gradient_descent(Xh, y, 0.1, 0), [[0, 0]], "the result of no steps")


# %%
z = (bmi - bmi.mean()) / bmi.std()
runs = {}
for description, x, rate in [("Raw bmi", bmi, 0.0012), ("Standardised bmi", z, 0.1)]:
    Xh = np.array(polynomial_features(x, 1))
    path, best = gradient_descent(Xh, y, rate, 50), qr_solve(Xh, y)
    runs[f"{description}, learning rate {rate}"] = Xh, path, best
    reached, least = (regression_metrics(y, Xh @ w)["rmse"] for w in (path[-1], best))
    print(
        f"{description}: κ = {np.linalg.cond(Xh):.0f}, rmse {reached:.2f} after 50 steps; the minimum is {least:.2f}"
    )
figures.descents(y, runs)

# %% [markdown]
# **Figure 6.** Fifty steps of your gradient descent. The top row shows the iterates over the contours of the
# RMSE, and the bottom row shows the slope $w_1$ after each step. Both columns describe the same family of
# lines.
#
# On the left, the contours are long, narrow ellipses; note that the two axes have different scales. The
# learning rate is close to its limit, 0.0014, and the two factors are $-0.72$ and $0.99993$. So the slope
# oscillates at first, and then the iterates almost stop, far from the solution. The intercept has hardly
# moved. On the right, the feature is **standardised** to mean 0 and standard deviation 1, which makes
# $\kappa = 1$. The contours are circles, and every step points directly at the solution.
#
# ## 8. The prediction
#
# Adding a column never increases the error on the rows that were fitted, so that error cannot tell us whether
# the column is useful. We fit on the first 342 patients, the **training set**, and measure the error on the
# last 100, the **test set**.

# %%
everything, y = figures.load("diabetes")
train, test = slice(None, 342), slice(342, None)
print(f"{'':22}{'train rmse':>12}{'test rmse':>12}{'test r2':>10}")
for description, Xh in [
    ("the mean", np.array(polynomial_features(z, 0))),
    ("a line in bmi", np.array(polynomial_features(z, 1))),
    ("degree 9 in bmi", np.array(polynomial_features(z, 9))),
    ("all ten features", everything),
]:
    y_hat = Xh @ qr_solve(Xh[train], y[train])
    fitted, unseen = (regression_metrics(y[rows], y_hat[rows]) for rows in (train, test))
    print(f"{description:22}{fitted['rmse']:12.1f}{unseen['rmse']:12.1f}{unseen['r2']:10.2f}")
figures.forecasts(y[test], y_hat[test])

# %% [markdown]
# **Figure 7.** The model with all ten features, on 100 patients that were not used to fit it. The points
# follow the diagonal over the whole range, but the error for a single patient can still be 100 or more.
#
# ## What you found
#
# One visit explains a little more than half of the variation among new patients, and reduces the RMSE from 78
# to 52. The improvement comes from new information. Eight more powers of bmi reduce the training error but
# increase the test error, which is called **overfitting**. The lesson on stepwise selection asks whether all
# ten features are needed.
#
# | Method | Use it when | Its weakness |
# |---|---|---|
# | Normal equations | $\kappa$ is small | they lose $2 \log_{10} \kappa$ digits |
# | QR | the columns are independent | it needs full column rank |
# | SVD | the columns may be dependent | it needs the most arithmetic of the three |
# | Gradient descent | there is no formula, or $X$ is too large to factorise | the number of steps grows as $\kappa^2$, so standardise first |
#
# Outside this lesson, use `np.linalg.lstsq`. It computes the same solution as your `min_norm_solve`.
#
# Before you hand in, restart the kernel and run all cells.
