"""The `pyport` program, in a process of its own."""

import signal
import sys

from pyport import cli


def main() -> None:
    if sys.argv[1:2] in (["run"], ["explain"], ["verify"]):
        # xgboost loads scikit-learn if it can, which takes most of a second. These never use it.
        sys.modules["sklearn"] = None  # type: ignore[assignment]
    # As an exception, so that children are ended and temporary files removed on the way out.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    cli.main()


if __name__ == "__main__":
    main()
