mpi_tests += {'name': 'solve', 'sources': files('solve_test.cpp', '../support/allocations.cpp'),
              'ranks': [1, 3, 7], 'slow': true,
              # These are the tests of the iterations, so no factors fit.
              'env': {'OMP_NUM_THREADS': '2', 'MPIMGR_TUNING': 'factor_bytes=1'}}
if build_cli
  script_tests += {'name': 'solve-command', 'script': files('test_solve_command.py'), 'depends': mpimgr_program}
endif
script_tests += {'name': 'hypre', 'script': files('test_hypre.py'), 'suite': 'optin', 'timeout': 1800}
script_tests += {'name': 'mumps', 'script': files('test_mumps.py'), 'suite': 'optin', 'timeout': 1800}
