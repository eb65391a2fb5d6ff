// The handle of a communicator.
#pragma once

#include "comm/comm.hpp"
#include "entry.hpp"

namespace mpimgr::core {

template <>
struct HandleTraits<mpimgr_comm> : HandleOf<HandleKind::comm, Comm> {};

}  // namespace mpimgr::core
