"""The model solution of `evaluation`, against reference values and against scikit-learn and SciPy."""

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
