"""The `pyport` program, in a process of its own."""

import sys

from pyport import cli


def main() -> None:
    if sys.argv[1:2] in (["run"], ["explain"], ["verify"]):
        # xgboost loads scikit-learn if it can, which takes most of a second. These never use it.
        sys.modules["sklearn"] = None  # type: ignore[assignment]
    cli.main()


if __name__ == "__main__":
    main()
