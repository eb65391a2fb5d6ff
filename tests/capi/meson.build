entries = custom_target('entries', output: 'entries.inc', command: [python, '-B', files('list_entries.py')],
                        capture: true, build_always_stale: true)
mpi_tests += {'name': 'hostile', 'sources': [files('hostile_test.cpp'), entries], 'ranks': [1], 'checked': [1],
              'slow': true}
script_tests += {'name': 'interface', 'script': files('test_generators.py', 'test_interface.py', 'test_languages.py')}
