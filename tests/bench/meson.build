# The benchmark programs. They are built on request, by ./run bench. A peer that -Dpeers does not hold is left
# out: its macro, such as BENCH_HAVE_PETSC, is then 0.
prefixes = get_option('peers').split(':')
peers = prefixes[0]
peer_deps = {}
foreach name, parts : {'PETSC': ['petscmat.h', 'petsc'], 'BOOST': ['boost/mpi.hpp', 'boost_mpi', 'boost_serialization'],
                       'SLEPC': ['slepceps.h', 'slepc'],
                       'MKL': ['mkl_spblas.h', 'mkl_rt']}
  prefix = name == 'MKL' ? prefixes[-1] : peers
  found = prefix != '' and fs.exists(prefix / 'include' / parts[0])
  link_args = found ? ['-Wl,-rpath,' + prefix / 'lib'] : []
  foreach part : found ? parts : []
    link_args += part == parts[0] ? [] : prefix / 'lib' / 'lib' + part + '.so'
  endforeach
  peer_deps += {name: declare_dependency(
    compile_args: ['-DBENCH_HAVE_@0@=@1@'.format(name, found.to_int())] + (found ? ['-isystem' + prefix / 'include'] : []),
    link_args: link_args)}
endforeach

# name: sources. One a line, sorted.
bench_programs = {
  'accelerate': files('accelerate.cpp'),
  'algebra': files('algebra.cpp'),
  'assemble': files('assemble.cpp'),
  'binary_files': files('binary_files.cpp'),
  'elements': files('elements.cpp'),
  'exact': files('exact.cpp'),
  'files': files('files.cpp'),
  'growth': files('growth.cpp'),
  'halo': files('halo.cpp'),
  'modes': files('modes.cpp'),
  'levels': files('levels.cpp'),
  'multigrid': files('multigrid.cpp'),
  'multiply': files('multiply.cpp'),
  'overhead': files('overhead.cpp'),
  'partitioners': files('partitioners.cpp'),
  'pieces': files('pieces.cpp'),
  'quantum': files('quantum.cpp'),
  'scale': files('scale.cpp'),
  'solve': files('solve.cpp'),
  'split': files('split.cpp'),
  'state': files('state.cpp'),
}
foreach name, sources : bench_programs
  executable(name, sources, build_by_default: false,
             dependencies: [mpimgr_dep, mpi_dep, peer_deps['PETSC'], peer_deps['BOOST'], peer_deps['SLEPC']])
endforeach
if build_fortran
  shared_module('calls', 'calls.cpp', 'calls.f90', build_by_default: false, dependencies: [mpimgr_fortran_dep, mpi_dep])
endif
executable('mkl', 'mkl.cpp', build_by_default: false, dependencies: [mpimgr_dep, mpi_dep, openmp_dep, peer_deps['MKL']])
executable('petsc_files', '../io/petsc_files.cpp', build_by_default: false, dependencies: [mpi_dep, peer_deps['PETSC']])
if peers != '' and fs.exists(peers / 'include/HYPRE.h')
  executable('boomeramg', '../../docs/examples/peers/boomeramg.c', build_by_default: false,
             c_args: '-isystem' + peers / 'include', link_args: peers / 'lib/libHYPRE.so',
             dependencies: [mpimgr_dep, mpi_dep])
endif
