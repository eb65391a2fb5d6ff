core_sources += files(
  'ghost_numbers.cpp',
  'local_columns.cpp',
  'product.cpp',
  'row_exchange.cpp',
  'rows.cpp',
  'sum.cpp',
  'transpose.cpp',
)
