"""Hidden tests. A risk is a table over all subsets, with no structure that a search could rely on."""

import itertools

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from autograder.testing import (
    Lambda,
    as_array,
    as_number,
    as_parts,
    assert_close,
    assert_same_for_ints,
    edge,
    exercise,
    generators,
    says,
)

FORMS = [tuple, frozenset, lambda columns: np.array(columns, dtype=int)]
X7 = np.array([[2.0, 1, 5], [0, 4, 1], [3, 3, 2], [5, 0, 4], [1, 2, 7], [4, 6, 3], [7, 1, 0]])
Y7 = np.array([21.0, 14, 25, 30, 18, 23, 37])
very_few = settings(max_examples=3)
few = settings(max_examples=6)
some = settings(max_examples=10)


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
    """Uncentred, correlated columns of mixed scale, and a large intercept."""
    X = np.round((rng.normal(0.7, 1, (n, d)) + rng.normal(0, 0.6, (n, 1))) * rng.choice([0.4, 1, 6], d), 1)
    return X, np.round(20 + X @ rng.normal(0, 2, d) + rng.normal(0, 3, n), 1)


def any_subset(rng, d):
    """A list of columns in any order. It is neither empty nor [0]."""
    while not any(subset := rng.permutation(d)[: rng.integers(1, d + 1)].tolist()):
        pass
    return subset


@st.composite
def fits(draw):
    rng, d, spare = draw(generators()), draw(st.integers(2, 4)), draw(st.integers(2, 5))
    while True:
        X, y = regression(rng, d + spare, d)
        if np.linalg.cond(design(X, range(d))) < 200:
            return X, y, any_subset(rng, d)


@st.composite
def folded(draw, equal):
    """Interleaved folds: equal ones numbered from 0, or unequal ones with any numbers."""
    rng, d, count = draw(generators()), draw(st.integers(2, 3)), draw(st.integers(2, 3))
    sizes = np.full(count, d + 2) if equal else d + 2 + rng.permutation(count)
    labels = np.arange(count) if equal else rng.choice(np.arange(-4, 12), count, replace=False)
    folds = rng.permutation(np.repeat(labels, sizes))
    while True:
        X, y = regression(rng, len(folds), d)
        if all(np.linalg.cond(design(X[folds != fold], range(d))) < 50 for fold in labels):
            return X, y, any_subset(rng, d), folds


def assert_rss(student, X, y, subset):
    assert_close(student.subset_rss(X, y, subset), rss_of(X, y, subset), rtol=1e-7, atol=1e-10 * (y @ y))


def assert_any_collection(function):
    """`function` takes the subset. It is compared with itself, so that only the container counts."""
    for subset in [2, 1], [0], []:
        wanted = as_number(function(subset))
        for form in FORMS:
            assert_close(function(form(subset)), wanted, rtol=1e-6)


@exercise("subset_rss")
@some
@given(fits())
@example((X7, Y7, [2, 0]))
def test_rss_of_the_least_squares_fit(student, problem):
    """It is the RSS of the least-squares fit on an intercept and the chosen columns."""
    assert_rss(student, *problem)


@edge("subset_rss", "corner")
def test_empty_subset_fits_the_mean(student):
    """The empty subset gives the sum of squares about the mean, and the subset [0] is not empty."""
    assert_rss(student, X7, Y7, [])
    assert_rss(student, X7, Y7, [0])


@edge("subset_rss", "corner")
def test_rss_at_any_rank(student):
    """It is right for columns that are repeated, dependent or constant, and for more columns than rows."""
    # Fixed whole numbers, since on drawn data a sound routine's estimate of the rank can be wrong by chance.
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


@edge("subset_rss", "corner")
@very_few
@given(fits())
def test_rss_never_rises(student, problem):
    """It never rises as columns are added."""
    X, y, _ = problem
    values = [as_number(student.subset_rss(X, y, list(range(size)))) for size in range(X.shape[1] + 1)]
    rises = ~(np.diff(values) <= 1e-9 * (y @ y))
    assert not rises.any(), says("it rises when column {found} is added", found=rises.argmax())


@edge("subset_rss", "extreme")
def test_rss_with_a_column_of_small_numbers(student):
    """A column of very small numbers is fitted like any other."""
    assert_rss(student, X7 / [10_000, 1, 1], Y7, [0, 1])


@edge("subset_rss", "type")
def test_rss_of_any_collection_and_of_ints(student):
    """A tuple, a set or an array gives the same result as a list, and ints the same as floats."""
    assert_any_collection(lambda subset: student.subset_rss(X7, Y7, subset))
    assert_same_for_ints(student.subset_rss, X7.astype(int), Y7.astype(int), [2, 0])


FITTED = st.tuples(st.integers(1, 90_000).map(lambda i: i / 10), st.integers(9, 500), st.integers(1, 8))
KINDS = "aic", "bic"


def criterion_of(rss, n, k, kind):
    return n * np.log(rss / n) + k * (2 if kind == "aic" else np.log(n))


def assert_criterion(student, *problem):
    assert_close(student.information_criterion(*problem), criterion_of(*problem), atol=1e-9)


@exercise("information_criterion")
@pytest.mark.parametrize("kind", KINDS)
@few
@given(fitted=FITTED)
@example(fitted=(7, 20, 1))
def test_criterion_is_its_formula(student, kind, fitted):
    """It is n ln(rss / n) plus the penalty, which is 2k for AIC and k ln n for BIC."""
    assert_criterion(student, *fitted, kind)


@exercise("information_criterion")
@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=4)
@given(fitted=FITTED)
def test_criterion_compares_two_fits(student, kind, fitted):
    """It changes by the right amount when one more weight halves the RSS."""
    rss, n, k = fitted
    small, large = (rss, n, k, kind), (rss / 2, n, k + 1, kind)
    change = as_number(student.information_criterion(*large)) - as_number(
        student.information_criterion(*small)
    )
    assert_close(change, criterion_of(*large) - criterion_of(*small), "the change", atol=1e-4)


@edge("information_criterion", "extreme")
def test_criterion_of_nearly_exact_fits(student):
    """It is right for a tiny RSS, and for as many weights as rows."""
    for kind in KINDS:
        assert_criterion(student, 1e-20, 5, 4, kind)
        assert_criterion(student, 2, 3, 3, kind)


def assert_cv(student, *problem):
    assert_close(student.cv_risk(*problem), cv_of(*problem), rtol=1e-6)


@exercise("cv_risk")
@few
@given(folded(equal=True))
@example((X7, Y7, [2, 0], np.arange(7)))
def test_each_row_is_predicted_without_its_fold(student, problem):
    """It is the mean squared error when each row is predicted by the fit without its fold."""
    assert_cv(student, *problem)


@edge("cv_risk", "corner")
@settings(max_examples=4)
@given(folded(equal=False))
@example((X7, Y7, [1], np.array([0, 1, 2, 0, 1, 0, 0])))
@example((X7, Y7, [0, 2], np.array([5, -1, 1, 5, -1, 5, -3])))
@example((X7, Y7, [0], np.array([0, 1, 0, 0, 1, 0, 0])))  # one fit is exact
def test_every_row_counts_alike(student, problem):
    """Every row counts equally, for folds of any sizes and with any numbers."""
    assert_cv(student, *problem)


@edge("cv_risk", "corner")
def test_empty_subset_predicts_the_training_mean(student):
    """The empty subset predicts each fold by the mean of the other rows."""
    assert_cv(student, X7[:6], Y7[:6], [], np.array([0, 1, 2, 2, 0, 1]))


@edge("cv_risk", "extreme")
def test_risk_with_a_column_of_small_numbers(student):
    """A column of very small numbers is fitted like any other."""
    assert_cv(student, X7 / [1000, 1, 1], Y7, [0, 1], np.arange(7))


@edge("cv_risk", "type")
def test_risk_of_any_collection_and_of_ints(student):
    """A tuple, a set or an array gives the same result as a list, and ints the same as floats."""
    folds = np.array([0, 1, 2, 2, 0, 1, 0])
    assert_any_collection(lambda subset: student.cv_risk(X7, Y7, subset, folds))
    assert_same_for_ints(lambda X, y: student.cv_risk(X, y, [2, 0], folds), X7.astype(int), Y7.astype(int))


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
# As (unit, offset): negative and through zero; then huge, tiny and close together.
SIGNED = [(0.5, -40), (1, -3), (1, 0)]
EXTREME = [(1e24, 1e24), (2e-11, 2e-11), (2e-7, 1000)]
TEAM = [(1, 2), (0, 1, 2), (0, 2), (0, 1), (0,), (2,), (1,), ()]
ALONE = [(1,), (0, 1), (2,), (1, 2), (0,), (), (0, 1, 2), (0, 2)]
# The first columns to enter or to leave do not lead to the best subsets of the other sizes.
DETOURS = [
    [(0,), (0, 2), (1, 2), (), (2,), (0, 1), (1,), (0, 1, 2)],
    [(1,), (1, 2), (0, 2), (0, 1), (2,), (0,), (), (0, 1, 2)],
    [(1, 2), (0, 2), (0,), (1,), (0, 1), (2,), (0, 1, 2), ()],
    [(0,), (1,), (1, 2), (2,), (0, 1), (0, 2), (0, 1, 2), ()],
]


@st.composite
def tables(draw, where=lambda table: True, scale=(1, 1), least=3):
    rng, d = draw(generators()), draw(st.integers(least, 5))
    while not where(table := ranked(shuffled(rng, d), *scale)):
        pass
    return table


def pinned(*tables):
    def pin(test):
        for table in tables:
            test = example(table)(test)
        return test

    return pin


def corner_cases():
    """One column; a bad first step; the empty or full subset winning; a late recovery; any sign."""
    by_size = subsets(3)
    recovery = [(1, 2, 3), (1, 2), (), *(s for s in subsets(4) if s not in [(1, 2, 3), (1, 2), ()])]
    orders = [[(), (0,)], [(0,), ()], [(0, 1), (), (0,), (1,)], by_size, by_size[::-1], recovery]
    orders += [[tuple(j for j in range(4) if j not in subset) for subset in recovery]]
    orders += [[order[0], *order[:0:-1]] for order in (by_size, by_size[::-1])]
    return [*map(ranked, orders), *scaled(SIGNED)]


def scaled(scales):
    return [ranked(order, *scale) for scale in scales for order in (TEAM, ALONE)]


def is_inside(subset, table):
    return 0 < len(subset) < columns_of(table)


def as_subset(value, what="the result"):
    listed = list(value) if isinstance(value, set | frozenset) else value
    assert not np.isscalar(listed), says(
        "{what} is a single value, where a collection of indices was asked for", what=what
    )
    nested = isinstance(listed, list | tuple) and not all(map(np.isscalar, listed))
    assert not nested, says("{what} holds something other than column indices", what=what)
    return {int(j) if j.is_integer() else j for j in as_array(listed, (None,), what).tolist()}


def assert_subset(value, expected, what="the result"):
    found = as_subset(value, what)
    assert found == set(expected), says(
        "{what} is {found}, but should be {wanted}", what=what, found=sorted(found), wanted=sorted(expected)
    )


def without_its_risk(result):
    """The subset of a pair (subset, risk). Another test asks for the subset alone."""
    is_pair = isinstance(result, tuple | list) and [*map(np.isscalar, result)] == [False, True]
    return result[0] if is_pair else result


def has_an_inner_best(table):
    return is_inside(min(table, key=table.get), table)


def assert_best(student, table):
    found = student.best_subset(Risk(table), columns_of(table))
    assert_subset(without_its_risk(found), min(table, key=table.get))


@exercise("best_subset")
@few
@given(tables(has_an_inner_best))
@pinned(ranked(TEAM), ranked(DETOURS[2]))
def test_least_risk_of_all(student, table):
    """No subset has a lower risk."""
    assert_best(student, table)


@exercise("best_subset")
@very_few
@given(tables(has_an_inner_best, scale=(0.5, -40)))
@pinned(ranked(TEAM, 0.5, -40))
def test_least_of_negative_risks(student, table):
    """When the risks are negative, as AIC can be, the best subset has the most negative one."""
    assert_best(student, table)


@edge("best_subset", "corner")
def test_empty_or_full_subset_can_win(student):
    """The best subset can be the empty or the full one, d can be 1, and a risk can be 0."""
    for table in corner_cases():
        assert_best(student, table)


@edge("best_subset", "extreme")
def test_best_of_huge_or_close_risks(student):
    """Risks can be huge, tiny or very close together."""
    for table in scaled(EXTREME):
        assert_best(student, table)


@edge("best_subset", "form")
def test_best_subset_comes_alone(student):
    """The result is one collection of column indices."""
    as_subset(student.best_subset(Risk(ranked(ALONE)), 3))


@edge("best_subset", "extreme")
def test_large_subset_is_found(student):
    """It finds a large subset even when all its neighbours have a high risk."""
    risk = Lambda(
        "lambda subset: 0.5 if set(subset) == {0, 1, 3, 4, 5, 6} else 1 + sum(2**j for j in set(subset))"
    )
    assert_subset(without_its_risk(student.best_subset(risk, 7)), {0, 1, 3, 4, 5, 6})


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
    assert len(path) == len(expected), says(
        "path has {count} entries, but should have {wanted}", count=len(path), wanted=len(expected)
    )
    for step, subset in enumerate(expected):
        assert_subset(path[step], subset, f"path[{step}]")


def assert_inner_path(path, expected):
    """Either end may be missing, which the test of the ends pins."""
    assert isinstance(path, list | tuple | np.ndarray) and len(path), "path is not a list of subsets"
    start = int(as_subset(path[0], "path[0]") == set(expected[1]))
    assert_path(path, expected[start : -1 if start + len(path) == len(expected) - 1 else None])


def assert_search(search, table, expected, assert_path=assert_path):
    path, best = searched(search, table)
    assert_path(path, expected)
    assert_subset(best, min(expected, key=table.get), "best")


def falls_to_an_inner_best(path_of):
    """Tables on whose path the risk falls at every step up to its least, which is at neither end."""

    def holds(table):
        risks = [table[subset] for subset in path_of(table)]
        return 0 < (best := np.argmin(risks)) < len(risks) - 1 and (np.diff(risks[: best + 1]) < 0).all()

    return holds


def assert_within_budget(search, table):
    risk, d = Risk(table), columns_of(table)
    search(risk, d)
    budget = 1 + d * (d + 1) // 2
    assert len(risk.seen) <= budget, says(
        "it asked about {count} distinct subsets, and the budget is {budget}. "
        "Ask only about the start, and about subsets that are one step on from the current one",
        count=len(risk.seen),
        budget=budget,
    )


@exercise("forward_stepwise")
@some
@given(tables())
@pinned(*map(ranked, DETOURS))
def test_each_step_adds_the_best_column(student, table):
    """Each step adds the column that gives the least risk."""
    assert_inner_path(searched(student.forward_stepwise, table)[0], forward_path(table))


@exercise("forward_stepwise")
@some
@given(tables(falls_to_an_inner_best(forward_path)))
@pinned(*filter(falls_to_an_inner_best(forward_path), map(ranked, DETOURS)))
def test_best_of_the_forward_path(student, table):
    """best is the subset of least risk on that path."""
    assert_subset(
        searched(student.forward_stepwise, table)[1], min(forward_path(table), key=table.get), "best"
    )


@edge("forward_stepwise", "corner")
@very_few
@given(tables())
@pinned(*corner_cases())
def test_whole_forward_path_counts(student, table):
    """The path runs from empty to full, and best can be anywhere on it, for risks of any sign."""
    assert_search(student.forward_stepwise, table, forward_path(table))


@edge("forward_stepwise", "stop")
@very_few
@given(tables(least=4))
def test_forward_budget(student, table):
    """risk is called on at most 1 + d(d + 1)/2 distinct subsets."""
    assert_within_budget(student.forward_stepwise, table)


# Last, so that a search that is too slow for 13 columns keeps its other points.
@edge("forward_stepwise", "extreme")
def test_forward_path_at_extremes(student):
    """Risks can be huge, tiny or very close together, and there can be 13 columns."""
    for table in (ranked(order, *scale) for scale in EXTREME for order in DETOURS[:3]):
        assert_search(student.forward_stepwise, table, forward_path(table), assert_inner_path)
    path, _ = as_parts(student.forward_stepwise(WIDE, 13), "path", "best")
    assert_inner_path(path, greedy_path(WIDE, range(14)))


@exercise("backward_stepwise")
@some
@given(tables())
@pinned(*map(ranked, DETOURS))
def test_each_step_removes_the_best_column(student, table):
    """Each step removes the column that leaves the least risk."""
    assert_inner_path(searched(student.backward_stepwise, table)[0], backward_path(table))


@exercise("backward_stepwise")
@some
@given(tables(falls_to_an_inner_best(backward_path)))
@pinned(*filter(falls_to_an_inner_best(backward_path), map(ranked, DETOURS)))
def test_best_of_the_backward_path(student, table):
    """best is the subset of least risk on that path."""
    assert_subset(
        searched(student.backward_stepwise, table)[1], min(backward_path(table), key=table.get), "best"
    )


@edge("backward_stepwise", "corner")
@very_few
@given(tables())
@pinned(*corner_cases())
def test_whole_backward_path_counts(student, table):
    """The path runs from full to empty, and best can be anywhere on it, for risks of any sign."""
    assert_search(student.backward_stepwise, table, backward_path(table))


@edge("backward_stepwise", "stop")
@very_few
@given(tables(least=4))
def test_backward_budget(student, table):
    """risk is called on at most 1 + d(d + 1)/2 distinct subsets."""
    assert_within_budget(student.backward_stepwise, table)


# Last, so that a search that is too slow for 13 columns keeps its other points.
@edge("backward_stepwise", "extreme")
def test_backward_path_at_extremes(student):
    """Risks can be huge, tiny or very close together, and there can be 13 columns."""
    for table in (ranked(order, *scale) for scale in EXTREME for order in DETOURS[:3]):
        assert_search(student.backward_stepwise, table, backward_path(table), assert_inner_path)
    path, _ = as_parts(student.backward_stepwise(WIDE, 13), "path", "best")
    assert_inner_path(path, greedy_path(WIDE, range(13, -1, -1)))


def walk_of(table):
    """The subsets that the best single moves lead through."""
    walk = [()]
    while table[near := min(neighbours(walk[-1], columns_of(table)), key=table.get)] < table[walk[-1]]:
        walk.append(near)
    return walk


def winding_table(seed, d, moves):
    return ranked(winding(np.random.default_rng(seed), d, moves))


@st.composite
def short_walks(draw):
    """At most d moves, one of them a removal, that never reach the full subset."""
    rng, d = draw(generators()), draw(st.integers(4, 5))
    while True:
        walk = walk_of(table := ranked(winding(rng, d, rng.integers(4, d + 1))))
        if len(walk[-1]) < len(walk) - 1 and max(map(len, walk)) < d:
            return table


def reached(student, table):
    return without_its_risk(student.bidirectional_stepwise(Risk(table), columns_of(table)))


@exercise("bidirectional_stepwise")
@few
@given(short_walks())
def test_no_single_move_improves_it(student, table):
    """No single addition or removal lowers the risk of the result."""
    d, found = columns_of(table), tuple(sorted(as_subset(reached(student, table))))
    assert found in table, says("the result has an index outside 0 to {found}", found=d - 1)
    near = min(neighbours(found, d), key=table.get)
    assert table[found] < table[near], says(
        "the result is {found}, but {wanted} has a lower risk", found=list(found), wanted=list(near)
    )


@exercise("bidirectional_stepwise", weight=2)
@few
@given(short_walks())
# On these, taking the first move that helps, or preferring one kind of move, ends somewhere else.
@pinned(*(winding_table(seed, 5, 5) for seed in (61, 11)))
def test_best_move_is_made_each_time(student, table):
    """It starts from the empty subset, and each move is the best of all single moves."""
    assert_subset(reached(student, table), walk_of(table)[-1])


@edge("bidirectional_stepwise", "corner")
def test_walk_may_meet_the_empty_or_full_subset(student):
    """It can stay at the empty subset, and reach or leave the full one, for risks of any sign."""
    for table in *corner_cases(), ranked([(1, 2), (0, 1, 2), (0, 1), (0, 2), (0,), (1,), (2,), ()]):
        assert_subset(reached(student, table), walk_of(table)[-1])


@edge("bidirectional_stepwise", "extreme")
def test_walk_on_huge_or_close_risks(student):
    """Risks can be huge, tiny or very close together."""
    for table in (ranked(order, *scale) for scale in EXTREME for order in (ALONE, DETOURS[2])):
        assert_subset(reached(student, table), walk_of(table)[-1])


@edge("bidirectional_stepwise", "form")
def test_reached_subset_comes_alone(student):
    """The result is one collection of column indices."""
    as_subset(student.bidirectional_stepwise(Risk(ranked(ALONE)), 3))


@edge("bidirectional_stepwise", "stop")
def test_long_walks_reach_their_end(student):
    """It makes any number of moves, and a column that was removed can be added again."""
    walks = [(4, 5), (4, 6), (4, 7), (5, 6), (5, 8), (5, 9), (5, 12)]
    for table in (winding_table(seed, *walk) for seed, walk in enumerate(walks)):
        assert_subset(reached(student, table), walk_of(table)[-1])
