"""The model solution of `perceptron` on the shipped data, against known values and the lesson's prose."""

import numpy as np
import pytest


def test_four_features_need_five_updates_and_every_bound_is_far_above(run):
    n = run.at("**Question 1")
    assert (n.updates, len(n.y)) == (5, 100)
    assert n.w == pytest.approx([1, 1.3, 4.1, -5.2, -2.2])
    assert n.update_bound(n.Xh, n.y, n.u) > 30 * n.updates


def test_the_order_of_the_rows_changes_the_result(run):
    n = run.at("**Figure 3.")
    Xh = n.add_intercept(n.X)
    (w, forward, _), (v, backward, _) = n.perceptron(Xh, n.y), n.perceptron(Xh[::-1], n.y[::-1])
    run.says(f"makes {forward} updates in the order of the file and {backward} in the reverse order")
    assert n.error_rate(Xh, n.y, w) == n.error_rate(Xh, n.y, v) == 0
    assert not np.allclose(w / w[0], v / v[0], atol=0.01)


def test_every_frame_of_the_animation_shows_the_boundary(run):
    n, sides = run.at("**Figure 2."), []

    def predict(grid, w):
        sides.append(set(n.predict(grid, w)))
        return n.predict(grid, w)

    path = n.figures.follow(n.margin_update, n.add_intercept(n.X), n.y, most=20)
    n.figures.animate(n.X, n.y, path, predict, n.names)
    assert sides == [{-1, 1}] * 4


def test_pocket_classifies_almost_all_flowers(run):
    n = run.at("**Figure 4.")
    assert n.errors[-1] <= 0.03 < 0.4 < max(n.current[-100:])
