"""The `pyport` program, in a process of its own."""

import gc
import signal
import sys

from pyport import cli


def main() -> None:
    if sys.argv[1:2] in (["run"], ["explain"], ["verify"]):
        # xgboost loads scikit-learn if it can, which takes most of a second. These never use it.
        sys.modules["sklearn"] = None  # type: ignore[assignment]
    # As an exception, so that children are ended and temporary files removed on the way out.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    # The collector would walk the libraries' objects again and again, and once more at exit.
    gc.set_threshold(50_000)
    try:
        cli.main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    main()
