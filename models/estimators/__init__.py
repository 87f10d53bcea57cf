"""Fitted scikit-learn estimators as plain arrays, which are safe to load and outlive releases."""
