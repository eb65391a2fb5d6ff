"""A name for the dynamic loader to search for. `meson install` puts the library's path here instead."""
LIBRARY = "libmpimgr.so.1"
