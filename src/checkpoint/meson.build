core_sources += files(
  hdf5_dep.found() ? 'hdf5/file.cpp' : 'hdf5/file_missing.cpp',
  'grid_file.cpp',
  'points_file.cpp',
  'state.cpp',
  'vtkhdf.cpp',
)
