"""Wrong answers that students write. One that behaves like an entry here is given that entry's hint."""

import math

import numpy as np

from autograder.testing import compared_by, mistake, traits

from .notebook import (
    armijo_step,
    cross_entropy,
    fit_gradient_descent,
    logit,
    loss_and_gradient,
    margin_loss,
    minibatch_epoch,
    numerical_gradient,
    safe_step,
    sigmoid,
)


@mistake(
    "sigmoid",
    hint="Your values are right, but exp overflows on the way. Give exp only numbers <= 0, and remember that "
    "np.where computes both of its branches for every entry.",
    slip=True,
)
def overflows_on_the_way(z):
    return 1 / (1 + np.exp(-z))


@mistake(
    "sigmoid", hint="For a large z you divide infinity by infinity. Give exp only numbers <= 0.", slip=True
)
def infinity_over_infinity(z):
    return np.exp(z) / (1 + np.exp(z))


@mistake(
    "sigmoid",
    hint="Your code takes one number at a time: `if` cannot test a whole array. Choose entry by entry, "
    "with np.where or a mask.",
)
def branches_on_the_array(z):
    return 1 / (1 + np.exp(-z)) if z >= 0 else np.exp(z) / (1 + np.exp(z))


@mistake(
    "sigmoid", hint="Your code takes one number at a time, as math.exp and float do. Use NumPy's functions."
)
def takes_one_number(z):
    # `item` takes an array of one element, as `math.tanh` does in the sandbox but not in later NumPy.
    return (1 + math.tanh((z.item() if np.ndim(z) and np.size(z) == 1 else z) / 2)) / 2


@mistake("sigmoid", hint="Your curve falls as z rises: it is σ(-z). Check the sign in the exponent.")
def mirrored(z):
    return sigmoid(-z)


@mistake("sigmoid", hint="Your curve is twice too steep: it is σ(2z). The tanh form takes z / 2.")
def tanh_without_the_half(z):
    return (1 + np.tanh(z)) / 2


@mistake("sigmoid", hint="A negative z gives you σ(|z|). Below 0 the result must be under 1/2.")
def sign_lost(z):
    return sigmoid(np.abs(z))


@mistake(
    "sigmoid",
    hint="For ints your probabilities are truncated to whole numbers, as in np.zeros_like(z). Convert z to "
    "floats first.",
    slip=True,
)
def stored_in_ints(z):
    return np.asarray(sigmoid(z)).astype(np.asarray(z).dtype)


@mistake(
    "sigmoid",
    hint="Your values are close, but not within 1e-12. That happens when z is clipped, a small number is "
    "added, or the result is rounded. Use the exact formula.",
    slip=True,
)
def slightly_off(z):
    return sigmoid(np.clip(z, -20, 20))


def flaws(found, wanted, tolerance, explained, name):
    """`name` where that explains the error, whatever constant was chosen; otherwise the values themselves."""
    if np.shape(found) == np.shape(wanted):
        if np.all(np.abs(found - wanted) <= tolerance):
            return []
        if np.all(explained):
            return [name]
    return [" ".join(f"{value:.3g}" for value in [*np.ravel(found)[:16], *np.ravel(wanted)[:16]])]


@traits("sigmoid")
def sigmoid_flaws(p, z):
    return flaws(p, sigmoid(z), 1e-12, np.abs(p - sigmoid(z)) < 1e-4, "slightly off")


@mistake("logit", hint="You return the odds. The logit is their natural logarithm.")
def odds(p):
    return p / (1 - p)


@mistake("logit", hint="Your odds are inverted. They are p / (1 - p).")
def odds_against(p):
    return -logit(p)


@mistake("logit", hint="You return ln p. Take the logarithm of the odds, p / (1 - p).")
def log_probability(p):
    return np.log(p)


@mistake(
    "logit", hint="You divide two logarithms. Take the logarithm of the ratio, which is their difference."
)
def ratio_of_logarithms(p):
    return np.log(p) / np.log(1 - p)


@mistake(
    "logit",
    hint="Your logit is too small in size next to 0 or 1, as when p is clipped or a small number is added. p "
    "is never 0 or 1: use it as it is.",
    slip=True,
)
def clipped_probability(p):
    return logit(np.clip(p, 1e-12, 1 - 1e-12))


@mistake("logit", hint="You divide ln p by 1 - p. The whole ratio belongs inside the logarithm.")
def logarithm_of_the_top_only(p):
    return np.log(p) / (1 - p)


@mistake("logit", hint="You add the two logarithms. The logarithm of a ratio is their difference.")
def logarithms_added(p):
    return np.log(p) + np.log1p(-p)


@traits("logit")
def logit_flaws(found, p):
    z = logit(p)
    cut_short = (np.abs(z) > 11) & (found / z > 0.3) & (found / z < 1)
    return flaws(found, z, 1e-3, cut_short | (np.abs(found - z) <= 1e-3), "capped")


def from_probabilities(p, y):
    return -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))


def clipped_loss(z, y):
    return from_probabilities(np.clip(sigmoid(z), 1e-15, 1 - 1e-15), y)


def loss_flaws(loss, margins):
    rows = np.logaddexp(0, -margins)
    capped = 0.999 * np.minimum(rows, 11).mean() <= loss < rows.mean()
    return flaws(loss, rows.mean(), 1e-3 * (1 + rows.mean()), capped, "capped")


CAPPED = (
    "A row's loss stops growing at large logits, as it does when p or z is clipped, or a small number is "
    "added inside the logarithm. Work from the logits as they are, and form no probability."
)
LOG_OF_ZERO = "At large logits p rounds to 0 or 1, and you take the logarithm of 0. Work from the logits."
EXP_OVERFLOWS = (
    "When |z| is above 709, exp overflows or a probability rounds to 0, so your loss is infinite. "
    "Simplify the logarithm by hand, and factor out the larger term."
)


@mistake("cross_entropy", hint=LOG_OF_ZERO, slip=True)
def logarithm_of_zero(z, y):
    return from_probabilities(sigmoid(z), y)


@mistake("cross_entropy", hint=CAPPED, slip=True)
def capped_loss(z, y):
    return clipped_loss(z, y)


@traits("cross_entropy")
def cross_entropy_flaws(loss, z, y):
    return loss_flaws(loss, (2 * y - 1) * z)


@mistake("cross_entropy", hint=EXP_OVERFLOWS, slip=True)
def softplus_overflows(z, y):
    return np.mean(np.log1p(np.exp(z)) - y * z)


@mistake("cross_entropy", hint=EXP_OVERFLOWS, slip=True)
def probability_underflows(z, y):
    return -np.mean(np.log(sigmoid((2 * y - 1) * z)))


@mistake("cross_entropy", hint="You return the sum of the rows' losses. Take their mean.")
def summed_loss(z, y):
    return len(y) * cross_entropy(z, y)


@mistake(
    "cross_entropy",
    hint="You compute each row's loss for the opposite label. Check the signs of z and y * z.",
)
def labels_swapped(z, y):
    return cross_entropy(z, 1 - y)


@mistake(
    "cross_entropy",
    hint="Your loss is always ln 2 for a row labelled 0. ln(1 + exp(-y z)) is for labels of ±1.",
)
def margin_form_on_zero_one(z, y):
    return np.mean(np.logaddexp(0, -y * z))


@mistake("cross_entropy", hint="Your loss is 0 for rows labelled 0. They need the term -ln(1 - p).")
def only_the_ones(z, y):
    return np.mean(y * np.logaddexp(0, -z))


@mistake(
    "cross_entropy",
    hint="Your loss is NaN when the labels are all the same. Average over all rows, not class by class.",
    slip=True,
)
def mean_of_an_empty_class(z, y):
    return cross_entropy(z, y) if np.ptp(y) else np.nan


@mistake(
    "cross_entropy",
    hint="Your logarithm has e in place of 1, as from `np.logaddexp(1, z)`. For ln(1 + e^z), the first "
    "argument is 0.",
)
def one_for_the_zero(z, y):
    return np.mean(np.logaddexp(1, z) - y * z)


@mistake("cross_entropy", hint="You add y z to ln(1 + e^z). Subtract it.")
def label_term_added(z, y):
    return cross_entropy(z, y) + 2 * np.mean(y * z)


@mistake(
    "cross_entropy", hint="After factoring out the larger term, you do not add it back: max(z, 0) is missing."
)
def larger_term_lost(z, y):
    return cross_entropy(z, y) - np.mean(np.maximum(z, 0))


@mistake(
    "cross_entropy",
    hint="You treat probabilities as logits, so the sigmoid is applied twice. z already holds the logits.",
)
def sigmoid_applied_twice(z, y):
    return cross_entropy(sigmoid(z), y)


@mistake("margin_loss", hint=EXP_OVERFLOWS, slip=True)
def margin_overflows(z, t):
    return np.mean(np.log1p(np.exp(-t * z)))


@mistake("margin_loss", hint="Your loss grows with the margin. The exponent is minus t * z.")
def rewards_errors(z, t):
    return margin_loss(z, -t)


@mistake(
    "margin_loss", hint="You put labels of ±1 into the formula for 0 and 1. Convert them, or use margins."
)
def labels_not_converted(z, t):
    return np.mean(np.logaddexp(0, z) - t * z)


@mistake("margin_loss", hint="You return the sum of the rows' losses. Take their mean.")
def summed_margin_loss(z, t):
    return len(t) * margin_loss(z, t)


@mistake("margin_loss", hint="This is the hinge loss, max(0, 1 - t z). Ours is ln(1 + exp(-t z)).")
def hinge(z, t):
    return np.mean(np.maximum(0, 1 - t * z))


@mistake("margin_loss", hint=CAPPED, slip=True)
def capped_margin_loss(z, t):
    return clipped_loss(z, (t + 1) / 2)


@traits("margin_loss")
def margin_loss_flaws(loss, z, t):
    return loss_flaws(loss, t * z)


@mistake(
    "margin_loss",
    hint="Only misclassified rows add to your loss, as in the perceptron. Every row has a loss.",
)
def only_the_errors(z, t):
    return np.mean(np.logaddexp(0, -t * z) * (t * z <= 0))


@mistake(
    "margin_loss",
    hint="You add up the margins before taking the loss, as t @ z does. Each row needs its own loss.",
)
def one_margin_for_all(z, t):
    return np.logaddexp(0, -t @ z) / len(t)


@mistake(
    "margin_loss",
    hint="You treat every row as if its label were +1. Check how you use t: as a bool, -1 is True.",
)
def every_label_positive(z, t):
    return margin_loss(z, np.abs(t))


@mistake(
    "margin_loss",
    hint="Your logarithm has e in place of 1, as from `np.logaddexp(1, z)`. For ln(1 + e^z), the first "
    "argument is 0.",
)
def margin_one_for_the_zero(z, t):
    return np.mean(np.logaddexp(1, -t * z))


def penalty(w, l2):
    return l2 / 2 * (w[1:] @ w[1:])


def pull(w, l2):
    return l2 * np.append(0.0, w[1:])


@mistake(
    "loss_and_gradient",
    hint="You penalise the intercept. Leave w[0] out of the penalty and of its gradient.",
    slip=True,
)
def penalises_the_intercept(Xh, y, w, l2=0.0):
    loss, gradient = loss_and_gradient(Xh, y, w)
    return loss + l2 / 2 * (w @ w), gradient + l2 * w


@mistake(
    "loss_and_gradient",
    hint="Your gradient penalises the intercept. Its first entry gets no l2 term.",
    slip=True,
)
def intercept_in_the_gradient(Xh, y, w, l2=0.0):
    loss, gradient = loss_and_gradient(Xh, y, w)
    return loss + penalty(w, l2), gradient + l2 * w


@mistake(
    "loss_and_gradient", hint="Your loss penalises the intercept. Sum the squares of w[1:] only.", slip=True
)
def intercept_in_the_loss(Xh, y, w, l2=0.0):
    loss, gradient = loss_and_gradient(Xh, y, w, l2)
    return loss + l2 / 2 * w[0] ** 2, gradient


@mistake(
    "loss_and_gradient", hint="Your gradient sums over the rows. The loss is a mean: divide that sum by N."
)
def summed_gradient(Xh, y, w, l2=0.0):
    loss, gradient = loss_and_gradient(Xh, y, w)
    return loss + penalty(w, l2), len(y) * gradient + pull(w, l2)


@mistake("loss_and_gradient", hint="Your gradient uses y - p, so it has the wrong sign. Use p - y.")
def residual_reversed(Xh, y, w, l2=0.0):
    loss, gradient = loss_and_gradient(Xh, y, w)
    return loss + penalty(w, l2), pull(w, l2) - gradient


@mistake(
    "loss_and_gradient",
    hint="The penalty is in your loss but not in your gradient. Differentiate it too.",
    slip=True,
)
def gradient_without_penalty(Xh, y, w, l2=0.0):
    loss, gradient = loss_and_gradient(Xh, y, w)
    return loss + penalty(w, l2), gradient


@mistake(
    "loss_and_gradient",
    hint="The penalty is in your gradient but not in your loss. Add it to both.",
    slip=True,
)
def loss_without_penalty(Xh, y, w, l2=0.0):
    loss, gradient = loss_and_gradient(Xh, y, w)
    return loss, gradient + pull(w, l2)


@mistake(
    "loss_and_gradient", hint="The penalty in your loss is twice too large. Its factor is l2 / 2.", slip=True
)
def half_forgotten(Xh, y, w, l2=0.0):
    loss, gradient = loss_and_gradient(Xh, y, w, l2)
    return loss + penalty(w, l2), gradient


@mistake(
    "loss_and_gradient",
    hint="The penalty in your gradient is twice too large. The 2 cancels the half.",
    slip=True,
)
def two_not_cancelled(Xh, y, w, l2=0.0):
    loss, gradient = loss_and_gradient(Xh, y, w, l2)
    return loss, gradient + pull(w, l2)


@mistake(
    "loss_and_gradient",
    hint="You divide the penalty by N. Take the mean first, and add it afterwards.",
    slip=True,
)
def penalty_inside_the_mean(Xh, y, w, l2=0.0):
    return loss_and_gradient(Xh, y, w, l2 / len(y))


@mistake(
    "loss_and_gradient",
    hint="Your gradient divides the penalty by N. Only the sum over the rows is divided.",
    slip=True,
)
def gradient_penalty_inside_the_mean(Xh, y, w, l2=0.0):
    return loss_and_gradient(Xh, y, w, l2)[0], loss_and_gradient(Xh, y, w, l2 / len(y))[1]


@mistake("loss_and_gradient", hint="Your gradient has an extra factor p (1 - p). The logarithm cancels it.")
def extra_slope(Xh, y, w, l2=0.0):
    p = sigmoid(Xh @ w)
    return loss_and_gradient(Xh, y, w, l2)[0], Xh.T @ ((p - y) * p * (1 - p)) / len(y) + pull(w, l2)


@mistake("loss_and_gradient", hint=LOG_OF_ZERO, slip=True)
def loss_from_probabilities(Xh, y, w, l2=0.0):
    return from_probabilities(sigmoid(Xh @ w), y) + penalty(w, l2), loss_and_gradient(Xh, y, w, l2)[1]


@mistake("loss_and_gradient", hint=CAPPED, slip=True)
def capped_objective(Xh, y, w, l2=0.0):
    return clipped_loss(Xh @ w, y) + penalty(w, l2), loss_and_gradient(Xh, y, w, l2)[1]


@traits("loss_and_gradient")
def objective_flaws(result, Xh, y, w, l2=0.0):
    loss, gradient = result
    other = flaws(gradient, loss_and_gradient(Xh, y, w, l2)[1], 1e-3, False, "")
    return loss_flaws(loss - penalty(w, l2), (2 * y - 1) * (Xh @ w)) + other


@mistake(
    "loss_and_gradient",
    hint="The penalty in your loss uses the norm of w[1:]. It needs the square of that norm.",
    slip=True,
)
def penalty_not_squared(Xh, y, w, l2=0.0):
    loss, gradient = loss_and_gradient(Xh, y, w)
    return loss + l2 / 2 * np.linalg.norm(w[1:]), gradient + pull(w, l2)


@mistake(
    "loss_and_gradient", hint="Your penalty squares the sum of the weights. Square each one first.", slip=True
)
def square_of_the_sum(Xh, y, w, l2=0.0):
    loss, gradient = loss_and_gradient(Xh, y, w)
    return loss + l2 / 2 * w[1:].sum() ** 2, gradient + pull(w, l2)


@mistake(
    "loss_and_gradient",
    hint="You leave the last weight out of the penalty. The intercept is the first weight.",
    slip=True,
)
def spares_the_last(Xh, y, w, l2=0.0):
    return loss_and_gradient(Xh[:, ::-1], y, w[::-1], l2)[0], loss_and_gradient(Xh, y, w)[1] + pull(
        w[::-1], l2
    )[::-1]


@mistake(
    "loss_and_gradient",
    hint="When w holds ints, the penalty in your gradient is truncated to whole numbers, as in "
    "np.zeros_like(w). Use floats.",
    slip=True,
)
def penalty_holds_ints(Xh, y, w, l2=0.0):
    loss, gradient = loss_and_gradient(Xh, y, w)
    return loss + penalty(w, l2), gradient + pull(w, l2).astype(w.dtype)


@mistake(
    "loss_and_gradient",
    hint="You zero the caller's intercept. `v = w` makes no copy: use `w.copy()`.",
    slip=True,
)
def zeroes_the_callers_intercept(Xh, y, w, l2=0.0):
    result = loss_and_gradient(Xh, y, w, l2)
    w[0] = 0
    return result


@mistake("loss_and_gradient", hint="Your loss adds up the rows. Take their mean, and then add the penalty.")
def loss_is_a_sum(Xh, y, w, l2=0.0):
    loss, gradient = loss_and_gradient(Xh, y, w, l2)
    return loss + (len(y) - 1) * cross_entropy(Xh @ w, y), gradient


@mistake(
    "loss_and_gradient",
    hint="Your residual is the logit minus the label. Turn the logit into a probability first.",
)
def residual_of_the_logits(Xh, y, w, l2=0.0):
    return loss_and_gradient(Xh, y, w, l2)[0], Xh.T @ (Xh @ w - y) / len(y) + pull(w, l2)


@mistake("loss_and_gradient", hint="Your gradient subtracts the derivative of the penalty. Add it.")
def pull_subtracted(Xh, y, w, l2=0.0):
    loss, gradient = loss_and_gradient(Xh, y, w, l2)
    return loss, gradient - 2 * pull(w, l2)


def moves(w, eps):
    return eps * np.eye(len(w))


@mistake(
    "numerical_gradient", hint="You compare f(w + eps) with f(w). Move both ways, and divide by 2 * eps."
)
def forward_differences(f, w, eps=1e-6):
    return [(f(w + move) - f(w)) / eps for move in moves(w, eps)]


@mistake("numerical_gradient", hint="You divide by eps, but your two points are 2 * eps apart.")
def divides_by_eps(f, w, eps=1e-6):
    return 2 * numerical_gradient(f, w, eps)


@mistake("numerical_gradient", hint="`/ 2 * eps` multiplies by eps. Put parentheses around the divisor.")
def brackets_missing(f, w, eps=1e-6):
    return eps**2 * numerical_gradient(f, w, eps)


@mistake("numerical_gradient", hint="You move all the weights at once. Move one, and keep the others fixed.")
def moves_every_weight(f, w, eps=1e-6):
    return np.full(len(w), (f(w + eps) - f(w - eps)) / (2 * eps))


@mistake(
    "numerical_gradient",
    hint="Your move keeps the eps of the earlier weights. Start from a vector of zeros for each weight.",
)
def moves_accumulate(f, w, eps=1e-6):
    return [(f(w + move) - f(w - move)) / (2 * eps) for move in eps * np.tri(len(w))]


@mistake(
    "numerical_gradient",
    hint="A copy of an int array holds ints, so your moved weights lose their fractions. Use floats.",
    slip=True,
)
def moved_copy_holds_ints(f, w, eps=1e-6):
    pairs = [((w + move).astype(w.dtype), (w - move).astype(w.dtype)) for move in moves(w, eps)]
    return np.array([(f(up) - f(down)) / (2 * eps) for up, down in pairs]).astype(w.dtype)


@mistake(
    "numerical_gradient",
    hint="When w holds ints, eps is truncated to 0, as in an array from np.zeros_like(w). Use floats.",
    slip=True,
)
def move_holds_ints(f, w, eps=1e-6):
    return [(f(w + move) - f(w - move)) / (2 * eps) for move in moves(w, eps).astype(w.dtype)]


@mistake(
    "numerical_gradient",
    hint="When w holds ints, your result is truncated to whole numbers, as in np.zeros_like(w). Use floats.",
    slip=True,
)
def result_holds_ints(f, w, eps=1e-6):
    return numerical_gradient(f, w, eps).astype(w.dtype)


@mistake(
    "numerical_gradient",
    hint="You leave each weight at w - eps. Restore it before you move the next.",
    slip=True,
)
def never_restores(f, w, eps=1e-6):
    w, gradient = w.astype(float), []
    for move in moves(w, eps):
        gradient.append((f(w + move) - f(w - move)) / (2 * eps))
        w = w - move
    return gradient


@mistake(
    "numerical_gradient",
    hint="You move by eps / 2 each way. Move by the whole of eps, and divide by 2 * eps.",
    slip=True,
)
def moves_by_half(f, w, eps=1e-6):
    return numerical_gradient(f, w, eps / 2)


@mistake(
    "numerical_gradient",
    hint="You scale eps by the size of each weight. Here it is the same for every entry.",
    slip=True,
)
def relative_moves(f, w, eps=1e-6):
    return [numerical_gradient(f, w, eps * max(1, abs(entry)))[j] for j, entry in enumerate(w)]


@mistake(
    "numerical_gradient", hint="Your first entry is always 0. w[0] is not penalised, but f depends on it too."
)
def skips_the_first_weight(f, w, eps=1e-6):
    return np.append(0.0, numerical_gradient(f, w, eps)[1:])


@mistake("numerical_gradient", hint="You move only downwards. A central difference moves by eps each way.")
def backward_differences(f, w, eps=1e-06):
    return [(f(w) - f(w - move)) / eps for move in moves(w, eps)]


def backtrack(accepts, step, shrink, tries=200):
    for _ in range(tries):
        if accepts(step):
            break
        step *= shrink
    return step


@mistake(
    "armijo_step",
    hint="You accept any step that does not raise the loss. The loss must fall by at least c η |g|².",
)
def no_rise_will_do(f, w, gradient, step=1.0, shrink=0.5, c=1e-4):
    return armijo_step(f, w, gradient, step, shrink, 0)


@mistake(
    "armijo_step", hint="You accept any step that lowers the loss. The loss must fall by at least c η |g|²."
)
def any_fall_will_do(f, w, gradient, step=1.0, shrink=0.5, c=1e-4):
    return backtrack(lambda eta: f(w - eta * gradient) < f(w), step, shrink)


@mistake("armijo_step", hint="You add c η |g|² to f(w), which lets the loss rise. Subtract it.")
def allows_a_rise(f, w, gradient, step=1.0, shrink=0.5, c=1e-4):
    return armijo_step(f, w, gradient, step, shrink, -c)


@mistake("armijo_step", hint="Your condition uses the gradient's norm. It needs the square of that norm.")
def norm_not_squared(f, w, gradient, step=1.0, shrink=0.5, c=1e-4):
    size = np.linalg.norm(gradient)
    return backtrack(lambda eta: f(w - eta * gradient) <= f(w) - c * eta * size, step, shrink)


@mistake("armijo_step", hint="The fall that you demand does not shrink with the step. Multiply it by η.")
def demand_without_eta(f, w, gradient, step=1.0, shrink=0.5, c=1e-4):
    return backtrack(lambda eta: f(w - eta * gradient) <= f(w) - c * (gradient @ gradient), step, shrink)


@mistake(
    "armijo_step", hint="You refuse a step that meets the condition with equality. Accept it.", slip=True
)
def strict_condition(f, w, gradient, step=1.0, shrink=0.5, c=1e-4):
    return backtrack(lambda eta: f(w - eta * gradient) < f(w) - c * eta * (gradient @ gradient), step, shrink)


@mistake(
    "armijo_step",
    hint="With c = 0 you still demand a fall, as `c or 1e-4` does. At c = 0 an equal loss is enough.",
    slip=True,
)
def zero_c_replaced(f, w, gradient, step=1.0, shrink=0.5, c=1e-4):
    return armijo_step(f, w, gradient, step, shrink, c or 1e-4)


@mistake("armijo_step", hint="You shrink before your first try. Try step itself first.")
def skips_the_first_try(f, w, gradient, step=1.0, shrink=0.5, c=1e-4):
    return armijo_step(f, w, gradient, step * shrink, shrink, c)


@mistake(
    "armijo_step",
    hint="You shrink once more after a learning rate is accepted. Return the one that met the condition.",
)
def shrinks_once_more(f, w, gradient, step=1.0, shrink=0.5, c=1e-4):
    return shrink * armijo_step(f, w, gradient, step, shrink, c)


@mistake("armijo_step", hint="You shrink at most once. Keep going until the condition holds.")
def shrinks_once(f, w, gradient, step=1.0, shrink=0.5, c=1e-4):
    return max(step * shrink, armijo_step(f, w, gradient, step, shrink, c))


@mistake("armijo_step", hint="You return the new weights. Return the learning rate η.")
def returns_the_point(f, w, gradient, step=1.0, shrink=0.5, c=1e-4):
    return w - armijo_step(f, w, gradient, step, shrink, c) * gradient


@mistake(
    "armijo_step",
    hint="You stop while the condition still fails, after a fixed number of tries or at a smallest learning "
    "rate. Continue until it holds.",
    slip=True,
)
def gives_up(f, w, gradient, step=1.0, shrink=0.5, c=1e-4):
    wanted = armijo_step(f, w, gradient, step, shrink, c)
    return max(wanted, step * shrink**50)


@traits("armijo_step")
def search_flaws(eta, f, w, gradient, step=1.0, shrink=0.5, c=1e-4):
    wanted = armijo_step(f, w, gradient, step, shrink, c)
    return flaws(eta, wanted, 1e-6 * wanted, wanted < eta < step * shrink**19, "gave up")


def step_for(size, Xh, l2):
    return 1 / (size**2 / (4 * len(Xh)) + l2)


@mistake(
    "safe_step", hint="You use the Frobenius norm, np.linalg.norm's default. Take the largest singular value."
)
def frobenius_norm(Xh, l2=0.0):
    return step_for(np.linalg.norm(Xh), Xh, l2)


@mistake("safe_step", hint="You use the largest singular value as it is. L needs its square.")
def not_squared(Xh, l2=0.0):
    return step_for(np.linalg.norm(Xh, 2) ** 0.5, Xh, l2)


@mistake("safe_step", hint="Your L is missing the factor 1/4, which is the most that p (1 - p) can be.")
def quarter_missing(Xh, l2=0.0):
    return safe_step(2 * Xh, l2)


@mistake("safe_step", hint="Your L is that of a summed loss. Ours is a mean, so divide by N.")
def rows_not_counted(Xh, l2=0.0):
    return safe_step(len(Xh) ** 0.5 * Xh, l2)


@mistake("safe_step", hint="You return L, the bound on the curvature. The learning rate is 1 / L.")
def returns_the_bound(Xh, l2=0.0):
    return 1 / safe_step(Xh, l2)


@mistake("safe_step", hint="You leave out the column of ones. The intercept moves too: use all of Xh.")
def ones_left_out(Xh, l2=0.0):
    return step_for(np.linalg.norm(Xh[:, 1:], 2), Xh, l2)


@mistake(
    "safe_step",
    hint="You add l2 to the learning rate. Add it to L, before you take the reciprocal.",
    slip=True,
)
def penalty_added_to_the_step(Xh, l2=0.0):
    return safe_step(Xh) + l2


@mistake("safe_step", hint="`/ 4 * N` multiplies by N. Put parentheses around the divisor.")
def multiplies_by_the_rows(Xh, l2=0.0):
    return safe_step(len(Xh) * Xh, l2)


@mistake(
    "safe_step",
    hint="You divide by the longer side of Xh. N is its number of rows, even when it is wide.",
    slip=True,
)
def longer_side(Xh, l2=0.0):
    return safe_step(Xh * (len(Xh) / max(Xh.shape)) ** 0.5, l2)


@mistake(
    "safe_step", hint="You never return more than 1. For small features the safe learning rate is larger."
)
def step_at_most_one(Xh, l2=0.0):
    return min(1, safe_step(Xh, l2))


@mistake(
    "safe_step",
    hint="You leave out the intercept when you add l2. That gives a tighter bound than L, which adds all of "
    "l2.",
    slip=True,
)
def bound_spares_the_intercept(Xh, l2=0.0):
    penalised = np.diag(np.arange(Xh.shape[1]) > 0)
    return 1 / np.linalg.eigvalsh(Xh.T @ Xh / (4 * len(Xh)) + l2 * penalised)[-1]


@mistake(
    "safe_step", hint="You square an eigenvalue of Xhᵀ Xh, which is already the square of a singular value."
)
def squared_twice(Xh, l2=0.0):
    return step_for(np.linalg.norm(Xh, 2) ** 2, Xh, l2)


@mistake(
    "safe_step", hint="You take the least singular value or eigenvalue. The largest one bounds the curvature."
)
def least_singular_value(Xh, l2=0.0):
    return step_for(np.linalg.norm(Xh, -2), Xh, l2)


@mistake("safe_step", hint="You divide l2 by 4N too. Add it after the division.")
def penalty_over_n(Xh, l2=0.0):
    return safe_step(Xh, l2 / (4 * len(Xh)))


def descend(Xh, y, l2, max_iter, done, step=None, recorded_l2=None):
    w, losses = np.zeros(Xh.shape[1]), []
    step = step or safe_step(Xh, l2)
    while True:
        loss, gradient = loss_and_gradient(Xh, y, w, l2)
        losses.append(loss if recorded_l2 is None else loss_and_gradient(Xh, y, w, recorded_l2)[0])
        if (converged := bool(done(gradient, losses))) or len(losses) > max_iter:
            return w, losses, converged
        w = w - step * gradient


def within(tol):
    return lambda gradient, losses: np.linalg.norm(gradient) <= tol


STALLED = (
    "You stop when the loss barely changes, but that also happens when the steps are tiny. Test the "
    "gradient's norm."
)


def stalled(tol):
    return lambda gradient, losses: len(losses) > 1 and abs(losses[-2] - losses[-1]) < tol


@mistake("fit_gradient_descent", hint=STALLED, slip=True)
def stops_on_the_loss(Xh, y, l2=0.0, max_iter=1000, tol=1e-6):
    return descend(Xh, y, l2, max_iter, stalled(tol))


@mistake("fit_gradient_descent", hint=STALLED, slip=True)
def stops_on_the_loss_but_reports_the_gradient(Xh, y, l2=0.0, max_iter=1000, tol=1e-6):
    w, losses, _ = descend(Xh, y, l2, max_iter, stalled(tol))
    return w, losses, within(tol)(loss_and_gradient(Xh, y, w, l2)[1], losses)


@mistake(
    "fit_gradient_descent",
    hint="You stop once the loss no longer seems to fall. The last steps can be too small to change it. Stop "
    "only on the gradient's norm or max_iter.",
    slip=True,
)
def stops_on_a_flat_loss(Xh, y, l2=0.0, max_iter=1000, tol=1e-6):
    def done(gradient, losses):
        return within(tol)(gradient, losses) or (len(losses) > 1 and losses[-1] >= losses[-2])

    w, losses, _ = descend(Xh, y, l2, max_iter, done)
    return w, losses, within(tol)(loss_and_gradient(Xh, y, w, l2)[1], losses)


@compared_by("fit_gradient_descent")
def without_the_flat_end(result):
    """The step at which a falling loss first looks flat depends on rounding."""
    w, losses, converged = result
    falls = np.flatnonzero(~(np.abs(np.diff(losses)) < 1e-13))
    return w, losses[: falls[-1] + 2] if len(falls) else losses, converged


@mistake(
    "fit_gradient_descent",
    hint="You compare the gradient's largest entry with tol. Use its 2-norm.",
    slip=True,
)
def stops_on_the_largest_entry(Xh, y, l2=0.0, max_iter=1000, tol=1e-6):
    return descend(Xh, y, l2, max_iter, lambda g, losses: np.abs(g).max() <= tol)


@mistake(
    "fit_gradient_descent",
    hint="You compare the square of the gradient's norm with tol. Take the root.",
    slip=True,
)
def stops_on_the_square(Xh, y, l2=0.0, max_iter=1000, tol=1e-6):
    return fit_gradient_descent(Xh, y, l2, max_iter, tol**0.5)


@mistake(
    "fit_gradient_descent", hint="You go on when the gradient's norm equals tol. Compare with <=.", slip=True
)
def strict_tolerance(Xh, y, l2=0.0, max_iter=1000, tol=1e-6):
    return descend(Xh, y, l2, max_iter, lambda g, losses: np.linalg.norm(g) < tol)


@mistake(
    "fit_gradient_descent",
    hint="You step before looking at the gradient. The start may already meet tol.",
    slip=True,
)
def always_steps_once(Xh, y, l2=0.0, max_iter=1000, tol=1e-6):
    return descend(Xh, y, l2, max_iter, lambda g, losses: len(losses) > 1 and np.linalg.norm(g) <= tol)


@mistake(
    "fit_gradient_descent",
    hint="You take a step even from a start that meets tol. Look at the gradient first.",
    slip=True,
)
def checks_after_stepping(Xh, y, l2=0.0, max_iter=1000, tol=1e-6):
    return descend(
        Xh, y, l2, max_iter, lambda g, losses: len(losses) > min(1, max_iter) and np.linalg.norm(g) <= tol
    )


@mistake(
    "fit_gradient_descent",
    hint="You take a step even when max_iter is 0. Then the start is the result.",
    slip=True,
)
def steps_without_allowance(Xh, y, l2=0.0, max_iter=1000, tol=1e-6):
    return fit_gradient_descent(Xh, y, l2, max(max_iter, 1), tol)


@mistake(
    "fit_gradient_descent",
    hint="You replace a tol of 0 by a positive one, as `tol or 1e-6` does. Use it as it is.",
    slip=True,
)
def zero_tol_replaced(Xh, y, l2=0.0, max_iter=1000, tol=1e-6):
    return fit_gradient_descent(Xh, y, l2, max_iter, tol or 1e-6)


@mistake(
    "fit_gradient_descent",
    hint="You leave the intercept's entry out of the gradient's norm. It must be small too.",
    slip=True,
)
def stops_on_the_slopes(Xh, y, l2=0.0, max_iter=1000, tol=1e-6):
    return descend(Xh, y, l2, max_iter, lambda g, losses: np.linalg.norm(g[1:]) <= tol)


@mistake(
    "fit_gradient_descent", hint="Your learning rate ignores the penalty. Pass l2 to safe_step.", slip=True
)
def step_without_penalty(Xh, y, l2=0.0, max_iter=1000, tol=1e-6):
    return descend(Xh, y, l2, max_iter, within(tol), step=safe_step(Xh))


@mistake(
    "fit_gradient_descent",
    hint="Your losses leave out the penalty. Record the loss that you minimise.",
    slip=True,
)
def records_without_penalty(Xh, y, l2=0.0, max_iter=1000, tol=1e-6):
    return descend(Xh, y, l2, max_iter, within(tol), recorded_l2=0)


@mistake(
    "fit_gradient_descent",
    hint="l2 changes only your learning rate. Pass it to loss_and_gradient too.",
    slip=True,
)
def descends_without_penalty(Xh, y, l2=0.0, max_iter=1000, tol=1e-6):
    return descend(Xh, y, 0, max_iter, within(tol), step=safe_step(Xh, l2))


@mistake("fit_gradient_descent", hint="losses must begin with the loss at zero, before any step.", slip=True)
def omits_the_first_loss(Xh, y, l2=0.0, max_iter=1000, tol=1e-6):
    w, losses, converged = fit_gradient_descent(Xh, y, l2, max_iter, tol)
    return w, losses[1:], converged


@mistake(
    "fit_gradient_descent",
    hint="When max_iter runs out, you never look at the last w. Record its loss, and check it against tol.",
    slip=True,
)
def last_weights_not_evaluated(Xh, y, l2=0.0, max_iter=1000, tol=1e-6):
    w, losses, converged = fit_gradient_descent(Xh, y, l2, max_iter, tol)
    return w, losses[:max_iter], converged and len(losses) <= max_iter


@mistake(
    "fit_gradient_descent",
    hint="You report False whenever max_iter runs out. The last w may meet tol: check it too.",
    slip=True,
)
def last_step_unchecked(Xh, y, l2=0.0, max_iter=1000, tol=1e-6):
    w, losses, converged = fit_gradient_descent(Xh, y, l2, max_iter, tol)
    return w, losses, converged and len(losses) <= max_iter


@mistake(
    "fit_gradient_descent",
    hint="You report True even when the steps end before tol is met. That is False.",
    slip=True,
)
def always_converged(Xh, y, l2=0.0, max_iter=1000, tol=1e-6):
    return *fit_gradient_descent(Xh, y, l2, max_iter, tol)[:2], True


@mistake("fit_gradient_descent", hint="You take one step more than max_iter allows.", slip=True)
def one_step_too_many(Xh, y, l2=0.0, max_iter=1000, tol=1e-6):
    return fit_gradient_descent(Xh, y, l2, max_iter + 1, tol)


@mistake("fit_gradient_descent", hint="You take one step fewer than max_iter allows.", slip=True)
def one_step_too_few(Xh, y, l2=0.0, max_iter=1000, tol=1e-6):
    return fit_gradient_descent(Xh, y, l2, max_iter - 1, tol)


@mistake(
    "fit_gradient_descent",
    hint="When max_iter is reached, the loss of your last weights is missing. Record it after the last "
    "step too.",
    slip=True,
)
def last_loss_missing(Xh, y, l2=0.0, max_iter=1000, tol=1e-06):
    w, losses, converged = fit_gradient_descent(Xh, y, l2, max_iter, tol)
    return w, losses[:max_iter], converged


def batches(order, size):
    return [order[start : start + size] for start in range(0, len(order), size)]


def gradient_on(rows, Xh, y, w, l2):
    return loss_and_gradient(Xh[rows], y[rows], w, l2)[1]


@mistake(
    "minibatch_epoch",
    hint="You drop the last batch when it is shorter than the others. It gets a step too.",
    slip=True,
)
def drops_the_short_batch(Xh, y, w, order, batch_size, rate, l2=0.0):
    return minibatch_epoch(Xh, y, w, order[: len(order) // batch_size * batch_size], batch_size, rate, l2)


@mistake("minibatch_epoch", hint="You take the rows in the order of Xh. Take those that `order` lists.")
def ignores_the_order(Xh, y, w, order, batch_size, rate, l2=0.0):
    return minibatch_epoch(Xh, y, w, np.arange(len(y)), batch_size, rate, l2)


@mistake(
    "minibatch_epoch",
    hint="You count batches by the rows of Xh. order may have another length: use that.",
    slip=True,
)
def counts_by_the_rows(Xh, y, w, order, batch_size, rate, l2=0.0):
    for start in range(0, len(y), batch_size):
        w = w - rate * gradient_on(order[start : start + batch_size], Xh, y, w, l2)
    return w


@mistake(
    "minibatch_epoch",
    hint="You divide a short batch by batch_size. Take the mean over its own rows.",
    slip=True,
)
def short_batch_underweighted(Xh, y, w, order, batch_size, rate, l2=0.0):
    for rows in batches(order, batch_size):
        w = w - rate * (gradient_on(rows, Xh, y, w, 0) * len(rows) / batch_size + pull(w, l2))
    return w


@mistake("minibatch_epoch", hint="You sum the gradients in a batch. Take their mean.")
def summed_batch(Xh, y, w, order, batch_size, rate, l2=0.0):
    for rows in batches(order, batch_size):
        w = w - rate * (gradient_on(rows, Xh, y, w, 0) * len(rows) + pull(w, l2))
    return w


@mistake(
    "minibatch_epoch",
    hint="You divide the penalty among the batches. With a mean loss, each batch has the whole penalty.",
    slip=True,
)
def penalty_shared_out(Xh, y, w, order, batch_size, rate, l2=0.0):
    for rows in batches(order, batch_size):
        w = w - rate * gradient_on(rows, Xh, y, w, l2 * len(rows) / len(y))
    return w


@mistake("minibatch_epoch", hint="Each of your gradients is taken at the starting w. Use the latest weights.")
def stale_weights(Xh, y, w, order, batch_size, rate, l2=0.0):
    return w - rate * sum(gradient_on(rows, Xh, y, w, l2) for rows in batches(order, batch_size))


@mistake("minibatch_epoch", hint="You return after the first batch. Go through all of them.")
def first_batch_only(Xh, y, w, order, batch_size, rate, l2=0.0):
    return minibatch_epoch(Xh, y, w, order[:batch_size], batch_size, rate, l2)


@mistake(
    "minibatch_epoch",
    hint="Your batches have nearly equal sizes, as from np.array_split. Only the last may be shorter than "
    "batch_size.",
    slip=True,
)
def even_batches(Xh, y, w, order, batch_size, rate, l2=0.0):
    for rows in np.array_split(order, len(batches(order, batch_size))):
        w = w - rate * gradient_on(rows, Xh, y, w, l2)
    return w


@mistake(
    "minibatch_epoch",
    hint="You count a row once when it is listed twice in a batch, as a mask or a set does. Index by the "
    "batch itself.",
    slip=True,
)
def repeats_lost(Xh, y, w, order, batch_size, rate, l2=0.0):
    for rows in batches(order, batch_size):
        w = w - rate * gradient_on(np.unique(rows), Xh, y, w, l2)
    return w


@mistake(
    "minibatch_epoch", hint="You fill up a short last batch with earlier rows. Leave it short.", slip=True
)
def last_batch_filled(Xh, y, w, order, batch_size, rate, l2=0.0):
    for end in range(batch_size, len(order) + batch_size, batch_size):
        w = w - rate * gradient_on(order[:end][-batch_size:], Xh, y, w, l2)
    return w


@mistake(
    "minibatch_epoch",
    hint="You divide the penalty by the number of batches. With a mean loss, each batch has the whole "
    "penalty.",
    slip=True,
)
def penalty_split_evenly(Xh, y, w, order, batch_size, rate, l2=0.0):
    return minibatch_epoch(Xh, y, w, order, batch_size, rate, l2 / len(batches(order, batch_size)))


@mistake(
    "minibatch_epoch",
    hint="When w holds ints, so does your copy, and `-=` cannot store floats in it. Write `w = w - ...`.",
    slip=True,
)
def copy_holds_ints(Xh, y, w, order, batch_size, rate, l2=0.0):
    w = w.copy()
    for rows in batches(order, batch_size):
        w -= rate * gradient_on(rows, Xh, y, w, l2)
    return w


@mistake(
    "minibatch_epoch", hint="`w -= ...` changes the caller's array. Write `w = w - ...` instead.", slip=True
)
def updates_in_place(Xh, y, w, order, batch_size, rate, l2=0.0):
    for rows in batches(order, batch_size):
        w -= rate * gradient_on(rows, Xh, y, w, l2)
    return w


@mistake(
    "minibatch_epoch",
    hint="You reorder the rows of Xh, but not their labels. Index both with the same batch.",
)
def labels_not_reordered(Xh, y, w, order, batch_size, rate, l2=0.0):
    return minibatch_epoch(Xh[order], y[: len(order)], w, np.arange(len(order)), batch_size, rate, l2)


@mistake("minibatch_epoch", hint="You add the gradient, which increases the loss. Subtract it.")
def climbs(Xh, y, w, order, batch_size, rate, l2=0.0):
    return minibatch_epoch(Xh, y, w, order, batch_size, -rate, l2)


@mistake(
    "minibatch_epoch",
    hint="Only the last batch moves your weights. Each step starts from the result of the one before.",
)
def last_batch_only(Xh, y, w, order, batch_size, rate, l2=0.0):
    return minibatch_epoch(Xh, y, w, batches(order, batch_size)[-1], batch_size, rate, l2)
