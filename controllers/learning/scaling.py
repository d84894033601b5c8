"""Input scaling, fitted to the first part of training and then kept."""

from typing import Any

import numpy as np

from fleetsim.training.learner import Floats

from .backend import keras, tf
from .networks import Tensor

FITTING_SHARE = 0.15  # of the budget
MOST_ROWS = 4096
KEPT = 0.7  # the weight of the earlier rollouts' moments
LEAST_SPREAD = 0.02
LEAST_VARIANCE = 0.05  # of a standardised direction: rarer ones are not magnified further


class Scaling:
    """Centres features and removes most of their correlation, since many nearly repeat each other."""

    def __init__(self, name: str, width: int) -> None:
        def variable(part: str, value: Any) -> Any:
            return keras.Variable(value, dtype="float32", trainable=False, name=part)

        self._centre, self._matrix = variable("centre", np.zeros(width)), variable("matrix", np.eye(width))
        self._covariance = variable("covariance", np.zeros((width, width)))
        self.variables = {
            f"{name}/{each.name}": each for each in (self._centre, self._matrix, self._covariance)
        }

    def __call__(self, values: Tensor) -> Tensor:
        flat = tf.reshape(values - self._centre, (-1, values.shape[-1]))
        return tf.reshape(flat @ self._matrix, values.shape)

    def fit(self, rows: Floats) -> None:
        rows = rows[:: 1 + len(rows) // MOST_ROWS]
        kept = KEPT if self._covariance.numpy().any() else 0.0
        centre = kept * self._centre.numpy() + (1 - kept) * rows.mean(axis=0, dtype=np.float64)
        covariance = kept * self._covariance.numpy() + (1 - kept) * (rows - centre).T @ (rows - centre) / len(
            rows
        )
        spread = np.maximum(np.sqrt(covariance.diagonal()), LEAST_SPREAD)
        variances, axes = np.linalg.eigh(covariance / np.outer(spread, spread))
        self._centre.assign(centre)
        self._covariance.assign(covariance)
        self._matrix.assign((axes / np.sqrt(np.abs(variances) + LEAST_VARIANCE)) @ axes.T / spread[:, None])
