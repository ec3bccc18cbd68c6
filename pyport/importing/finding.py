"""The model in a file: the file itself, its one object, or a member of a list or a workspace."""

import re
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from pyport.errors import InputError, NotPortedError
from pyport.files import read_bytes
from pyport.importing.boosters import is_booster
from pyport.importing.whole import is_whole
from pyport.rds import Environment, RObject, Vector, is_serialized, unserialize
from pyport.trees import read_ensemble
from pyport.wording import listed, option

_OTHER_FORMATS = {
    (b"\x0b\x0e\x0a",): "a file of R's qs package; read it in R, and save it with saveRDS",
    (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"): (
        "a Python pickle, which can run code; save the booster with save_model"
    ),
    (b"version https://git-lfs",): "only a pointer of Git LFS; get the file with git lfs pull",
}
_STEP = re.compile(
    r"\[\[(?P<position>[0-9]{1,9})\]\]|[$@]?(?:`(?P<quoted>[^`]*)`|(?P<name>[^$@[]+))"
)
_MAX_DEPTH = 20


def find_model(path: Path, wanted: str | None) -> RObject | bytes:
    """A booster, its bytes, or a whole model. `wanted` is a path such as `fits$xgb`."""
    contents = read_bytes(path)
    for marks, what in _OTHER_FORMATS.items():
        if contents.startswith(marks):
            raise InputError(f"{path} is {what}")
    if not is_serialized(contents):
        if wanted is not None:
            raise InputError(f"{path} is one booster, not a list; leave out {option('object')}")
        return contents
    root = unserialize(contents, str(path))
    if root is None:
        raise InputError(f"{path} holds NULL, not an xgb.Booster; save the model again")
    models = dict(_models(root))
    if wanted is not None:
        chosen = _follow(root, wanted)
        models = dict(_models(chosen, wanted)) if chosen else _by_last_name(models, wanted, path)
        root = chosen or root
    # A workspace often has models of other engines too, which alone are refused by name.
    models = {place: model for place, model in models.items() if _has_booster(model)} or models
    if len(models) > 1:
        raise InputError(
            f"{path} holds {len(models):,} models; choose among {listed(list(models), 12)} with "
            f"{option('object')}"
        )
    if models:
        return next(iter(models.values()))
    if root.type == "raw":
        return root  # whose reader says what is wrong with it
    if root.inherits("xgb.cv.synchronous"):
        raise InputError(f"{path} holds the result of xgb.cv; save the model from xgb.train")
    members = [f"{name} ({item.kind})" for name, item in root.items() if name and item]
    what = f"only {listed(members)}" if members and not root.classes else f"a {root.kind}"
    raise InputError(f"{path} holds {what}, not an xgb.Booster or a model around one")


def _models(root: RObject, place: str = "") -> Iterator[tuple[str, RObject]]:
    for where, found in _walk(root, place, enter_whole=False):
        if is_whole(found) or _is_bare(found):
            yield where, found


def _has_booster(model: RObject) -> bool:
    return any(_is_bare(found) for _, found in _walk(model, "", enter_whole=True))


def _is_bare(found: RObject) -> bool:
    if not (isinstance(found, Vector) and found.type == "raw"):
        return is_booster(found)
    try:
        read_ensemble(found.values, "")
    except InputError as error:
        return isinstance(error, NotPortedError)
    return True


def _walk(root: RObject, place: str, *, enter_whole: bool) -> Iterator[tuple[str, RObject]]:
    """Each object once, the shallowest first, with the R code that reaches it."""
    waiting, seen = deque([(place, root, 0)]), {root}
    while waiting:
        place, found, depth = waiting.popleft()
        yield place, found
        if depth == _MAX_DEPTH or is_booster(found) or (is_whole(found) and not enter_whole):
            continue
        members = _members(found)
        firsts = {name: k for k, (name, _) in reversed(list(enumerate(members)))}
        for k, (name, member) in enumerate(members):
            if member is not None and member not in seen:
                seen.add(member)
                step = f"[[{k + 1}]]"
                if name and firsts[name] == k:
                    mark = "" if not place else "@" if found.type == "S4" else "$"
                    step = mark + (f"`{name}`" if re.search(r"[$@[]", name) else name)
                waiting.append((place + step, member, depth + 1))


def _members(found: RObject) -> list[tuple[str, RObject | None]]:
    if found.type == "S4":
        return list(found.attributes.items())
    return found.items() if isinstance(found, Vector | Environment) else []


def _follow(root: RObject, wanted: str) -> RObject | None:
    found: RObject | None = root
    for step in _STEP.finditer(wanted):
        key = int(step["position"]) - 1 if step["position"] else step["quoted"] or step["name"]
        members = enumerate(_members(found) if found else [])
        found = next((member for k, (name, member) in members if key in (k, name)), None)
    return found


def _by_last_name(models: dict[str, RObject], wanted: str, path: Path) -> dict[str, RObject]:
    ending = {place: model for place, model in models.items() if place.endswith("$" + wanted)}
    if not ending:
        places = [place for place in models if place]
        remedy = f"choose among {listed(places, 12)}" if places else f"leave out {option('object')}"
        raise InputError(f"{path} holds no {wanted!r}; {remedy}")
    return ending
