# The core is linked for the kernel alone, whose indices can be large where no vector could be.
mpi_tests += {'name': 'quantum', 'sources': files('quantum_test.cpp', '../support/allocations.cpp'),
              'dependencies': core_dep, 'ranks': [1, 3, 4, 7], 'env': {'OMP_NUM_THREADS': '2'}, 'slow': true}
