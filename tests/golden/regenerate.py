"""Have R write the goldens: `python -m tests.golden.regenerate [CASE]...`."""

import tempfile

import click

from tests.golden.cases import CASES, FIXTURES, record


@click.command()
@click.argument("cases", nargs=-1, type=click.Choice(CASES))
def regenerate(cases):
    """Record CASES, or all of them, into fixtures/."""
    for case in cases or CASES:
        with tempfile.TemporaryDirectory() as folder:
            record(case, folder).save(FIXTURES / case)
        click.echo(f"recorded {case}")


if __name__ == "__main__":
    regenerate()
