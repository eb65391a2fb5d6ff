core_sources += files(
  'block_pairs.cpp',
  'eigenpairs.cpp',
  'eigenproblem.cpp',
  'exponential.cpp',
  'krylov_basis.cpp',
  'krylov_exponential.cpp',
  'lanczos.cpp',
  'lanczos_pairs.cpp',
  'lobpcg.cpp',
  'overlaps.cpp',
  'preconditioned_search.cpp',
  'projected_exponential.cpp',
  'subspace.cpp',
  'taylor_exponential.cpp',
  'variance.cpp',
)
separate_sources += files(eigen_dep.found() ? 'dense.cpp' : 'dense_missing.cpp')
