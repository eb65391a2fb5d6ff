python_env = {'MPIMGR_LIBRARY': libmpimgr.full_path(), 'OPENBLAS_NUM_THREADS': '1',
              'PYTHONPATH': ':'.join([meson.project_source_root() / 'tests/support',
                                      meson.project_source_root() / 'capi/python'])}
script_tests += [
  {'name': 'python', 'script': files('test_declarations.py', 'test_package.py'), 'env': python_env},
  {'name': 'mpi4py', 'script': files('test_mpi4py.py'), 'env': python_env, 'suite': 'optin', 'timeout': 1800},
]
