// The C++20 interface of mpimgr: inline RAII types and templates over the C calls.
#pragma once

#if __cplusplus <= 201703L
#error "mpimgr.hpp needs C++20: compile with -std=c++20"
#else

#include <mpimgr/mpimgr.h>

#include <mpimgr/cpp/algebra.hpp>
#include <mpimgr/cpp/array.hpp>
#include <mpimgr/cpp/assembler.hpp>
#include <mpimgr/cpp/blocks.hpp>
#include <mpimgr/cpp/checkpoint.hpp>
#include <mpimgr/cpp/comm.hpp>
#include <mpimgr/cpp/convert.hpp>
#include <mpimgr/cpp/csr.hpp>
#include <mpimgr/cpp/domain.hpp>
#include <mpimgr/cpp/environment.hpp>
#include <mpimgr/cpp/error.hpp>
#include <mpimgr/cpp/exchange.hpp>
#include <mpimgr/cpp/file.hpp>
#include <mpimgr/cpp/function.hpp>
#include <mpimgr/cpp/handle.hpp>
#include <mpimgr/cpp/matrix.hpp>
#include <mpimgr/cpp/migration.hpp>
#include <mpimgr/cpp/owners.hpp>
#include <mpimgr/cpp/partition.hpp>
#include <mpimgr/cpp/solver.hpp>

#endif
