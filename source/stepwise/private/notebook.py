# %% [markdown]
# # Choosing features: best subset and stepwise search
#
# **A clinic records ten features to predict how a patient's diabetes will progress. Which of them does the
# model need?** Six of the ten come from a blood test, and several contain almost the same information. Every
# weight that we fit adds some noise to the prediction, so a smaller model may be simpler and also more
# accurate. To find one, we need a fair estimate of the error of a set of features, and a method to search
# among the sets. You will build both. Then you will see how a search can give a misleading result.
#
# By the end you will be able to
#
# - explain why the training error cannot choose a model, and compare models by AIC, BIC or cross-validation;
# - search exhaustively, forwards, backwards and in both directions, and count the models that each search
#   fits;
# - show where a greedy search fails, and why the estimated error of the selected model is too low.
#
# **Time:** about two and a half hours. **Points:** {{points}}
#
# **How to work.** Run the cells in order. In each exercise, replace `raise NotImplementedError()` with your
# code, then run the check below it. The checks are worked examples. Your grade comes from hidden tests, which
# use other inputs and require only what the text and the docstring state. These rules hold for every
# function:
#
# - Use NumPy and the standard library. SciPy, scikit-learn and statsmodels are not allowed.
# - Arguments may hold ints or floats. Never change them: `subset.append(j)` and `subset.sort()` write into
#   the caller's list, while `subset + [j]` and `sorted(subset)` make new ones.
# - The same arguments must give the same result. Do not round it.
# - Unless an exercise says otherwise, a result must be correct to about ten digits. So do not add a small
#   constant "for safety", as in `a / (b + 1e-8)`. With such a constant, you lose a fifth of the points if
#   five digits are still correct, and more if they are not.
# - Compute the result only from the arguments. The lesson's data and other variables do not exist during
#   grading.
# - You may call `add_intercept` and your earlier functions, and add your own helper functions.

# %% given=true off_limits=["scipy", "sklearn", "statsmodels"]
import numpy as np


def add_intercept(X: np.ndarray) -> np.ndarray:
    """The design matrix: a column of ones, followed by the columns of X, if it has any."""
    return np.column_stack([np.ones(len(X)), X])


# %% words=["exhaustive", "forward", "backward", "bidirectional", "nothing", "progression", "CV"]
import figures
from autograder.testing.visible import check, expect

X, y = figures.load_diabetes()
formula = X[:, 4] - X[:, 6] - np.exp(X[:, 8]) / 5
print(
    f"s2 is within 0.05 of s1 - s3 - exp(s5) / 5 on {np.sum(abs(X[:, 5] - formula) < 0.05)} of {len(y)} rows"
)
figures.correlations(X, y)

# %% [markdown]
# **Figure 1.** Correlations between the features of 442 patients, and with the target in the last row. It
# would be a mistake to keep only the features with the largest correlations in that row. `s4` looks useful
# there, but it is strongly correlated with `s2`, `s3` and `s5`. `sex` looks useless, but all three criteria
# in section 4 select it. The value of a feature depends on which other features are in the model.
#
# The features `s1` to `s6` are blood values, and they are not six independent measurements. On 438 of the 442
# rows, `s2` agrees with a formula in `s1`, `s3` and `s5`, so it was calculated from them. The origin of the
# data is in `data/README.md`.
#
# ## 1. Fitting a subset
#
# `X` has $d$ feature columns, numbered from 0, and no column of ones. A **subset** $S$ is a collection of
# these numbers. It may be a list, a tuple, a set or an array of ints, in any order. Your functions must
# accept all of these types, and may return any of them. NumPy cannot index with a set, so start with
# `sorted(subset)`, which always gives a list.
#
# The model of $S$ has an intercept and one weight for each column in $S$. Its **residual sum of squares** is
#
# $$\text{RSS}(S) = \min_w \sum_{i=1}^{N} \Big( y_i - w_0 - \sum_{j \in S} w_j \, x_{ij} \Big)^2 .$$
#
# The model always has an intercept, so the empty subset is also a model: it predicts the mean of $y$.
#
# A search may try columns that are copies or linear combinations of other columns, or more columns than there
# are rows. The best weights are then not unique, but the RSS is. You may use `np.linalg.lstsq` in this
# lesson, and it finds best weights at any rank. Compute the residuals from these weights yourself, because in
# these cases the sum of squares that `lstsq` returns is an empty array.
#
# There is one limit. When columns are *almost* dependent, with a condition number near $10^{15}$,
# floating-point arithmetic cannot decide whether they are dependent. The computed RSS can then be wrong. The
# docstring excludes such inputs.


# %% exercise="subset_rss" points=3
def subset_rss(X: np.ndarray, y: np.ndarray, subset) -> float:
    """Fit y by least squares on an intercept and some of the columns.

    X:      (N, d) features, without a column of ones. Any shape and any rank. In the design matrix of
            the subset, the largest singular value is at most 1e6 times the smallest one that is not zero.
    y:      (N,) targets.
    subset: column indices of X, as a list, tuple, set or array, in any order. It may be empty.

    Returns the sum of the squared residuals, as a single number.
    """
    ### BEGIN SOLUTION
    Xh = add_intercept(X[:, sorted(subset)])
    residual = y - Xh @ np.linalg.lstsq(Xh, y, rcond=None)[0]
    return float(residual @ residual)
    ### END SOLUTION


# %% check="subset_rss"
@check("subset_rss")
def _():
    # On column 0 the best line is 1.2 + 1.2 x. Column 2 is twice column 0, and adds nothing to it.
    X, y = np.array([[0, 1, 0], [1, 0, 2], [2, 0, 4], [3, 1, 6]]), np.array([1, 3, 3, 5])
    expect(subset_rss(X, y, [0]), 0.8, "the RSS of [0]")
    expect(subset_rss(X, y, ()), 8, "the RSS of the empty subset")
    expect(subset_rss(X, y, {2, 0}), 0.8, "the RSS of {2, 0}")
    expect(subset_rss(X, y, np.array([1, 2])), 0.8, "the RSS of np.array([1, 2])")


# %% [markdown]
# ## 2. Information criteria
#
# A larger model can always reproduce a smaller one, by giving its extra columns the weight zero. So in exact
# arithmetic the RSS **never increases** when a column is added, and the RSS alone would always choose all the
# columns. Even a column of random numbers reduces it, on average by a fraction of about $1/N$.
#
# The error on new rows has two parts that we can influence. If we omit a useful column, the predictions are
# wrong on average over all possible training sets. This is **bias**. Each weight that we fit makes the
# predictions vary more from one training set to another. This is **variance**. Removing a column usually
# increases the bias and reduces the variance. A good subset has a little more bias than the full model, and
# much less variance.
#
# An **information criterion** adds a penalty for each weight. If the noise is Gaussian, then $-2$ times the
# log-likelihood of the best fit to $N$ rows is $N \ln(\text{RSS}/N)$ plus a constant. The Akaike information
# criterion (AIC) and the Bayesian information criterion (BIC) add a penalty for each of the $k$ weights,
# including the intercept:
#
# $$\text{AIC} = N \ln \frac{\text{RSS}}{N} + 2k, \qquad \text{BIC} = N \ln \frac{\text{RSS}}{N} + k \ln N .$$
#
# Lower values are better. Only differences matter, and the values may be negative. A useless column reduces
# the first term by about 1. The AIC penalty is 2 per weight: 1 cancels this false improvement, and 1 accounts
# for the extra error that the useless weight causes on new rows. BIC tries to find the columns whose true
# weights are not zero, and its penalty is larger: 6.1 per weight for our 442 patients. In the code, $N$ is
# the argument `n`.


# %% exercise="information_criterion" points=2
def information_criterion(rss: float, n: int, k: int, kind: str) -> float:
    """Compute the AIC or the BIC of a fit.

    rss:  the residual sum of squares, > 0, however small.
    n:    the number of rows.
    k:    the number of weights. The caller has already counted the intercept.
    kind: "aic" or "bic".

    Returns the criterion, with natural logarithms and no further constant.
    """
    ### BEGIN SOLUTION
    penalty = {"aic": 2, "bic": np.log(n)}[kind]
    return float(n * np.log(rss / n) + penalty * k)
    ### END SOLUTION


# %% check="information_criterion"
@check("information_criterion")
def _():
    # With rss = n the first term is zero, and only the penalty is left.
    expect(information_criterion(100, 100, 3, "aic"), 6, "the AIC")
    expect(information_criterion(100, 100, 3, "bic"), 13.815511, "the BIC")
    expect(information_criterion(50.0, 100, 3, "aic"), -63.314718, "the AIC, for half the RSS,")


# %% [markdown]
# ## 3. Cross-validation
#
# The information criteria estimate the error on new rows from an assumption about the noise.
# **Cross-validation** (CV) measures that error directly. Divide the rows into groups, called **folds**. For
# each fold, fit the model, including its intercept, on all the *other* rows, and predict the rows of the
# held-out fold. Every row then has a prediction $\hat y_i^{\,\text{out}}$ from a fit that did not use it, and
#
# $$\text{CV}(S) = \frac{1}{N} \sum_{i=1}^{N} \big( y_i - \hat y_i^{\,\text{out}} \big)^2 .$$
#
# This is a mean over the rows. When the folds have different sizes, it differs from the mean of the folds'
# mean errors, in which a row of a small fold counts more. The fold numbers only identify the folds. They do
# not have to start at 0, be consecutive or be in order. They are an argument so that we can compare all
# subsets on the same folds.


# %% exercise="cv_risk" points=4 helpers=["subset_rss"]
def cv_risk(X: np.ndarray, y: np.ndarray, subset, folds: np.ndarray) -> float:
    """Cross-validate the least-squares fit on an intercept and some of the columns.

    X:      (N, d) features, without a column of ones.
    y:      (N,) targets.
    subset: column indices of X, as for subset_rss. It may be empty.
    folds:  (N,) ints; folds[i] is the fold of row i. They may be any integers, negative ones too.
            There are from 2 to N folds, of any sizes. Without any one of them, the fit has full rank.

    Returns the mean, over all N rows, of the squared error of the fit made without that row's fold.
    """
    ### BEGIN SOLUTION
    Xh, y_hat = add_intercept(X[:, sorted(subset)]), np.zeros(len(y))
    for fold in np.unique(folds):
        out = folds == fold
        y_hat[out] = Xh[out] @ np.linalg.lstsq(Xh[~out], y[~out], rcond=None)[0]
    return float(np.mean((y - y_hat) ** 2))
    ### END SOLUTION


# %% check="cv_risk"
@check("cv_risk")
def _():
    X, y = np.array([[0], [1], [2], [3], [4]]), np.array([0, 3, 2, 6, 4])
    folds = np.array([7, -1, 7, -1, 7])
    # Fold 7 is predicted by the mean 4.5, and fold -1 by the mean 2: (26.75 + 17) / 5.
    expect(cv_risk(X, y, set(), folds), 8.75, "the risk of the empty subset")
    # Fold 7 is predicted by the line 1.5 + 1.5 x, and fold -1 by the line x: (20.75 + 13) / 5.
    expect(cv_risk(X, y, [0], folds), 6.75, "the risk of [0]")


# %%
noisy, y = figures.load_diabetes(noise=60)
folds = np.arange(len(y)) % 5
sizes = [*range(3, 10), *range(10, 71, 5)]
training = [subset_rss(noisy, y, list(range(size))) / len(y) for size in sizes]
figures.growing_model(sizes, training, [cv_risk(noisy, y, list(range(size)), folds) for size in sizes])

# %% [markdown]
# **Figure 2.** We add the ten features in the order of the file, and then 60 columns of random numbers. The
# training error, from your `subset_rss`, continues to decrease when noise is added. Your `cv_risk` shows that
# the predictions for new rows become worse. This is overfitting.
#
# ## 4. Trying every subset
#
# Evaluating a subset and searching among subsets are separate tasks. So each search takes a function
# `risk(subset)` as an argument. It returns one number, the **risk**, such as the AIC, the BIC or the CV
# error. A lower risk is better. These rules hold for all four searches:
#
# - `risk` accepts any collection of indices from 0 to $d - 1$, in any order, and $d \ge 1$.
# - Risks can be negative, zero, very large, very small or very close together, but no two subsets have the
#   same risk. Compare them with `<` and no tolerance. If you store the lowest risk so far, start from
#   `np.inf`.
# - Assume nothing else. The risk may increase with one column and decrease again with the next.
#
# The checks use this small example with $d = 3$. Column 0 is the best single column, but the best subset is
# $\{1, 2\}$.


# %% given=true
def toy_risk(subset) -> float:
    risks = {(): 10, (0,): 6, (1,): 7, (2,): 8, (0, 1): 5, (0, 2): 5.5, (1, 2): 1, (0, 1, 2): 4}
    return risks[tuple(sorted(set(subset)))]


# %% [markdown]
# An **exhaustive search** tries every subset, so it always finds the lowest risk. Each column is either
# included or not, so there are $2^d$ subsets, including the empty and the full one. `itertools.combinations`
# lists the subsets of one size. Import it inside your function.


# %% exercise="best_subset" points=2
def best_subset(risk, d: int):
    """Search all 2 ** d subsets of the columns 0, ..., d - 1.

    risk: a function from a subset to a number.
    d:    the number of columns, >= 1.

    Returns the subset of least risk, as a collection of indices. It may be empty or full.
    """
    ### BEGIN SOLUTION
    from itertools import combinations

    return min((subset for size in range(d + 1) for subset in combinations(range(d), size)), key=risk)
    ### END SOLUTION


# %% check="best_subset"
@check("best_subset")
def _():
    expect(best_subset(toy_risk, 3), {1, 2})
    expect(
        best_subset(lambda subset: toy_risk(subset) + 5 * len(subset), 3),
        set(),
        "the result, with a penalty of 5 per column,",
    )
    expect(
        best_subset(lambda subset: toy_risk(subset) - 9 * len(subset), 3),
        {0, 1, 2},
        "the result, with a reward of 9 per column,",
    )


# %%
def criterion(kind, X, y):
    """A risk function that gives the AIC or the BIC of a subset of the columns of X."""
    return lambda subset: information_criterion(subset_rss(X, y, subset), len(y), len(subset) + 1, kind)


risks = {
    "AIC": criterion("aic", X, y),
    "BIC": criterion("bic", X, y),
    "CV": lambda s: cv_risk(X, y, s, folds),
}
tables = {name: figures.asked(best_subset, risk, 10) for name, risk in risks.items()}
for name, table in tables.items():
    winner = min(table, key=table.get)
    print(
        f"{name:3} chooses {figures.named(winner):25} at {table[winner]:.1f}; all ten have {risks[name](range(10)):.1f}"
    )
figures.risk_against_size(tables)

# %% [markdown]
# **Figure 3.** Each dot is one of the 1024 subsets that your search tried, moved a little sideways so that
# the dots do not hide each other. The worst subsets are above the range that is shown. All three risks
# decrease quickly up to five columns, and have their minimum at five or six. BIC has the larger penalty, so
# it has its minimum first, and then increases fastest. Several dots are just above the minimum: other subsets
# are almost as good as the best one.
#
# ## 5. One column at a time
#
# Each extra column doubles the work of the exhaustive search. At 1000 fits per second, 10 columns need one
# second, and 40 columns need 35 years. **Forward stepwise selection** is much faster. It is **greedy**, which
# means that it makes the best choice at each step and never changes an earlier choice:
#
# 1. Start with the empty subset.
# 2. Try to add each column that is not yet in the subset. Add the one that gives the lowest risk.
# 3. Repeat until the subset has all $d$ columns, **even if the risk increases**, because it may decrease
#    again later.
# 4. This gives a **path** of $d + 1$ subsets, including the empty and the full one. Choose the one with the
#    lowest risk.
#
# The first round has $d$ candidates, the next $d - 1$, and so on. With the empty subset, that makes
#
# $$1 + d + (d - 1) + \dots + 1 = 1 + \frac{d(d+1)}{2}$$
#
# models, which is 821 for 40 columns. This is your **limit**: you may call `risk` on at most this number of
# different subsets. A second call on the same subset does not count. If you change one list in place, put a
# *copy* of it in the path each time.


# %% exercise="forward_stepwise" points=3
def forward_stepwise(risk, d: int) -> tuple:
    """Add the columns greedily, asking risk about at most 1 + d (d + 1) / 2 distinct subsets.

    risk: a function from a subset to a number.
    d:    the number of columns, >= 1.

    Returns (path, best):
        path: a list of d + 1 subsets, from empty to full, each with one column more than the last.
        best: the subset of least risk in path.
    """
    ### BEGIN SOLUTION
    path = [set()]
    for _ in range(d):
        path.append(min((path[-1] | {j} for j in range(d) if j not in path[-1]), key=risk))
    return path, min(path, key=risk)
    ### END SOLUTION


# %% check="forward_stepwise"
@check("forward_stepwise")
def _():
    path, best = forward_stepwise(toy_risk, 3)
    expect(len(path), 4, "the length of path")
    for step, subset in enumerate([set(), {0}, {0, 1}, {0, 1, 2}]):
        expect(path[step], subset, f"path[{step}]")
    expect(best, {0, 1, 2}, "best")
    # Along the same path, these risks are -10, -12.5, -12 and -11.5.
    path, best = forward_stepwise(lambda subset: toy_risk(subset) + 1.5 * len(subset) - 20, 3)
    expect(len(path), 4, "the length of path, when the risk increases along it,")
    expect(best, {0}, "best, with a penalty of 1.5 per column,")


# %%
path, best = forward_stepwise(risks["BIC"], 10)
figures.greedy_against_best(path, tables["BIC"])

# %% [markdown]
# **Figure 4.** With 56 fits instead of 1024, your forward search finds the best subset of every size except
# five. The best five columns include `s3` and not `s1`. But the search added `s1` in the previous step, and
# cannot remove it. In these data, those five columns also have the lowest BIC of all subsets.
#
# **Backward stepwise selection** works in the opposite direction. Start with all the columns. At each step,
# remove the column whose removal *leaves* the lowest risk, until no column is left. The limit on the number
# of subsets is the same. This search evaluates each column together with all the others, so it can find
# columns that are only useful together, as in `toy_risk`. But it must start by fitting the full model, which
# gives no information when there are more columns than rows.


# %% exercise="backward_stepwise" points=3 helpers=["forward_stepwise"]
def backward_stepwise(risk, d: int) -> tuple:
    """Remove the columns greedily, asking risk about at most 1 + d (d + 1) / 2 distinct subsets.

    risk: a function from a subset to a number.
    d:    the number of columns, >= 1.

    Returns (path, best):
        path: a list of d + 1 subsets, from full to empty, each with one column fewer than the last.
        best: the subset of least risk in path.
    """
    ### BEGIN SOLUTION
    path = [set(range(d))]
    for _ in range(d):
        path.append(min((path[-1] - {j} for j in path[-1]), key=risk))
    return path, min(path, key=risk)
    ### END SOLUTION


# %% check="backward_stepwise"
@check("backward_stepwise")
def _():
    path, best = backward_stepwise(toy_risk, 3)
    expect(len(path), 4, "the length of path")
    for step, subset in enumerate([{0, 1, 2}, {1, 2}, {1}, set()]):
        expect(path[step], subset, f"path[{step}]")
    expect(best, {1, 2}, "best")


# %% [markdown]
# ## 6. Adding and removing columns
#
# Neither of these searches can undo a decision, but **bidirectional selection** can. It starts from the empty
# subset. In each round it compares all $d$ possible single moves, where a move adds one column or removes
# one. If the best move reduces the risk, even by a very small amount, the search makes that move. Otherwise
# it stops.
#
# A column may be added, removed and added again, and there may be many more than $d$ rounds. The search
# always ends, because the risk decreases at every move, so no subset is visited twice. It ends at a **local
# minimum**, which is a subset that no single move improves.


# %% exercise="bidirectional_stepwise" points=3
def bidirectional_stepwise(risk, d: int):
    """From the empty subset, make the best single addition or removal while it lowers the risk.

    risk: a function from a subset to a number.
    d:    the number of columns, >= 1.

    Returns the subset reached, as a collection of indices. It may be empty.
    """
    ### BEGIN SOLUTION
    current = set()
    while True:
        moved = min((current ^ {j} for j in range(d)), key=risk)
        if risk(moved) >= risk(current):
            return current
        current = moved
    ### END SOLUTION


# %% check="bidirectional_stepwise"
@check("bidirectional_stepwise")
def _():
    # It adds 0, 1 and 2, and then removes 0: the risks are 10, 6, 5, 4 and 1.
    expect(bidirectional_stepwise(toy_risk, 3), {1, 2})
    # With a penalty of 1.5 per column, {0} has risk 7.5 and every move is worse, though {1, 2} has 4.
    expect(
        bidirectional_stepwise(lambda subset: toy_risk(subset) + 1.5 * len(subset), 3),
        {0},
        "the result, with that penalty,",
    )


# %%
bic = risks["BIC"]
for name, subset in {
    "exhaustive": best_subset(bic, 10),
    "forward": forward_stepwise(bic, 10)[1],
    "backward": backward_stepwise(bic, 10)[1],
    "bidirectional": bidirectional_stepwise(bic, 10),
}.items():
    print(f"{name:14} BIC {bic(subset):.2f}  {figures.named(subset)}")

sizes, counts = range(1, 21), {}
for search in (best_subset, forward_stepwise, backward_stepwise, bidirectional_stepwise):
    affordable = sizes[:11] if search is best_subset else sizes
    counts[search.__name__] = [len(figures.asked(search, criterion("bic", noisy, y), d)) for d in affordable]
figures.models_fitted(sizes, counts)

# %% [markdown]
# **Figure 5.** The number of models that your searches fitted, when they could choose among the ten features
# and then also among columns of noise. On this logarithmic scale, $2^d$ is a straight line. We stopped the
# exhaustive search at 11 columns, because at 20 it needs more than a million fits. The forward and backward
# searches fit exactly the same number of models. The bidirectional search has no fixed limit, but it stops
# early, so here it fits the fewest models when many columns are useless.
#
# **Question 1 (2 points).** Compare the four subsets printed above. Why does the bidirectional search not
# reach the subset of the exhaustive search, although it may remove columns? A report on its result says: "The
# search did not select `s3`, so `s3` is unrelated to the disease." Respond to this, with evidence from this
# lesson.

# %% [markdown] question="what_the_search_missed" points=2
# To go from its subset to the best one, the search would have to remove `s1` and `s2` and add `s3`, which is
# three moves. Each single move increases the BIC, so the search is at a local minimum and stops. The report
# confuses "adds little to these columns" with "unrelated". Alone, `s3` has a correlation of -0.39 with the
# progression, and it is in the best subset. Also, `s2` was calculated from `s1`, `s3` and `s5`, so the
# selected columns already contain the information in `s3`. The BIC of the two subsets differs by only 0.4,
# and another sample could easily reverse their order.
#
# **Rubric**
#
# - 1 point: The search is at a local minimum: the best subset is several moves away, and each single move
#   increases the BIC.
# - 1 point: Correlated columns can replace each other, and the lesson gives evidence that `s3` is related to
#   the disease.

# %% [markdown]
# ## 7. Selection bias
#
# Cross-validation gives a fair estimate for a subset that was chosen in advance. But we chose our subset
# *because* it has a low risk on these rows. To measure the effect, we add 30 columns of noise to the ten
# features, and run your search on a random half of the patients. Then we cross-validate the selected subset
# on the other half, which was not used in the search.
#
# The result of one split is very noisy, so we average ten runs: five splits, in which each half is used once
# for the search. A subset that is fixed in advance then has the same CV error in both columns of the table.
# Any difference between the columns is caused by the search.

# %%
rng, results = np.random.default_rng(0), {}
for _ in range(5):
    halves = rng.permutation(len(y)).reshape(2, -1)
    for choosing, fresh in (halves, halves[::-1]):
        own, other = (
            lambda s, rows=rows: cv_risk(noisy[rows], y[rows], s, folds[:221]) for rows in (choosing, fresh)
        )
        for name, subset in {
            "all 40 columns": range(40),
            "the ten features": range(10),
            "search by CV": bidirectional_stepwise(own, 40),
            "search by BIC": bidirectional_stepwise(criterion("bic", noisy[choosing], y[choosing]), 40),
        }.items():
            results.setdefault(name, []).append(
                [len(subset), sum(j >= 10 for j in subset), own(subset), other(subset), 1 in subset]
            )
print(
    f"{'':17}{'columns':>9}{'of noise':>10}{'CV, search half':>17}{'CV, other half':>16}{'runs with sex':>15}"
)
for name, rows in results.items():
    print("{:17}{:9.1f}{:10.1f}{:17.0f}{:16.0f}{:15.0%}".format(name, *np.mean(rows, axis=0)))

# %% [markdown]
# **Question 2 (2 points).** The search by CV has the lowest error on the half that it searched, but not on
# the other half. However, no row was ever predicted by a fit that had used it. Why is the first estimate too
# low? With only one data set, how would you estimate the error of the whole procedure "search, then fit"?

# %% [markdown] question="the_winners_score" points=2
# Each CV error is the true error of the subset plus a random error that depends on these rows. The search
# takes the minimum of hundreds of such estimates. So it prefers subsets whose random error is negative, such
# as subsets with noise columns that are correlated with $y$ only in this sample. The held-out rows did not
# affect the weights, but they did affect the choice of columns. For a fair estimate, set a test set aside
# before any search. Or use nested cross-validation: repeat the whole search on each training set, and
# evaluate its result on the held-out fold.
#
# **Rubric**
#
# - 1 point: The same rows were used to choose the subset, and the minimum of many noisy estimates is too low.
# - 1 point: A fair estimate needs a test set, or an outer fold, that the search never sees.

# %% [markdown]
# ## What you found
#
# The model needs five or six of the ten features. On all 442 patients, the three criteria select `sex`,
# `bmi`, `bp` and `s5`, and either `s3` or the pair `s1` and `s2`. The two choices predict almost equally
# well. But `s2` is calculated from `s1`, `s3` and `s5`, so the clinic must measure `s3` in both cases. The
# subset with `s3` needs two blood measurements, and the other needs three.
#
# The greedy searches come within 0.5 of the best BIC, with about 5% of the fits. Compared with all ten
# features, the selected model is simpler but not much more accurate. When there are many useless columns,
# selection also improves the predictions, but by less than the risk of the selected subset suggests.
#
# A search either includes a column or excludes it, and other data can reverse that decision. In section 7,
# with half of the patients and 30 columns of noise, the search by BIC selects `sex` in only 2 of the 10 runs.
# Ridge regression and the lasso, in the next lesson, shrink the weights gradually instead.
#
# Before you hand in, restart the kernel and run all cells.
