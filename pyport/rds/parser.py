"""R's serialization format, versions 2 and 3, as "R Internals" describes it in section 1.8.

A formula nests once for each term, far past Python's limit on recursion. So whatever has parts
is read by a generator, which yields where it would call and is sent the result.
"""

from collections.abc import Generator
from types import GeneratorType
from typing import Any, TypeVar

from pyport.errors import InputError
from pyport.rds import altrep
from pyport.rds.objects import Call, Closure, Environment, Opaque, RObject, Symbol, Vector
from pyport.rds.streams import DamageError, Stream

MAX_DEPTH = 50_000

T = TypeVar("T")
Reading = Generator[Any, Any, T]
Cells = tuple[list[str], list[RObject | None]]

_SYMBOL, _PAIRLIST, _CLOSURE, _ENVIRONMENT, _PROMISE, _CALL = range(1, 7)
_STRING, _CHARACTER, _DOTS, _BYTECODE, _POINTER, _WEAK, _RAW, _S4 = 9, 16, 17, 21, 22, 23, 24, 25
_ALTREP, _PAIRLIST_WITH_ATTRIBUTES, _CALL_WITH_ATTRIBUTES = 238, 239, 240
_REPEAT, _FIRST_OF_REPEATS, _MISSING, _UNBOUND, _NULL, _REFERENCE = 243, 244, 251, 252, 254, 255
_CELLS = (_PAIRLIST, _CALL, _DOTS)
_COMPILED_CELLS = (_PAIRLIST, _CALL, _PAIRLIST_WITH_ATTRIBUTES, _CALL_WITH_ATTRIBUTES)
_PRIMITIVES = {7: "special", 8: "builtin"}
_NUMBERS = {10: ("logical", "i4"), 13: ("integer", "i4"), 14: ("double", "f8")}
_COMPLEX = 15
_LISTS = {19: "list", 20: "expression"}
_OWN_ENVIRONMENTS = {241: "base", 242: "R_EmptyEnv", 250: "namespace:base", 253: "R_GlobalEnv"}
_NAMED_ENVIRONMENTS = {247: "", 248: "", 249: "namespace:"}

_HAS_ATTRIBUTES, _HAS_TAG = 1 << 9, 1 << 10
# Bytes, latin1, which R reads as Windows does, and UTF-8.
_MARKED_ENCODINGS = {1 << 13: "ascii", 1 << 14: "cp1252", 1 << 15: "utf-8"}
_MARKS = sum(_MARKED_ENCODINGS)
_NULL_SLOT = "\x01NULL\x01"

# Roughly what Python spends on each, so that the limit on size bounds memory and time.
_OBJECT_BYTES, _STRING_BYTES = 512, 32


class Parser:
    """Reads one object. `encoding` is that of text which the file does not mark."""

    def __init__(self, stream: Stream, encoding: str) -> None:
        self._stream = stream
        self._encoding = encoding
        self._references: list[RObject] = []
        self._own = {k: Environment("environment", name) for k, name in _OWN_ENVIRONMENTS.items()}
        self._unbound = Symbol("symbol", "")

    def parse(self) -> RObject | None:
        self._header()
        waiting: list[Reading[Any]] = []
        result = self._item()
        while True:
            if type(result) is GeneratorType:
                waiting.append(result)
                result = None
                if len(waiting) > MAX_DEPTH:
                    raise InputError(
                        f"it is nested more than the limit of {MAX_DEPTH:,} deep; save only the "
                        "object that is needed"
                    )
            elif not waiting:
                self._stream.finish()
                return result
            try:
                result = waiting[-1].send(result)
            except StopIteration as done:
                waiting.pop()
                result = done.value

    def _header(self) -> None:
        version, _writer, _oldest_reader = (self._stream.integer() for _ in range(3))
        if version not in (2, 3):
            raise InputError(
                f"it states version {version} of R's format, and only 2 and 3 are known; save it "
                "again with version = 3"
            )
        if version == 3:
            native = self._stream.text(self._count()).decode("ascii", "replace")
            # Text that is not ASCII in the C locale is in an encoding that R did not know.
            if native not in ("ANSI_X3.4-1968", "US-ASCII", "ASCII", ""):
                self._encoding = native
        try:
            b"a".decode(self._encoding, "backslashreplace")
        except (LookupError, ValueError):
            raise InputError(f"its text is in an unknown encoding, {self._encoding!r}") from None

    def _item(self, flags: int | None = None) -> Any:
        """The next object, or a generator that returns it."""
        stream = self._stream
        flags = stream.integer() if flags is None else flags
        code = flags & 255
        stream.spend(_STRING_BYTES if code in (_NULL, _REFERENCE) else _OBJECT_BYTES)
        if code == _NULL:
            return None
        if code == _REFERENCE:
            index = flags >> 8 or stream.integer()
            if not 1 <= index <= len(self._references):
                raise DamageError("it refers to an object that it does not hold")
            return self._references[index - 1]
        if code in _CELLS:
            return self._pairlist(flags)
        if code == _SYMBOL:
            return self._remember(Symbol("symbol", self._strings(1)[0] or ""))
        if code in _OWN_ENVIRONMENTS:
            return self._own[code]
        if code in _NAMED_ENVIRONMENTS:
            stream.integer()
            name = next(iter(self._strings(self._count())), None)
            return self._remember(Environment("environment", f"{_NAMED_ENVIRONMENTS[code]}{name}"))
        if code in (_MISSING, _UNBOUND):
            return self._unbound if code == _UNBOUND else Symbol("symbol", "")
        if code in (_CLOSURE, _PROMISE):
            return self._function(flags)
        if code == _ENVIRONMENT:
            return self._environment()
        if code == _ALTREP:
            return self._altrep()
        found = self._data(code)
        return self._with_attributes(found) if flags & _HAS_ATTRIBUTES else found

    def _data(self, code: int) -> Any:
        """An object of a type whose attributes follow it."""
        stream = self._stream
        if code in _NUMBERS:
            kind, dtype = _NUMBERS[code]
            return Vector(kind, stream.numbers(dtype, self._length()))
        if code == _CHARACTER:
            return Vector("character", self._strings(self._length()))
        if code in _LISTS:
            return self._list(_LISTS[code])
        if code == _RAW:
            return Vector("raw", stream.raw(self._length()))
        if code == _COMPLEX:
            return Vector("complex", stream.numbers("f8", 2 * self._length()).view("c16"))
        if code in _PRIMITIVES:
            return Opaque(_PRIMITIVES[code], stream.text(self._count()).decode("latin-1"))
        if code == _BYTECODE:
            stream.integer()  # how many calls are repeated
            return self._bytecode({})
        if code == _POINTER:
            return self._pointer()
        if code == _WEAK:
            return self._remember(Opaque("weakref"))
        if code == _S4:
            return Opaque("S4")
        raise DamageError(f"it has an object of unknown type {code}")

    def _remember(self, shared: Any) -> Any:
        self._references.append(shared)
        return shared

    def _count(self) -> int:
        count = self._stream.integer()
        if count < 0:
            raise DamageError("a length is negative")
        return count

    def _length(self) -> int:
        length = self._stream.integer()
        if length == -1:  # a long vector
            return (self._count() << 32) + self._stream.integer() % 2**32
        if length < 0:
            raise DamageError("a length is negative")
        return length

    def _strings(self, count: int) -> list[str | None]:
        stream = self._stream
        stream.spend(count * _STRING_BYTES)
        integer, text = stream.integer, stream.text
        strings: list[str | None] = []
        seen: dict[str, str] = {}
        for _ in range(count):
            flags, size = integer(), integer()
            if flags & 255 != _STRING or size < -1:
                raise DamageError("a string is malformed")
            if size == -1:
                strings.append(None)
                continue
            encoding = _MARKED_ENCODINGS.get(flags & _MARKS, self._encoding)
            # R too shows a byte that is no character as an escape.
            string = text(size).decode(encoding, "backslashreplace")
            strings.append(seen.setdefault(string, string))
        return strings

    def _list(self, kind: str) -> Reading[Vector]:
        length = self._length()
        self._stream.spend(length * _OBJECT_BYTES)  # ahead, so that a refusal is quick
        members = []
        for _ in range(length):
            members.append((yield self._item()))
        return Vector(kind, members)

    def _with_attributes(self, pending: Any) -> Reading[RObject]:
        found = yield pending
        attributes = _by_name((yield self._item()))
        if found is not None:
            found.attributes = attributes
        return found

    def _pairlist(self, flags: int) -> Reading[RObject]:
        is_call = flags & 255 == _CALL
        cells: Cells = ([], [])
        tags, members = cells
        attributes = None
        while flags & 255 in _CELLS:
            own = _by_name((yield self._item())) if flags & _HAS_ATTRIBUTES else {}
            attributes = own if attributes is None else attributes
            tags.append(_tag((yield self._item())) if flags & _HAS_TAG else "")
            members.append((yield self._item()))
            flags = self._stream.integer()
        self._append(cells, (yield self._item(flags)))
        return _joined(is_call, cells, attributes or {})

    def _append(self, cells: Cells, rest: RObject | None) -> None:
        """Add what follows a list's last cell: nothing, more cells, or the second of a pair."""
        if isinstance(rest, Call):
            more = [("", rest.function), *rest.items()]
        elif rest is None or rest.type == "pairlist":
            more = rest.items() if rest else []
        else:
            more = [("", rest)]
        self._stream.spend(len(more) * _STRING_BYTES)
        for tag, member in more:
            cells[0].append(tag)
            cells[1].append(member)

    def _function(self, flags: int) -> Reading[RObject | None]:
        attributes = _by_name((yield self._item())) if flags & _HAS_ATTRIBUTES else {}
        environment = (yield self._item()) if flags & _HAS_TAG else None
        first = yield self._item()
        code = yield self._item()
        if flags & 255 == _CLOSURE:
            return Closure("closure", first, code, environment, attributes=attributes)
        return Opaque("promise", state=code) if first is self._unbound else first

    def _environment(self) -> Reading[Environment]:
        self._stream.integer()  # whether it is locked
        found: Environment = self._remember(Environment("environment"))
        found.parent = yield self._item()
        frame = yield self._item()
        table = yield self._item()
        for bucket in [frame, *(member for _, member in (table.items() if table else []))]:
            found.variables |= _by_name(bucket)
        found.attributes = _by_name((yield self._item()))
        return found

    def _pointer(self) -> Reading[Opaque]:
        found: Opaque = self._remember(Opaque("externalptr"))
        found.state = yield self._item()
        yield self._item()  # its tag
        return found

    def _altrep(self) -> Reading[RObject]:
        info = yield self._item()
        state = yield self._item()
        found = altrep.expand(info, state, self._stream)
        found.attributes = _by_name((yield self._item()))
        return found

    def _bytecode(self, repeats: dict[int, RObject]) -> Reading[RObject | None]:
        """The code that was compiled, which is the first of the constants."""
        yield self._item()  # the instructions
        constants = []
        for _ in range(self._count()):
            code = self._stream.integer()
            constant = self._bytecode(repeats) if code == _BYTECODE else None
            constants.append((yield constant or self._compiled(code, repeats)))
        return next(iter(constants), None)

    def _compiled(self, code: int, repeats: dict[int, RObject]) -> Any:
        """Byte code stores its calls in a way of its own, which shares those that repeat."""
        self._stream.spend(_STRING_BYTES)
        if code == _REPEAT:
            found = repeats.get(self._stream.integer())
            if found is None:
                raise DamageError("its byte code refers to a call that it does not hold")
            return found
        if code == _FIRST_OF_REPEATS or code in _COMPILED_CELLS:
            return self._compiled_cells(code, repeats)
        return self._item()

    def _compiled_cells(self, code: int, repeats: dict[int, RObject]) -> Reading[RObject]:
        stream = self._stream
        stream.spend(_OBJECT_BYTES)
        position = None
        if code == _FIRST_OF_REPEATS:
            position, code = stream.integer(), stream.integer()
        if code not in _COMPILED_CELLS:
            raise DamageError("its byte code repeats what is not a call")
        is_call = code in (_CALL, _CALL_WITH_ATTRIBUTES)
        cells: Cells = ([], [])
        tags, members = cells
        attributes = None
        while code in _COMPILED_CELLS:
            own = {} if code in _CELLS else _by_name((yield self._item()))
            attributes = own if attributes is None else attributes
            tags.append(_tag((yield self._item())))
            members.append((yield self._compiled(stream.integer(), repeats)))
            code = stream.integer()
        self._append(cells, (yield self._compiled(code, repeats)))
        found = _joined(is_call, cells, attributes or {})
        if position is not None:
            repeats[position] = found
        return found


def _tag(tag: RObject | None) -> str:
    return tag.name if isinstance(tag, Symbol) else ""


def _joined(is_call: bool, cells: Cells, attributes: dict[str, RObject | None]) -> RObject:
    tags, members = cells
    if is_call:
        return Call("language", members[0], members[1:], tags[1:], attributes=attributes)
    if any(tags):
        attributes["names"] = Vector("character", tags)
    return Vector("pairlist", members, attributes=attributes)


def _by_name(pairs: RObject | None) -> dict[str, RObject | None]:
    if pairs is None:
        return {}
    if pairs.type != "pairlist":
        raise DamageError("attributes or variables are not a list of pairs")
    return {name: None if _tag(item) == _NULL_SLOT else item for name, item in pairs.items()}
