"""PETSc, SciPy and NumPy files, each with its right result, and those that must be refused; as in forms.py."""
import io
import struct
import zipfile

import numpy as np
import scipy.sparse
from forms import dense, flipped

_ = None
MAT, VEC, INDEX_SET = 1211216, 1211214, 1211218
SAME = dense([1.5, 0.5, _, _], [_, _, _, _], [7, _, _, -2])
COMPLEX = dense([1.5j, 0.5j, _, _], [_, _, _, _], [7j, _, _, -2j])
VALUES = np.array([1.5, 0.5, 7, -2])
A = np.array([[1.5, 0.5, 0, 0], [0, 0, 0, 0], [7, 0, 0, -2]])
COLUMN = dense([1], [0], [3])


def petsc(integers, values, index=">i4", scalar=">f8"):
    return np.array(integers, index).tobytes() + np.array(values, scalar).tobytes()


def mat(header=(3, 4, 4), lengths=(2, 0, 2), columns=(0, 1, 0, 3), values=VALUES, **types):
    return petsc([MAT, *header, *lengths, *columns], values, **types)


def vec(values, **types):
    return petsc([VEC, len(values)], values, **types)


def npy(array, version=None):
    out = io.BytesIO()
    np.lib.format.write_array(out, np.asarray(array), version)
    return out.getvalue()


def raw_npy(header, data=b""):
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header.encode() + data


def saved(matrix, compressed=True):
    out = io.BytesIO()
    scipy.sparse.save_npz(out, matrix, compressed)
    return out.getvalue()


def npz(**arrays):
    """Stored, with zip64 headers as NumPy writes them. Bytes are taken as a member's own."""
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                member.write(array if isinstance(array, bytes) else npy(array))
    return out.getvalue()


def csr(**changes):
    return npz(**{"data": VALUES, "shape": (3, 4), "indptr": [0, 2, 2, 4], "indices": [0, 1, 0, 3],
                  "format": "csr", **changes})


def coo(coords, data=VALUES, shape=(3, 4)):
    return npz(format="coo", shape=shape, coords=coords, data=data, _is_array=True)


BLOCKS = np.arange(1, 13).reshape(2, 2, 3)
IN_BLOCKS = dense([_, _, _, 1, 2, 3], [_, _, _, 4, 5, 6], [7, 8, 9, _, _, _], [10, 11, 12, _, _, _])
DIAGONALS = np.array([[9, 1, 2, 0, 9], [3, 4, 9, 9, 9]], float)
ON_DIAGONALS = dense([_, 1, _, _], [3, _, 2, _], [_, 4, _, _])
COORDS = np.array([[0, 0, 2, 2], [0, 1, 0, 3]])
FULL = dense(*A.tolist())

READ = {
    "petsc": (mat(), SAME),
    "petsc-64": (mat(index=">i8"), SAME),
    "petsc-complex": (mat(values=1j * VALUES, scalar=">c16"), COMPLEX),
    # The two vectors take exactly the room of the matrix's imaginary parts.
    "petsc-system": (mat() + vec([1]) + vec([2]), SAME),
    "petsc-single-system": (mat(scalar=">f4") + vec([1, 2], scalar=">f4"), SAME),
    "petsc-then-anything": (mat(values=1j * VALUES, scalar=">c16") + petsc([VEC, 99], [1]), COMPLEX),
    "petsc-after-others": (vec([1]) + petsc([INDEX_SET, 1, 5], []) + vec([]) + mat(), SAME),
    "petsc-unsorted": (mat((3, 4, 5), (2, 0, 3), (1, 0, 3, 0, 3), [0.5, 1.5, -3, 7, 1]), SAME),
    "petsc-dense": (petsc([MAT, 3, 4, -1], A), FULL),
    "petsc-vector": (vec([1, 0, 3]), COLUMN),
    "petsc-empty": (mat((2, 0, 0), (0, 0), (), ()), ((2, 0), {})),
    "petsc-wide": (mat((1, 5000000000, 1), [1], [4999999998], [3], index=">i8"),
                   ((1, 5000000000), {(1, 4999999999): 3})),
    "npy": (npy(A), FULL),
    "npy-fortran": (npy(np.asfortranarray(A, ">f4"), (2, 0)), FULL),
    "npy-version-3": (npy([1.0, 0, 3], (3, 0)), COLUMN),
    "npy-python-2": (raw_npy("{'shape': (3L,), 'fortran_order': False, 'descr': '|u1'}", b"\1\0\3"), COLUMN),
    "npy-bool": (npy([True, False]), dense([1], [0])),
    "npy-half": (npy(np.array([-1.5, 2**-24, np.inf], "f2")), dense([-1.5], [2**-24], [np.inf])),
    "npy-empty": (npy(np.zeros((0, 3))), ((0, 3), {})),
    **{f"npy-{code}": (npy(np.array([1, 0, 3], code)), COLUMN)
       for code in ["i1", ">i2", "<u2", ">u4", "i4", ">i8", "u8", "g", ">c8", "G"]},
}

UNPACK = {
    **{f"{form}.npz": (saved(scipy.sparse.csr_matrix(A).asformat(form)), SAME)
       for form in ["csr", "csc", "coo", "dia"]},
    "stored.npz": (saved(scipy.sparse.csr_matrix(1j * A), False), COMPLEX),
    "bsr.npz": (saved(scipy.sparse.bsr_matrix((BLOCKS, [1, 0], [0, 1, 2]))), IN_BLOCKS),
    "bsr-fortran.npz": (csr(format="bsr", shape=(4, 6), data=np.asfortranarray(BLOCKS), indices=[1, 0],
                            indptr=[0, 1, 2]), IN_BLOCKS),
    "dia-padded.npz": (npz(format="dia", shape=(3, 4), data=DIAGONALS, offsets=[1, -1]), ON_DIAGONALS),
    "dia-fortran.npz": (npz(format="dia", shape=(3, 4), data=np.asfortranarray(DIAGONALS), offsets=[1, -1]),
                        ON_DIAGONALS),
    "coords.npz": (coo(COORDS), SAME),
    "coords-fortran.npz": (coo(np.asfortranarray(COORDS)), SAME),
    "one-axis.npz": (coo([[2, 0]], [3, 1], (3,)), dense([1], [_], [3])),
    "big-endian.npz": (csr(data=VALUES.astype(">f4"), indices=np.array([0, 1, 0, 3], ">i8")), SAME),
    "unsorted.npz": (csr(data=[0.5, 1.5, -3, 7, 1], indices=[1, 0, 3, 0, 3], indptr=[0, 2, 2, 5]), SAME),
    "bool.npz": (saved(scipy.sparse.csr_matrix([[True, False]])), dense([1, _])),
    "bool-duplicates.npz": (coo([[0, 0, 0, 0], [0, 0, 1, 1]], [True, True, False, False], (1, 2)), dense([1, 0])),
    "spare.npz": (csr(data=[*VALUES, 9, 9], indices=[0, 1, 0, 3, 1, -77]), SAME),
    **{f"bsr-spare-{order}.npz": (csr(format="bsr", shape=(4, 6), data=np.array([*BLOCKS, BLOCKS[0]], order=order),
                                      indices=[1, 0, 77], indptr=[0, 1, 2]), IN_BLOCKS) for order in "CF"},
    "empty.npz": (saved(scipy.sparse.csr_matrix((5, 3))), ((5, 3), {})),
}

HEADER = "{'descr': %s, 'fortran_order': False, 'shape': %s}"
REFUSE = {
    "petsc-cut-header": (mat()[:10], ["cut off", "header"]),
    "petsc-cut-columns": (mat()[:35], ["cut off", "7 bytes left for 4 column indices"]),
    "petsc-cut-values": (mat()[:-1], ["cut off", "31 bytes left for 4 values"]),
    "petsc-cut-in-half": (mat()[:-16], ["cut off", "single precision", "--file-type"]),
    "petsc-cut-complex": (mat(scalar=">c16")[:-8], ["cut off or damaged"]),
    "petsc-many-rows": (mat((2**62, 4, 4), index=">i8"), [f"{2**62} row lengths"]),
    "petsc-many-entries": (mat((3, 4, 2**31 - 1)), ["2147483647 column indices"]),
    "petsc-long-vector": (petsc([VEC, 2**62], [1], ">i8"), ["cut off", f"{2**62} values"]),
    "petsc-dense-overflow": (petsc([MAT, 2**40, 2**40, -1], [], ">i8"), ["overflows"]),
    "petsc-memory": (petsc([MAT, 2**55, 0, -1], [], ">i8"), ["memory", "the limit is"]),
    "petsc-negative-size": (mat((3, -4, 4)), ["3 x -4"]),
    "petsc-negative-entries": (mat((3, 4, -2)), ["-2 entries"]),
    "petsc-no-columns": (mat((3, 0, 4)), ["4 entries, but no columns"]),
    "petsc-lengths": (mat(lengths=(2, 1, 2)), ["promises 4 entries", "add up to 5"]),
    "petsc-negative-length": (mat(lengths=(3, -1, 2)), ["row_lengths[1] is -1"]),
    "petsc-column": (mat(columns=(0, 1, 0, 4)), ["columns[3] is 4", "0 to 3"]),
    "petsc-index-set": (petsc([INDEX_SET, 1, 5], []), ["index set"]),
    "petsc-bag": (petsc([1211219, 0], []), ["class id is 1211219"]),
    "npy-cut": (npy(A)[:-1], ["cut off", "(3, 4)", "96 bytes", "only 95"]),
    "npy-cut-header": (npy(A)[:40], ["cut off", "header"]),
    "npy-version": (npy(A).replace(b"NUMPY\1", b"NUMPY\7"), ["version is 7"]),
    "npy-long-header": (b"\x93NUMPY\2\0\xff\xff\xff\xff", ["4294967295 bytes", "limit"]),
    "npy-pickle": (npy([{}]), ["pickle"]),
    "npy-three-axes": (npy(np.zeros((1, 2, 3))), ["(1, 2, 3)"]),
    "npy-struct": (npy(np.zeros(2, "f8,i4")), ["struct{float64, int32}"]),
    "npy-dates": (npy(np.zeros(2, "M8[s]")), ["'<M8[s]'"]),
    "npy-huge": (raw_npy(HEADER % ("'<f8'", (2**62,))), ["cut off", "over 2^63"]),
    "npy-overflow": (raw_npy(HEADER % ("'<f8'", (2**40, 2**40))), ["below 2^63"]),
    "npy-negative": (raw_npy(HEADER % ("'<f8'", (-1,))), ["(-1,)"]),
    "npy-deep": (raw_npy(HEADER % ("[" * 900, ())), ["expected a .npy header"]),
    "npy-too-large": (npy(np.array(["1e400"], "g")), ["values[0] is too large for float64"]),
    "hdf5": (b"\x89HDF\r\n\x1a\n" + bytes(99), ["Matrix Market", "PETSc", ".npz", ".npy"]),
}

REFUSE_PACKED = {
    "dense.npz": (npz(a=A, b=[1]), ["'a.npy' (an array of float64 with the shape (3, 4))", "'b.npy'", "PETSc"]),
    "no-members.npz": (npz(), ["the forms that are read"]),
    "cut.npz": (csr()[:-30], ["damaged or cut off"]),
    "value.npz": (csr().replace(struct.pack("d", 7), struct.pack("d", 8)), ["damaged"]),
    "index.npz": (flipped(csr(), csr().index(struct.pack("4q", 0, 1, 0, 3)) + 1), ["damaged"]),
    "shape.npz": (csr().replace(struct.pack("2q", 3, 4), struct.pack("2q", 3, 5)), ["damaged"]),
    "lil.npz": (csr(format="lil"), ["'lil'", "csr, csc, bsr, coo or dia"]),
    "missing.npz": (npz(format="csr", shape=(3, 4)), ["expected the array 'data'", "'shape.npy'"]),
    "pickle.npz": (csr(data=[{}] * 4), ["data", "pickle"]),
    "three-axes.npz": (csr(shape=(3, 4, 5)), ["shape", "(2,)", "(3,)"]),
    "negative.npz": (csr(shape=(3, -4)), ["shape[1] is -4"]),
    "memory.npz": (coo(COORDS, shape=(2**55, 4)), ["memory", "the limit is"]),
    "huge-member.npz": (csr(data=raw_npy(HEADER % ("'<f8'", (2**40,)))), ["data", "cut off"]),
    "short-indptr.npz": (csr(indptr=[0, 2, 4]), ["indptr", "(4,)", "(3,)"]),
    "short-indices.npz": (csr(indices=[0, 1, 0]), ["indices", "(4,)", "(3,)"]),
    "real-indices.npz": (csr(indices=[0.0, 1, 0, 3]), ["indices", "integers", "float64"]),
    "first-offset.npz": (csr(indptr=[1, 2, 2, 4]), ["indptr[0] is 1"]),
    "falling.npz": (csr(indptr=[0, 4, 2, 4]), ["indptr[2] is 2", "less than"]),
    "last-offset.npz": (csr(indptr=[0, 2, 2, 5]), ["indptr[3] is 5", "0 to 4"]),
    "column.npz": (csr(indices=[0, 1, -1, 3]), ["indices[2] is -1", "0 to 3"]),
    "coords-range.npz": (coo(COORDS[::-1]), ["(3, 2)", "3 x 4"]),
    "blocks.npz": (csr(format="bsr", data=BLOCKS), ["blocks that tile"]),
}
