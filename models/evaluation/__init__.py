"""Splits by participant, metrics and hybrid accuracy."""
