# %% [markdown]
# # Choosing variables: best subset and stepwise search
#
# **A clinic takes ten measurements to predict how a patient's diabetes will progress. Which of them could it do
# without?** Six of the ten come from a blood test, and several tell nearly the same story. Every weight that we fit
# adds noise of its own to the prediction, so a smaller model may be cheaper and also more accurate. To find one we
# need a fair score for a set of columns, and a way to search the sets. You will build both, and then see how a
# search can fool the person who runs it.
#
# By the end you will be able to
#
# - explain why the training error cannot choose a model, and score one by AIC, BIC or cross-validation;
# - search exhaustively, forwards, backwards and in both directions, and count what each search costs;
# - show where a greedy search goes wrong, and why the winner's score flatters it.
#
# **Time:** about two and a half hours. **Points:** 20 for seven functions, and 4 for two written answers.
#
# **How to work.** Run the cells in order. In each exercise, replace `raise NotImplementedError()` with your
# code, then run the check below it. The checks are worked examples; your grade comes from hidden tests of what
# the text and the docstring state, on other inputs. These rules hold for every function:
#
# - Use NumPy and the standard library. SciPy, scikit-learn and statsmodels are off limits.
# - Arguments may hold ints or floats. Never change them: `subset.append(j)` and `subset.sort()` write into the
#   caller's list, while `subset + [j]` and `sorted(subset)` make new ones.
# - The same arguments must give the same result. Do not round it.
# - Unless an exercise says otherwise, a result must be right to about ten digits. So add no small constant "for
#   safety", as in `a / (b + 1e-8)`. Such a guard costs a fifth of the points where five digits stay right, and
#   more where they do not.
# - Compute from the arguments alone. The lesson's data and other variables do not exist during grading.
# - You may call `add_intercept` and your earlier functions, and add helpers of your own.

# %% given=true off_limits=["scipy", "sklearn", "statsmodels"]
import numpy as np


def add_intercept(X: np.ndarray) -> np.ndarray:
    """The design matrix: a column of ones, followed by the columns of X, if it has any."""
    return np.column_stack([np.ones(len(X)), X])


# %%
import figures
from autograder.testing.visible import check, expect

X, y = figures.load_diabetes()
figures.correlations(X, y)

# %% [markdown]
# **Figure 1.** Correlations among the measurements of 442 patients; `s1` to `s6` are the blood values. Keeping the
# strongest entries of the last row would be a poor plan. `s4` looks useful there, but it overlaps with `s2`, `s3`
# and `s5`. `sex` looks useless, and will turn out to be in every model that we choose. What a column is worth
# depends on its company. The origin of the data is in `data/README.md`.
#
# ## 1. Fitting a subset
#
# `X` holds $d$ feature columns, numbered from 0, and no column of ones. A **subset** $S$ is a collection of those
# numbers. It may be a list, a tuple, a set or an array of ints, in any order: your functions must take all of these,
# and may return any. NumPy cannot index with a set, so begin with `sorted(subset)`, which always gives a list.
#
# The model of $S$ has an intercept and one weight for each column in $S$. Its **residual sum of squares** is
#
# $$\text{RSS}(S) = \min_w \sum_{i=1}^{N} \Big( y_i - w_0 - \sum_{j \in S} w_j \, x_{ij} \Big)^2 .$$
#
# The intercept is always there, so the empty subset is a model too: it predicts the mean of $y$.
#
# A search will try columns that are copies or combinations of one another, and perhaps more columns than there are
# rows. The best weights are then not unique, but the RSS is. `np.linalg.lstsq` is allowed in this notebook, and
# finds best weights at any rank. Compute the residuals from those weights yourself: the sum of squares that `lstsq`
# also returns is an empty array in just these cases.


# %% exercise="subset_rss" points=3
def subset_rss(X: np.ndarray, y: np.ndarray, subset) -> float:
    """Fit y by least squares on an intercept and some of the columns.

    X:      (N, d) features, without a column of ones. Any shape and any rank.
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
# ## 2. Charging for each weight
#
# A larger model can always copy a smaller one, by giving its extra columns the weight zero. So the RSS **never
# rises** as columns are added, and on its own it would always choose them all. Even a column of random numbers
# helps: on average it removes about one part in $N$ of the RSS.
#
# On new rows, two errors pull against each other. Leaving out a column that matters makes the predictions wrong on
# average over samples, which is **bias**. Each weight that is fitted makes them swing more from one sample to the
# next, which is **variance**. A good subset accepts a little of the first to shed much of the second.
#
# An **information criterion** makes each weight pay its way. If the noise is Gaussian, minus twice the
# log-likelihood of the best fit to $n$ rows is $n \ln(\text{RSS}/n)$, apart from a constant. Akaike's criterion and
# the Bayesian one add a charge for each of the $k$ coefficients, the intercept among them:
#
# $$\text{AIC} = n \ln \frac{\text{RSS}}{n} + 2k, \qquad \text{BIC} = n \ln \frac{\text{RSS}}{n} + k \ln n .$$
#
# Lower is better. Only differences matter, and the values may be negative. A useless column lowers the first term by
# about 1, and AIC charges 2: once to take back that false gain, and once for the harm that the needless weight does
# on new rows. BIC aims to find the columns that truly belong, and charges more: 6.1 for our 442 patients.


# %% exercise="information_criterion" points=2
def information_criterion(rss: float, n: int, k: int, kind: str) -> float:
    """Score a fit by its error and its size.

    rss:  the residual sum of squares, > 0, however small.
    n:    the number of rows.
    k:    the number of coefficients. The caller has already counted the intercept.
    kind: "aic" or "bic".

    Returns the criterion, with natural logarithms and no further constant.
    """
    ### BEGIN SOLUTION
    charge = {"aic": 2, "bic": np.log(n)}[kind]
    return float(n * np.log(rss / n) + charge * k)
    ### END SOLUTION


# %% check="information_criterion"
@check("information_criterion")
def _():
    # With rss = n the first term is zero, and only the charge is left.
    expect(information_criterion(100, 100, 3, "aic"), 6, "the AIC")
    expect(information_criterion(100, 100, 3, "bic"), 13.815511, "the BIC")
    expect(information_criterion(50.0, 100, 3, "aic"), -63.314718, "the AIC, for half the RSS,")


# %% [markdown]
# ## 3. Asking rows that the fit has not seen
#
# The criteria estimate the error on new rows from a theory of the noise. **Cross-validation** measures it. Give each
# row a fold number. For each fold in turn, fit the model, intercept included, on all the *other* rows, and predict the
# rows of that fold. Every row then has a prediction $\hat y_i^{\,\text{out}}$ from a fit that never saw it, and
#
# $$\text{CV}(S) = \frac{1}{N} \sum_{i=1}^{N} \big( y_i - \hat y_i^{\,\text{out}} \big)^2 .$$
#
# This is a mean over rows. The mean of the folds' own mean errors is another number when the folds differ in size,
# as it gives more say to the rows of a small fold. The fold numbers are only labels: they need not start at 0, be
# consecutive or come in order. They are an argument so that every subset can be judged on the same folds.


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
# **Figure 2.** A model grows by the ten measurements, in file order, and then by 60 columns of random numbers. Your
# `subset_rss` welcomes the noise as steady progress. Your `cv_risk` shows what it really does to the predictions.
#
# ## 4. Trying every subset
#
# Scoring and searching are separate jobs, so each search takes the score as an argument: a function `risk(subset)`
# that returns one number, lower being better. For all four searches:
#
# - `risk` takes any collection of indices from 0 to $d - 1$, in any order, and $d \ge 1$.
# - Risks can be negative, zero, huge, tiny or very close together, but no two subsets tie. Compare them with a plain
#   `<`, with no tolerance, and if you keep a record of the least so far, start it at `np.inf`.
# - Assume nothing else. A risk may rise with one column and fall again with the next.
#
# The checks use this small example with $d = 3$. Column 0 is the best on its own, but 1 and 2 make the best team.


# %% given=true
def toy_risk(subset) -> float:
    risks = {(): 10, (0,): 6, (1,): 7, (2,): 8, (0, 1): 5, (0, 2): 5.5, (1, 2): 1, (0, 1, 2): 4}
    return risks[tuple(sorted(set(subset)))]


# %% [markdown]
# The sure way to the least risk is to try everything. Each column is either in or out, which makes $2^d$ subsets,
# the empty and the full one included. `itertools.combinations` lists those of one size; import it in your function.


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
        best_subset(lambda s: toy_risk(s) + 5 * len(s), 3), set(), "the result, at a charge of 5 a column,"
    )
    expect(
        best_subset(lambda s: toy_risk(s) - 9 * len(s), 3),
        {0, 1, 2},
        "the result, at a reward of 9 a column,",
    )


# %%
def criterion(kind, X, y):
    """A risk that scores subsets of the columns of X by AIC or BIC."""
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
        f"{name:3} chooses {figures.named(winner):25} at {table[winner]:.1f}; all ten score {risks[name](range(10)):.1f}"
    )
figures.risk_against_size(tables)

# %% [markdown]
# **Figure 3.** Each dot is one of the 1,024 subsets that your search tried; the worst lie above the frame. All three
# scores fall steeply up to five columns, and rise after six or sooner. BIC, with its higher charge, turns first and
# climbs fastest. Notice how many dots lie just above the line: the winner has close rivals.
#
# ## 5. One column at a time
#
# Every further column doubles the exhaustive search. At a thousand fits a second, 10 columns take a second, and 40
# take 35 years. **Forward stepwise selection** is greedy instead:
#
# 1. Start with the empty subset.
# 2. Try adding each column that is not yet in. Keep the one that gives the least risk.
# 3. Repeat until all $d$ are in, **even if the risk rises** on the way: it may fall again.
# 4. Of the $d + 1$ subsets on this path, the two ends included, choose the one of least risk.
#
# The first round has $d$ candidates, the next $d - 1$, and so on. With the empty subset, that makes
#
# $$1 + d + (d - 1) + \dots + 1 = 1 + \frac{d(d+1)}{2}$$
#
# models: 821 for 40 columns. This is your **budget**: `risk` may see at most that many distinct subsets. Asking about
# the same one twice is free. If you grow one list in place, put a *copy* of it in the path each time.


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
    path, best = forward_stepwise(lambda s: toy_risk(s) + 1.5 * len(s) - 20, 3)
    expect(len(path), 4, "the length of path, when the risk rises on the way,")
    expect(best, {0}, "best, at a charge of 1.5 a column,")


# %%
path, best = forward_stepwise(risks["BIC"], 10)
figures.greedy_against_best(path, tables["BIC"])

# %% [markdown]
# **Figure 4.** With 56 fits instead of 1,024, your forward search finds the best subset of every size but one. The
# best five columns include `s3` and leave out `s1`, which the search took at the step before and cannot give back.
# As luck would have it, those five are BIC's overall winner.
#
# **Backward stepwise selection** is the mirror image. Start with all the columns, and each time remove the one whose
# removal *leaves* the least risk, until none is left. The budget is the same. It judges each column in the company
# of all the others, so it can see teams that the forward search misses, as in `toy_risk`. But it must begin by fitting
# the full model, which tells us nothing when there are more columns than rows.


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
# ## 6. Allowing second thoughts
#
# Neither search can undo a decision. **Bidirectional selection** can. It starts from the empty subset, and in each
# round looks at all $d$ single moves together: adding a column that is out, or removing one that is in. It makes the
# best of those moves if that lowers the risk, by however little, and otherwise stops.
#
# A column may enter, leave and enter again, and there may be many more than $d$ rounds. The search still ends, since
# the risk falls at every move and no subset can come up twice. It ends at a **local minimum**: a subset that no
# single move improves.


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
    # At a charge of 1.5 a column, {0} has risk 7.5 and every move is worse, though {1, 2} has 4.
    expect(
        bidirectional_stepwise(lambda s: toy_risk(s) + 1.5 * len(s), 3), {0}, "the result, at that charge,"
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
# **Figure 5.** The models that your searches really fitted, as they were offered the measurements and then columns of
# noise. On this logarithmic scale doubling is a straight line; we stopped it at 11 columns, as it passes a million at
# 20. Forward and backward cost exactly the same. The bidirectional search has no fixed budget, but it stops early, and
# so is the cheapest here once most columns are useless.
#
# **Question 1 (2 points).** Compare the four subsets printed above. Why does the bidirectional search stop short of
# the exhaustive winner, although it is allowed to remove columns? A report on its result says: "The search left out
# `s3`, so `s3` is unrelated to the disease." Answer that, with evidence from this notebook.

# %% [markdown] question="what_the_search_missed" points=2
# To get from its subset to the winner it would have to remove `s1` and `s2` and add `s3`: three moves. Each single
# move raises the BIC, so it is at a local minimum and stops. The report confuses "adds little to these columns" with
# "unrelated". On its own `s3` has a correlation of -0.39 with progression, and it is in the best subset of all. The
# blood values overlap, so that `s1` and `s2` together can stand in for it, and the two subsets differ in BIC by only
# 0.4. Another sample could easily rank them the other way.
#
# *Marking: 1 point for "a local minimum: it takes several moves, and the first is uphill"; 1 point for "correlated
# columns stand in for each other", with evidence.*

# %% [markdown]
# ## 7. Can we believe the winner's score?
#
# Cross-validation is fair to a subset that was named in advance. But ours was picked *because* it scored well on
# these rows. To see what that does, we hide the ten measurements among 30 columns of noise, and let your search choose
# on a random half of the patients. Then we cross-validate the same subset on the other half, which had no say in the
# choice. One split would be too much a matter of luck, so we average over five, each used both ways round. A subset
# that is fixed in advance then scores the same in both columns of the table, and any gap is the search's doing.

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
            "the ten measurements": range(10),
            "search by CV": bidirectional_stepwise(own, 40),
            "search by BIC": bidirectional_stepwise(criterion("bic", noisy[choosing], y[choosing]), 40),
        }.items():
            results.setdefault(name, []).append(
                [len(subset), sum(j >= 10 for j in subset), own(subset), other(subset)]
            )
print(f"{'':21}{'columns':>9}{'of noise':>10}{'CV, choosing half':>19}{'CV, fresh half':>16}")
for name, rows in results.items():
    print("{:21}{:9.1f}{:10.1f}{:19.0f}{:16.0f}".format(name, *np.mean(rows, axis=0)))

# %% [markdown]
# **Question 2 (2 points).** The search by CV has the best score on the half where it chose, and does not keep it on the
# fresh half. Yet no row was ever predicted by a fit that had seen it. Where does the optimism come from?
# With only one data set, how would you estimate the error of "search, then fit"?

# %% [markdown] question="the_winners_score" points=2
# Each CV score is the subset's true risk plus an error peculiar to these rows. The search takes the least of hundreds
# of scores, so it favours subsets whose error happens to be negative, such as those with noise columns that match $y$
# by chance. The held-out rows did not affect the weights, but they did affect the choice of columns.
# For an honest estimate, set test rows aside before any search; or nest the cross-validation, repeating the whole
# search inside each training part and scoring its result on the fold left out.
#
# *Marking: 1 point for "the choice used the same rows, and a minimum of noisy scores is too low"; 1 point for a test
# set or an outer fold that the search never sees.*

# %% [markdown]
# ## What you found
#
# The clinic can do with five or six of its ten measurements. All three scores keep `sex`, `bmi`, `bp` and `s5`, and
# add either `s3` or the pair `s1` and `s2`; these data can hardly tell the two apart. Greedy search gets within half a
# point of the best BIC for a twentieth of the work. The gain over using all ten is economy more than accuracy, but
# among many useless columns selection improves the predictions too, though by less than the winner's own score claims.
#
# A search makes an all-or-nothing decision about each column, which a small change in the data can reverse. Ridge and
# the lasso, in the next notebook, shrink the weights gradually instead.
#
# Before you hand in, restart the kernel and run all cells.
