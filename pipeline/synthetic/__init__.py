"""Simulated and rendered recordings with known truth, for training, the demo and tests."""
