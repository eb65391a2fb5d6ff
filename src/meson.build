config = configuration_data()
config.set_quoted('MPIMGR_VERSION_TEXT', meson.project_version())
config.set10('MPIMGR_HAVE_SIMD', hwy_dep.found())
config.set10('MPIMGR_HAVE_OPENMP', openmp_dep.found())
config.set10('MPIMGR_HAVE_METIS', metis_dep.found())
config.set10('MPIMGR_HAVE_SCOTCH', scotch_dep.found())
config.set_quoted('MPIMGR_SCOTCH_HEADER', scotch_header)
config.set10('MPIMGR_HAVE_ARCHIVE', archive_dep.found())
config.set10('MPIMGR_HAVE_HDF5', hdf5_dep.found())
config.set10('MPIMGR_HAVE_EIGEN', eigen_dep.found())
config.set10('MPIMGR_HAVE_JSON', json_dep.found())
configure_file(output: 'config.hpp', configuration: config)

# A fused multiply-add happens only where the code asks for one, so results do not depend on the compiler.
core_args = cpp.get_supported_arguments('-ffp-contract=off', '-Wno-psabi')
if not openmp_dep.found()
  core_args += cpp.get_supported_arguments('-Wno-unknown-pragmas')
endif
if get_option('unity') != 'off'
  # GCC takes an included source file for a header, where a private type would be a mistake.
  core_args += cpp.get_supported_arguments('-Wno-subobject-linkage')
endif
# Stated again because a parent project's defaults would otherwise apply to a subproject.
core_options = ['cpp_std=c++20', 'optimization=' + (meson.is_subproject() ? '3' : get_option('optimization'))]

core_sources = []
# Those that include kernels/simd.hpp. Highway reads each again for each target, so they cannot share a unit.
simd_sources = []
# Those that take so long to compile that a change to a neighbour should not repeat it.
separate_sources = []
foreach folder : ['base', 'sparse', 'partition', 'kernels', 'io', 'registry', 'comm', 'parallel_io', 'halo', 'checkpoint',
                  'algebra', 'operator', 'matrix', 'precondition', 'precondition/direct', 'solve', 'spectral']
  subdir(folder)
endforeach

core_needs = declare_dependency(
  include_directories: [public_include, include_directories('.')], compile_args: core_args,
  dependencies: [mpi_dep, threads_dep, openmp_dep, hwy_dep, metis_dep, scotch_dep, archive_dep, zlib_dep, json_dep,
                 eigen_dep, hdf5_dep, mumps_dep])
simd_library = static_library(
  'mpimgr-simd', simd_sources, separate_sources, dependencies: core_needs,
  override_options: core_options + ['unity=off'], gnu_symbol_visibility: 'inlineshidden', pic: true)
core = static_library('mpimgr-core', core_sources, dependencies: core_needs, link_whole: simd_library,
                      override_options: core_options, gnu_symbol_visibility: 'inlineshidden', pic: true)
core_dep = declare_dependency(link_with: core, dependencies: core_needs)
