core_sources += files(
  'array_parts.cpp',
  'npy_array.cpp',
  'npy_type.cpp',
  'parallel_file.cpp',
  'rank_team.cpp',
  'shared_draft.cpp',
  'write_sections.cpp',
)
