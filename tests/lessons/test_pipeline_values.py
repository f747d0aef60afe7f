"""The model solution of `pipeline` against scikit-learn and statsmodels, its prose, and its open task."""

import runpy
from functools import partial

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn import metrics
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures, StandardScaler
from support import CHECKOUT, hand_in, master, model, notebook

from autograder.batch.plan import make_plan
from autograder.kinds.lesson.catalogue import read_catalogue
from autograder.kinds.open import open_assignment

pytestmark = pytest.mark.slow

PRIVATE = CHECKOUT.private("pipeline")
NUMBERS, TEXT = ["age", "education", "hours"], ["workclass", "occupation"]
STEPS = 0.540, 0.470, 0.425


@pytest.fixture(scope="module")
def end(run):
    return run.at("What you found")


@pytest.fixture(scope="module")
def hidden():
    return runpy.run_path(str(PRIVATE / "test_pipeline.py"))


def catalogued(file, exercise):
    entries = read_catalogue(PRIVATE / f"{file}.py", master("pipeline"), model("pipeline")).of(exercise)
    return {entry.name: entry.function for entry in entries}


def test_the_features_agree_with_scikit_learn(end):
    X = end.train[NUMBERS].to_numpy()
    np.testing.assert_array_equal(
        end.quadratic_features(X), PolynomialFeatures(include_bias=False).fit_transform(X)
    )
    old, new = (table.assign(age=table["age"].mask(table["hours"] > 55)) for table in (end.train, end.valid))
    categories = [sorted(old[name].dropna().unique())[1:] for name in TEXT]
    text = OneHotEncoder(categories=categories, handle_unknown="ignore", sparse_output=False).fit(old[TEXT])
    numbers = SimpleImputer(strategy="median").fit(old[NUMBERS])
    wanted = np.hstack([numbers.transform(new[NUMBERS]), text.transform(new[TEXT])])
    np.testing.assert_array_equal(end.Encoder().fit(old).transform(new), wanted)


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_the_encoder_reads_any_dtype_of_text(end, dtype):
    old, new = (table.astype(dict.fromkeys(TEXT, dtype)) for table in (end.train, end.valid))
    np.testing.assert_array_equal(end.Encoder().fit(old).transform(new), end.X_valid)


def test_the_penalised_model_agrees_with_scikit_learn(end):
    regression = LogisticRegression(C=1 / (0.001 * 4000), solver="newton-cholesky", tol=1e-12)
    theirs = make_pipeline(StandardScaler(), regression).fit(end.X_train, end.y_train)
    p = theirs.predict_proba(end.X_valid)[:, 1]
    np.testing.assert_allclose(end.plain.predict_proba(end.X_valid), p, atol=1e-6)
    np.testing.assert_array_equal(end.plain.predict(end.X_valid), theirs.predict(end.X_valid))
    assert end.plain.converged_ and end.plain_loss == pytest.approx(metrics.log_loss(end.y_valid, p))


def test_weights_and_their_errors_agree_with_statsmodels(end):
    theirs = sm.Logit(end.y_workers, sm.add_constant(end.X_workers)).fit(disp=False, cov_type="HC0")
    np.testing.assert_allclose(end.w_workers, theirs.params, rtol=1e-6)
    # 200 resamples give a standard error to about 5%.
    np.testing.assert_allclose(end.errors, theirs.bse, rtol=0.2)


def test_the_shift_equals_a_fit_with_class_weights(end):
    """With one 0/1 feature the model is exact, so the two must agree."""
    X, y = (end.train[["education"]].to_numpy() > 12).astype(float), end.y_train
    balanced = LogisticRegression(C=1e12, class_weight="balanced", solver="newton-cholesky", tol=1e-12)
    shifted = end.shift_prevalence(balanced.fit(X, y).predict_proba(X)[:, 1], 0.5, y.mean())
    np.testing.assert_allclose(shifted, end.LogisticModel().fit(X, y).predict_proba(X), atol=1e-6)


def test_the_numbers_of_the_first_sections(run, end):
    w, age = end.w_curved, end.person["age"][0]
    assert w[3] < 0 < end.w_straight[1]
    assert end.train["education"].agg(["min", "max"]).tolist() == [1, 16]
    assert end.person.iloc[0].tolist() == [75, 13, 40, "Private", None]
    run.says(
        f"highest at the age of {-(w[1] + 40 * w[4]) / (2 * w[3]):.0f}",
        f"Those of `valid` start at {end.valid.index[0]}",
        f"loss is {end.plain_loss:.3f}, against {end.base_loss:.3f} for the base rate",
        f"probability of {end.p_plain:.2f} for a person of {age}",
        f"the probability {end.p_plain:.2f}. With",
        f"the answer is about {end.p_own:.1f}",
        f"only {(end.train['age'] >= age).sum()} training rows have an age of {age} or more",
    )


def test_the_numbers_of_early_stopping_and_the_shift(run, end):
    assert np.all(np.diff(end.training_losses) < 0) and end.kept == np.argmin(end.validation_losses)
    groups = np.array_split(np.argsort(end.p_before, kind="stable"), 8)
    assert all(end.p_before[rows].mean() > end.y_valid[rows].mean() for rows in groups)
    assert all(abs(end.p_after[rows].mean() - end.y_valid[rows].mean()) < 0.1 for rows in groups)
    before, after = (end.log_loss(end.y_valid, p) for p in (end.p_before, end.p_after))
    run.says(
        f"with {end.varies.sum()} features and only {len(end.few)} training rows",
        f"lowest at epoch {end.kept}",
        f"point represents {len(groups[0])} people",
        f"decreases from {before:.3f} to {after:.3f}",
    )


def test_the_numbers_of_the_written_answers(run, end):
    at = 3 + end.sizes.index.get_loc("Handlers-cleaners")
    weight, error = end.w_workers[at], end.errors[at]
    low, high = weight - 2 * error, weight + 2 * error
    assert end.sizes.index[0] == min(end.train["occupation"].dropna()) == "Adm-clerical"
    X, X_valid = (np.hstack([end.quadratic_features(Z[:, :3]), Z[:, 3:]]) for Z in (end.X_train, end.X_valid))
    models = [end.LogisticModel(l2).fit(X, end.y_train) for l2 in (1e-4, 0.01, 0.1)]
    weak, middle, strong = (end.log_loss(end.y_valid, one.predict_proba(X_valid)) for one in models)
    assert models[0].weights_[1] > 0 > models[0].weights_[4] and weak == pytest.approx(end.own_loss)
    run.says(
        f"from {len(end.resamples)} resamples",
        f"about {weight:.2f} with a standard error of {error:.2f}",
        f"from about {low:.1f} to {high:.1f}",
        f"from about {np.exp(low):.2f} to {np.exp(high):.1f}",
        f"the validation loss is {end.plain_loss:.3f}",
        f"it is {weak:.3f} for `l2 = 0.0001`, {middle:.3f} for `l2 = 0.01` and {strong:.3f} for `l2 = 0.1`",
        f"from these {len(end.valid)} rows",
    )


def test_the_steps_are_reached_by_the_models_that_the_lesson_names(run, end, hidden):
    scored, truth = hidden["SCORED"], hidden["TRUTH"]
    pd.testing.assert_frame_equal(hidden["TRAIN"], end.train)
    base = end.log_loss(truth, np.full(len(truth), end.y_train.mean()))
    plain = end.log_loss(truth, end.plain.predict_proba(end.encoder.transform(scored)))
    curved = end.log_loss(truth, end.predict_income(end.train, end.y_train, scored))
    assert curved + 0.01 < STEPS[2] < plain < STEPS[1] < STEPS[0] < base
    assert [base, plain, curved] == pytest.approx([end.base_loss, end.plain_loss, end.own_loss], abs=0.002)
    run.says(f"with {len(scored)} other people", *(f"| at most {step:.3f} |" for step in STEPS))


@pytest.mark.parametrize("name", ["the_square_of_age", "age_groups_as_text", "choosing_the_penalty_inside"])
def test_honest_solutions_earn_all_the_points_on_20_seeds(end, hidden, name):
    """The grader's rows are fixed. Here each seed also draws other training rows, and another inner split."""
    solution = catalogued("alternatives", "predict_income")[name]
    for seed in range(20):
        rows = np.random.default_rng(seed).permutation(len(end.adult))[:4000]
        predict = partial(solution, seed=seed) if name == "choosing_the_penalty_inside" else solution
        p = predict(end.adult.iloc[rows], end.income[rows], hidden["SCORED"])
        assert end.log_loss(hidden["TRUTH"], p) <= STEPS[2], seed


def test_the_feedback_of_the_open_task_gives_the_loss_and_no_hidden_row():
    answer = """def predict_income(train, y, other):
    train["one"] = 1
    encoder = Encoder().fit(train.drop(columns="one"))
    return LogisticModel(0.01).fit(encoder.transform(train), y).predict_proba(encoder.transform(other))"""
    with open_assignment(CHECKOUT, "pipeline").sandboxes(confined=True) as server:
        grader = make_plan(CHECKOUT, "pipeline", confined=True).assignment.grader(server)
        work = hand_in(notebook("pipeline", predict_income=answer), "pipeline.ipynb")
        (result,) = grader.grade(work, "predict_income").result.exercises
    assert (result.points, result.mistakes) == (3.4, ["no_curved_terms", "changed_argument"])
    failed = [check for check in result.checks if not check.passed]
    assert "log loss is 0.42" in str(failed[0].message) and [check.call for check in failed] == ["", ""]
