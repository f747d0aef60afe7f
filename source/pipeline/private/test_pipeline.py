"""Hidden tests. A class's methods are called one by one, so that a missing `return self` fails one test."""

from pathlib import Path

import numpy as np
import pandas as pd
from hypothesis import example, given, settings
from hypothesis import strategies as st

from autograder.testing import (
    Lambda,
    as_array,
    as_flag,
    as_number,
    assert_close,
    assert_same_for_ints,
    edge,
    exercise,
    generators,
    says,
    side_condition,
)

some = settings(max_examples=10)
few = settings(max_examples=5)
very_few = settings(max_examples=3)


@st.composite
def features(draw, columns=(2, 4)):
    """Values of both signs and distinct sizes, in fewer or more rows than columns."""
    rng, d = draw(generators()), draw(st.integers(*columns))
    n = rng.choice([rows for rows in (2, 3, 5) if rows != d])
    return rng.choice(np.arange(3, 60), (n, d), replace=False) * rng.choice([-1, 1, 1], (n, d)) / 4


def products_of(X):
    d = X.shape[1]
    return np.column_stack([X[:, i] * X[:, j] for i in range(d) for j in range(i, d)])


def quadratic(student, X):
    return as_array(student.quadratic_features(X), (len(X), None))


def has_column(found, column):
    return np.isclose(found, column[:, None], rtol=1e-9, atol=0).all(axis=0).any()


def assert_all_columns(student, X):
    """In any order, which a test of its own pins."""
    wanted = np.hstack([X, products_of(X)])
    found = as_array(student.quadratic_features(X), wanted.shape)
    assert_close(np.sort(found), np.sort(wanted), "the result, with each row sorted,", atol=0)


@exercise("quadratic_features")
@few
@given(features())
def test_every_square_is_there(student, X):
    """The square of each column is a column of the result."""
    found = quadratic(student, X)
    assert all(has_column(found, column**2) for column in X.T), "the square of a column is missing"


@exercise("quadratic_features")
@few
@given(features())
@example(np.array([[2.0, 3, 5, 7], [-1.5, 0.5, 4, 11]]))
def test_every_interaction_is_there(student, X):
    """The product of each two different columns is a column of the result."""
    found, pairs = quadratic(student, X), zip(*np.triu_indices(X.shape[1], 1), strict=True)
    assert all(has_column(found, X[:, i] * X[:, j]) for i, j in pairs), (
        "the product of two columns is missing"
    )


@exercise("quadratic_features")
@very_few
@given(st.integers(1, 5), st.integers(1, 5))
def test_xor_becomes_separable(student, width, height):
    """With the new features, a linear model separates XOR data."""
    X = np.array([[0.5, 1.5], [0.5, 1.5 + height], [0.5 + width, 1.5], [0.5 + width, 1.5 + height]])
    found, labels = quadratic(student, X), np.array([-1, 1, 1, -1])
    assert np.isfinite(found).all(), "the result holds NaN or infinity"
    Xh = np.column_stack([np.ones(4), found])
    assert (labels * (Xh @ np.linalg.lstsq(Xh, labels)[0]) > 0.5).all(), "the classes are not separated"


@exercise("quadratic_features", weight=2)
@few
@given(features())
def test_there_is_nothing_else(student, X):
    """The result has the columns of X and each product once, and nothing else."""
    assert_all_columns(student, X)


@edge("quadratic_features", "form")
@few
@given(features((3, 5)))
def test_the_order_of_the_products(student, X):
    """The columns of X come first, and then the products (0, 0), (0, 1), ..., (1, 1), (1, 2), ...."""
    found = quadratic(student, X)
    wanted = np.hstack([X, products_of(X)])
    if found.shape == wanted.shape and np.allclose(np.sort(found), np.sort(wanted)):
        assert_close(found, wanted, rtol=1e-4)


@edge("quadratic_features", "corner")
def test_one_row_one_column_and_repeats(student):
    """It works for one row or one column, and keeps products that are constant or repeated."""
    if quadratic(student, np.array([[2.5, 3], [7, 11], [-4, 6]])).shape == (3, 5):
        for X in [[2.5, 3, -7]], [[2.5], [-3], [7]], [[0.0, 1], [1, 0], [0, 0]], [[3.0, 2], [3, 5], [3, 4]]:
            assert_all_columns(student, np.array(X))


@edge("quadratic_features", "type")
def test_products_of_ints(student):
    """Ints give the same result as floats."""
    assert_same_for_ints(student.quadratic_features, np.array([[2, -3], [50000, 7], [0, 1]]))


JOBS = ["actor", "baker", "cook", "judge", "nurse", "pilot"]
TOWNS = ["Lima", "Oslo", "Quito", "Rome"]


def text_column(rng, words, rows):
    """Three or more categories. The first in sorted order is neither the first seen nor the most common."""
    used = sorted(rng.choice(words, rng.integers(3, 5), replace=False).tolist())
    rest = [*used[:-1], *rng.choice(used[1:], rows - len(used)).tolist()]
    return [used[-1], *rng.permutation(rest).tolist()]


def skewed_numbers(rng, rows):
    """An odd count of distinct values, whose mean is above their median, and then two gaps."""
    values = np.sort(rng.choice(np.arange(5, 90), rows, replace=False)) / 2
    values[-1] += 200
    return rng.permutation([*values, np.nan, np.nan])


@st.composite
def numeric_tables(draw):
    rng = draw(generators())
    rows = rng.choice([3, 5])
    return pd.DataFrame({name: skewed_numbers(rng, rows) for name in ("age", "hours")})


@st.composite
def old_and_new_numbers(draw):
    """The training mean equals the median, so that a slip between the two does not show here."""
    rng = draw(generators())
    middle, step = rng.integers(20, 60, 2) + 0.5, rng.integers(1, 15, 2)
    old = middle + np.outer(rng.permutation([-1, 0, 1]), step)
    new = rng.integers(80, 200, (4, 2)) + 0.5
    new[rng.choice(4, 2, replace=False), [0, 1]] = np.nan
    return tuple(pd.DataFrame(rows, columns=["age", "hours"]) for rows in (old, new))


@st.composite
def text_tables(draw):
    return pd.DataFrame({"job": text_column(draw(generators()), JOBS, 6)})


@st.composite
def mixed_tables(draw):
    """Neither the names nor the kinds of the columns are in order."""
    rng = draw(generators())
    columns = {
        "town": text_column(rng, TOWNS, 5),
        "hours": rng.choice(60, 5, replace=False) + 0.5,
        "job": text_column(rng, JOBS, 5),
        "age": rng.choice(60, 5, replace=False) + 18.0,
    }
    return pd.DataFrame(columns)


def with_text_as(dtype, table):
    return table.astype({name: dtype for name in table if not pd.api.types.is_numeric_dtype(table[name])})


def encoded_as_given(student, old, *tables):
    encoder = student.Encoder()
    encoder.fit(old)
    return [as_array(encoder.transform(table), (len(table), None)) for table in tables]


def encoded(student, *tables):
    """Code that knows the text dtype of only one version of pandas fails one test, and not all."""
    try:
        return encoded_as_given(student, *tables)
    except (TypeError, ValueError):
        return encoded_as_given(student, *(with_text_as(object, table) for table in tables))


def encoding_of(old, new):
    columns = []
    for name in old:
        known = sorted(value for value in old[name] if not pd.isna(value))
        if isinstance(known[0], str):
            columns += [[value == word for value in new[name]] for word in sorted(set(known))[1:]]
        else:
            columns.append([np.median(known) if pd.isna(value) else value for value in new[name]])
    return np.array(columns, dtype=float).T


def assert_encoded(student, old, new):
    assert_close(encoded(student, old, new)[0], encoding_of(old, new))


@exercise("Encoder", weight=3)
@very_few
@given(numeric_tables())
def test_gaps_get_the_median(student, table):
    """A numeric column keeps its values, and a missing one becomes the column's median."""
    assert_encoded(student, table, table)


@exercise("Encoder", weight=3)
@very_few
@given(old_and_new_numbers())
def test_new_rows_get_the_training_median(student, tables):
    """A missing number in a new table is filled from the training table."""
    old, new = tables
    for found in encoded(student, old, new, new):
        assert_close(found, encoding_of(old, new))


@exercise("Encoder", weight=3)
@very_few
@given(text_tables())
def test_text_becomes_zeros_and_ones(student, table):
    """A text column gives a 0/1 column for each category except the first, in sorted order."""
    assert_encoded(student, table, table)


@side_condition("Encoder", weight=3)
@very_few
@given(text_tables())
def test_transform_learns_no_categories(student, table):
    """A row is encoded in the same way, whichever other rows are in the table."""
    rows = np.flatnonzero(table["job"] != table["job"].min())[:2]
    part, whole = encoded(student, table, table.iloc[rows].reset_index(drop=True), table)
    assert_close(part, whole[rows], "the result for two of the training rows")


@side_condition("Encoder", weight=2)
@settings(max_examples=2)
@given(mixed_tables())
def test_columns_follow_the_training_table(student, table):
    """The features of the columns stand side by side, in the order of the training table."""
    parts = [encoded(student, table[[name]], table[[name]])[0] for name in table]
    assert_close(encoded(student, table, table)[0], np.hstack(parts))


PEOPLE = pd.DataFrame({"age": [20.5, 30.5, 40.5], "job": ["pilot", "cook", "nurse"]})
OTHERS = pd.DataFrame({"hours": [7.0, 8, 9], "age": [61.0, 65, 69], "job": ["judge", "baker", "pilot"]})


@edge("Encoder", "corner")
def test_missing_and_unseen_text_gives_zeros(student):
    """A missing value is not a category. Missing and unseen text gives zeros."""
    assert_encoded(
        student, PEOPLE, pd.DataFrame({"age": [1.0, 2, 3], "job": ["actor", "zoologist", "nurse"]})
    )
    for gap in None, np.nan:
        old = pd.DataFrame({"job": pd.Series(["pilot", gap, "cook", "nurse", "pilot"])})
        assert_encoded(student, old, old)
    assert_encoded(student, PEOPLE.assign(age=[np.nan, 30.5, 30.5]), PEOPLE)


@edge("Encoder", "corner")
def test_unusual_columns(student):
    """It works for one row, a column that is entirely missing, and a text column with only one category."""
    assert_encoded(student, PEOPLE, pd.DataFrame({"age": [np.nan], "job": ["nurse"]}))
    assert_encoded(student, PEOPLE, pd.DataFrame({"age": [50.0, 60], "job": [np.nan, np.nan]}))
    old = pd.DataFrame({"a": [5.0, 5, 5], "b": [0.0, 1, -1], "job": ["cook"] * 3})
    assert_encoded(student, old, old.assign(a=[0.0, 5, 5], job=["cook", "pilot", "cook"]))


@edge("Encoder", "corner")
def test_text_is_taken_as_it_is(student):
    """Text is sorted as by Python's sorted. Capitals, spaces and digits are characters like any other."""
    for words in ["b", "C", "a", "B", "b "], ["9", "10", "2"], ["nan", "?", "None", "", "missing"]:
        table = pd.DataFrame({"code": words})
        assert_encoded(student, table, table)
    shared = pd.DataFrame({"car": ["yes", "no", "yes"], "dog": ["no", "yes", "yes"]})
    assert_encoded(student, shared, shared)


@edge("Encoder", "tie")
def test_the_median_of_an_even_count(student):
    """The median of an even number of values is halfway between the two middle ones."""
    assert_encoded(student, pd.DataFrame({"age": [1, 1, 3, 5, 6, 8]}), pd.DataFrame({"age": [np.nan, 1.0]}))
    assert_encoded(student, pd.DataFrame({"age": [2, 3]}), pd.DataFrame({"age": [np.nan, 1.0]}))


@edge("Encoder", "form")
def test_columns_are_found_by_name(student):
    """transform finds its columns by name, and ignores other columns."""
    shuffled = PEOPLE[["job", "age"]]
    wider = PEOPLE.assign(id=[7, 8, 9], note=["x", "y", "z"])[["id", "age", "note", "job"]]
    usual, *others = encoded(student, PEOPLE, PEOPLE, shuffled, wider)
    for found in others:
        assert_close(found, usual)


@edge("Encoder", "form")
def test_fit_returns_the_encoder(student):
    """fit returns the encoder itself."""
    encoder = student.Encoder()
    assert encoder.fit(PEOPLE[["age"]]) is encoder, "fit does not return self"


@edge("Encoder", "corner")
def test_each_fit_stands_alone(student):
    """A second fit forgets the first, and two encoders share nothing."""
    other_kinds = PEOPLE.rename(columns={"age": "job", "job": "age"})
    for old, new in (OTHERS, PEOPLE), (OTHERS[["age"]], PEOPLE[["age"]]), (other_kinds, PEOPLE):
        old, new = with_text_as(object, old), with_text_as(object, new)
        rows = new.assign(age=[np.nan, 1, 2])
        try:
            (wanted,) = encoded_as_given(student, new, rows)
        except (TypeError, ValueError):
            continue  # the test of dtypes reports this
        first, second = student.Encoder(), student.Encoder()
        first.fit(old)
        first.fit(new)
        assert_close(first.transform(rows), wanted, "the result after a second fit")
        second.fit(old)
        assert_close(first.transform(rows), wanted, "the result after fitting another encoder")


@edge("Encoder", "type")
def test_any_index(student):
    """The index of a table makes no difference."""
    new = PEOPLE.assign(age=[np.nan, 1, 2])
    (wanted,) = encoded(student, PEOPLE, new)
    for index in [2, 0, 1], [40, 7, 7], ["x", "y", "z"]:
        assert_close(encoded(student, PEOPLE.set_axis(index), new.set_axis(index))[0], wanted)


@edge("Encoder", "type")
def test_any_dtype(student):
    """Text may have the dtype object or a string dtype, and numbers may be ints or floats of any size."""
    old = PEOPLE.assign(age=[20.0, 30, 40])
    (wanted,) = encoded(student, old, old)
    tables = [with_text_as(dtype, old) for dtype in (object, "string")]
    for table in *tables, *(old.astype({"age": dtype}) for dtype in ("int64", "int32", "float32")):
        assert_close(encoded_as_given(student, table, table)[0], wanted)
    gappy = pd.DataFrame({"job": ["pilot", None, "cook", "nurse"]})
    try:
        (wanted,) = encoded(student, gappy, gappy)
    except (TypeError, ValueError):
        return  # the test of missing text reports this
    assert_close(encoded_as_given(student, *[with_text_as(object, gappy)] * 2)[0], wanted)


def sigmoid(z):
    return np.exp(-np.logaddexp(0, -z))


def weights_of(X, y, l2=0.0):
    """By short Newton steps on standardised features, and then in the features' own units."""
    mean, scale = X.mean(axis=0), X.std(axis=0)
    Z = np.column_stack([np.ones(len(X)), (X - mean) / scale])
    v, penalty = np.zeros(Z.shape[1]), np.diag([0] + [l2] * X.shape[1])
    for _ in range(60):
        p = sigmoid(Z @ v)
        step = np.linalg.solve(
            (Z.T * p * (1 - p)) @ Z / len(y) + penalty, Z.T @ (p - y) / len(y) + penalty @ v
        )
        v = v - step / max(1, np.linalg.norm(step))
        if np.linalg.norm(step) < 1e-12:
            break
    return np.append(v[0] - v[1:] @ (mean / scale), v[1:] / scale)


def probabilities_of(X, y, new, l2=0.0):
    w = weights_of(X, y, l2)
    return sigmoid(w[0] + new @ w[1:])


@st.composite
def problems(draw):
    """(X, y, new), uncentred and of mixed scale. As d + 1 points have both labels, an optimum exists."""
    rng, d = draw(generators()), draw(st.integers(2, 3))
    while True:
        base = rng.integers(0, 10, (d + 1, d))
        X = np.vstack([base, base, rng.integers(0, 10, (5, d))])
        y = np.array([0] * (d + 1) + [1] * (d + 1) + [*rng.permutation([0, 0, 0, 0, 1])], dtype=float)
        if np.linalg.cond(base[1:] - base[0]) > 6 or len({*X.std(axis=0)}) < d:
            continue
        new = rng.integers(-2, 13, (4, d))
        order, unit = rng.permutation(len(y)), rng.permutation([0.25, 10, 2])[:d]
        X, y, new = (X[order] + 6.5) * unit, y[order], (new + 6.5) * unit
        p = probabilities_of(X, y, np.vstack([X, new]))
        is_clear = np.abs(p[:, None] - [0.3, 0.5, 0.6]).min() > 0.005
        if is_clear and 0.02 < p.min() < 0.3 and 0.6 < p[-4:].max() < 0.98 and p[-4:].min() < 0.5:
            return X, y, new


def fitted(student, X, y, *args, **options):
    model = student.LogisticModel(*args, **options)
    model.fit(X, y)
    return model


def assert_probabilities(student, X, y, new, l2):
    found = fitted(student, X, y, l2=l2).predict_proba(new)
    assert_close(found, probabilities_of(X, y, new, l2), "predict_proba", rtol=0, atol=2e-6)


def own_weights(student, X, y):
    return as_array(fitted(student, X, y, l2=0.0).weights_, (None,), "weights_")


# Both labels at three points that are not on one line.
ROWS = np.array([[1.0, 10], [1, 10], [3, 10], [3, 10], [2, 40], [2, 40], [4, 30], [0, 20], [5, 50]])
LABELS = np.array([0.0, 1, 0, 1, 0, 1, 1, 0, 1])


@exercise("LogisticModel", weight=2)
@few
@given(problems())
def test_probabilities_of_the_training_rows(student, problem):
    """Without a penalty, the training rows get the probabilities of the best logistic model."""
    X, y, _ = problem
    assert_probabilities(student, X, y, X, 0.0)


@exercise("LogisticModel", weight=2)
@few
@given(problems())
def test_probabilities_of_new_rows(student, problem):
    """New rows get their probabilities from the same model."""
    assert_probabilities(student, *problem, 0.0)


@exercise("LogisticModel", weight=2)
@few
@given(problems())
def test_slopes_are_in_the_features_units(student, problem):
    """weights_ ends with the d weights of the features, in the units of X."""
    X, y, _ = problem
    found, wanted = own_weights(student, X, y)[-X.shape[1] :], weights_of(X, y)[1:]
    assert_close(found, wanted, "weights_[1:]", rtol=1e-5, atol=1e-5 / X.std(axis=0))


@exercise("LogisticModel", weight=2)
@few
@given(problems())
def test_the_intercept_is_for_the_original_features(student, problem):
    """weights_ has d + 1 entries, and the first is the intercept for the features as they are."""
    X, y, _ = problem
    found = as_array(own_weights(student, X, y), (X.shape[1] + 1,), "weights_")
    assert_close(found[0], weights_of(X, y)[0], "weights_[0]", rtol=1e-5, atol=5e-5)


@exercise("LogisticModel", weight=2)
@few
@given(problems())
def test_labels_follow_the_probabilities(student, problem):
    """predict gives 1 where the probability is above the threshold 0.5, and 0 where it is below."""
    X, y, _ = problem
    found = fitted(student, X, y, l2=0.0, threshold=0.5).predict(X)
    assert_close(found, probabilities_of(X, y, X) > 0.5, "predict")


def is_refused(method, *args):
    try:
        method(*args)
    except ValueError:
        return True
    return False


@edge("LogisticModel", "corner")
def test_fit_refuses_a_nan_and_unequal_lengths(student):
    """fit raises ValueError if X holds a NaN, or if the lengths of X and y differ."""
    gappy = np.where(ROWS == 30, np.nan, ROWS)
    assert is_refused(student.LogisticModel().fit, gappy, LABELS), "fit raised no ValueError for a NaN in X"
    for X, y in (ROWS, LABELS[:-1]), (ROWS[:-1], LABELS), (ROWS, LABELS[:1]):
        assert is_refused(student.LogisticModel().fit, X, y), "fit raised no ValueError for unequal lengths"


@edge("LogisticModel", "corner")
def test_fit_refuses_other_labels(student):
    """fit raises ValueError if a label is not 0 or 1."""
    for y in 2 * LABELS - 1, LABELS + 1, *(np.append(LABELS[:-1], label) for label in (2, 0.5, np.nan)):
        assert is_refused(student.LogisticModel(l2=1.0).fit, ROWS, y), "fit raised no ValueError"


@side_condition("LogisticModel", weight=2)
def test_another_number_of_columns_is_refused(student):
    """predict_proba and predict raise ValueError if the number of columns is not that of fit."""
    for old, new in (ROWS, np.ones((2, 1))), (ROWS, np.ones((2, 3))), (ROWS[:, :1], np.ones((2, 2))):
        model = fitted(student, old, LABELS)
        assert is_refused(model.predict_proba, new), "predict_proba raised no ValueError"
        assert is_refused(model.predict, new), "predict raised no ValueError"


@edge("LogisticModel", "option")
@few
@given(problems(), st.sampled_from([0.05, 0.5, 2]))
def test_the_penalty_is_on_standardised_weights(student, problem, l2):
    """l2 penalises the weights of the standardised features, so a column's unit changes no probability."""
    X, y, _ = problem
    assert_probabilities(student, X, y, X, l2)
    rescaled = X * np.append(1000, np.ones(X.shape[1] - 1))
    assert_probabilities(student, rescaled, y, rescaled, l2)


@edge("LogisticModel", "option")
def test_the_threshold_and_the_defaults(student):
    """predict uses the model's threshold. By default it is 0.5, and l2 is 0."""
    usual, default = fitted(student, ROWS, LABELS, 0.0, 0.5), fitted(student, ROWS, LABELS)
    rows = np.column_stack([np.linspace(-2, 6, 24), np.full(24, 20)])
    p = as_array(usual.predict_proba(rows), (24,), "predict_proba")
    assert_close(default.predict_proba(rows), p, "predict_proba, with the default l2,", atol=2e-6)
    assert_close(default.predict(rows), usual.predict(rows), "predict, with the default threshold,")
    for threshold in 0.3, 0.8, 0.0:
        found = fitted(student, ROWS, LABELS, l2=0.0, threshold=threshold).predict(rows)
        assert_close(found, p > threshold, "predict")


@edge("LogisticModel", "tie")
def test_the_threshold_itself_is_positive(student):
    """A probability that equals the threshold gives the label 1."""
    X = np.array([[-1.0], [1], [-1], [1]])
    model = fitted(student, X, np.array([0.0, 0, 1, 1]), threshold=0.5)
    assert_close(model.predict(X), as_array(model.predict_proba(X), (4,), "predict_proba") >= 0.5, "predict")


@edge("LogisticModel", "stop")
def test_convergence_is_reported(student):
    """converged_ is True when fit_newton has converged."""
    assert as_flag(fitted(student, ROWS, LABELS).converged_, "converged_"), "converged_ is False"


@edge("LogisticModel", "form")
def test_fit_returns_the_model(student):
    """fit returns the model itself."""
    model = student.LogisticModel()
    assert model.fit(ROWS, LABELS) is model, "fit does not return self"


@edge("LogisticModel", "corner")
def test_each_model_stands_alone(student):
    """A second fit forgets the first, and two models share nothing."""
    wanted = fitted(student, ROWS, LABELS, l2=0.25).predict_proba(ROWS)
    for other in 3 * ROWS[::-1] + 5, ROWS[:, :1]:
        model = fitted(student, other, LABELS, l2=0.25)
        model.fit(ROWS, LABELS)
        assert_close(model.predict_proba(ROWS), wanted, "predict_proba, after a second fit,", atol=2e-6)
    fitted(student, 3 * ROWS + 5, 1 - LABELS, l2=2.0)
    assert_close(model.predict_proba(ROWS), wanted, "predict_proba, after fitting another model,", atol=2e-6)


@edge("LogisticModel", "corner")
def test_one_feature_and_one_row(student):
    """It works with one feature, and for one new row."""
    for X in ROWS[:, :1], ROWS:
        assert_probabilities(student, X, LABELS, X, 0.0)
    assert_probabilities(student, ROWS, LABELS, np.array([[2.0, 25]]), 0.0)


@edge("LogisticModel", "option")
def test_a_penalty_allows_any_rank(student):
    """With l2 > 0, it works on separated classes, and with more columns than rows."""
    X = np.array([[1.0, 2, 10, 0], [2, 4, 30, 1], [6, 12, 20, 0]])
    y = np.array([0.0, 0, 1])
    assert_probabilities(student, X, y, X, 0.1)
    usual = own_weights(student, ROWS, LABELS)
    if usual.shape == (3,) and np.allclose(usual, weights_of(ROWS, LABELS), atol=1e-4):
        assert_close(fitted(student, X, y, l2=0.1).weights_, weights_of(X, y, 0.1), "weights_", atol=5e-5)


@edge("LogisticModel", "extreme")
def test_very_small_and_very_large_units(student):
    """A column in very small or very large units, or far from zero, gives the same probabilities."""
    wanted = fitted(student, ROWS, LABELS, l2=0.25).predict_proba(ROWS)
    for X in ROWS * [2.0**-30, 1], ROWS * [1, 2.0**30], ROWS + np.array([2.0**16, 0]):
        assert_close(fitted(student, X, LABELS, l2=0.25).predict_proba(X), wanted, "predict_proba", atol=2e-6)


@edge("LogisticModel", "type")
def test_fitting_ints(student):
    """Ints give the same result as floats, in X and in y."""
    assert_same_for_ints(
        lambda X, y: fitted(student, X, y).predict_proba(X), ROWS.astype(int), LABELS.astype(int)
    )


def history(rng, *failures, end=0):
    """Distinct losses. An improving epoch, then so many failures, and so on. The last `end` epochs fail too.

    The failures increase, and stay below the first loss.
    """
    losses, best = [2.0], 1.0
    for count in (*failures, end):
        best -= rng.integers(2, 9) / 100
        losses += [best, *(best + 0.005 + np.cumsum(rng.integers(1, 5, count)) / 100)]
    return np.round(losses, 3) + np.arange(len(losses)) / 10000


def epoch_of(losses, patience):
    ends = (end for end in range(len(losses)) if end - np.argmin(losses[: end + 1]) >= patience)
    return np.argmin(losses[: next(ends, len(losses)) + 1])


def assert_epoch(student, losses, patience):
    losses = np.array(losses, dtype=float)
    assert_close(as_number(student.stopping_epoch(losses, patience)), epoch_of(losses, patience))


PATIENCE = st.integers(3, 5)


@exercise("stopping_epoch", weight=2)
@few
@given(generators(), PATIENCE)
def test_the_best_epoch_is_kept(student, rng, patience):
    """When the loss decreases and then increases, the result is the epoch of the lowest loss."""
    for length in 1, rng.integers(2, 6):
        assert_epoch(student, history(rng, *[0] * length, end=patience + 2), patience)


@exercise("stopping_epoch", weight=2)
@few
@given(generators(), PATIENCE)
def test_later_epochs_are_never_run(student, rng, patience):
    """A lower loss that comes after the moment of stopping does not count."""
    for length in 1, rng.integers(2, 5):
        assert_epoch(student, history(rng, *[0] * length, patience + 2, 0, end=1), patience)


@exercise("stopping_epoch", weight=2)
@few
@given(generators(), PATIENCE)
def test_an_improvement_restarts_the_count(student, rng, patience):
    """Only consecutive epochs count: after an improvement, the count starts again from 0."""
    for repeats in 3, 4:
        assert_epoch(student, history(rng, *[patience - 2] * (repeats + 1), end=patience + 2), patience)


@exercise("stopping_epoch")
@few
@given(generators(), PATIENCE)
def test_improving_means_beating_the_best(student, rng, patience):
    """An epoch that is better than the one before it, but not better than the best, does not improve."""
    for length in 1, 2:
        losses = history(rng, *[0] * length, patience + 2, end=patience + 2)
        worse = slice(length + 2, length + patience + 4)
        losses[worse] = losses[worse][::-1]
        assert_epoch(student, losses, patience)


@edge("stopping_epoch", "stop")
def test_the_exact_moment_of_stopping(student):
    """It stops after exactly patience epochs without improvement, not one epoch earlier or later."""
    for patience in 1, 2, 3:
        for failures in patience - 1, patience:
            assert_epoch(student, [9, 5, *range(6, 6 + failures), 1, *range(2, 7)], patience)


@edge("stopping_epoch", "tie")
def test_an_equal_loss_does_not_improve(student):
    """A loss that equals the lowest so far does not improve, and the first of the two is kept."""
    assert_epoch(student, [9, 5, 5, 6, 7, 8, 9], 3)
    assert_epoch(student, [9, 5, 6, 5, 5, 6, 1, 2, 3, 4, 5], 3)


@edge("stopping_epoch", "corner")
def test_the_first_and_the_last_epoch(student):
    """The best epoch may be the first or the last, and the losses may end before the moment of stopping."""
    for losses in [0.7], [0.9, 0.8, 0.7], [0.9, 0.5, 0.6], [0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.1]:
        assert_epoch(student, losses, 3)


@edge("stopping_epoch", "extreme")
def test_any_improvement_counts(student):
    """The losses may have any size or sign, and even the smallest decrease is an improvement."""
    shape = np.array([4.0, 3, 2, 1, 2, 3, 4, 5, 6])
    for losses in 1 + shape * 2.0**-40, shape * 1e12, shape - 10:
        assert_epoch(student, losses, 3)


@edge("stopping_epoch", "type")
def test_the_epoch_is_an_int(student):
    """The losses may be ints, and the result is an int, which can be used as an index."""
    losses = np.array([9, 5, 4, 6, 7, 8, 9])
    assert_same_for_ints(student.stopping_epoch, losses, 3)
    assert np.asarray(student.stopping_epoch(losses / 2, 3)).dtype.kind in "iu", "the result is not an int"


def logit(p):
    return np.log(p) - np.log1p(-p)


def assert_shifted(student, p, trained, actual):
    wanted = sigmoid(logit(p) + logit(actual) - logit(trained))
    assert_close(student.shift_prevalence(p, trained, actual), wanted)


PROBABILITIES = st.lists(st.integers(1, 99), min_size=2, max_size=5, unique=True).map(
    lambda percent: np.array(percent) / 100
)
SHARES = st.lists(st.sampled_from([0.1, 0.25, 0.35, 0.6, 0.8, 0.03]), min_size=2, max_size=2, unique=True)


@exercise("shift_prevalence", weight=2)
@some
@given(PROBABILITIES, SHARES)
def test_the_odds_follow_bayes_rule(student, p, shares):
    """Each logit moves by logit(actual) - logit(trained)."""
    assert_shifted(student, p, *shares)


@exercise("shift_prevalence", weight=2)
@few
@given(PROBABILITIES, SHARES)
def test_from_a_balanced_sample(student, p, shares):
    """After training on a balanced sample, the odds are multiplied by the odds of actual."""
    assert_shifted(student, p, 0.5, shares[0])


@side_condition("shift_prevalence")
@few
@given(PROBABILITIES, SHARES)
def test_every_logit_moves_equally(student, p, shares):
    """The results are probabilities, and every logit moves by the same amount."""
    found = as_array(student.shift_prevalence(p, *shares), p.shape)
    assert np.all((found > 0) & (found < 1)), "a result is not strictly between 0 and 1"
    assert np.ptp(logit(found) - logit(p)) < 1e-8, "the logits move by different amounts"


@edge("shift_prevalence", "form")
def test_probabilities_of_any_shape(student):
    """p may be a single number, or an array of any shape."""
    p = np.array([0.1, 0.2, 0.4, 0.5, 0.7, 0.9])
    flat = as_array(student.shift_prevalence(p, 0.5, 0.2), (6,))
    assert_close(student.shift_prevalence(p.reshape(2, 3), 0.5, 0.2), flat.reshape(2, 3))
    assert_close(student.shift_prevalence(0.4, 0.5, 0.2), flat[2])


@edge("shift_prevalence", "extreme")
def test_very_small_probabilities_are_not_clipped(student):
    """Probabilities near 0 or 1 are corrected like any others."""
    assert_shifted(student, np.array([2.0**-30, 2.0**-24]), 0.5, 1 - 2.0**-16)
    assert_shifted(student, 1 - np.array([2.0**-18, 2.0**-10]), 0.5, 2.0**-12)


# Each weight depends on which rows are drawn, how often, and with which targets.
SUMS = Lambda("lambda X, y: np.append(np.mean(y), X.T @ y)")


@st.composite
def resampled(draw):
    rng, n = draw(generators()), draw(st.integers(4, 6))
    X, y = rng.choice(np.arange(2, 40), (n, 2), replace=False) / 2, rng.permutation(n) * 1.5 + 1
    while True:
        samples = rng.integers(n, size=(rng.choice([count for count in (4, 5, 7) if count != n]), n))
        if len({y[rows].sum() for rows in samples}) > 2 and len(set(samples[0])) < n:
            return X, y, samples


def assert_errors(student, fit, X, y, samples, ddofs=(1, 0), rtol=1e-9):
    """The divisor may be B, which a test of its own refuses."""
    fits = np.array([fit(X[rows], y[rows]) for rows in samples], dtype=float)
    found = as_array(student.bootstrap_errors(fit, X, y, samples), fits.shape[1:])
    wanted = min((fits.std(axis=0, ddof=ddof) for ddof in ddofs), key=lambda one: np.abs(one - found).max())
    assert_close(found, wanted, rtol=rtol)


@exercise("bootstrap_errors", weight=3)
@few
@given(resampled())
def test_errors_are_the_spread_of_the_fits(student, problem):
    """Each error is the standard deviation of one weight, over the fits on the given resamples."""
    assert_errors(student, SUMS, *problem)


@exercise("bootstrap_errors")
@few
@given(resampled())
def test_the_divisor_is_one_less_than_the_count(student, problem):
    """The standard deviation of B fits has the divisor B - 1."""
    assert_errors(student, SUMS, *problem, ddofs=[1])


POINTS, TARGETS = np.array([[1.0, 4], [2, 9], [7, 5], [3, 1]]), np.array([1.0, 0, 1, 3])
SAMPLES = np.array([[0, 0, 1, 3], [2, 3, 3, 3], [1, 2, 2, 0]])


@edge("bootstrap_errors", "corner")
def test_any_number_of_rows_and_weights(student):
    """It works for two resamples, for equal ones, and for any number of rows and of weights."""
    for samples in SAMPLES[:2], SAMPLES[:, :2], np.hstack([SAMPLES, SAMPLES[::-1]]), SAMPLES[[0, 1, 0]]:
        assert_errors(student, SUMS, POINTS, TARGETS, samples)
    for source in "lambda X, y: X.T @ y", "lambda X, y: np.array([X[:, 0] @ y])":
        assert_errors(student, Lambda(source), POINTS, TARGETS, SAMPLES)


@edge("bootstrap_errors", "extreme")
def test_a_small_error_of_a_large_weight(student):
    """An error is correct also when it is much smaller than its weight, or is 0."""
    fit = Lambda("lambda X, y: np.array([1e7 + np.mean(y) / 3, np.mean(X) * 1e-8, 2.0])")
    assert_errors(student, fit, POINTS, TARGETS, SAMPLES, rtol=1e-6)


@edge("bootstrap_errors", "type")
def test_errors_of_ints(student):
    """X, y and the fitted weights may be ints."""
    for fit in SUMS, Lambda("lambda X, y: np.append(np.sum(y), X.T @ y)"):
        assert_same_for_ints(
            lambda X, y, fit=fit: student.bootstrap_errors(fit, X, y, SAMPLES),
            POINTS.astype(int),
            TARGETS.astype(int),
        )


def read_people(path):
    table = pd.read_csv(Path(__file__).parent / path)
    return table.drop(columns="high_income"), table["high_income"].to_numpy()


# No seed changes these rows, so that an answer earns the same points in every course.
TRAIN, INCOME = (part[:4000] for part in read_people("../data/adult.csv"))
SCORED, TRUTH = read_people("scored_rows.csv")
SCORED.index += 6000


def income_of(student, other):
    return as_array(student.predict_income(TRAIN.copy(), INCOME.copy(), other.copy()), (len(other),))


def scored_loss(student):
    p = income_of(student, SCORED)
    assert not np.isnan(p).any(), "the result holds NaN"
    assert np.all((p >= 0) & (p <= 1)), "the result holds a value that is not between 0 and 1"
    return -np.mean(np.log(np.maximum(np.where(TRUTH == 1, p, 1 - p), 1e-15)))


@edge("predict_income", "corner")
def test_a_person_does_not_depend_on_the_others(student):
    """A person's probability does not depend on the other rows of other, or on their order."""
    group, rows = SCORED.iloc[:40], [17, 3, 30]
    together = income_of(student, group)
    assert_close(income_of(student, group.iloc[rows]), together[rows], "the result for fewer rows", atol=1e-6)


@exercise("predict_income")
def test_better_than_the_base_rate(student):
    """The log loss for the unseen people is at most 0.540."""
    loss = scored_loss(student)
    assert loss <= 0.540, says("the log loss is {loss}", loss=f"{loss:.4f}")


@exercise("predict_income")
def test_near_the_plain_model(student):
    """The log loss for the unseen people is at most 0.470."""
    loss = scored_loss(student)
    assert loss <= 0.470, says("the log loss is {loss}", loss=f"{loss:.4f}")


@exercise("predict_income")
def test_as_good_as_curved_terms(student):
    """The log loss for the unseen people is at most 0.425."""
    loss = scored_loss(student)
    assert loss <= 0.425, says("the log loss is {loss}", loss=f"{loss:.4f}")
