core_sources += files(
  'column_counts.cpp',
  'factors.cpp',
  'least_squares.cpp',
  'local_factors.cpp',
  'order.cpp',
  'root_vector.cpp',
  'scaling.cpp',
)
core_sources += mumps_sources
separate_sources += files(eigen_dep.found() ? 'eigen_calls.cpp' : 'eigen_missing.cpp')
