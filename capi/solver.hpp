// The handle of a solver.
#pragma once

#include <mpimgr/c/solver.h>

#include "handles.hpp"
#include "solve/solver.hpp"

template <>
struct mpimgr::core::HandleTraits<mpimgr_solver> : HandleOf<HandleKind::solver, Solver> {};
