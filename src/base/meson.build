core_sources += files(
  'buffer.cpp',
  'control_groups.cpp',
  'error.cpp',
  'exact_arrays.cpp',
  'exact_sum.cpp',
  'resources.cpp',
  'scalar.cpp',
  'threads.cpp',
  'traps.cpp',
  'tuning.cpp',
)
