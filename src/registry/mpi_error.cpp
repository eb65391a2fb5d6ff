#include "registry/mpi_error.hpp"

#include <array>

namespace mpimgr::core {

void fail_mpi(int code) {
  std::array<char, MPI_MAX_ERROR_STRING> message{};
  int length = 0, kind = 0;
  MPI_Error_string(code, message.data(), &length);
  MPI_Error_class(code, &kind);
  fail(kind == MPI_ERR_TRUNCATE ? MPIMGR_ERR_TRUNCATED : MPIMGR_ERR_MPI, "MPI reports: ", message.data());
}

bool mpi_is_running() noexcept {
  int started = 0, ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

void require_mpi() {
  if (!mpi_is_running()) fail(MPIMGR_ERR_STATE, "MPI is not running: call mpimgr_init first");
}

}  // namespace mpimgr::core
