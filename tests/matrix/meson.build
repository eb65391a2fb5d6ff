mpi_tests += {'name': 'matrix', 'sources': files('matrix_test.cpp', '../support/allocations.cpp'),
              'env': {'OMP_NUM_THREADS': '2'}}
script_tests += {'name': 'petsc', 'script': files('test_petsc.py'), 'suite': 'optin', 'timeout': 1800}
