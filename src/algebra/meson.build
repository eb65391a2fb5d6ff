core_sources += files(
  'ghost_numbers.cpp',
  'local_columns.cpp',
  'parts.cpp',
  'product.cpp',
  'row_exchange.cpp',
  'rows.cpp',
  'sum.cpp',
  'transpose.cpp',
)
