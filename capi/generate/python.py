"""The C interface for Python: the tables of the compiled module, and the package's constants and structs."""
from __future__ import annotations

import c_api
from c_api import Function, Header, Variable, short

KINDS = {"int64_t": "i64", "uint64_t": "u64", "double": "f64", "mpimgr_op": "op",
         **dict.fromkeys(["int32_t", "mpimgr_status", "mpimgr_type"], "i32")}
C_TYPES = {"i64": "int64_t", "u64": "int64_t", "f64": "double", "op": "int32_t", "i32": "int32_t"}
# The constants that the compiled module uses itself.
NEEDED = {"status_argument": "ERR_ARGUMENT", "status_unsupported": "ERR_UNSUPPORTED", "status_callback": "ERR_CALLBACK",
          "type_int64": "INT64", "op_bor": "BOR"}
NOTICE = "Do not edit it: `python3 capi/generate` makes it from the headers."


def class_name(name: str) -> str:
    return short(name).title().replace("_", "")


def c_type(variable: Variable) -> str:
    return C_TYPES[KINDS[variable.base]] if variable.base in KINDS and not variable.stars else "void*"


def is_context(variable: Variable) -> bool:
    return variable.name.endswith("context")


def description(variable: Variable, following: list[Variable], api: Header, is_field: bool = False) -> str:
    """A Variable of module.hpp."""
    base, stars = variable.base, variable.stars
    callbacks = {callback.name: callback for callback in api.callbacks}
    if base in callbacks and following and is_context(following[0]):
        callback = callbacks[base]
        types = ["void" if callback.result.base == "void" else "int32_t", *map(c_type, callback.parameters[:-1])]
        rest = f"callback, false, nullptr, trampoline<{', '.join(types)}>()"
    elif is_context(variable):
        rest = "context"
    elif base == "char" and variable.const and variable.length is None:
        rest = "text" if stars == 1 else "text, true"
    elif base in api.handles and variable.length is None:
        rest = "handle" if stars == 1 else "handle, true" if variable.const else "place"
    elif base in [struct.name for struct in api.structs] and variable.length is None:
        rest = f"record, false, &{short(base)}"
    elif base in KINDS and (stars == 0 or not (variable.is_array or is_field)):
        rest = KINDS[base] + ", true" * stars
    else:
        rest = "address" + ", true" * (stars == 2 and not variable.is_array and not is_field)
    return f'{{"{variable.name}", {rest}}}'


def row(function: Function, api: Header) -> str:
    listed = function.parameters
    begins_collective = function.comment.startswith("Collective") and "end" not in function.name.split("_")
    described = [description(parameter, listed[k + 1:], api) for k, parameter in enumerate(listed)]
    return (f'  {{"{short(function.name)}", invoke<{", ".join(map(c_type, listed))}>, '
            f'{str(begins_collective).lower()}, {{{", ".join(described)}}}}},')


def tables() -> str:
    """A line for each function and field, so that changes to two headers merge."""
    api = c_api.interface()
    lines = [f"// The C interface. {NOTICE}", "// clang-format off", "#pragma once", "", '#include "constants.hpp"',
             '#include "module.hpp"', "", "namespace binding {", "namespace {", "", "using enum Kind;", ""]
    for struct in api.structs:
        fields = [f"  {{{offset}, {description(field, struct.fields[k + 1:], api, is_field=True)}}},"
                  for k, (field, offset) in enumerate(zip(struct.fields, struct.offsets())) if k > 0]
        lines += [f'const Layout {short(struct.name)}{{"{class_name(struct.name)}", {struct.bytes}, {{', *fields, "}};"]
    lines += ["", "const Layout* const layouts[] = {", *(f"  &{short(struct.name)}," for struct in api.structs), "};",
              "", "Function functions[] = {"]
    for header in c_api.headers():
        rows = [row(function, api) for function in header.functions if function.result.base == "mpimgr_status"]
        lines += [f"  // {header.name}", *rows] * bool(rows)
    longest = max(len(function.parameters) for function in api.functions)
    return "\n".join([*lines, "};", f"static_assert({longest} <= most_parameters);", "", "}  // namespace",
                      "}  // namespace binding", ""])


def constants() -> str:
    values = c_api.interface().constants
    return "\n".join([f"// {NOTICE}", "#pragma once", "", "namespace binding {", "",
                      *(f"constexpr int {name} = {values['MPIMGR_' + macro]};" for name, macro in NEEDED.items()),
                      "", "}  // namespace binding", ""])


def declarations() -> str:
    """What each header declares stands apart from the rest, so that changes to two headers merge."""
    parts = [f'"""The constants and structs of the C interface. {NOTICE}"""\nfrom _mpimgr import Struct\n']
    parts.append("\n".join(f"# {header.name}\n" + "".join(f"{short(name)} = {value}\n"
                                                          for name, value in header.constants.items())
                           for header in c_api.headers() if header.constants))
    parts += [f'class {class_name(struct.name)}(Struct):\n    """{struct.name}"""\n'
              for struct in c_api.interface().structs]
    return "\n\n".join(parts)
