"""Classifiers compared on a study's own measurements."""
