project('mpimgr', 'cpp', version: '0.1.0', meson_version: '>=0.61',
        default_options: ['cpp_std=c++20', 'c_std=c99', 'buildtype=release', 'warning_level=2'])

fs = import('fs')
cpp = meson.get_compiler('cpp')

# MPI. Meson's own dependency('mpi') does not find MPICH, and takes Open MPI when both are installed.
mpi_name = get_option('mpi')
mpi_dep = dependency('', required: false)
foreach name : mpi_name == 'auto' ? ['mpich', 'ompi-c'] : [mpi_name]
  if not mpi_dep.found() and not name.contains('/')
    mpi_dep = dependency(name, method: 'pkg-config', include_type: 'system', required: false)
    if mpi_dep.found()
      mpi_name = name
    endif
  endif
endforeach
if mpi_dep.found()
  mpi_suffix = mpi_name.startswith('ompi') ? '.openmpi' : '.' + mpi_name
  mpi_bin = mpi_dep.get_variable('prefix', default_value: '/usr') / 'bin'
  mpiexec_names = [mpi_bin / 'mpiexec' + mpi_suffix, mpi_bin / 'mpiexec', 'mpiexec' + mpi_suffix, 'mpiexec']
else
  mpicc = find_program(mpi_name == 'auto' ? 'mpicc' : mpi_name, required: false)
  if not mpicc.found()
    error('No MPI found for -Dmpi=@0@: give a pkg-config name or the path of mpicc'.format(mpi_name))
  endif
  mpi_name = mpicc.full_path()
  mpi_compile_args = []
  mpi_link_args = []
  foreach word : run_command(mpicc, '-show', check: true).stdout().split()
    if word.startswith('-I')
      mpi_compile_args += '-isystem' + word.substring(2)
    elif word.startswith('-L') or word.startswith('-l') or word.startswith('-Wl,') or word == '-pthread'
      mpi_link_args += word
    endif
  endforeach
  mpi_dep = declare_dependency(compile_args: mpi_compile_args, link_args: mpi_link_args)
  mpiexec_names = [fs.parent(mpi_name) / fs.name(mpi_name).replace('mpicc', 'mpiexec'), 'mpiexec']
endif
mpi_dep = declare_dependency(dependencies: mpi_dep, compile_args: ['-DMPICH_SKIP_MPICXX', '-DOMPI_SKIP_MPICXX'])
mpiexec = find_program(get_option('mpiexec') == 'auto' ? mpiexec_names : get_option('mpiexec'), required: false)
# For ./run, which launches with it.
configure_file(output: 'mpiexec-path', command: ['echo', mpiexec.found() ? mpiexec.full_path() : ''], capture: true)

threads_dep = dependency('threads')
openmp_dep = dependency('openmp', language: 'cpp', required: get_option('openmp'))
hwy_dep = dependency('libhwy', version: '>=1.0.3', required: get_option('simd'))
metis_dep = cpp.find_library('metis', has_headers: 'metis.h', required: get_option('metis'))
archive_dep = dependency('libarchive', required: get_option('archive'))
json_dep = dependency('nlohmann_json', method: 'pkg-config', required: get_option('json'))
cli11_dep = dependency('CLI11', method: 'pkg-config', required: get_option('cli'))
build_cli = get_option('cli').require(json_dep.found() and cli11_dep.found()).allowed()
build_tests = get_option('tests') and not meson.is_subproject()

subdir('include')
subdir('src')
subdir('capi')
if build_cli
  subdir('src/cli')
endif
if build_tests
  subdir('tests')
endif

summary({'MPI': mpi_name, 'mpiexec': mpiexec})
summary({'simd': hwy_dep.found(), 'openmp': openmp_dep.found(), 'metis': metis_dep.found(),
         'archive': archive_dep.found(), 'json': json_dep.found(), 'cli': build_cli, 'tests': build_tests},
        section: 'Features', bool_yn: true)
