// Takes the place of mumps_factors.cpp in a build without MUMPS.
#include "precondition/direct/mumps/mumps_factors.hpp"

namespace mpimgr::core {

bool has_mumps() { return false; }
std::unique_ptr<Factors> analyse_with_mumps(Operator&, IfSingular) { return nullptr; }

}  // namespace mpimgr::core
