core_sources += files(
  'eigenpairs.cpp',
  'exponential.cpp',
  'krylov_basis.cpp',
  'lanczos.cpp',
  'projected_exponential.cpp',
  'variance.cpp',
)
core_sources += files(eigen_dep.found() ? 'dense.cpp' : 'dense_missing.cpp')
