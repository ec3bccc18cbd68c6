"""The pinned R environments, installed on first use into the user's cache."""

import asyncio
import hashlib
import os
import shutil
import sys
import tomllib
from importlib.resources import files
from pathlib import Path

import filelock
import platformdirs

from pyport.errors import MissingComponentError


def cache_folder() -> Path:
    """Where environments live: `PYPORT_CACHE`, or the platform's cache folder."""
    return Path(os.environ.get("PYPORT_CACHE") or platformdirs.user_cache_dir("pyport")).resolve()


def pinned_packages(r_xgboost: str) -> list[str]:
    """The conda-forge specifications for an R xgboost version."""
    pins = tomllib.loads(files("r_reference").joinpath("environments.toml").read_text("utf-8"))
    return list(pins[r_xgboost]["packages"])


def pinned_environment(r_xgboost: str) -> Path:
    """The prefix of the pinned environment, installed now unless it is already complete."""
    packages = pinned_packages(r_xgboost)
    digest = hashlib.sha256("\n".join(packages).encode()).hexdigest()[:12]
    prefix = cache_folder() / f"r-xgboost-{r_xgboost}-{digest}"
    # A conda prefix cannot be renamed into place, so a marker written last says it is whole.
    marker = prefix / ".complete"
    if marker.exists():
        return prefix
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(f"{prefix}.lock"):
            if not marker.exists():
                print(f"Installing R xgboost {r_xgboost} into {prefix}", file=sys.stderr)
                shutil.rmtree(prefix, ignore_errors=True)
                _install(packages, prefix)
                marker.touch()
    except Exception as error:  # rattler's errors share no base class
        cause = " ".join(str(error).split())
        raise MissingComponentError(
            f"could not install R xgboost {r_xgboost} from conda-forge ({cause}); check the "
            "network and the free space, or set PYPORT_CACHE to another folder"
        ) from error
    return prefix


def _install(packages: list[str], prefix: Path) -> None:
    import rattler

    async def install() -> None:
        records = await rattler.solve(
            ["conda-forge"],
            packages,
            gateway=rattler.Gateway(cache_dir=prefix.parent / "repodata"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(
            records,
            prefix,
            cache_dir=prefix.parent / "packages",
            execute_link_scripts=False,
            show_progress=sys.stderr.isatty(),
        )

    asyncio.run(install())
