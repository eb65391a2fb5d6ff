local_tests += {'name': 'kernels', 'sources': files('kernels_test.cpp')}
