"""docs/cpp-reference.md, from the declarations and comments of the C++ headers, as clang-format lays them out.

A comment covers the declarations that follow it, up to a blank line. A public one that none covers is an error.
"""
from __future__ import annotations

import re
import textwrap
from pathlib import Path
from typing import Iterator

import c_api
from reference import prose

INTRODUCTION = """# C++ reference

Made from the headers by `python3 capi/generate`. [C++](cpp.md) introduces the interface, and the headers named `c/...`
are in the [C reference](reference.md). All names are in the namespace `mpimgr`, and `<mpimgr/mpimgr.hpp>` includes all
but `native.hpp`. In a signature, `Element<R>` is the type of a range's elements, and `NoWork` does nothing."""
FIRST = """environment comm comm_base comm_messages comm_collectives comm_varying comm_reductions object_reduction
    comm_comparison comm_sparse comm_requests request comm_typed elements counts serialize type op error matrix
    matrix_options assembler function solver convergence spectral domain checkpoint points migration array
    exchange""".split()
LAYER = r"Comm[A-Z]\w+"  # The classes from which Comm inherits its calls.
HIDDEN = re.compile(r"""operator=\(|~\w+\(|&&\ other\)|=\ delete  # Moving, copying and destroying.
    |^(static_assert|friend|using\ \w+::)|^(class|struct)\ [\w:]+(;$|<)|enable_borrowed_range
    |Matrix<Value>::\w+\(|\)\ ->\ \w+<                            # Definitions of members, and deduction guides.""",
                    re.X | re.M)


def bare(code: str) -> str:
    return re.sub(r""""(\\.|[^"\\])*"|'(\\.|[^'\\])'|//.*""", "", code).strip()


def statements(scope: str) -> Iterator[tuple[str, str]]:
    """The comment and the code of each statement. A blank line is one without code."""
    comment, lines = "", []
    for line in scope.splitlines():
        if not lines and line.lstrip().startswith("//"):
            comment += line.lstrip()[3:] + "\n"
            continue
        lines.append(line)
        code = bare("\n".join(lines))
        if not code or (code[-1] in ";:}" and sum(map(code.count, "({")) == sum(map(code.count, ")}"))):
            yield comment.rstrip(), textwrap.dedent("\n".join(lines))
            comment, lines = "", []


def signature(function: str) -> str:
    """What comes before the initialisers and the body."""
    depth = 0
    for token in re.finditer(r"[()]|\s+: |\s*\{", function):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if depth == 0 and token[0] != ")":
            break
    return re.sub(r"\n {3,}", "\n    ", function[:token.start()]) + ";"


def outline(code: str) -> tuple[str, str]:
    """What the page shows of a statement, and the members that follow it if it is a class with calls."""
    owner = re.fullmatch(r"((?:template [^{;]*)?(class|struct) [^{;]*) \{\n(.*)\n\};", code, re.S)
    if owner and any(bare(member).endswith("}") or "static_assert" in member for _, member in statements(owner[3])):
        return re.sub(f" : public {LAYER}", "", owner[1]) + ";", " private:\n" * (owner[2] == "class") + owner[3]
    if bare(code).endswith("}"):
        return signature(code), ""
    return re.sub(r"^(concept \w+) =.*", r"\1;", code, flags=re.S | re.M), ""


def name_of(shown: str) -> str:
    head = re.sub(r"^(template <| +requires).*\n", "", shown, flags=re.M)
    found = (re.match(r"(?:enum class|class|struct|concept|using|#define) (\w+)", head)
             or re.search(r"(operator\(\)|operator[-+*/]|operator \w+|\w+)(?:[(;,{]| =)", re.sub(r"<[^(]*>", "", head)))
    return found[1]


def entries(scope: str, path: Path, owner: str = "") -> list[str]:
    groups: list[tuple[str, list[str], list[str]]] = []  # A comment, its declarations, and their members' entries.
    public, covered = True, False
    for comment, code in statements(scope):
        if code.strip() in ("public:", "protected:", "private:"):
            public = "public" in code
            continue
        covered = bool(code) and (covered or bool(comment))
        shown, members = outline(re.sub(r"\[\[nodiscard\]\] |\binline |\bdetail::", "", code))
        if not public or not code or HIDDEN.search(shown + " {" * bool(members)):
            continue
        if re.fullmatch(f"class {LAYER};", shown):
            groups.append(("", [], entries(members.replace("CommBase(", "Comm("), path, "Comm::")))
            continue
        if not covered:
            raise SystemExit(f"{path.name}: {owner}{name_of(shown)} has no comment")
        if comment:
            groups.append((comment, [], []))
        groups[-1][1].append(shown)
        groups[-1][2].extend(entries(members, path, name_of(shown) + "::"))
    parts, previous = [], ""
    for comment, declarations, members in groups:
        if declarations:
            names = ", ".join(dict.fromkeys(map(name_of, declarations)))
            parts += [f"### {owner}{names}"] * (names != previous)
            previous = names
            parts += ["```cpp\n" + "\n".join(declarations) + "\n```", prose(comment)]
        parts += members
    return parts


def section(path: Path) -> list[str]:
    introduction, code = path.read_text(encoding="utf-8").split("#pragma once\n")
    code = re.sub(r"^namespace ((mpimgr::)?detail) \{$.*?^\}  // namespace \1$", "", code, flags=re.S | re.M)
    code = re.sub(r"^(#include|namespace mpimgr \{|\}  // namespace).*", "", code, flags=re.M)
    code = re.sub(r"^(#define \S+ [^)]*\))(.*\\\n)+.*", r"\1;", code, flags=re.M)
    parts = entries(code, path)
    return parts and [f"## {path.name}", prose(re.sub(r"^// ?", "", introduction, flags=re.M)), *parts]


def page() -> str:
    paths = sorted((c_api.INCLUDE / "cpp").glob("*.hpp"), key=lambda path: ([*FIRST, path.stem].index(path.stem), path))
    sections = {path.name: section(path) for path in [*paths, c_api.INCLUDE / "native.hpp"]}
    contents = ",\n".join(f"[{name}](#{name.replace('.', '')})" for name, parts in sections.items() if parts)
    return "\n\n".join([INTRODUCTION, contents, *(part for parts in sections.values() for part in parts)]) + "\n"
