# %% [markdown]
# # Least squares
#
# **From one visit to the clinic, how well can we predict a patient's diabetes a year later?** The standard tool
# is two centuries old and fits in one formula. Yet typed into a computer as it is written, that formula can
# return weights without a single correct digit, and give no warning. In this notebook you will solve the same
# problem in four ways, find out when each can be trusted, and then make the prediction.
#
# By the end you will be able to
#
# - derive the normal equations from a right angle, and judge a fit by its residuals;
# - tell from a condition number how many digits a method will lose, and keep them with QR;
# - use the SVD when many weight vectors fit equally well;
# - reach the same fit by gradient descent, and explain what makes it slow.
#
# **Time:** about three hours. **Points:** 20 for eight functions, and 4 for two written answers.
#
# **How to work.** Run the cells in order. In each exercise, replace `raise NotImplementedError()` with your
# code, then run the check below it. The checks are worked examples; your grade comes from hidden tests of what
# the text and the docstring state, on other inputs. These rules hold for every function:
#
# - Use NumPy and the standard library. SciPy, scikit-learn and statsmodels are off limits.
# - Three exercises rule out some NumPy routines as well. Such a ban holds for that exercise alone, and covers
#   all that it calls, under any name and through any helper. Breaking it costs the exercise's points.
# - Arguments may hold ints or floats. Never change them: `w += step` writes into the caller's array, while
#   `w = w + step` makes a new one.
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

figures.patients()

# %% [markdown]
# **Figure 1.** One of ten measurements taken from 442 patients, against the progression of their disease a year
# later. The trend is plain, and so is the scatter around it: no curve will pass through these points, so we need
# to say which one misses least. The origin of the data is in `data/README.md`.
#
# ## 1. Linear in the weights
#
# A linear model predicts a number $\hat y = w_0 + w_1 x_1 + \dots + w_d x_d$. As with the perceptron, we put a
# column of ones before the $d$ features. That gives the **design matrix** `Xh`, of shape $(N, d+1)$, written $X$
# in the formulas, and all $N$ predictions are $\hat y = X w$.
#
# "Linear" refers to the weights. The columns can be anything that we compute from the data, so the curve
#
# $$\hat y = w_0 + w_1 x + w_2 x^2 + \dots + w_p x^p$$
#
# is a linear model too, with the columns $1, x, \dots, x^p$. Powers grow fast, and NumPy's integers wrap round
# silently past $9.2 \times 10^{18}$: the year 1962 to the sixth power is already too much. Convert to floats
# *before* you take the powers.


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
# ## 2. How far off?
#
# Row $i$ is missed by its **residual** $r_i = y_i - \hat y_i$. Four numbers sum the residuals up:
#
# $$\text{MSE} = \frac{1}{N} \sum_i r_i^2, \qquad \text{RMSE} = \sqrt{\text{MSE}}, \qquad
# \text{MAE} = \frac{1}{N} \sum_i |r_i|, \qquad R^2 = 1 - \frac{\sum_i r_i^2}{\sum_i (y_i - \bar y)^2}.$$
#
# The root mean squared error and the mean absolute error are in the units of $y$; squaring makes the first more
# sensitive to a few large misses. $R^2$ compares the model with always answering the mean $\bar y$. It is 1 for a
# perfect fit, 0 for one that is no better than the mean, and, despite its name, negative for a worse one.
#
# When all the $y_i$ are equal there is no variation to explain, and $R^2$ is NaN, even if the predictions are
# perfect. Detect that case by comparing the values themselves, exactly. Their variance will not tell you:
# rounding makes `np.var([0.1, 0.1, 0.1])` slightly positive. Nor will a tolerance, as targets that are tiny or
# close together still have an $R^2$.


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
# ## 3. The best fit makes a right angle
#
# **Least squares** chooses the $w$ of least MSE, which is the $w$ that makes the vector $r = y - Xw$ shortest.
# Picture $y$ as one point in $N$ dimensions. The predictions $Xw$ that the model can make fill a flat subspace,
# spanned by the columns of $X$, and the way from a point to the nearest point of a subspace is perpendicular to it.
# So the residual should be orthogonal to every column, $X^\top (y - Xw) = 0$. These are the **normal equations**:
#
# $$X^\top X \, w = X^\top y.$$
#
# Pythagoras confirms the picture. Change such a $w$ by any $v$. As $r$ is orthogonal to $Xv$,
#
# $$\lVert y - X(w + v) \rVert^2 = \lVert r \rVert^2 + \lVert Xv \rVert^2 \ge \lVert r \rVert^2 .$$
#
# If the columns are linearly independent (**full column rank**), $Xv$ is zero only for $v = 0$, and the solution
# is unique. And since the first column is all ones, the residuals of the best fit sum to zero.
#
# Books write $w = (X^\top X)^{-1} X^\top y$, but an inverse is more work than one solution and usually less
# accurate. Hand the system to `np.linalg.solve`, and add nothing to its diagonal: that would be another problem's
# answer. The **condition number** in the docstring says how close the columns are to being dependent; it is the
# subject of the next section.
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
# **Figure 2.** Your line explains about a third of the variation. Its residuals are centred on zero and have no
# slope, but that is no merit: the normal equations force both, on any data. Look for what they do not force.
# There is no clear bend, so higher powers have little to offer; and the spread is narrower for low predictions
# than for middling ones, so one RMSE does not describe every patient.
#
# ## 4. Where the digits go
#
# A matrix stretches some directions more than others. The factors are its **singular values**
# $\sigma_1 \ge \sigma_2 \ge \dots$, and its condition number is $\kappa = \sigma_{\max} / \sigma_{\min}$. When some
# combination of the columns nearly cancels, $\sigma_{\min}$ is small and $\kappa$ is large: the weights can move far
# in that direction while the predictions hardly change. A float holds about 16 digits, and solving a system can
# cost $\log_{10} \kappa$ of them.
#
# The singular values of $X^\top X$ are the squares of those of $X$. So the normal equations have the condition
# number $\kappa^2$, and lose **twice** as many digits. At $\kappa = 10^8$ none is left.
#
# The cure is never to form $X^\top X$. The **QR factorisation** writes $X = QR$, where $Q$ is $(N, d+1)$ with
# orthonormal columns, $Q^\top Q = I$, and $R$ is square and upper triangular. The normal equations become
# $R^\top R \, w = R^\top Q^\top y$, and at full column rank we can cancel $R^\top$ on paper:
#
# $$R \, w = Q^\top y.$$
#
# $R$ has the same condition number as $X$, not its square. You may use `np.linalg.qr` and `np.linalg.solve`. If you
# write your own factorisation, use Householder reflections or Givens rotations: **Gram–Schmidt falls short**,
# because rounding leaves its $Q$ far from orthogonal on just the matrices that matter. The tests ask for 5 correct
# digits at $\kappa = 10^9$ on targets that can be fitted exactly, and for 9 in every weight on Longley's data, below.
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
# **Figure 3.** Your two solvers recover polynomials of degree 1 to 16 from exact values, so that every error is
# due to rounding. The normal equations fall twice as steeply, and have nothing left by $\kappa = 10^9$, where QR
# still has about seven digits. (On noisy targets part of the error grows as $\kappa^2$ for any method, in
# proportion to the residual; QR adds no such part of its own.)
#
# This happens on real data too. In 1967 James Longley tried the regression programs of his day on 16 years of
# United States employment, with six features that nearly all rise with time. The correct weights have since been
# certified to 15 digits by NIST, the American standards institute.

# %%
Xh, employed = figures.load("longley")
print(f"Condition number: {np.linalg.cond(Xh):.1e}")
print(f"With each column scaled to length 1: {np.linalg.cond(Xh / np.linalg.norm(Xh, axis=0)):.1e}")
for name, solve in solvers.items():
    print(f"{name}: {figures.correct_digits(solve, Xh, employed, figures.CERTIFIED):.1f} correct digits")

# %% [markdown]
# **Question 1 (2 points).** Use the rules of thumb of Figure 3 to predict both solvers' digits on Longley's data,
# once from each of the two condition numbers. Which of them explains what you measured? Then answer a colleague
# who says: "I need no condition number. My weights give the same RMSE as the certified ones, to six digits, so they
# must be right to six digits too."

# %% [markdown] question="digits_on_longley" points=2
# From $\kappa = 4.9 \times 10^9$ the rules give $16 - 9.7 \approx 6$ digits for QR and none for the normal equations.
# From $4.3 \times 10^4$ they give about 11 and 7, which is what we measured. Much of the first number comes from the
# columns' different units, which do these solvers little harm; the near dependence that remains after scaling is
# what costs digits. The colleague is wrong: near dependence means that some large change $v$ of the weights has a
# tiny $Xv$. It adds only $\lVert Xv \rVert^2$ to the squared error, so very different weights share nearly the same
# RMSE. A good RMSE vouches for the fitted values, not for the weights.
#
# *Marking: 1 point for both pairs of predictions, and choosing the scaled number; 1 point for "the weights can move
# far while the error hardly changes".*

# %% [markdown]
# ## 5. When many weights fit equally well
#
# If one column is a combination of the others, or there are more columns than rows, some $v \ne 0$ has $Xv = 0$.
# Such vectors form the **null space**. Adding one to $w$ changes no prediction, so there are infinitely many best
# fits, and both of your solvers break down. We settle the matter by asking for the *shortest* best $w$.
#
# The **singular value decomposition** $X = \sum_k \sigma_k \, u_k v_k^\top$ has orthonormal $u_k$ and orthonormal
# $v_k$. It splits the problem into separate ones: if $w$ has the coordinate $c_k$ along $v_k$, then the residual
# along $u_k$ is $u_k \cdot y - \sigma_k c_k$. Where $\sigma_k > 0$, one $c_k$ makes that zero. Where $\sigma_k = 0$,
# $c_k$ has no effect, and the shortest choice is 0. Hence
#
# $$w = \sum_{k:\ \sigma_k > \tau} \frac{u_k \cdot y}{\sigma_k} \, v_k ,$$
#
# which is orthogonal to the null space. The number of terms is the **rank**.
#
# On paper $\tau = 0$. In floating point a singular value that should be zero comes out as rounding noise, and
# dividing by it would wreck $w$. So values up to and including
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
        w:    the shortest of the (d + 1,) weights of least squared error; the length includes w[0].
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
# **Question 2 (2 points).** In the last fit, one column gets ten times the weight of the other. A report concludes
# that it matters ten times as much to the disease. What do these data really determine about the two weights,
# and where does the ratio of ten come from?

# %% [markdown] question="reading_shared_weights" points=2
# The two columns carry the same information, and the predictions depend only on $w_1 + 10 w_2$. The data determine
# that sum, 10.23 as for bmi alone, and with it the fitted values and the RMSE; any split with that sum fits equally
# well. The ratio comes from our rule for breaking the tie: the shortest $w$ is orthogonal to the null vector
# $(0, 10, -1)$, so $w_2 = 10 w_1$. It reflects the units of the columns and says nothing about the disease.
#
# *Marking: 1 point for "only the combined slope, or the predictions"; 1 point for tracing the ratio to the
# minimum-norm rule and the columns' scales.*

# %% [markdown]
# ## 6. The fit as a projection
#
# At full column rank the fitted values are a linear function of the targets:
#
# $$\hat y = Xw = P y, \qquad P = X (X^\top X)^{-1} X^\top .$$
#
# The $(N, N)$ matrix $P$ drops any vector perpendicularly onto the columns of $X$, and its properties can be read
# from that picture. What is already there stays: $PX = X$. Projecting twice is projecting once: $P^2 = P$. The
# drop is perpendicular: $P^\top = P$. And it keeps $d + 1$ directions and removes the rest, so its trace is $d + 1$.
#
# Any route to $P$ is allowed. Try putting $X = QR$ into the formula first: nearly everything cancels.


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
# **Figure 4.** The diagonal entry $P_{ii}$ is the **leverage** of row $i$: raise $y_i$ by 1, and $\hat y_i$ follows by
# $P_{ii}$. It depends on the features alone. The patients farthest from the mean bmi pull hardest on the line,
# so theirs are the records in which a typing error would do most harm.
#
# ## 7. Walking downhill
#
# Least squares is unusual in having a formula. The later models of this course have none, and are fitted by
# following the slope of the error. It is best to learn that method here, where we know the answer.
#
# The error is the *mean* of the squares, with no factor of one half. Row $i$ contributes $(x_i \cdot w - y_i)^2$,
# whose gradient by the chain rule is $2 \, (x_i \cdot w - y_i) \, x_i$. Averaging over the rows,
#
# $$E(w) = \frac{1}{N} \lVert Xw - y \rVert^2, \qquad \nabla E(w) = \frac{2}{N} \, X^\top (Xw - y).$$
#
# Set it to zero, and the normal equations appear again.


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
# The gradient points uphill, so **gradient descent** steps the other way, by a fixed **rate** $\eta$:
#
# $$w^{(0)} = 0, \qquad w^{(t+1)} = w^{(t)} - \eta \, \nabla E(w^{(t)}).$$
#
# Along the singular vector $v_k$, each step multiplies the distance from the best fit by $1 - 2 \eta \sigma_k^2 / N$.
# The steepest direction limits the rate: above $N / \sigma_{\max}^2$, the iterates swing ever wider. The flattest
# direction then sets the pace, and the number of steps needed grows as $\kappa^2$.
#
# Your function should record exactly what this rule does. Take all the steps, with no early stop and no
# safeguard, even if the rate is too large.


# %% exercise="gradient_descent" points=3 helpers=["mse_gradient"]
def gradient_descent(Xh: np.ndarray, y: np.ndarray, rate: float, steps: int) -> np.ndarray:
    """Descend the mean squared error from w = 0.

    Xh:    (N, d + 1) design matrix of any shape and rank.
    y:     (N,) targets.
    rate:  the factor on the gradient, >= 0.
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
    runs[f"{description}, rate {rate}"] = Xh, path, best
    reached, least = (regression_metrics(y, Xh @ w)["rmse"] for w in (path[-1], best))
    print(
        f"{description}: κ = {np.linalg.cond(Xh):.0f}, rmse {reached:.2f} after 50 steps; the least is {least:.2f}"
    )
figures.descents(y, runs)

# %% [markdown]
# **Figure 5.** Fifty steps of your descent, over contours of the RMSE. Both panels describe the same family of
# lines. On the left the error is a long valley, even narrower than it looks: compare the scales of the axes.
# At a rate close to the limit, the iterates bounce from wall to wall and come to rest on the floor, far from the
# star, with the intercept almost unmoved. On the right the feature has mean 0 and standard deviation 1, so that
# $\kappa = 1$: the contours are circles, and the gradient points straight at the answer.
#
# ## 8. The prediction
#
# More columns can only lower the error on the rows that were fitted, so that error cannot tell us whether they
# help. We fit on the first 342 patients and keep the last 100 for the test.

# %%
everything, y = figures.load("diabetes")
train, test = slice(None, 342), slice(342, None)
print(f"{'':22}{'train rmse':>12}{'test rmse':>12}{'test r2':>10}")
for description, Xh in [
    ("the mean", np.array(polynomial_features(z, 0))),
    ("a line in bmi", np.array(polynomial_features(z, 1))),
    ("degree 9 in bmi", np.array(polynomial_features(z, 9))),
    ("all ten measurements", everything),
]:
    y_hat = Xh @ qr_solve(Xh[train], y[train])
    fitted, unseen = (regression_metrics(y[rows], y_hat[rows]) for rows in (train, test))
    print(f"{description:22}{fitted['rmse']:12.1f}{unseen['rmse']:12.1f}{unseen['r2']:10.2f}")
figures.forecasts(y[test], y_hat[test])

# %% [markdown]
# **Figure 6.** The model with all ten measurements, on 100 patients that it never saw. The points follow the
# diagonal over the whole range, but a single patient can still be missed by 100 or more.
#
# ## What you found
#
# One visit explains a little over half of the variation in new patients, and cuts the RMSE from 78 to 52. The gain
# comes from new information: eight more powers of bmi lower the training error and raise the test error. Whether
# all ten measurements are needed is the question of the notebook on stepwise selection.
#
# | Method | Use it when | Its weakness |
# |---|---|---|
# | Normal equations | $\kappa$ is small | they lose $2 \log_{10} \kappa$ digits |
# | QR | the columns are independent | it needs full column rank |
# | SVD | the rank is in doubt | it takes the most arithmetic of the three |
# | Gradient descent | there is no formula, or $X$ is too large to factorise | its steps grow as $\kappa^2$: standardise first |
#
# Outside this notebook, call `np.linalg.lstsq`. It does what your `min_norm_solve` does.
#
# Before you hand in, restart the kernel and run all cells.
