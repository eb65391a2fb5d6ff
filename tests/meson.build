add_languages('c', native: false)
gtest_dep = dependency('gtest', method: 'pkg-config')
gtest_main_dep = dependency('gtest_main', method: 'pkg-config')
# The first python3 on PATH may be a private one that does not see the system's SciPy and pytest.
python = find_program('/usr/bin/python3', 'python3')

# Test code is not worth optimising, and builds several times faster without.
test_options = ['optimization=0']
support_dep = declare_dependency(include_directories: include_directories('.'),
                                 dependencies: [gtest_dep, mpi_dep, threads_dep])
yield_library = shared_module('yield', 'support/yield.cpp', override_options: 'b_sanitize=none',
                              dependencies: [cpp.find_library('dl', required: false),
                                             mpi_dep.partial_dependency(compile_args: true, includes: true)])
launch = find_program(configure_file(
  input: 'support/launch.in', output: 'launch',
  configuration: {'MPIEXEC': mpiexec.full_path(), 'YIELD': yield_library.full_path()}))
mpi_main = static_library('mpi-main', 'support/mpi_main.cpp', dependencies: support_dep,
                          override_options: test_options)

# A test runs by default on these numbers of ranks. Its runs on others are in the suite 'ranks'.
usual_ranks = [1, 3]

# Each folder adds to these lists.
#   local_tests:  {'name', 'sources'}: GoogleTest in one process, linked with the core.
#   mpi_tests:    {'name', 'sources'}: GoogleTest under mpiexec, linked with libmpimgr.so. Optional keys are
#                 'ranks', 'env', 'dependencies', and 'checked', the rank counts to repeat with MPIMGR_CHECK=1.
#                 With 'slow', those repeats are in the suite 'ranks'.
#                 'small' is a GoogleTest filter: those tests run again with MPIMGR_TUNING=small.
#   script_tests: {'name', 'script'}: a pytest file. Optional keys are 'depends', 'env', 'suite' and 'timeout'.
#                 The suite 'optin' runs only when it is asked for. With 'more_ranks', the file runs again in
#                 the suite 'ranks', where harness.rank_counts() gives all the counts.
local_tests = []
mpi_tests = []
script_tests = []
foreach folder : ['base', 'sparse', 'kernels', 'io', 'registry', 'comm', 'cpp', 'halo', 'matrix', 'solve', 'capi', 'cli',
                  'examples', 'points', 'quantum', 'python', 'consumers', 'abi', 'docs', 'fem', 'petsc', 'guest', 'scripts', 'bench']
  subdir(folder)
endforeach
if build_fortran
  subdir('fortran')
endif

foreach entry : local_tests
  program = executable(entry['name'] + '_test', entry['sources'], override_options: test_options,
                       dependencies: [support_dep, gtest_main_dep, core_dep, mpimgr_dep])
  test(entry['name'], program, env: {'OMP_NUM_THREADS': '3', 'OMP_WAIT_POLICY': 'passive'}, timeout: 300)
endforeach

foreach entry : mpi_tests
  program = executable(entry['name'] + '_test', entry['sources'], override_options: test_options,
                       link_with: mpi_main, dependencies: [support_dep, mpimgr_dep, entry.get('dependencies', [])])
  foreach mode : [['', entry.get('ranks', [1, 2, 3, 4, 7]), {}],
                  ['-checked', entry.get('checked', [3]), {'MPIMGR_CHECK': '1'}],
                  ['-small', 'small' in entry ? [1, 3] : [],
                   {'MPIMGR_TUNING': 'small', 'GTEST_FILTER': entry.get('small', '')}]]
    put_off = mode[0] == '-checked' and entry.get('slow', false)
    foreach ranks : mode[1]
      test('@0@-@1@@2@'.format(entry['name'], ranks, mode[0]), launch, args: [ranks.to_string(), program],
           env: entry.get('env', {}) + mode[2], depends: yield_library, timeout: 300,
           suite: not put_off and (ranks in usual_ranks or ranks == mode[1][0]) ? [] : 'ranks')
    endforeach
  endforeach
endforeach

script_env = {'MPIMGR_BUILD': meson.project_build_root(), 'MPIMGR_SOURCE': meson.project_source_root(),
              'MPIMGR_LAUNCH': launch.full_path(), 'PYTHONDONTWRITEBYTECODE': '1',
              'PYTHONPATH': meson.current_source_dir() / 'support', 'HWLOC_PLUGINS_PATH': '/nonexistent',
              'UBSAN_OPTIONS': 'halt_on_error=1',
              'LSAN_OPTIONS': 'print_suppressions=0:suppressions=' + meson.current_source_dir() / 'support/leaks.txt'}
# They are the longest, so they start first.
foreach entry : script_tests
  runs = [['', entry.get('suite', []), {}]]
  if entry.get('more_ranks', false)
    runs += [['-more-ranks', 'ranks', {'MPIMGR_TEST_MORE_RANKS': '1'}]]
  endif
  foreach run : runs
    test(entry['name'] + run[0], python, args: ['-m', 'pytest', '-q', '-p', 'no:cacheprovider', entry['script']],
         env: script_env + entry.get('env', {}) + run[2],
         depends: [libmpimgr, yield_library, build_python ? python_module : [], entry.get('depends', [])],
         suite: run[1], timeout: entry.get('timeout', 600), priority: 1)
  endforeach
endforeach
