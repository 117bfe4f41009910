"""Clusters that live in some of the columns."""
