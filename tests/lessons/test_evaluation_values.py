"""The model solution of `evaluation`, against reference values and against scikit-learn and SciPy."""

import re
import runpy
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.preprocessing import StandardScaler
from support import ROOT, model

FOLDER = ROOT / "source/evaluation"


@pytest.fixture(scope="module")
def lesson():
    return SimpleNamespace(**model("evaluation"))


@pytest.fixture(scope="module")
def adult(lesson):
    """Age and hours, the labels, and the probabilities fitted on all rows."""
    table = np.loadtxt(FOLDER / "data/adult.csv", delimiter=",", skiprows=1, usecols=(0, 1, 6))
    X, y = table[:, :2], table[:, 2]
    return X, y, lesson.predict_probability(X, lesson.fit_logistic(X, y))


def test_the_model_loses_to_always_answering_zero(lesson, adult):
    X, y, p = adult
    assert (len(y), y.sum()) == (32_561, 7_841)
    assert lesson.fit_logistic(X, y) == pytest.approx([-4.913397, 0.043146, 0.047836], abs=5e-7)
    for scores, accuracy in ((p, 0.7540), (0 * p, 0.7592)):
        tp, _, _, tn = lesson.confusion(y, scores)
        assert (tp + tn) / len(y) == pytest.approx(accuracy, abs=5e-5)


def test_split_and_scaling(lesson, adult):
    X, y, _ = adult
    train, test = lesson.stratified_split(y, 0.2)
    assert (len(train), len(test), y[test].sum()) == (26_049, 6_512, 1_568)
    scaler = StandardScaler().fit(X[train])
    for Z, rows in zip(lesson.standardize(X[train], X[test]), (train, test), strict=True):
        np.testing.assert_allclose(Z, scaler.transform(X[rows]), atol=1e-10)


@pytest.mark.parametrize("threshold", [0.25, 0.5])
def test_counts_and_ratios_agree_with_scikit_learn(lesson, adult, threshold):
    _, y, p = adult
    tn, fp, fn, tp = metrics.confusion_matrix(y, p >= threshold).ravel()
    assert lesson.confusion(y, p, threshold) == (tp, fp, fn, tn)
    assert lesson.precision_recall(y, p, threshold) == pytest.approx(
        (metrics.precision_score(y, p >= threshold), metrics.recall_score(y, p >= threshold))
    )


def test_curves_agree_with_scikit_learn(lesson, adult):
    _, y, p = adult
    assert lesson.roc_auc(y, p) == pytest.approx(metrics.roc_auc_score(y, p), abs=1e-12)
    precision, _, thresholds = metrics.precision_recall_curve(y, p)
    assert lesson.threshold_for_precision(y, p, 0.4) == thresholds[precision[:-1] >= 0.4].min()
    mean_p, mean_y, _ = lesson.calibration_bins(y, p)
    np.testing.assert_allclose([mean_y, mean_p], calibration_curve(y, p, n_bins=10))


def test_the_subgroup_figure_draws_wilson_intervals():
    interval = runpy.run_path(str(FOLDER / "figures.py"))["wilson_interval"]
    for hits, rows in ((0, 5), (3, 7), (90, 236)):
        reference = binomtest(hits, rows).proportion_ci(method="wilson")
        assert interval(hits, rows) == pytest.approx(tuple(reference), abs=1e-4)


def test_prose_on_the_opening_question(run):
    n = run.at("**Figure 2.")
    tp, fp, fn, tn = n.confusion(n.y, n.p_first)
    run.says(
        f"with an accuracy of {(tp + tn) / len(n.y):.2%}",
        f"has an accuracy of {1 - n.y.mean():.2%}",
        f"only {tp / (tp + fp):.0%} of those",
        f"It has {fp - tp} more false positives",
        f"${fp - tp} / {len(n.y)}$ is the difference of {100 * (fp - tp) / len(n.y):.2f} percentage",
    )
    assert (tp + fp) / len(n.y) == pytest.approx(1 / 20, abs=0.005)
    assert tp / (tp + fn) == pytest.approx(1 / 10, abs=0.01)


def test_the_test_rows_are_apart_and_unused_until_the_last_section(run):
    n = run.at("## 6. The test set")
    working, reserved = n.figures.set_aside(np.arange(32_561), 0.2)
    assert sorted([*working, *reserved]) == list(range(32_561))
    sizes = np.array([len(n.train), len(n.valid), len(n.reserved)])
    run.says("splits the data {:.0f} : {:.0f} : {:.0f}".format(*100 * sizes / sizes.sum()))
    before = (FOLDER / "private/notebook.py").read_text().partition("## 6. The test set")[0]
    assert re.findall(r"\S*\breserved\b\S*", before) == ["reserved", "{len(reserved)}"]


@pytest.mark.parametrize("seed", range(4))
def test_the_model_answers_hold_for_other_splits(run, seed):
    n = run.at("**Figure 7.")
    train, valid = n.stratified_split(n.y, 0.25, seed)

    def predict(name, people):
        X, other = (n.figures.columns(table, *n.FEATURES[name]) for table in (n.adult[train], people))
        return n.predict_probability(other, n.fit_logistic(X, n.y[train]))

    run.says("its AUC is about 0.73", "about 35% for women and about 13% for men", "cost by about 30%")
    assert n.roc_auc(n.y[valid], predict("small", n.adult[valid])) == pytest.approx(0.73, abs=0.015)
    small, large = predict("small", n.reserved), predict("large", n.reserved)
    for sex, rate in (("Female", 0.35), ("Male", 0.13)):
        rows = n.reserved["sex"] == sex
        assert 1 - n.precision_recall(n.y_test[rows], large[rows], 0.25)[1] == pytest.approx(rate, abs=0.015)
    constant, *costs = (n.cost_per_person(n.y_test, p, 0.25) for p in (0 * small, small, large))
    assert 1 - costs[0] / constant == pytest.approx(0.3, abs=0.02)
    assert costs[1] < constant / 2


def test_prose_on_the_groups(run):
    n = run.at("**Figure 7.")
    women, men = (n.y_test[n.reserved["sex"] == sex].mean() for sex in ("Female", "Male"))
    run.says(f"about {women:.0%} of the women have a high income, against {men:.0%} of the men")
    positives = np.unique(n.reserved["race"][n.y_test == 1], return_counts=True)[1]
    assert np.sort(positives)[1] <= 10
