# Finds MUMPS in the prefix that -Dmumps names, and sets mumps_dep and mumps_sources.
mumps_dep = dependency('', required: false)
prefix = get_option('mumps')
if prefix != 'disabled'
  libdir = ''
  foreach folder : ['lib', 'lib64', 'lib' / multiarch]
    libdir = fs.is_file(prefix / folder / 'libdmumps.so') ? prefix / folder : libdir
  endforeach
  if libdir == '' or not fs.is_file(prefix / 'include/dmumps_c.h')
    error('-Dmumps=@0@ cannot be used: it has no dmumps_c.h and shared libdmumps'.format(prefix))
  endif
  # The prefix may hold other versions of this build's other libraries, so its headers are searched last.
  mumps_dep = declare_dependency(compile_args: '-idirafter' + prefix / 'include',
                                 link_args: [libdir / 'libdmumps.so', libdir / 'libzmumps.so']
                                            + (prefix == '/usr' ? [] : ['-Wl,-rpath,' + libdir]))
  probe = cpp.run(fs.read('probe.cpp'), name: 'MUMPS in ' + prefix,
                  dependencies: [mpi_dep, mumps_dep, cpp.find_library('dl', required: false)],
                  args: '-DMPIMGR_MUMPS_LIBRARY="@0@"'.format(libdir / 'libdmumps.so'))
  if not probe.compiled() or probe.returncode() != 0
    error('-Dmumps=@0@ cannot be used: @1@'.format(
      prefix, probe.compiled() ? (probe.stdout() + probe.stderr()).strip() : 'it does not link with this MPI'))
  endif
endif
mumps_sources = files(mumps_dep.found() ? 'mumps_factors.cpp' : 'mumps_missing.cpp')
