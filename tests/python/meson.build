python_env = {'MPIMGR_LIBRARY': libmpimgr.full_path(), 'OPENBLAS_NUM_THREADS': '1',
              'PYTHONPATH': ':'.join([meson.project_source_root() / 'tests/support',
                                      meson.project_source_root() / 'capi/python',
                                      meson.project_build_root() / 'capi/python'])}
if get_option('b_sanitize').contains('address')
  # ASan must be loaded before the interpreter, with the C++ library whose throw it wraps. Python itself leaks.
  preloaded = []
  foreach name : ['libasan.so', 'libstdc++.so']
    preloaded += run_command(cpp.cmd_array(), '-print-file-name=' + name, check: true).stdout().strip()
  endforeach
  python_env += {'LD_PRELOAD': ' '.join(preloaded), 'ASAN_OPTIONS': 'detect_leaks=0'}
endif
if build_python
  script_tests += [
    {'name': 'python', 'script': files('test_cancel.py', 'test_declarations.py', 'test_package.py'), 'env': python_env},
    {'name': 'mpi4py', 'script': files('test_mpi4py.py'), 'env': python_env, 'suite': 'optin', 'timeout': 1800},
    {'name': 'vtk', 'script': files('../io/test_vtk.py'), 'env': python_env, 'suite': 'optin'},
  ]
endif
