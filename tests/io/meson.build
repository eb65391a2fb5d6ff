local_tests += {'name': 'io', 'sources': files('fuzz.cpp', 'io_test.cpp')}
script_tests += {'name': 'fuzz', 'script': files('test_fuzz.py'), 'suite': 'optin', 'timeout': 1800}
