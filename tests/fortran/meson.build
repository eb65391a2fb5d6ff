# Flags for MPI's own Fortran modules, from the compiler wrapper that lies beside mpiexec.
mpifort = find_program(fs.parent(mpiexec.full_path()) / fs.name(mpiexec.full_path()).replace('mpiexec', 'mpifort'),
                       required: false)
mpifort_compile_args = []
mpifort_link_args = []
foreach word : mpifort.found() ? run_command(show_flags, mpifort.full_path(), check: false).stdout().split('\n') : []
  if word.startswith('-I')
    mpifort_compile_args += word
  elif word.startswith('-L') or word.startswith('-l') or word.startswith('-Wl,')
    mpifort_link_args += word
  endif
endforeach
mpifort_dep = declare_dependency(compile_args: mpifort_compile_args, link_args: mpifort_link_args)
have_mpi_f08 = fortran.compiles('use mpi_f08\nend', args: mpifort_compile_args, name: 'use mpi_f08')
if not have_mpi_f08
  warning('This MPI has no Fortran modules for this compiler, so the tests that use them are left out')
endif

# The tests compare reals exactly on purpose, and gfortran 12 takes allocation by assignment for a use before a set.
fortran_test_args = fortran_sanitizer_args + fortran.get_supported_arguments(
  '-Wno-compare-reals', '-Wno-uninitialized', '-Wno-maybe-uninitialized', '-fcheck=bounds',
  '-ffpe-trap=invalid,zero,overflow')
fortran_programs = [
  {'name': 'fortran', 'ranks': [1, 2, 3, 4, 7], 'checked': [3],
   'sources': files('checks.f90', 'algebra.f90', 'collectives.f90', 'communicators.f90', 'messages.f90', 'registry.f90',
                    'checkpoints.f90', 'domains.f90',
                    'files.f90', 'finite_elements.f90', 'multigrid.f90', 'owners.f90', 'points.f90', 'quantum.f90',
                    'results.f90', 'solver.f90', 'sparse.f90', 'strings.f90', 'main.f90')},
  {'name': 'fortran-native', 'checked': [3], 'sources': files('checks.f90', 'native.f90'), 'mpi': true},
  {'name': 'fortran-default-kinds', 'ranks': [3], 'sources': files('default_kinds.f90')},
  {'name': 'fortran-integer-8', 'ranks': [3], 'sources': files('default_kinds.f90'), 'args': '-fdefault-integer-8'},
]
foreach path : run_command('sh', '-c', 'ls ../../docs/examples/*.f90', check: true).stdout().split()
  fortran_programs += {'name': 'example-' + fs.name(path).replace('.', '-'), 'sources': files(path),
                       'mpi': fs.read(path).contains('use mpi_f08')}
endforeach

# Meson 1.0 does not recompile a program when a library's module changes, but it does when it copies the source again.
fresh = generator(find_program('cp'), output: '@PLAINNAME@', arguments: ['@INPUT@', '@OUTPUT@'],
                  depends: libmpimgr_fortran)
foreach entry : fortran_programs
  uses_mpi = entry.get('mpi', false)
  if uses_mpi and not have_mpi_f08
    continue
  endif
  program = executable(entry['name'], fresh.process(entry['sources']),
                       fortran_args: [fortran_test_args, entry.get('args', [])],
                       dependencies: [mpimgr_fortran_dep, uses_mpi ? mpifort_dep : []],
                       override_options: test_options)
  if entry['name'] == 'example-heat-f90'
    script_tests += {'name': 'heat-restart', 'script': files('../examples/test_heat.py'), 'depends': program}
  endif
  foreach mode : [['', entry.get('ranks', [1, 3]), {}], ['-checked', entry.get('checked', []), {'MPIMGR_CHECK': '1'}]]
    foreach ranks : mode[1]
      test('@0@-@1@@2@'.format(entry['name'], ranks, mode[0]), launch, args: [ranks.to_string(), program],
           env: mode[2], depends: yield_library, timeout: 120, suite: ranks in usual_ranks ? [] : 'ranks')
    endforeach
  endforeach
endforeach

fortran_stops = executable('stops', fresh.process('stops.f90'), dependencies: mpimgr_fortran_dep,
                           override_options: test_options)
script_tests += {'name': 'fortran-binding', 'script': files('test_binding.py'),
                 'depends': [fortran_stops, fortran_module_files], 'env': {'FC': ' '.join(fortran.cmd_array())}}
mixed_ranks = [
  executable('rank0', 'mixed/rank0.c', dependencies: mpimgr_dep, override_options: test_options),
  executable('rank2', fresh.process('checks.f90', 'mixed/rank2.f90'), fortran_args: fortran_test_args,
             dependencies: mpimgr_fortran_dep, override_options: test_options),
]
if build_python
  script_tests += {'name': 'mixed-languages', 'script': files('mixed/test_mixed.py'), 'depends': mixed_ranks,
                   'env': python_env}
endif
script_tests += {'name': 'flang', 'script': files('test_flang.py'), 'depends': fortran_generated, 'suite': 'optin',
                 'timeout': 1200}
