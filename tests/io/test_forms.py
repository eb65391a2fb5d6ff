"""Every form of file gives its right result, on any number of ranks and under a decimal-comma locale."""
import os
import random
import re

import binary_forms
import forms
import harness
import numpy as np
import pytest
import scipy.io

HAS_ARCHIVE = "MPIMGR_HAVE_ARCHIVE 1" in (harness.BUILD / "src/config.hpp").read_text()
READ = {**forms.READ, **binary_forms.READ}
REFUSE = {**forms.REFUSE, **binary_forms.REFUSE}
if HAS_ARCHIVE:
    READ |= {**forms.UNPACK, **binary_forms.UNPACK}
    REFUSE |= {**forms.REFUSE_PACKED, **binary_forms.REFUSE_PACKED}
# The large ones are multiplied by the program's tests.
EXTRA = [path for path in harness.extra_matrices() if path.stat().st_size < 1000]


def clashing_sums():
    """Duplicates whose sum depends on the order in which they are added."""
    draw = random.Random(1)
    return forms.real("4 4 400", *(f"{draw.randint(1, 4)} {draw.randint(1, 4)} "
                                   f"{draw.uniform(-1, 1) * 10.0 ** draw.randint(0, 16)}"
                                   for _ in range(400)))


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """For each launch, {name: text of the matrix as written back, or the message}."""
    folder = tmp_path_factory.mktemp("forms")
    for name, (content, _) in {**READ, **REFUSE, "sums": (clashing_sums(), None)}.items():
        (folder / name).write_bytes(content)
    (folder / "folder").mkdir()
    os.mkfifo(folder / "pipe")
    names = [*READ, *REFUSE, "sums", "folder", "pipe", "missing", *map(str, EXTRA)]
    harness.run("localedef", "-i", "de_DE", "-f", "ISO-8859-1", folder / "de_DE")
    results = []
    for ranks in harness.rank_counts(2, 4, 5, 6, 7):
        out = tmp_path_factory.mktemp("out")
        printed = harness.run(harness.BUILD / "tests/io/rewrite", out, *names, ranks=ranks, cwd=folder,
                              env={"LOCPATH": str(folder), "LC_ALL": "de_DE", "LANGUAGE": "en"}).stdout
        assert printed.strip() == ","
        results.append({name: next(out.glob(f"{k}.*")).read_text() for k, name in enumerate(names)})
    return results


def result(runs, name):
    """What all launches gave. Only a rank's share of memory may differ."""
    assert len({re.sub(r"\d+ MiB", "", run[name]) for run in runs}) == 1, [run[name] for run in runs]
    return runs[0][name]


def parse(text):
    assert text.startswith("%%MatrixMarket matrix coordinate"), text
    (rows, cols, count), *lines = [line.split() for line in text.splitlines()[1:]]
    entries = {(int(i), int(j)): complex(*map(float, value)) for i, j, *value in lines}
    assert len(entries) == len(lines) == int(count) and list(entries) == sorted(entries)
    return (int(rows), int(cols)), entries


@pytest.mark.parametrize("name", READ)
def test_reads_like_the_clean_file(runs, name):
    shape, entries = READ[name][1]
    np.testing.assert_equal(parse(result(runs, name)),
                            (shape, {at: complex(value) for at, value in entries.items()}))


@pytest.mark.parametrize("name, phrases", [
    *((name, phrases) for name, (_, phrases) in REFUSE.items()),
    ("folder", ["folder", "Matrix Market", "PETSc", ".npz"]), ("pipe", ["pipe"]),
    ("missing", ["cannot open"])])
def test_refuses_with_the_file_and_the_cause(runs, name, phrases):
    call, path, cause = result(runs, name).split(": ", 2)
    assert (call, path) == ("mpimgr_matrix_load", name)
    for phrase in phrases:
        assert phrase in cause


def test_sums_of_duplicates_do_not_depend_on_the_ranks(runs):
    assert len(parse(result(runs, "sums"))[1]) == 16


def oracle(path, scratch):
    """SciPy's reading. It takes only the strict form, and no `vector`, so the text is tidied first."""
    banner, *lines = [line.lower().split() for line in path.read_text(errors="replace").splitlines()]
    lines = [line for line in lines if line and not line[0].startswith("%")]
    if banner[1] == "vector":
        for line in lines if banner[2] == "coordinate" else lines[:1]:
            line.insert(1, "1")
    scratch.write_bytes(forms.mtx(" ".join(["matrix", *banner[2:]]), *map(" ".join, lines)))
    matrix = scipy.io.mmread(scratch)
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


@pytest.mark.parametrize("path", EXTRA, ids=lambda path: path.name)
def test_extra_files_read_as_scipy_reads_them(runs, path, tmp_path):
    shape, entries = parse(result(runs, str(path)))
    matrix = np.zeros(shape, complex)
    for (i, j), value in entries.items():
        matrix[i - 1, j - 1] = value
    general = path.with_name(path.stem + "_general.mtx")
    np.testing.assert_array_equal(matrix,
                                  oracle(general if general.exists() else path, tmp_path / "tidy.mtx"))
