"""Matrix Market files as people have them, each with its right result, and those that must be refused."""
import bz2
import gzip
import io
import lzma
import tarfile
from math import inf, nan

LINE_LIMIT = 65536


def mtx(kind, *lines):
    return "\n".join([f"%%MatrixMarket {kind}", *lines, ""]).encode("latin-1")


def real(*lines):
    return mtx("matrix coordinate real general", *lines)


def tar(members, mode="w:gz"):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=mode) as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def dense(*rows):
    return (len(rows), len(rows[0])), {(i + 1, j + 1): value for i, row in enumerate(rows)
                                       for j, value in enumerate(row) if value is not None}


_ = None
BODY = ["3 4 4", "1 1 1.5", "3 4 -2", "1 2 0.5", "3 1 7"]
CLEAN = real(*BODY)
SAME = dense([1.5, 0.5, _, _], [_, _, _, _], [7, _, _, -2])
LONG = real("3000 3 3000", *(f"{i} {i % 3 + 1} {i * 0.37}" for i in range(1, 3001)))
NUMBERS = {"+1.5": 1.5, ".5": 0.5, "5.": 5, "1E5": 1e5, "2.5D-02": 0.025, "-1.0d+2": -100, "1.0-100": 1e-100,
           "0.1+101": 1e100, "inf": inf, "-Infinity": -inf, "+Inf": inf, "NaN": nan, "-nan": nan, "1e-400": 0,
           "4.9e-324": 5e-324, "0x1.8p1": 3, "007": 7, "1.7976931348623157e308": 1.7976931348623157e308}

# name: (bytes, (shape, {(row, column): value}))
READ = {
    "clean": (CLEAN, SAME),
    "double": (mtx("matrix coordinate double general", *BODY), SAME),
    "integer": (mtx("matrix coordinate integer general", "1 2 2", "1 1 -3", "1 2 +4"), dense([-3, 4])),
    "unsigned": (mtx("matrix coordinate unsigned-integer general", "1 1 1", "1 1 18446744073709551615"),
                 dense([2.0**64])),
    "complex": (mtx("matrix coordinate complex general", "1 2 1", "1 2 1.5 -2"), dense([_, 1.5 - 2j])),
    "pattern": (mtx("matrix coordinate pattern general", "2 2 2", "1 2", "2 1"), dense([_, 1], [1, _])),
    "pattern-with-ones": (mtx("matrix coordinate pattern general", "2 2 3", "1 2 1", "2 1", "2 2 1.0e0"),
                          dense([_, 1], [1, 1])),
    "array": (mtx("matrix array real general", "2 3", "1", "2", "% c", "3", "", "0", "5", "6"),
              dense([1, 3, 5], [2, 0, 6])),
    "array-symmetric": (mtx("matrix array integer symmetric", "3 3", *"123456"),
                        dense([1, 2, 3], [2, 4, 5], [3, 5, 6])),
    "array-skew": (mtx("matrix array real skew-symmetric", "3 3", *"123"),
                   dense([_, -1, -2], [1, _, -3], [2, 3, _])),
    "array-skew-1x1": (mtx("matrix array real skew-symmetric", "1 1"), dense([_])),
    "array-hermitian": (mtx("matrix array complex hermitian", "2 2", "1 0", "2 3", "4 0"),
                        dense([1, 2 - 3j], [2 + 3j, 4])),
    "array-without-rows": (mtx("matrix array real general", "0 3"), ((0, 3), {})),
    "vector-array": (mtx("vector array real general", "2", "1", "2"), dense([1], [2])),
    "vector-coordinate": (mtx("vector coordinate real general", "3 2", "3 1", "3 2"), dense([_], [_], [3])),
    "symmetric": (mtx("matrix coordinate real symmetric", "2 2 2", "1 1 2", "2 1 3"), dense([2, 3], [3, _])),
    "symmetric-upper": (mtx("matrix coordinate real symmetric", "2 2 2", "1 1 2", "1 2 3"),
                        dense([2, 3], [3, _])),
    "symmetric-mixed": (mtx("matrix coordinate real symmetric", "3 3 3", "1 2 3", "3 1 4", "1 2 1"),
                        dense([_, 4, 4], [4, _, _], [4, _, _])),
    "skew": (mtx("matrix coordinate real skew-symmetric", "2 2 2", "1 1 0", "2 1 3"), dense([0, -3], [3, _])),
    "hermitian-upper": (mtx("matrix coordinate complex hermitian", "2 2 1", "1 2 1 2"),
                        dense([_, 1 + 2j], [1 - 2j, _])),
    "duplicates": (real("2 2 4", "1 1 2", "2 2 0", "2 1 1", "1 1 3"), dense([5, _], [1, 0])),
    "banner-case": (b"  %matrixmarket MATRIX Coordinate REAL General" + CLEAN[CLEAN.index(b"\n"):], SAME),
    "byte-order-mark": (b"\xef\xbb\xbf" + CLEAN, SAME),
    "title": (b"My matrix\n\n% MatrixMarket file, exported today\n" + CLEAN, SAME),
    "crlf": (CLEAN.replace(b"\n", b"\r\n"), SAME),
    "no-final-newline": (CLEAN[:-1], SAME),
    "size-line-last": (real("2 2 0")[:-1], ((2, 2), {})),
    "blanks-and-comments": (CLEAN.replace(b"\n", b"\n\n  % caf\xe9 \x00 1 1 1\n \t\n"), SAME),
    "long-comments": (real("%" + "x" * 700000, *BODY[:3], "%" + " 1 1 1" * 150000, *BODY[3:]), SAME),
    "longest-line": (real(*BODY[:4], BODY[4].ljust(LINE_LIMIT)), SAME),
    "commas": (real(*(line.replace(" ", ",") for line in BODY)), SAME),
    "separators": (real(*(" ;" + line.replace(" ", "\t; ") + ",," for line in BODY), ";;;"), SAME),
    "numbers": (real(f"1 {len(NUMBERS)} {len(NUMBERS)}", *(f"1 {j + 1} {n}" for j, n in enumerate(NUMBERS))),
                dense(list(NUMBERS.values()))),
    "float-indices": (real("2.0 2.000e+00 1.", "1.0000000e+00 2.0000000e+00 0.5"), dense([_, 0.5], [_, _])),
    "no-entries": (real("5 3 0"), ((5, 3), {})),
    "nothing": (real("0 0 0"), ((0, 0), {})),
    "wide": (real("2 5000000000 1", "2 4999999999 3"), ((2, 5000000000), {(2, 4999999999): 3})),
}

B, PAIRS = dense([1.5], [-2], [300]), dense([1.5, 4], [-2, 5], [300, 6])
READ |= {
    "savetxt": (b"# b\n1.500000000000000000e+00\n-2.000000000000000000e+00\n3.000000000000000000e+02\n", B),
    "savetxt-columns": (b"1.5 4 # first\n-2\t5\n\n300 6", PAIRS),
    "savetxt-complex": (b" (1.5e+00-2.0e-01j)  (0+1j)\n2i -1e-2+3i\n", dense([1.5 - 0.2j, 1j], [2j, -0.01 + 3j])),
    "spreadsheet": (b'\xef\xbb\xbf"Load, case 1",,\r\n,,\r\n,b (kN),\r\n,1.5,\r\n,"-2",\r\n,300,\r\n,,\r\n', B),
    "spreadsheet-semicolons": (b"Last 1;Last 2\r1,5;4\r-2;5\r300;6\r", PAIRS),
    "whole-columns": (b"b,c\n-1,5\n2,0\n", dense([-1, 5], [2, 0])),
    "pandas": (b",b\n0,1.5\n1,-2.0\n2,300.0\n", B),
    "pandas-unnamed": (b",0,1\r\n0,1.5,4\r\n1,-2.0,5\r\n2,300.0,6\r\n", PAIRS),
    "r": (b'"","b"\n"left",1.5\n"middle",-2\n"right",300\n', B),
    "fortran-row": (b"   1.5000000000000000       -2.0000000000000000        0.3D+03     \n", dense([1.5, -2, 300])),
    "fortran-wrapped": (b"   1.500000      -2.000000\n   300.0000\n", B),
    "fortran-repeats": (b" 2*0.,  1.5\n", dense([0, 0, 1.5])),
    "fortran-complex": (b" (1.5,-2.0) (  3.0, 4.0)\n", dense([1.5 - 2j, 3 + 4j])),
    "number-above-banner": (b"2024\n" + CLEAN, SAME),
}

UNPACK = {
    "a.gz": (gzip.compress(CLEAN), SAME),
    "a.bz2": (bz2.compress(CLEAN), SAME),
    "a.xz": (lzma.compress(CLEAN), SAME),
    "a.gz.gz": (gzip.compress(gzip.compress(CLEAN)), SAME),
    "a.tar.gz.gz": (gzip.compress(tar({"m/m.mtx": CLEAN})), SAME),
    "a.gz.xz.gz.bz2": (bz2.compress(gzip.compress(lzma.compress(gzip.compress(CLEAN)))), SAME),
    "two-members.gz": (gzip.compress(CLEAN[:60]) + gzip.compress(CLEAN[60:]) + bytes(9), SAME),
    "table.gz": (gzip.compress(b"1.5\n-2\n300\n"), B),
    "array.gz": (gzip.compress(READ["array"][0]), READ["array"][1]),
    "renamed.tar.gz": (tar({"m/m_b.mtx": READ["array"][0], "m/é.txt": b"", "m/m.mtx": CLEAN}), SAME),
}

# name: (bytes, what the message says after the file's name)
REFUSE = {
    "fewer": (real("3 3 3", "1 1 1.000000", "2 2 2.000000"), ["promises 3 entries", "has 2"]),
    "far-fewer": (real("3 3 999999999999", "1 1 1"),
                  ["999999999999 entries", "has 1", "6 bytes", "at most 1"]),
    "more": (real("3 3 1", "1 1 1", "2 2 2", "3 3 3"), ["promises 1 entry", "has 3"]),
    "array-fewer": (mtx("matrix array real general", "2 2", "1.5", "2.5", "3.5"), ["promises 4", "has 3"]),
    "array-more": (mtx("matrix array real symmetric", "2 2", *"123456789"), ["promises 3", "has 9"]),
    "index-0": (real("2 2 2", "1 1 1", "0 1 1"), ["line 4:", "indices start at 1"]),
    "row-range": (real("2 2 1", "% c", "", "3.0 1 1"), ["line 5:", "row index '3.0'", "2 rows"]),
    "column-range": (real("2 2 1", "1 18446744073709551617 1"), ["column index '18446744073709551617'"]),
    "fraction": (real("2 2 1", "1.5 1 1"), ["line 3:", "'1.5'", "whole"]),
    "not-a-number": (real("2 2 1", "1 1 2.5x"), ["line 3:", "'2.5x'", "not a number"]),
    "too-large": (real("2 2 1", "1 1 -1e400"), ["line 3:", "'-1e400'", "too large"]),
    "control-bytes": (real("2 2 1", "1 1 \x1b\xff"), ["'\\x1b\\xff'"]),
    "few-fields": (real("2 2 1", "1 1"), ["line 3:", "expected 3 fields", "found 2"]),
    "many-fields": (mtx("matrix coordinate pattern general", "2 2 1", "1 1 1 1"),
                    ["expected 2 fields", "found 4"]),
    "pattern-with-values": (mtx("matrix coordinate pattern general", "2 2 2", "1 1 1", "1 2 0.5"),
                            ["line 4:", "'0.5'", "'real' or 'integer'"]),
    "skew-array-diagonal": (mtx("matrix array real skew-symmetric", "2 2", "0", "3", "0"),
                            ["promises 1 entry", "has 3", "diagonal must be left out"]),
    "decimal-comma": (real("2 2 1", "1 2 0,5"), ["line 3:", "expected 3 fields", "decimal comma"]),
    "array-decimal-comma": (mtx("matrix array real general", "2 1", "1", "0,5"),
                            ["line 4:", "decimal comma"]),
    "first-of-two-faults": (LONG.replace(b"\n1900 ", b"\nx ").replace(b"\n2900 ", b"\ny "),
                            ["line 1902:", "'x'"]),
    "both-triangles": (mtx("matrix coordinate real symmetric", "3 3 3", "3 1 1", "2 2 1", "1 3 1"),
                       ["(1,3) and (3,1)", "general"]),
    "not-square": (mtx("matrix coordinate real hermitian", "2 3 0"), ["line 2:", "square", "2 x 3"]),
    "skew-diagonal": (mtx("matrix coordinate real skew-symmetric", "2 2 1", "2 2 5"),
                      ["line 3:", "diagonal"]),
    "entries-as-csv": (b"row,col,value\n1,1,2\n2,2,0.5\n", ["dense matrix of 2 x 3", "%%MatrixMarket"]),
    "banner-lost": (CLEAN.replace(b"Market", b"Markt"), ["dense matrix of 5 x 3", "%%MatrixMarket"]),
    "harwell-boeing": (b"1UNSYMMETRIC MATRIX   KEY\n  5  1  1  3  0\nRUA  3  3  4  0\n",
                       ["line 1:", "'1UNSYMMETRIC'", "without a Matrix Market banner"]),
    "table-decimal-comma": (b"b\n2\n1,5\n", ["line 3:", "decimal comma", "two columns"]),
    "table-thousands": (b'"1,234.5"\n', ["line 1:", "'1,234.5'", "thousands"]),
    "table-uneven": (b"1.5 2\n3 4\n5\n", ["line 3:", "expected 2 numbers", "found 1"]),
    "table-empty-field": (b"1.5,2,3\n1,,3\n", ["line 2:", "empty"]),
    "table-shifted": (b"1.5,2,\n,2,3\n", ["line 2:", "empty"]),
    "table-missing-first": (b"b\nNA\n2\n", ["line 2:", "'NA'"]),
    "table-spreadsheet-error": (b"1\n#DIV/0!\n2\n", ["line 2:", "'#DIV/0!'"]),
    "table-faulty-first": (b"b\nabout 1.5\n2\n", ["line 2:", "title or a faulty row"]),
    "table-long-minus": ("\u22121.5\n2\n".encode(), ["line 1:", "not a number"]),
    "table-total": (b"1\n2\nTotal\n", ["line 3:", "'Total'"]),
    "utf-16": (CLEAN.decode().encode("utf-16"), ["expected a banner", "UTF-8"]),
    "html": (b"<!DOCTYPE html>\n<html>404</html>\n", ["expected a banner", "<!DOCTYPE html>"]),
    "empty": (b"", ["expected a banner", "is empty"]),
    "banner-word": (mtx("matrix coordinate quaternion general", "1 1 0"),
                    ["line 1:", "'quaternion'", "complex"]),
    "banner-short": (mtx("matrix coordinate real", "1 1 0"), ["line 1:", "5 words"]),
    "banner-long": (mtx("matrix coordinate real general 3", "1 1 0"), ["line 1:", "5 words", "'3'"]),
    "cr-alone": (CLEAN.replace(b"\n", b"\r"), ["line 1:", "CR alone"]),
    "array-pattern": (mtx("matrix array pattern general", "1 1"), ["line 1:", "pattern"]),
    "no-size-line": (real("% only a comment"), ["expected a size line"]),
    "size-fields": (real("2 2"), ["line 2:", "expected 3 fields"]),
    "size-negative": (real("2 -2 0"), ["line 2:", "'-2'"]),
    "size-overflow": (real("99999999999999999999 1 0"), ["'99999999999999999999'", "9223372036854775807"]),
    "array-overflow": (mtx("matrix array real general", "4000000000 4000000000"),
                       ["4000000000 x 4000000000", "9223372036854775807"]),
    "size-memory": (real("9000000000000000 1 0"), ["9000000000000000 x 1", "memory", "the limit is"]),
    "long-line": (real(*BODY[:4], BODY[4].ljust(LINE_LIMIT + 1)), ["line 6:", str(LINE_LIMIT)]),
    "very-long-line": (real(*BODY[:3], "1 2 0." + "5" * 900000, BODY[4]), ["line 5:", str(LINE_LIMIT)]),
    "array-long-line": (mtx("matrix array real general", "3 1", "1", "2" * 900000, "3"),
                        ["line 4:", "limit"]),
}


def changed(content, old, new):
    """A gzip file whose text has changed since its checksum was taken."""
    assert len(old) == len(new) and old in content
    return gzip.compress(content.replace(old, new, 1))[:-8] + gzip.compress(content)[-8:]


def flipped(packed, at):
    return packed[:at] + bytes([packed[at] ^ 4]) + packed[at:][1:]


# The checksum lies far past the end of the matrix.
PADDED_TAR = tar({"m/m.mtx": CLEAN, "m/m_b.mtx": bytes(900000)}, "w")

REFUSE_PACKED = {
    "value.gz": (changed(CLEAN, b"1.5", b"1.7"), ["damaged"]),
    **{f"value.gz.{name}": (pack(changed(CLEAN, b"1.5", b"1.7")), ["damaged"])
       for name, pack in {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress}.items()},
    "value.csv.gz": (changed(b"1.5\n2\n", b"1.5", b"1.7"), ["damaged"]),
    "letter.gz": (changed(LONG + b"%\n" * 400000, b"0.37", b"0.3x"), ["damaged"]),
    "banner.gz": (changed(LONG + b"%\n" * 400000, b"Market", b"Markat"), ["damaged"]),
    "size.gz": (changed(real("1000000000000e00 1 0", *"%" * 400000), b"e00", b"e03"), ["damaged"]),
    "value.tar.gz": (changed(PADDED_TAR, b"1.5", b"1.7"), ["damaged"]),
    "member.tar.gz": (changed(PADDED_TAR, b"m/m.mtx", b"m/n.mtx"), ["damaged"]),
    "check.tar.xz": (flipped(lzma.compress(PADDED_TAR), -28), ["damaged"]),
    "check.bz2": (flipped(bz2.compress(LONG), 11), ["damaged"]),
    "cut.gz": (gzip.compress(LONG)[:-3000], ["expected a complete archive"]),
    "cut-trailer.gz": (gzip.compress(LONG)[:-4], ["expected a complete archive"]),
    "cut.bz2": (bz2.compress(LONG)[:-3000], ["expected a complete archive"]),
    "cut.xz": (lzma.compress(LONG)[:-3000], ["expected a complete archive"]),
    "cut.tar.gz": (tar({"m/m.mtx": LONG})[:-3000], ["expected a complete archive"]),
    "cut.tar": (tar({"m/m.mtx": LONG}, "w")[:20000], ["expected a complete archive"]),
    "other.tar.gz": (tar({"m/m_b.mtx": CLEAN}), ["NAME/NAME.mtx"]),
    "fault.gz": (gzip.compress(REFUSE["first-of-two-faults"][0]), ["line 1902:"]),
    "huge.gz": (gzip.compress(real("3 3 9000000000000000", "1 1 1")),
                ["9000000000000000 entries", "the limit is"]),
    "nothing.gz": (gzip.compress(b""), ["expected a banner"]),
}
