"""Prints ENTRY(function, "parameter names") for each C call that returns a status."""
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "capi"))
import c_api  # noqa: E402

for function in c_api.functions():
    if function.result == "mpimgr_status":
        print(f'ENTRY({function.name}, "{" ".join(name for _, name in function.parameters)}")')
