"""Speed and accuracy beside their targets. `make bench` runs all; `python -m benchmarks NAME` one."""
