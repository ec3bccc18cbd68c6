"""R objects, each as the code that makes it and the plain form in which it should be read."""

import math
from typing import NamedTuple

from hypothesis import strategies as st

from pyport.rds import Call, Closure, Environment, Symbol


class Made(NamedTuple):
    code: str
    kind: str
    value: object
    attributes: tuple = ()

    @property
    def plain(self):
        return None if self.kind == "NULL" else (self.kind, self.value, dict(self.attributes))


def plain(found):
    """What was read, in the form of `Made.plain`."""
    if found is None:
        return None
    if isinstance(found, Symbol):
        value = found.name
    elif isinstance(found, Call):
        value = [plain(part) for part in (found.function, *found.arguments)]
    elif isinstance(found, Closure):
        value = (found.formals.names, plain(found.body))
    elif isinstance(found, Environment):
        value = {name: plain(member) for name, member in found.items()}
    elif found.is_list:
        value = [plain(member) for member in found.values]
    else:
        value = [x.hex() if isinstance(x, float) else x for x in found.tolist()]
    return found.type, value, {name: plain(item) for name, item in found.attributes.items()}


def quoted(text):
    return f"intToUtf8(c(integer(), {', '.join(str(ord(c)) for c in text) or 'NULL'}))"


def _double(number):
    if not math.isfinite(number):
        return str(number).replace("inf", "Inf").replace("nan", "NaN")
    # R's parser flushes a subnormal literal to zero.
    fraction, exponent = math.frexp(number)
    return f"({fraction.hex()} * 2 * 2^{exponent - 1})"


def _vectors(kind, elements, spell, read=lambda x: x):
    def made(values):
        parts = "".join(", NA" if x is None else f", {spell(x)}" for x in values)
        return Made(f"c({kind}(){parts})", kind, [None if x is None else read(x) for x in values])

    return st.lists(st.none() | elements, max_size=5).map(made)


_TEXT = st.text(st.characters(min_codepoint=1, max_codepoint=0xFFFD, codec="utf-8"), max_size=6)
_TEXT |= st.text("\\?'\" \n\r\t07n", max_size=6)
_LATIN = st.text(st.characters(min_codepoint=0xA0, max_codepoint=0xFF), max_size=4)
_NAMES = st.text("abé .`", min_size=1, max_size=3)
_ENDS = st.integers(-20, 20)


def _sequence(first, last):
    step = 1 if last >= first else -1
    return Made(f"(({first}):({last}))", "integer", list(range(first, last + step, step)))


_SEQUENCES = st.builds(_sequence, _ENDS, _ENDS)
_ATOMS = st.one_of(
    _vectors("logical", st.booleans(), lambda x: str(x).upper()),
    _vectors("integer", st.integers(1 - 2**31, 2**31 - 1), "{}L".format),
    _vectors("double", st.floats(), _double, float.hex),
    _vectors("character", _TEXT, quoted),
    _vectors("character", _LATIN, lambda text: f"iconv({quoted(text)}, 'UTF-8', 'latin1')"),
    st.binary(max_size=4).map(
        lambda raw: Made(f"as.raw(c({', '.join(map(str, raw))}))", "raw", list(raw))
    ),
    _SEQUENCES,
    _SEQUENCES.map(lambda s: Made(f"as.character{s.code}", "character", list(map(str, s.value)))),
    _SEQUENCES.map(
        lambda s: Made(f"as.double{s.code}", "double", [float(x).hex() for x in s.value])
    ),
    _SEQUENCES.map(lambda s: Made(f"sort({s.code} + 0L)", "integer", sorted(s.value))),
)
_SYMBOLS = _NAMES.map(lambda name: Made(f"as.name({quoted(name)})", "symbol", name))


def _joined(members):
    return ", ".join(member.code for member in members)


def _list(members):
    return Made(f"list({_joined(members)})", "list", [member.plain for member in members])


def _call(members):
    made = _list(members)
    return Made(f"as.call({made.code})", "language", made.value)


def _named(members):
    names = f"c(character(){''.join(', ' + quoted(name) for name in members)})"
    return f"setNames({_list(members.values()).code}, {names})"


def _environment(members, hashed):
    code = f"list2env({_named(members)}, new.env({str(hashed).upper()}, emptyenv()))"
    return Made(code, "environment", {name: member.plain for name, member in members.items()})


def _pairlist(members):
    names = ("character", list(members), {})
    value = _list(members.values()).value
    return Made(f"as.pairlist({_named(members)})", "pairlist", value, (("names", names),))


def _closure(body, compiled):
    code = f"as.function(c(alist(x = , y = 1), {body.code}), globalenv())"
    code = f"compiler::cmpfun({code}, list(suppressAll = TRUE))" if compiled else code
    return Made(code, "closure", (["x", "y"], body.plain))


def _with_attribute(made, note):
    if note.kind == "NULL":
        return made
    code = f"`attr<-`({made.code}, 'note', {note.code})"
    return made._replace(code=code, attributes=(*made.attributes, ("note", note.plain)))


def _calls(arguments):
    return st.builds(lambda f, rest: _call([f, *rest]), _SYMBOLS, st.lists(arguments, max_size=3))


_CODE = _calls(st.recursive(_SYMBOLS | _ATOMS, _calls, max_leaves=6))


def _containers(members):
    named = st.dictionaries(_NAMES, members, min_size=1, max_size=3)
    made = st.one_of(
        st.lists(members, max_size=4).map(_list),
        st.builds(_environment, named, st.booleans()),
        named.map(_pairlist),
    )
    return made | st.builds(_with_attribute, made | _ATOMS | _CODE, members)


r_objects = st.recursive(
    st.one_of(
        st.just(Made("NULL", "NULL", None)),
        _ATOMS,
        _SYMBOLS,
        _CODE,
        st.builds(_closure, _CODE, st.booleans()),
    ),
    _containers,
    max_leaves=8,
)
