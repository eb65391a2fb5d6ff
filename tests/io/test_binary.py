"""mpimgr convert, with SciPy and NumPy reading what it writes; and the choices that a PETSc file needs."""
import bz2
import gzip
import io
import lzma
import os
import struct
from pathlib import Path

import binary_forms
import harness
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from binary_forms import MAT, VALUES, A, mat, petsc, vec

HAS_ARCHIVE = "MPIMGR_HAVE_ARCHIVE 1" in (harness.BUILD / "src/config.hpp").read_text()
needs_archive = pytest.mark.skipif(not HAS_ARCHIVE, reason="the build has no libarchive")


def convert(*arguments, **options):
    return harness.run(harness.BUILD / "src/cli/mpimgr", "convert", *arguments, **options)


def converted(folder, content, suffix, *flags):
    (folder / "in").write_bytes(content)
    convert(folder / "in", folder / f"out{suffix}", *flags)
    return (folder / f"out{suffix}").read_bytes()


@needs_archive
@pytest.mark.parametrize("dtype, ranks", [("f8", 3), ("c8", 2)])
def test_a_matrix_keeps_its_bits_through_every_format(tmp_path, dtype, ranks):
    a = scipy.sparse.random(300, 500, 0.5, "csc", random_state=1)  # More than one batch.
    a = (a * (1 + 2j if dtype == "c8" else 1)).astype(dtype)
    scipy.sparse.save_npz(tmp_path / "a.npz", a)
    for source, target in ["a.npz", "b.npz"], ["b.npz", "c.petsc"], ["c.petsc", "d.mtx"]:
        convert(source, target, cwd=tmp_path, ranks=ranks)
    a, b = a.tocsr(), scipy.sparse.load_npz(tmp_path / "b.npz")
    assert b.dtype == dtype and b.shape == a.shape and (a != b).nnz == 0
    assert (tmp_path / "c.petsc").read_bytes() == mat((*a.shape, a.nnz), np.diff(a.indptr), a.indices, a.data,
                                                      scalar=">c16" if dtype == "c8" else ">f8")
    assert (scipy.io.mmread(tmp_path / "d.mtx") != a).nnz == 0


@needs_archive
def test_a_vector_stays_one_through_every_format(tmp_path):
    x = np.random.default_rng(1).normal(size=7)
    np.save(tmp_path / "a.npy", x[None, :])
    names = ["a.npy", "b.mtx", "c.petsc", "d.npz", "e.npy"]
    for source, target in zip(names, names[1:]):
        convert(source, target, cwd=tmp_path, ranks=3)
    assert (scipy.io.mmread(tmp_path / "b.mtx") == x[:, None]).all()
    assert (tmp_path / "c.petsc").read_bytes() == vec(x)
    assert (scipy.sparse.load_npz(tmp_path / "d.npz").toarray() == x[:, None]).all()
    assert (tmp_path / "e.npy").read_bytes() == binary_forms.npy(x)


def test_several_vectors_go_back_to_npy(tmp_path):
    vectors = np.random.default_rng(2).normal(size=(2, 5)) * [1, 0, 1, 1j, 1]
    scipy.io.mmwrite(tmp_path / "v.mtx", vectors, precision=17)
    convert("v.mtx", "-o", "v.npy", cwd=tmp_path, ranks=3)
    assert np.load(tmp_path / "v.npy").tolist() == vectors.tolist()


def test_sizes_past_32_bits_are_written_in_64(tmp_path):
    wide = binary_forms.READ["petsc-wide"][0]
    assert converted(tmp_path, wide, ".petsc") == wide


def quadruple(sign, exponent, fraction):
    return (sign << 127 | (exponent + 16383) << 112 | fraction).to_bytes(16, "big")


NOISE = np.random.default_rng(3).normal(size=(2, 40))


@pytest.mark.parametrize("name, content", [
    ("complex64", vec(NOISE[0] + 1j * NOISE[1], scalar=">c8")),
    ("complex64", vec([4, -1 + 1j], scalar=">c8")),
    ("float128", petsc([binary_forms.VEC, 1], []) + quadruple(0, -2, (1 << 112) // 3)),
    ("float128", petsc([binary_forms.VEC, 2], []) + quadruple(0, 2, 0) + quadruple(1, 0, 0))],
    ids=["complex-noise", "complex-stencil", "a-third", "real-stencil"])
def test_values_that_look_like_the_other_type_of_their_width_are_refused(tmp_path, name, content):
    (tmp_path / "in").write_bytes(content)
    message = convert("in", "out", cwd=tmp_path, status=1).stderr
    assert f"look like {name}" in message and "--file-type" in message


def test_doubles_with_patterns_in_their_last_bits_are_not_doubted(tmp_path):
    steps = np.arange(1, 41)
    columns = [NOISE[0], NOISE[0].astype("f4"), steps / 3, steps * 5e-324, 1 + 2e-7 + 1e-9 * NOISE[0],
               1 + 1e-200j * NOISE[0], 1 + 1j * NOISE[0], steps / 16 + 0j,
               *(scale * np.array([2, -1]) for scale in NOISE[0][:12])]
    for values in columns:
        content = vec(values, scalar=">c16" if np.iscomplexobj(values) else ">f8")
        assert converted(tmp_path, content, ".petsc") == content


@pytest.mark.parametrize("scalar, name", [(">f4", "float32"), (">c8", "complex64")])
def test_every_command_takes_the_files_type(tmp_path, scalar, name):
    def program(*words):
        return harness.run(harness.BUILD / "src/cli/mpimgr", *words, "--file-type", name, cwd=tmp_path).stdout

    (tmp_path / "a").write_bytes(mat((2, 2, 2), (1, 1), (0, 1), [2, 4], scalar=scalar))
    (tmp_path / "b").write_bytes(vec([6, 8], scalar=scalar))
    program("multiply", "a", "--x", "b", "-o", "y.npy")
    program("solve", "a", "--b", "b", "-o", "x.npy")
    assert np.load(tmp_path / "y.npy").tolist() == [12, 32] and np.allclose(np.load(tmp_path / "x.npy"), [3, 2])
    assert "2 x 2, 2 entries" in program("partition", "a", "--parts", "2")


def test_the_right_hand_side_is_the_vector_after_the_matrix(tmp_path):
    (tmp_path / "a").write_bytes(vec([1, 1]) + mat((2, 2, 2), (1, 1), (0, 1), [2, 4]) + vec([6, 8]))
    harness.run(harness.BUILD / "src/cli/mpimgr", "solve", "a", "-o", "x.npy", cwd=tmp_path)
    assert np.allclose(np.load(tmp_path / "x.npy"), [3, 2])


@pytest.mark.parametrize("content, flags, expected", [
    (vec(VALUES, scalar=">f4"), ["--file-type", "float32"], VALUES.astype("f4")),
    (vec(1j * VALUES, scalar=">c8"), ["--file-type", "complex64"], (1j * VALUES).astype("c8")),
    # The second lies just above a tie between two doubles.
    (petsc([binary_forms.VEC, 2], []) + quadruple(1, 3, 1 << 111) + quadruple(0, 0, 1 << 59 | 1),
     ["--file-type", "float128"], np.array([-12, 1 + 2**-52])),
    (vec(VALUES) + b"notes", ["--file-type", "float64"], VALUES),
    (mat() + vec([1, 2, 3]) + vec(VALUES), ["--object", "3"], VALUES),
    (mat(scalar=">f4") + vec(VALUES, scalar=">f4"), ["--object", "2"], VALUES.astype("f4")),
    (petsc([MAT, 1, 3, 2, 2, 2, 0], [5, 6]), [], np.array([6.0, 0, 5]))],
    ids=["single", "complex-single", "quadruple", "raw-tail", "third", "single-tail", "sparse-row"])
def test_the_caller_names_the_type_and_the_object(tmp_path, content, flags, expected):
    found = np.load(io.BytesIO(converted(tmp_path, content, ".npy", *flags)))
    assert found.dtype == expected.dtype and found.tolist() == expected.tolist()


@pytest.mark.parametrize("content, arguments, phrase", [
    (mat(), ["out.npy"], "holds a sparse matrix of 3 x 4; write it as .npz"),
    (mat(), ["out", "--object", "2"], "it is the file's last, but object 2"),
    (mat(), ["out", "--file-type", "float32"], "its values have 8 bytes each"),
    (mat(scalar=">c16") + vec(VALUES), ["out", "--object", "2"], "object 2: the file is cut off"),
    (binary_forms.npy(A), ["out", "--object", "2"], "only a PETSc file"),
    (vec([0.74 + 0.42j, -0.37 - 0.21j], scalar=">c8"), ["out"], "both as complex64 and as float64"),
    (mat(), ["out.h5"], "the suffix .h5 names a format"),
    (mat(), ["out.csv"], "write a sparse matrix as"),
    (vec(VALUES), ["out.npy.gz"], "the suffix .npy.gz")],
    ids=["matrix-to-npy", "past-the-last", "wrong-type", "narrower-tail", "object-of-npy", "either-type", "hdf5",
         "sparse-table", "compressed-npy"])
def test_a_refusal_gives_the_cause_and_writes_nothing(tmp_path, content, arguments, phrase):
    (tmp_path / "in").write_bytes(content)
    assert phrase in convert("in", *arguments, cwd=tmp_path, status=1).stderr
    assert os.listdir(tmp_path) == ["in"]


@needs_archive
@pytest.mark.parametrize("suffix, unpack",
                         [(".gz", gzip.decompress), (".BZ2", bz2.decompress), (".xz", lzma.decompress)])
def test_a_text_is_compressed_as_its_suffix_says(tmp_path, suffix, unpack):
    assert unpack(converted(tmp_path, mat(), ".mtx" + suffix)) == converted(tmp_path, mat(), ".mtx")
    assert unpack(converted(tmp_path, vec([1.5, 2]), ".csv" + suffix)) == b"1.5\n2\n"


def test_a_new_petsc_file_loses_the_old_ones_options(tmp_path):
    (tmp_path / "out.petsc.info").write_text("-matload_block_size 5\n")
    converted(tmp_path, mat(), ".petsc")
    assert sorted(os.listdir(tmp_path)) == ["in", "out.petsc"]


def test_standard_output_is_appended_to(tmp_path):
    (tmp_path / "in").write_bytes(vec([5]))
    harness.run("sh", "-c", 'echo earlier >log; "$0" convert in /dev/stdout >>log',
                harness.BUILD / "src/cli/mpimgr", cwd=tmp_path)
    assert (tmp_path / "log").read_text() == "earlier\n%%MatrixMarket matrix array real general\n1 1\n5\n"


# PETSc's own samples are named KIND-FIELD-INTEGER-REAL.
SAMPLES = [path for folder in filter(None, os.environ.get("MPIMGR_TEST_MATRICES", "").split(":"))
           for path in sorted(Path(folder).glob("*-int??-float??"))]


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.name)
def test_petscs_samples_read_as_their_names_say(tmp_path, path):
    field, integer, real = path.name.split("-")[1:]
    index = np.dtype(integer).newbyteorder(">")
    scalar = np.dtype(real if field == "real" else f"complex{2 * int(real[5:])}")
    content = path.read_bytes()
    rows, cols, entries = struct.unpack_from(">4" + ("i" if integer == "int32" else "q"), content)[1:]
    integers = np.frombuffer(content, index, 4 + rows + entries)
    values = np.frombuffer(content, scalar.newbyteorder(">"), entries, integers.nbytes)
    expected = petsc(integers, values, scalar=">f8" if field == "real" else ">c16")
    flags = ["--file-type", "complex64"] if scalar == "complex64" else []
    assert converted(tmp_path, content, ".petsc", *flags) == expected
