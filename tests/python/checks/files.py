"""Binary files, with NumPy and SciPy on the other side. Rank 0 of several has no elements."""
import os

import numpy as np
import scipy.sparse
from mpimgr import (Domain, Matrix, Status, convert_file, file_info, read_array, read_matrix, write_array,
                    write_file)

from .common import equal, fails, folder, last, rank, sample, size, world

PARTICLE = np.dtype([("tag", "S3"), ("it's é", "f8", (2, 2)), ("inner", [("f0", "?"), ("f1", "U2")]), ("z", ">c8")],
                    align=True)


def on_root(work, *arguments):
    world.barrier()
    if rank == 0:
        work(*arguments)
    world.barrier()


def particles():
    whole = np.zeros(11, PARTICLE)
    whole["tag"], whole["z"] = [f"p{k}" for k in range(11)], 1j * np.arange(11)
    whole["it's é"], whole["inner"][::2] = np.arange(44).reshape(11, 2, 2), (True, "ñ")
    return whole


def check_numpy_loads_the_arrays_that_the_ranks_write():
    for whole in particles(), np.arange(24, dtype="i2").reshape(4, 3, 2), np.zeros(0):
        mine = whole[:0] if rank == 0 < last else np.array_split(whole, max(last, 1))[rank - 1]
        write_array(world, folder / "array.npy", mine)
        found = np.load(folder / "array.npy")
        assert found.dtype.names == whole.dtype.names and found.shape == whole.shape
        equal(found.astype(whole.dtype), whole)


def check_the_ranks_read_the_arrays_that_numpy_saves():
    path = folder / "array.npy"
    for whole in particles(), np.asfortranarray(np.arange(60, dtype=">f4").reshape(10, 3, 2)), np.zeros(0):
        on_root(np.save, path, whole)
        equal(read_array(world, path).astype(whole.dtype), np.array_split(whole, size)[rank])
        equal(read_array(world, path, count=len(whole) * (rank == last)).astype(whole.dtype),
              whole if rank == last else whole[:0])
    fails("expected an array of int32, but the file holds an array of float64", read_array, world, path, "i4",
          status=Status.FORMAT)
    fails("cannot open", read_array, world, folder / "missing.npy", status=Status.IO)
    fails("no type for the dtype", write_array, world, path, np.zeros(1, object if rank == last else float))


def check_a_petsc_system_in_single_precision():
    dense, path = sample(5, 5, np.float32), folder / "system"
    a = scipy.sparse.csr_matrix(dense)
    integers = [1211216, 5, 5, a.nnz, *np.diff(a.indptr), *a.indices]
    matrix = np.array(integers, ">i4").tobytes() + a.data.astype(">f4").tobytes()
    vectors = [np.array([1211214, 5], ">i4").tobytes() + (k * np.arange(5)).astype(">f4").tobytes() for k in (1, 2)]
    on_root(write_file, path, matrix)
    fails("single precision", Matrix.load, world, path, status=Status.FORMAT)
    equal(read_matrix(path, file_type=np.float32).toarray(), dense)
    loaded = Matrix.load(world, path, file_type=np.float32)
    equal(loaded.local_csr().toarray(), dense[loaded.owned()])

    on_root(write_file, path, matrix + b"".join(vectors))
    info = file_info(path)
    assert (info["format"], info["entries"], info["vectors"]) == ("petsc", a.nnz, 2)
    equal(loaded.read_vector(path), loaded.owned())
    equal(loaded.read_vector(path, object=3), 2 * loaded.owned())
    equal(read_matrix(path, object=3).toarray(), 2 * np.arange(5)[:, None])
    convert_file(world, path, folder / "x.npy", object=3)
    equal(np.load(folder / "x.npy"), 2 * np.arange(5))


def check_the_type_asked_for_decides_between_complex64_and_float64():
    def save(values):
        on_root(write_file, path, np.array([1211216, 2, 2, 4, 2, 2, 0, 1, 0, 1], ">i4").tobytes() + values.tobytes())

    path, t = folder / "either", np.array([[2, -1], [-1, 2]])
    complex_values = ((0.37 + 0.21j) * t).astype(">c8")
    save(complex_values)
    equal(read_matrix(path, np.complex64).toarray(), complex_values)
    equal(read_matrix(path, np.float64).toarray(), complex_values.view(">f8"))
    fails("both as complex64 and as float64", Matrix.load, world, path, status=Status.FORMAT)
    save(t.astype(">f8"))
    equal(read_matrix(path).toarray(), t)
    equal(read_matrix(path, np.complex128).toarray(), t)
    fails("both as complex64 and as float64", read_matrix, path, np.complex64, status=Status.FORMAT)


def check_vectors_as_tables_and_in_every_format():
    for whole in np.array([[1, 5, 0.1], [2, 0, -1e-300], [3, 7, 1e22], [4, 1, 8]]), np.array([[1 - 2j, 1e-9j]] * 4):
        a = Matrix.scatter(world, scipy.sparse.identity(4, whole.dtype, "csr"))
        for suffix, delimiter in {".txt": None, ".csv": ",", ".tsv": "\t", ".mtx": 0, ".npy": 0, ".petsc": 0}.items():
            for columns in whole, whole[:, :2], whole[:, :1]:
                path = folder / f"vectors{suffix}"
                a.write_vectors(path, columns[a.owned()])
                equal(a.read_vectors(path, columns.shape[1]), columns[a.owned()])
                if delimiter != 0:
                    equal(np.loadtxt(path, whole.dtype, delimiter=delimiter, ndmin=2), columns)
    path = folder / "b.txt"
    on_root(write_file, path, b"   1.0   2.0\n   3.0   4.0\n")
    equal(a.read_vector(path), a.owned() + 1)
    fails("expected 2 columns of length 4, but the file holds 2 x 2", a.read_vectors, path, 2, status=Status.FORMAT)
    fails("the suffix .vti", write_array, world, folder / "u.vti", np.zeros(1))


def check_a_long_row_and_a_long_column_of_text():
    values, path = np.arange(70000) / 4, folder / "long.txt"
    for separator, shape in (",", (1, -1)), ("\n", (-1, 1)):
        on_root(write_file, path, separator.join(map(str, values)).encode())
        convert_file(world, path, folder / "long.npy")
        equal(np.load(folder / "long.npy"), values)
        assert (file_info(path)["rows"], file_info(path)["cols"]) == values.reshape(shape).shape


def check_fields_are_read_by_their_names():
    def struct(names):
        return np.dtype([(name, "f8", (2,)) for name in names])

    path, saved = folder / "named.npy", np.array([([1, 2], [3, rank])], struct("vx"))
    write_array(world, path, saved)
    equal(read_array(world, path, struct("xv"))["x"], saved["x"])
    equal(read_array(world, path, struct("ab"))["b"], saved["x"])
    fails(r"struct\{x: float64\[2\], y: .*holds .*struct\{v: ", read_array, world, path, struct("xy"),
          status=Status.FORMAT)
    domain = Domain(world, (size,), halo=0)
    domain.write(saved, path)
    equal(domain.read(domain.zeros(struct("xv")), path)["v"], saved["v"])
    if size > 1:
        fails(f"rank 0 has float64, and rank {last} has int64", write_array, world, path,
              np.zeros(1, "i8" if rank == last else "f8"), status=Status.MISMATCH)


def check_cells_keep_their_indices_between_the_orders():
    path = folder / "cells.npy"
    for grid, cell in ((5, 2), (2, 2)), ((3, 4), (2, 3)), ((4,), (2, 3, 2)):
        whole = np.arange(float(np.prod(grid + cell))).reshape(grid + cell)
        cells_first = np.moveaxis(whole, range(len(grid)), range(-len(grid), 0))
        forms = [(Domain(world, grid, order="C"), whole), (Domain(world, grid, order="F"), cells_first)]
        for writer, values in forms:
            writer.write(writer.scatter(values, writer.zeros(float, cell)), path)
            equal(np.load(path), whole)
            for reader, wanted in forms:
                found = reader.gather(reader.read(reader.zeros(float, cell), path))
                assert rank != 0 or np.array_equal(found, wanted)
    for reader, _ in forms:
        fails(r"float64\[3, 2, 2\].*\(4, 2, 3, 2\)", reader.read, reader.zeros(float, (3, 2, 2)), path,
              status=Status.FORMAT)


def check_cells_that_were_written_as_a_field_in_fortrans_order():
    whole, path = np.arange(24.0).reshape(3, 2, 2, 2), folder / "cells.npy"
    saved = np.zeros((3, 2), [("f0", "f8", (2, 2))], "F")
    saved["f0"] = whole.swapaxes(2, 3)
    on_root(np.save, path, saved)
    for order, wanted in ("C", whole), ("F", whole.transpose(2, 3, 0, 1)):
        domain = Domain(world, (3, 2), order=order)
        found = domain.gather(domain.read(domain.zeros(float, (2, 2)), path))
        assert rank != 0 or np.array_equal(found, wanted)


def check_ranks_read_equal_copies_of_a_file_and_refuse_others():
    own, before = folder / f"disk{rank}", os.getcwd()
    own.mkdir()
    os.chdir(own)
    try:
        for value in 1, (2 if rank == last else 1):
            np.save("a.npy", np.full((3, 3), value, float))
            write_file("a.mtx", f"%%MatrixMarket matrix array real general\n1 1\n{value}\n".encode())
            for read, name in (Matrix.load, "a.npy"), (Matrix.load, "a.mtx"), (read_array, "a.npy"):
                if size > 1 and world.allreduce(value) > size:
                    fails(f"other contents on rank {last}", read, world, name, status=Status.IO)
                else:
                    read(world, name)
    finally:
        os.chdir(before)
