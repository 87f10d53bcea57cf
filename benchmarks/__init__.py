"""Figures beside their targets. `make bench` runs them all, `python -m benchmarks NAME` one."""
