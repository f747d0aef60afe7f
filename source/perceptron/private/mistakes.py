"""Wrong answers that students write. One that behaves like an entry here is given that entry's hint."""

import numpy as np

from autograder.testing import mistake, traits

from .notebook import (
    add_intercept,
    error_rate,
    margin_update,
    margins,
    perceptron,
    pocket,
    predict,
    update_bound,
)


@mistake(
    "add_intercept", hint="The ones are in the last column. Put them first, because w[0] is the intercept."
)
def ones_last(X):
    return np.column_stack([X, np.ones(len(X))])


@mistake("add_intercept", hint="The new column holds zeros, so the intercept has no effect. Use ones.")
def zeros_first(X):
    return add_intercept(X) - add_intercept(0 * X)


@mistake("add_intercept", hint="You added a row of ones. Add a column: one more entry for each row.")
def row_of_ones(X):
    return np.vstack([np.ones(X.shape[1]), X])


@mistake("add_intercept", hint="The ones replace the first feature. The result needs d + 1 columns.")
def overwrites_a_feature(X):
    return add_intercept(X[:, 1:])


@mistake(
    "add_intercept",
    hint="You add nothing when X starts with ones. That is a feature: always add the column.",
    slip=True,
)
def trusts_a_column_of_ones(X):
    return X if (X[:, 0] == 1).all() else np.column_stack([np.ones(len(X)), X])


@mistake("predict", hint="A score of 0 gives you the label 0, as np.sign does. It must give +1.", slip=True)
def zero_stays_zero(Xh, w):
    return np.sign(Xh @ w)


@mistake(
    "predict", hint="A score of exactly 0 gives you -1. Compare with >=, so that it gives +1.", slip=True
)
def boundary_is_negative(Xh, w):
    return np.where(Xh @ w > 0, 1, -1)


@mistake("predict", hint="Your labels are 0 and 1, or False and True. Here they are -1 and +1.")
def zero_one_labels(Xh, w):
    return (predict(Xh, w) > 0).astype(int)


@mistake("predict", hint="You return the scores. Turn each into a label, -1 or +1.")
def returns_scores(Xh, w):
    return Xh @ w


@mistake("predict", hint="Your threshold is 0.5, as for a probability. The threshold for a score is 0.")
def cuts_at_one_half(Xh, w):
    return np.where(Xh @ w >= 0.5, 1, -1)


@mistake("predict", hint="Your score leaves out the intercept w[0]. Use all of Xh and all of w.")
def predicts_without_intercept(Xh, w):
    return predict(Xh[:, 1:], w[1:])


@mistake(
    "predict",
    hint="You treat tiny scores as 0. Only an exact 0 is a tie: compare the score itself, with no tolerance.",
    slip=True,
)
def rounds_small_scores(Xh, w):
    return np.where(Xh @ w >= -1e-12, 1, -1)


@mistake("predict", hint="You add w[0] twice. Xh @ w already includes it, through the column of ones.")
def adds_the_intercept_twice(Xh, w):
    return np.where(Xh @ w + w[0] >= 0, 1, -1)


@mistake("margins", hint="These are the scores. Multiply each by its row's label.")
def forgets_the_labels(Xh, y, w):
    return margins(Xh, np.ones(len(y)), w)


@mistake("margins", hint="Your margins are never negative. A row on the wrong side has a negative one.")
def absolute_scores(Xh, y, w):
    return np.abs(Xh @ w)


@mistake("margins", hint="You multiply the label by the prediction. Multiply it by the score.")
def uses_predictions(Xh, y, w):
    return y * predict(Xh, w)


@mistake("margins", hint="You divide by the norm of w. Here a margin is just the label times the score.")
def divides_by_the_norm(Xh, y, w):
    return margins(Xh, y, w) / np.linalg.norm(w)


@mistake("margins", hint="You return only the least margin. Return one for each row.")
def least_margin_only(Xh, y, w):
    return np.min(margins(Xh, y, w))


@mistake("margins", hint="Your score leaves out the intercept w[0]. Use all of Xh and all of w.")
def margins_without_intercept(Xh, y, w):
    return margins(Xh[:, 1:], y, w[1:])


@mistake(
    "margins", hint="These are signed distances to the boundary. Here a margin is not divided by any norm."
)
def distances_to_the_boundary(Xh, y, w):
    return margins(Xh, y, w) / np.linalg.norm(w[1:])


@mistake("margins", hint="You keep only the sign of each margin. Multiply the label by the score itself.")
def signs_only(Xh, y, w):
    return np.sign(margins(Xh, y, w))


@mistake("margins", hint="You add the margins up, as `@` does. Multiply entry by entry, with `*`.")
def margins_added_up(Xh, y, w):
    return np.sum(margins(Xh, y, w))


@mistake("error_rate", hint="This is the accuracy. Count the rows where the prediction differs from y.")
def accuracy(Xh, y, w):
    return np.mean(predict(Xh, w) == y)


@mistake("error_rate", hint="This is the number of errors. Divide it by the number of rows.")
def count_of_errors(Xh, y, w):
    return round(len(y) * error_rate(Xh, y, w))


@mistake(
    "error_rate",
    hint="You count every row on the boundary as misclassified. If its label is +1, it is not.",
    slip=True,
)
def boundary_always_wrong(Xh, y, w):
    return np.mean(margins(Xh, y, w) <= 0)


@mistake(
    "error_rate",
    hint="You count no row on the boundary as misclassified. If its label is -1, it is.",
    slip=True,
)
def boundary_always_right(Xh, y, w):
    return np.mean(margins(Xh, y, w) < 0)


@mistake("error_rate", hint="You predict -1 for a score of 0. It gives +1, as in `predict`.", slip=True)
def boundary_predicted_negative(Xh, y, w):
    return np.mean((Xh @ w > 0) != (y > 0))


@mistake("error_rate", hint="Each error counts twice, as -1 and +1 are 2 apart. Compare them with !=.")
def averages_the_differences(Xh, y, w):
    return np.mean(np.abs(predict(Xh, w) - y))


@mistake("error_rate", hint="You divide by the number of columns. Divide by the number of rows.")
def divides_by_columns(Xh, y, w):
    return np.sum(predict(Xh, w) != y) / Xh.shape[1]


@mistake(
    "error_rate",
    hint="You treat tiny scores as 0. A negative score gives -1, however small it is.",
    slip=True,
)
def forgives_small_scores(Xh, y, w):
    return np.mean((Xh @ w >= -1e-12) != (y > 0))


@mistake(
    "error_rate", hint="You average the error rates of the two classes. Take the fraction of all N rows."
)
def averages_the_classes(Xh, y, w):
    return np.mean([np.mean(predict(Xh, w)[y == label] != label) for label in np.unique(y)])


@mistake(
    "error_rate", hint="Errors of opposite signs cancel in your sum. Compare predictions and labels with !=."
)
def errors_cancel(Xh, y, w):
    return abs(np.mean(predict(Xh, w) - y)) / 2


@mistake("error_rate", hint="Your predictions are 0 and 1, so they never equal the label -1. Use `predict`.")
def compares_zero_one_labels(Xh, y, w):
    return np.mean((Xh @ w >= 0) != y)


@mistake("error_rate", hint="You compare the scores with the labels. Turn them into predictions first.")
def compares_the_scores(Xh, y, w):
    return np.mean(Xh @ w != y)


@mistake("margin_update", hint="A margin of exactly 0 must cause an update too. Compare with <=.", slip=True)
def ignores_zero_margin(w, x, y, rate=1.0):
    return w + rate * y * x if y * (w @ x) < 0 else w


@mistake(
    "margin_update",
    hint="You update when the prediction is wrong. Test the margin: a +1 row on the boundary moves w too.",
    slip=True,
)
def tests_the_prediction(w, x, y, rate=1.0):
    return w + rate * y * x if (1 if w @ x >= 0 else -1) != y else w


@mistake("margin_update", hint="You update on every row. Leave w as it is when the margin is positive.")
def always_updates(w, x, y, rate=1.0):
    return w + rate * y * x


@mistake("margin_update", hint="Your step ignores `rate`. It is rate * y * x.", slip=True)
def ignores_the_rate(w, x, y, rate=1.0):
    return margin_update(w, x, y)


@mistake(
    "margin_update",
    hint="Your step leaves out the label, so it lowers the margin of a -1 row. It is rate * y * x.",
)
def step_without_label(w, x, y, rate=1.0):
    return w + rate * x if y * (w @ x) <= 0 else w


@mistake("margin_update", hint="You subtract the step, which lowers the margin. Add it.")
def steps_backwards(w, x, y, rate=1.0):
    return margin_update(w, x, y, -rate)


@mistake("margin_update", hint="You test the score alone. The margin is the label times the score.")
def tests_the_score(w, x, y, rate=1.0):
    return w + rate * y * x if w @ x <= 0 else w


@mistake("margin_update", hint="Your step is (y - prediction) * x, twice too long. Use y * x and the margin.")
def difference_rule(w, x, y, rate=1.0):
    return w + rate * (y - (1 if w @ x >= 0 else -1)) * x


@mistake("margin_update", hint="The intercept never moves. Update all of w: x[0] is the 1 that goes with it.")
def intercept_stays(w, x, y, rate=1.0):
    return np.append(w[0], margin_update(w, x, y, rate)[1:])


@mistake(
    "margin_update",
    hint="The step of your intercept ignores `rate`. The learning rate scales the step of every weight.",
    slip=True,
)
def intercept_ignores_the_rate(w, x, y, rate=1.0):
    return np.append(w[0] + y, (w + rate * y * x)[1:]) if y * (w @ x) <= 0 else w


@mistake("margin_update", hint="You update on margins up to 1. The perceptron updates only up to 0.")
def hinge_margin(w, x, y, rate=1.0):
    return w + rate * y * x if y * (w @ x) <= 1 else w


@mistake(
    "margin_update", hint="`w += ...` changes the caller's array. Write `w = w + ...` instead.", slip=True
)
def updates_in_place(w, x, y, rate=1.0):
    if y * (w @ x) <= 0:
        w += rate * y * x
    return w


@mistake(
    "margin_update", hint="You update on tiny positive margins. Compare with 0, with no tolerance.", slip=True
)
def updates_within_a_tolerance(w, x, y, rate=1.0):
    return w + rate * y * x if y * (w @ x) <= 1e-12 else w


@mistake(
    "margin_update",
    hint="A copy of an int array holds ints, so `+=` cannot store floats in it. Write `w = w + ...` instead.",
    slip=True,
)
def adds_to_a_copy_of_ints(w, x, y, rate=1.0):
    w = w.copy()
    if y * (w @ x) <= 0:
        w += rate * y * x
    return w


@mistake(
    "margin_update",
    hint="You replace a learning rate of 0 by 1, as `rate or 1` does. With a learning rate of 0, w does not "
    "change.",
    slip=True,
)
def replaces_a_zero_rate(w, x, y, rate=1.0):
    return margin_update(w, x, y, rate or 1.0)


@mistake(
    "margin_update",
    hint="You repeat the step until the margin is positive. Take one step, even if it is not enough.",
)
def steps_until_right(w, x, y, rate=1.0):
    while rate and y * (w @ x) <= 0:
        w = w + rate * y * x
    return w


@mistake("margin_update", hint="You multiply the old weights by `rate` too. It scales only the step.")
def rate_scales_the_weights(w, x, y, rate=1.0):
    return rate * (w + y * x) if y * (w @ x) <= 0 else w


@mistake("margin_update", hint="You update when the margin is positive. Update when it is <= 0.")
def updates_when_right(w, x, y, rate=1.0):
    return w + rate * y * x if y * (w @ x) > 0 else w


def train(Xh, y, epochs, is_wrong=lambda score, label: score * label <= 0, start=0.0):
    """The weights, and the number of updates in each epoch."""
    w, counts = np.full(Xh.shape[1], start), []
    while len(counts) < epochs and counts[-1:] != [0]:
        counts.append(0)
        for x, label in zip(Xh, y, strict=True):
            if is_wrong(w @ x, label):
                w = w + label * x
                counts[-1] += 1
    return w, counts


@mistake("perceptron", hint="At w = 0 every margin is 0, so with < nothing ever moves. Compare with <=.")
def never_starts(Xh, y, max_epochs=1000):
    return np.zeros(Xh.shape[1]), 0, max_epochs > 0


@mistake("perceptron", hint="You update on wrong predictions. Update whenever the margin is <= 0.", slip=True)
def trains_on_predictions(Xh, y, max_epochs=1000):
    w, counts = train(Xh, y, max_epochs, lambda score, label: (score >= 0) != (label > 0))
    return w, sum(counts), 0 in counts


@mistake(
    "perceptron",
    hint="Your second value counts epochs. Count the updates, one for each row that moves w.",
    slip=True,
)
def counts_epochs(Xh, y, max_epochs=1000):
    w, counts = train(Xh, y, max_epochs)
    return w, len(counts), 0 in counts


@mistake("perceptron", hint="You count the epochs that had an update. Count each update.", slip=True)
def counts_dirty_epochs(Xh, y, max_epochs=1000):
    w, counts = train(Xh, y, max_epochs)
    return w, np.count_nonzero(counts), 0 in counts


@mistake("perceptron", hint="Your count starts again in every epoch. Keep a total as well.", slip=True)
def resets_the_count(Xh, y, max_epochs=1000):
    w, counts = train(Xh, y, max_epochs)
    return w, sum(counts[-1:]), 0 in counts


@mistake(
    "perceptron",
    hint="You count every row that is visited. Count only those that cause an update.",
    slip=True,
)
def counts_visits(Xh, y, max_epochs=1000):
    w, counts = train(Xh, y, max_epochs)
    return w, len(counts) * len(y), 0 in counts


@mistake(
    "perceptron",
    hint="You report True even when max_epochs is reached first. Report False in that case.",
    slip=True,
)
def always_converged(Xh, y, max_epochs=1000):
    return *perceptron(Xh, y, max_epochs)[:2], True


@mistake(
    "perceptron",
    hint="Your flag depends on the final weights. Report True only if a whole epoch made no update.",
    slip=True,
)
def converged_from_margins(Xh, y, max_epochs=1000):
    w, updates, _ = perceptron(Xh, y, max_epochs)
    return w, updates, bool((margins(Xh, y, w) > 0).all())


@mistake(
    "perceptron",
    hint="You report False when the last epoch allowed is the first with no update. Look at the updates of "
    "that epoch, not at its number.",
    slip=True,
)
def converged_from_the_epoch_count(Xh, y, max_epochs=1000):
    w, counts = train(Xh, y, max_epochs)
    return w, sum(counts), len(counts) < max_epochs


@mistake(
    "perceptron",
    hint="You stop once the error rate is 0. Go on until a whole epoch makes no update.",
    slip=True,
)
def stops_at_zero_error(Xh, y, max_epochs=1000):
    w, updates = np.zeros(Xh.shape[1]), 0
    for _ in range(max_epochs):
        for x, label in zip(Xh, y, strict=True):
            if label * (w @ x) <= 0:
                w, updates = w + label * x, updates + 1
        if error_rate(Xh, y, w) == 0:
            return w, updates, True
    return w, updates, False


@mistake("perceptron", hint="You run one epoch more than max_epochs allows.", slip=True)
def one_epoch_too_many(Xh, y, max_epochs=1000):
    return perceptron(Xh, y, max_epochs + 1)


@mistake("perceptron", hint="You run one epoch fewer than max_epochs allows.", slip=True)
def one_epoch_too_few(Xh, y, max_epochs=1000):
    return perceptron(Xh, y, max_epochs - 1)


@mistake("perceptron", hint="Your weights start at ones. Start at zero.")
def starts_at_ones(Xh, y, max_epochs=1000):
    w, counts = train(Xh, y, max_epochs, start=1.0)
    return w, sum(counts), 0 in counts


@mistake("perceptron", hint="Your epoch ends at its first update. Continue with the remaining rows.")
def one_update_per_epoch(Xh, y, max_epochs=1000):
    w = np.zeros(Xh.shape[1])
    for epoch in range(max_epochs):
        rows = np.flatnonzero(margins(Xh, y, w) <= 0)
        if not len(rows):
            return w, epoch, True
        w = w + y[rows[0]] * Xh[rows[0]]
    return w, max_epochs, False


@mistake(
    "perceptron",
    hint="You compute all the margins once per epoch. Compute each row's margin with the latest weights.",
)
def stale_margins(Xh, y, max_epochs=1000):
    w, updates = np.zeros(Xh.shape[1]), 0
    for _ in range(max_epochs):
        wrong = margins(Xh, y, w) <= 0
        if not wrong.any():
            return w, updates, True
        w, updates = w + y[wrong] @ Xh[wrong], updates + wrong.sum()
    return w, updates, False


@mistake(
    "perceptron",
    hint="You visit only the rows that were misclassified when the epoch began. An update can misclassify "
    "other rows, so visit all of them.",
)
def visits_only_earlier_mistakes(Xh, y, max_epochs=1000):
    w, updates = np.zeros(Xh.shape[1]), 0
    for _ in range(max_epochs):
        wrong = margins(Xh, y, w) <= 0
        if not wrong.any():
            return w, updates, True
        for x, label in zip(Xh[wrong], y[wrong], strict=True):
            if label * (w @ x) <= 0:
                w, updates = w + label * x, updates + 1
    return w, updates, False


@mistake(
    "perceptron",
    hint="You stop when an epoch ends with the weights that it began with. Updates can cancel each other, so "
    "count them.",
    slip=True,
)
def compares_weights_across_an_epoch(Xh, y, max_epochs=1000):
    w, updates = np.zeros(Xh.shape[1]), 0
    for _ in range(max_epochs):
        before = w
        for x, label in zip(Xh, y, strict=True):
            if label * (w @ x) <= 0:
                w, updates = w + label * x, updates + 1
        if np.array_equal(w, before):
            return w, updates, True
    return w, updates, False


@mistake(
    "perceptron", hint="You update on tiny positive margins. Compare with 0, with no tolerance.", slip=True
)
def trains_within_a_tolerance(Xh, y, max_epochs=1000):
    w, counts = train(Xh, y, max_epochs, lambda score, label: score * label <= 1e-12)
    return w, sum(counts), 0 in counts


@mistake(
    "perceptron", hint="With max_epochs = 0 you report True. No epoch was run, so report False.", slip=True
)
def converged_without_an_epoch(Xh, y, max_epochs=1000):
    w, updates, converged = perceptron(Xh, y, max_epochs)
    return w, updates, converged or max_epochs == 0


@mistake(
    "perceptron",
    hint="You stop as soon as the last row needs no update. Stop only when no row of the epoch needed one.",
)
def last_row_decides(Xh, y, max_epochs=1000):
    w, updates = np.zeros(Xh.shape[1]), 0
    for _ in range(max_epochs):
        for x, label in zip(Xh, y, strict=True):
            if is_wrong := label * (w @ x) <= 0:
                w, updates = w + label * x, updates + 1
        if not is_wrong:
            return w, updates, True
    return w, updates, False


@mistake(
    "perceptron",
    hint="You never report True. Start each epoch with a fresh flag or count, and stop if it made no update.",
)
def never_converged(Xh, y, max_epochs=1000):
    return *perceptron(Xh, y, max_epochs)[:2], False


@mistake(
    "perceptron",
    hint="You stop after the first epoch. Look for a `return` or a `break` that is indented too far.",
)
def one_epoch_only(Xh, y, max_epochs=1000):
    return perceptron(Xh, y, min(max_epochs, 1))


def radius(Xh):
    return np.linalg.norm(Xh, axis=1).max()


@mistake("update_bound", hint="Your γ grows with u. Divide the least margin by the norm of u.")
def unnormalised_margin(Xh, y, u):
    return update_bound(Xh, y, u) / (u @ u)


@mistake("update_bound", hint="You return R/γ. The bound is its square.")
def not_squared(Xh, y, u):
    return np.sqrt(update_bound(Xh, y, u))


@mistake("update_bound", hint="Your R leaves out the leading 1. Take the norms of whole rows of Xh.")
def radius_without_the_one(Xh, y, u):
    return (radius(Xh[:, 1:]) * np.linalg.norm(u) / margins(Xh, y, u).min()) ** 2


@mistake("update_bound", hint="Your norm of u leaves out the intercept. The bound needs all of u.")
def norm_without_intercept(Xh, y, u):
    return update_bound(Xh, y, u) * (u[1:] @ u[1:]) / (u @ u)


@mistake("update_bound", hint="Your R is the norm of the whole matrix. Take each row's norm, with axis=1.")
def norm_of_the_matrix(Xh, y, u):
    return (np.linalg.norm(Xh) * np.linalg.norm(u) / margins(Xh, y, u).min()) ** 2


@mistake("update_bound", hint="Your R is the largest norm of a column. Rows need axis=1.")
def norms_of_columns(Xh, y, u):
    return (radius(Xh.T) * np.linalg.norm(u) / margins(Xh, y, u).min()) ** 2


@mistake("update_bound", hint="Your γ uses the largest margin. The least one decides the bound.")
def largest_margin(Xh, y, u):
    return (radius(Xh) * np.linalg.norm(u) / margins(Xh, y, u).max()) ** 2


@mistake("update_bound", hint="Your γ uses the least score. Multiply by the labels first.")
def least_score(Xh, y, u):
    return (radius(Xh) * np.linalg.norm(u) / (Xh @ u).min()) ** 2


@mistake("update_bound", hint="You round the bound up. Return it as it is, fraction included.")
def rounded_up(Xh, y, u):
    return np.ceil(update_bound(Xh, y, u))


@mistake(
    "update_bound",
    hint="You divide each row's norm by its own margin. R and γ can come from different rows.",
)
def ratio_row_by_row(Xh, y, u):
    return np.max(np.linalg.norm(Xh, axis=1) * np.linalg.norm(u) / margins(Xh, y, u)) ** 2


@mistake("update_bound", hint="Your γ uses the mean margin. The least one decides the bound.")
def mean_margin(Xh, y, u):
    return (radius(Xh) * np.linalg.norm(u) / margins(Xh, y, u).mean()) ** 2


@mistake(
    "update_bound",
    hint="Your bound is too large for a tiny u, as when a small number is added to its norm. That norm is "
    "never 0.",
    slip=True,
)
def padded_norm(Xh, y, u):
    return update_bound(Xh, y, u) * (1 + 1e-12 / np.linalg.norm(u)) ** 2


@mistake("update_bound", hint="You divide γ by R. The bound has R on top.")
def ratio_upside_down(Xh, y, u):
    return 1 / update_bound(Xh, y, u)


@mistake("update_bound", hint="Your R is the least norm of a row. Take the largest.")
def shortest_row(Xh, y, u):
    return update_bound(Xh, y, u) * (np.linalg.norm(Xh, axis=1).min() / radius(Xh)) ** 2


@traits("pocket")
def flaws_of_a_run(result, Xh, y, max_updates=1000, seed=0):
    """Students' generators differ from ours, so their runs are compared by what is wrong with them."""
    w, errors = (np.asarray(part, dtype=float) for part in result)
    start, reached = np.mean(y < 0), error_rate(Xh, y, w)
    if len(errors) == 0:
        return {"empty"}
    if not np.isclose(errors[0], start):
        counted = np.isclose(errors[0], start * len(y))
        return {"counts" if counted else "starts at 1" if errors[0] == 1 else "starts elsewhere"}
    if errors.max() > 1:
        return {"counts"}
    rises, missing = np.diff(errors) > 1e-9, max_updates + 1 - len(errors)
    cut_short = missing > 0 and errors[-1] > 0
    flaws = {
        "rises at once": rises[:1].any(),
        "rises later": rises[1:].any(),
        "falls": rises.any() and (np.diff(errors) < -1e-9)[np.argmax(rises) :].any(),
        "worse than recorded": reached > errors[-1] + 1e-9,
        "better than recorded": reached < errors[-1] - 1e-9,
        "too long": missing < 0,
        "one short": cut_short and missing == 1 and max_updates > 12,
        "far too short": cut_short and missing > 12,
        "ends midway": cut_short and missing > 12 and len(errors) > 1,
        "ends at the start": max_updates > 1 and len(errors) == 1 and start == 0,
        "never ends early": max_updates > 150 and missing == 0 and margins(Xh, y, w).min() > 0,
    }
    return {name for name, shown in flaws.items() if shown}


def walk(Xh, y, updates, seed, rows_of=lambda Xh, y, w: margins(Xh, y, w) <= 0):
    """The weights that the perceptron visits, and their error rates."""
    rng, visited = np.random.default_rng(seed), [np.zeros(Xh.shape[1])]
    while len(visited) <= updates and len(rows := np.flatnonzero(rows_of(Xh, y, visited[-1]))):
        row = rows[rng.integers(len(rows))]
        visited.append(visited[-1] + y[row] * Xh[row])
    return visited, np.array([error_rate(Xh, y, w) for w in visited])


def best_of(visited, rates):
    return visited[np.argmin(rates)], np.minimum.accumulate(rates)


@mistake(
    "pocket",
    hint="Your w_best is the last vector, not the best one. Either you return `w`, or your pocket keeps a "
    "reference to `w`, so that it changes with every `+=`. Store a copy, and return that.",
    slip=True,
)
def returns_last(Xh, y, max_updates=1000, seed=0):
    visited, rates = walk(Xh, y, max_updates, seed)
    return visited[-1], np.minimum.accumulate(rates)


@mistake(
    "pocket",
    hint="You record the error rate of the current weights. Record that of the pocket, which cannot rise.",
    slip=True,
)
def records_current_error(Xh, y, max_updates=1000, seed=0):
    visited, rates = walk(Xh, y, max_updates, seed)
    return visited[np.argmin(rates)], rates


@mistake("pocket", hint="Every update goes into your pocket. Replace it only when the error rate is lower.")
def always_replaces(Xh, y, max_updates=1000, seed=0):
    visited, rates = walk(Xh, y, max_updates, seed)
    return visited[-1], rates


@mistake("pocket", hint="Your pocket keeps the weights with the higher error rate. Reverse the comparison.")
def keeps_the_worst(Xh, y, max_updates=1000, seed=0):
    visited, rates = walk(Xh, y, max_updates, seed)
    return visited[np.argmax(rates)], np.maximum.accumulate(rates)


@mistake(
    "pocket", hint="errors must start with the error rate of the zero vector, before any update.", slip=True
)
def omits_the_start(Xh, y, max_updates=1000, seed=0):
    w, errors = pocket(Xh, y, max_updates, seed)
    return w, errors[1:]


@mistake("pocket", hint="You append only when the pocket improves. Append after every update.", slip=True)
def records_only_improvements(Xh, y, max_updates=1000, seed=0):
    w, errors = pocket(Xh, y, max_updates, seed)
    return w, sorted(set(errors), reverse=True)


@mistake("pocket", hint="errors holds numbers of misclassified rows. Record fractions, as `error_rate` does.")
def records_counts(Xh, y, max_updates=1000, seed=0):
    w, errors = pocket(Xh, y, max_updates, seed)
    return w, np.rint(np.array(errors) * len(y))


@mistake(
    "pocket",
    hint="You stop as soon as no prediction is wrong. Look at the margins: go on while any of them is <= 0.",
    slip=True,
)
def stops_without_errors(Xh, y, max_updates=1000, seed=0):
    return best_of(*walk(Xh, y, max_updates, seed, lambda Xh, y, w: predict(Xh, w) != y))


@mistake(
    "pocket",
    hint="You stop when only row 0 needs an update. For an array of indices, `any` is False if it holds just "
    "the index 0. Test the length of the array instead.",
    slip=True,
)
def any_of_the_indices(Xh, y, max_updates=1000, seed=0):
    def candidates(Xh, y, w):
        return (needy := margins(Xh, y, w) <= 0) & needy[1:].any()

    return best_of(*walk(Xh, y, max_updates, seed, candidates))


@mistake("pocket", hint="At w = 0 every margin is 0, so with < you find no row to update on. Use <=.")
def finds_no_row(Xh, y, max_updates=1000, seed=0):
    return pocket(Xh, y, 0, seed)


@mistake(
    "pocket",
    hint="Your error rate counts every row with a margin of 0 as misclassified. Use `error_rate`.",
    slip=True,
)
def errors_from_margins(Xh, y, max_updates=1000, seed=0):
    visited, _ = walk(Xh, y, max_updates, seed)
    return best_of(visited, [np.mean(margins(Xh, y, w) <= 0) for w in visited])


@mistake("pocket", hint="You make one update more than max_updates allows.", slip=True)
def one_update_too_many(Xh, y, max_updates=1000, seed=0):
    return pocket(Xh, y, max_updates + 1, seed)


@mistake("pocket", hint="You make one update fewer than max_updates allows.", slip=True)
def one_update_too_few(Xh, y, max_updates=1000, seed=0):
    return pocket(Xh, y, max_updates - 1, seed)


@mistake("pocket", hint="You always take the first row with margin <= 0. Draw one of them at random.")
def takes_the_first_row(Xh, y, max_updates=1000, seed=0):
    def first(Xh, y, w):
        return np.cumsum(margins(Xh, y, w) <= 0) * (margins(Xh, y, w) <= 0) == 1

    return best_of(*walk(Xh, y, max_updates, seed, first))


@mistake(
    "pocket", hint="Your run goes on when no margin is <= 0. Stop there, and append nothing more.", slip=True
)
def never_stops_early(Xh, y, max_updates=1000, seed=0):
    w, errors = pocket(Xh, y, max_updates, seed)
    return w, errors + errors[-1:] * (max_updates + 1 - len(errors))


def walk_drawing(Xh, y, updates, draw):
    """Like `walk`, but `draw` picks the row, given those with margin <= 0."""
    visited = [np.zeros(Xh.shape[1])]
    while len(visited) <= updates and len(rows := np.flatnonzero(margins(Xh, y, visited[-1]) <= 0)):
        row = draw(rows)
        visited.append(visited[-1] + y[row] * Xh[row])
    return visited, np.array([error_rate(Xh, y, w) for w in visited])


@mistake(
    "pocket",
    hint="You seed the generator at every step, which repeats one draw. Seed it once, before the loop.",
    slip=True,
)
def reseeds_at_every_step(Xh, y, max_updates=1000, seed=0):
    return best_of(*walk_drawing(Xh, y, max_updates, lambda rows: np.random.default_rng(seed).choice(rows)))


@mistake(
    "pocket",
    hint="You draw a position in the list of rows with margin <= 0, and use it as a row of Xh. "
    "Look the row up in that list.",
)
def takes_the_position_for_the_row(Xh, y, max_updates=1000, seed=0):
    rng = np.random.default_rng(seed)
    return best_of(*walk_drawing(Xh, y, max_updates, lambda rows: rng.integers(len(rows))))


@mistake(
    "pocket",
    hint="You never draw the last of several rows with margin <= 0. `rng.integers` already leaves out its "
    "upper end.",
    slip=True,
)
def never_draws_the_last_row(Xh, y, max_updates=1000, seed=0):
    rng = np.random.default_rng(seed)
    return best_of(*walk_drawing(Xh, y, max_updates, lambda rows: rows[rng.integers(max(1, len(rows) - 1))]))


@mistake(
    "pocket",
    hint="You draw among the misclassified rows first. A +1 row with margin 0 is not misclassified, but must "
    "have the same probability. Choose by the margins alone.",
    slip=True,
)
def prefers_wrong_predictions(Xh, y, max_updates=1000, seed=0):
    def candidates(Xh, y, w):
        return wrong if (wrong := predict(Xh, w) != y).any() else margins(Xh, y, w) <= 0

    return best_of(*walk(Xh, y, max_updates, seed, candidates))


@mistake("pocket", hint="You draw from all the rows. Draw only among those with margin <= 0.")
def draws_from_all_rows(Xh, y, max_updates=1000, seed=0):
    rng, visited = np.random.default_rng(seed), [np.zeros(Xh.shape[1])]
    while len(visited) <= max_updates and margins(Xh, y, visited[-1]).min() <= 0:
        row = rng.integers(len(y))
        visited.append(margin_update(visited[-1], Xh[row], y[row]))
    return best_of(visited, [error_rate(Xh, y, w) for w in visited])


@mistake(
    "pocket",
    hint="You undo every update that does not lower the error rate. The next step starts from w, not from "
    "the pocket.",
)
def walks_from_the_pocket(Xh, y, max_updates=1000, seed=0):
    rng, w = np.random.default_rng(seed), np.zeros(Xh.shape[1])
    errors = [error_rate(Xh, y, w)]
    while len(errors) <= max_updates and len(rows := np.flatnonzero(margins(Xh, y, w) <= 0)):
        row = rng.choice(rows)
        if error_rate(Xh, y, moved := w + y[row] * Xh[row]) < errors[-1]:
            w = moved
        errors.append(error_rate(Xh, y, w))
    return w, errors


@mistake(
    "pocket",
    hint="Your first update enters the pocket even when it is worse. Compare its error rate with that of the "
    "zero vector.",
    slip=True,
)
def first_update_always_wins(Xh, y, max_updates=1000, seed=0):
    visited, rates = walk(Xh, y, max_updates, seed)
    if len(visited) == 1:
        return visited[0], rates
    w, errors = best_of(visited[1:], rates[1:])
    return w, [rates[0], *errors]


@mistake(
    "pocket",
    hint="You replace the pocket whenever a step beats the step before it. Compare with the error rate of "
    "the pocket.",
)
def compares_with_the_last_step(Xh, y, max_updates=1000, seed=0):
    visited, rates = walk(Xh, y, max_updates, seed)
    kept = np.maximum.accumulate(np.arange(len(rates)) * (np.diff(rates, prepend=0) < 0))
    return visited[kept[-1]], rates[kept]
