"""The declarations of the C headers with their comments, for what is generated from them or checked against them."""
import re
from dataclasses import dataclass
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[1] / "include/mpimgr"


@dataclass
class Function:
    name: str
    result: str
    parameters: list[tuple[str, str]]  # The type and the name.
    comment: str


@dataclass
class Paragraph:
    """Declarations that stand together, and the comment above them."""
    comment: str
    code: str


@dataclass
class Header:
    name: str
    comment: str
    paragraphs: list[Paragraph]

    def functions(self) -> list[Function]:
        found = []
        for paragraph in self.paragraphs:
            match = re.match(r"(?:MPIMGR_API|static inline) ([\w *]+) (mpimgr_\w+)\((.*?)\)", paragraph.code, re.S)
            if match:
                parameters = re.findall(r"\s*([^,]+) (\w+)(?:,|$)", match[3])
                found.append(Function(match[2], match[1], parameters, paragraph.comment))
        return found


def split_comment(text: str) -> tuple[str, str]:
    """The comment that the text starts with, without its marks, and the rest."""
    match = re.match(r"/\* ?(.*?)\s*\*/\n", text, re.S)
    return (re.sub(r"\n \* ?", "\n", match[1]), text[match.end():]) if match else ("", text)


def read_header(name: str) -> Header:
    comment, body = split_comment((INCLUDE / name).read_text())
    body = re.sub(r" \{\n(?:  .*\n)+\}\n", ";\n", body) if "static inline" in body else body
    parts = [split_comment(part) for part in re.split(r"\n\n(?! \*)", body.strip())]
    plumbing = ("#ifndef", "#ifdef", "#include", "#endif")
    return Header(name, comment, [Paragraph(*part) for part in parts if not part[1].startswith(plumbing)])


def headers() -> list[Header]:
    """Those that mpimgr.h gathers."""
    return [read_header(name) for name in re.findall(r"<mpimgr/(.*?)>", (INCLUDE / "mpimgr.h").read_text())]


def functions() -> list[Function]:
    return [function for header in headers() for function in header.functions()]
