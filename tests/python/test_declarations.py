"""The package's generated declarations are what the C compiler sees, and its enums leave nothing out."""
import importlib.util
import re
from pathlib import Path

import mpimgr
from harness import SOURCE, run
from mpimgr import _declarations


def test_constants_and_layouts_are_what_the_compiler_sees(tmp_path):
    facts = {f"MPIMGR_{name}": value for name, value in vars(_declarations).items() if isinstance(value, int)}
    tables = (SOURCE / "capi/python/native/declarations.hpp").read_text()
    for name, size, body in re.findall(r'^const Layout (\w+)\{"\w+", (\d+), \{(.*?)^\}', tables, re.M | re.S):
        facts[f"sizeof(mpimgr_{name})"] = size
        for offset, field, kind in re.findall(r'\{(\d+), \{"(\w+)", (\w+)', body):
            facts[f"offsetof(mpimgr_{name}, {field})"] = offset
            facts[f"sizeof(((mpimgr_{name}*)0)->{field})"] = 4 if kind in ("i32", "op") else 8
    assert {"MPIMGR_SUM", "offsetof(mpimgr_matrix_info, rows)"} < set(facts)
    source = tmp_path / "facts.c"
    source.write_text("#include <mpimgr/mpimgr.h>\n#include <stddef.h>\n" + "".join(
        f'_Static_assert({fact} == {value}, "{fact} is {value} in Python");\n' for fact, value in facts.items()))
    run("gcc", "-fsyntax-only", "-I", SOURCE / "include", source)


def test_the_compiled_module_links_neither_the_library_nor_python():
    module = Path(importlib.util.find_spec("_mpimgr").origin)
    assert not re.search("libmpi|libpython", run("readelf", "-d", module).stdout)


def test_every_status_and_strategy_has_a_name():
    for prefix, group in [("ERR_", mpimgr.Status), ("PARTITION_", mpimgr.Strategy)]:
        assert {name for name in vars(_declarations) if name.startswith(prefix)} == {
            prefix + name for name in group.__members__}


def test_the_package_has_the_librarys_version():
    assert mpimgr.library_info()["version"] == mpimgr.__version__
    assert f'\nversion = "{mpimgr.__version__}"\n' in (SOURCE / "capi/python/pyproject.toml").read_text()
