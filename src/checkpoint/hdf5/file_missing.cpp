// For a build without HDF5.
#include "checkpoint/hdf5/file.hpp"

namespace mpimgr::core {

std::unique_ptr<Hdf5Reader> open_hdf5(Comm& /*comm*/, const char* /*path*/) {
  fail(MPIMGR_ERR_UNSUPPORTED, "this build has no HDF5 that was built on its MPI, so it has no checkpoints");
}

void write_hdf5(Comm& comm, const char* path, const Hdf5Contents& /*contents*/) { open_hdf5(comm, path); }

}  // namespace mpimgr::core
