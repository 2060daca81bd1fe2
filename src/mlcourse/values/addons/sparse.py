# ruff: noqa: F821
# mypy: ignore-errors

# Sparse matrices.
import scipy.sparse as _sp


def _sparse(shape: tuple[int, ...], entries: dict[tuple[int, ...], float]) -> _t.Any:
    places = _np.array(list(entries), dtype=int).reshape(-1, len(shape))
    return _sp.coo_array((list(entries.values()), tuple(places.T)), shape=shape)


def _entries(matrix: _t.Any) -> dict[tuple[int, ...], float]:
    listed = matrix.tocoo(copy=True)
    listed.sum_duplicates()
    places = map(tuple, _np.transpose(listed.coords).tolist())
    return {place: x for place, x in zip(places, listed.data.tolist(), strict=True) if x}


def _sparse_mismatch(got: _t.Any, expected: _t.Any, tolerance: float) -> str:
    if not _sp.issparse(got):
        return "the result should be a sparse matrix"
    if got.shape != expected.shape:
        return f"the shape is {got.shape} and should be {expected.shape}"
    yours, wanted, zero = _entries(got), _entries(expected), expected.dtype.type(0).item()
    scale = _scale(wanted.values())
    for place in sorted({*yours, *wanted}):
        if not _same_number(
            a := yours.get(place, 0), b := wanted.get(place, zero), tolerance, scale
        ):
            return f"at {list(place)} yours is {a}, not {b}"
    return ""


_COMPARED.append((_sp.sparray, _sparse_mismatch))
_WATCHED.append((_sp.sparray | _sp.spmatrix, lambda matrix: (matrix.shape, str(_entries(matrix)))))
