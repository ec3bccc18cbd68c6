"""Where conda-forge is to be found, by the settings that the user gave conda or mamba."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from pyport.errors import InputError

NAME = "conda-forge"


@dataclass(frozen=True)
class Channel:
    """How to reach conda-forge.

    Attributes:
        address: A mirror's URL, or the channel's name for its own site.
        patience: The seconds for which a server may stay silent.
        environment: Variables that give the downloader its proxies and certificates.
    """

    address: str = NAME
    patience: float = 60
    environment: dict[str, str] = field(default_factory=dict)


def configured_channel() -> Channel:
    """The channel as `.condarc` and the `CONDA_` variables describe it."""
    settings: dict[str, Any] = {}
    for path in _settings_files():
        settings |= _read(path)
    for key in ("channels", "channel_alias", "remote_read_timeout_secs", "ssl_verify"):
        if value := os.environ.get(f"CONDA_{key.upper()}"):
            settings[key] = value.split(",") if key == "channels" else value
    try:
        proxies = settings.get("proxy_servers") or {}
        variables = {f"{key.upper()}_PROXY": proxies.get(key) for key in ("http", "https")}
        if Path(certificates := str(settings.get("ssl_verify"))).is_file():
            variables["SSL_CERT_FILE"] = certificates
        return Channel(
            _address(settings),
            float(settings.get("remote_read_timeout_secs", Channel.patience)),
            {name: str(value) for name, value in variables.items() if value},
        )
    except (AttributeError, TypeError, ValueError) as error:
        raise InputError(f"conda's settings are malformed ({error}); correct .condarc") from error


def _address(settings: dict[str, Any]) -> str:
    listed = [url.strip().rstrip("/") for url in settings.get("channels") or ()]
    homes = [(settings.get("custom_channels") or {}).get(NAME), settings.get("channel_alias")]
    candidates = [
        *((settings.get("mirrored_channels") or {}).get(NAME) or ()),
        *(url for url in listed if url.endswith(f"/{NAME}")),
        *(f"{home.rstrip('/')}/{NAME}" for home in homes if home),
        NAME,
    ]
    return os.path.expandvars(candidates[0])


def _settings_files() -> list[Path]:
    """In conda's order, in which a later file overrides an earlier one."""
    home, variable = Path.home(), os.environ.get
    folders = [
        "C:/ProgramData/conda" if os.name == "nt" else "/etc/conda",
        variable("CONDA_ROOT"),
        Path(variable("XDG_CONFIG_HOME") or home / ".config", "conda"),
        home / ".conda",
        home,
        variable("CONDA_PREFIX"),
    ]
    names = (".condarc", "condarc", ".mambarc")
    paths = [Path(folder, name) for folder in folders if folder for name in names]
    return [path for path in (*paths, Path(variable("CONDARC", ""))) if path.is_file()]


def _read(path: Path) -> dict[str, Any]:
    try:
        return dict(yaml.safe_load(path.read_bytes()) or {})
    except (OSError, yaml.YAMLError, TypeError, ValueError) as error:
        raise InputError(f"cannot read conda's settings in {path}; correct the file") from error
