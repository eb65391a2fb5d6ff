project('mpimgr', 'cpp', version: '1.2.0', meson_version: '>=0.63',
        default_options: ['cpp_std=c++20', 'c_std=c99', 'buildtype=release', 'warning_level=2',
                          'pkgconfig.relocatable=true'])

fs = import('fs')
cpp = meson.get_compiler('cpp')

# MPI. Meson's own dependency('mpi') does not find MPICH, and takes Open MPI when both are installed.
# A compiler that brings an MPI, such as mpicxx, comes first: it would mix its own with any other.
mpi_name = get_option('mpi')
mpi_in_compiler = mpi_name == 'auto' and cpp.has_function('MPI_Init', prefix: '#include <mpi.h>')
mpi_dep = dependency('', required: false)
foreach name : mpi_name == 'auto' ? ['mpich', 'ompi-c'] : [mpi_name]
  if not mpi_in_compiler and not mpi_dep.found() and not name.contains('/')
    mpi_dep = dependency(name, method: 'pkg-config', include_type: 'system', required: false)
    if mpi_dep.found()
      mpi_name = name
    endif
  endif
endforeach
# Given a compiler wrapper's command, prints its flags one a line. xargs undoes the quoting.
# Open MPI's wrapper adds no flags to a command that has options but names no file.
show_flags = ['sh', '-c', 'flags=$("$@" -show any.c) && printf %s "$flags" | xargs printf "%s\\n"', 'sh']
mpi_packages = []
mpi_compile_args = []
mpi_link_args = []
if mpi_dep.found()
  mpi_packages = [mpi_name]
  mpi_bin = mpi_dep.get_variable('prefix', default_value: '/usr') / 'bin'
  mpi_suffix = mpi_name.startswith('ompi') ? 'openmpi' : mpi_name
else
  # The compiler's command may hold a cache before the wrapper, and flags after it.
  wrapper = find_program(mpi_name == 'auto' ? 'mpicc' : mpi_name, required: false)
  foreach word : mpi_in_compiler ? cpp.cmd_array() : []
    if not word.startswith('-') and find_program(word, required: false).found()
      wrapper = find_program(word)
    endif
  endforeach
  if not wrapper.found()
    error('No MPI found for -Dmpi=@0@: give a pkg-config name or the path of mpicc'.format(mpi_name))
  endif
  mpi_name = wrapper.full_path()
  # Cray's compilers have no -show, and need no flags.
  shown = run_command(show_flags, mpi_in_compiler ? cpp.cmd_array() : mpi_name, check: not mpi_in_compiler).stdout()
  # A flag and its value become one word, since Meson reorders words and drops repeated ones.
  foreach apart, joined : {'\n-Xlinker\n': '\n-Wl,', ',-rpath\n-Wl,': ',-rpath,', '\n-isystem\n': '\n-I',
                           '\n-I\n': '\n-I', '\n-L\n': '\n-L'}
    shown = shown.replace(apart, joined)
  endforeach
  foreach word : shown.split('\n')
    if word.startswith('-I')
      mpi_compile_args += '-isystem' + word.substring(2)
    elif word == '-DMPI_ABI'
      # It makes MPICH's mpi.h that of the standard ABI.
      mpi_compile_args += word
    elif word.startswith('-L') or word.startswith('-l') or word.startswith('-Wl,') or word == '-pthread'
      mpi_link_args += word
    endif
  endforeach
  # Meson puts the system's folders first when it links Fortran with C++, where -lmpi would then find another MPI.
  mpi_folders = []
  mpi_files = []
  foreach word : mpi_link_args
    mpi_folders += word.startswith('-L') ? [word.substring(2)] : []
    foreach folder : mpi_folders
      file = folder / 'lib@0@.so'.format(word.substring(2))
      word = word.startswith('-l') and fs.exists(file) ? file : word
    endforeach
    mpi_files += word
  endforeach
  mpi_dep = declare_dependency(compile_args: mpi_compile_args, link_args: mpi_files)
  mpi_bin = fs.parent(mpi_name)
  mpi_suffix = fs.name(mpi_name).split('.')[-1]
endif
# Debian installs several MPIs side by side, as mpiexec.mpich and mpiexec.openmpi.
mpiexec_names = [mpi_bin / 'mpiexec.' + mpi_suffix, mpi_bin / 'mpiexec', 'mpiexec']
mpi_c_only = ['-DMPICH_SKIP_MPICXX', '-DOMPI_SKIP_MPICXX']
mpi_dep = declare_dependency(dependencies: mpi_dep, compile_args: mpi_c_only)
mpiexec = find_program(get_option('mpiexec') == 'auto' ? mpiexec_names : get_option('mpiexec'), required: false)
# For ./run, which launches with it.
configure_file(output: 'mpiexec-path', command: ['echo', mpiexec.found() ? mpiexec.full_path() : ''], capture: true)

threads_dep = dependency('threads')
openmp_dep = dependency('openmp', language: 'cpp', required: get_option('openmp'))
# Only a dependency that is asked for by name falls back on its wrap, so `auto` never needs the network.
hwy_dep = dependency('libhwy', version: '>=1.0.3', required: get_option('simd'))
metis_dep = cpp.find_library('metis', has_headers: 'metis.h', required: get_option('metis'))
# libarchive does not verify gzip's checksum, so gzip goes through zlib.
zlib_dep = dependency('zlib', required: get_option('archive'))
archive_dep = zlib_dep.found() ? dependency('libarchive', required: get_option('archive')) : zlib_dep
eigen_dep = dependency('eigen3', version: '>=3.4', method: 'pkg-config', include_type: 'system',
                       required: get_option('eigen'))
json_dep = dependency('nlohmann_json', method: 'pkg-config', required: get_option('json'))
cli11_dep = dependency('CLI11', method: 'pkg-config', required: get_option('cli'))
build_cli = get_option('cli').require(json_dep.found() and cli11_dep.found()).allowed()
subdir('capi/fortran/compiler')
install_python = get_option('python').disable_auto_if(meson.is_subproject())
python_installation = import('python').find_installation('python3', required: install_python)
python_args = python_installation.found() ? ['-isystem' + python_installation.get_path('include')] : []
build_python = python_installation.found() and cpp.has_header('Python.h', args: python_args, required: install_python)
build_tests = get_option('tests') != 'false' and not meson.is_subproject()
if build_tests and get_option('tests') == 'auto'
  build_tests = mpiexec.found() and dependency('gtest', method: 'pkg-config', required: false).found()
endif

subdir('src/matrix/scotch')
subdir('src/checkpoint/hdf5')
subdir('src/precondition/direct/mumps')
subdir('include')
subdir('src')
subdir('capi')
subdir('capi/packages')
if build_fortran
  subdir('capi/fortran')
endif
if build_python
  subdir('capi/python')
endif
if build_cli
  subdir('src/cli')
endif
# For ./run demo.
executable('conduction', 'docs/examples/conduction.cpp', dependencies: mpimgr_dep, build_by_default: false,
           override_options: ['cpp_std=c++20', 'optimization=1'])
if build_tests
  subdir('tests')
endif

summary({'MPI': mpi_name, 'mpiexec': mpiexec})
summary({'simd': hwy_dep.found(), 'openmp': openmp_dep.found(), 'metis': metis_dep.found(),
         'scotch': scotch_dep.found(), 'hdf5': hdf5_dep.found(), 'mumps': mumps_dep.found(),
         'archive': archive_dep.found(), 'json': json_dep.found(), 'cli': build_cli, 'tests': build_tests,
         'eigen': eigen_dep.found(), 'fortran': build_fortran,
         'python': build_python ? python_package : false},
        section: 'Features', bool_yn: true)
