mpi_tests += {'name': 'matrix', 'sources': files('matrix_test.cpp', '../support/allocations.cpp'),
              'env': {'OMP_NUM_THREADS': '2'}, 'small': '*.EveryStrategy*', 'slow': true}

memory_use = executable('memory_use', 'memory_use.c', dependencies: mpimgr_dep, override_options: test_options)
script_tests += {'name': 'memory-use', 'script': files('test_memory_use.py'), 'depends': memory_use}
