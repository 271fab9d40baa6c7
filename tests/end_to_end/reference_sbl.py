"""docs/sbl.md in dense NumPy, with none of the engine's short cuts."""

import numpy as np
from scipy.special import expit

LARGEST_FACTOR = 1024


def standardised(raw):
    """With a column of ones."""
    raw = raw.astype(float)
    return np.column_stack([(raw - raw.mean(0)) / raw.std(0), np.ones(len(raw))])


def solve(x, y, gamma):
    def objective(b):
        return np.logaddexp(0, (1 - 2 * y) * (x @ b)).sum() + (b * b / gamma).sum() / 2

    b = np.zeros(x.shape[1])
    for _ in range(200):
        mu = expit(x @ b)
        hessian = (x.T * mu * (1 - mu)) @ x + np.diag(1 / gamma)
        step = np.linalg.solve(hessian, x.T @ (mu - y) + b / gamma)
        if np.abs(step).max() < 1e-11:
            return b, mu, hessian
        while objective(b - step) > objective(b) + 1e-9:
            step /= 2
        b = b - step
    raise AssertionError("the reference did not converge")


def shares(x, mu, hessian, gamma, estimate):
    """`estimate` may be None, for the choice that `curvature=auto` makes."""
    if not (min(x.shape) > LARGEST_FACTOR if estimate is None else estimate):
        return 1 - np.diag(np.linalg.inv(hessian)) / gamma
    z = mu * (1 - mu)
    h, c = z @ x**2, 1
    for _ in range(3000):
        c = (z / (1 + z * (1 / (1 / gamma + c * h)).sum())).sum() / z.sum()
    return gamma * c * h / (1 + gamma * c * h)


def fit(raw, y, plain=False, estimate=None, iterations=10, prune=0.01):
    """The selected columns, and their standardised weights and errors."""
    n, p = raw.shape
    x = standardised(raw)
    columns = np.arange(p)
    gamma = np.append(np.full(p, 1 if plain else min(1, 10 / p)), 100.0)
    u = np.sqrt(2 * np.log(p))
    for k in range(1, iterations + 1):
        b, mu, hessian = solve(x, y, gamma)
        e = shares(x, mu, hessian, gamma, estimate)
        keep = np.append(abs(b[:-1]) > prune * abs(b[:-1]).max(), True)
        if not plain:
            if k == 1:
                first_mean = e[:-1].mean()
            t = (abs(b) * np.diag(hessian) / np.linalg.norm(y - mu))[:-1]
            keep[:-1] &= t > min(1, k / 4) * min(u, max(t.max() / 4, 1.5 * u * first_mean))
            left = y - solve(x[:, keep], y, gamma[keep])[1]
            keep |= abs(x.T @ left) > u * np.linalg.norm(left)
        gamma[:-1] = (abs(b) * np.sqrt(gamma / e))[:-1]
        x, gamma, columns = x[:, keep], gamma[keep], columns[keep[:-1]]
        if not plain and x.shape[1] <= LARGEST_FACTOR:
            likeness = (x[:, :-1].T @ x[:, :-1] / n) ** 64
            gamma[:-1] = likeness @ gamma[:-1] / likeness.sum(1)
    return finished(x, y, gamma, columns, estimate)


def fit_ard(raw, y, iterations, estimate=None):
    """Likewise for `ard`, with too few rounds to settle."""
    x, columns = standardised(raw), np.arange(raw.shape[1])
    gamma = np.append(np.ones(len(columns)), 100.0)
    for _ in range(iterations):
        b, mu, hessian = solve(x, y, gamma)
        gamma[:-1] = (b * b / shares(x, mu, hessian, gamma, estimate))[:-1]
        keep = gamma >= 1e-6
        x, gamma, columns = x[:, keep], gamma[keep], columns[keep[:-1]]
    return finished(x, y, gamma, columns, estimate)


def finished(x, y, gamma, columns, estimate):
    b, mu, hessian = solve(x, y, gamma)
    errors = np.sqrt(gamma * (1 - shares(x, mu, hessian, gamma, estimate)))
    return columns, b[:-1], errors[:-1]
