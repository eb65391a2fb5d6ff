// Run as the build is configured, without starting MPI. A MUMPS made for another MPI links, and crashes only
// when it is used.
#include <dlfcn.h>
#include <dmumps_c.h>
#include <mpi.h>
#include <zmumps_c.h>

#include <cstdio>

int main(int count, char**) {
  // These calls keep the libraries from being dropped by the linker.
  int started = 0;
  MPI_Initialized(&started);
  if (count > 1) dmumps_c(nullptr), zmumps_c(nullptr);

  Dl_info ours{.dli_fname = "this program"}, theirs{.dli_fname = "none that it names"};
  dladdr(dlsym(RTLD_DEFAULT, "PMPI_Init"), &ours);
  dladdr(dlsym(dlopen(MPIMGR_MUMPS_LIBRARY, RTLD_LAZY), "PMPI_Init"), &theirs);
  if (theirs.dli_fbase != nullptr && theirs.dli_fbase == ours.dli_fbase) return 0;
  std::printf("it was made for another MPI (%s) than this build's (%s)\n", theirs.dli_fname, ours.dli_fname);
  return 1;
}
