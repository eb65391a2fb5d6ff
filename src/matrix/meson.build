# One file a line, sorted.
core_sources += files(
  'assemble.cpp',
  'assemble_router.cpp',
  'block_transfer.cpp',
  'load.cpp',
  'placement.cpp',
  'rows.cpp',
  'vector.cpp',
  'write.cpp',
)
