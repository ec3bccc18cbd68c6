"""R's model formulas, expanded into terms as `terms.formula` expands them.

formulaic splits the text into tokens. Its algebra orders terms and places the intercept by other
rules than R's, so the tokens are combined here. Nothing is ever evaluated.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import pandas as pd

from pyport.design.calls import Call, deparse, parse_call
from pyport.errors import InputError, NotPortedError
from pyport.rbase.columns import find_column

MAX_PRODUCTS = 100_000
MAX_NESTING = 40
_OPERATORS = "~+-*/:^()"
_SYNTAX = "use column names with ~ . + - : * / ^ %in% ( ), and compute anything else in the table"


class Formula(NamedTuple):
    """An expanded right side.

    `variables` has every column that it mentions, even one that it removes. Terms are in R's
    order, and so are the variables within each. A variable that is a call is named as R prints it,
    and is in `calls` too.
    """

    variables: tuple[str, ...]
    terms: tuple[tuple[str, ...], ...]
    intercept: bool
    calls: tuple[Call, ...] = ()


class _Token(NamedTuple):
    text: str
    is_name: bool = False
    is_call: bool = False


class _Sum(NamedTuple):
    """Part of a formula: its terms, and whether it adds or removes the intercept, if either."""

    terms: list[frozenset[str]]
    intercept: bool | None = None


def formula_response(formula: str) -> str | None:
    """The column on the left of `~`, if there is one. The formula's syntax is checked."""
    response, tokens = _sides(formula)
    _Expansion(formula, tokens, (), str).whole()
    return response


def formula_for_r(formula: str, table: pd.DataFrame) -> str:
    """The formula with each column under its name in a table from `read_table`.

    pyport also finds a column by its spelling in the file, or in another case. R does not.
    """
    formula_response(formula)
    find = partial(find_column, table)
    words = (
        deparse(parse_call(text, find)) if is_call else find(text) if is_name else text
        for text, is_name, is_call in _tokens(formula)
    )
    return " ".join(words).replace(" : ", ":").replace("( ", "(").replace(" )", ")")


def expand(formula: str, dot: Sequence[str], resolve: Callable[[str], str]) -> Formula:
    """Expand the right side. `.` stands for `dot`, and `resolve` finds the column of a name."""
    expansion = _Expansion(formula, _sides(formula)[1], dot, resolve)
    terms, intercept = expansion.whole()
    position = {name: index for index, name in enumerate(expansion.variables)}
    ordered = (tuple(sorted(term, key=position.__getitem__)) for term in sorted(terms, key=len))
    return Formula(
        tuple(position), tuple(ordered), intercept is not False, tuple(expansion.calls.values())
    )


def _sides(formula: str) -> tuple[str | None, list[_Token]]:
    tokens = list(_tokens(formula))
    if tokens.count(_Token("~")) != 1:
        raise InputError(f"the formula {formula!r} needs exactly one ~; write it like 'y ~ .'")
    tilde = tokens.index(_Token("~"))
    if tilde > 1 or (tilde == 1 and not tokens[0].is_name):
        left = "".join(token.text for token in tokens[:tilde])
        raise NotPortedError(f"the formula's left side, {left!r}, must be one column's name")
    return tokens[0].text if tilde else None, tokens[tilde + 1 :]


def _tokens(formula: str) -> Iterator[_Token]:
    from formulaic.errors import FormulaSyntaxError
    from formulaic.parser.algos import tokenize

    try:
        tokens = [(token.token, token.kind.value, token) for token in tokenize(formula)]
    except FormulaSyntaxError as error:
        raise InputError(
            f"the formula {formula!r} has a stray or unclosed quote, bracket or %; {_SYNTAX}"
        ) from error
    previous = ""
    for text, kind, token in tokens:
        is_power, previous = previous.endswith("^") and text.isascii() and text.isdigit(), text
        opening = formula[token.source_start]
        if closing := {"%": "%", "{": "}"}.get(opening):  # formulaic takes these for quotes
            text = opening + text + closing
        if kind == "name":
            yield _Token(text, is_name=True)
        elif kind == "python" and not closing:
            yield _Token(text, is_call=True)
        elif text == "%in%" or (kind == "value" and (is_power or text in (".", "0", "1"))):
            yield _Token(text)
        elif kind == "value" and text.startswith("..."):
            yield _Token(text, is_name=True)  # what readr calls a column without a header
        elif kind in ("operator", "context") and not text.strip(_OPERATORS):
            yield from map(_Token, text)
        else:
            raise NotPortedError(f"{text!r} is not supported in a formula; {_SYNTAX}")


class _Expansion:
    """Recursive descent, from the loosest operator on: + -, * /, %in%, :, a sign, ^."""

    def __init__(
        self, formula: str, tokens: list[_Token], dot: Sequence[str], resolve: Callable[[str], str]
    ) -> None:
        self.variables: dict[str, None] = {}
        self.calls: dict[str, Call] = {}
        self._formula, self._tokens = formula, deque(tokens)
        self._dot, self._resolve = dot, resolve

    def whole(self) -> _Sum:
        result = self._sum(0)
        if self._tokens:
            raise self._unexpected()
        return result

    def _sum(self, depth: int) -> _Sum:
        first = self._crossing(depth)
        terms, intercept = dict.fromkeys(first.terms), first.intercept
        while sign := self._take("+", "-"):
            right = self._crossing(depth)
            for term in right.terms:
                if sign == "+":
                    terms[term] = None
                else:
                    terms.pop(term, None)
            if right.intercept is not None:
                intercept = right.intercept == (sign == "+")
        return _Sum(list(terms), intercept)

    def _crossing(self, depth: int) -> _Sum:
        left = self._nesting(depth)
        while operator := self._take("*", "/"):
            right = self._nesting(depth)
            products, intercept = _interact(left if operator == "*" else _merged(left), right)
            alone = right.terms if operator == "*" else []
            # R appends to the left side's terms, and loses the rest when there are none.
            terms = [*left.terms, *alone, *products] if left.terms else []
            left = _Sum(list(dict.fromkeys(terms)), intercept)
        return left

    def _nesting(self, depth: int) -> _Sum:
        left = self._interaction(depth)
        while self._take("%in%"):
            left = _interact(left, _merged(self._interaction(depth)))
        return left

    def _interaction(self, depth: int) -> _Sum:
        left = self._operand(depth)
        while self._take(":"):
            left = _interact(left, self._operand(depth))
        return left

    def _operand(self, depth: int) -> _Sum:
        if depth > MAX_NESTING:
            raise InputError(f"the formula nests more than {MAX_NESTING} deep; simplify it")
        if self._take("+"):
            return self._operand(depth + 1)
        if self._take("-"):
            intercept = self._operand(depth + 1).intercept
            return _Sum([], None if intercept is None else not intercept)
        result = base = self._atom(depth)
        if self._take("^"):
            power = self._tokens.popleft().text if self._tokens else ""
            if not (power.isascii() and power.isdigit() and 1 < float(power) <= MAX_NESTING):
                raise InputError(
                    f"a power in the formula must be 2 to {MAX_NESTING}; for arithmetic, use I()"
                )
            for _ in range(int(power) - 1):
                result = _interact(base, result)
        return result

    def _atom(self, depth: int) -> _Sum:
        if self._take("("):
            inner = self._sum(depth + 1)
            if not self._take(")"):
                raise self._unexpected()
            return inner
        if digit := self._take("0", "1"):
            return _Sum([], digit == "1")
        if self._take("."):
            names = self._dot
        elif self._tokens and self._tokens[0].is_call:
            call = parse_call(self._tokens.popleft().text, self._resolve)
            names = [deparse(call)]
            self.calls[names[0]] = call
        elif self._tokens and self._tokens[0].is_name:
            names = [self._resolve(self._tokens.popleft().text)]
        else:
            raise self._unexpected()
        self.variables.update(dict.fromkeys(names))
        return _Sum([frozenset([name]) for name in names])

    def _take(self, *symbols: str) -> str | None:
        if self._tokens and not self._tokens[0].is_name and self._tokens[0].text in symbols:
            return self._tokens.popleft().text
        return None

    def _unexpected(self) -> InputError:
        problem = f"has a misplaced {self._tokens[0].text!r}" if self._tokens else "ends too soon"
        return InputError(
            f"the formula {self._formula!r} {problem}; join terms with + - : or *, "
            "and put an unusual name in backticks"
        )


def _merged(part: _Sum) -> _Sum:
    """The one term that has all of a part's variables."""
    return _Sum([frozenset[str]().union(*part.terms)], part.intercept)


def _interact(left: _Sum, right: _Sum) -> _Sum:
    if len(left.terms) * len(right.terms) > MAX_PRODUCTS:
        raise InputError(f"the formula has more than {MAX_PRODUCTS:,} interactions; name fewer")
    terms = dict.fromkeys(one | other for one in left.terms for other in right.terms)
    return _Sum(list(terms), left.intercept if right.intercept is None else right.intercept)
