# %% [markdown]
# # From a table to a model
#
# **A person is 75 years old, has a bachelor's degree, and works 40 hours a week for a private company. The
# occupation was not recorded. What is the probability that this person earns more than 50000 dollars a
# year?** The models of the earlier lessons cannot answer well. They accept only numbers, so they cannot use
# the word "Private" or a missing value. They also assume that the odds of a high income increase with every
# year of age, even at 75. In this lesson you will build every step between a raw table and a probability.
# This sequence of steps is called a **pipeline**. At the end you will design a model of your own, and it
# will be scored on people whose rows you never see.
#
# By the end you will be able to
#
# - make a linear model draw a curved boundary;
# - turn text and missing values into features, without data leakage;
# - write a model as an object that checks its input, and decide when to stop training;
# - correct probabilities for a different population, and put an error bar on a weight;
# - choose features and a penalty by validation.
#
# **Time:** about four hours. **Points:** {{points}}
#
# **How to work.** Run the cells in order. In each exercise, replace `raise NotImplementedError()` with your
# code, then run the check below it. The checks are worked examples. Your grade comes from hidden tests, which
# use other inputs and require only what the text and the docstring state. These rules hold for every
# function and every method:
#
# - Use NumPy, pandas and the standard library. SciPy, scikit-learn and statsmodels are not allowed.
# - Arguments may hold ints or floats. Never change them: `X -= mean` and `table["age"] = ...` write into the
#   caller's array or table, while `X = X - mean` and `table = table.copy()` make a new one.
# - The same arguments must give the same result. You may return a list instead of an array, but an `(n, 1)`
#   column is not a vector of shape `(n,)`. Do not round your results.
# - Unless an exercise says otherwise, a result must be correct to about ten digits. So do not add a small
#   constant "for safety", as in `a / (b + 1e-8)`. With such a constant, you lose a fifth of the points if
#   five digits are still correct, and more if they are not.
# - Compute the result only from the arguments, and from what `fit` has stored in the object. The lesson's
#   data and other variables do not exist during grading.
# - You may use the given functions `sigmoid`, `log_loss`, `loss_and_gradient` and `fit_newton`, and your
#   earlier answers. You may add your own helper functions and methods.
#
# **From the earlier lessons.** Labels are 0 or 1. A row $x$ has the logit $z = w_0 + \sum_j w_j x_j$ and the
# probability $p = \sigma(z)$. The **log loss** is another name for the mean cross-entropy. `fit_newton`
# minimises the log loss plus the penalty $\frac{\lambda}{2} \sum_{j \ge 1} w_j^2$, where $\lambda$ is `l2` in
# code.

# %% given=true off_limits=["scipy", "sklearn", "statsmodels"]
import numpy as np
import pandas as pd


def sigmoid(z):
    """1 / (1 + exp(-z)), elementwise, without overflow."""
    return np.exp(-np.logaddexp(0, np.negative(z)))


def log_loss(y, p):
    """The mean cross-entropy of the probabilities p. No row counts for more than -ln(1e-15), about 35."""
    y, p = np.asarray(y), np.asarray(p)
    return float(-np.mean(np.log(np.maximum(np.where(y == 1, p, 1 - p), 1e-15))))


def loss_and_gradient(Xh, y, w, l2=0.0):
    """The penalised mean loss and its gradient. The first column of Xh is ones."""
    z, slopes = Xh @ w, np.append(0.0, w[1:])
    loss = np.mean(np.logaddexp(0, (1 - 2 * y) * z)) + l2 / 2 * (slopes @ slopes)
    return float(loss), Xh.T @ (sigmoid(z) - y) / len(y) + l2 * slopes


def fit_newton(Xh, y, l2=0.0, max_iter=100, tol=1e-8, w0=None):
    """Damped Newton steps. The first column of Xh is ones. Returns (w, losses, converged)."""
    Xh, y = np.asarray(Xh, dtype=float), np.asarray(y, dtype=float)
    w = np.zeros(Xh.shape[1]) if w0 is None else np.array(w0, dtype=float)
    penalty = l2 * np.diag(np.arange(len(w)) > 0)
    loss, gradient = loss_and_gradient(Xh, y, w, l2)
    losses = [loss]
    while np.linalg.norm(gradient) > tol and len(losses) <= max_iter:
        scaled = Xh * np.sqrt(sigmoid(Xh @ w) * sigmoid(-(Xh @ w)))[:, None]
        d, eta = np.linalg.solve(scaled.T @ scaled / len(y) + penalty, gradient), 1.0
        while True:
            trial_loss, trial_gradient = loss_and_gradient(Xh, y, w - eta * d, l2)
            if trial_loss <= loss - 1e-4 * eta * (gradient @ d) + 1e-14 * loss or eta == 0:
                break
            eta /= 2
        w, loss, gradient = w - eta * d, trial_loss, trial_gradient
        losses.append(loss)
    return w, losses, bool(np.linalg.norm(gradient) <= tol)


# %%
import time

import figures
from autograder.testing.visible import check, expect

adult, income = figures.load_adult()
train, y_train = adult.iloc[:4000], income[:4000]
valid, y_valid = adult.iloc[4000:], income[4000:]
base_loss = log_loss(y_valid, np.full(len(valid), y_train.mean()))
print(f"{len(train)} training rows, of which {y_train.mean():.1%} have a high income")
print(f"{len(valid)} validation rows, on which always predicting that rate has the log loss {base_loss:.3f}")
train.iloc[24:30]

# %% [markdown]
# The data come from a survey made in the United States in 1994; see `data/README.md`. The rows are already
# in a random order. The table is a pandas **DataFrame**: each column has a name and its own type, and
# `train["age"]` gives one column. `education` is a level from 1 to 16, where 13 is a bachelor's degree.
# `NaN` marks a missing value. We fit on the training rows, and compare models on the validation rows. The
# grader has the test rows.
#
# ## 1. Curved boundaries
#
# A logistic model must be linear in its *weights*, but its features can be any functions of the data. With
# two measurements, we can add their squares and their product:
#
# $$z = w_0 + w_1 x_0 + w_2 x_1 + w_3 x_0^2 + w_4 x_0 x_1 + w_5 x_1^2 .$$
#
# The loss is still convex in $w$, so `fit_newton` works with no change. But the boundary $z = 0$ can now be
# an ellipse, a parabola or a hyperbola. A square with a negative weight lets the logit first increase and
# then decrease. A product is called an **interaction**, because it lets the effect of one feature depend on
# another: $\partial z / \partial x_0 = w_1 + 2 w_3 x_0 + w_4 x_1$.
#
# For example, no line separates the XOR data, in which $(0, 1)$ and $(1, 0)$ are positive, and $(0, 0)$ and
# $(1, 1)$ are negative. But $z = -1 + 2 x_0 + 2 x_1 - 4 x_0 x_1$ is $+1$ on both positive rows and $-1$ on
# both negative rows.
#
# With $d$ features there are $d$ squares and $d (d - 1) / 2$ products of two different features. So we add
# $d (d + 1) / 2$ columns. This number grows quickly, and so does the risk of overfitting.


# %% exercise="quadratic_features" points=2
def quadratic_features(X: np.ndarray) -> np.ndarray:
    """Add the squares and the products of the columns.

    X: (N, d) features, N >= 1 and d >= 1.

    Returns an (N, d + d (d + 1) / 2) array, with no column of ones. First come the columns of X. Then come
    the products of column i and column j for all i <= j, in the order
    (0, 0), (0, 1), ..., (0, d - 1), (1, 1), (1, 2), ..., (d - 1, d - 1).
    Keep every product, even if it is constant or equal to another column.
    """
    ### BEGIN SOLUTION
    first, second = np.triu_indices(X.shape[1])
    return np.column_stack([X, X[:, first] * X[:, second]]).astype(float)
    ### END SOLUTION


# %% check="quadratic_features"
@check("quadratic_features")
def _():
    expect(quadratic_features(np.array([[2, 3], [-1, 0.5]])), [[2, 3, 4, 6, 9], [-1, 0.5, 1, -0.5, 0.25]])
    expect(quadratic_features(np.array([[2, 3, 5]])), [[2, 3, 5, 4, 6, 10, 9, 15, 25]])
    xor = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    expect(quadratic_features(xor) @ np.array([2, 2, 0, -4, 0]) - 1, [-1, 1, 1, -1], "z, for the XOR data,")


# %%
def with_ones(X):
    return np.column_stack([np.ones(len(X)), X])


age_hours = train[["age", "hours"]].to_numpy(dtype=float)
w_straight = fit_newton(with_ones(age_hours), y_train)[0]
w_curved = fit_newton(with_ones(quadratic_features(age_hours)), y_train)[0]
figures.boundaries(
    age_hours,
    y_train,
    lambda X: sigmoid(with_ones(X) @ w_straight),
    lambda X: sigmoid(with_ones(quadratic_features(X)) @ w_curved),
)

# %% [markdown]
# **Figure 1.** Two logistic models, fitted on all the training rows. The points show 800 of these rows, and
# are moved slightly so that they do not hide each other. On the left, the probability can only
# increase with age. On the right, with your features, it increases and then decreases. At 40 hours a week,
# it is highest at the age of 52. Few people are near the edges of the figure, so the curves are uncertain
# there.
#
# ## 2. Text and missing values
#
# We could number the occupations 1, 2, 3, and so on. But the model would then assume that occupation 2 lies
# halfway between occupations 1 and 3, which has no meaning. Instead, **one-hot encoding** gives each
# **category** its own column, which is 1 for the rows in that category and 0 for the others.
#
# In every row that has a category, these columns add up to 1, which is the intercept's column. So we could
# add any number to all their weights, subtract it from the intercept, and get the same logits. To make the
# weights unique, we leave out the column of the first category, the **reference category**. Its rows have
# only zeros. The weight of any other category is then the difference between its logit and that of the
# reference category, when all other features are equal.
#
# | `job` | column for `"nurse"` | column for `"pilot"` |
# |---|---|---|
# | `"cook"`, the reference | 0 | 0 |
# | `"nurse"` | 1 | 0 |
# | `"pilot"` | 0 | 1 |
# | missing, or not seen in training | 0 | 0 |
#
# The last line is a simple choice, and not a neutral one: it treats an unknown job as the reference
# category. We fill a missing *number* with the median of the column's training values. Unlike the mean, the
# median changes little when a few values are extreme.
#
# The categories and the medians are learned from data, just as weights are. So they must come only from the
# training rows, and they must be stored. If we computed them again for new rows, a column could change its
# meaning, and a person's features would depend on who else is in the table. An **object** can store them:
# its method `fit` saves them in attributes, as in `self.medians = ...`, and its method `transform` reads
# them. `fit` ends with `return self`, so that we can write `Encoder().fit(train).transform(valid)`.
#
# You need only a little pandas:
#
# - `table.columns` lists the names in order, and `table[name]` is one column.
# - `pd.api.types.is_numeric_dtype(column)` says whether a column holds numbers. A column's type is its
#   **dtype**. Text can have several dtypes, such as `object` and `"str"`, so do not test for one of them.
# - `column.isin([value])` gives True or False for each row, also where the value is missing.
# - `column.dropna()` leaves out the missing values, and `column.fillna(value)` replaces them.
#   `column.median()` ignores them. `column.to_numpy()` gives an array.
# - A table's row labels, its **index**, need not be 0, 1, 2, and so on. Those of `valid` start at 4000.


# %% exercise="Encoder" points=5
class Encoder:
    """Turns a table of numbers and text into an array of features."""

    def fit(self, table: pd.DataFrame) -> "Encoder":
        """Learn each column's median or categories, forget any earlier fit, and return self.

        table: the training rows. Each column holds only numbers or only strings, apart from missing values
               (NaN or None), and has at least one value that is not missing.
        """
        ### BEGIN SOLUTION
        self.medians_, self.categories_, self.names_ = {}, {}, list(table.columns)
        for name in self.names_:
            if pd.api.types.is_numeric_dtype(table[name]):
                self.medians_[name] = table[name].astype(float).median()
            else:
                self.categories_[name] = sorted(set(table[name].dropna()))[1:]
        return self
        ### END SOLUTION

    def transform(self, table: pd.DataFrame) -> np.ndarray:
        """Encode rows with what fit has learned. This method learns nothing.

        table: N >= 1 rows with any index. It has all the training columns, in any order, and perhaps other
               columns, which are ignored. A column may be entirely missing, and then its dtype does not
               show whether it held numbers or text in training.

        Returns an (N, k) array of floats, k >= 1. It follows the order of the training table's columns:
            A numeric column gives one column, with the training median in place of each missing value.
            A text column gives a 0/1 column for each training category except the first, in the order of
            Python's sorted. A missing value is not a category. A value that is missing, or that was not
            seen in training, gives zeros.
        """
        ### BEGIN SOLUTION
        return np.column_stack([part for name in self.names_ for part in self._encode(name, table[name])])
        ### END SOLUTION

    ### BEGIN SOLUTION
    def _encode(self, name: str, column: pd.Series) -> list[np.ndarray]:
        if name in self.medians_:
            return [column.astype(float).fillna(self.medians_[name]).to_numpy()]
        return [column.isin([category]).to_numpy(dtype=float) for category in self.categories_[name]]

    ### END SOLUTION


# %% check="Encoder"
@check("Encoder")
def _():
    # The median age is 30, and the reference category is "cook".
    old = pd.DataFrame({"job": ["pilot", "cook", None, "nurse"], "age": [20, np.nan, 70, 30]})
    encoder = Encoder()
    expect(encoder.fit(old) is encoder, True, "the answer to 'does fit return self?'")
    expect(encoder.transform(old), [[0, 1, 20], [0, 0, 30], [0, 0, 70], [1, 0, 30]], "transform(old)")
    new = pd.DataFrame({"id": [1, 2], "age": [np.nan, 55], "job": ["pilot", "actor"]}, index=[8, 3])
    expect(encoder.transform(new), [[0, 1, 30], [0, 0, 55]], "transform(new)")
    for dtype in (object, "string"):
        text = pd.DataFrame({"job": ["pilot", "cook"]}, dtype=dtype)
        expect(Encoder().fit(text).transform(text), [[1], [0]], "the result for another dtype of text")


# %%
encoder = Encoder().fit(train)
X_train, X_valid = np.array(encoder.transform(train)), np.array(encoder.transform(valid))
print(f"The {train.shape[1]} columns of the table become {X_train.shape[1]} features.")
print(f"The occupation is missing in {train['occupation'].isna().sum()} training rows.")

# %% [markdown]
# ## 3. A model as an object
#
# The penalty treats all weights equally, but the size of a weight depends on the unit of its feature. So
# before we fit, we **standardise** each column with its training mean $m_j$ and standard deviation $s_j$
# (ddof 0, which is NumPy's default). The probabilities then do not depend on the units. `fit_newton` returns
# weights $v$ for the standardised features, so the logit is
#
# $$z = v_0 + \sum_j v_j \, \frac{x_j - m_j}{s_j}
#     = \Big( v_0 - \sum_j \frac{v_j}{s_j} \, m_j \Big) + \sum_j \frac{v_j}{s_j} \, x_j .$$
#
# The right side is a linear model of the original features, with the weights
#
# $$w_j = \frac{v_j}{s_j}, \qquad w_0 = v_0 - \sum_{j \ge 1} w_j m_j .$$
#
# These weights are in the features' own units, such as logit per year. They can be applied directly to new
# rows, so the user of the model does not need to know about the standardisation.
#
# A model that other people use must also refuse invalid input. With the labels $-1$ and $+1$, or with one
# NaN, `fit_newton` can return meaningless weights without any error. NumPy can also broadcast an array of
# the wrong shape without any error. So test the input first, and stop with a clear message, as in
# `raise ValueError("X holds a NaN")`. Only the cases that the docstrings name are tested. The weights and
# probabilities of this exercise must be correct to about six digits, which `fit_newton` achieves with its
# default `max_iter` and `tol`.


# %% exercise="LogisticModel" points=5
class LogisticModel:
    """A logistic regression that standardises its features. Each object has its own settings and fit."""

    def __init__(self, l2: float = 0.0, threshold: float = 0.5) -> None:
        self.l2 = l2
        self.threshold = threshold

    def fit(self, X: np.ndarray, y: np.ndarray) -> "LogisticModel":
        """Standardise X, call fit_newton with self.l2, forget any earlier fit, and return self.

        X: (N, d) features, with no column of ones.
        y: (N,) labels.

        Sets two attributes:
            weights_:   (d + 1,) weights in the units of X, with the intercept first.
            converged_: whether fit_newton converged.

        Raises ValueError if X or y holds a NaN, if their lengths differ, or if a label is not 0 or 1.
        You may assume that both classes are present and that no column is constant. When l2 is 0, you may
        also assume that the design matrix has full column rank and that the classes are not separated.
        """
        ### BEGIN SOLUTION
        X, y = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
        if len(X) != len(y):
            raise ValueError("X and y have different lengths")
        if np.isnan(X).any():
            raise ValueError("X holds a NaN")
        if not np.isin(y, (0, 1)).all():
            raise ValueError("a label is neither 0 nor 1")
        mean, scale = X.mean(axis=0), X.std(axis=0)
        v, _, self.converged_ = fit_newton(np.insert((X - mean) / scale, 0, 1, axis=1), y, self.l2)
        self.weights_ = np.append(v[0] - (v[1:] / scale) @ mean, v[1:] / scale)
        return self
        ### END SOLUTION

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        """Return the (M,) probabilities of the label 1, for M >= 1 rows in the original units.

        Raises ValueError if X does not have the same number of columns as in fit.
        """
        ### BEGIN SOLUTION
        X = np.asarray(X, dtype=float)
        if X.shape[1:] != self.weights_[1:].shape:
            raise ValueError("X has a different width than in fit")
        return sigmoid(self.weights_[0] + X @ self.weights_[1:])
        ### END SOLUTION

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Return (M,) labels: 1 where the probability is >= self.threshold, and 0 elsewhere.

        Raises ValueError if X does not have the same number of columns as in fit.
        """
        ### BEGIN SOLUTION
        return (self.predict_proba(X) >= self.threshold).astype(int)
        ### END SOLUTION


# %% check="LogisticModel"
@check("LogisticModel")
def _():
    # The odds are 1 at x = 10 and 3 at x = 12. So the logit increases by ln(3) / 2 for each unit of x.
    X, y = np.array([[10], [10], [12], [12], [12], [12]]), np.array([0, 1, 0, 1, 1, 1])
    model, new = LogisticModel(), np.array([[8], [12], [14]])
    expect(model.fit(X, y) is model, True, "the answer to 'does fit return self?'")
    expect(model.weights_, [-5 * np.log(3), np.log(3) / 2], "weights_")
    expect(model.converged_, True, "converged_")
    expect(model.predict_proba(new), [0.25, 0.75, 0.9], "predict_proba(new)")
    expect(model.predict(new), [0, 1, 1], "predict(new)")
    expect(LogisticModel(threshold=0.8).fit(X, y).predict(new), [0, 0, 1], "predict(new), at 0.8,")
    p, rescaled = (LogisticModel(l2=0.1).fit(unit * X, y).predict_proba(unit * new) for unit in (1, 1000))
    expect(rescaled, p, "predict_proba(new), with l2 = 0.1 and in other units,")
    try:
        LogisticModel().fit(X, 2 * y - 1)
    except ValueError:
        return
    raise AssertionError("fit should raise ValueError for the labels -1 and +1.")


# %%
plain = LogisticModel(l2=0.001).fit(X_train, y_train)
plain_loss = log_loss(y_valid, plain.predict_proba(X_valid))
person = pd.DataFrame(
    {"age": [75], "education": [13], "hours": [40], "workclass": ["Private"], "occupation": [None]}
)
p_plain = plain.predict_proba(np.array(encoder.transform(person)))[0]
print(f"The plain model has the validation loss {plain_loss:.3f}.")
print(f"It gives the person in the opening question the probability {p_plain:.2f}.")

# %% [markdown]
# This is a complete pipeline, from a table to a probability. We call it the **plain model**. Its validation
# loss is 0.428, against 0.546 for the base rate. But it has no curved terms, so we should doubt its
# probability of 0.60 for a person of 75. We return to this in section 7.
#
# ## 4. Early stopping
#
# Large models are usually fitted by gradient descent, in passes over the data that are called **epochs**.
# The weights start at zero and grow. The first epochs learn the strong patterns, and later epochs also fit
# the noise of the training rows. So the training loss continues to decrease, while the validation loss starts
# to increase. **Early stopping** keeps the weights of the epoch with the lowest validation loss. Like a
# penalty, it keeps the weights small.
#
# The validation loss can be noisy, so one bad epoch is not a reason to stop. An epoch **improves** if its
# loss is strictly lower than *every* earlier loss. We stop as soon as `patience` consecutive epochs have not
# improved. Here is an example with `patience = 2`:
#
# | epoch | 0 | 1 | 2 | 3 | 4 | 5 |
# |---|---|---|---|---|---|---|
# | validation loss | 0.9 | 1.0 | 0.6 | 0.8 | 0.7 | 0.5 |
# | consecutive epochs that have not improved | 0 | 1 | 0 | 1 | 2: stop | |
#
# We keep epoch 2. Epoch 5 would have been better, but it is never run.


# %% exercise="stopping_epoch" points=2
def stopping_epoch(losses: np.ndarray, patience: int) -> int:
    """Find the epoch whose weights early stopping keeps.

    losses:   (T,) array of the validation losses of the epochs 0, ..., T - 1, with T >= 1.
    patience: stop as soon as this many consecutive epochs have not improved; it is >= 1.

    Returns the index of the lowest loss so far at the moment of stopping, or at the end if that moment never
    comes. A loss that equals the lowest so far does not improve, so the first of equal losses is kept.
    """
    ### BEGIN SOLUTION
    best = 0
    for epoch, loss in enumerate(losses):
        if loss < losses[best]:
            best = epoch
        elif epoch - best >= patience:
            break
    return best
    ### END SOLUTION


# %% check="stopping_epoch"
@check("stopping_epoch")
def _():
    losses = np.array([0.9, 1.0, 0.6, 0.8, 0.7, 0.5])
    expect(stopping_epoch(losses, 2), 2, "the epoch for a patience of 2")
    expect(stopping_epoch(losses, 1), 0, "the epoch for a patience of 1")
    expect(stopping_epoch(losses, 3), 5, "the epoch for a patience of 3")
    expect(stopping_epoch(np.array([0.9, 0.5, 0.5, 0.5, 0.1]), 2), 1, "the epoch when losses are equal")


# %%
# To make overfitting easy to see, we use only 300 training rows, and all their products that are not constant.
few, held = np.array(quadratic_features(X_train[:300])), np.array(quadratic_features(X_valid))
varies = np.ptp(few, axis=0) > 0
centre, spread = few[:, varies].mean(axis=0), few[:, varies].std(axis=0)
few, held = (with_ones((rows[:, varies] - centre) / spread) for rows in (few, held))

w_epoch, training_losses, validation_losses = np.zeros(few.shape[1]), [], []
for _ in range(151):
    training_losses.append(log_loss(y_train[:300], sigmoid(few @ w_epoch)))
    validation_losses.append(log_loss(y_valid, sigmoid(held @ w_epoch)))
    w_epoch = w_epoch - 0.2 * loss_and_gradient(few, y_train[:300], w_epoch)[1]
kept = int(stopping_epoch(np.array(validation_losses), 10))
print(f"With {varies.sum()} features and a patience of 10, we keep epoch {kept}.")
print(
    f"Its validation loss is {validation_losses[kept]:.3f}, against {validation_losses[-1]:.3f} at the end."
)
figures.learning_curves(training_losses, validation_losses, kept, 10)

# %% [markdown]
# **Figure 2.** Gradient descent with 122 features and only 300 training rows. The training loss decreases in
# every epoch, so it cannot tell us when to stop. The validation loss is lowest at epoch 40. The figure
# continues after the stop to show what we avoided. We used the validation rows to choose the epoch, so their
# loss at that epoch tends to be a little optimistic.
#
# ## 5. A different share of positives
#
# When positives are rare, people often train on a **balanced** sample, with equal numbers from both classes.
# The model then learns that half of all people are positive, and its probabilities are too high for the real
# population. We can correct them without fitting again.
#
# The share $\pi$ of positives in a population is its base rate, or **prevalence**. Let $f_1(x)$ and $f_0(x)$
# be the distributions of the features within the two classes. By Bayes' rule,
# $p = \pi f_1(x) / \big( \pi f_1(x) + (1 - \pi) f_0(x) \big)$, so the odds are
#
# $$\frac{p}{1 - p} = \frac{f_1(x)}{f_0(x)} \cdot \frac{\pi}{1 - \pi}.$$
#
# Suppose that the prevalence is $\pi_t$ in training and $\pi_a$ in the actual population, and that **$f_1$
# and $f_0$ are the same in both**. This is true if we drew the rows at random within each class. Write the
# equation for each population, and divide one by the other. The unknown ratio $f_1 / f_0$ cancels. With
# $\operatorname{logit}(p) = \ln \frac{p}{1 - p}$, the corrected probability $p'$ satisfies
#
# $$\operatorname{logit}(p') = \operatorname{logit}(p) + \operatorname{logit}(\pi_a) - \operatorname{logit}(\pi_t).$$
#
# Every logit moves by the same amount. So only the intercept changes, and the rows keep their order. If the
# populations also differ within a class, as the workers of 1994 and of today do, this correction is not
# enough.


# %% exercise="shift_prevalence" points=2
def shift_prevalence(p: np.ndarray, trained: float, actual: float) -> np.ndarray:
    """Correct probabilities for a population with a different share of positives.

    p:       probabilities strictly between 0 and 1: an array of any shape, or a single number.
    trained: the share of positives in the training rows, strictly between 0 and 1.
    actual:  the share of positives in the population, strictly between 0 and 1.

    Returns the corrected probabilities, in the shape of p.
    """
    ### BEGIN SOLUTION
    positive, negative = p * actual / trained, (1 - p) * (1 - actual) / (1 - trained)
    return positive / (positive + negative)
    ### END SOLUTION


# %% check="shift_prevalence"
@check("shift_prevalence")
def _():
    # The odds of the prevalence go from 1 to 1/4. So the odds 1, 4 and 1/4 become 1/4, 1 and 1/16.
    expect(shift_prevalence(np.array([0.5, 0.8, 0.2]), 0.5, 0.2), [0.2, 0.5, 1 / 17])
    expect(shift_prevalence(0.25, 0.25, 0.6), 0.6, "the result when p equals trained")


# %%
positives, negatives = np.flatnonzero(y_train == 1), np.flatnonzero(y_train == 0)
balanced = np.append(positives, negatives[: len(positives)])
balanced_encoder = Encoder().fit(train.iloc[balanced])
X_balanced, X_real = (np.array(balanced_encoder.transform(rows)) for rows in (train.iloc[balanced], valid))
p_before = np.array(LogisticModel(l2=0.001).fit(X_balanced, y_train[balanced]).predict_proba(X_real))
p_after = np.array(shift_prevalence(p_before, 0.5, y_train.mean()))
print(f"Fraction of the validation rows with a high income: {y_valid.mean():.3f}")
print(f"Before the shift: mean probability {p_before.mean():.3f}, log loss {log_loss(y_valid, p_before):.3f}")
print(f"After the shift: mean probability {p_after.mean():.3f}, log loss {log_loss(y_valid, p_after):.3f}")
figures.calibration(y_valid, p_before, p_after)

# %% [markdown]
# **Figure 3.** Calibration on the validation rows, for a model that was fitted on a balanced sample. Each
# point represents 250 people. Before the shift, the probabilities are too high in every group. After your
# correction the points are near the diagonal, and the log loss decreases from 0.526 to 0.433. Each point moves
# only to the left, because the groups and their labels stay the same.
#
# ## 6. Error bars from the bootstrap
#
# A different sample of people would give different weights. The standard deviation of a weight over such
# samples is its **standard error**. We have only one sample, so the **bootstrap** uses it in place of the
# population. Draw $N$ of its $N$ rows at random, **with replacement**, so that some rows appear several
# times and others do not appear. Each row keeps its label. Fit the model on this **resample**, and repeat
# $B$ times. If $w^{(b)}$ is the result of fit $b$, the standard error of weight $j$ is estimated by
#
# $$\text{SE}_j = \sqrt{\frac{1}{B - 1} \sum_{b=1}^{B} \big( w_j^{(b)} - \bar w_j \big)^2},
# \qquad \bar w_j = \frac{1}{B} \sum_{b=1}^{B} w_j^{(b)} .$$
#
# The divisor is $B - 1$ (ddof 1) because the mean $\bar w_j$ is estimated from the same fits. Do not divide
# the result by $\sqrt{B}$. More resamples make the estimate of the error more precise, but only more *data*
# make the error smaller: like the standard error of a mean, it is about proportional to $1 / \sqrt{N}$. If a weight is approximately normal over samples, with a mean near its true value,
# then $w_j \pm 2 \, \text{SE}_j$ is approximately a 95% confidence interval.
#
# Your function receives the row indices of the resamples, so it needs no random numbers.


# %% exercise="bootstrap_errors" points=2
def bootstrap_errors(fit, X: np.ndarray, y: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """Estimate the standard error of each weight.

    fit:     a function; fit(X[rows], y[rows]) returns a vector of k weights, for some k >= 1.
    X:       (N, d) features.
    y:       (N,) targets.
    samples: (B, n) ints, B >= 2. Each row holds the row indices of one resample; n need not equal N.

    Returns (k,): the standard deviation (ddof 1) of each weight over the B fits.
    """
    ### BEGIN SOLUTION
    return np.std([fit(X[rows], y[rows]) for rows in samples], axis=0, ddof=1)
    ### END SOLUTION


# %% check="bootstrap_errors"
@check("bootstrap_errors")
def _():
    def means(X, y):
        return np.array([np.mean(X), np.mean(y)])

    # The three fits are (1, 0), (4, 0.5) and (7, 1).
    X, y, samples = np.array([[1.0], [7.0]]), np.array([0, 1]), np.array([[0, 0], [1, 0], [1, 1]])
    expect(bootstrap_errors(means, X, y, samples), [3, 0.5])


# %%
# A rare category can be absent from a resample, and its column is then constant. So we keep only the people
# whose occupation is known and has at least 50 rows.
sizes = train["occupation"].value_counts().sort_index()
sizes = sizes[sizes >= 50]
is_common = train["occupation"].isin(sizes.index).to_numpy()
workers = train.loc[is_common, ["age", "education", "hours", "occupation"]]
X_workers, y_workers = np.array(Encoder().fit(workers).transform(workers)), y_train[is_common]


def fitted_weights(X, y):
    return np.array(LogisticModel().fit(X, y).weights_)


resamples = np.random.default_rng(0).integers(len(workers), size=(200, len(workers)))
w_workers = fitted_weights(X_workers, y_workers)
errors = np.array(bootstrap_errors(fitted_weights, X_workers, y_workers, resamples))
for name, weight, error in zip(sizes.index[1:], w_workers[4:], errors[4:], strict=True):
    print(f"{name:18} weight {weight:5.2f}, standard error {error:.2f}")
figures.error_bars(list(sizes.index[1:]), list(sizes.iloc[1:]), w_workers[4:], errors[4:])

# %% [markdown]
# **Figure 4.** The weights of the occupations, in a model that also uses age, education and hours. Each bar
# extends two of your standard errors to each side, from 200 resamples. The dotted line is the reference
# category, `Adm-clerical` (office work). A bar tends to be long when the occupation has few people, or few
# people with a high income.
#
# **Question 1 (2 points).** A colleague looks at Figure 4 and writes two sentences. (a) "The bar of
# `Handlers-cleaners` contains 0, so this occupation has the same odds of a high income as office work." (b) "The bars
# are too long, so we should use 20000 resamples instead of 200." Evaluate each sentence. For (a), use the
# printed numbers to give an interval for the odds ratio $e^{w_j}$, and say which people it compares. For (b),
# say what would make the bars half as long.

# %% [markdown] question="reading_error_bars" points=2
# Sentence (a) claims too much. The weight is about -0.44 with a standard error of 0.46, so the interval goes
# from about -1.4 to 0.5. The odds ratio is the exponential of the weight, so its interval goes from about
# 0.26 to 1.6. It compares a person in this occupation with an office worker of the same age, education and
# hours. Equal odds are possible, but so are odds that are four times lower. The data do not decide.
#
# Sentence (b) is wrong. More resamples only estimate the same standard error more precisely. The standard error
# describes the variation between samples of this size, and it is approximately proportional to
# $1 / \sqrt{N}$. To make the bars half as long, we need about four times as many people.
#
# **Rubric**
#
# - 1 point: An interval that contains 0 does not show equality: the odds ratio is about 0.26 to 1.6, for
#   people of the same age, education and hours.
# - 1 point: More resamples do not shorten the bars. About four times as many rows would halve them.

# %% [markdown]
# ## 7. Your own model
#
# This task has no single correct answer. Write a whole pipeline, which fits on one table and returns
# probabilities for another. You choose the features and the penalty. The grader calls your function with
# `train` and `y_train`, exactly as they are in this notebook, and with 4000 other people from the same
# survey. Your points depend on the log loss for those people:
#
# | Log loss | Share of the points | A model that reaches it |
# |---|---|---|
# | at most 0.540 | one third | almost any model that is better than the base rate |
# | at most 0.470 | two thirds | the plain model of section 3 |
# | at most 0.425 | all | the plain model with suitable curved terms and a suitable penalty |
#
# Your validation loss is an estimate of that loss, and the two can differ. So try to reach 0.415 or less on
# the validation rows. Work in this order:
#
# 1. Add a cell, and write a function that builds the features from a table. Start with those of the plain
#    model. Figure 1 suggests what to add.
# 2. For each set of features, try values of `l2` that differ by factors of 10, such as $10^{-5}$ to
#    $10^{-1}$. Fit on the training rows, and write down the validation loss. A feature and its square are
#    strongly correlated, so a curve needs large weights, and a small penalty.
# 3. Write your best features and your best value of `l2`, as a number, into `predict_income`. Keep the
#    search outside the function, because the grader calls it several times. One call should take less
#    than one second. The function must make its own encoder, since `encoder` is a variable of the lesson.
#
# **Be careful with products of 0/1 columns.** The square of such a column equals the column itself, so it
# adds nothing, and the design matrix loses its full rank. The product of two categories of the same text
# column is always 0, and other products can be constant too. A constant column has $s_j = 0$, so
# standardising it gives NaN. Either apply `quadratic_features` only to the numeric columns (the first three
# of the encoder's result), or remove the columns that are constant in the training rows from both tables.
#
# **Use `l2 > 0`.** A rare category may contain only one class. Without a penalty, its weight then has no
# finite optimum, and the model becomes certain about a category that it has hardly seen.
#
# **Learn only from `train`.** A person's probability must not depend on the other rows of `other`. If it
# does, you lose a fifth of the points.


# %% exercise="predict_income" points=6 helpers=["quadratic_features", "Encoder", "LogisticModel"]
def predict_income(train: pd.DataFrame, y: np.ndarray, other: pd.DataFrame) -> np.ndarray:
    """Fit a model of your choice on train, and apply it to other.

    train: N rows, with the columns age, education, hours, workclass and occupation.
    y:     (N,) labels, 1 for a high income and 0 otherwise.
    other: M >= 1 rows with the same columns, and any index. Text may be missing, but not numbers.

    Returns (M,) probabilities of a high income, from 0 to 1, in the order of the rows of other.
    """
    ### BEGIN SOLUTION
    encoder = Encoder().fit(train[["workclass", "occupation"]])

    def features(table):
        numbers = table[["age", "education", "hours"]].to_numpy(dtype=float)
        return np.column_stack([quadratic_features(numbers), encoder.transform(table)])

    return LogisticModel(l2=1e-4).fit(features(train), y).predict_proba(features(other))
    ### END SOLUTION


# %% check="predict_income"
@check("predict_income")
def _():
    table, labels, other = train.copy(), y_train.copy(), valid.copy()
    p = np.array(predict_income(table, labels, other), dtype=float)
    is_unchanged = table.equals(train) and other.equals(valid) and np.array_equal(labels, y_train)
    assert is_unchanged, "it changes one of its arguments. Work on a copy."
    assert p.shape == (len(valid),), "the result should be a vector with one entry for each row of other."
    assert not np.isnan(p).any(), "the result holds NaN. Look for a feature that is constant in train."
    assert np.all((p >= 0) & (p <= 1)), "the result should hold probabilities, from 0 to 1."
    alone = predict_income(train.copy(), y_train.copy(), valid.iloc[[7]].copy())
    expect(alone, p[[7]], "the result for one row alone, which must not depend on the other rows,")
    loss = log_loss(y_valid, p)
    print(f"Your validation loss is {loss:.3f}. Try to reach 0.415 or less.")
    assert loss <= 0.425, "its validation loss is above 0.425, so it will probably not earn all the points."


# %%
start = time.process_time()
own_loss = log_loss(y_valid, predict_income(train, y_train, valid))
if time.process_time() - start > 1:
    print("This call took more than one second. Make it faster, so that the grader does not have to stop it.")
p_own = predict_income(train, y_train, person)[0]
print(f"The plain model: validation loss {plain_loss:.3f}, probability {p_plain:.2f} for the person of 75")
print(f"Your model: validation loss {own_loss:.3f}, probability {p_own:.2f} for the person of 75")

# %% [markdown]
# **Question 2 (2 points).** Report your experiment. Give the validation loss of at least three candidates,
# which must include two different sets of features and two different penalties. Say which candidate you
# chose, and why you think that it is better. Then suppose that someone tries 10000 candidates, and reports
# the lowest validation loss as the loss for new people. Explain what is wrong with this, and what they should
# do instead.

# %% [markdown] question="choosing_by_validation" points=2
# (The candidates vary between students.) With the features of the plain model and `l2 = 0.001`, the
# validation loss is 0.428. With the squares and products of the three numeric columns added, it is 0.410 for
# `l2 = 0.0001`, 0.423 for `l2 = 0.01` and 0.435 for `l2 = 0.1`. I chose these features with `l2 = 0.0001`.
# They let the probability decrease at high ages, as in Figure 1. The curve needs large weights of opposite
# signs on age and on its square, and a strong penalty prevents that.
#
# Each validation loss is the candidate's true loss plus noise from these 2000 rows. The lowest of 10000
# values probably belongs to a candidate whose noise is negative, so it is too optimistic: the choice has
# overfitted the validation rows. The chosen model should be measured once, on test rows that were used
# neither for fitting nor for choosing.
#
# **Rubric**
#
# - 1 point: At least three validation losses, over two sets of features and two penalties, and a reason for
#   the choice.
# - 1 point: The lowest of many noisy losses is too optimistic, so the chosen model needs separate test rows.

# %% [markdown]
# ## What you found
#
# The plain model gives the person of 75 the probability 0.60. With the squares and products of the numeric
# columns, and a small penalty, the answer is about 0.2. It depends strongly on the penalty, so your own model
# may give a different number. Both models are logistic
# regressions, fitted by the same `fit_newton`. The difference comes from the features, and the validation
# loss told us which features to prefer. Even the better answer is uncertain: only 39 training rows have an
# age of 75 or more, and the encoder treated the missing occupation as office work.
#
# When you build a model from a table:
#
# 1. Learn every step from the training rows, store it, and apply it unchanged to new rows.
# 2. Refuse invalid input with a clear message.
# 3. Choose the features, the penalty and the number of epochs on validation rows, and measure the result on
#    test rows.
# 4. Ask whether the people for whom the model will be used are like those in the training rows.
# 5. Report a weight together with its standard error.
#
# Before you hand in, restart the kernel and run all cells.
