"""Wrong answers that students write. One that behaves like an entry here is given that entry's hint."""

import itertools

import numpy as np
import pandas as pd

from autograder.testing import mistake, traits

from .notebook import (
    Encoder,
    LogisticModel,
    bootstrap_errors,
    fit_newton,
    quadratic_features,
    shift_prevalence,
    sigmoid,
    stopping_epoch,
)


def with_products(X, pairs):
    return np.column_stack([X, *(X[:, i] * X[:, j] for i, j in pairs)])


@mistake("quadratic_features", hint="The squares are missing. The inner loop starts at j = i, not at i + 1.")
def no_squares(X):
    return with_products(X, itertools.combinations(range(X.shape[1]), 2))


@mistake("quadratic_features", hint="You add only the squares. Add the products of different columns too.")
def no_interactions(X):
    return np.hstack([X, X**2])


@mistake(
    "quadratic_features",
    hint="Each product of different columns appears twice, as (i, j) and as (j, i). Take only j >= i.",
    slip=True,
)
def each_product_twice(X):
    return with_products(X, itertools.product(range(X.shape[1]), repeat=2))


@mistake(
    "quadratic_features",
    hint="You put all the squares before the other products. The order is (0, 0), (0, 1), ..., (1, 1), ....",
    slip=True,
)
def squares_first(X):
    d = X.shape[1]
    return with_products(X, [*zip(range(d), range(d), strict=True), *itertools.combinations(range(d), 2)])


@mistake(
    "quadratic_features",
    hint="Your order is (0, 0), (0, 1), (1, 1), (0, 2), .... All the products with column 0 must come first.",
    slip=True,
)
def lower_triangle(X):
    return with_products(X, zip(*np.tril_indices(X.shape[1]), strict=True))


@mistake("quadratic_features", hint="Do not add a column of ones. The model adds the intercept.", slip=True)
def with_a_column_of_ones(X):
    return np.column_stack([np.ones(len(X)), quadratic_features(X)])


@mistake("quadratic_features", hint="The columns of X are missing. They come before the products.", slip=True)
def only_the_products(X):
    return quadratic_features(X)[:, X.shape[1] :]


@mistake("quadratic_features", hint="The columns of X come before the products, not after them.", slip=True)
def products_first(X):
    return np.roll(quadratic_features(X), -X.shape[1], axis=1)


@mistake(
    "quadratic_features",
    hint="You multiply only neighbouring columns. Multiply column i by every column j >= i.",
)
def only_neighbours(X):
    return with_products(X, [(i, j) for i in range(X.shape[1]) for j in range(i, min(i + 2, X.shape[1]))])


@mistake(
    "quadratic_features",
    hint="You remove constant products. Keep them all, so that new rows get the same columns.",
    slip=True,
)
def drops_constant_products(X):
    products = quadratic_features(X)[:, X.shape[1] :]
    return np.hstack([X, products[:, np.ptp(products, axis=0) > 0]])


class EncoderInSteps:
    """A right encoder, of which each mistake changes one step."""

    def fit(self, table):
        self.learned = self.learn(table)
        return self

    def learn(self, table):
        return {
            name: self.centre(column) if self.is_numeric(column) else self.categories(column)
            for name, column in table.items()
        }

    def is_numeric(self, column):
        return pd.api.types.is_numeric_dtype(column)

    def centre(self, column):
        return column.median()

    def categories(self, column):
        return sorted(set(column.dropna()))[1:]

    def names(self, table):
        return self.learned

    def numbers(self, column, centre):
        return [column.astype(float).fillna(centre)]

    def text(self, column, categories):
        return [column.isin([category]) for category in categories]

    def encode(self, column, learned):
        return self.text(column, learned) if isinstance(learned, list) else self.numbers(column, learned)

    def transform(self, table):
        parts = [part for name in self.names(table) for part in self.encode(table[name], self.learned[name])]
        return np.array([np.asarray(part) for part in parts], dtype=float).reshape(-1, len(table)).T


@mistake("Encoder", hint="You fill missing numbers with the mean. Use the median.", slip=True)
class FillsWithTheMean(EncoderInSteps):
    def centre(self, column):
        return column.mean()


@mistake("Encoder", hint="You fill missing numbers with 0. Use the median of the training column.")
class FillsWithZero(EncoderInSteps):
    def centre(self, column):
        return 0.0


@mistake("Encoder", hint="Missing numbers stay NaN. `fillna` returns a new column, so use its result.")
class LeavesTheGaps(EncoderInSteps):
    def centre(self, column):
        return np.nan


@mistake(
    "Encoder",
    hint="The median is NaN when a training value is missing. Use `column.median()` or `np.nanmedian`.",
    slip=True,
)
class MedianOfTheGapsToo(EncoderInSteps):
    def centre(self, column):
        return np.median(column)


@mistake(
    "Encoder",
    hint="For an even number of values, the median is the mean of the two middle ones.",
    slip=True,
)
class UpperMiddleValue(EncoderInSteps):
    def centre(self, column):
        return sorted(column.dropna())[column.count() // 2]


@mistake(
    "Encoder",
    hint="`transform` computes the median of its own table. Store the training median in `fit`, and use it.",
    slip=True,
)
class MedianOfTheNewRows(EncoderInSteps):
    def numbers(self, column, centre):
        return [column.fillna(column.dropna().median() if column.count() else np.nan)]


@mistake(
    "Encoder",
    hint="`transform` finds the categories in its own table, as `pd.get_dummies` does. Store the training "
    "categories in `fit`, and use them.",
    slip=True,
)
class CategoriesOfTheNewRows(EncoderInSteps):
    def text(self, column, categories):
        return super().text(column, self.categories(column))


@mistake(
    "Encoder",
    hint="`transform` learns the medians and the categories again. It must use only those from `fit`.",
)
class LearnsInTransform(EncoderInSteps):
    def transform(self, table):
        return EncoderInSteps().fit(table[list(self.learned)]).transform(table)


@mistake(
    "Encoder",
    hint="You remove the first category of the new table, but the reference category is that of the training "
    "table. Look for `drop_first=True` in `transform`.",
    slip=True,
)
class DropsTheFirstOfTheNewRows(EncoderInSteps):
    def text(self, column, categories):
        return super().text(column.where(column.isin(self.categories(column))), categories)


@mistake(
    "Encoder",
    hint="Every category gets a column. Leave out the first, which is the reference category.",
    slip=True,
)
class KeepsTheReference(EncoderInSteps):
    def categories(self, column):
        return sorted(set(column.dropna()))


@mistake("Encoder", hint="You leave out the last category. Leave out the first.", slip=True)
class DropsTheLastCategory(EncoderInSteps):
    def categories(self, column):
        return sorted(set(column.dropna()))[:-1]


@mistake(
    "Encoder",
    hint="Your categories are in the order in which they appear. `unique` does not sort, so use `sorted`.",
    slip=True,
)
class UnsortedCategories(EncoderInSteps):
    def categories(self, column):
        return list(column.dropna().unique())[1:]


@mistake("Encoder", hint="You order the categories by their counts. Order them with `sorted`.", slip=True)
class CategoriesByCount(EncoderInSteps):
    def categories(self, column):
        return list(column.value_counts().index)[1:]


@mistake("Encoder", hint="Use `sorted` with no key. Capital letters come before small ones.", slip=True)
class SortsWithoutCase(EncoderInSteps):
    def categories(self, column):
        return sorted(column.dropna().unique(), key=str.lower)[1:]


@mistake(
    "Encoder",
    hint="You turn a missing value into text such as 'nan', which becomes a category. Use `dropna` first.",
    slip=True,
)
class MissingIsACategory(EncoderInSteps):
    def categories(self, column):
        return sorted(set(map(str, column)))[1:]

    def text(self, column, categories):
        return super().text(pd.Series([*map(str, column)]), categories)


@mistake(
    "Encoder",
    hint="You sort the missing values together with the text, which fails. Use `dropna` first.",
    slip=True,
)
class SortsTheGapsToo(EncoderInSteps):
    def categories(self, column):
        return sorted(set(column))[1:]


@mistake(
    "Encoder",
    hint="An unknown value gets a 1 in the last column, perhaps through the index -1. It must give zeros.",
    slip=True,
)
class UnknownIsTheLastCategory(EncoderInSteps):
    def categories(self, column):
        return sorted(set(column.dropna()))

    def text(self, column, categories):
        return super().text(
            column.astype(object).where(column.isin(categories), categories[-1]), categories[1:]
        )


@mistake(
    "Encoder",
    hint="You look up each value among the training categories, which fails for a new one. It must give "
    "zeros.",
    slip=True,
)
class FailsOnUnseenText(EncoderInSteps):
    def categories(self, column):
        return sorted(set(column.dropna()))

    def text(self, column, categories):
        places = {category: place for place, category in enumerate(categories)}
        codes = np.array([0 if pd.isna(value) else places[value] for value in column])
        return [codes == place for place in range(1, len(categories))]


@mistake("Encoder", hint="You number the categories in one column. Give each its own 0/1 column.")
class NumbersTheCategories(EncoderInSteps):
    def text(self, column, categories):
        return [[categories.index(value) + 1 if value in categories else 0 for value in column]]


@mistake(
    "Encoder",
    hint="You put all the numeric columns first. Keep the order of the training table's columns.",
    slip=True,
)
class NumbersFirst(EncoderInSteps):
    def names(self, table):
        return sorted(self.learned, key=lambda name: isinstance(self.learned[name], list))


@mistake("Encoder", hint="You sort the columns by name. Keep the order of the training table.", slip=True)
class ColumnsSortedByName(EncoderInSteps):
    def names(self, table):
        return sorted(self.learned)


@mistake(
    "Encoder",
    hint="`transform` follows the order of its own table's columns. Loop over the names that `fit` stored.",
    slip=True,
)
class OrderOfTheNewTable(EncoderInSteps):
    def names(self, table):
        return [name for name in table if name in self.learned]


@mistake(
    "Encoder",
    hint="`transform` fails on a column that `fit` did not see. Loop over the names that `fit` stored.",
    slip=True,
)
class FailsOnOtherColumns(EncoderInSteps):
    def names(self, table):
        return table.columns


@mistake(
    "Encoder",
    hint="Text does not always have the dtype `object`. Use `pd.api.types.is_numeric_dtype`.",
    slip=True,
)
class TextMustBeObject(EncoderInSteps):
    def is_numeric(self, column):
        return not pd.api.types.is_object_dtype(column)


@mistake(
    "Encoder",
    hint="You treat only some dtypes of numbers as numeric. Use `pd.api.types.is_numeric_dtype`.",
    slip=True,
)
class OnlySomeNumericDtypes(EncoderInSteps):
    def is_numeric(self, column):
        return column.dtype in ("int64", "float64")


@mistake(
    "Encoder",
    hint="`transform` decides from its own table whether a column is numeric. That fails for a column "
    "that is "
    "entirely missing. Store the decision in `fit`.",
    slip=True,
)
class KindOfTheNewColumn(EncoderInSteps):
    def encode(self, column, learned):
        if self.is_numeric(column) and isinstance(learned, list):
            raise KeyError(column.name)
        return super().encode(column, learned)


@mistake(
    "Encoder",
    hint="You use a row's label as its position. The index can be anything, so use `column.to_numpy()`.",
    slip=True,
)
class IndexAsPosition(EncoderInSteps):
    def numbers(self, column, centre):
        return super().numbers(pd.Series([column.loc[row] for row in range(len(column))]), centre)


@mistake(
    "Encoder",
    hint="A second `fit` keeps columns from the first. Start `fit` with new, empty lists or dicts.",
    slip=True,
)
class RemembersOldColumns(EncoderInSteps):
    def fit(self, table):
        self.learned = getattr(self, "learned", {}) | self.learn(table)
        return self


@mistake(
    "Encoder",
    hint="A second `fit` keeps columns from the first. Start `fit` with new, empty lists or dicts.",
    slip=True,
)
class RemembersOldMedians(EncoderInSteps):
    def fit(self, table):
        old, self.learned = getattr(self, "learned", {}), self.learn(table)
        for name, learned in self.learned.items():
            if isinstance(learned, list) and isinstance(old.get(name), float):
                self.learned[name] = old[name]
        return self


@mistake(
    "Encoder",
    hint="All your encoders share what they learn. Create the attributes in `fit`, on `self`, not on the "
    "class.",
    slip=True,
)
class SharedBetweenEncoders(EncoderInSteps):
    def fit(self, table):
        type(self).learned = self.learn(table)
        return self


@mistake("Encoder", hint="`fit` must end with `return self`.", slip=True)
class FitReturnsNoEncoder(EncoderInSteps):
    def fit(self, table):
        super().fit(table)


class ModelInSteps:
    """A right model, of which each mistake changes one step."""

    def __init__(self, l2=0.0, threshold=0.5):
        self.l2, self.threshold = l2, threshold

    def check_rows(self, X, y):
        if len(X) != len(y) or np.isnan(X).any():
            raise ValueError("X is not valid")

    def check_labels(self, y):
        if not np.isin(y, (0, 1)).all():
            raise ValueError("y is not valid")

    def statistics(self, X):
        return X.mean(axis=0), X.std(axis=0)

    def penalty(self, X):
        return self.l2

    def in_own_units(self):
        slopes = self.v[1:] / self.scale
        return np.append(self.v[0] - slopes @ self.mean, slopes)

    def fit(self, X, y):
        self.check_rows(X, y)
        self.check_labels(y)
        self.mean, self.scale = self.statistics(X)
        Zh = np.column_stack([np.ones(len(X)), (X - self.mean) / self.scale])
        self.v, _, self.converged_ = fit_newton(Zh, y, self.penalty(X))
        self.weights_ = self.in_own_units()
        return self

    def check_width(self, X):
        if X.shape[1] != len(self.mean):
            raise ValueError("another number of columns")

    def logits(self, X):
        return self.v[0] + (X - self.mean) / self.scale @ self.v[1:]

    def predict_proba(self, X):
        self.check_width(X)
        return sigmoid(self.logits(X))

    def predict(self, X):
        return (self.predict_proba(X) >= self.threshold).astype(int)


@mistake(
    "LogisticModel",
    hint="`weights_` holds the weights of the standardised features. Convert them to the units of X.",
    slip=True,
)
class StandardisedWeights(ModelInSteps):
    def in_own_units(self):
        return self.v


@mistake(
    "LogisticModel",
    hint="The intercept in `weights_` is still v[0]. Subtract the sum of w[j] times the mean of column j.",
    slip=True,
)
class InterceptNotConverted(ModelInSteps):
    def in_own_units(self):
        return np.append(self.v[0], self.v[1:] / self.scale)


@mistake(
    "LogisticModel",
    hint="The intercept is still v[0], so the probabilities are wrong too. Subtract the sum of w[j] "
    "times the "
    "mean of column j.",
)
class PredictsWithTheOldIntercept(ModelInSteps):
    def in_own_units(self):
        return np.append(self.v[0], self.v[1:] / self.scale)

    def logits(self, X):
        return self.weights_[0] + X @ self.weights_[1:]


@mistake("LogisticModel", hint="In the intercept, subtract the sum of w[j] m[j]. You add it.", slip=True)
class AddsTheMeans(ModelInSteps):
    def in_own_units(self):
        return np.append(self.v[0] + self.v[1:] / self.scale @ self.mean, self.v[1:] / self.scale)


@mistake(
    "LogisticModel",
    hint="In the intercept, you multiply the means by v[j]. Use the converted weights v[j] / s[j].",
    slip=True,
)
class InterceptFromUnscaledWeights(ModelInSteps):
    def in_own_units(self):
        return np.append(self.v[0] - self.v[1:] @ self.mean, self.v[1:] / self.scale)


@mistake("LogisticModel", hint="You multiply each weight by its column's standard deviation. Divide by it.")
class MultipliesByTheScale(ModelInSteps):
    def in_own_units(self):
        return np.append(self.v[0] - self.v[1:] * self.scale @ self.mean, self.v[1:] * self.scale)


@mistake("LogisticModel", hint="`weights_` has no intercept. Put the intercept first.", slip=True)
class WeightsWithoutIntercept(ModelInSteps):
    def in_own_units(self):
        return self.v[1:] / self.scale


@mistake(
    "LogisticModel",
    hint="You standardise new rows with their own mean and standard deviation. Use what `fit` learned.",
    slip=True,
)
class StandardisesNewRowsAlone(ModelInSteps):
    def logits(self, X):
        return self.v[0] + (X - X.mean(axis=0)) / X.std(axis=0) @ self.v[1:]


@mistake(
    "LogisticModel",
    hint="You standardise the rows and then apply `weights_`. But `weights_` is for the original units.",
)
class ConvertsTwice(ModelInSteps):
    def logits(self, X):
        return self.weights_[0] + (X - self.mean) / self.scale @ self.weights_[1:]


@mistake("LogisticModel", hint="`predict_proba` leaves out the intercept. Add `weights_[0]` to the logits.")
class PredictsWithoutIntercept(ModelInSteps):
    def logits(self, X):
        return X @ self.weights_[1:]


@mistake(
    "LogisticModel",
    hint="You do not divide by the standard deviations, so the penalty depends on each column's unit.",
    slip=True,
)
class DoesNotStandardise(ModelInSteps):
    def statistics(self, X):
        return X.mean(axis=0), np.ones(X.shape[1])


@mistake(
    "LogisticModel",
    hint="You use one standard deviation for all of X. Compute one for each column, with `axis=0`.",
    slip=True,
)
class OneScaleForAllColumns(ModelInSteps):
    def statistics(self, X):
        return X.mean(axis=0), np.full(X.shape[1], X.std())


@mistake(
    "LogisticModel",
    hint="Your standard deviation divides by N - 1, as pandas does by default. Use ddof 0.",
    slip=True,
)
class SampleDeviation(ModelInSteps):
    def statistics(self, X):
        return X.mean(axis=0), X.std(axis=0, ddof=1)


@mistake(
    "LogisticModel",
    hint="You add a small constant to the standard deviation. That is wrong for a column in very small "
    "units.",
    slip=True,
)
class GuardsTheScale(ModelInSteps):
    def statistics(self, X):
        return X.mean(axis=0), X.std(axis=0) + 1e-8


@mistake("LogisticModel", hint="The penalty has no effect. Pass `self.l2` to `fit_newton`.", slip=True)
class IgnoresThePenalty(ModelInSteps):
    def penalty(self, X):
        return 0.0


@mistake("LogisticModel", hint="You divide `l2` by the number of rows. Pass it on unchanged.", slip=True)
class PenaltyPerRow(ModelInSteps):
    def penalty(self, X):
        return self.l2 / len(X)


@mistake("LogisticModel", hint="`predict` always compares with 0.5. Use `self.threshold`.", slip=True)
class IgnoresTheThreshold(ModelInSteps):
    def predict(self, X):
        return (self.predict_proba(X) >= 0.5).astype(int)


@mistake("LogisticModel", hint="A probability that equals the threshold gives 1. Compare with >=.", slip=True)
class StrictThreshold(ModelInSteps):
    def predict(self, X):
        return (self.predict_proba(X) > self.threshold).astype(int)


@mistake("LogisticModel", hint="`predict` compares the logit with the threshold. Compare the probability.")
class ThresholdOnTheLogit(ModelInSteps):
    def predict(self, X):
        self.check_width(X)
        return (self.logits(X) >= self.threshold).astype(int)


@mistake("LogisticModel", hint="`predict` returns -1 for the negative class. The labels are 0 and 1.")
class PredictsMinusOne(ModelInSteps):
    def predict(self, X):
        return 2 * super().predict(X) - 1


@mistake("LogisticModel", hint="`predict_proba` returns the logits. Apply the sigmoid to them.")
class LogitsAsProbabilities(ModelInSteps):
    def predict_proba(self, X):
        self.check_width(X)
        return self.logits(X)


@mistake(
    "LogisticModel",
    hint="`fit` accepts a NaN in X. Test with `np.isnan(X).any()`, because NaN is not equal to anything.",
    slip=True,
)
class AcceptsANan(ModelInSteps):
    def check_rows(self, X, y):
        if len(X) != len(y):
            raise ValueError("the lengths differ")


@mistake(
    "LogisticModel",
    hint="`fit` does not compare the lengths of X and y. NumPy broadcasts a y of length 1 without an error.",
    slip=True,
)
class LengthsNotCompared(ModelInSteps):
    def check_rows(self, X, y):
        if np.isnan(X).any():
            raise ValueError("X holds a NaN")


@mistake("LogisticModel", hint="`fit` accepts any labels. Test them with `np.isin(y, (0, 1))`.", slip=True)
class AcceptsAnyLabels(ModelInSteps):
    def check_labels(self, y):
        return


@mistake(
    "LogisticModel",
    hint="`fit` accepts a label such as 0.5. Each label must be exactly 0 or exactly 1.",
    slip=True,
)
class AcceptsLabelsBetween(ModelInSteps):
    def check_labels(self, y):
        if not np.all((y >= 0) & (y <= 1)):
            raise ValueError("y is not valid")


@mistake("LogisticModel", hint="`assert` raises AssertionError. Use `raise ValueError(...)`.", slip=True)
class AssertsInsteadOfRaising(ModelInSteps):
    def check_rows(self, X, y):
        assert len(X) == len(y) and not np.isnan(X).any()

    def check_labels(self, y):
        assert np.isin(y, (0, 1)).all()

    def check_width(self, X):
        assert X.shape[1] == len(self.mean)


@mistake(
    "LogisticModel",
    hint="You do not test the number of columns. NumPy broadcasts a single column without an error.",
    slip=True,
)
class WidthNotChecked(ModelInSteps):
    def check_width(self, X):
        return


@mistake(
    "LogisticModel",
    hint="A second `fit` keeps the first one's means and standard deviations. Compute them in every fit.",
    slip=True,
)
class KeepsTheFirstScaler(ModelInSteps):
    def statistics(self, X):
        return (self.mean, self.scale) if hasattr(self, "mean") else super().statistics(X)


@mistake(
    "LogisticModel",
    hint="All your models share their weights. Store them on `self`, not on the class.",
    slip=True,
)
class SharedBetweenModels(ModelInSteps):
    def fit(self, X, y):
        type(self).shared = super().fit(X, y).weights_
        return self

    def logits(self, X):
        return self.shared[0] + X @ self.shared[1:]


@mistake("LogisticModel", hint="`fit` does not set `converged_`. Note the final underscore.", slip=True)
class ConvergenceNotStored(ModelInSteps):
    def fit(self, X, y):
        del super().fit(X, y).converged_
        return self


@mistake("LogisticModel", hint="`fit` must end with `return self`.", slip=True)
class FitReturnsNoModel(ModelInSteps):
    def fit(self, X, y):
        super().fit(X, y)


def watch(losses, patience, improves=lambda losses, epoch, best: losses[epoch] < losses[best], resets=True):
    """(the best epoch, the last epoch that was run)"""
    best = waited = epoch = 0
    for epoch in range(1, len(losses)):
        if improves(losses, epoch, best):
            best, waited = epoch, 0 if resets else waited
        elif (waited := waited + 1) >= patience:
            break
    return best, epoch


@mistake("stopping_epoch", hint="You take the lowest of all the losses. Epochs after the stop do not count.")
def never_stops(losses, patience):
    return int(np.argmin(losses))


@mistake(
    "stopping_epoch", hint="You return the epoch at which training stops. Return the best one before it."
)
def returns_the_last_epoch(losses, patience):
    return watch(losses, patience)[1]


@mistake("stopping_epoch", hint="You return the lowest loss. Return its index.")
def returns_the_loss(losses, patience):
    return losses[stopping_epoch(losses, patience)]


@mistake("stopping_epoch", hint="You count the epochs from 1. The first epoch has the index 0.")
def counts_from_one(losses, patience):
    return stopping_epoch(losses, patience) + 1


@mistake(
    "stopping_epoch", hint="You stop one epoch too late. Stop when the count equals patience.", slip=True
)
def waits_one_epoch_more(losses, patience):
    return stopping_epoch(losses, patience + 1)


@mistake(
    "stopping_epoch",
    hint="You stop one epoch too early. The best epoch itself does not count as a failure to improve.",
    slip=True,
)
def waits_one_epoch_less(losses, patience):
    return stopping_epoch(losses, patience - 1)


@mistake("stopping_epoch", hint="You stop at the first epoch that does not improve. Use patience.")
def has_no_patience(losses, patience):
    return stopping_epoch(losses, 1)


@mistake("stopping_epoch", hint="After an improvement, set the count back to 0.", slip=True)
def never_resets_the_count(losses, patience):
    return watch(losses, patience, resets=False)[0]


@mistake("stopping_epoch", hint="An equal loss does not improve. Compare with <, not with <=.", slip=True)
def equal_loss_improves(losses, patience):
    return watch(losses, patience, lambda losses, epoch, best: losses[epoch] <= losses[best])[0]


@mistake(
    "stopping_epoch",
    hint="You compare each loss with the one before it. Compare it with the lowest loss so far.",
    slip=True,
)
def compares_with_the_previous_epoch(losses, patience):
    last = watch(losses, patience, lambda losses, epoch, best: losses[epoch] < losses[epoch - 1])[1]
    return int(np.argmin(losses[: last + 1]))


@mistake("stopping_epoch", hint="You ignore very small improvements. Use no tolerance.", slip=True)
def needs_a_clear_improvement(losses, patience):
    return watch(losses, patience, lambda losses, epoch, best: losses[epoch] < losses[best] - 1e-8)[0]


@mistake("stopping_epoch", hint="If training never stops, return the best epoch, not the last.", slip=True)
def last_epoch_without_a_stop(losses, patience):
    best, last = watch(losses, patience)
    return best if last - best >= patience else last


@mistake("stopping_epoch", hint="If training never stops, you return None. Return the best epoch.", slip=True)
def nothing_without_a_stop(losses, patience):
    best, last = watch(losses, patience)
    return best if last - best >= patience else None


def logit(p):
    return np.log(p / (1 - p))


@mistake("shift_prevalence", hint="The shift has the wrong sign. Add logit(actual), subtract logit(trained).")
def shifts_the_wrong_way(p, trained, actual):
    return shift_prevalence(p, actual, trained)


@mistake(
    "shift_prevalence",
    hint="You assume that trained is 0.5. Also subtract logit(trained).",
    slip=True,
)
def assumes_a_balanced_sample(p, trained, actual):
    return shift_prevalence(p, 0.5, actual)


@mistake("shift_prevalence", hint="You add logit(trained). Subtract it.", slip=True)
def adds_both_logits(p, trained, actual):
    return shift_prevalence(p, 1 - trained, actual)


@mistake("shift_prevalence", hint="You multiply the probability by actual / trained. Work with the odds.")
def scales_the_probability(p, trained, actual):
    return p * actual / trained


@mistake("shift_prevalence", hint="You multiply the probability by the ratio of odds. Multiply its odds.")
def odds_ratio_on_the_probability(p, trained, actual):
    return p * np.exp(logit(actual) - logit(trained))


@mistake("shift_prevalence", hint="You add actual - trained to the probability. The shift is in the logit.")
def shifts_the_probability(p, trained, actual):
    return p + actual - trained


@mistake(
    "shift_prevalence",
    hint="You shift by ln(actual / trained), but the share of negatives changes too. Use the logit of each.",
)
def ratio_of_the_shares(p, trained, actual):
    return sigmoid(logit(p) + np.log(actual / trained))


@mistake("shift_prevalence", hint="You shift the logit by actual - trained. Use the logit of each share.")
def difference_of_the_shares(p, trained, actual):
    return sigmoid(logit(p) + actual - trained)


@mistake("shift_prevalence", hint="You return the corrected logits. Apply the sigmoid to them.")
def returns_logits(p, trained, actual):
    return logit(p) + logit(actual) - logit(trained)


@mistake("shift_prevalence", hint="You return the corrected odds. The probability is odds / (1 + odds).")
def returns_odds(p, trained, actual):
    return np.exp(logit(p) + logit(actual) - logit(trained))


@mistake("shift_prevalence", hint="You add the shift to p itself. Take the logit of p first.")
def probability_as_logit(p, trained, actual):
    return sigmoid(p + logit(actual) - logit(trained))


@mistake("shift_prevalence", hint="Do not clip p. It is already strictly between 0 and 1.", slip=True)
def clips_the_probabilities(p, trained, actual):
    return shift_prevalence(np.clip(p, 1e-6, 1 - 1e-6), trained, actual)


@mistake("shift_prevalence", hint="Your loop needs a vector, but p may be a single number.", slip=True)
def needs_a_vector(p, trained, actual):
    return np.array([shift_prevalence(one, trained, actual) for one in p])


def refits(fit, X, y, samples):
    return np.array([fit(X[rows], y[rows]) for rows in samples])


@mistake("bootstrap_errors", hint="You divide by B, which is NumPy's default. Pass `ddof=1`.", slip=True)
def divides_by_the_count(fit, X, y, samples):
    return refits(fit, X, y, samples).std(axis=0)


@mistake(
    "bootstrap_errors",
    hint="You divide by the square root of B. The standard deviation of the fits is already the error.",
)
def error_of_the_mean(fit, X, y, samples):
    return bootstrap_errors(fit, X, y, samples) / np.sqrt(len(samples))


@mistake("bootstrap_errors", hint="You return the variances. Take their square roots.")
def returns_variances(fit, X, y, samples):
    return bootstrap_errors(fit, X, y, samples) ** 2


@mistake("bootstrap_errors", hint="You return the mean of the fits. Return their standard deviation.")
def returns_the_mean(fit, X, y, samples):
    return refits(fit, X, y, samples).mean(axis=0)


@mistake("bootstrap_errors", hint="You get one value for each resample. Use the other axis.")
def spread_within_each_fit(fit, X, y, samples):
    return refits(fit, X, y, samples).std(axis=1, ddof=1)


@mistake("bootstrap_errors", hint="You get one number for all the weights. Pass `axis=0`.")
def spread_of_everything(fit, X, y, samples):
    return refits(fit, X, y, samples).std(ddof=1)


@mistake("bootstrap_errors", hint="You resample X but not y. Each row must keep its target: use `y[rows]`.")
def targets_not_resampled(fit, X, y, samples):
    return np.std([fit(X[rows], y) for rows in samples], axis=0, ddof=1)


@mistake("bootstrap_errors", hint="You use a repeated row only once. Index with `rows` as it is.")
def repeats_removed(fit, X, y, samples):
    return bootstrap_errors(fit, X, y, [np.unique(rows) for rows in samples])


@mistake(
    "bootstrap_errors",
    hint="You measure the distances from the fit on all the rows. Measure them from the mean of the B fits.",
)
def centred_on_the_full_fit(fit, X, y, samples):
    return np.sqrt(((refits(fit, X, y, samples) - fit(X, y)) ** 2).sum(axis=0) / (len(samples) - 1))


@mistake("bootstrap_errors", hint="You include the fit on all the rows. Use only the B resamples.")
def includes_the_full_fit(fit, X, y, samples):
    return bootstrap_errors(fit, X, y, [np.arange(len(y)), *samples])


@mistake(
    "bootstrap_errors",
    hint="You assume that fit returns d + 1 weights. Take their number from its result.",
    slip=True,
)
def assumes_the_number_of_weights(fit, X, y, samples):
    fits = np.zeros((len(samples), X.shape[1] + 1))
    fits[:] = refits(fit, X, y, samples)
    return fits.std(axis=0, ddof=1)


@mistake(
    "bootstrap_errors",
    hint="The mean of the squares minus the square of the mean loses digits. Subtract the mean first.",
    slip=True,
)
def subtracts_two_large_numbers(fit, X, y, samples):
    fits, count = refits(fit, X, y, samples), len(samples)
    return np.sqrt(np.abs((fits**2).mean(axis=0) - fits.mean(axis=0) ** 2) * count / (count - 1))


NUMBERS = ["age", "education", "hours"]


@traits("predict_income")
def flaws_of_the_probabilities(result, train, y, other):
    """Students choose their own models, so their results are compared by what is wrong with them."""
    p = np.asarray(result, dtype=float)
    if len(other) < 1000:
        return set()
    if p.shape != (len(other),):
        return {"other rows"}
    if np.isnan(p).any():
        return {"NaN"}
    if np.isin(p, (0, 1)).all() or p.min() < 0 or np.ptp(p) == 0:
        return {"constant" if np.ptp(p) == 0 else "logits" if p.min() < 0 else "labels"}
    if np.corrcoef(p, other["education"])[0, 1] < -0.2:
        return {"reversed"}
    if p.mean() > 0.35:
        return {"too high"}
    z = logit(np.clip(p, 1e-12, 1 - 1e-12))
    if np.ptp(np.percentile(z, [10, 90])) < 2 and np.corrcoef(p, other["education"])[0, 1] > 0.5:
        flaws = {"flat"}
    else:
        flaws = set()
    Xh = np.column_stack([np.ones(len(z)), Encoder().fit(train).transform(other)])
    is_linear = np.median(np.abs(z - Xh @ np.linalg.lstsq(Xh, z)[0])) < 1e-6
    spread = pd.Series(z).groupby([other[name].to_numpy() for name in NUMBERS]).std().max()
    simple = {name for name, is_seen in (("linear", is_linear), ("no text", spread < 1e-9)) if is_seen}
    return simple or flaws


def curved_features(train, table):
    X = Encoder().fit(train).transform(table)
    return np.hstack([quadratic_features(X[:, :3]), X[:, 3:]])


def curved_model(train, y, other, l2=1e-4):
    return (
        LogisticModel(l2).fit(curved_features(train, train), y).predict_proba(curved_features(train, other))
    )


@mistake(
    "predict_income",
    hint="Your logit is a linear function of age, education and hours. Add curved terms, as in Figure 1.",
    slip=True,
)
def no_curved_terms(train, y, other):
    encoder = Encoder().fit(train)
    return LogisticModel(1e-3).fit(encoder.transform(train), y).predict_proba(encoder.transform(other))


@mistake("predict_income", hint="Your model does not use the text columns. Add their 0/1 columns.", slip=True)
def no_text_columns(train, y, other):
    return curved_model(train[NUMBERS], y, other[NUMBERS], 1e-2)


@mistake(
    "predict_income",
    hint="Your probabilities stay close to the base rate. If your penalty is strong, try much smaller "
    "values.",
)
def too_strong_a_penalty(train, y, other):
    return curved_model(train, y, other, 1.0)


@mistake("predict_income", hint="You return the labels 0 and 1. Return probabilities, from `predict_proba`.")
def returns_labels(train, y, other):
    return (curved_model(train, y, other) >= 0.5).astype(int)


@mistake("predict_income", hint="Some of your results are negative. If they are logits, apply the sigmoid.")
def logits_of_income(train, y, other):
    return logit(curved_model(train, y, other))


@mistake("predict_income", hint="You return the probability of a lower income. Return that of the label 1.")
def probability_of_the_other_class(train, y, other):
    return 1 - curved_model(train, y, other)


@mistake("predict_income", hint="Everyone gets the same probability. Use the features in `other`.")
def only_the_base_rate(train, y, other):
    return np.full(len(other), y.mean())


@mistake(
    "predict_income",
    hint="Your probabilities are much too high on average. If you balance the classes, use "
    "`shift_prevalence`.",
)
def balanced_and_not_shifted(train, y, other):
    return shift_prevalence(curved_model(train, y, other), y.mean(), 0.5)


@mistake(
    "predict_income",
    hint="Your result holds NaN. The usual cause is a feature that is constant in `train`, such as the "
    "product "
    "of two 0/1 columns. Remove such features from both tables.",
)
def constant_product(train, y, other):
    X, X_other = curved_features(train, train), curved_features(train, other)
    X, X_other = (np.column_stack([rows, rows[:, -1] * rows[:, -2]]) for rows in (X, X_other))
    return LogisticModel(1e-4).fit(X, y).predict_proba(X_other)


@mistake(
    "predict_income",
    hint="You standardise `other` with its own means and standard deviations. Use only those of `train`.",
    slip=True,
)
def standardises_other_alone(train, y, other):
    def standardised(X):
        return (X - X.mean(axis=0)) / np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1)

    model = LogisticModel(1e-4).fit(standardised(curved_features(train, train)), y)
    return model.predict_proba(standardised(curved_features(train, other)))


@mistake(
    "predict_income",
    hint="It fails when `other` lacks some categories. Fit one encoder on `train`, and use it for both "
    "tables.",
    slip=True,
)
def encodes_other_alone(train, y, other):
    model = LogisticModel(1e-4).fit(curved_features(train, train), y)
    return model.predict_proba(curved_features(other, other))
