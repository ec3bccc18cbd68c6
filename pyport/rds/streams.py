"""The numbers and text of a serialization, in each of R's three formats, within a budget."""

import re
import struct
from typing import IO

import numpy as np

from pyport.errors import InputError
from pyport.rbase.kinds import NA_INTEGER

_NA_REAL = struct.unpack("<d", struct.pack("<Q", 0x7FF00000000007A2))[0]
# Memory is taken as data arrives, since a damaged length can claim any amount.
_BLOCK = 2**24
_LONGEST_NUMBER = 128
_ESCAPE = re.compile(rb"\\(?:([0-3][0-7][0-7])|(.))")
_CONTROLS = bytes.maketrans(b"abfnrtv", b"\a\b\f\n\r\t\v")


class DamageError(Exception):
    """The stream breaks R's format. The message says how."""


class Stream:
    """XDR, which is big-endian, or a machine's native order."""

    def __init__(self, file: IO[bytes], order: str, max_bytes: int) -> None:
        self._read = file.read
        self._readline = file.readline
        self._order = order
        self._unpack = struct.Struct(order + "i").unpack
        self._limit = self._left = max_bytes

    def spend(self, size: int) -> None:
        """Count memory before it is taken."""
        self._left -= size
        if self._left < 0:
            raise InputError(
                f"it unpacks to more than the limit of {self._limit / 2**20:,.0f} MiB, or is "
                "damaged; save only the object that is needed"
            )

    def integer(self) -> int:
        try:
            return self._unpack(self._read(4))[0]
        except struct.error:
            raise EOFError from None

    def numbers(self, dtype: str, count: int) -> np.ndarray:
        """`count` of "i4" or "f8"."""
        stored = np.dtype(self._order + dtype)
        array = np.frombuffer(self._block(count * stored.itemsize), stored)
        return array.view(dtype) if stored.isnative else array.byteswap(inplace=True).view(dtype)

    def raw(self, count: int) -> bytes:
        return bytes(self._block(count))

    def text(self, size: int) -> bytes:
        if size > _BLOCK:
            return self.raw(size)
        self.spend(size)
        text = self._read(size)
        if len(text) < size:
            raise EOFError
        return text

    def finish(self) -> None:
        """Read to the end, which is also where a compressed file keeps its checksum."""
        if self._read(_LONGEST_NUMBER).strip():
            raise DamageError("more follows the end of its object")

    def _block(self, size: int) -> bytearray:
        self.spend(size)
        block = bytearray()
        while len(block) < size:
            part = self._read(min(size - len(block), _BLOCK))
            if not part:
                raise EOFError
            block += part
        return block


class AsciiStream(Stream):
    """A value on each line, as `ascii = TRUE` writes, or `ascii = NA` with hexadecimal doubles."""

    def integer(self) -> int:
        word = self._line(_LONGEST_NUMBER)
        number = NA_INTEGER if word == b"NA" else self._whole(word, 10)
        if not NA_INTEGER <= number < -NA_INTEGER:
            raise DamageError(f"{number} is too large for an integer")
        return number

    def numbers(self, dtype: str, count: int) -> np.ndarray:
        self.spend(count * 8)
        read = self.integer if dtype == "i4" else self._double
        return np.fromiter((read() for _ in range(count)), dtype)

    def raw(self, count: int) -> bytes:
        self.spend(count * 8)  # as much as a number, which takes as long to read
        return bytes(self._whole(self._line(_LONGEST_NUMBER), 16) % 256 for _ in range(count))

    def text(self, size: int) -> bytes:
        self.spend(size * 4)
        text = _ESCAPE.sub(_unescaped, self._line(size * 4))
        if len(text) != size:
            raise DamageError("a string is not of its stated length")
        return text

    def _double(self) -> float:
        word = self._line(_LONGEST_NUMBER)
        try:
            if b"x" in word:
                return float.fromhex(word.decode())
            return _NA_REAL if word == b"NA" else float(word)
        except (ValueError, OverflowError):
            raise DamageError("text stands where a number belongs") from None

    def _whole(self, word: bytes, base: int) -> int:
        try:
            return int(word, base)
        except ValueError:
            raise DamageError("text stands where a number belongs") from None

    def _line(self, longest: int) -> bytes:
        line = self._readline(longest + 2)
        if not line.endswith(b"\n"):
            raise DamageError("a line is too long") if len(line) > longest + 1 else EOFError
        return line.rstrip(b"\r\n")


def _unescaped(escape: re.Match[bytes]) -> bytes:
    octal, letter = escape.groups()
    return bytes([int(octal, 8)]) if octal else letter.translate(_CONTROLS)
