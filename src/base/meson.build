core_sources += files('buffer.cpp', 'error.cpp', 'scalar.cpp', 'threads.cpp')
