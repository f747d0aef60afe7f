# %% [markdown]
# # Evaluating a classifier
#
# **A model is correct for three people out of four. Is it a good model?** A logistic regression on age and
# weekly hours predicts who earns more than 50000 dollars a year, with an accuracy of 75.35%. That seems good.
# But a rule that ignores the person and always predicts 0 has an accuracy of 75.87%. In this lesson you will
# find out whether the model has really learned nothing, or whether accuracy is the wrong measure.
#
# By the end you will be able to
#
# - hold data out, and prepare the features without data leakage;
# - distinguish the two kinds of error, and choose a threshold from their costs or from a required precision;
# - judge a model's ranking and its probabilities separately;
# - compare error rates between groups of people, and say what such a comparison can and cannot show.
#
# **Time:** about three hours. **Points:** {{points}}
#
# **How to work.** Run the cells in order. In each exercise, replace `raise NotImplementedError()` with your
# code, then run the check below it. The checks are worked examples. Your grade comes from hidden tests, which
# use other inputs and require only what the text and the docstring state. These rules hold for every
# function:
#
# - Use NumPy and the standard library. SciPy, scikit-learn and statsmodels are not allowed.
# - Arguments may hold ints or floats, so a label may be `1` or `1.0`. Never change them: `X -= mean` and
#   `p.sort()` write into the caller's array, while `X = X - mean` and `np.sort(p)` make a new one.
# - The same arguments must give the same result. You may return a list instead of an array, but an `(n, 1)`
#   column is not a vector of shape `(n,)`. Do not round your results.
# - Unless an exercise says otherwise, a result must be correct to about ten digits. So do not add a small
#   constant "for safety", as in `a / (b + 1e-8)`. With such a constant, you lose a fifth of the points if
#   five digits are still correct, and more if they are not.
# - Compute the result only from the arguments. The lesson's data and other variables do not exist during
#   grading.
# - You may call your earlier functions and add your own helper functions.
#
# The two functions below fit the models for you, with the methods of the earlier lessons. Before we look at
# the data, we set aside a random 20% of the rows. We will not use them until section 6.

# %% given=true off_limits=["scipy", "sklearn", "statsmodels"]
import numpy as np


def predict_probability(X: np.ndarray, w: np.ndarray) -> np.ndarray:
    """The logistic model's probability of the label 1, for each row of the features X."""
    return np.exp(-np.logaddexp(0, -(w[0] + X @ w[1:])))


def fit_logistic(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Ten full Newton steps from zero, which is enough for the data in this lesson."""
    Xh, w = np.column_stack([np.ones(len(X)), X]), np.zeros(X.shape[1] + 1)
    for _ in range(10):
        p = predict_probability(X, w)
        w = w - np.linalg.solve((Xh.T * p * (1 - p)) @ Xh, Xh.T @ (p - y))
    return w


# %% words=["small", "large", "training", "validation", "everyone"]
import figures
from autograder.testing.visible import check, expect

adult, reserved = figures.set_aside(figures.load_adult(), 0.2)
X, y = figures.columns(adult, "age", "hours"), adult["high_income"]
w_first = fit_logistic(X, y)
p_first = predict_probability(X, w_first)
print(f"{len(y)} people, of whom {y.sum()} have a high income; {len(reserved)} more are set aside")
print(f"Accuracy of the model:           {np.mean((p_first >= 0.5) == y):.2%}")
print(f"Accuracy of always predicting 0: {np.mean(y == 0):.2%}")
figures.probabilities(y, p_first)

# %% [markdown]
# **Figure 1.** The model's probabilities for the people of each class, on the same scale. The data come from
# a survey made in the United States in 1994; see `data/README.md`. People with a high income tend to get
# higher probabilities, so the model has learned something. But only about one person in twenty gets 0.5 or
# more, and only 45% of those have a high income. Accuracy depends only on which side of 0.5 each person is
# on.
#
# ## 1. Data that the model has not seen
#
# These numbers have a second problem: we measured them on the rows that were used to fit the model. We need
# three separate sets of rows.
#
# - The **training set** is used to fit the weights.
# - The **validation set** is used to make choices, such as the features and the threshold.
# - The **test set** is used once, at the end, after every choice has been made. Any look at these rows could
#   influence our choices, which is why we set them aside before the first fit.
#
# The rows must be divided at random, because a file may be sorted. But in a purely random split, a small set
# can get too few rows of a rare class. A **stratified** split divides each class separately. From a class of
# $n_c$ rows, it holds out about $n_c f$ rows, where $f$ is the requested fraction. The count must differ from
# $n_c f$ by less than 1. So you may round up or down, but if $n_c f$ is a whole number, the count must equal
# it. The count may be 0.
#
# Make one generator at the start, such as `rng = np.random.default_rng(seed)`. Then `rng.permutation(rows)`
# returns a shuffled copy. You may use any generator, if the same seed always gives the same split, different
# seeds give different splits, and every row can be chosen for either set.


# %% exercise="stratified_split" points=3
def stratified_split(y: np.ndarray, test_fraction: float, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Divide the rows into two sets at random, class by class.

    y:             (N,) labels, 0 or 1.
    test_fraction: the fraction of each class to hold out, strictly between 0 and 1.
    seed:          seeds the random choice of rows.

    Returns (train, test): two arrays of integer row indices, in any order. Each of 0, ..., N - 1 appears
    exactly once. Each class's count in test is less than 1 away from its size times test_fraction.
    """
    ### BEGIN SOLUTION
    rng, held_out = np.random.default_rng(seed), np.zeros(len(y), dtype=bool)
    for label in (0, 1):
        rows = rng.permutation(np.flatnonzero(y == label))
        held_out[rows[: round(len(rows) * test_fraction)]] = True
    return np.flatnonzero(~held_out), np.flatnonzero(held_out)
    ### END SOLUTION


# %% check="stratified_split"
@check("stratified_split")
def _():
    y = np.array([0, 1, 0] * 8)
    train, test = stratified_split(y, 0.25)
    expect(sorted([*train, *test]), np.arange(24), "train and test, joined and sorted,")
    expect(
        np.sort(y[list(test)]), [0, 0, 0, 0, 1, 1], "the sorted labels of a quarter of 16 zeros and 8 ones"
    )
    expect(stratified_split(y, 0.25, seed=0)[1], test, "test, on a second call with seed 0,")
    splits = {frozenset(stratified_split(y, 0.25, seed)[1]) for seed in range(5)}
    expect(len(splits) > 1, True, "the answer to 'do other seeds give other splits?'")
    held_out = len(stratified_split(y, 0.01)[1])
    assert held_out <= 2, (
        f"a fraction of 0.01 gives at most one of these rows per class, not {held_out} in all."
    )


# %% [markdown]
# Preparing the features is part of fitting, so it must also use only the training rows. To **standardise**
# column $j$, compute its mean $m_j$ and its standard deviation $s_j$ on the training set. Then apply these
# same two numbers to the rows of every set:
#
# $$x'_j = \frac{x_j - m_j}{s_j}, \qquad s_j^2 = \frac{1}{N} \sum_{i \,\in\, \text{training}} (x_{ij} - m_j)^2 .$$
#
# If held-out rows are used to compute $m_j$ or $s_j$, information from them enters the model. This is called
# **data leakage**. It is also wrong to standardise the held-out rows with their own mean and standard
# deviation, because the weights would then be applied in different units from those in which they were
# fitted.
#
# A column whose training values are all equal has $s_j = 0$. Only centre such a column: subtract $m_j$ in
# both arrays, and do not divide. To detect it, compare its *values*, and do not test its standard deviation.
# Rounding makes `np.std([0.1, 0.1, 0.1])` about $10^{-17}$ instead of 0. And a column of very small numbers
# can have a very small standard deviation that is real, so that it must be scaled.


# %% exercise="standardize" points=3
def standardize(X_train: np.ndarray, X_other: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Scale two arrays by the statistics of the first.

    X_train: (N, d) training features, N >= 1.
    X_other: (M, d) other features, M >= 1.

    Returns (Z_train, Z_other), in the same shapes: each column minus its training mean, divided by its
    training standard deviation (ddof 0). A column whose training values are all equal is only centred.
    """
    ### BEGIN SOLUTION
    mean = X_train.mean(axis=0)
    scale = np.where((X_train == X_train[0]).all(axis=0), 1, X_train.std(axis=0))
    return (X_train - mean) / scale, (X_other - mean) / scale
    ### END SOLUTION


# %% check="standardize"
@check("standardize")
def _():
    # The training columns have the means 3 and 20, and the standard deviations 2 and 10.
    Z_train, Z_other = standardize(np.array([[1, 30], [5, 10]]), np.array([[4, 50]]))
    expect(Z_train, [[-1, 1], [1, -1]], "Z_train")
    expect(Z_other, [[0.5, 3]], "Z_other")
    Z_train, Z_other = standardize(np.array([[0.1], [0.1], [0.1]]), np.array([[2.1]]))
    expect(Z_train, [[0], [0], [0]], "Z_train, for a column that is always 0.1,")
    expect(Z_other, [[2]], "Z_other, for 2.1 in that column,")


# %% [markdown]
# Your function now divides the rows of Figure 1 into a training set and a validation set. Together with the
# test set, this splits the data 60 : 20 : 20. We fit two models on the training set. The **small** model uses
# age and hours, as above. The **large** model also uses each person's level of education, and whether they
# are married.

# %%
train, valid = map(np.array, stratified_split(y, 0.25))
for name, rows in (("training", train), ("validation", valid)):
    print(f"{name:10} {len(rows):6} people, {y[rows].mean():.1%} with a high income")

FEATURES = {"small": ("age", "hours"), "large": ("age", "hours", "education", "married")}


def fit_and_predict(name, people):
    """Standardise and fit on the training set, and give the probabilities for other people."""
    X_train, X_other = (figures.columns(table, *FEATURES[name]) for table in (adult[train], people))
    Z_train, Z_other = map(np.array, standardize(X_train, X_other))
    return predict_probability(Z_other, fit_logistic(Z_train, y[train]))


p_valid, y_valid = {name: fit_and_predict(name, adult[valid]) for name in FEATURES}, y[valid]

# %% [markdown]
# ## 2. Two kinds of error
#
# A model gives a probability, and a decision also needs a **threshold**. In this whole lesson, **a row is
# predicted positive when $p \ge$ threshold**, so a row exactly at the threshold is predicted positive. Each
# row then belongs to one cell of the **confusion matrix**:
#
# | | predicted positive | predicted negative |
# |---|---|---|
# | **label 1** | true positive (TP) | false negative (FN) |
# | **label 0** | false positive (FP) | true negative (TN) |
#
# The **accuracy** is $(TP + TN) / N$. It treats the two kinds of error as equally bad. When one class is much
# larger than the other, the accuracy mostly describes the larger class.


# %% exercise="confusion" points=2
def confusion(y: np.ndarray, p: np.ndarray, threshold: float = 0.5) -> tuple[int, int, int, int]:
    """Count the four outcomes.

    y:         (N,) labels, 0 or 1; one class may be absent.
    p:         (N,) probabilities, from 0 to 1.
    threshold: a row is predicted positive when p >= threshold.

    Returns the counts (tp, fp, fn, tn), in that order.
    """
    ### BEGIN SOLUTION
    predicted, positive = p >= threshold, y == 1
    cells = predicted & positive, predicted & ~positive, ~predicted & positive, ~predicted & ~positive
    return tuple(int(cell.sum()) for cell in cells)
    ### END SOLUTION


# %% check="confusion"
@check("confusion")
def _():
    y, p = np.array([1, 0, 0, 1, 1, 1, 0]), np.array([0.9, 0.7, 0.5, 0.4, 0.3, 0.2, 0.1])
    expect(confusion(y, p), [1, 2, 3, 1], "(tp, fp, fn, tn)")
    expect(confusion(y, p, threshold=0.2), [4, 2, 0, 1], "(tp, fp, fn, tn), at the threshold 0.2,")


# %% [markdown]
# Two other measures do not use the true negatives, so a large negative class cannot make them look good:
#
# $$\text{precision} = \frac{TP}{TP + FP}, \qquad \text{recall} = \frac{TP}{TP + FN}.$$
#
# **Precision** is the fraction of the positive predictions that are correct. **Recall** is the fraction of
# the positive rows that are predicted positive. If no row is predicted positive, precision is not defined. If
# no row has the label 1, recall is not defined. Return NaN (`np.nan`) for the value that is not defined,
# because 0 would mean that every case was wrong.


# %% exercise="precision_recall" points=2 helpers=["confusion"]
def precision_recall(y: np.ndarray, p: np.ndarray, threshold: float = 0.5) -> tuple[float, float]:
    """Measure the predictions at one threshold.

    y:         (N,) labels, 0 or 1; one class may be absent.
    p:         (N,) probabilities, from 0 to 1.
    threshold: a row is predicted positive when p >= threshold.

    Returns (precision, recall). Each is NaN where its own denominator is 0.
    """
    ### BEGIN SOLUTION
    tp, fp, fn, _ = confusion(y, p, threshold)
    return tp / (tp + fp) if tp + fp else np.nan, tp / (tp + fn) if tp + fn else np.nan
    ### END SOLUTION


# %% check="precision_recall"
@check("precision_recall")
def _():
    y, p = np.array([1, 0, 0, 1, 1, 1, 0]), np.array([0.9, 0.7, 0.5, 0.4, 0.3, 0.2, 0.1])
    expect(precision_recall(y, p), [1 / 3, 1 / 4], "(precision, recall)")
    expect(
        precision_recall(y, p, threshold=0.95),
        [np.nan, 0],
        "(precision, recall), with no positive prediction,",
    )
    expect(precision_recall(0 * y, p), [0, np.nan], "(precision, recall), when every label is 0,")


# %%
print("The rows of Figure 1:\n                TP     FP     FN     TN  precision  recall")
for name, p in (("the model", p_first), ("always 0", np.zeros(len(y)))):
    counts, (precision, recall) = confusion(y, p), precision_recall(y, p)
    print(f"{name:11}" + "".join(f"{count:7.0f}" for count in counts) + f"{precision:11.3f}{recall:8.3f}")
figures.trade_off(y_valid, p_valid, precision_recall)

# %% [markdown]
# **Figure 2.** Your precision and recall on the validation set. At the threshold 0, every row is predicted
# positive, and the precision equals the **base rate**, which is the fraction of rows with the label 1. When
# the threshold increases, recall never increases. Precision usually increases, but not always, and it is very
# noisy when few rows are predicted positive. At 0.5, the small model finds only about one in ten of the
# people with a high income.
#
# ## 3. Choosing the threshold
#
# The threshold does not have to be 0.5. The sigmoid is increasing, so for a threshold $\tau$ between 0 and 1,
#
# $$\sigma(w \cdot x) \ge \tau \quad \text{exactly when} \quad w \cdot x \ge \operatorname{logit}(\tau) = \ln \frac{\tau}{1 - \tau}.$$
#
# The decision boundary is therefore $w \cdot x = \operatorname{logit}(\tau)$. For $\tau = 0.5$, this is the
# usual boundary $w \cdot x = 0$.

# %%
figures.boundaries(X, y, w_first, thresholds=(0.1, 0.25, 0.5, 0.75))

# %% [markdown]
# **Figure 3.** The boundaries of the model of Figure 1 for four thresholds, with 600 of the people. Rows
# above a line are predicted positive. The lines are parallel: changing the threshold has the same effect as
# subtracting $\operatorname{logit}(\tau)$ from the intercept, and the model is not fitted again. A lower
# threshold gives more true positives, and also more false positives.
#
# To choose a threshold, suppose that a false positive costs $C_{FP}$, a false negative costs $C_{FN}$, and a
# correct prediction costs nothing. Consider a row whose true probability of being positive is $p$. A positive
# prediction is wrong with probability $1 - p$, so its expected cost is $(1 - p) \, C_{FP}$. A negative
# prediction has the expected cost $p \, C_{FN}$. So we should predict positive when
#
# $$(1 - p) \, C_{FP} \le p \, C_{FN} .$$
#
# Solve this for $p$ to get the threshold. Equal costs give 0.5. So if you choose by accuracy, you assume that
# the two kinds of error are equally bad.


# %% exercise="cost_threshold" points=1
def cost_threshold(cost_fp: float, cost_fn: float) -> float:
    """Find the threshold of least expected cost, if the predicted probabilities are the true ones.

    cost_fp: the cost of a false positive, > 0.
    cost_fn: the cost of a false negative, > 0.

    Returns the threshold, between 0 and 1.
    """
    ### BEGIN SOLUTION
    return cost_fp / (cost_fp + cost_fn)
    ### END SOLUTION


# %% check="cost_threshold"
@check("cost_threshold")
def _():
    expect(cost_threshold(2, 2), 0.5, "the threshold for equal costs")
    expect(cost_threshold(1, 9), 0.1, "the threshold for cost_fp=1 and cost_fn=9")


# %% [markdown]
# Here is an application. A research team wants to interview people with a high income, and must decide whom
# to contact. They estimate that contacting a person without a high income (a false positive) costs 1. Not
# contacting a person with a high income (a false negative) costs 3.

# %%
COST_FP, COST_FN = 1, 3


def cost_per_person(y, p, threshold):
    _, fp, fn, _ = confusion(y, p, threshold)
    return (COST_FP * fp + COST_FN * fn) / len(y)


chosen = cost_threshold(COST_FP, COST_FN)
figures.costs(y_valid, p_valid, cost_per_person, chosen)

# %% [markdown]
# **Figure 4.** The team's cost on the validation set. You calculated the threshold without any data, but it
# is close to the minimum of both curves. At this threshold the small model has a much lower cost than "always
# 0", although its accuracy is worse. At 0.5, most of this advantage is lost.
#
# Often the costs are unknown, but there is a requirement such as "at least 60% of the people whom we contact
# must have a high income". Among the thresholds that meet it we want the lowest, because it has the highest
# recall. The predictions change only when the threshold passes a value of $p$, so these values are the only
# candidates.
#
# Two details need care. Precision is not monotonic, so if one candidate fails, a lower one may still succeed.
# Also, rows with equal $p$ always get the same prediction. You may try every candidate, but with plain Python
# loops the cell after the check may take a minute.


# %% exercise="threshold_for_precision" points=3 helpers=["confusion", "precision_recall"]
def threshold_for_precision(y: np.ndarray, p: np.ndarray, min_precision: float) -> float | None:
    """Find the threshold with the highest recall, among those that are precise enough.

    y:             (N,) labels, 0 or 1; one class may be absent.
    p:             (N,) probabilities, from 0 to 1, in any order and perhaps with ties.
    min_precision: from 0 to 1, both included.

    Returns the lowest value of p that, as a threshold, gives a precision >= min_precision,
    or None if no value of p does.
    """
    ### BEGIN SOLUTION
    for threshold in np.unique(p):
        if precision_recall(y, p, threshold)[0] >= min_precision:
            return float(threshold)
    return None
    ### END SOLUTION


# %% check="threshold_for_precision"
@check("threshold_for_precision")
def _():
    # From the top, the precisions are 1, 1/2, 2/3, 3/4, and then 4/7 for the three tied rows together.
    y, p = np.array([1, 0, 1, 1, 1, 0, 0]), np.array([0.9, 0.8, 0.6, 0.4, 0.2, 0.2, 0.2])
    expect(threshold_for_precision(y, p, 0.75), 0.4, "the threshold for a precision of 0.75")
    expect(threshold_for_precision(y, p, 0.78), 0.9, "the threshold for a precision of 0.78")
    expect(threshold_for_precision(1 - y, p, 0.75), None, "the result when no threshold is precise enough")


# %%
for name, p in p_valid.items():
    threshold = threshold_for_precision(y_valid, p, 0.6)
    if threshold is None:
        print(f"{name}: no threshold reaches a precision of 60%")
    else:
        precision, recall = precision_recall(y_valid, p, threshold)
        print(f"{name}: threshold {threshold:.3f} gives precision {precision:.1%} and recall {recall:.1%}")

# %% [markdown]
# The large model meets the requirement, and still finds most of the people with a high income. The small
# model finds few or none. We chose the threshold because it meets the requirement on these rows, so its
# precision on new rows may be a little lower.
#
# ## 4. How good is the ranking?
#
# To compare models without choosing a threshold, consider all thresholds. The **ROC curve** (receiver
# operating characteristic) plots recall against the **false positive rate**, $\text{FPR} = FP / (FP + TN)$,
# as the threshold decreases from 1 to 0. Let $N_1$ and $N_0$ be the sizes of the classes. When the threshold
# passes a positive row, the curve moves up by $1 / N_1$. When it passes a negative row, the curve moves right
# by $1 / N_0$.
#
# So each negative row adds a rectangle to the area under the curve. Its width is $1 / N_0$, and its height is
# the fraction of the positive rows that have a higher $p$. Rows with equal $p$ move the curve diagonally, so
# a tie counts as one half. The whole **area under the curve** (AUC) is therefore the probability that a
# random positive row has a higher $p$ than a random negative row:
#
# $$\text{AUC} = \frac{\#\{\text{pairs with } p_{\text{pos}} > p_{\text{neg}}\} + \tfrac12 \, \#\{\text{pairs with } p_{\text{pos}} = p_{\text{neg}}\}}{N_1 N_0}.$$
#
# Only exactly equal values are a tie. You may compare every pair, but sorting is faster.


# %% exercise="roc_auc" points=3 helpers=["confusion", "precision_recall"]
def roc_auc(y: np.ndarray, p: np.ndarray) -> float:
    """Measure how well p ranks the positive rows above the negative ones.

    y: (N,) labels, 0 or 1; both classes are present.
    p: (N,) probabilities, from 0 to 1, in any order and perhaps with ties.

    Returns the fraction of (positive, negative) pairs in which the positive row has the higher p, a tie
    counting half. It is below 0.5 for a ranking that is worse than a random one.
    """
    ### BEGIN SOLUTION
    positives, negatives = p[y == 1], np.sort(p[y == 0])
    below, not_above = (np.searchsorted(negatives, positives, side) for side in ("left", "right"))
    return float(np.mean(below + not_above) / (2 * len(negatives)))
    ### END SOLUTION


# %% check="roc_auc"
@check("roc_auc")
def _():
    # Of the six pairs, the positive row wins four, ties one and loses one.
    y, p = np.array([0, 1, 0, 1, 0]), np.array([0.4, 0.9, 0.1, 0.4, 0.7])
    expect(roc_auc(y, p), 4.5 / 6)
    expect(roc_auc(1 - y, p), 1.5 / 6, "the area with the labels swapped")
    expect(roc_auc(y, np.zeros(5)), 0.5, "the area for always predicting 0")


# %%
figures.roc(y_valid, p_valid, confusion, roc_auc)

# %% [markdown]
# **Figure 5.** ROC curves on the validation set, with a dot at the threshold 0.5. The rule "always 0" is at
# the bottom left corner, and its AUC is 0.5. The curve of the small model is far above the diagonal: the
# model ranks almost three pairs out of four correctly. Its accuracy describes only the dot, which is close to
# that corner.
#
# ## 5. Calibration
#
# The AUC depends only on the order of the probabilities, so it does not change if we square them all. But
# `cost_threshold` assumes that their values are correct. A model is **calibrated** if about 30% of the rows
# with a predicted probability near 0.3 are positive, and similarly for every other value.
#
# To check, cut $[0, 1]$ into $B$ bins of equal width, and compare each bin's mean probability with its mean
# label. A bin includes its left edge but not its right, except that the last includes both:
#
# $$\left[0, \tfrac1B\right), \; \left[\tfrac1B, \tfrac2B\right), \; \dots, \; \left[\tfrac{B-1}{B}, 1\right].$$
#
# An edge such as 0.3 cannot be stored exactly as a float, so correct methods can put the value 0.3 in
# different bins. The tests put a probability on an inner edge only when $B$ is a power of two, because the
# edges are then exact.


# %% exercise="calibration_bins" points=3
def calibration_bins(
    y: np.ndarray, p: np.ndarray, bins: int = 10
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Compare probabilities with labels, over equal bins of [0, 1].

    y:    (N,) labels, 0 or 1.
    p:    (N,) probabilities, from 0 to 1, both included.
    bins: the number of bins, >= 1. Each is closed on the left, and the last on both sides.

    Returns (mean_p, mean_y, counts), each of shape (bins,), from the lowest bin to the highest:
        mean_p: the mean of p over the bin's rows, or NaN if it has none.
        mean_y: the mean of y over the bin's rows, or NaN if it has none.
        counts: the number of its rows.
    """
    ### BEGIN SOLUTION
    index = np.minimum((p * bins).astype(int), bins - 1)
    counts = np.bincount(index, minlength=bins)
    rows = np.where(counts > 0, counts, np.nan)
    return np.bincount(index, p, bins) / rows, np.bincount(index, y, bins) / rows, counts
    ### END SOLUTION


# %% check="calibration_bins"
@check("calibration_bins")
def _():
    y, p = np.array([0, 0, 1, 1, 1]), np.array([0.0, 0.25, 0.45, 0.8, 1.0])
    mean_p, mean_y, counts = calibration_bins(y, p, bins=4)
    expect(counts, [1, 2, 0, 2], "counts")
    expect(mean_p, [0, 0.35, np.nan, 0.9], "mean_p")
    expect(mean_y, [0, 0.5, np.nan, 1], "mean_y")
    expect(len(calibration_bins(y, p)[2]), 10, "the default number of bins")


# %%
compared = p_valid | {"large, squared": p_valid["large"] ** 2}
for name, p in compared.items():
    print(
        f"{name:15} AUC {roc_auc(y_valid, p):.4f}, cost {cost_per_person(y_valid, p, chosen):.3f} per person"
    )
figures.calibration(y_valid, compared, calibration_bins)

# %% [markdown]
# **Figure 6.** Calibration on the validation set. A larger dot represents more people, and the smallest dots
# are very noisy. The large model stays near the diagonal. Its squared probabilities have the same AUC, but
# they are too low, and have a higher cost at your threshold. The small model is overconfident above 0.5. It
# assumes that the odds increase with every year and every hour, even at the age of 80 or at 90 hours a week.
#
# **Question 1 (2 points).** Return to the question at the start of this lesson. Use the counts printed above
# Figure 2 to show exactly why the model's accuracy is lower than the accuracy of "always 0". Say how Figure 6
# shows the same problem. Then give one result from this lesson which shows that the small model is still
# useful.

# %% [markdown] question="losing_to_always_zero" points=2
# The two rules differ only on the rows that the model predicts positive. On these rows the model gains TP
# correct predictions and loses FP, so the difference in accuracy is $(TP - FP) / N$. It has 135 more false
# positives than true positives, and $135 / 26049$ is the difference of 0.52 percentage points. In other
# words, its precision at 0.5 is below one half, although it gave each of these rows a probability of at least
# 0.5. In Figure 6, these are the points below the diagonal on the right. A calibrated model would not be
# expected to be less accurate than "always 0". The model is still useful: its AUC is about 0.73, against 0.5,
# and at the threshold 0.25 its cost is much lower than the cost of "always 0".
#
# **Rubric**
#
# - 1 point: The model has more false positives than true positives (its precision is below one half), because
#   it is overconfident.
# - 1 point: The AUC or the cost, compared with that of "always 0", shows that the model is still useful.

# %% [markdown]
# ## 6. The test set, and errors by group
#
# We have made our choices: the large model, with the threshold from the costs. Now we use the test set for
# the first time. We report the result together with the other rules that we discussed. If we changed our
# choice after seeing these results, the test set would become a second validation set.

# %%
p_test, y_test = {name: fit_and_predict(name, reserved) for name in FEATURES}, reserved["high_income"]
print("rule                 accuracy   recall   cost per person")
for name, p, threshold in [
    ("always 0", np.zeros(len(y_test)), 0.5),
    ("small, at 0.5", p_test["small"], 0.5),
    (f"small, at {chosen}", p_test["small"], chosen),
    ("large, at 0.5", p_test["large"], 0.5),
    (f"large, at {chosen}", p_test["large"], chosen),
]:
    accuracy, recall = np.mean((p >= threshold) == y_test), precision_recall(y_test, p, threshold)[1]
    print(f"{name:20}{accuracy:9.1%}{recall:9.1%}{cost_per_person(y_test, p, threshold):18.3f}")

# %% [markdown]
# The chosen rule, in the last line, is not the most accurate, but its cost is less than half the cost of
# "always 0".
#
# These numbers are averages over all people, and they can hide large differences between groups. The data
# also record sex and race, in the categories of a 1994 survey, which has two sexes and some outdated names.
# Neither is a feature of the model. But the model can still treat the groups differently, because other
# features are correlated with them, as the last column below shows. So we measure two rates for each group,
# the **false negative rate** and the false positive rate:
#
# $$\text{FNR} = \frac{FN}{FN + TP} = 1 - \text{recall}, \qquad \text{FPR} = \frac{FP}{FP + TN}.$$
#
# Each rate is computed within one class, so a group does not get a better rate only because it has few
# positive rows.

# %%
people, p = reserved, p_test["large"]
print("group    people   base rate   mean p   accuracy   married")
for sex in np.unique(people["sex"]):
    rows = people["sex"] == sex
    accuracy, married = np.mean((p[rows] >= chosen) == y_test[rows]), people["married"][rows].mean()
    print(
        f"{sex:8}{rows.sum():7}{y_test[rows].mean():12.1%}{p[rows].mean():9.1%}{accuracy:11.1%}{married:10.1%}"
    )
figures.subgroups(people, p, chosen, confusion)

# %% [markdown]
# **Figure 7.** The error rates of each group on the test set, from your `confusion`. Each bar is a 95%
# confidence interval (by Wilson's method). The dotted line is the rate for all people, and the counts are on
# the right. The false negative rate is much higher for women than for men, and the false positive rate is
# much higher for men than for women. The rates for people recorded as Black and as White tend to differ in
# the same way, but by less. Note how long the bars of the smallest groups are.
#
# Read such a figure with care.
#
# - **Look at the counts first.** A rate that is computed from a few people says very little. A long bar means
#   that we do not know the rate. It does not mean that there is no problem. Also, among many intervals, some
#   will not contain the true rate.
# - **The figure describes a model on a data set, and not the groups themselves.** The labels record what
#   people were paid in 1994, with all the inequalities of that time. They say nothing about ability or merit,
#   and the figure does not show causes.
# - **The groups overlap, and there are differences within each group.** The rate for women and the rate for
#   Black people do not determine the rate for Black women.
# - **It is impossible to make every measure equal.** In a group of $n$ people with the base rate $\pi$, we
#   have $TP = n \pi \, (1 - \text{FNR})$ and $FP = n \, (1 - \pi) \, \text{FPR}$. So the precision is
#   $$\frac{\pi \, (1 - \text{FNR})}{\pi \, (1 - \text{FNR}) + (1 - \pi) \, \text{FPR}}.$$
# - **So we must choose which measure to make equal.** If two groups have different base rates but the same
#   FNR and FPR, their precisions must differ, unless the rule has no false positives or no true positives.
#   Which difference is most important depends on how the decision affects people. Not being interviewed is
#   less serious than being refused a loan. The people who are affected should take part in this choice.
#
# **Question 2 (2 points).** A colleague writes two sentences for the report. (a) "The model does not use sex,
# and its accuracy is higher for women, so it works at least as well for women as for men." (b) "The dots for
# the two smallest racial groups tell us the false negative rates of these groups." Evaluate each sentence
# with numbers from your output, and say what you would report instead.

# %% [markdown] question="reading_subgroup_errors" points=2
# (The numbers vary a little with the split.) The conclusion of (a) does not follow. Only about 11% of the
# women have a high income, against 30% of the men. So predicting 0 is correct more often for women, which
# increases their accuracy. The false negative rate is about 35% for women and about 13% for men, and the
# intervals are far apart. Omitting sex from the features does not prevent this, because `married` is strongly
# correlated with sex in these data. I would report both error rates for each group: women have the higher
# false negative rate, and men the higher false positive rate.
#
# Sentence (b) claims too much. Each of these rates is computed from about ten people with a high income, or
# fewer. One person changes it by about ten percentage points or more, and the intervals cover a large part of
# the axis. I would give the counts and the intervals. I would say that these rates are too uncertain to quote
# alone, that a large difference is possible, and that more data are needed.
#
# **Rubric**
#
# - 1 point: The false negative rates contradict (a). The reason is the different base rates, or a feature
#   that is correlated with sex.
# - 1 point: The small counts or the wide intervals show that (b) claims too much, although a difference is
#   still possible.

# %% [markdown]
# ## What you found
#
# The model that was less accurate than "always 0" had learned something. It ranks people much better than a
# random order does, and with the threshold from the costs it reduces the team's cost by about 30%. Accuracy
# did not show this. It also did not show the model's real problem, which is that its highest probabilities
# are too high. No single number shows everything, so when you evaluate a classifier:
#
# 1. Compare it with a trivial rule, on rows that were held out.
# 2. Choose the threshold for the application.
# 3. Check the calibration.
# 4. Compare the error rates between groups, and look at the counts behind them.
#
# Before you hand in, restart the kernel and run all cells.
