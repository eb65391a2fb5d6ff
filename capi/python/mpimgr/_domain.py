"""A structured grid, cut into one box a rank."""
from __future__ import annotations

import itertools
from contextlib import contextmanager
from typing import Any, Iterator, Mapping, Optional, Sequence, Union

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _declarations as c
from . import _grid_matrices
from ._arrays import Array, Order, readable, writable
from ._c import Error, Op
from ._checkpoint import NamedNumbers, State
from ._comm import Comm
from ._files import flat_type_of, fortran_array_type_of, has_reversed_cells
from ._runtime import Handle, Path, call, encoded, integer

Shape = tuple[int, ...]


def _for_each_dimension(values: Any, name: str, dimensions: int) -> Array:
    """One value for all dimensions, or a value for each, as C reads it."""
    listed = np.asarray(values).tolist() if np.ndim(values) > 0 else [values] * dimensions
    if len(listed) != dimensions:
        raise Error(f"{name} has {len(listed)} elements, but needs {dimensions}")
    return np.array([integer(value, name) for value in listed], np.int32)


class Domain:
    """A grid of `shape` cells. Making it is collective, as are all its calls but `zeros`.

    A field is a contiguous array of `padded_shape` in the domain's `order`: this rank's box, padded by `halo` cells on
    every side. So `field[domain.interior]` is `whole[domain.box]`. A cell may be a struct, or an array whose axes
    are the fastest: the last in C order, and the first in F order. All ranks give the same dtype.

    `halo`, `periodic` and `ranks` are one value, or a value for each dimension. Zeros in `ranks` are chosen. In its
    place, `slabs` may give a list of cell counts for each dimension, or `like` a domain whose cuts this one shares,
    such as that of the cells for a field on their faces.
    """

    def __init__(self, comm: Comm, shape: Sequence[int], halo: Union[int, Sequence[int]] = 1,
                 periodic: Union[bool, Sequence[bool]] = False, *, corners: bool = False, order: Order = "C",
                 ranks: Union[int, Sequence[int]] = 0, slabs: Optional[Sequence[Sequence[int]]] = None,
                 like: Optional[Domain] = None) -> None:
        with comm._together():
            if order not in ("C", "F"):
                raise Error(f"order is {order!r}, but must be 'C' or 'F'")
            cells = np.array([integer(count, "shape", 64) for count in shape], np.int64)
            halos = _for_each_dimension(halo, "halo", cells.size)
            wraps = _for_each_dimension(np.asarray(periodic).tolist(), "periodic", cells.size)
            along = _for_each_dimension(ranks, "ranks", cells.size)
            options = c.DomainOptions(corners=bool(corners), column_major=order == "F", halos=halos,
                                      periodic=wraps, like=None if like is None else like._handle)
            if slabs is not None:
                if along.any():
                    raise Error("give ranks or slabs, not both")
                along = _for_each_dimension([len(counts) for counts in slabs], "slabs", cells.size)
                counts = np.array([integer(count, "slabs", 64) for count in itertools.chain(*slabs)], np.int64)
                options.slabs = counts
            options.ranks = along
            start, count, padded, chosen = np.empty((4, cells.size), np.int64)
        self._handle: Handle = Handle("domain", "domain_create", comm._handle, cells.size, cells, options)
        call("domain_box", self._handle, cells.size, start, count)
        call("domain_shapes", self._handle, cells.size, None, padded, chosen)
        self.comm, self.order = comm, order
        self.shape: Shape = tuple(cells.tolist())
        self.start: Shape = tuple(start.tolist())
        self.count: Shape = tuple(count.tolist())
        self.padded_shape: Shape = tuple(padded.tolist())
        self.ranks: Shape = tuple(chosen.tolist())
        self.box = tuple(slice(first, first + n) for first, n in zip(self.start, self.count))
        self.interior = tuple(slice(width, width + n) for width, n in zip(halos.tolist(), self.count))

    def zeros(self, dtype: DTypeLike = float, cell: Shape = ()) -> Array:
        """Local. A new field, whose cells have the shape `cell`."""
        return np.zeros(self._with_cell(self.padded_shape, cell), dtype, self.order)

    def halo(self, *fields: Array) -> None:
        """Fills the halos of fields that are alike from the cells' owners, with one message a neighbour."""
        with self.exchanging(*fields):
            pass

    def reduce(self, *fields: Array, op: Op = Op.SUM) -> None:
        """The reverse: combines each halo cell into its owner's cell."""
        with self.reducing(*fields, op=op):
            pass

    @contextmanager
    def exchanging(self, *fields: Array) -> Iterator[None]:
        """`with domain.exchanging(u):` runs the block while the halos travel. They are filled after it."""
        call("domain_begin_halo", self._handle, *self._exchanged(fields))
        yield from self._until_the_end()

    @contextmanager
    def reducing(self, *fields: Array, op: Op = Op.SUM) -> Iterator[None]:
        """The same for `reduce`. The boxes are changed after the block."""
        call("domain_begin_reduce", self._handle, *self._exchanged(fields), op)
        yield from self._until_the_end()

    def gather(self, field: ArrayLike, root: int = 0) -> Optional[Array]:
        """The whole field without padding on the root, and None elsewhere."""
        with self.comm._together():
            source = self._readable(field)
            cell, kind = self._cell_of(source)
            is_root = self.comm.rank == integer(root, "root")
            whole = np.empty(self._with_cell(self.shape, cell) if is_root else 0, source.dtype, self.order)
        call("domain_gather", self._handle, source, whole, kind, root)
        return whole if is_root else None

    def scatter(self, whole: Optional[ArrayLike], field: Array, root: int = 0) -> Array:
        """Fills the box of `field`, which it returns, from the root's `whole`."""
        with self.comm._together():
            cell, kind = self._cell_of(self._in_place(field))
            source = np.empty(0)
            if self.comm.rank == integer(root, "root"):
                source, needed = np.asarray(whole), self._with_cell(self.shape, cell)
                if source.shape != needed:
                    raise Error(f"whole has the shape {source.shape}, but must have {needed}")
                source = self._readable(source.astype(field.dtype, casting="same_kind", copy=False))
        call("domain_scatter", self._handle, source, field, kind, root)
        return field

    def write(self, field: ArrayLike, path: Path) -> None:
        """Writes one .npy file of the whole field. A failure leaves an earlier file as it was."""
        with self.comm._together():
            source, name = self._readable(field), encoded(path)
            kind = self._type_in_file(source)
        call("domain_write", self._handle, source, kind, name)

    def read(self, field: Array, path: Path) -> Array:
        """Fills the box of `field`, which it returns, from a .npy file of the grid's shape and the field's dtype."""
        with self.comm._together():
            name = encoded(path)
            kind = self._type_in_file(self._in_place(field), has_reversed_cells(path))
        call("domain_read", self._handle, field, kind, name)
        return field

    def save(self, path: Path, fields: Mapping[str, Any], numbers: Optional[Mapping[str, float]] = None, *,
             origin: ArrayLike = 0, spacing: ArrayLike = 1) -> None:
        """Writes named fields and numbers as one VTKHDF file, whole or not at all.

        A field on another grid, such as the faces, is given as `(field, its_domain)`. `origin` is the first cell's
        lower corner and `spacing` the size of a cell, as one value or as one for each dimension.
        """
        with self.comm._together():
            name, state = encoded(path), self._listed(State(numbers), fields)
            corner, sizes = (readable(np.broadcast_to(given, len(self.shape)), float) for given in (origin, spacing))
        call("domain_save", self._handle, name, state.handle, corner, sizes)

    def load(self, path: Path, fields: Mapping[str, Any]) -> NamedNumbers:
        """Fills the boxes of the fields from such a file, and returns its numbers. A failure changes no field."""
        with self.comm._together():
            name, state = encoded(path), self._listed(State(loading=True), fields)
        call("domain_load", self._handle, name, state.handle)
        return state.loaded()

    stencil_matrix = _grid_matrices.stencil_matrix
    solve = _grid_matrices.solve

    def _listed(self, state: State, fields: Mapping[str, Any]) -> State:
        for name, given in sorted(fields.items()):
            field, domain = given if isinstance(given, tuple) else (given, self)
            if not isinstance(field, np.ndarray) or not isinstance(domain, Domain):
                raise Error(f"the field {name!r} must be a NumPy array, or a pair of one and its Domain")
            cell_axes = len(domain._cell_shape(field))
            if domain.order == "F":
                field = field.transpose(*reversed(range(cell_axes, field.ndim)), *range(cell_axes))
            state.add(name, field, cell_axes, domain=domain._handle)
        return state

    def _with_cell(self, shape: Shape, cell: Shape) -> Shape:
        return (*shape, *cell) if self.order == "C" else (*cell, *shape)

    def _cell_shape(self, field: Array) -> Shape:
        extra = max(field.ndim - len(self.shape), 0)
        cell = field.shape[len(self.shape):] if self.order == "C" else field.shape[:extra]
        needed = self._with_cell(self.padded_shape, cell)
        if field.shape != needed:
            raise Error(f"the field has the shape {field.shape}, but must have {needed}")
        return cell

    def _cell_of(self, field: Array) -> tuple[Shape, int]:
        """The shape and the type of a field's cells."""
        cell = self._cell_shape(field)
        slowest_first = cell if self.order == "C" else cell[::-1]
        return cell, flat_type_of(np.dtype((field.dtype, slowest_first)))

    def _type_in_file(self, field: Array, reversed_axes: bool = False) -> int:
        """The type of a field's cells, with their axes in the order of the field's indices."""
        cell, kind = self._cell_of(field)
        if len(cell) < 2 or (self.order == "F") == reversed_axes:
            return kind
        return fortran_array_type_of(field.dtype, cell[::-1] if reversed_axes else cell)

    def _readable(self, values: ArrayLike) -> Array:
        return np.require(values, requirements=[self.order, "A", "E"])

    def _in_place(self, field: Array) -> Array:
        if not isinstance(field, np.ndarray):
            raise Error(f"a field that is written must be a NumPy array, not {type(field).__name__}")
        return writable(field, field.shape, field.dtype, self.order)

    def _exchanged(self, fields: Sequence[Array]) -> tuple[int, Any, int]:
        """The count, addresses and type that a begin takes."""
        with self.comm._locally():
            kinds = {self._cell_of(self._in_place(field)) for field in fields}
            if len(kinds) != 1:
                raise Error("give one field, or several with the same dtype and shape")
            [(_, kind)] = kinds
            return len(fields), list(fields), kind

    def _until_the_end(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            call("domain_cancel_halo", self._handle)
            raise
        call("domain_end_halo", self._handle)
