core_sources += files(
  'ilu.cpp',
  'preconditioner.cpp',
)
