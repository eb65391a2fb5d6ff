core_sources += files(
  'callback_failure.cpp',
  'complex_vectors.cpp',
  'function_operator.cpp',
  'gram_schmidt.cpp',
  'operator.cpp',
  'pauli_exchange.cpp',
  'pauli_sum.cpp',
  'pauli_words.cpp',
  'space.cpp',
  'sums.cpp',
  'vectors.cpp',
  'whole_vector.cpp',
)
