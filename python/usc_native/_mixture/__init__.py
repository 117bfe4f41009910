"""Mixtures of the true values."""
