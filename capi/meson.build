# One file a line, sorted.
capi_sources = files(
  'algebra.cpp',
  'allocating.cpp',
  'array.cpp',
  'blocks.cpp',
  'buffer.cpp',
  'checkpoint.cpp',
  'collective.cpp',
  'comm.cpp',
  'domain.cpp',
  'exact.cpp',
  'exchange.cpp',
  'file.cpp',
  'finite_elements.cpp',
  'function.cpp',
  'handles.cpp',
  'matrix.cpp',
  'matrix_vectors.cpp',
  'message.cpp',
  'migration.cpp',
  'nodes.cpp',
  'owners.cpp',
  'paulis.cpp',
  'registry.cpp',
  'solver.cpp',
  'sparse.cpp',
  'spectral.cpp',
  'status.cpp',
  'stencil.cpp',
  'transfers.cpp',
)

# Without a python3 on PATH, Meson gives the one that it runs on.
generator_python = [find_program('python3'), '-B']
generators = meson.current_source_dir() / 'generate'
configure_file(output: 'first_sizes.hpp', command: [generator_python, files('generate/abi.py'), '@OUTPUT@'])
version_script = custom_target('version-script', output: 'mpimgr.map', depfile: 'mpimgr.map.d',
                               command: [generator_python, generators / 'abi.py', '@OUTPUT@', '@DEPFILE@'])
libmpimgr = shared_library(
  'mpimgr', capi_sources, dependencies: core_dep, override_options: core_options,
  gnu_symbol_visibility: 'inlineshidden', link_args: '-Wl,--version-script=' + version_script.full_path(),
  link_depends: version_script, version: meson.project_version(), soversion: '1', install: true)

mpimgr_dep = declare_dependency(link_with: libmpimgr, include_directories: public_include)
meson.override_dependency('mpimgr', mpimgr_dep)
