"""A model's booster, as pyport's value and as the xgboost library's object."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from pyport.trees import Ensemble, ensemble_bytes, read_ensemble

if TYPE_CHECKING:
    import xgboost as xgb


class HeldBooster:
    """Either form makes the other on first use, so that scoring never loads the library.

    The library's object can be changed by whoever has it, and is then the one that counts. If it is
    made here, it gets the `settings` of the training, as one that the library trained would have.
    """

    def __init__(
        self, booster: "Ensemble | xgb.Booster", settings: Sequence[tuple[str, str]] = ()
    ) -> None:
        self._settings = list(settings)
        self._ensemble: Ensemble | None = None
        self._library: xgb.Booster | None = None
        self._rounds_read = 0
        if isinstance(booster, Ensemble):
            # R allows names that Python's xgboost refuses, so the model keeps them instead.
            self._ensemble = replace(booster, feature_names=None)
        else:
            self._library = booster

    @property
    def ensemble(self) -> Ensemble:
        library = self._library
        if library is not None:
            rounds = library.num_boosted_rounds()
            if self._ensemble is None or rounds != self._rounds_read:
                self._ensemble, self._rounds_read = library_ensemble(library), rounds
        assert self._ensemble is not None
        return self._ensemble

    @property
    def library(self) -> "xgb.Booster":
        if self._library is None:
            import xgboost as xgb

            library = xgb.Booster(model_file=bytearray(ensemble_bytes(self.ensemble)))
            library.set_param(self._settings)
            self._rounds_read = library.num_boosted_rounds()
            self._library = library
        return self._library

    @property
    def attributes(self) -> Mapping[str, str]:
        if self._library is None:
            return self.ensemble.attributes
        return {name: text for name, text in self._library.attributes().items() if text is not None}


def library_ensemble(booster: "xgb.Booster") -> Ensemble:
    """What one of the library's boosters holds now."""
    return read_ensemble(bytes(booster.save_raw("ubj")), "the booster")
