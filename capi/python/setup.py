"""The compiled module. The rest is in pyproject.toml."""
import sys
from glob import glob

from setuptools import Extension, setup

STABLE = sys.version_info >= (3, 11)  # As in native/module.hpp.
setup(ext_modules=[Extension("_mpimgr", sorted(glob("native/*.cpp")), depends=glob("native/*.hpp"), language="c++",
                             extra_compile_args=["-std=c++20", "-fvisibility=hidden", "-g0", "-pthread"],
                             extra_link_args=["-pthread"], libraries=["dl"], py_limited_api=STABLE)],
      options={"bdist_wheel": {"py_limited_api": "cp311"}} if STABLE else {})
