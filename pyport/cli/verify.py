"""`pyport verify`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from pyport.cli.console import printable, progress_bars, say, show_summary
from pyport.cli.workflow_options import data_argument, workflow_options
from pyport.errors import InputError

if TYPE_CHECKING:
    from pyport.verify import Comparison, Recording
    from pyport.workflow import Settings

DIFFERS = 1

_FILE = click.Path(dir_okay=False, path_type=Path)
_FOLDER = click.Path(file_okay=False, path_type=Path)
_COLOURS = {"equal": "green", "differs": "red", "unchecked": "yellow"}


@click.command("verify")
@data_argument
@click.option("--script", type=_FILE, help="Run this R script, and replay its calls in Python.")
@click.option("--record", type=_FOLDER, metavar="DIR", help="Keep R's results in this folder.")
@click.option("--golden", type=_FOLDER, metavar="DIR", help="Check a recording, without R.")
@click.option("--json", type=_FILE, help="Write the outcome as JSON.")
@click.option("--junit", type=_FILE, help="Write the outcome as JUnit XML.")
@click.option("--html", type=_FILE, help="Write a page for a reviewer.")
@click.option(
    "--r-python",
    metavar="PATH",
    help="Use your own R, through this Python's rpy2.  [default: the pinned R]",
)
@click.option(
    "--timeout",
    type=click.IntRange(min=1),
    default=3600,
    show_default=True,
    metavar="SECONDS",
    help="Stop R after this long.",
)
@workflow_options
def command(
    data: Path | None,
    script: Path | None,
    record: Path | None,
    golden: Path | None,
    r_python: str | None,
    timeout: float,
    settings: Settings,
    **reports: Path | None,
) -> int:
    """Compare R and the port, stage by stage and bit for bit.

    DATA is a CSV file; without it, the bundled Ames table is used. The exit code is 0 if they are
    equal, and 1 if they differ or nothing could be checked.
    """
    from pyport.files import write_files
    from pyport.verify import Recording, check_recording, outputs

    given = _given(settings)
    if golden and (record or r_python):
        raise InputError("--golden runs no R, so it does not go with --record or --r-python")
    if script and (data or given.keys() - {"r_xgboost", "seed"}):
        raise InputError("a script has its own data and settings; give only --r-xgboost or --seed")
    source = script or data
    _check_outputs(record, golden, source, [path for path in reports.values() if path])
    if golden:
        recording = Recording.load(golden)
    else:
        recording, given = _record(data, script, settings, r_python, timeout), {}
    if record:
        recording.save(record)
    with progress_bars() as progress:
        result = check_recording(recording, source if golden else None, given, progress=progress)
    writers = {"json": outputs.as_json, "junit": outputs.as_junit, "html": outputs.as_html}
    write_files({path: writers[kind](result) for kind, path in reports.items() if path})
    _show(result.comparison)
    return 0 if result.comparison.passed else DIFFERS


def _given(settings: Settings) -> dict[str, Any]:
    """The settings that the command line names, as opposed to those left at their defaults."""
    source = click.get_current_context().get_parameter_source

    def named(values: dict[str, Any]) -> dict[str, Any]:
        return {k: v for k, v in values.items() if source(k) is ParameterSource.COMMANDLINE}

    values = settings.to_dict()
    groups = {group: named(values[group]) for group in ("read", "encode")}
    return named(values) | {group: fields for group, fields in groups.items() if fields}


def _check_outputs(
    record: Path | None, golden: Path | None, source: Path | None, reports: list[Path]
) -> None:
    from pyport.files import check_writable
    from pyport.stages.recording import ARRAYS, MANIFEST, check_replaceable

    taken = {source.resolve()} if source else set()
    if folder := record or golden:
        taken |= {(folder / name).resolve() for name in (ARRAYS, MANIFEST)}
    for path in reports:
        check_writable(path.parent)
        if path.resolve() in taken:
            raise InputError(f"{path} is an input or another output; choose another file")
        taken.add(path.resolve())
    if record:
        check_writable(record)
        check_replaceable(record)


def _record(
    data: Path | None, script: Path | None, settings: Settings, python: str | None, timeout: float
) -> Recording:
    from pyport.verify import record_script, record_workflow

    if sys.stderr.isatty():
        say("Running R, on one thread")
    if script is None:
        return record_workflow(data, settings, python=python, timeout=timeout)
    return record_script(
        script, r_xgboost=settings.r_xgboost, seed=settings.seed, python=python, timeout=timeout
    )


def _show(comparison: Comparison) -> None:
    from pyport.verify.outputs import table_rows

    rows = table_rows(comparison)
    widths = [max((len(row[column]) for row in rows), default=0) for column in (0, 1)]
    for name, status, summary in rows:
        result = click.style(status.ljust(widths[1]), fg=_COLOURS.get(status))
        click.echo(f"{printable(name):<{widths[0]}}  {result}  {printable(summary)}")
    click.secho("\n" * bool(rows) + printable(comparison.verdict), bold=True)
    if comparison.first:
        show_summary(comparison.first.details())
