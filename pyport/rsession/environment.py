"""The pinned R environments and further packages, installed on first use into the user's cache."""

import hashlib
import os
import re
import shutil
import sys
import tomllib
from collections.abc import Collection, Sequence
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import filelock
import platformdirs

from pyport.errors import InputError, MissingComponentError
from pyport.rbase.releases import find_release, version_of
from pyport.rsession.installer import install
from pyport.wording import listed

LIBRARY = Path("lib", "R", "library")
PACKAGE_NAME = re.compile(r"[A-Za-z][A-Za-z0-9.]*")

# A conda prefix cannot be renamed into place, so this file, written last, says that it is whole.
_MARKER = ".complete"


class Layer(NamedTuple):
    """R packages on top of a pinned environment."""

    prefix: Path | None
    """Where they are, unless the environment has them all."""
    absent: list[str]
    """Those that conda-forge does not have for that R."""


def cache_folder() -> Path:
    """Where environments live: `PYPORT_CACHE`, or the platform's cache folder."""
    return Path(os.environ.get("PYPORT_CACHE") or platformdirs.user_cache_dir("pyport")).resolve()


def nearest_build(r_xgboost: str) -> str:
    """The version of the conda-forge build that stands for a release, such as "1.5.1" for "1.5".

    A series without a patch number gets its last build. A series that has none gets the next.
    """
    wanted = version_of(r_xgboost)
    find_release(r_xgboost)

    def distance(build: str) -> tuple[object, ...]:
        version = version_of(build)
        patch = version[2] if version[2:] else 0
        return (
            version[:2] < wanted[:2],
            version[:2],
            abs(patch - wanted[2]) if wanted[2:] else -patch,
        )

    return min(_builds(), key=distance)


def pinned_packages(r_xgboost: str) -> list[str]:
    """The conda-forge specifications for the build that is nearest to a release."""
    return _builds()[nearest_build(r_xgboost)]


def _builds() -> dict[str, list[str]]:
    pins = tomllib.loads(files("r_reference").joinpath("environments.toml").read_text("utf-8"))
    return {
        build.split()[0]: [f"r-base =={each['r']}", f"r-xgboost =={build}", *each["packages"]]
        for each in pins["environment"]
        for build in each["xgboost"]
    }


def pinned_environment(r_xgboost: str) -> Path:
    """The prefix of the pinned environment, installed now unless it is already complete."""
    prefix = _pinned_prefix(r_xgboost)
    _complete(prefix, f"R xgboost {nearest_build(r_xgboost)}", pinned_packages(r_xgboost))
    return prefix


def is_installed(r_xgboost: str) -> bool:
    return (_pinned_prefix(r_xgboost) / _MARKER).exists()


def _pinned_prefix(r_xgboost: str) -> Path:
    series = ".".join(nearest_build(r_xgboost).split(".")[:2])
    return cache_folder() / f"r-xgboost-{series}-{_digest(pinned_packages(r_xgboost))}"


def package_layer(r_xgboost: str, packages: Collection[str]) -> Layer:
    """A prefix with only what these R packages need beyond the pinned environment.

    Each set is solved and installed once. The pins hold, so no package can change a number that
    the pinned ones compute.
    """
    base = pinned_environment(r_xgboost)
    if wrong := [name for name in packages if not PACKAGE_NAME.fullmatch(name)]:
        raise InputError(f"{wrong[0]!r} is not the name of an R package")
    names = sorted(set(packages) - {path.name for path in (base / LIBRARY).iterdir()})
    if not names:
        return Layer(None, [])
    wanted = sorted({f"r-{name.lower()}" for name in names})
    prefix = base.with_name(f"{base.name}+{_digest(wanted)}")
    _complete(prefix, listed(names, 12), pinned_packages(r_xgboost), wanted, base)
    held = {path.name for path in (prefix / LIBRARY).glob("*")}
    return Layer(prefix, [name for name in names if name not in held])


def _digest(specifications: Sequence[str]) -> str:
    return hashlib.sha256("\n".join(specifications).encode()).hexdigest()[:12]


def _complete(
    prefix: Path,
    title: str,
    required: Sequence[str],
    optional: Sequence[str] = (),
    base: Path | None = None,
) -> None:
    marker = prefix / _MARKER
    if marker.exists():
        return
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        # One at a time, since waiting for another's downloads would look like silence.
        with filelock.FileLock(prefix.with_name("installing.lock")):
            if marker.exists():
                return
            print(f"Installing {title} into {prefix}", file=sys.stderr)
            shutil.rmtree(prefix, ignore_errors=True)
            try:
                install(required, prefix, optional, base)
                prefix.mkdir(exist_ok=True)
                marker.touch()
            finally:
                if not marker.exists():
                    shutil.rmtree(prefix, ignore_errors=True)
    except OSError as error:
        cause = " ".join(str(error).split())
        raise MissingComponentError(
            f"could not install {title} from conda-forge ({cause}); check the network and the "
            "free space, name a mirror in .condarc, or set PYPORT_CACHE to another folder"
        ) from error
