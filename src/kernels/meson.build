core_sources += files(
  'arena.cpp',
  'band.cpp',
  'groups.cpp',
  'half_storage.cpp',
  'hot_columns.cpp',
  'local_storage.cpp',
  'partial_sums.cpp',
  'pauli_passes.cpp',
  'plain_storage.cpp',
  'plain_transposed.cpp',
  'reordered_storage.cpp',
  'slices.cpp',
  'storage_builder.cpp',
  'storage_counts.cpp',
  'target.cpp',
  'values.cpp',
)
separate_sources += files('group_kernels.cpp')
simd_sources += files('exact_products.cpp', 'interleaved_kernel.cpp', 'vector_steps.cpp')
if hwy_dep.found()
  simd_sources += files('half_kernels.cpp', 'pauli_kernels.cpp', 'slice_kernels.cpp')
endif
