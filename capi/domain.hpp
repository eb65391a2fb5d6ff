// The handle of a domain.
#pragma once

#include <mpimgr/c/domain.h>

#include "comm.hpp"
#include "halo/domain.hpp"

namespace mpimgr::core {

template <>
struct HandleTraits<mpimgr_domain> : HandleOf<HandleKind::domain, Domain> {};

// A call on whole fields, which is checked, timed and profiled.
template <class Run>
mpimgr_status whole_field_call(const char* name, mpimgr_domain* domain, Run run) {
  return guard(name, [&] {
    Domain& found = object(domain, "domain");
    const Call call(found.comm(), without_prefix(name),
                    [&](Arguments& arguments) { found.exchange().identify(arguments); });
    run(found);
  });
}

}  // namespace mpimgr::core
