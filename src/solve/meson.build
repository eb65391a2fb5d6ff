core_sources += files(
  'choice.cpp',
  'ilu.cpp',
  'krylov/bicgstab.cpp',
  'krylov/cg.cpp',
  'krylov/gmres.cpp',
  'krylov/minres.cpp',
  'krylov/single_precision.cpp',
  'preconditioner.cpp',
  'solver.cpp',
)
