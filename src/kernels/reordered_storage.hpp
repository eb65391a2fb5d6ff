// Where a mesh's nodes are numbered without locality, nearly every entry reads an element of x that is not in
// the cache. Its rows and columns are then numbered anew, breadth first, as by Cuthill and McKee (1969). A
// product gathers x in that order, and puts y back in the caller's.
//
// The bands keep their numbers of rows, and a row keeps the order of its entries, so its columns do not rise.
#pragma once

#include "kernels/plain_storage.hpp"

namespace mpimgr::core {

// The same matrix reordered, or null unless its products would gain and memory allows.
std::unique_ptr<LocalStorage> reordered(const PlainStorage& matrix) noexcept;

}  // namespace mpimgr::core
