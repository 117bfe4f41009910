"""Subspace scores from their definitions, on sets of (object, dimension) cells."""

from collections import Counter
from itertools import chain, product

import numpy as np
from scipy.optimize import linear_sum_assignment


def cells(clustering):
    return [set(product(objects, dimensions)) for objects, dimensions in clustering]


def mean_best_f1(first, second):
    def f1(a, b):
        return 2 * len(a & b) / (len(a) + len(b)) if a & b else 0

    return np.mean([max(f1(a, b) for b in cells(second)) for a in cells(first)])


def _coverage(first, second):
    a, b = Counter(chain(*cells(first))), Counter(chain(*cells(second)))
    return (a | b).total(), (a & b).total()


def rnia(first, second):
    union, intersection = _coverage(first, second)
    return 1 - intersection / union


def largest_matching(shared):
    return shared[linear_sum_assignment(shared, maximize=True)].sum()


def clustering_error(first, second):
    others = cells(second)
    shared = np.array([[len(a & b) for b in others] for a in cells(first)])
    return 1 - largest_matching(shared) / _coverage(first, second)[0]
