mpi_tests += {'name': 'fem', 'sources': files('fem_test.cpp', '../support/allocations.cpp'),
              'ranks': [1, 3, 4, 7], 'env': {'OMP_NUM_THREADS': '2', 'OMP_WAIT_POLICY': 'passive'},
              'small': '*.RefillsAndConstraints*'}
