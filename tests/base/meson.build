local_tests += {'name': 'base', 'sources': files('base_test.cpp')}

fails_on_odd_ranks = executable('fails_on_odd_ranks', 'fails_on_odd_ranks.cpp', link_with: mpi_main,
                                dependencies: support_dep, override_options: test_options)
script_tests += {'name': 'mpi-main', 'script': files('test_mpi_main.py'), 'depends': fails_on_odd_ranks}
