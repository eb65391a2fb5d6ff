local_tests += {'name': 'elements', 'sources': files('elements_test.cpp')}
mpi_tests += {'name': 'registry', 'sources': files('registry_test.cpp')}
script_tests += {'name': 'exact', 'script': files('test_exact.py'), 'more_ranks': true}
