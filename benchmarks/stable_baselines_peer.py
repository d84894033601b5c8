"""Prints the updates a second of Stable-Baselines3's DQN, for stable_baselines.py.

Its environment does no work, and it acts on as many environments at once as `ddqn` has lanes.
"""

import json
import sys
import time

import gymnasium
import numpy as np
import torch
from stable_baselines3 import DQN
from stable_baselines3.common.vec_env import DummyVecEnv

STEPS = 2000
ROUTE_STEPS = 7


class Idle(gymnasium.Env):
    def __init__(self, state, actions):
        self.observation_space = gymnasium.spaces.Box(0, 1, (state,), np.float32)
        self.action_space = gymnasium.spaces.Discrete(actions)
        self.observations, self.steps = (
            np.random.default_rng(0).random((ROUTE_STEPS + 1, state), np.float32),
            0,
        )

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return self.observations[0], {}

    def step(self, action):
        self.steps += 1
        return self.observations[self.steps], -0.1, self.steps == ROUTE_STEPS, False, {}


def updates_a_second(task):
    torch.set_num_threads(1)
    env = DummyVecEnv([lambda: Idle(task["state"], task["actions"])] * task["lanes"])
    model = DQN(
        "MlpPolicy", env, task["learning_rate"], task["replay"], learning_starts=0, batch_size=task["batch"],
        tau=task["tau"], gamma=1.0, train_freq=1, gradient_steps=-1, target_update_interval=task["lanes"],
        policy_kwargs={"net_arch": task["widths"]}, device="cpu", seed=0,
    )  # fmt: skip
    rates = []
    for _ in range(3):
        before, began = model._n_updates, time.process_time()
        model.learn(STEPS, reset_num_timesteps=False)
        rates.append((model._n_updates - before) / (time.process_time() - began))
    return max(rates)


if __name__ == "__main__":
    print(updates_a_second(json.loads(sys.argv[1])))
