"""What the networks are trained towards, as pure functions. Values are costs: lower is better."""

import numpy as np
from numpy.typing import NDArray

from fleetsim.training.learner import Floats, Rollout
from fleetsim.training.policy import best_options

from .backend import keras, tf
from .networks import Tensor


def best_legal(scores: Tensor, legal: Tensor) -> Tensor:
    return tf.argmin(tf.where(legal, scores, np.inf), -1, tf.int32)


def lambda_returns(cost: Tensor, discount: Tensor, taken: Tensor, following: Tensor, trace: float) -> Tensor:
    """Each step's value plus the temporal differences from there on, fading by `trace`; [lanes, steps].

    `taken` is the value of the option taken and `following` that of the policy's option at the next step.
    Built from differences, the return is the policy's also where a later step explored.
    """
    if trace == 0:
        return cost + discount * following
    differences = cost + discount * following - taken
    steps = np.arange(cost.shape[1])
    later = steps[None, :] >= steps[:, None]
    fades = tf.math.cumprod(tf.where(later, (trace * discount)[:, None, :], 1.0), axis=2, exclusive=True)
    return taken + tf.reduce_sum(tf.where(later, fades * differences[:, None, :], 0.0), 2)


def n_step_returns(rollout: Rollout, n: int) -> tuple[Floats, Floats, NDArray[np.int64]]:
    """For each step: the discounted cost of up to `n` steps, the discount after them, and the row reached.

    The sum stops before a step that explored, and at the end of the rollout.
    """
    steps, lanes = rollout.cost.shape
    options = rollout.legal.shape[-1]
    greedy = best_options(rollout.scores[:-1].reshape(-1, options), rollout.legal[:-1].reshape(-1, options))[
        0
    ]
    on_policy = (greedy.reshape(steps, lanes) == rollout.picks) & rollout.valid
    cost, discount = rollout.cost.copy(), rollout.discount.copy()
    reached, going = np.repeat(np.arange(1, steps + 1)[:, None], lanes, 1), np.ones((steps, lanes), bool)
    for ahead in range(1, min(n, steps)):
        going = going[:-1] & on_policy[ahead:]
        cost[:-ahead] += going * discount[:-ahead] * rollout.cost[ahead:]
        discount[:-ahead] *= np.where(going, rollout.discount[ahead:], 1)
        reached[:-ahead] += going
    return cost, discount, reached


def errors(targets: Tensor, values: Tensor, loss: str, huber_delta: float) -> Tensor:
    if loss == "mse":
        return tf.square(targets - values)
    return keras.losses.huber(targets[..., None], values[..., None], huber_delta)


def soft_update(target: list[Tensor], online: list[Tensor], tau: float) -> None:
    for follower, leader in zip(target, online, strict=True):
        follower.assign(follower + tau * (leader - follower))
