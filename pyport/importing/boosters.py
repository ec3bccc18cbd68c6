"""The booster in an R object, and what R keeps beside it."""

from pyport.boosting import Model
from pyport.boosting.matrices import default_names
from pyport.errors import InputError
from pyport.rbase.releases import release_of
from pyport.rds import Opaque, RObject, Vector
from pyport.trees import Ensemble, read_ensemble

MAX_FEATURES = 2**22

_ALTREP = "xgboost::XGBAltrepPointerClass"


def booster_model(saved: RObject | bytes, name: str = "the booster") -> Model:
    """An `xgb.Booster` of any release, or its bytes, with no encoding and no classes."""
    ensemble = read_ensemble(_contents(saved, name), name)
    if ensemble.n_features > MAX_FEATURES:
        raise InputError(
            f"{name} has {ensemble.n_features:,} features, and the limit is {MAX_FEATURES:,}"
        )
    names = texts(field(saved, "feature_names")) or ensemble.feature_names
    if names and len(names) != ensemble.n_features:
        raise InputError(
            f"{name} is damaged: it has {len(names):,} names for {ensemble.n_features:,} "
            "features; save it again"
        )
    return Model(
        ensemble,
        names or default_names(ensemble.n_features),
        release_of(ensemble.release or ()).name,
        best_iteration=_best_iteration(ensemble, field(saved, "best_iteration"), name),
    )


def is_booster(found: RObject) -> bool:
    return found.inherits("xgb.Booster", "xgb.Booster.handle")


def field(saved: RObject | bytes, name: str) -> RObject | None:
    """R's own part of a booster: a member of its list up to 1.7, and an attribute since."""
    return None if isinstance(saved, bytes) else saved.get(name) or saved.attr(name)


def texts(found: RObject | None) -> tuple[str, ...]:
    """A character vector's elements. Anything else has none."""
    if found is None or found.type != "character":
        return ()
    return tuple("NA" if text is None else text for text in found.tolist())


def _contents(saved: RObject | bytes, name: str) -> bytes:
    if isinstance(saved, bytes):
        return saved
    raw = saved.state if isinstance(saved, Opaque) and saved.name == _ALTREP else saved.get("raw")
    for candidate in (saved, raw):
        if isinstance(candidate, Vector) and candidate.type == "raw":
            return candidate.values
    raise InputError(
        f"{name} holds only a pointer into the memory of the R that saved it; save the model "
        "again with xgb.save, or with saveRDS in version 3 of its format"
    )


def _best_iteration(ensemble: Ensemble, in_list: RObject | None, name: str) -> int | None:
    """R takes the booster's own attribute before the list's."""
    best = ensemble.best_round
    if best is None and in_list is not None and in_list.type in ("integer", "double"):
        best = in_list.item()
    if best is None or ensemble.kind == "gblinear":  # which keeps only its last weights
        return ensemble.best_round
    if not 1 <= best <= ensemble.n_rounds:
        raise InputError(
            f"the best_iteration of {name} is not one of its {ensemble.n_rounds:,} rounds; remove "
            "it with xgb.attr, and save the model again"
        )
    return int(best)
