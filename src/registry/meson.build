core_sources += files(
  'builtin_ops.cpp',
  'combine.cpp',
  'datatype.cpp',
  'elements.cpp',
  'layouts.cpp',
  'mpi_error.cpp',
  'mpi_objects.cpp',
  'native.cpp',
  'op.cpp',
  'reduction.cpp',
  'type.cpp',
)
