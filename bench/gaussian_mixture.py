"""Scores and times `gaussian_mixture`.

python bench/gaussian_mixture.py steps recovery peer million limits
"""

import argparse
import resource
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits

import usc_native as usc
from subspace_cases import one_factor
from usc_native._types import Floats

Parameters = tuple[Floats, Floats, Floats]


def random_roots(rng: np.random.Generator, count: int, d: int) -> Floats:
    """Factors of random covariances whose variances are 1 on average."""
    return rng.normal(0, (d + 2) ** -0.5, (count, d, d + 2))


def simulate(n: int, d: int, k: int, spread: float, seed: int) -> tuple[Floats, Floats, Parameters]:
    """Observed values, error covariances as large as the clusters', and the true mixture."""
    rng = np.random.default_rng(seed)
    weights, means = rng.dirichlet(np.full(k, 10)), rng.normal(0, spread, (k, d))
    clusters, errors = random_roots(rng, k, d), random_roots(rng, n, d)
    labels = rng.choice(k, n, p=weights)
    values = means[labels] + np.einsum("nij,nj->ni", errors, rng.normal(size=(n, d + 2)))
    for c in range(k):
        values[labels == c] += rng.normal(size=(np.sum(labels == c), d + 2)) @ clusters[c].T
    truth = weights, means, clusters @ clusters.swapaxes(1, 2)
    return values, errors @ errors.swapaxes(1, 2), truth


def seconds_per_step(fit: Callable[[int], object], steps: int) -> float:
    """The time that further steps add, so that neither side pays for setting out."""

    def timed(count: int) -> float:
        start = time.process_time()
        fit(count)
        return time.process_time() - start

    return (min(timed(steps + 1) for _ in range(3)) - min(timed(1) for _ in range(3))) / steps


def step_times(n: int, d: int, k: int, spread: float) -> tuple[float, float, float]:
    """Nanoseconds per object and component: scikit-learn, exact values, and full errors."""
    values, errors, start = simulate(n, d, k, spread, 0)

    def peer(steps: int) -> object:
        return GaussianMixture(
            k, max_iter=steps, tol=0, init_params="random_from_data", weights_init=start[0],
            means_init=start[1], precisions_init=np.linalg.inv(start[2]),
        ).fit(values)  # fmt: skip

    def own(data: Any) -> Callable[[int], object]:
        return lambda steps: usc.gaussian_mixture(
            data, init=start, max_iter=steps, tol=0, shrinkage=0, n_threads=1
        )

    exact = seconds_per_step(own(values), 30)
    full = (
        seconds_per_step(own(usc.UncertainData.from_gaussian(values, cov=errors)), 12)
        if d <= 16
        else np.nan
    )
    unit = 1e9 / (n * k)
    return unit * seconds_per_step(peer, 6), unit * exact, unit * full


def steps() -> None:
    for name, spread in (("apart", 4.0), ("overlapping", 0.3)):
        for d in (2, 5, 16, 64):
            with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
                peer, exact, full = step_times(20_000, d, 10, spread)
            print(
                f"{name:12} d = {d:2}: scikit-learn {peer:6.1f} ns; exact {exact:6.1f} ns "
                f"({peer / exact:.1f}x); full errors {full:6.1f} ns ({peer / full:.2f}x)",
                flush=True,
            )


def recovery() -> None:
    for n, d, k in ((2000, 2, 3), (5000, 3, 5), (5000, 5, 8), (10_000, 10, 4)):
        right, shifts, ratios = 0, [], []
        for seed in range(20):
            values, errors, (_, means, covariances) = simulate(n, d, k, 12 / np.sqrt(d), seed)
            result = usc.gaussian_mixture(
                usc.UncertainData.from_gaussian(values, cov=errors), random_state=seed
            )
            if len(result.weights) != k:
                continue
            right += 1
            _, order = linear_sum_assignment(np.linalg.norm(means[:, None] - result.means, axis=2))
            shifts.append(np.mean(result.means[order] - means))
            ratios.append(
                np.einsum("cjj", result.covariances).sum() / np.einsum("cjj", covariances).sum()
            )
        print(
            f"n = {n}, d = {d}, k = {k}: k is right in {right} of 20; means are off by "
            f"{np.mean(shifts):+.3f}, variances are {np.mean(ratios):.3f} of the truth",
            flush=True,
        )


def peer() -> None:
    from astroML.density_estimation import XDGMM

    for n, d, k, spread in ((600, 2, 3, 3.0), (800, 2, 5, 3.0), (600, 4, 4, 1.5)):
        values, errors, _ = simulate(n, d, k, spread, 1)
        with warnings.catch_warnings(action="ignore"):
            best = max(
                XDGMM(k, random_state=seed).fit(values, errors).logL(values, errors)
                for seed in range(10)
            )
        data = usc.UncertainData.from_gaussian(values, cov=errors)
        own = usc.gaussian_mixture(data, k, covariance="full", random_state=0).log_likelihood
        print(
            f"n = {n}, d = {d}, k = {k}: {own - best:+.3f} nats over the best of ten XDGMM runs",
            flush=True,
        )


def million() -> None:
    for spread in (4.0, 1.5):
        values, errors, _ = simulate(1_000_000, 5, 20, spread, 0)
        data = usc.UncertainData.from_gaussian(values, cov=errors)
        del values, errors
        start = time.perf_counter()
        result = usc.gaussian_mixture(data, 20, random_state=0, n_threads=2)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        print(
            f"centers spread by {spread}: {time.perf_counter() - start:.1f} s,"
            f" {result.n_iter} steps, "
            f"converged: {result.converged}, peak {peak:.2f} GB",
            flush=True,
        )


def limits() -> None:
    """One Gaussian, with 60% of each column below a limit."""
    for d, correlation in [(1, 0.0), (2, 0.6), (6, 0.5), (2, 0.9), (6, 0.9)]:
        values = one_factor(np.random.default_rng(1), (20_000, d), correlation)
        limit = np.quantile(values, 0.6, axis=0)
        data = usc.UncertainData.from_gaussian(
            np.maximum(values, limit), 0, upper_limits=values < limit
        )
        result = usc.gaussian_mixture(data, 1, random_state=0)
        print(
            f"{d} columns correlated at {correlation}:",
            f"means off by {np.mean(result.means - values.mean(axis=0)):.3f},",
            f"spreads {np.mean(result.spreads / values.std(axis=0)):.3f} of the true ones",
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (steps, recovery, peer, million, limits)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    for chosen in parser.parse_args().parts:
        parts[chosen]()
