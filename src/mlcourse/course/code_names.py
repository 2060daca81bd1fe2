"""The global names that a piece of Python reads and binds."""

import symtable
from collections.abc import Iterator


def names_read(code: str) -> set[str]:
    return {symbol.get_name() for symbol in _globals(code) if symbol.is_referenced()}


def names_bound(code: str) -> set[str]:
    return {s.get_name() for s in _globals(code) if s.is_assigned() or s.is_imported()}


def _globals(code: str) -> Iterator[symtable.Symbol]:
    """The global symbols of every scope, or none if the code does not compile."""
    try:
        tables = [symtable.symtable(code, "", "exec")]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return
    for table in tables:
        yield from filter(symtable.Symbol.is_global, table.get_symbols())
        tables += table.get_children()
