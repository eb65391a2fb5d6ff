"""docs/python-reference.md, from the signatures and docstrings of the Python package, which is not imported."""
from __future__ import annotations

import ast
import re
from typing import Iterator

import c_api

INTRODUCTION = """# Python reference

Made by `python3 capi/generate`. [Python and Java](languages.md) has the conventions. `Array` is a NumPy array, and a
`Sparse` is any of `scipy.sparse`'s matrices. A call is collective unless it or its class says otherwise. A tolerance or
a limit of 0 stands for the default."""
PACKAGE = c_api.SOURCE / "capi/python/mpimgr"
# Their constructors take a handle, so they are not for programs.
MADE_BY_OTHERS = re.compile(r"handle: Handle")


class Package:
    def __init__(self) -> None:
        self.sources = {path.stem: path.read_text(encoding="utf-8") for path in sorted(PACKAGE.glob("*.py"))}
        self.definitions = {(module, node.name): node for module, source in self.sources.items()
                            for node in ast.parse(source).body if isinstance(node, (ast.ClassDef, ast.FunctionDef))}
        self.public_names = {node.name for _, node in self.public()}

    def public(self) -> Iterator[tuple[str, ast.AST]]:
        """The classes and functions that __init__.py imports, with their modules."""
        for statement in ast.parse(self.sources["__init__"]).body:
            if isinstance(statement, ast.ImportFrom):
                keys = [(statement.module, alias.name) for alias in statement.names]
                yield from ((key[0], self.definitions[key]) for key in keys if key in self.definitions)

    def members(self, module: str, owner: ast.ClassDef) -> Iterator[tuple[str, str, ast.FunctionDef]]:
        """The module, name and definition of each method, with those of the class's layers after its own."""
        for node in owner.body:
            if isinstance(node, ast.FunctionDef):
                yield module, node.name, node
            elif isinstance(node, ast.Assign):
                for item in ast.walk(node.value):
                    key = (getattr(getattr(item, "value", None), "id", ""), getattr(item, "attr", ""))
                    if key in self.definitions:
                        yield key[0], node.targets[0].id, self.definitions[key]
        for base in owner.bases:
            for (other, name), node in self.definitions.items():
                if name == getattr(base, "id", "") and name not in self.public_names:
                    yield from self.members(other, node)

    def item(self, module: str, title: str, function: ast.FunctionDef, is_method: bool) -> str:
        lines = self.sources[module].splitlines()[function.lineno - 1:function.body[0].lineno - 1]
        arguments, result = re.search(r"\((.*)\) -> (.*):", " ".join(" ".join(lines).split())).groups()
        arguments = re.sub(r"^\w+(: \w+)?(, |$)", "", arguments) if is_method else arguments
        is_property = any(getattr(decorator, "id", "") == "property" for decorator in function.decorator_list)
        ending = "" if result == "None" else f" -> {result}"
        call = f"{title}: {result}" if is_property else f"{title}({arguments}){ending}"
        call = re.sub(r"\b(c|_\w+)\.(?=[A-Z])", "", call).replace("Vectors", "Matrix").replace("Collectives", "Comm")
        return f"- `{call}` {' '.join(prose(function).split())}".rstrip()

    def section(self, module: str, owner: ast.ClassDef) -> list[str]:
        items = []
        for home, name, function in self.members(module, owner):
            decorators = [getattr(item, "id", getattr(item, "attr", "")) for item in function.decorator_list]
            assigned = home != module or function not in owner.body
            is_static = "staticmethod" in decorators or (assigned and f"{name} = staticmethod" in self.sources[module])
            title = owner.name if name == "__init__" else f"{owner.name}.{name}" if is_static else name
            if (not name.startswith("_") or name in ("__init__", "__getitem__")) and "setter" not in decorators:
                item = self.item(home, title, function, not is_static)
                items += [item] * (not MADE_BY_OTHERS.search(item))
        names = ", ".join(f"`{name}`" for name in self.attributes(module, owner))
        bases = [f"[{base.id}](#{base.id.lower()})" for base in owner.bases if base.id in self.public_names]
        facts = [f"It is a kind of {base}." for base in bases] + [f"It has {names}."] * bool(names)
        parts = [f"## {owner.name}", prose(owner), " ".join(facts), "\n".join(items)]
        return [part for part in parts if part]

    def attributes(self, module: str, owner: ast.ClassDef) -> list[str]:
        """An enum's members, a named tuple's fields, and what the constructors set."""
        names = [node.targets[0].id for node in owner.body
                 if isinstance(node, ast.Assign) and node.targets[0].id.isupper()]
        names += [node.target.id for node in owner.body if isinstance(node, ast.AnnAssign)]
        for _, name, function in self.members(module, owner):
            names += [node.attr for node in ast.walk(function) if name == "__init__"
                      and isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
                      and getattr(node.value, "id", "") == "self"]
        return [name for name in dict.fromkeys(names) if not name.startswith("_")]


def prose(node: ast.AST) -> str:
    return re.sub(r"`[^`]*`|[*<]", lambda match: match[0] if len(match[0]) > 1 else "\\" + match[0],
                  ast.get_docstring(node) or "")


def page() -> str:
    package = Package()
    public = sorted(package.public(), key=lambda item: item[1].name)
    sections = [part for module, node in public if isinstance(node, ast.ClassDef)
                for part in package.section(module, node)]
    functions = [package.item(module, node.name, node, False) for module, node in public
                 if isinstance(node, ast.FunctionDef)]
    return "\n\n".join([INTRODUCTION, *sections, "## Functions", "\n".join(functions)]) + "\n"
