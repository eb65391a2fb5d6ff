local_tests += {'name': 'kernels', 'sources': files('kernels_test.cpp', 'steps_test.cpp')}
if hwy_dep.found() and openmp_dep.found()
  script_tests += [{'name': 'highway', 'script': files('test_highway.py'), 'suite': 'optin', 'timeout': 1800},
                   {'name': 'races', 'script': files('test_races.py'), 'suite': 'optin', 'timeout': 1800},
                   {'name': 'arm', 'script': files('test_arm.py'), 'suite': 'optin', 'timeout': 3600}]
endif
