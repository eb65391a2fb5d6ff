"""Each constant, struct and signature that the package declares is the C headers'."""
import ctypes
import enum
import re

from harness import SOURCE, run
from mpimgr import _c

HEADERS = re.sub(r"/\*.*?\*/", "", "".join(path.read_text() for path in SOURCE.glob("include/mpimgr/c/*.h")),
                 flags=re.S)
SCALARS = {"int64_t": ctypes.c_int64, "double": ctypes.c_double, "void*": ctypes.c_void_p,
           **dict.fromkeys(["int32_t", "mpimgr_status", "mpimgr_type", "mpimgr_op"], ctypes.c_int32)}


def declared(base):
    return [value for value in vars(_c).values()
            if isinstance(value, type) and issubclass(value, base) and value.__module__ == _c.__name__]


STRUCTS = {"mpimgr" + re.sub("([A-Z])", r"_\1", struct.__name__).lower(): struct
           for struct in declared(ctypes.Structure)}


def stands_for(kind, c_type):
    c_type = re.sub(r"\bconst\b|\s", "", c_type)
    if kind is ctypes.c_void_p:
        return c_type.endswith("*")
    if kind is ctypes.c_char_p:
        return c_type == "char*"
    if issubclass(kind, ctypes._Pointer):
        return c_type.endswith("*") and stands_for(kind._type_, c_type[:-1])
    return {**SCALARS, **STRUCTS}.get(c_type) is kind


def test_constants_and_layouts_are_what_the_compiler_sees(tmp_path):
    prefixes = {_c.Status: "MPIMGR_ERR_", _c.Strategy: "MPIMGR_PARTITION_"}
    facts = {prefixes.get(group, "MPIMGR_") + name: member.value
             for group in declared(enum.IntEnum) for name, member in group.__members__.items()}
    for name, struct in STRUCTS.items():
        facts[f"sizeof({name})"] = ctypes.sizeof(struct)
        for field, _ in struct._fields_:
            facts[f"offsetof({name}, {field})"] = getattr(struct, field).offset
    assert {"MPIMGR_SUM", "sizeof(mpimgr_matrix_info)"} < set(facts)
    source = tmp_path / "facts.c"
    source.write_text("#include <mpimgr/mpimgr.h>\n#include <stddef.h>\n" + "".join(
        f'_Static_assert({fact} == {value}, "{fact} is {value} in Python");\n'
        for fact, value in facts.items()))
    run("gcc", "-fsyntax-only", "-I", SOURCE / "include", source)


def test_every_status_has_a_name():
    assert set(re.findall(r"#define MPIMGR_ERR_(\w+)", HEADERS)) == set(_c.Status.__members__)


def test_struct_fields_have_the_headers_names_and_types():
    for name, struct in STRUCTS.items():
        body = re.search(rf"typedef struct {name} {{(.*?)}}", HEADERS, re.S)[1]
        fields = [(field.strip(), c_type) for c_type, names in re.findall(r"([^;]+?)\s(\w+(?:, \w+)*);", body)
                  for field in names.split(",")]
        assert [field for field, _ in fields] == [field for field, _ in struct._fields_]
        for (field, c_type), (_, kind) in zip(fields, struct._fields_):
            assert stands_for(kind, c_type), f"{name}.{field}"


def test_signatures_are_the_headers():
    for name, function in _c.functions.items():
        result, parameters = re.search(rf"MPIMGR_API (\w+) mpimgr_{name}\((.*?)\);", HEADERS, re.S).groups()
        c_types = re.findall(r"([^,]+?)\s\w+(?:,|$)", parameters)
        assert stands_for(function.restype, result) and len(c_types) == len(function.argtypes), name
        for kind, c_type in zip(function.argtypes, c_types):
            assert stands_for(kind, c_type), f"{name}: {c_type}"


def test_the_package_has_the_librarys_version():
    info = _c.LibraryInfo()
    assert _c.functions["get_library_info"](info) == 0
    assert f'\nversion = "{info.version.decode()}"\n' in (SOURCE / "capi/python/pyproject.toml").read_text()
