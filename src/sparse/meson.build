core_sources += files('balance.cpp', 'blocks.cpp', 'csr.cpp', 'generate.cpp', 'layout.cpp', 'partition.cpp',
                      'sorting.cpp')
if metis_dep.found()
  core_sources += files('graph.cpp')
endif
