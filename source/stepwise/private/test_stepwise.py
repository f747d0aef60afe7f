"""Hidden tests. A risk is a table over all subsets, with no structure that a search could rely on."""

import itertools

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from autograder.testing import (
    Lambda,
    as_array,
    as_number,
    as_parts,
    assert_close,
    exercise,
    generators,
    side_condition,
)

FORMS = [list, tuple, frozenset, lambda columns: np.array(columns, dtype=int)]
X7 = np.array([[2, 1, 5], [0, 4, 1], [3, 3, 2], [5, 0, 4], [1, 2, 7], [4, 6, 3], [7, 1, 0]])
Y7 = np.array([21, 14, 25, 30, 18, 23, 37])
few = settings(max_examples=6)
some = settings(max_examples=15)


def design(X, subset):
    return np.insert(X[:, sorted(subset)], 0, 1, axis=1)


def rss_of(X, y, subset):
    Xh = design(X, subset)
    return np.sum((y - Xh @ np.linalg.pinv(Xh, 1e-10) @ y) ** 2)


def cv_of(X, y, subset, folds):
    Xh = design(X, subset)
    y_hat = [
        x @ np.linalg.pinv(Xh[folds != fold]) @ y[folds != fold] for x, fold in zip(Xh, folds, strict=True)
    ]
    return np.mean((y - y_hat) ** 2)


def regression(rng, n, d):
    """Uncentred, correlated columns of mixed scale and a large intercept. X and y are each sometimes ints."""
    X = np.round((rng.normal(0.7, 1, (n, d)) + rng.normal(0, 0.6, (n, 1))) * rng.choice([0.4, 1, 6], d), 2)
    X = rng.integers(-4, 10, (n, d)) if rng.random() < 0.3 else X
    y = 20 + X @ rng.normal(0, 2, d) + rng.normal(0, 3, n)
    return X, np.round(y, 1) if rng.random() < 0.6 else np.round(y).astype(int)


def any_subset(rng, d):
    """At least one column, in any order and any container."""
    return FORMS[rng.integers(len(FORMS))](rng.permutation(d)[: rng.integers(1, d + 1)].tolist())


@st.composite
def fits(draw):
    rng, d, spare = draw(generators()), draw(st.integers(1, 4)), draw(st.integers(2, 5))
    while True:
        X, y = regression(rng, d + spare, d)
        if np.linalg.cond(design(X, range(d))) < 200:
            return X, y, any_subset(rng, d)


@st.composite
def folded(draw, equal):
    """Interleaved folds: equal ones numbered from 0, or unequal ones with any numbers."""
    rng, d, count = draw(generators()), draw(st.integers(1, 3)), draw(st.integers(2, 3))
    sizes = np.full(count, d + 2) if equal else d + 2 + rng.permutation(count)
    labels = np.arange(count) if equal else rng.choice(np.arange(-4, 12), count, replace=False)
    folds = rng.permutation(np.repeat(labels, sizes))
    while True:
        X, y = regression(rng, len(folds), d)
        if all(np.linalg.cond(design(X[folds != fold], range(d))) < 200 for fold in labels):
            return X, y, any_subset(rng, d), folds


def assert_rss(student, X, y, subset):
    assert_close(student.subset_rss(X, y, subset), rss_of(X, y, subset), rtol=1e-7, atol=1e-10 * (y @ y))


@exercise("subset_rss", weight=3)
@some
@given(fits())
@example((X7, Y7, [2, 0]))
@example((X7, Y7, (0,)))
@example((X7, Y7, frozenset({1, 2})))
@example((X7, Y7, np.array([0])))
@example((X7, Y7, np.array([2, 1, 0])))
@example((X7 / [10_000, 1, 1], Y7, [0, 1]))
def test_rss_of_the_least_squares_fit(student, problem):
    """It is the RSS of the fit on an intercept and the chosen columns, in whatever collection they come."""
    assert_rss(student, *problem)


@exercise("subset_rss")
def test_empty_subset_fits_the_mean(student):
    """The empty subset gives the sum of squares about the mean."""
    for form in FORMS:
        assert_close(student.subset_rss(X7, Y7, form([])), np.sum((Y7 - Y7.mean()) ** 2), rtol=1e-7)


@exercise("subset_rss", weight=2)
def test_rss_at_any_rank(student):
    """It is right for columns that are repeated, dependent or constant, or that outnumber the rows."""
    # Fixed ints, since on drawn data a sound routine's estimate of the rank can be wrong by chance.
    a, b, _ = X7.T
    for columns in (
        [a, a],
        [a, a, b],
        [a, b, a + b],
        [0 * a + 3, b],
        [0 * a, b],
        [0 * a + 2],
        [a % 2, 1 - a % 2, b],
    ):
        assert_rss(student, np.column_stack(columns), Y7, list(range(len(columns))))
    for rows in ([0, 1, 2, 3], [0, 1, 2], [0, 1, 1]):
        assert_rss(student, X7[rows], Y7[: len(rows)], [0, 1, 2])


@side_condition("subset_rss")
@few
@given(fits())
def test_rss_never_rises(student, problem):
    """It never rises as columns are added."""
    X, y, _ = problem
    values = [as_number(student.subset_rss(X, y, list(range(size)))) for size in range(X.shape[1] + 1)]
    rises = ~(np.diff(values) <= 1e-9 * (y @ y))
    assert not rises.any(), f"it rises when column {rises.argmax()} is added"


FITTED = st.tuples(st.integers(1, 90_000).map(lambda i: i / 10), st.integers(9, 500), st.integers(1, 8))


@exercise("information_criterion", weight=2)
@some
@given(FITTED)
@example((7, 20, 1))
@example((2, 3, 3))
def test_aic(student, fitted):
    """AIC is n ln(rss / n) + 2k."""
    rss, n, k = fitted
    assert_close(student.information_criterion(rss, n, k, "aic"), n * np.log(rss / n) + 2 * k, atol=1e-9)


@exercise("information_criterion", weight=2)
@some
@given(FITTED)
@example((7, 20, 1))
@example((2, 3, 3))
def test_bic(student, fitted):
    """BIC is n ln(rss / n) + k ln n."""
    rss, n, k = fitted
    assert_close(
        student.information_criterion(rss, n, k, "bic"), n * np.log(rss / n) + k * np.log(n), atol=1e-9
    )


@exercise("information_criterion")
def test_a_nearly_perfect_fit(student):
    """Both criteria are right for a tiny rss."""
    for kind, price in ("aic", 2), ("bic", np.log(5)):
        assert_close(student.information_criterion(1e-6, 5, 4, kind), 5 * np.log(1e-6 / 5) + 4 * price)


@exercise("cv_risk", weight=2)
@settings(max_examples=10)
@given(folded(equal=True))
@example((X7, Y7, (2, 0), np.arange(7)))
@example((X7, Y7, np.array([0]), np.arange(7)))
@example((X7 / [1000, 1, 1], Y7, [0, 1], np.arange(7)))
def test_each_row_is_predicted_without_its_fold(student, problem):
    """It is the mean squared error of predictions by fits that leave out the row's fold."""
    assert_close(student.cv_risk(*problem), cv_of(*problem), rtol=1e-6)


@exercise("cv_risk", weight=2)
@settings(max_examples=10)
@given(folded(equal=False))
@example((X7, Y7, [1], np.array([0, 1, 2, 0, 1, 0, 0])))
@example((X7, Y7, frozenset({0, 2}), np.array([5, -1, 1, 5, -1, 5, -3])))
@example((X7, Y7, [0], np.array([0, 1, 0, 0, 1, 0, 0])))  # one fit is exact
def test_every_row_counts_alike(student, problem):
    """Every row counts alike, whatever the sizes and the numbers of the folds."""
    assert_close(student.cv_risk(*problem), cv_of(*problem), rtol=1e-6)


@exercise("cv_risk")
def test_empty_subset_predicts_the_training_mean(student):
    """The empty subset predicts each fold by the mean of the other rows."""
    X, y, folds = X7[:6], Y7[:6], np.array([0, 1, 2, 2, 0, 1])
    for form in FORMS:
        assert_close(student.cv_risk(X, y, form([]), folds), cv_of(X, y, [], folds), rtol=1e-6)


class Risk(Lambda):
    """A table of risks as a function, which notes the subsets that it is asked about."""

    def __init__(self, table):
        super().__init__("lambda subset: risks[tuple(sorted(set(subset)))]", risks=table)
        self.seen = set()

    def __call__(self, subset):
        self.seen.add(frozenset(subset))
        return super().__call__(subset)


def subsets(d):
    return [subset for size in range(d + 1) for subset in itertools.combinations(range(d), size)]


def columns_of(table):
    return len(table).bit_length() - 1


def neighbours(subset, d):
    return [tuple(sorted(set(subset) ^ {j})) for j in range(d)]


def ranked(order, unit=1, offset=1):
    """The table in which these subsets have rising risks, starting at `offset`."""
    risks = {subset: float(f"{offset + unit * rank:.14g}") for rank, subset in enumerate(order)}
    return dict(sorted(risks.items(), key=lambda item: (len(item[0]), item[0])))


def shuffled(rng, d):
    return sorted(subsets(d), key=lambda _: rng.random())


def winding(rng, d, moves):
    """An order of the subsets in which the best single moves lead on for this many steps, and then stop."""
    walk = [()]
    while len(walk) <= moves:
        passed = {near for subset in walk[:-1] for near in [subset, *neighbours(subset, d)]}
        ahead = [near for near in neighbours(walk[-1], d) if near not in passed]
        walk = [*walk, ahead[rng.integers(len(ahead))]] if ahead else [()]
    # A subset beside the walk may be an improvement, but never as good as the walk's next step.
    height = {subset: rng.uniform(-moves - 2, 0) for subset in subsets(d)}
    for step, subset in reversed(list(enumerate(walk))):
        height |= {near: rng.uniform(0.01, 1.5) - min(step + 1, moves) for near in neighbours(subset, d)}
    height |= {subset: -step for step, subset in enumerate(walk)}
    return sorted(height, key=height.get)


# Positive, negative, through zero, huge, tiny, and close together.
SCALES = [(1, 1), (0.5, -40), (1, -3), (1e24, 1e24), (2e-11, 0), (2e-7, 1000)]


@st.composite
def tables(draw, least=1):
    rng, d = draw(generators()), draw(st.integers(least, 5))
    return ranked(shuffled(rng, d), *SCALES[rng.integers(3)])


@st.composite
def winding_tables(draw):
    rng, d = draw(generators()), draw(st.integers(3, 5))
    return ranked(winding(rng, d, rng.integers(d - 1, 2 * d - 1)), *SCALES[rng.integers(3)])


def corner_cases(test):
    """One column; a bad first step; the empty or full subset winning; a late recovery; every scale."""
    by_size = subsets(3)
    recovery = [(1, 2, 3), (1, 2), (), *(s for s in subsets(4) if s not in [(1, 2, 3), (1, 2), ()])]
    orders = [[(), (0,)], [(0,), ()], [(0, 1), (), (0,), (1,)], by_size, by_size[::-1], recovery]
    orders += [[tuple(j for j in range(4) if j not in subset) for subset in recovery]]
    orders += [[order[0], *order[:0:-1]] for order in (by_size, by_size[::-1])]
    team = [(1, 2), (0, 1, 2), (0, 2), (0, 1), (0,), (2,), (1,), ()]
    alone = [(1,), (0, 1), (2,), (1, 2), (0,), (), (0, 1, 2), (0, 2)]
    orders += [
        [(0,), (0, 2), (1, 2), (), (2,), (0, 1), (1,), (0, 1, 2)],
        [(1,), (1, 2), (0, 2), (0, 1), (2,), (0,), (), (0, 1, 2)],
    ]
    scaled = [ranked(order, *scale) for scale in SCALES for order in (team, alone)]
    for table in [*map(ranked, orders), *scaled]:
        test = example(table)(test)
    return test


def as_subset(value, what="the result"):
    listed = list(value) if isinstance(value, set | frozenset) else value
    assert not np.isscalar(listed), f"{what} is a single value, where a collection of indices was asked for"
    nested = isinstance(listed, list | tuple) and not all(map(np.isscalar, listed))
    assert not nested, f"{what} holds something other than column indices"
    return {int(j) if j.is_integer() else j for j in as_array(listed, (None,), what).tolist()}


def assert_subset(value, expected, what="the result"):
    found = as_subset(value, what)
    assert found == set(expected), f"{what} is {sorted(found)}, but should be {sorted(expected)}"


@exercise("best_subset", weight=3)
@settings(max_examples=10)
@given(tables())
@corner_cases
def test_least_risk_of_all(student, table):
    """No subset has a lower risk, the empty and the full one included."""
    assert_subset(student.best_subset(Risk(table), columns_of(table)), min(table, key=table.get))


@exercise("best_subset")
def test_needle_in_a_haystack(student):
    """It finds a large subset that none of its neighbours points to."""
    risk = Lambda(
        "lambda subset: 0.5 if set(subset) == {0, 1, 3, 4, 5, 6} else 1 + sum(2**j for j in set(subset))"
    )
    assert_subset(student.best_subset(risk, 7), {0, 1, 3, 4, 5, 6})


def greedy_path(risk, sizes):
    path = [tuple(range(sizes[0]))]
    for size in sizes[1:]:
        path.append(min((near for near in neighbours(path[-1], max(sizes)) if len(near) == size), key=risk))
    return path


def forward_path(table):
    return greedy_path(table.get, range(columns_of(table) + 1))


def backward_path(table):
    return greedy_path(table.get, range(columns_of(table), -1, -1))


# For 13 columns: indices have two digits, and a set of them no longer lists itself in order.
WIDE = Lambda("lambda subset: sum(2**j for j in set(map(int, subset))) * 2203 % 8209")


def searched(search, table):
    return as_parts(search(Risk(table), columns_of(table)), "path", "best")


def assert_path(path, expected):
    assert isinstance(path, list | tuple | np.ndarray), "path is not a list of subsets"
    assert len(path) == len(expected), f"path has {len(path)} entries, but should have {len(expected)}"
    for step, subset in enumerate(expected):
        assert_subset(path[step], subset, f"path[{step}]")


def assert_within_budget(search, table):
    risk, d = Risk(table), columns_of(table)
    search(risk, d)
    budget = 1 + d * (d + 1) // 2
    assert len(risk.seen) <= budget, (
        f"it asked about {len(risk.seen)} distinct subsets, and the budget is {budget}. "
        "Ask only about the start, and about subsets that are one step on from the current one"
    )


@exercise("forward_stepwise", weight=3)
@settings(max_examples=10)
@given(tables(least=3))
@corner_cases
def test_each_step_adds_the_best_column(student, table):
    """The path runs from empty to full, each time adding the column that gives the least risk."""
    assert_path(searched(student.forward_stepwise, table)[0], forward_path(table))


@exercise("forward_stepwise", weight=2)
@few
@given(tables(least=3))
@corner_cases
def test_best_of_the_forward_path(student, table):
    """best is the subset of least risk on that path, its two ends included."""
    assert_subset(
        searched(student.forward_stepwise, table)[1], min(forward_path(table), key=table.get), "best"
    )


@side_condition("forward_stepwise")
@settings(max_examples=3)
@given(tables(least=4))
def test_forward_budget(student, table):
    """risk sees at most 1 + d(d + 1)/2 distinct subsets."""
    assert_within_budget(student.forward_stepwise, table)


# Last, so that a search that is too slow for 13 columns keeps its other points.
@exercise("forward_stepwise", weight=0.5)
def test_forward_path_over_many_columns(student):
    """With 13 columns, each step still adds the best one."""
    path, _ = as_parts(student.forward_stepwise(WIDE, 13), "path", "best")
    assert_path(path, greedy_path(WIDE, range(14)))


@exercise("backward_stepwise", weight=3)
@settings(max_examples=10)
@given(tables(least=3))
@corner_cases
def test_each_step_removes_the_best_column(student, table):
    """The path runs from full to empty, each time removing the column that leaves the least risk."""
    assert_path(searched(student.backward_stepwise, table)[0], backward_path(table))


@exercise("backward_stepwise", weight=2)
@few
@given(tables(least=3))
@corner_cases
def test_best_of_the_backward_path(student, table):
    """best is the subset of least risk on that path, its two ends included."""
    assert_subset(
        searched(student.backward_stepwise, table)[1], min(backward_path(table), key=table.get), "best"
    )


@side_condition("backward_stepwise")
@settings(max_examples=3)
@given(tables(least=4))
def test_backward_budget(student, table):
    """risk sees at most 1 + d(d + 1)/2 distinct subsets."""
    assert_within_budget(student.backward_stepwise, table)


@exercise("backward_stepwise", weight=0.5)
def test_backward_path_over_many_columns(student):
    """With 13 columns, each step still removes the best one."""
    path, _ = as_parts(student.backward_stepwise(WIDE, 13), "path", "best")
    assert_path(path, greedy_path(WIDE, range(13, -1, -1)))


def long_walks(test):
    """Walks on which columns leave, return and leave again, one of them for more than 2d moves."""
    for seed, (d, moves) in enumerate([(4, 5), (4, 6), (4, 7), (5, 6), (5, 8), (5, 9), (5, 12)]):
        test = example(ranked(winding(np.random.default_rng(seed), d, moves)))(test)
    # On these, taking the first move that helps, or preferring one kind of move, ends somewhere else.
    for seed in (61, 11):
        test = example(ranked(winding(np.random.default_rng(seed), 5, 6)))(test)
    return test


@exercise("bidirectional_stepwise")
@few
@given(winding_tables())
@example(ranked([(), (0,)]))
@example(ranked([(1, 2), (0, 1, 2), (0, 1), (0, 2), (0,), (1,), (2,), ()]))
def test_no_single_move_improves_it(student, table):
    """No single addition or removal lowers the risk of the result."""
    d = columns_of(table)
    found = tuple(sorted(as_subset(student.bidirectional_stepwise(Risk(table), d))))
    assert found in table, f"the result has an index outside 0 to {d - 1}"
    near = min(neighbours(found, d), key=table.get)
    assert table[found] < table[near], f"the result is {list(found)}, but {list(near)} has a lower risk"


@exercise("bidirectional_stepwise", weight=2)
@settings(max_examples=8)
@given(winding_tables())
@corner_cases
@long_walks
def test_best_move_is_made_each_time(student, table):
    """It is the subset reached from the empty one by the best of all single moves, each time."""
    d, reached = columns_of(table), ()
    while table[near := min(neighbours(reached, d), key=table.get)] < table[reached]:
        reached = near
    assert_subset(student.bidirectional_stepwise(Risk(table), d), reached)
