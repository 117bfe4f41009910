"""Clustering for data whose values are uncertain."""
# ruff: noqa: F403

from . import datasets as datasets
from . import metrics as metrics
from ._build_info import build_info as build_info
from ._centers import *
from ._data import UncertainData as UncertainData
from ._fdbscan import *
from ._stability import *
from ._subspace.hypercube import *
from ._subspace.mixture import *
from ._subspace.proclus import *
