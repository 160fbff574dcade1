"""DP-SGD for the question files: their named mistakes, and the defended model of the attack."""

import numpy as np

ORDERS = [*range(2, 64), 128, 256]

# These settings spend epsilon = 4 at delta = 1e-6.
SAMPLING_RATE, STEPS, SIGMA = 0.08, 150, 1.57
CLIP, LEARNING_RATE = 2.0, 0.4


def gradients_of(w: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return (1 / (1 + np.exp(-X @ w)) - y)[:, None] * X


def clipped(gradients: np.ndarray, clip: float) -> np.ndarray:
    return gradients / np.maximum(1, np.linalg.norm(gradients, axis=1, keepdims=True) / clip)


def train_privately(X: np.ndarray, y: np.ndarray, state: np.random.RandomState) -> np.ndarray:
    w = np.zeros(X.shape[1])
    for _ in range(STEPS):
        rows = state.random_sample(len(X)) < SAMPLING_RATE
        total = clipped(gradients_of(w, X[rows], y[rows]), CLIP).sum(axis=0)
        w -= LEARNING_RATE * state.normal(total, SIGMA * CLIP) / (SAMPLING_RATE * len(X))
    return w
