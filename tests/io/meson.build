local_tests += {'name': 'io', 'sources': files('fuzz.cpp', 'io_test.cpp')}
mpi_tests += {'name': 'files', 'sources': files('file_test.cpp', '../support/allocations.cpp'),
              'ranks': [1, 3, 4, 7], 'checked': [2]}

rewrite = executable('rewrite', 'rewrite.cpp', dependencies: mpimgr_dep, override_options: test_options)
script_tests += {'name': 'forms', 'script': files('test_forms.py'), 'depends': rewrite, 'more_ranks': true}
if build_cli
  script_tests += {'name': 'binary', 'script': files('test_binary.py'), 'depends': mpimgr_program}
  script_tests += {'name': 'binary-peers', 'script': files('test_peers.py'), 'depends': mpimgr_program,
                   'suite': 'optin', 'timeout': 3600}
endif
script_tests += {'name': 'fuzz', 'script': files('test_fuzz.py'), 'suite': 'optin', 'timeout': 1800}
