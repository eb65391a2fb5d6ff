# A plain compiler cannot link a sanitized library.
if get_option('b_sanitize') == 'none'
  if build_cli and build_python
    script_tests += {'name': 'installed', 'script': files('test_installed.py'),
                     'depends': [mpimgr_program, python_module, build_fortran ? fortran_module_files : []]}
  endif
  script_tests += [
    {'name': 'minimal', 'script': files('test_minimal.py')},
    {'name': 'finding-mpi', 'script': files('test_finding_mpi.py')},
    {'name': 'rebuilds', 'script': files('test_rebuilds.py'), 'suite': 'optin', 'timeout': 7200},
    {'name': 'standard-abi', 'script': files('test_standard_abi.py'), 'suite': 'optin', 'timeout': 3600},
    {'name': 'java', 'script': files('test_java.py'), 'suite': 'optin', 'timeout': 1800},
  ]
endif
