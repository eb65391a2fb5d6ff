fortran_source_dir = get_option('datadir') / 'mpimgr' / 'fortran'
# pkg-config drops -I/usr/include, where gfortran does not look, and a .mod file suits one compiler only.
fortran_module_dir = get_option('libdir') / 'mpimgr' / 'fortran'

# One a line, sorted. NAME.f90 holds the module mpimgr_f_NAME.
fortran_names = [
  'allocating',
  'arrays',
  'assembler',
  'attempts',
  'blocks',
  'callbacks',
  'collectives',
  'comm',
  'csr',
  'domain',
  'errors',
  'exchange',
  'fields',
  'files',
  'ids',
  'layouts',
  'lifetime',
  'matrix',
  'members',
  'messages',
  'migration',
  'numbers',
  'outcomes',
  'owners',
  'partitions',
  'paulis',
  'points',
  'queries',
  'receivers',
  'registry',
  'requests',
  'solver',
  'solving',
  'state',
  'strings',
  'support',
  'varying',
]
# These follow from the C headers. The depfile is written for the first.
fortran_files = ['c.f90', 'constants.f90', 'builtins.f90', 'rooms.f90', 'mpimgr.f90']
foreach name : fortran_names
  fortran_files += name + '.f90'
endforeach
fortran_modules = []
foreach file : fortran_files
  fortran_modules += (file == 'mpimgr.f90' ? '' : 'mpimgr_f_') + fs.stem(file) + '.mod'
endforeach
fortran_generated = custom_target(
  'fortran-sources', output: fortran_files + ['compile-order.txt'], depfile: 'generated.d',
  command: [generator_python, generators / 'fortran.py', '@OUTDIR@'], install: true, install_dir: fortran_source_dir)
install_data('descriptors.cpp', install_dir: fortran_source_dir)
fortran_sources = [files('descriptors.cpp'), fortran_generated]

fortran_args = []
if fortran.get_id() == 'gcc'
  fortran_args = ['-std=f2018', '-Wno-unused-dummy-argument']
  # A newer compiler's warnings may not stop a build that did not ask for Fortran.
  fortran_args += get_option('fortran').enabled() and not meson.is_subproject() ? ['-Werror'] : []
endif

# gfortran 12's own code for unallocated arrays, passed as absent arguments or assigned to, trips these two checks.
fortran_sanitizer_args = fortran.get_supported_arguments('-fno-sanitize=null,signed-integer-overflow')
# -frecursive keeps local variables off static storage, for threads.
libmpimgr_fortran = shared_library(
  'mpimgr-fortran', fortran_sources, dependencies: mpimgr_dep, cpp_args: descriptor_args,
  fortran_args: fortran_args + fortran_sanitizer_args + fortran.get_supported_arguments('-frecursive'),
  implicit_include_directories: false, version: meson.project_version(), soversion: '1', install: true,
  install_rpath: '$ORIGIN')

subdir('modules')

mpimgr_fortran_dep = declare_dependency(link_with: libmpimgr_fortran, dependencies: mpimgr_dep)
meson.override_dependency('mpimgr-fortran', mpimgr_fortran_dep)

import('pkgconfig').generate(
  name: 'mpimgr-fortran', description: 'The Fortran module of mpimgr', requires: 'mpimgr',
  libraries: ['-L${libdir}', '-lmpimgr-fortran'], extra_cflags: '-I' + '${prefix}' / fortran_module_dir,
  variables: {'sourcedir': '${prefix}' / fortran_source_dir})
