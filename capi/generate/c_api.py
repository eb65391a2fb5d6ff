"""The one reader of the C headers, for all that is generated from them or checked against them.

Every build runs this file, so it needs no more than Meson does: Python 3.7 and its standard library.

The types say most of what a binding needs. A pointer to `const` is an input, and any other pointer is written. A
`mpimgr_X**` gives a new handle, which `mpimgr_X_free` releases; a `const mpimgr_X**` gives one that the library
keeps. The annotations say the rest. They also apply to the fields of a struct, from the comment above it.

- `@array x[count], y[count]`: These are arrays of that length. `x[]` leaves the length to the prose.
- `@array x[count] of type`: The same for `void*`, with what gives its `mpimgr_type`.
- `@root x`: It is used on the root only.
- `@kept x`: It is still used after the call returns.
- `@flag x`: It is true unless it is zero.
- `@native x`: It is the Fortran handle of an MPI object.

A length is a C expression of sums, products or one choice, without commas. Its terms are numbers, parameters, `ranks`
for the communicator's size, and `QUERY.OUTPUT`. The last is an output, or a field of one, of `mpimgr_X_QUERY` or
`mpimgr_X_get_QUERY`, where X is one of the call's handles: `info.local_rows`, or `sizes.ghosts`.
"""
from __future__ import annotations

import functools
import re
from dataclasses import dataclass, field
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
INCLUDE = SOURCE / "include/mpimgr"
# The bytes of each type that is passed by value. Pointers and callbacks have 8.
SCALARS = {"int32_t": 4, "int64_t": 8, "uint64_t": 8, "double": 8, "mpimgr_status": 4, "mpimgr_type": 4, "mpimgr_op": 4}
MARKS = ("root", "kept", "flag", "native")


@dataclass
class Variable:
    """A parameter, a result or a field. `const char** name` has the base "char" and two stars."""
    name: str
    base: str
    stars: int = 0
    const: bool = False
    length: str | None = None  # Of an array. It is "" where only the prose can say.
    element: str = ""  # What gives the mpimgr_type of an array of void.
    marks: set[str] = field(default_factory=set)
    type: str = field(default="", repr=False, compare=False)  # As C spells it.

    @property
    def bytes(self) -> int:
        return 8 if self.stars else SCALARS.get(self.base, 8)

    @property
    def is_text(self) -> bool:
        return self.base == "char" and self.stars == 1 and self.const

    @property
    def is_array(self) -> bool:
        """An input that is not annotated is one too, since a single value would be passed as it is."""
        return self.length is not None or (self.const and self.stars == 1 and self.base in SCALARS)


@dataclass
class Function:
    name: str
    result: Variable
    parameters: list[Variable]
    comment: str = ""


@dataclass
class Struct:
    name: str
    fields: list[Variable]

    def offsets(self) -> list[int]:
        offsets, end = [], 0
        for member in self.fields:
            offsets.append(end + -end % member.bytes)
            end = offsets[-1] + member.bytes
        return offsets

    @property
    def bytes(self) -> int:
        end = self.offsets()[-1] + self.fields[-1].bytes
        return end + -end % 8


@dataclass
class Paragraph:
    """Declarations that stand together, and the comment above them."""
    comment: str
    code: str


@dataclass
class Header:
    name: str
    comment: str = ""
    paragraphs: list[Paragraph] = field(default_factory=list)
    constants: dict[str, int] = field(default_factory=dict)
    handles: list[str] = field(default_factory=list)
    callbacks: list[Function] = field(default_factory=list)
    structs: list[Struct] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)


def short(name: str) -> str:
    """The name without mpimgr_ or MPIMGR_."""
    return name[len("mpimgr_"):]


def variables(declaration: str) -> list[Variable]:
    """Those of `const int64_t* counts`, or of `int64_t rows, cols`."""
    base, *names = [word for word in re.findall(r"\w+", declaration) if word not in ("const", "struct")]
    spelled = " ".join(re.sub(r"\w+\s*(,[\w\s,]*)?$", "", declaration).split())
    return [Variable(name, base, declaration.count("*"), spelled.startswith("const "), type=spelled) for name in names]


def function(result: str, name: str, parameters: str, comment: str) -> Function:
    listed = [variable for text in parameters.split(",") if text for variable in variables(text)]
    return Function(name, variables(f"{result} result")[0], annotated(name, listed, comment), comment)


def annotated(owner: str, listed: list[Variable], comment: str) -> list[Variable]:
    """The parameters or fields, with what the comment's lines that start with @ say of them."""
    named = {variable.name: variable for variable in listed}
    for tag, text in re.findall(r"^@(\w+) ([^@]*)", comment, re.M):
        items, _, element = " ".join(text.split()).partition(" of ")
        for item in items.split(", "):
            name, _, length = item.partition("[")
            if name not in named or tag not in ("array", *MARKS):
                raise SystemExit(f"{owner}: `@{tag} {item}` has an unknown tag, or names nothing that is declared")
            if tag == "array":
                named[name].length, named[name].element = length.rstrip("]"), element
            else:
                named[name].marks.add(tag)
    return listed


def add_declarations(header: Header, paragraph: Paragraph) -> None:
    code = re.sub(r"/\*.*?\*/", "", paragraph.code, flags=re.S).replace("MPIMGR_API", "")
    for name, value in re.findall(r"^#define (MPIMGR_\w+) +\(?(-?\d+)\)? *$", code, re.M):
        header.constants[name] = int(value)
    header.handles += re.findall(r"typedef struct (\w+) \1;", code)
    for result, name, parameters in re.findall(r"typedef ([\w *]+) \(\*(\w+)\)\((.*?)\);", code, re.S):
        header.callbacks.append(function(result, name, parameters, paragraph.comment))
    for name, body in re.findall(r"typedef struct (\w+) \{(.*?)\}", code, re.S):
        members = [member for text in body.split(";")[:-1] for member in variables(text)]
        header.structs.append(Struct(name, annotated(name, members, paragraph.comment)))
    for result, name, parameters in re.findall(r"^ ?(\w[\w *]*)\s(mpimgr_\w+)\((.*?)\);", code, re.S | re.M):
        header.functions.append(function(result.replace("static inline", ""), name, parameters, paragraph.comment))


def split_comment(text: str) -> tuple[str, str]:
    """The comment that the text starts with, without its marks, and the rest."""
    match = re.match(r"/\* ?(.*?)\s*\*/\n", text, re.S)
    return (re.sub(r"\n \* ?", "\n", match[1]), text[match.end():]) if match else ("", text)


def parse(name: str, text: str) -> Header:
    comment, body = split_comment(text)
    if "static inline" in body:
        body = re.sub(r" \{\n(?:(?:  .*|#.*)?\n)+?\}\n", ";\n", body)
    paragraphs = [Paragraph(*split_comment(part)) for part in re.split(r"\n\n(?! )", body.strip())]
    header = Header(name, comment)
    for paragraph in paragraphs:
        add_declarations(header, paragraph)
        if not paragraph.code.startswith(("#ifndef", "#ifdef", "#include", "#endif")):
            header.paragraphs.append(paragraph)
    return header


def read_header(name: str) -> Header:
    return parse(name, (INCLUDE / name).read_text(encoding="utf-8"))


def headers() -> list[Header]:
    """Those that mpimgr.h gathers."""
    gathering = (INCLUDE / "mpimgr.h").read_text(encoding="utf-8")
    return [read_header(name) for name in re.findall(r"<mpimgr/(c/.*?)>", gathering)]


def interface() -> Header:
    """All of today's declarations together."""
    whole = Header("mpimgr.h")
    for header in headers():
        for paragraph in header.paragraphs:
            add_declarations(whole, paragraph)
    return whole


@functools.lru_cache(maxsize=None)
def releases() -> list[Header]:
    """The frozen header of each release, from the first, under the name of its version."""
    folders = sorted((SOURCE / "tests/abi").glob("[0-9]*"), key=lambda path: [int(n) for n in path.name.split(".")])
    return [parse(folder.name, (folder / "mpimgr.h").read_text(encoding="utf-8")) for folder in folders]


def write_if_changed(path: Path, text: str) -> None:
    """Leaves an equal file alone, so that what depends on it is not rebuilt."""
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        path.write_text(text, encoding="utf-8")


def write_depfile(path: Path, target: Path, *more: Path) -> None:
    """Tells the build that the target depends on the headers and on the generators."""
    needs = [INCLUDE / "mpimgr.h", *INCLUDE.glob("c/*.h"), *Path(__file__).resolve().parent.glob("*.py"), *more]
    escaped = [str(need).replace(" ", "\\ ") for need in [target, *needs]]
    path.write_text(f"{escaped[0]}: {' '.join(escaped[1:])}\n", encoding="utf-8")
