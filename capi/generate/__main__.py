"""python3 capi/generate [--check]: remakes the generated files that are committed, or lists those that are stale.

They are committed so that the Python package and the manual are whole without a build. After a merge conflict in one,
run this again.
"""
import sys

import c_api
import cpp_reference
import fortran_reference
import python
import python_reference
import reference
import sizes

FILES = {"capi/python/mpimgr/_declarations.py": python.declarations,
         "capi/python/native/constants.hpp": python.constants, "capi/python/native/declarations.hpp": python.tables,
         "docs/reference.md": reference.page,
         "docs/cpp-reference.md": cpp_reference.page, "include/mpimgr/detail/sizes.h": sizes.header,
         "docs/fortran-reference.md": fortran_reference.page, "docs/python-reference.md": python_reference.page}

stale = []
for name, make in FILES.items():
    path = c_api.SOURCE / name
    if "--check" not in sys.argv:
        c_api.write_if_changed(path, make())
    elif path.read_text(encoding="utf-8") != make():
        stale.append(name)
if stale:
    sys.exit(f"Run `python3 capi/generate` to remake {', '.join(stale)}.")
