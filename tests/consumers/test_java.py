"""The Java example, with conda-forge's OpenJDK."""
import pytest
from outside import EXAMPLES
from peer import on_peer


def java(ranks, **options):
    return on_peer("java", "--enable-native-access=ALL-UNNAMED", EXAMPLES / "Collectives.java", ranks=ranks,
                   **options)


@pytest.mark.parametrize("ranks", [1, 3])
def test_the_example_is_right_and_survives_a_null_pointer(ranks):
    assert java(ranks, env={"UCX_ERROR_SIGNALS": ""}).stdout == f"right on {ranks} ranks\n"


def test_the_example_refuses_to_start_with_ucxs_signal_handlers():
    assert "UCX_ERROR_SIGNALS set and empty" in java(1, status=1).stderr
