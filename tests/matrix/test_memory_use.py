"""What matrices cost the process, as the kernel counts it."""
import pytest
from harness import BUILD, run

pytestmark = pytest.mark.skipif("-fsanitize=address" in (BUILD / "compile_commands.json").read_text(),
                                reason="AddressSanitizer keeps memory of its own")


def measure(*arguments):
    output = run(BUILD / "tests/matrix/memory_use", *arguments, ranks=1, env={"OMP_NUM_THREADS": "1"}).stdout
    return [int(word) for word in output.split()]


@pytest.mark.parametrize("scenario", ["updates", "medium"])
def test_the_address_space_is_about_that_of_the_matrices(scenario):
    reserved, needed = measure(scenario)
    assert 0 < reserved < 1.5 * needed


@pytest.mark.parametrize("kind, value_bytes", [("real", 8), ("complex", 16)])
def test_one_reversed_row_loads_within_the_documented_bound(kind, value_bytes, tmp_path):
    length, buffers = 1_500_000, 6 << 20
    (tmp_path / "row.mtx").write_text(f"%%MatrixMarket matrix coordinate real general\n1 {length} {length}\n" +
                                      "".join(f"1 {j} {j % 997}\n" for j in range(length, 0, -1)))
    peak, entries = measure(kind, tmp_path / "row.mtx")
    assert entries == length
    assert peak < (3 * 4 + 2 * value_bytes) * length + buffers
