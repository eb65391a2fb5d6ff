local_tests += {'name': 'sparse', 'sources': files('sparse_test.cpp')}
