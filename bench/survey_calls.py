"""The calls that survey.py times, each with a check of its answer."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import usc_native as usc
from survey_inputs import CLUSTERS, Input, relevant_columns


class WrongAnswerError(Exception):
    """A result that the planted clusters, or NumPy, contradict."""


def require(holds: object, complaint: str) -> None:
    if not holds:
        raise WrongAnswerError(complaint)


@dataclass
class Case:
    """An input, and `timed(name, call)`, which measures a step and returns its result."""

    given: Input
    threads: int
    timed: Callable[[str, Callable[[], Any]], Any]

    def build(self) -> usc.UncertainData:
        constructor = getattr(usc.UncertainData, self.given.constructor)
        data: usc.UncertainData = constructor(**self.given.arguments)
        return data.with_period(self.given.period) if self.given.period else data

    def fit(self, function: Callable[..., Any], *args: Any, **options: Any) -> tuple[Any, Any]:
        """The data, and the result of `function` on it. Points are passed as a plain array."""
        data = self.given.means if self.given.constructor == "from_points" else self.build()
        options |= {"random_state": 0, "n_threads": self.threads, "progress": False}
        return data, self.timed("fit", lambda: function(data, *args, **options))

    def use(self, data: Any, result: Any) -> None:
        """Time and check what users do with a result."""
        if hasattr(result, "predict"):
            same = np.mean(self.timed("predict", lambda: result.predict(data)) == result.labels)
            require(same >= 0.95, f"predict repeats {same:.1%} of the labels")
        frame = self.timed("to_frame", result.to_frame)
        require(np.array_equal(frame["label"], result.labels), "to_frame changes the labels")
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "result.usc"
            loaded = self.timed("save", lambda: result.save(path) or usc.load(path))
        require(np.array_equal(loaded.labels, result.labels), "saving changes the labels")

    def require_recovery(
        self, result: Any, least: float = 0.9, *, complete_only: bool = False
    ) -> None:
        vague = np.isnan(self.given.means) | self.given.arguments.get("upper_limits", False)
        left_out = complete_only & vague.any(axis=1)
        score = usc.metrics.class_f1(np.where(left_out, -1, self.given.labels), result)
        require(score >= least or not self.given.planted, f"F1 is {score:.3f}")


def construct(case: Case) -> None:
    data = case.timed("fit", case.build)
    require(np.nanquantile(np.abs(data.mean - case.given.means), 0.8) < 5, "the means have moved")


def from_frame(case: Case) -> None:
    data = case.build()
    names = list(data.feature_names)
    frame = pd.DataFrame(np.hstack([data.mean, data.std]), columns=names + [f"{x}e" for x in names])
    read = case.timed("fit", lambda: usc.UncertainData.from_frame(frame, names, "{}e"))
    require(np.array_equal(read.std, data.std, equal_nan=True), "the errors have changed")


def standardize(case: Case) -> None:
    mean = case.timed("fit", case.build().standardize).mean
    centered = np.abs(np.nanmean(mean, axis=0)).max() < 0.05
    require(centered or case.given.period, "the columns are not centered")


def sample(case: Case) -> None:
    data = case.build()
    draws = case.timed("fit", lambda: data.sample(2, 0))
    require(
        np.nanmax(np.abs(draws[:, 0] - data.mean) - 8 * data.std) < 5, "a draw is far from its pdf"
    )


def subspace(case: Case, function: Callable[..., Any], *args: Any) -> None:
    data, result = case.fit(function, *args)
    case.use(data, result)
    case.require_recovery(result)


def weighted_subspace(case: Case) -> None:
    people = np.random.default_rng(0).lognormal(8, 1, len(case.given.labels))
    subspace(case, partial(usc.subspace_clustering, sample_weight=people))


def gaussian_mixture(case: Case) -> None:
    """A cluster may take several components, but no component may span two clusters."""
    data, result = case.fit(usc.gaussian_mixture)
    case.use(data, result)
    usual = pd.crosstab(result.labels, case.given.labels).idxmax(axis=1)
    case.require_recovery(usual.loc[result.labels].to_numpy())


def denoise(case: Case) -> None:
    data, k = case.build(), len(case.given.centers)
    result = usc.gaussian_mixture(data, k, n_init=1, random_state=0, n_threads=case.threads)
    require(
        np.isfinite(case.timed("predict", lambda: result.score_samples(data))).all(), "no score"
    )
    truth = case.timed("fit", lambda: result.denoise(data))
    require(np.isfinite(truth.mean).all(), "a true value is missing")


def hypercube(case: Case) -> None:
    data, result = case.fit(usc.hypercube_clustering, 6 if case.given.planted else 1)
    case.use(data, result)
    # Its score trades members for columns, and with many columns some always agree by chance.
    case.require_recovery(result, 0.6 if data.shape[1] > len(data) else 0.9)


def proclus(case: Case) -> None:
    subspace(case, usc.proclus, CLUSTERS, relevant_columns(case.given.means.shape[1]))


def centers(case: Case, function: Callable[..., Any], **options: Any) -> None:
    """The centers must cost about as little as the planted ones, and no less than the bound."""
    data, result = case.fit(function, len(case.given.centers), **options)
    case.use(data, result)
    labels = case.given.labels if result.assigned else None
    planted = usc.expected_cost(
        data, case.given.centers, result.objective, labels=labels, random_state=0
    )
    # The guaranteed methods choose among the data's locations, which can cost twice as much.
    most = 1.03 * planted * (1 if result.center_indices is None else 2)
    require(result.cost <= most, f"costs {result.cost / planted:.3f} times the planted centers")
    require((result.lower_bound or 0) <= most, "the lower bound is too high")


def expected_cost(case: Case, objective: str) -> None:
    """Distance is convex, so the cost is at least that of the means, and errors bound the rest."""
    given = case.given
    _, cost = case.fit(usc.expected_cost, given.centers, objective, labels=given.labels)
    total = np.sum if objective == "median" else np.max
    data = case.build()
    distances = np.sqrt(np.nansum((data.mean - given.centers[given.labels]) ** 2, axis=1))
    reaches = distances + 4 * np.sqrt(np.nansum(data.std**2, axis=1))
    least, most = 0.8 * total(distances), 1.5 * total(reaches)
    require(least <= cost <= most, f"{cost:.6g} is not from {least:.6g} to {most:.6g}")


def fdbscan(case: Case) -> None:
    """`eps` is set the usual way, at the knee of the distances to the tenth neighbour."""
    means = case.given.means
    own = means[(case.given.labels == 0) & ~np.isnan(means).any(axis=1)]
    own = own if len(own) > 10 else np.nan_to_num(means - case.given.centers[case.given.labels])
    norms = np.einsum("ij,ij->i", own, own)
    tenth = [np.partition(norms - 2 * own @ x + x @ x, 10)[10] for x in own[:50]]
    errors = 0 if case.given.constructor == "from_points" else 0.25 * means.shape[1]
    data, result = case.fit(usc.fdbscan, float(np.sqrt(np.quantile(tenth, 0.95) + errors)))
    case.use(data, result)
    case.require_recovery(result.labels, complete_only=True)


def stability(case: Case) -> None:
    def cluster(world: Any) -> Any:
        return np.nan_to_num(world[:, 0] // 20).astype(np.int64)

    _, result = case.fit(usc.stability, cluster, n_worlds=10)
    case.timed("to_frame", result.to_frame)
    case.require_recovery(result.labels)


def metrics(case: Case) -> None:
    labels = case.given.labels
    score = case.timed("fit", lambda: usc.metrics.class_f1(labels, labels // 2))
    require(abs(score - (4 * 2 / 3 + 1) / 5) < 0.01, f"F1 is {score:.3f}")


CALLS: dict[str, Callable[[Case], None]] = {
    "construct": construct,
    "from_frame": from_frame,
    "standardize": standardize,
    "sample": sample,
    "subspace_clustering": lambda case: subspace(case, usc.subspace_clustering),
    "weighted_subspaces": weighted_subspace,
    "gaussian_mixture": gaussian_mixture,
    "denoise": denoise,
    "hypercube_clustering": hypercube,
    "proclus": proclus,
    "k_means": partial(centers, function=usc.k_means),
    "k_means_unassigned": partial(centers, function=usc.k_means, assigned=False),
    "k_median": partial(centers, function=usc.k_median),
    "k_median_certified": partial(centers, function=usc.k_median, certify=True),
    "k_center": partial(centers, function=usc.k_center),
    "k_center_bicriteria": partial(centers, function=usc.k_center_bicriteria),
    "k_center_constant_factor": partial(centers, function=usc.k_center_constant_factor),
    "expected_median": partial(expected_cost, objective="median"),
    "expected_center": partial(expected_cost, objective="center"),
    "fdbscan": fdbscan,
    "stability": stability,
    "metrics": metrics,
}
