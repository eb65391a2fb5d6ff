// C calls whose last argument is their result.
#pragma once

#include <mpimgr/cpp/error.hpp>
#include <type_traits>

namespace mpimgr::detail {

// query(mpimgr_comm_rank, comm) returns the rank, or throws.
template <class... Parameters, class... Arguments>
auto query(mpimgr_status (*call)(Parameters...), Arguments... arguments) {
  using LastParameter = typename decltype((std::type_identity<Parameters>{}, ...))::type;
  std::remove_pointer_t<LastParameter> result{};
  check(call(arguments..., &result));
  return result;
}

}  // namespace mpimgr::detail
