if build_cli
  script_tests += {'name': 'program', 'script': files('test_eigen.py', 'test_program.py'), 'depends': mpimgr_program,
                   'more_ranks': true}
endif
