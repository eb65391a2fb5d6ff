// The test matrices that mpimgr_csr_generate describes.
#pragma once

#include <string_view>

#include "sparse/csr.hpp"

namespace mpimgr::core {

Csr generate(std::string_view kind, int64_t size, CsrFormat format);

}  // namespace mpimgr::core
