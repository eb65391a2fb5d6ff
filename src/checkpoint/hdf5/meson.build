# Finds a parallel HDF5 that was built on this MPI, and sets hdf5_dep. Debian has one for each MPI, and elsewhere it
# lies beside the MPI or where pkg-config finds it.
hdf5_dep = dependency('', required: false)
hdf5_candidates = []
if not get_option('hdf5').disabled()
  mpi_prefix = fs.parent(mpi_bin)
  if mpi_prefix != '/usr' and fs.is_file(mpi_prefix / 'lib/libhdf5.so')
    hdf5_candidates += declare_dependency(compile_args: '-isystem' + mpi_prefix / 'include',
                                          link_args: [mpi_prefix / 'lib/libhdf5.so', '-Wl,-rpath,' + mpi_prefix / 'lib'])
  endif
  foreach name : ['hdf5-' + mpi_suffix, 'hdf5']
    hdf5_candidates += dependency(name, method: 'pkg-config', include_type: 'system', required: false)
  endforeach
endif
foreach candidate : hdf5_candidates
  if candidate.found() and not hdf5_dep.found()
    probe = cpp.run(fs.read('probe.cpp'), name: 'a parallel HDF5 on this MPI',
                    dependencies: [mpi_dep, candidate, cpp.find_library('dl', required: false)])
    hdf5_dep = probe.compiled() and probe.returncode() == 0 ? candidate : hdf5_dep
  endif
endforeach
get_option('hdf5').require(hdf5_dep.found(), error_message: 'no parallel HDF5 from 1.10.7 on was built on this MPI')
