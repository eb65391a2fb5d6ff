// Run as the build is configured, without starting MPI. An HDF5 made for another MPI links, and crashes only
// when it is used.
#include <dlfcn.h>
#include <hdf5.h>
#include <mpi.h>

#if !defined(H5_HAVE_PARALLEL) || !H5_VERSION_GE(1, 10, 7)
#error "this HDF5 is serial, or too old"
#endif

int main() {
  // These calls also keep both libraries from being dropped by the linker.
  int started = 0;
  MPI_Initialized(&started);
  H5check();
  Dl_info hdf5{}, ours{}, theirs{};
  dladdr(dlsym(RTLD_DEFAULT, "H5Pset_fapl_mpio"), &hdf5);
  if (hdf5.dli_fname == nullptr) return 1;
  dladdr(dlsym(RTLD_DEFAULT, "PMPI_Init"), &ours);
  dladdr(dlsym(dlopen(hdf5.dli_fname, RTLD_LAZY), "PMPI_Init"), &theirs);
  return theirs.dli_fbase != nullptr && theirs.dli_fbase == ours.dli_fbase ? 0 : 1;
}
