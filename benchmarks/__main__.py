import argparse
import sys
from importlib import import_module

BENCHMARKS = (
    "format_speed",
    "worker_speed",
    "site_speed",
    "tic_speed",
    "tic_accuracy",
    "gait_speed",
    "gait_accuracy",
    "voice_speed",
    "voice_accuracy",
    "hybrid_accuracy",
    "import_speed",
    "live_speed",
    "learning_speed",
    "learning_accuracy",
    "review_speed",
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(BENCHMARKS)}")
    names = parser.parse_args().names or BENCHMARKS
    if unknown := set(names) - set(BENCHMARKS):
        parser.error(f"no such benchmark: {', '.join(unknown)}")

    missed = 0
    for name in names:
        module = import_module(f"benchmarks.{name}")
        print(f"\n{name}: {module.__doc__}", flush=True)
        for target in module.run():
            print(target, flush=True)
            missed += not target.met
    sys.exit(f"\nMissed: {missed}" if missed else 0)


main()
