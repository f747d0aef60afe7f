# %% [markdown]
# # Evaluating a classifier
#
# **A model is right about three people in four. Is it any good?** Logistic regression on age and weekly hours
# tells who earns more than 50,000 dollars a year with an accuracy of 75.40%. That sounds respectable, until you
# meet a rival that ignores the person, always answers "no", and scores 75.92%. In this notebook you will find
# out whether the model has really learned nothing, or whether accuracy was the wrong question.
#
# By the end you will be able to
#
# - hold data out, and prepare it without letting it leak into training;
# - tell the two kinds of error apart, and choose a threshold from their costs or from a required precision;
# - judge a model's ranking and its probabilities separately;
# - compare error rates between groups of people, and say what such a comparison can and cannot show.
#
# **Time:** about three hours. **Points:** 20 for eight functions, and 4 for two written answers.
#
# **How to work.** Run the cells in order. In each exercise, replace `raise NotImplementedError()` with your
# code, then run the check below it. The checks are worked examples; your grade comes from hidden tests of what
# the text and the docstring state, on other inputs. These rules hold for every function:
#
# - Use NumPy and the standard library. SciPy, scikit-learn and statsmodels are off limits.
# - Arguments may hold ints or floats, so a label may be `1` or `1.0`. Never change them: `X -= mean` and
#   `p.sort()` write into the caller's array, while `X = X - mean` and `np.sort(p)` make a new one.
# - The same arguments must give the same result. A list does as well as an array, but an `(n, 1)` column is
#   not a vector of shape `(n,)`. Do not round your results.
# - Unless an exercise says otherwise, a result must be right to about ten digits. So add no small constant "for
#   safety", as in `a / (b + 1e-8)`. Such a guard costs a fifth of the points where five digits stay right, and
#   more where they do not.
# - Compute from the arguments alone. The lesson's data and other variables do not exist during grading.
# - You may call your earlier functions and add helpers of your own.
#
# The fitting is done for you, with the tools of the earlier assignments.

# %% given=true off_limits=["scipy", "sklearn", "statsmodels"]
import numpy as np


def predict_probability(X: np.ndarray, w: np.ndarray) -> np.ndarray:
    """The logistic model's probability of the label 1, for each row of the features X."""
    return np.exp(-np.logaddexp(0, -(w[0] + X @ w[1:])))


def fit_logistic(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Ten full Newton steps from zero, which is ample for the data in this notebook."""
    Xh, w = np.column_stack([np.ones(len(X)), X]), np.zeros(X.shape[1] + 1)
    for _ in range(10):
        p = predict_probability(X, w)
        w = w - np.linalg.solve((Xh.T * p * (1 - p)) @ Xh, Xh.T @ (p - y))
    return w


# %%
import figures
from autograder.testing.visible import check, expect

adult = figures.load_adult()
X, y = figures.columns(adult, "age", "hours"), adult["high_income"]
p_all = predict_probability(X, fit_logistic(X, y))
print(f"{len(y):,} people, of whom {y.sum():,} have a high income")
print(f"Accuracy of the model:          {np.mean((p_all >= 0.5) == y):.2%}")
print(f"Accuracy of always answering 0: {np.mean(y == 0):.2%}")
figures.probabilities(y, p_all)

# %% [markdown]
# **Figure 1.** The model's probabilities for people in the United States in 1994; `data/README.md` gives the
# origin. High earners do tend to get higher ones, so the model knows something. But only one person in twenty gets
# past the line at 0.5, and accuracy sees nothing except which side of that line a person is on.
#
# ## 1. Data that the model has not seen
#
# Those numbers have a second flaw: they were measured on the rows that the model was fitted to. We need three
# separate parts. The **training** part sets the weights, the **validation** part guides our choices, such as the
# features and the threshold, and the **test** part is used once, at the end, when every choice has been made.
#
# The rows must be dealt at random, since a file may be sorted. But pure chance can give a small part too few of
# a rare class. A **stratified** split deals each class separately: from a class of $n_c$ rows it draws about
# $n_c f$ for the held-out part, where $f$ is the fraction asked for. The count must be less than 1 away from
# $n_c f$. So you may round up or down, but a whole number stays as it is, and the count may be 0.
#
# Make one generator at the start, such as `rng = np.random.default_rng(seed)`; `rng.permutation(rows)` returns a
# shuffled copy. Any generator will do, as long as one seed always gives the same split, other seeds give other
# splits, and every row has its chance of landing in either part.


# %% exercise="stratified_split" points=3
def stratified_split(y: np.ndarray, test_fraction: float, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Deal the rows into two parts at random, class by class.

    y:             (N,) labels, 0 or 1.
    test_fraction: the share of each class to hold out, strictly between 0 and 1.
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
# Preparing the features is part of fitting, so it too may learn from the training rows only. To **standardise**
# column $j$, compute its training mean $m_j$ and standard deviation $s_j$, and apply those same two numbers to
# every row, training or not:
#
# $$x'_j = \frac{x_j - m_j}{s_j}, \qquad s_j^2 = \frac{1}{N} \sum_{i \,\in\, \text{training}} (x_{ij} - m_j)^2 .$$
#
# Letting held-out rows into $m_j$ or $s_j$ is a **leak**: they would no longer be unseen. Scaling them by their
# own mean is worse, as the weights would then meet other units than those they were fitted in.
#
# A column whose training values are all equal has $s_j = 0$. Only centre it: subtract $m_j$ in both arrays, and
# do not divide. To find such a column, compare its *values*, not its deviation. Rounding makes
# `np.std([0.1, 0.1, 0.1])` about $10^{-17}$ instead of 0, while a column in very small units can have a tiny
# deviation that is real, and must be scaled.


# %% exercise="standardize" points=3
def standardize(X_train: np.ndarray, X_other: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Scale two arrays by the statistics of the first.

    X_train: (N, d) training features, N >= 1.
    X_other: (M, d) other features, M >= 1.

    Returns (Z_train, Z_other), in the same shapes: each column less its training mean, divided by its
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
    # The training columns have the means 3 and 20, and the deviations 2 and 10.
    Z_train, Z_other = standardize(np.array([[1, 30], [5, 10]]), np.array([[4, 50]]))
    expect(Z_train, [[-1, 1], [1, -1]], "Z_train")
    expect(Z_other, [[0.5, 3]], "Z_other")
    Z_train, Z_other = standardize(np.array([[0.1], [0.1], [0.1]]), np.array([[2.1]]))
    expect(Z_train, [[0], [0], [0]], "Z_train, for a column that is always 0.1,")
    expect(Z_other, [[2]], "Z_other, for 2.1 in that column,")


# %% [markdown]
# Now split the people 60 : 20 : 20 and fit two models on the training part. The **small** model is the one
# above. The **large** one also knows each person's level of education, and whether they are married.

# %%
rest, test = map(np.array, stratified_split(y, 0.2))
train, valid = (rest[np.array(part)] for part in stratified_split(y[rest], 0.25, seed=1))
for name, rows in (("training", train), ("validation", valid), ("test", test)):
    print(f"{name:10} {len(rows):6,} people, {y[rows].mean():.1%} with a high income")

p_valid, p_test, y_valid, y_test = {}, {}, y[valid], y[test]
for name, features in (("small", ("age", "hours")), ("large", ("age", "hours", "education", "married"))):
    X = figures.columns(adult, *features)
    Z_train, Z_valid = map(np.array, standardize(X[train], X[valid]))
    w = fit_logistic(Z_train, y[train])
    p_valid[name] = predict_probability(Z_valid, w)
    p_test[name] = predict_probability(
        np.array(standardize(X[train], X[test])[1]), w
    )  # sealed until section 6

# %% [markdown]
# ## 2. Two kinds of error
#
# A model gives a probability; a decision needs a **threshold**. Throughout this notebook, **a row is called
# positive when $p \ge$ threshold**, so a row exactly at the threshold is positive. Each row then falls in one
# cell of the **confusion matrix**:
#
# | | called positive | called negative |
# |---|---|---|
# | **label 1** | true positive (TP) | false negative (FN) |
# | **label 0** | false positive (FP) | true negative (TN) |
#
# Accuracy is $(TP + TN) / N$. It treats both errors alike, and when one class is large it mostly reports on
# that class.


# %% exercise="confusion" points=2
def confusion(y: np.ndarray, p: np.ndarray, threshold: float = 0.5) -> tuple[int, int, int, int]:
    """Count the four outcomes.

    y:         (N,) labels, 0 or 1; one class may be absent.
    p:         (N,) probabilities, from 0 to 1.
    threshold: a row is called positive when p >= threshold.

    Returns the counts (tp, fp, fn, tn), in that order.
    """
    ### BEGIN SOLUTION
    called, positive = p >= threshold, y == 1
    cells = called & positive, called & ~positive, ~called & positive, ~called & ~positive
    return tuple(int(cell.sum()) for cell in cells)
    ### END SOLUTION


# %% check="confusion"
@check("confusion")
def _():
    y, p = np.array([1, 0, 0, 1, 1, 1, 0]), np.array([0.9, 0.7, 0.5, 0.4, 0.3, 0.2, 0.1])
    expect(confusion(y, p), [1, 2, 3, 1], "(tp, fp, fn, tn)")
    expect(confusion(y, p, threshold=0.2), [4, 2, 0, 1], "(tp, fp, fn, tn), at the threshold 0.2,")


# %% [markdown]
# Two ratios leave the true negatives out, and so cannot be flattered by a large negative class:
#
# $$\text{precision} = \frac{TP}{TP + FP}, \qquad \text{recall} = \frac{TP}{TP + FN}.$$
#
# Precision asks how many of the rows that we called were positive. Recall asks how many of the positive rows we
# called. If we call no one there is no precision, and with no positive row there is no recall. Return NaN
# (`np.nan`) for that one value: 0 would claim that we tried and failed.


# %% exercise="precision_recall" points=2 helpers=["confusion"]
def precision_recall(y: np.ndarray, p: np.ndarray, threshold: float = 0.5) -> tuple[float, float]:
    """Measure the calls made at one threshold.

    y:         (N,) labels, 0 or 1; one class may be absent.
    p:         (N,) probabilities, from 0 to 1.
    threshold: a row is called positive when p >= threshold.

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
    expect(precision_recall(y, p, threshold=0.95), [np.nan, 0], "(precision, recall), when no row is called,")
    expect(precision_recall(0 * y, p), [0, np.nan], "(precision, recall), when every label is 0,")


# %%
print("The opening puzzle, on all rows:\n                TP     FP     FN     TN  precision  recall")
for name, p in (("the model", p_all), ("always 0", np.zeros(len(y)))):
    counts, (precision, recall) = confusion(y, p), precision_recall(y, p)
    print(f"{name:11}" + "".join(f"{count:7,.0f}" for count in counts) + f"{precision:11.3f}{recall:8.3f}")
figures.trade_off(y_valid, p_valid, precision_recall)

# %% [markdown]
# **Figure 2.** Your precision and recall on the validation part. At threshold 0 everyone is called, and
# precision is the **base rate**, the share of high earners. As the threshold rises, recall can only fall.
# Precision tends to rise, but need not, and it turns erratic when few rows are left. At 0.5 the small model
# finds only about one high earner in ten.
#
# ## 3. Choosing the threshold
#
# Nothing is sacred about 0.5. Say that a false positive costs $C_{FP}$, a false negative $C_{FN}$, and a right
# answer nothing. Take a row that really is positive with probability $p$. Calling it positive is wrong with
# probability $1 - p$, so the expected cost is $(1 - p) \, C_{FP}$. Calling it negative has the expected cost
# $p \, C_{FN}$. We should call it positive when
#
# $$(1 - p) \, C_{FP} \le p \, C_{FN} .$$
#
# Solve this for $p$ to get the threshold. Equal costs give 0.5: choosing by accuracy is a claim that the two
# errors are equally bad.


# %% exercise="cost_threshold" points=1
def cost_threshold(cost_fp: float, cost_fn: float) -> float:
    """Find the threshold of least expected cost, for probabilities that can be taken at face value.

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
    expect(cost_threshold(1, 9), 0.1, "the threshold when a miss costs nine times a false alarm")


# %% [markdown]
# Give the model a job. A team that studies saving habits wants to interview high earners, and must decide whom
# to telephone. They reckon that a wasted call costs 1, and that missing a high earner costs 3.

# %%
COST_FP, COST_FN = 1, 3


def cost_per_person(y, p, threshold):
    _, fp, fn, _ = confusion(y, p, threshold)
    return (COST_FP * fp + COST_FN * fn) / len(y)


chosen = cost_threshold(COST_FP, COST_FN)
figures.costs(y_valid, p_valid, cost_per_person, chosen)

# %% [markdown]
# **Figure 3.** The team's cost on the validation part. Your threshold was worked out without any data, yet it
# falls near the bottom of both curves. There the small model, which lost to "always 0" on accuracy, beats it
# clearly on cost. At 0.5 most of that gain is thrown away.
#
# Often nobody can name the costs, but someone can state a requirement: "at least 60% of our calls must reach a
# high earner". Among the thresholds that meet it we want the lowest, since it has the highest recall. The calls
# change only when the threshold passes a value of $p$, so those values are the only candidates.
#
# Mind two traps. Precision is not monotone, so one candidate's failure says nothing about those below it. And
# rows with equal $p$ are always called together. Trying every candidate is fine, though with plain Python loops
# the cell after the check may take a minute.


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
# The large model meets the requirement and still finds most high earners; the small one finds few or none. As
# the threshold was picked for passing on these very rows, its precision on new rows may well be a little lower.
#
# ## 4. How good is the ranking?
#
# To compare models before any threshold is chosen, try them all. The **ROC curve** plots recall against the
# **false positive rate**, $FP / (FP + TN)$, as the threshold falls from 1 to 0. Each positive row that is passed
# moves the curve up by $1 / N_1$, and each negative row moves it right by $1 / N_0$, where $N_1$ and $N_0$ are
# the sizes of the classes.
#
# So each negative row adds a strip to the area under the curve, as high as the share of positive rows that
# scored above it. Tied rows move the curve diagonally, which counts half. The whole area, the **AUC**, is thus
# the chance that a random positive row scores above a random negative one:
#
# $$\text{AUC} = \frac{\#\{\text{pairs with } p_{\text{pos}} > p_{\text{neg}}\} + \tfrac12 \, \#\{\text{pairs with } p_{\text{pos}} = p_{\text{neg}}\}}{N_1 N_0}.$$
#
# Only exactly equal scores are tied. Comparing every pair is fine here; sorting is faster.


# %% exercise="roc_auc" points=3 helpers=["confusion", "precision_recall"]
def roc_auc(y: np.ndarray, p: np.ndarray) -> float:
    """Measure how well p ranks the positive rows above the negative ones.

    y: (N,) labels, 0 or 1; both classes are present.
    p: (N,) probabilities, from 0 to 1, in any order and perhaps with ties.

    Returns the share of (positive, negative) pairs in which the positive row has the higher p, a tie
    counting half. It is below 0.5 for a ranking that is worse than chance.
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
    expect(roc_auc(y, np.zeros(5)), 0.5, "the area for always answering 0")


# %%
figures.roc(y_valid, p_valid, confusion, roc_auc)

# %% [markdown]
# **Figure 4.** ROC curves on the validation part, with a dot at the threshold 0.5. "Always 0" is the bottom left
# corner, and has an area of 0.5. The small model is far above the diagonal: it ranks nearly three pairs in four
# correctly. Its accuracy described only the one dot, close to that corner.
#
# ## 5. Can the probabilities be believed?
#
# The AUC depends only on the order of the scores, so squaring them all leaves it as it was. But `cost_threshold`
# took them at face value. A model is **calibrated** if, among the rows to which it gives about 0.3, about 30% are
# positive, and likewise for every other value.
#
# To check, cut $[0, 1]$ into $B$ bins of equal width, and compare each bin's mean probability with its mean
# label. A bin includes its left edge but not its right, except that the last includes both:
#
# $$\left[0, \tfrac1B\right), \; \left[\tfrac1B, \tfrac2B\right), \; \dots, \; \left[\tfrac{B-1}{B}, 1\right].$$
#
# An edge such as 0.3 cannot be stored exactly, so sound methods differ on which side it falls. The tests put a
# probability on an inner edge only when $B$ is a power of two, where the edges are exact.


# %% exercise="calibration_bins" points=3
def calibration_bins(
    y: np.ndarray, p: np.ndarray, bins: int = 10
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Compare probabilities with outcomes, over equal bins of [0, 1].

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
# **Figure 5.** Calibration on the validation part; a larger dot holds more people, and the smallest are mostly
# noise. The large model stays near the diagonal. Its squared scores have the same AUC, but are too low, and
# cost more at your threshold. The small model is overconfident above 0.5: it assumes that the odds go on rising
# with every year and every hour, even for people of 80, or on 90 hours a week.
#
# **Question 1 (2 points).** Return to the opening puzzle. Use the counts printed above Figure 2 to show exactly
# why the model's accuracy is below that of "always 0", and say how Figure 5 shows the same fault. Then give one
# result from this notebook that proves the small model to be useful all the same.

# %% [markdown] question="losing_to_always_zero" points=2
# The two rules differ only on the rows that the model calls positive. There it gains TP right answers and loses
# FP, so the difference in accuracy is $(TP - FP) / N$. It has more false positives than true ones, by 168, and
# $168 / 32{,}561$ is the gap of 0.52 points. In other words its precision at 0.5 is below one half, although it
# gave all those rows at least 0.5. Figure 5 shows this as points below the diagonal on the right; a calibrated
# model would not be expected to lose. It is useful all the same: its AUC is about 0.73 against 0.5, and at the
# threshold 0.25 it costs the team clearly less than "always 0" does.
#
# *Marking: 1 point for "FP exceeds TP" (precision below one half), tied to the overconfidence; 1 point for the
# AUC or the cost, compared with the constant rule's.*

# %% [markdown]
# ## 6. The test, and whom the errors fall on
#
# The choices are made: the large model, at the threshold that the costs gave. Now we open the test part, once,
# and report it beside the other rules that we have discussed. If we changed our minds after seeing it, it would
# become a second validation part.

# %%
print("rule                 accuracy   recall   cost per person")
for name, p, threshold in [
    ("always 0", np.zeros(len(test)), 0.5),
    ("small, at 0.5", p_test["small"], 0.5),
    (f"small, at {chosen}", p_test["small"], chosen),
    ("large, at 0.5", p_test["large"], 0.5),
    (f"large, at {chosen}", p_test["large"], chosen),
]:
    accuracy, recall = np.mean((p >= threshold) == y_test), precision_recall(y_test, p, threshold)[1]
    print(f"{name:20}{accuracy:9.1%}{recall:9.1%}{cost_per_person(y_test, p, threshold):18.3f}")

# %% [markdown]
# The chosen rule, in the last line, is not the most accurate, but it more than halves the cost of "always 0".
#
# These are averages over everyone, and a person does not meet the average. The data also record sex and race,
# in the categories of a 1994 survey, with two sexes and some dated names. Neither is a feature of the model, but
# that does not make it treat the groups alike: other features can stand in for them, as the last column below
# shows. So we measure. For each group we take the **false negative rate**, $FN / (FN + TP)$, and the false
# positive rate. Each is computed within one class, so a group cannot look good merely by having few positives.

# %%
people, p = adult[test], p_test["large"]
print("group    people   base rate   mean p   accuracy   married")
for sex in np.unique(people["sex"]):
    rows = people["sex"] == sex
    accuracy, married = np.mean((p[rows] >= chosen) == y_test[rows]), people["married"][rows].mean()
    print(
        f"{sex:8}{rows.sum():7,}{y_test[rows].mean():12.1%}{p[rows].mean():9.1%}{accuracy:11.1%}{married:10.1%}"
    )
figures.subgroups(people, p, chosen, confusion)

# %% [markdown]
# **Figure 6.** Your `confusion`, group by group, on the test part. Each bar is a 95% interval (Wilson's), the
# dotted line is the rate for everyone, and the counts are on the right. High-earning women are missed far more
# often than high-earning men, while men with lower incomes are called in error far more often than women.
# The rates for people recorded as Black and as White tend to differ in the same way, though less sharply. Notice also
# how long the bars of the smallest groups are.
#
# Read such a figure with care.
#
# - **Look at the counts first.** A rate from a handful of people says very little. A long bar means that we do
#   not know, not that all is well. And among many intervals, one may miss by chance.
# - **It describes a model on a data set, not the groups.** The labels record who was paid what in 1994, with all
#   the inequalities of that time. They say nothing about ability or merit, and the figure does not show causes.
# - **The groups overlap, and hide differences within them.** A rate for women and a rate for Black people do
#   not give the rate for Black women.
# - **One cannot make everything equal.** With base rate $\pi$, precision is
#   $\pi \, (1 - FNR) / \big(\pi \, (1 - FNR) + (1 - \pi) \, FPR\big)$. If two groups differ in $\pi$ and share
#   both error rates, their precisions must differ, unless the rule makes no false positives or finds no one.
#   Which gap matters most depends on what the decision does to people. A missed interview is not a refused loan,
#   and the people affected should have a say.
#
# **Question 2 (2 points).** A colleague drafts two sentences for the report. (a) "The model never sees sex, and
# its accuracy is higher for women, so it serves women at least as well as men." (b) "The dots for the two
# smallest racial groups tell us how often it misses their high earners." Assess each, with numbers from your
# output, and say what you would report instead.

# %% [markdown] question="reading_subgroup_errors" points=2
# (The numbers vary a little with the split.) (a) does not follow. Only about 11% of the women are high earners,
# against 31% of the men, so answering 0 is right more often for women, and that lifts their accuracy. Among high
# earners the model misses 30% to 40% of the women but about 13% of the men, and the intervals are
# far apart. Leaving sex out does not prevent this, because `married` is strongly tied to sex in these data. I
# would report both error rates for each group: women bear more of the misses, and men more of the false calls.
#
# (b) claims too much. Each of those rates rests on about ten high earners or fewer, so one person moves it by
# ten points or more, and the intervals cover much of the axis. I would give the counts and intervals, say that
# these rates are too uncertain to quote alone and that a large gap is quite possible, and ask for more data.
#
# *Marking: 1 point for rejecting (a) by the false negative rates, with the base rates or the stand-in feature as
# the reason; 1 point for rejecting (b) by the counts or intervals, without concluding that there is no gap.*

# %% [markdown]
# ## What you found
#
# The model that lost to "always 0" had learned something after all. It ranks people far better than chance, and
# at a threshold chosen from the costs it saves the team about 30%. Accuracy hid that, and it also hid
# the model's real fault, overconfidence at the top. No single number would have told you all this. Compare with
# a trivial rule, on rows that were held out; choose the threshold for the job; check the probabilities; and ask
# who bears the errors, with the counts in view.
#
# Before you hand in, restart the kernel and run all cells.
