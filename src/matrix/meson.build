# One file a line, sorted.
core_sources += files(
  'block_transfer.cpp',
  'placement.cpp',
  'rows.cpp',
  'vector.cpp',
)
