"""Named fields and numbers in one VTKHDF file. Domain has the calls for grids. All is collective."""
from __future__ import annotations

import itertools
from numbers import Integral, Real
from typing import Any, Mapping, Optional, Union

import numpy as np
from numpy.typing import ArrayLike

from . import _declarations as c
from ._arrays import Array, readable
from ._c import Error
from ._comm import Comm
from ._files import flat_type_of
from ._points import agreed_points
from ._runtime import Handle, Path, call, encoded, integer, query

NamedNumbers = dict[str, Union[int, float]]

_CELL_TYPES = {"vertex": c.CELL_VERTEX, "line": c.CELL_LINE, "triangle": c.CELL_TRIANGLE,
               "quadrilateral": c.CELL_QUADRILATERAL, "tetrahedron": c.CELL_TETRAHEDRON,
               "hexahedron": c.CELL_HEXAHEDRON, "wedge": c.CELL_WEDGE, "pyramid": c.CELL_PYRAMID}


class State:
    """An mpimgr_state, for one save or load. All its methods are local."""

    def __init__(self, numbers: Optional[Mapping[str, Any]] = None, *, loading: bool = False) -> None:
        self.handle = Handle("state", "state_create")
        self._loading = loading
        self._arrays: list[tuple[Array, Array]] = []  # The caller's, and the one that C has.
        for name, given in (numbers or {}).items():
            value = given.item() if isinstance(given, (np.ndarray, np.generic)) and given.ndim == 0 else given
            if not isinstance(value, Real):
                raise Error(f"the number {name!r} is a {type(value).__name__}, but must be an integer or a real number")
            if isinstance(value, Integral):
                call("state_set_integer", self.handle, encoded(name), integer(value, name, 64))
            else:
                call("state_set_real", self.handle, encoded(name), float(value))

    def add(self, name: str, array: Array, item_axes: int, **options: Any) -> None:
        """The last `item_axes` axes are those of an item."""
        if self._loading and not array.flags.writeable:
            raise Error(f"the field {name!r} must be writable")
        listed = np.require(array, array.dtype.newbyteorder("="), ["C", "A", "E"])
        split = array.ndim - item_axes
        call("state_add_field", self.handle, encoded(name), listed, int(np.prod(array.shape[:split])),
             flat_type_of(np.dtype((listed.dtype, array.shape[split:]))), c.FieldOptions(**options))
        self._arrays.append((array, listed))

    def add_rows(self, fields: Optional[Mapping[str, Any]], **options: Any) -> None:
        for name, field in sorted((fields or {}).items()):
            array = np.asarray(field)
            if array.ndim == 0:
                raise Error(f"the field {name!r} must have a row for each item")
            self.add(name, array, array.ndim - 1, **options)

    def loaded(self) -> NamedNumbers:
        """Completes a load, and gives the file's numbers."""
        for array, listed in self._arrays:
            if not np.may_share_memory(array, listed):
                array[...] = listed
        numbers: NamedNumbers = {}
        for index in itertools.count():
            name, kind = query("state_list_number", self.handle, index)
            if name is None:
                break
            [numbers[name]] = query("state_get_integer" if kind == c.INT64 else "state_get_real", self.handle,
                                    encoded(name))
        return numbers


def save_points(comm: Comm, path: Path, points: ArrayLike, fields: Optional[Mapping[str, ArrayLike]] = None,
                numbers: Optional[Mapping[str, float]] = None) -> None:
    """Writes each rank's particles after those of the rank before. A field has a row for each."""
    _kept, arguments = agreed_points(comm, points)
    with comm._together():
        name, state = encoded(path), State(numbers)
        state.add_rows(fields)
    call("points_save", comm._handle, name, *arguments, state.handle)


def count_points(comm: Comm, path: Path) -> int:
    """This rank's even share of the points in such a file."""
    with comm._together():
        name = encoded(path)
    return int(query("points_count", comm._handle, name)[0])


def load_points(comm: Comm, path: Path, points: Array, fields: Optional[Mapping[str, Array]] = None) -> NamedNumbers:
    """Fills the points and the fields, whose lengths add up to the file's, and returns its numbers."""
    with comm._together():
        if not all(isinstance(array, np.ndarray) for array in (points, *(fields or {}).values())):
            raise Error("the points and the fields that are loaded must be NumPy arrays")
        if points.dtype != np.float64 or not points.flags.writeable:
            raise Error("the points must be a writable array of float64")
        name, state = encoded(path), State(loading=True)
        state.add_rows(fields)
    filled, arguments = agreed_points(comm, points)
    call("points_load", comm._handle, name, *arguments, state.handle)
    points[...] = filled
    return state.loaded()


def save_mesh(comm: Comm, path: Path, points: ArrayLike, cells: Mapping[Union[str, int], ArrayLike],
              fields: Optional[Mapping[str, ArrayLike]] = None, numbers: Optional[Mapping[str, float]] = None, *,
              cell_fields: Optional[Mapping[str, ArrayLike]] = None, global_corners: bool = False) -> None:
    """As save_points, with cells such as `{"triangle": corners}`, where `corners` has a row for each cell.

    A type is also "vertex", "line", "quadrilateral", "tetrahedron", "hexahedron", "wedge", "pyramid" or VTK's number.
    The corners count this rank's points, or with `global_corners` all ranks' points, rank after rank.
    """
    _kept, arguments = agreed_points(comm, points)
    with comm._together():
        blocks = [readable(block, np.int64) for block in cells.values()]
        kinds = [integer(_CELL_TYPES.get(str(kind), kind), "the type of cell") for kind in cells]
        types = np.repeat(np.array(kinds, np.int32), [len(block) for block in blocks])
        corners = np.concatenate([np.empty(0, np.int64), *(block.ravel() for block in blocks)])
        name, state = encoded(path), State(numbers)
        state.add_rows(fields)
        state.add_rows(cell_fields, on_cells=True)
    call("mesh_save", comm._handle, name, *arguments, types, types.size, corners, corners.size, 0,
         bool(global_corners), state.handle)
