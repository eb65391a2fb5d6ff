core_sources += files(
  'arithmetic.cpp',
  'csr.cpp',
  'generate.cpp',
  'pattern.cpp',
  'product.cpp',
  'sorting.cpp',
  'sum.cpp',
)
