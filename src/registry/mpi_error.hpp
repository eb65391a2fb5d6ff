// MPI's return codes as exceptions.
#pragma once

#include <mpi.h>

#include "base/error.hpp"

namespace mpimgr::core {

// Throws MPI's own text: MPIMGR_ERR_TRUNCATED for a short receive, otherwise MPIMGR_ERR_MPI.
[[noreturn, gnu::cold]] void fail_mpi(int code);

inline void check_mpi(int code) {
  if (code != MPI_SUCCESS) [[unlikely]] {
    fail_mpi(code);
  }
}

// Between MPI_Init and MPI_Finalize, whoever called them.
bool mpi_is_running() noexcept;
// MPIMGR_ERR_STATE if it is not.
void require_mpi();

}  // namespace mpimgr::core
