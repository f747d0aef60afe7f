"""Right answers, written as different students would. Each must earn full marks."""

import itertools
import math
import statistics

import numpy as np
import pandas as pd

from autograder.testing import alternative

from .notebook import Encoder, LogisticModel, fit_newton, log_loss, quadratic_features, sigmoid


@alternative("quadratic_features")
def row_by_row(X):
    return [
        [*row, *(a * b for a, b in itertools.combinations_with_replacement(row, 2))] for row in X.tolist()
    ]


@alternative("quadratic_features")
def block_by_block(X):
    return np.hstack([X, *(X[:, [i]] * X[:, i:] for i in range(X.shape[1]))])


@alternative("quadratic_features")
def outer_products(X):
    d = X.shape[1]
    return np.concatenate([X, np.einsum("ni,nj->nij", X, X)[:, np.triu(np.ones((d, d), dtype=bool))]], axis=1)


@alternative("quadratic_features")
def filling_an_array(X):
    n, d = X.shape
    out, k = np.empty((n, d * (d + 3) // 2)), d
    out[:, :d] = X
    for i in range(d):
        for j in range(i, d):
            out[:, k] = X[:, i] * X[:, j]
            k += 1
    return out


@alternative("Encoder")
class WithLists:
    def fit(self, table):
        self.plan = []
        for name in table.columns:
            values = [value for value in table[name].tolist() if not pd.isna(value)]
            is_text = isinstance(values[0], str)
            self.plan.append((name, sorted(set(values))[1:] if is_text else statistics.median(values)))
        return self

    def transform(self, table):
        return [self._row(record) for record in table.to_dict("records")]

    def _row(self, record):
        row = []
        for name, learned in self.plan:
            if isinstance(learned, list):
                row += [float(record[name] == word) for word in learned]
            else:
                row.append(learned if pd.isna(record[name]) else record[name])
        return row


@alternative("Encoder")
class WithDummies:
    def fit(self, table):
        self.medians = table.select_dtypes("number").median()
        self.columns = {
            name: None if name in self.medians else pd.get_dummies(table[name].astype(object)).columns[1:]
            for name in table
        }
        return self

    def transform(self, table):
        table, parts = table.reset_index(drop=True), []
        for name, kept in self.columns.items():
            if kept is None:
                parts.append(pd.to_numeric(table[name]).fillna(self.medians[name]))
            else:
                parts.append(pd.get_dummies(table[name].astype(object)).reindex(columns=kept, fill_value=0))
        return pd.concat(parts, axis=1).astype(float)


@alternative("Encoder")
class WithCodes:
    def __init__(self):
        self.learned = None

    def fit(self, table):
        self.learned = {
            name: np.nanmedian(column)
            if column.dtype.kind in "iuf"
            else np.unique(column.dropna().to_numpy())
            for name, column in table.items()
        }
        return self

    def transform(self, table):
        blocks = []
        for name, learned in self.learned.items():
            if np.ndim(learned):
                codes = pd.Index(learned, dtype=object).get_indexer(table[name].astype(object))
                blocks.append(codes[:, None] == np.arange(1, len(learned)))
            else:
                values = table[name].to_numpy(dtype=float)
                blocks.append(np.where(np.isnan(values), learned, values)[:, None])
        return np.hstack(blocks).astype(float)


@alternative("Encoder")
class KeepingTheTrainingTable:
    def fit(self, table):
        self.table = table.copy()
        return self

    def transform(self, table):
        columns = []
        for name, old in self.table.items():
            if pd.api.types.is_numeric_dtype(old):
                columns.append(table[name].fillna(old.median()).values)
            else:
                columns += [
                    (table[name] == word).astype(int).values for word in sorted(old.dropna().unique())[1:]
                ]
        return np.array(columns, dtype=float).T


def require_valid(X, y):
    if X.shape[0] != y.shape[0] or not np.isfinite(X).all() or set(y.tolist()) - {0, 1}:
        raise ValueError("invalid input")


@alternative("LogisticModel")
class KeepingTheScaler:
    def __init__(self, l2=0.0, threshold=0.5):
        self.l2, self.threshold = l2, threshold

    def _design(self, X):
        if X.shape[1] != len(self.mean):
            raise ValueError("wrong number of columns")
        return np.c_[np.ones(len(X)), (X - self.mean) / self.std]

    def fit(self, X, y):
        require_valid(X, y)
        self.mean, self.std = np.mean(X, 0), np.std(X, 0)
        self.v, _, self.converged_ = fit_newton(self._design(X), y, l2=self.l2)
        return self

    @property
    def weights_(self):
        return np.r_[self.v[0] - np.sum(self.v[1:] * self.mean / self.std), self.v[1:] / self.std]

    def predict_proba(self, X):
        return 1 / (1 + np.exp(-self._design(X) @ self.v))

    def predict(self, X):
        return self.predict_proba(X) >= self.threshold


@alternative("LogisticModel")
class WithAChangeOfBasis:
    """It starts from the base rate, asks for more digits, and lets NumPy refuse another width."""

    def __init__(self, l2=0.0, threshold=0.5):
        self.l2, self.threshold = l2, threshold

    def fit(self, X, y):
        require_valid(X, y)
        basis = np.diag(np.append(1, 1 / X.std(axis=0)))
        basis[0, 1:] = -X.mean(axis=0) / X.std(axis=0)
        start = np.append(np.log(y.mean() / (1 - y.mean())), np.zeros(X.shape[1]))
        v, _, self.converged_ = fit_newton(np.insert(1.0 * X, 0, 1, 1) @ basis, y, self.l2, 200, 1e-10, start)
        self.weights_ = basis @ v
        return self

    def predict_proba(self, X):
        return (1 + np.tanh((X @ self.weights_[1:] + self.weights_[0]) / 2)) / 2

    def predict(self, X):
        return np.where(self.predict_proba(X) < self.threshold, 0.0, 1.0)


@alternative("LogisticModel")
class ReturningLists:
    def __init__(self, l2=0.0, threshold=0.5):
        self.l2, self.threshold, self.weights_, self.converged_ = l2, threshold, None, None

    def fit(self, X, y):
        require_valid(X, y)
        stats = [(statistics.fmean(column), statistics.pstdev(column)) for column in X.T.tolist()]
        Z = [[1, *((x - m) / s for x, (m, s) in zip(row, stats, strict=True))] for row in X]
        v, _, self.converged_ = fit_newton(Z, y, self.l2)
        slopes = [weight / s for weight, (_, s) in zip(v[1:], stats, strict=True)]
        self.weights_ = [v[0] - sum(w * m for w, (m, _) in zip(slopes, stats, strict=True)), *slopes]
        return self

    def predict_proba(self, X):
        return [sigmoid(sum(w * x for w, x in zip(self.weights_, [1, *row], strict=True))) for row in X]

    def predict(self, X):
        return [int(p >= self.threshold) for p in self.predict_proba(X)]


@alternative("stopping_epoch")
def with_a_counter(losses, patience):
    lowest, kept, waited = math.inf, None, 0
    for epoch in range(len(losses)):
        waited += 1
        if losses[epoch] < lowest:
            lowest, kept, waited = losses[epoch], epoch, 0
        if waited == patience:
            return kept
    return kept


@alternative("stopping_epoch")
def looking_ahead(losses, patience):
    best = 0
    while len(lower := np.flatnonzero(losses[best : best + patience + 1] < losses[best])):
        best += lower[0]
    return best


@alternative("stopping_epoch")
def from_the_records(losses, patience):
    records = np.flatnonzero(np.diff(np.minimum.accumulate(losses), prepend=np.inf) < 0)
    return records[np.argmax(np.diff(records, append=np.inf) > patience)]


@alternative("shift_prevalence")
def through_logits(p, trained, actual):
    def logit(q):
        return np.log(q / (1 - q))

    return sigmoid(logit(p) + logit(actual) - logit(trained))


@alternative("shift_prevalence")
def through_odds(p, trained, actual):
    odds = np.asarray(p) / (1 - np.asarray(p)) * actual * (1 - trained) / (trained * (1 - actual))
    return (odds / (1 + odds)).tolist()


@alternative("shift_prevalence")
def through_tanh(p, trained, actual):
    return (1 + np.tanh(np.arctanh(2 * p - 1) + math.atanh(2 * actual - 1) - math.atanh(2 * trained - 1))) / 2


@alternative("shift_prevalence")
def one_at_a_time(p, trained, actual):
    return np.vectorize(lambda q: 1 / (1 + (1 / q - 1) * (1 / actual - 1) / (1 / trained - 1)))(p)


@alternative("bootstrap_errors")
def with_statistics(fit, X, y, samples):
    fits = [np.asarray(fit(X[rows], y[rows]), dtype=float).tolist() for rows in samples.tolist()]
    return [statistics.stdev(values) for values in zip(*fits, strict=True)]


@alternative("bootstrap_errors")
def with_running_moments(fit, X, y, samples):
    mean = squares = 0.0
    for count, (rows, targets) in enumerate(zip(X[samples], y[samples], strict=True), 1):
        step = fit(rows, targets) - mean
        mean, squares = mean + step / count, squares + step**2 * (count - 1) / count
    return np.sqrt(squares / (count - 1))


@alternative("bootstrap_errors")
def with_a_table(fit, X, y, samples):
    return pd.DataFrame([fit(X.take(rows, axis=0), y.take(rows)) for rows in samples]).std()


@alternative("bootstrap_errors")
def sized_by_a_first_fit(fit, X, y, samples):
    fits = np.zeros((len(fit(X, y)), len(samples)))
    for b, rows in enumerate(samples):
        fits[:, b] = fit(X[rows], y[rows])
    return np.sqrt(np.diag(np.atleast_2d(np.cov(fits))))


def through_a_model(train, y, other, extend, l2):
    encoder = Encoder().fit(extend(train))
    model = LogisticModel(l2).fit(encoder.transform(extend(train)), y)
    return model.predict_proba(encoder.transform(extend(other)))


@alternative("predict_income")
def the_square_of_age(train, y, other):
    return through_a_model(train, y, other, lambda table: table.assign(square=table["age"] ** 2), 1e-3)


@alternative("predict_income")
def age_groups_as_text(train, y, other):
    def extend(table):
        return table.assign(group=[f"from {min(max(age // 10, 2), 6)}0" for age in table["age"]])

    return through_a_model(train, y, other, extend, 3e-3)


@alternative("predict_income")
def logarithms(train, y, other):
    def extend(table):
        return table.join(np.log(table[["age", "education", "hours"]]), rsuffix="_log")

    return through_a_model(train, y, other, extend, 1e-4)


@alternative("predict_income")
def choosing_the_penalty_inside(train, y, other, seed=0):
    def features(fitted, table):
        X, mean = Encoder().fit(fitted).transform(table), fitted[["age", "education", "hours"]].mean()
        return np.hstack([quadratic_features(X[:, :3] - mean.to_numpy()), X[:, 3:]])

    held, rest = np.split(np.random.default_rng(seed).permutation(len(y)), [len(y) // 4])
    X, X_held = (features(train.iloc[rest], train.iloc[rows]) for rows in (rest, held))
    models = [LogisticModel(l2).fit(X, y[rest]) for l2 in (1e-4, 1e-3, 1e-2, 1e-1)]
    best = min(models, key=lambda model: log_loss(y[held], model.predict_proba(X_held)))
    return best.fit(features(train, train), y).predict_proba(features(train, other))
