"""Wrong answers that students write. One that behaves like an entry here is given that entry's hint."""

import numpy as np

from autograder.testing import mistake, traits

from .notebook import (
    fit_newton,
    hessian,
    irls_step,
    loss_and_gradient,
    odds_ratios,
    sigmoid,
    weighted_least_squares,
    working_response,
)


def slope(z):
    return sigmoid(z) * (1 - sigmoid(z))


def curvature(Xh, s, l2):
    return Xh.T * s @ Xh / len(Xh) + l2 * np.diag(np.arange(Xh.shape[1]) > 0)


@mistake(
    "hessian",
    hint="You add l2 to the whole diagonal. The intercept is not penalised, so add nothing to H[0, 0].",
    slip=True,
)
def curves_the_intercept(Xh, w, l2=0.0):
    return hessian(Xh, w) + l2 * np.eye(len(w))


@mistake("hessian", hint="You sum over the rows. The loss is a mean, so divide that sum by N.")
def summed_hessian(Xh, w, l2=0.0):
    return curvature(Xh, len(Xh) * slope(Xh @ w), l2)


@mistake(
    "hessian",
    hint="You divide the penalty by N as well. Take the mean first, and add l2 afterwards.",
    slip=True,
)
def penalty_inside_the_mean(Xh, w, l2=0.0):
    return hessian(Xh, w, l2 / len(Xh))


@mistake(
    "hessian",
    hint="l2 has no effect on your H. The penalty is part of the loss, so add its Hessian.",
    slip=True,
)
def flat_penalty(Xh, w, l2=0.0):
    return hessian(Xh, w)


@mistake("hessian", hint="You add 2 * l2. The penalty is l2 / 2 times a square, so the 2 cancels.", slip=True)
def doubled_penalty(Xh, w, l2=0.0):
    return hessian(Xh, w, 2 * l2)


@mistake(
    "hessian", hint="You add l2 / 2. Differentiating the square brings a 2 that cancels the half.", slip=True
)
def halved_penalty(Xh, w, l2=0.0):
    return hessian(Xh, w, l2 / 2)


@mistake(
    "hessian",
    hint="You add l2 to the whole block H[1:, 1:]. It belongs on that block's diagonal only.",
    slip=True,
)
def penalty_off_the_diagonal(Xh, w, l2=0.0):
    H = hessian(Xh, w)
    H[1:, 1:] += l2
    return H


@mistake("hessian", hint="You weight the rows by p. The sigmoid's slope is p * (1 - p).")
def weighted_by_probability(Xh, w, l2=0.0):
    return curvature(Xh, sigmoid(Xh @ w), l2)


@mistake("hessian", hint="Your rows are weighted by s squared. Scale only one of the two copies of Xh by s.")
def weighted_twice(Xh, w, l2=0.0):
    return curvature(Xh, slope(Xh @ w) ** 2, l2)


@mistake(
    "hessian",
    hint="All your row weights are equal, so H does not depend on w. Weight each row by its p * (1 - p).",
)
def unweighted_hessian(Xh, w, l2=0.0):
    return curvature(Xh, 1, l2)


@mistake("hessian", hint="You weight every row by 1/4, which is right only at w = 0. Use p * (1 - p).")
def upper_bound(Xh, w, l2=0.0):
    return curvature(Xh, 0.25, l2)


@mistake(
    "hessian", hint="Your logits leave out the intercept. It is not penalised, but it is part of Xh @ w."
)
def logits_without_intercept(Xh, w, l2=0.0):
    return hessian(Xh, np.append(0, w[1:]), l2)


@mistake(
    "hessian", hint="You set H[0, 0] to 0. Only the penalty adds nothing there. The cross-entropy still does."
)
def corner_zeroed(Xh, w, l2=0.0):
    H = hessian(Xh, w, l2)
    H[0, 0] = 0
    return H


@mistake(
    "hessian",
    hint="When w holds ints, your l2 is truncated to a whole number, as in np.full_like(w, l2). Use floats.",
    slip=True,
)
def penalty_holds_ints(Xh, w, l2=0.0):
    return hessian(Xh, w, w.dtype.type(l2))


@mistake(
    "hessian",
    hint="Your H is close, but not exact, as when p or s is clipped or a small constant is added to the "
    "diagonal. Use the exact formula.",
    slip=True,
)
def padded_hessian(Xh, w, l2=0.0):
    return hessian(Xh, w, l2) + 1e-8 * np.eye(len(w))


def flaws(found, wanted, tolerance, explained, name):
    """`name` where that explains the error, whatever constant was chosen; otherwise the values themselves."""
    if np.shape(found) == np.shape(wanted):
        if np.all(np.abs(found - wanted) <= tolerance):
            return []
        if np.all(explained):
            return [name]
    return [" ".join(f"{value:.3g}" for value in [*np.ravel(found)[:16], *np.ravel(wanted)[:16]])]


@traits("hessian")
def hessian_flaws(H, Xh, w, l2=0.0):
    wanted, scale = hessian(Xh, w, l2), 1 + np.abs(Xh).max() ** 2
    return flaws(H, wanted, 1e-11 * scale, np.abs(H - wanted) <= 1e-5 * scale, "slightly off")


@mistake(
    "hessian",
    hint="You run out of memory on many rows, as an N × N matrix such as np.diag(s) does. Scale the rows of "
    "Xh by broadcasting instead.",
    slip=True,
)
def square_matrix(Xh, w, l2=0.0):
    # Mistakes also run in the grader, which has no memory limit, so this one must not ask for too much.
    if len(Xh) > 20_000:
        raise MemoryError
    np.diag(slope(Xh @ w))
    return hessian(Xh, w, l2)


@mistake(
    "hessian",
    hint="All your rows share one weight, as from the dot product of p and 1 - p. Each has its own p (1 - "
    "p).",
)
def one_weight_for_all_rows(Xh, w, l2=0.0):
    return curvature(Xh, slope(Xh @ w).mean(), l2)


@mistake("hessian", hint="Your data term is negative, as for the log-likelihood. The loss curves upwards.")
def data_term_negated(Xh, w, l2=0.0):
    return hessian(Xh, w, l2) - 2 * curvature(Xh, slope(Xh @ w), 0)


@mistake(
    "hessian",
    hint="Your rows are weighted by the root of p (1 - p). A root is right only if both factors get it.",
)
def weighted_by_the_root(Xh, w, l2=0.0):
    return curvature(Xh, np.sqrt(slope(Xh @ w)), l2)


@mistake("hessian", hint="Your row weights are z (1 - z). Turn the logits into probabilities first.")
def slope_of_the_logit(Xh, w, l2=0.0):
    return curvature(Xh, (Xh @ w) * (1 - Xh @ w), l2)


@mistake("hessian", hint="You add l2 to every entry. It belongs on the diagonal, and not at the intercept.")
def penalty_on_every_entry(Xh, w, l2=0.0):
    return hessian(Xh, w) + l2


@mistake(
    "hessian", hint="You store l2 in an array of ints, which drops its fraction. Use an array of floats."
)
def penalty_matrix_holds_ints(Xh, w, l2=0.0):
    return hessian(Xh, w, int(l2))


def parts(Xh, w):
    return Xh @ w, sigmoid(Xh @ w), slope(Xh @ w)


@mistake("working_response", hint="Your r moves away from the label. The residual is y - p, not p - y.")
def residual_reversed(Xh, y, w):
    z, p, s = parts(Xh, w)
    return z + (p - y) / s, s


@mistake("working_response", hint="Your r is only the correction (y - p) / s. Add it to the logit.")
def correction_alone(Xh, y, w):
    _, p, s = parts(Xh, w)
    return (y - p) / s, s


@mistake("working_response", hint="You add y - p to the logit as it is. Divide it by the slope s first.")
def residual_undivided(Xh, y, w):
    z, p, s = parts(Xh, w)
    return z + y - p, s


@mistake("working_response", hint="You multiply y - p by s. Divide it by s.")
def residual_multiplied(Xh, y, w):
    z, p, s = parts(Xh, w)
    return z + (y - p) * s, s


@mistake("working_response", hint="Your r starts from the probability. It is a logit, so start from Xh @ w.")
def starts_from_probability(Xh, y, w):
    _, p, s = parts(Xh, w)
    return p + (y - p) / s, s


@mistake("working_response", hint="Your row weights are the square roots of p * (1 - p). Return s itself.")
def root_weights(Xh, y, w):
    r, s = working_response(Xh, y, w)
    return r, np.sqrt(s)


@mistake(
    "working_response",
    hint="Your result is wrong only where s is tiny, as when p, s or r is clipped or a small constant is "
    "added. For logits within ±15, s is never 0. Use the exact formula.",
    slip=True,
)
def floored_weights(Xh, y, w):
    z, p, s = parts(Xh, w)
    s = np.maximum(s, 1e-6)
    return z + (y - p) / s, s


@traits("working_response")
def response_flaws(result, Xh, y, w):
    found, wanted = np.asarray(result), np.array(working_response(Xh, y, w))
    gap, size = np.abs(found - wanted), np.abs(wanted) + np.array([[1], [0]])
    explained = (gap <= 1e-3 * size) | (wanted[1] < 1e-3) & (found * wanted > 0)
    return flaws(found, wanted, 1e-6 * size, explained, "off where s is tiny")


@mistake("working_response", hint="`/ p * (1 - p)` divides by p alone. Put parentheses around the divisor.")
def divisor_without_brackets(Xh, y, w):
    z, p, s = parts(Xh, w)
    return z + (y - p) / p * (1 - p), s


@mistake("working_response", hint="You divide the logit by s too. Only y - p is divided.")
def logit_divided(Xh, y, w):
    z, p, s = parts(Xh, w)
    return (z + y - p) / s, s


@mistake("working_response", hint="You divide s by N. Return p * (1 - p) itself.")
def averaged_weights(Xh, y, w):
    r, s = working_response(Xh, y, w)
    return r, s / len(y)


@mistake("working_response", hint="Your row weights are the probabilities p. They are p (1 - p).")
def probabilities_for_weights(Xh, y, w):
    z, p, _ = parts(Xh, w)
    return z + (y - p) / p, p


@mistake("working_response", hint="Your row weights are 1 / (p (1 - p)). Return p (1 - p) itself.")
def inverted_row_weights(Xh, y, w):
    r, s = working_response(Xh, y, w)
    return r, 1 / s


@mistake(
    "weighted_least_squares",
    hint="Your row weights are s squared. A factor on a row is squared together with its residual, so scale "
    "the rows by the square root of s.",
)
def squared_weights(Xh, r, s):
    return weighted_least_squares(Xh, r, s**2)


@mistake("weighted_least_squares", hint="This is the ordinary fit: s has no effect. Weight each row by it.")
def ordinary_fit(Xh, r, s):
    return np.linalg.lstsq(Xh, r)[0]


@mistake("weighted_least_squares", hint="You weight by sqrt(s). The normal equations take s itself.")
def rooted_weights(Xh, r, s):
    return weighted_least_squares(Xh, r, np.sqrt(s))


@mistake(
    "weighted_least_squares",
    hint="Your row weights are 1 / s. A row with a larger s must have more effect on the fit.",
)
def inverted_weights(Xh, r, s):
    return weighted_least_squares(Xh, r, 1 / s)


@mistake("weighted_least_squares", hint="You scale the rows of Xh by sqrt(s), but not r. Scale both.")
def target_unscaled(Xh, r, s):
    return weighted_least_squares(Xh, r / np.sqrt(s), s)


@mistake("weighted_least_squares", hint="s is missing from the right-hand side of your normal equations.")
def right_side_unweighted(Xh, r, s):
    return weighted_least_squares(Xh, r / s, s)


@mistake("weighted_least_squares", hint="s is missing from the matrix of your normal equations.")
def left_side_unweighted(Xh, r, s):
    return np.linalg.lstsq(Xh, s * r)[0]


@mistake(
    "weighted_least_squares",
    hint="Your fit is wrong only when some row weights are tiny, as when s is clipped or a small constant is "
    "added to it or to the diagonal. Neither is needed.",
    slip=True,
)
def hidden_ridge(Xh, r, s):
    return np.linalg.solve(Xh.T * s @ Xh + 1e-8 * np.eye(Xh.shape[1]), Xh.T @ (s * r))


@traits("weighted_least_squares")
def fit_flaws(w, Xh, r, s):
    wanted = weighted_least_squares(Xh, r, s)
    return flaws(w, wanted, 1e-2 * np.abs(wanted).max(), s.min() < 1e-5, "off where s is tiny")


@mistake(
    "weighted_least_squares",
    hint="When Xh holds ints, your scaled rows are truncated to whole numbers, as in a copy of Xh. Use "
    "floats.",
    slip=True,
)
def scaled_rows_hold_ints(Xh, r, s):
    return np.linalg.lstsq((Xh * np.sqrt(s)[:, None]).astype(Xh.dtype), r * np.sqrt(s))[0]


@mistake("irls_step", hint="You add the fit to w. The fit to the working response is already the next w.")
def adds_the_fit(Xh, y, w):
    return w + irls_step(Xh, y, w)


@mistake("irls_step", hint="You return the change in the weights. Return the new weights themselves.")
def returns_the_change(Xh, y, w):
    return irls_step(Xh, y, w) - w


@mistake(
    "irls_step", hint="You step to w + d, which increases the loss. Check the sign of the step and of y - p."
)
def steps_uphill(Xh, y, w):
    return 2 * w - irls_step(Xh, y, w)


@mistake("irls_step", hint="You fit the labels. The target is the working response r.")
def fits_the_labels(Xh, y, w):
    return weighted_least_squares(Xh, y, slope(Xh @ w))


@mistake("irls_step", hint="You fit r with equal row weights. Weight each row by its s.")
def fits_without_weights(Xh, y, w):
    return np.linalg.lstsq(Xh, working_response(Xh, y, w)[0])[0]


@mistake("irls_step", hint="Your fit weights the rows by s squared. Scale rows by sqrt(s), not by s.")
def fits_with_squared_weights(Xh, y, w):
    r, s = working_response(Xh, y, w)
    return weighted_least_squares(Xh, r, s**2)


@mistake("irls_step", hint="Your fit weights the rows by sqrt(s). weighted_least_squares takes s itself.")
def fits_with_rooted_weights(Xh, y, w):
    r, s = working_response(Xh, y, w)
    return weighted_least_squares(Xh, r, np.sqrt(s))


@mistake("irls_step", hint="Your step is N times too long. Make g and H both means, or both sums.")
def summed_gradient(Xh, y, w):
    return w + len(y) * (irls_step(Xh, y, w) - w)


@mistake("irls_step", hint="Your step is N times too short. Make g and H both means, or both sums.")
def summed_curvature(Xh, y, w):
    return w + (irls_step(Xh, y, w) - w) / len(y)


@mistake("irls_step", hint="You take only half of the Newton step. This one is not damped.")
def half_step(Xh, y, w):
    return (w + irls_step(Xh, y, w)) / 2


DAMPED_TOO_SOON = "You shorten a step that raises the loss. Take it in full: damping comes later."


@mistake("irls_step", hint=DAMPED_TOO_SOON, slip=True)
def damped_step(Xh, y, w):
    return fit_newton(Xh, y, max_iter=1, tol=0, w0=w)[0]


@mistake("irls_step", hint=DAMPED_TOO_SOON, slip=True)
def step_halved_once(Xh, y, w):
    new = irls_step(Xh, y, w)
    return (w + new) / 2 if loss_and_gradient(Xh, y, new)[0] > loss_and_gradient(Xh, y, w)[0] else new


@mistake("irls_step", hint="You keep the old weights when the loss rises. Take the step anyway.", slip=True)
def step_refused(Xh, y, w):
    new = irls_step(Xh, y, w)
    return w.copy() if loss_and_gradient(Xh, y, new)[0] > loss_and_gradient(Xh, y, w)[0] else new


def floored_step(Xh, y, w, floor):
    z, p, s = parts(Xh, w)
    s = np.maximum(s, floor)
    return weighted_least_squares(Xh, z + (y - p) / s, s)


FLOORED = (
    "Your step is wrong at large logits, as when s has a lower limit. Use s as it is, even when it is tiny."
)


@mistake("irls_step", hint=FLOORED, slip=True)
def slopes_barely_floored(Xh, y, w):
    return floored_step(Xh, y, w, 1e-6)


@mistake("irls_step", hint=FLOORED, slip=True)
def slopes_floored(Xh, y, w):
    return floored_step(Xh, y, w, 1e-5)


@mistake("irls_step", hint="You use only the diagonal of the Hessian. Solve with the whole matrix.")
def diagonal_curvature(Xh, y, w):
    return w - loss_and_gradient(Xh, y, w)[1] / np.diag(hessian(Xh, w))


@mistake("irls_step", hint="You step along the gradient. The Newton direction solves H d = g.")
def gradient_step(Xh, y, w):
    return w - loss_and_gradient(Xh, y, w)[1]


@mistake("irls_step", hint="You multiply the gradient by the Hessian. Solve H d = g instead.")
def multiplies_by_the_hessian(Xh, y, w):
    return w - hessian(Xh, w) @ loss_and_gradient(Xh, y, w)[1]


def newton(Xh, y, l2, max_iter, tol, w0, **changes):
    """Damped Newton, with the parts named in `changes` replaced."""
    part = {
        "f": lambda w: loss_and_gradient(Xh, y, w, l2)[0],
        "g": lambda w: loss_and_gradient(Xh, y, w, l2)[1],
        "H": lambda w: hessian(Xh, w, l2),
        "ceiling": lambda f, eta, g, d: f - 1e-4 * eta * (g @ d) + 1e-14 * f,
        "first_eta": lambda last: 1.0,
        "halvings": 60,
        "done": lambda g, losses: np.linalg.norm(g) <= tol,
    } | changes
    f = part.get("searched", part["f"])
    w, eta = np.zeros(Xh.shape[1]) if w0 is None else w0, 1.0
    losses = [part["f"](w)]
    while not (done := part["done"](g := part["g"](w), losses)) and len(losses) <= max_iter:
        d, eta, now = np.linalg.solve(part["H"](w), g), part["first_eta"](eta), f(w)
        for _ in range(part["halvings"]):
            if part.get("tried", f)(w - eta * d) <= part["ceiling"](now, eta, g, d):
                break
            eta /= 2
        w = w - eta * d
        losses.append(part["f"](w))
    return w, losses, bool(done)


@mistake(
    "fit_newton",
    hint="You always take the full Newton step, even when the loss rises. Halve it until the loss falls "
    "enough.",
)
def undamped(Xh, y, l2=0.0, max_iter=100, tol=1e-8, w0=None):
    return newton(Xh, y, l2, max_iter, tol, w0, halvings=0)


@mistake(
    "fit_newton", hint="You halve a step at most once. Keep halving until the condition holds.", slip=True
)
def halves_once(Xh, y, l2=0.0, max_iter=100, tol=1e-8, w0=None):
    return newton(Xh, y, l2, max_iter, tol, w0, halvings=1)


@mistake(
    "fit_newton",
    hint="Your damping factor η stays small after a damped step. Start it from 1 at every step.",
    slip=True,
)
def eta_not_reset(Xh, y, l2=0.0, max_iter=100, tol=1e-8, w0=None):
    return newton(Xh, y, l2, max_iter, tol, w0, first_eta=lambda last: last)


@mistake(
    "fit_newton",
    hint="You accept a step that lowers the loss too little. It must fall by 1e-4 * η * (g @ d): check that "
    "term, its sign, and that it uses g @ d.",
    slip=True,
)
def any_fall_will_do(Xh, y, l2=0.0, max_iter=100, tol=1e-8, w0=None):
    return newton(Xh, y, l2, max_iter, tol, w0, ceiling=lambda f, eta, g, d: f + 1e-14 * f)


@mistake(
    "fit_newton",
    hint="You only compare the new loss with the old one. The condition has two more terms: the required "
    "fall, 1e-4 * η * (g @ d), and the allowance for rounding, 1e-14 * f(w).",
    slip=True,
)
def compares_the_losses(Xh, y, l2=0.0, max_iter=100, tol=1e-8, w0=None):
    return newton(Xh, y, l2, max_iter, tol, w0, ceiling=lambda f, eta, g, d: f)


@mistake(
    "fit_newton",
    hint="Next to the optimum, rounding makes you refuse a good step. Add the term 1e-14 * f(w) to the "
    "right-hand side of the condition.",
    slip=True,
)
def no_room_for_rounding(Xh, y, l2=0.0, max_iter=100, tol=1e-8, w0=None):
    return newton(Xh, y, l2, max_iter, tol, w0, ceiling=lambda f, eta, g, d: f - 1e-4 * eta * (g @ d))


@mistake(
    "fit_newton",
    hint="Your Hessian leaves out the penalty, though your gradient has it. Pass l2 to both.",
    slip=True,
)
def hessian_without_penalty(Xh, y, l2=0.0, max_iter=100, tol=1e-8, w0=None):
    return newton(Xh, y, l2, max_iter, tol, w0, H=lambda w: hessian(Xh, w))


@mistake(
    "fit_newton",
    hint="Your fit penalises the intercept too. w[0] is not penalised in f, in g or in H.",
    slip=True,
)
def shrinks_the_intercept(Xh, y, l2=0.0, max_iter=100, tol=1e-8, w0=None):
    penalised = {
        "f": lambda w: loss_and_gradient(Xh, y, w)[0] + l2 / 2 * (w @ w),
        "g": lambda w: loss_and_gradient(Xh, y, w)[1] + l2 * w,
        "H": lambda w: hessian(Xh, w) + l2 * np.eye(len(w)),
    }
    return newton(Xh, y, l2, max_iter, tol, w0, **penalised)


@mistake("fit_newton", hint="Your halving compares losses without the penalty. Pass l2 there too.", slip=True)
def searches_without_penalty(Xh, y, l2=0.0, max_iter=100, tol=1e-8, w0=None):
    return newton(Xh, y, l2, max_iter, tol, w0, searched=lambda w: loss_and_gradient(Xh, y, w)[0])


@mistake(
    "fit_newton",
    hint="The loss at your trial point leaves out the penalty, though f(w) has it. Pass l2 there too.",
    slip=True,
)
def tries_without_penalty(Xh, y, l2=0.0, max_iter=100, tol=1e-8, w0=None):
    return newton(Xh, y, l2, max_iter, tol, w0, tried=lambda w: loss_and_gradient(Xh, y, w)[0])


@mistake(
    "fit_newton",
    hint="The fall that you demand uses g @ g, as in gradient descent. Along -d it is g @ d.",
    slip=True,
)
def demands_the_gradients_fall(Xh, y, l2=0.0, max_iter=100, tol=1e-8, w0=None):
    return newton(
        Xh, y, l2, max_iter, tol, w0, ceiling=lambda f, eta, g, d: f - 1e-4 * eta * (g @ g) + 1e-14 * f
    )


@mistake(
    "fit_newton",
    hint="You stop halving while the condition still fails. A far start needs 25 halvings or more.",
    slip=True,
)
def gives_up_halving(Xh, y, l2=0.0, max_iter=100, tol=1e-8, w0=None):
    return newton(Xh, y, l2, max_iter, tol, w0, halvings=20)


@mistake("fit_newton", hint="You keep the Hessian of the start. It depends on w: compute it at every step.")
def stale_hessian(Xh, y, l2=0.0, max_iter=100, tol=1e-8, w0=None):
    H = hessian(Xh, np.zeros(Xh.shape[1]) if w0 is None else w0, l2)
    return newton(Xh, y, l2, max_iter, tol, w0, H=lambda w: H)


@mistake(
    "fit_newton",
    hint="You stop when the loss barely changes. Compare the gradient's norm with tol.",
    slip=True,
)
def stops_on_the_loss(Xh, y, l2=0.0, max_iter=100, tol=1e-8, w0=None):
    def done(g, losses):
        return len(losses) > 1 and abs(losses[-1] - losses[-2]) <= tol

    return newton(Xh, y, l2, max_iter, tol, w0, done=done)


@mistake("fit_newton", hint="You compare the gradient's largest entry with tol. Use its 2-norm.", slip=True)
def stops_on_the_largest_entry(Xh, y, l2=0.0, max_iter=100, tol=1e-8, w0=None):
    return newton(Xh, y, l2, max_iter, tol, w0, done=lambda g, losses: np.abs(g).max() <= tol)


@mistake(
    "fit_newton",
    hint="You take a step before looking at the gradient. The start may already meet tol.",
    slip=True,
)
def always_steps_once(Xh, y, l2=0.0, max_iter=100, tol=1e-8, w0=None):
    def done(g, losses):
        return len(losses) > 1 and np.linalg.norm(g) <= tol

    return newton(Xh, y, l2, max_iter, tol, w0, done=done)


@mistake(
    "fit_newton",
    hint="You replace a tol of 0 by a positive one, as `tol or 1e-8` does. Use it as it is.",
    slip=True,
)
def zero_tol_replaced(Xh, y, l2=0.0, max_iter=100, tol=1e-8, w0=None):
    return fit_newton(Xh, y, l2, max_iter, tol or 1e-8, w0)


@mistake("fit_newton", hint="You go on when the gradient's norm equals tol. Compare with <=.", slip=True)
def strict_tolerance(Xh, y, l2=0.0, max_iter=100, tol=1e-8, w0=None):
    return newton(Xh, y, l2, max_iter, tol, w0, done=lambda g, losses: np.linalg.norm(g) < tol)


@mistake(
    "fit_newton",
    hint="You report False whenever max_iter runs out. The last w may meet tol: check it too.",
    slip=True,
)
def last_step_unchecked(Xh, y, l2=0.0, max_iter=100, tol=1e-8, w0=None):
    w, losses, converged = fit_newton(Xh, y, l2, max_iter, tol, w0)
    return w, losses, converged and len(losses) <= max_iter


@mistake(
    "fit_newton",
    hint="You report True even when the steps end before tol is met. That case is False.",
    slip=True,
)
def always_converged(Xh, y, l2=0.0, max_iter=100, tol=1e-8, w0=None):
    return *fit_newton(Xh, y, l2, max_iter, tol, w0)[:2], True


@mistake("fit_newton", hint="losses must begin with the loss at the start, before any step.", slip=True)
def omits_the_first_loss(Xh, y, l2=0.0, max_iter=100, tol=1e-8, w0=None):
    w, losses, converged = fit_newton(Xh, y, l2, max_iter, tol, w0)
    return w, losses[1:], converged


@mistake("fit_newton", hint="You take one step more than max_iter allows.", slip=True)
def one_step_too_many(Xh, y, l2=0.0, max_iter=100, tol=1e-8, w0=None):
    return fit_newton(Xh, y, l2, max_iter + 1, tol, w0)


@mistake("fit_newton", hint="You compare the square of the gradient's norm with tol. Take its root first.")
def stops_on_the_square(Xh, y, l2=0.0, max_iter=100, tol=1e-08, w0=None):
    return fit_newton(Xh, y, l2, max_iter, tol**0.5, w0)


@mistake("fit_newton", hint="You take one step fewer than max_iter allows.")
def one_step_too_few(Xh, y, l2=0.0, max_iter=100, tol=1e-08, w0=None):
    return fit_newton(Xh, y, l2, max_iter - 1, tol, w0)


@mistake(
    "odds_ratios", hint="You include the intercept, which belongs to no feature. Leave w[0] out.", slip=True
)
def includes_the_intercept(w, delta=1.0):
    return odds_ratios(np.append(0, w), delta)


@mistake("odds_ratios", hint="You multiply the factor by delta. delta belongs in the exponent.", slip=True)
def delta_outside(w, delta=1.0):
    return delta * odds_ratios(w)


@mistake(
    "odds_ratios", hint="You return the change in the logit. Exponentiate it to get a factor on the odds."
)
def log_odds(w, delta=1.0):
    return delta * w[1:]


@mistake("odds_ratios", hint="You return the relative change in the odds. Return the factor: subtract no 1.")
def relative_change(w, delta=1.0):
    return odds_ratios(w, delta) - 1


@mistake("odds_ratios", hint="You drop the last weight. The intercept is the first one.")
def drops_the_last(w, delta=1.0):
    return odds_ratios(np.roll(w, 1), delta)


@mistake("odds_ratios", hint="Your factors are inverted. Divide the new odds by the old odds.")
def reciprocal(w, delta=1.0):
    return odds_ratios(w, -delta)


@mistake(
    "odds_ratios",
    hint="You drop the sign of delta. A negative delta gives the reciprocal of the factor.",
    slip=True,
)
def sign_of_delta_lost(w, delta=1.0):
    return np.exp(abs(delta) * w[1:])


@mistake(
    "odds_ratios",
    hint="You treat a delta of 0 as 1, as `delta or 1` does. No change is a factor of 1.",
    slip=True,
)
def zero_delta_replaced(w, delta=1.0):
    return np.exp((delta or 1) * w[1:])


@mistake("odds_ratios", hint="You truncate delta to a whole number. It may be a fraction.", slip=True)
def whole_delta(w, delta=1.0):
    return np.exp(int(delta) * w[1:])


@mistake(
    "odds_ratios",
    hint="You apply the sigmoid, which gives a probability. A factor on the odds is an exponential.",
)
def probabilities_for_factors(w, delta=1.0):
    return sigmoid(delta * w[1:])


@mistake(
    "separates",
    hint="You accept rows on the boundary. A logit of 0 is on neither side: compare strictly.",
    slip=True,
)
def boundary_allowed(Xh, y, w):
    return np.all((2 * y - 1) * (Xh @ w) >= 0)


@mistake(
    "separates", hint="You accept a logit of 0 on a row labelled 1. It must be strictly positive.", slip=True
)
def boundary_is_one(Xh, y, w):
    return np.all((Xh @ w >= 0) == y)


@mistake(
    "separates", hint="You accept a logit of 0 on a row labelled 0. It must be strictly negative.", slip=True
)
def boundary_is_zero(Xh, y, w):
    return np.all((Xh @ w > 0) == y)


@mistake("separates", hint="Any row labelled 0 makes you answer False, as y * z is 0 there. Use signs ±1.")
def labels_as_signs(Xh, y, w):
    return np.all(y * (Xh @ w) > 0)


@mistake("separates", hint="You answer True when one row is on the side of its label. Every row must be.")
def any_row(Xh, y, w):
    return np.any((2 * y - 1) * (Xh @ w) > 0)


@mistake("separates", hint="You look only at the rows labelled 1. Those labelled 0 need negative logits too.")
def positives_only(Xh, y, w):
    return np.all((Xh @ w)[y == 1] > 0)


@mistake(
    "separates", hint="You accept a w that puts every row on the wrong side. Label 1 needs positive logits."
)
def either_way_round(Xh, y, w):
    margins = (2 * y - 1) * (Xh @ w)
    return np.all(margins > 0) or np.all(margins < 0)


@mistake(
    "separates",
    hint="You only check that the logits of the two classes do not overlap. The threshold between them must "
    "be 0.",
)
def any_threshold(Xh, y, w):
    z = Xh @ w * 1.0
    return z[y == 0].max(initial=-np.inf) < z[y == 1].min(initial=np.inf)


@mistake(
    "separates",
    hint="You answer False whenever the labels are all the same. Such rows can all be on their side.",
    slip=True,
)
def needs_both_classes(Xh, y, w):
    return y.min() < y.max() and np.all((2 * y - 1) * (Xh @ w) > 0)


EMPTY_CLASS = (
    "When the labels are all the same, one class is empty and has no min or max. np.all works on an "
    "empty array."
)


@mistake("separates", hint=EMPTY_CLASS, slip=True)
def extreme_of_an_empty_class(Xh, y, w):
    z = Xh @ w
    return z[y == 0].max() < 0 < z[y == 1].min()


@mistake("separates", hint=EMPTY_CLASS, slip=True)
def extreme_of_an_empty_class_ones_first(Xh, y, w):
    z = Xh @ w
    return z[y == 1].min() > 0 > z[y == 0].max()


@mistake(
    "separates",
    hint="You treat tiny logits as 0, through a tolerance or a sigmoid that rounds to 0.5. Compare the "
    "logits themselves with 0.",
    slip=True,
)
def tiny_logits_lost(Xh, y, w):
    return np.all((2 * y - 1) * (Xh @ w) > 1e-12)


@mistake(
    "separates",
    hint="Your sigmoid rounds to 0.5 for tiny logits. Compare the logits themselves with 0.",
    slip=True,
)
def probabilities_round_to_half(Xh, y, w):
    return np.all((2 * y - 1) * (sigmoid(Xh @ w) - 0.5) > 0)


BY_PREDICTION = (
    "You compare predictions with labels, so a probability of 0.5 counts for one class, and tiny logits "
    "round to it. Compare the logits themselves with 0, strictly on both sides."
)


@mistake("separates", hint=BY_PREDICTION, slip=True)
def half_predicts_zero(Xh, y, w):
    return np.all((sigmoid(Xh @ w) > 0.5) == y)


@mistake("separates", hint=BY_PREDICTION, slip=True)
def half_predicts_one(Xh, y, w):
    return np.all((sigmoid(Xh @ w) >= 0.5) == y)


@mistake(
    "separates",
    hint="Only the first row decides your result. Return True after the loop, once every row has passed.",
)
def first_row_decides(Xh, y, w):
    return (2 * y[0] - 1) * (Xh[0] @ w) > 0


@mistake("separates", hint="Only the last row decides your result. One row on the wrong side makes it False.")
def last_row_decides(Xh, y, w):
    return (2 * y[-1] - 1) * (Xh[-1] @ w) > 0
