"""Extreme deconvolution, an object at a time, as Bovy, Hogg and Roweis write it.

An object is a list of Gaussians (probability, values, error covariance), with NaN where a value is
missing. A mixture is (weights, means, covariances).
"""

import numpy as np
from scipy.special import logsumexp


def _terms(gaussians, mixture):
    """For each component and Gaussian: the log of its term, and the true value's moments."""
    for c, (weight, mean, covariance) in enumerate(zip(*mixture, strict=True)):
        for chance, values, errors in gaussians:
            seen = ~np.isnan(values)
            total = (covariance + errors)[np.ix_(seen, seen)]
            residual = (values - mean)[seen]
            square = residual @ np.linalg.solve(total, residual)
            log_density = -(square + np.linalg.slogdet(2 * np.pi * total)[1]) / 2
            gain = np.linalg.solve(total, covariance[seen]).T
            yield (
                c,
                np.log(weight * chance) + log_density,
                mean + gain @ residual,
                covariance - gain @ covariance[seen],
            )


def posterior(gaussians, mixture):
    """The log-likelihood, and for each term its component, probability, mean and covariance."""
    components, logs, means, covariances = map(
        np.array, zip(*_terms(gaussians, mixture), strict=True)
    )
    total = logsumexp(logs)
    return total, components, np.exp(logs - total), means, covariances


def log_likelihoods(objects, mixture):
    return np.array([posterior(gaussians, mixture)[0] for gaussians in objects])


def memberships(objects, mixture):
    return np.array([np.bincount(*posterior(gaussians, mixture)[1:3]) for gaussians in objects])


def _moments(shares, means, covariances):
    mean = shares @ means / shares.sum()
    scatter = covariances + (means - mean)[:, :, None] * (means - mean)[:, None]
    return mean, np.tensordot(shares, scatter, 1) / shares.sum()


def denoised(gaussians, mixture):
    return _moments(*posterior(gaussians, mixture)[2:])


def step(objects, object_weights, mixture, covariance="full", shrinkage=0):
    found = [posterior(gaussians, mixture)[1:] for gaussians in objects]
    found = [(c, w * r, m, b) for w, (c, r, m, b) in zip(object_weights, found, strict=True)]
    components, shares, means, covariances = map(np.concatenate, zip(*found, strict=True))
    counts = np.bincount(components, shares)
    k, d = mixture[1].shape
    moments = [_moments(shares * (components == c), means, covariances) for c in range(k)]
    means, covariances = map(np.array, zip(*moments, strict=True))
    if covariance == "diagonal":
        covariances *= np.eye(d)
    prior = shrinkage / (1 - shrinkage) * counts.mean()
    common = common_covariance(mixture[2], covariance)
    covariances = (counts[:, None, None] * covariances + prior * common) / (counts + prior)[
        :, None, None
    ]
    if covariance == "tied":
        covariances[:] = np.average(covariances, axis=0, weights=counts + prior)
    return counts / counts.sum(), means, covariances


def common_covariance(covariances, covariance):
    precision = np.linalg.inv(covariances).mean(axis=0)
    return np.linalg.inv(precision * np.eye(len(precision)) if covariance == "tied" else precision)


def penalty(covariances, covariance, prior):
    """The prior's weight times the divergences of the common covariance from each."""
    ratios = np.linalg.solve(covariances, common_covariance(covariances, covariance)[None])
    traces = np.trace(ratios, axis1=1, axis2=2)
    return prior * (traces - ratios.shape[1] - np.linalg.slogdet(ratios)[1]).sum() / 2
