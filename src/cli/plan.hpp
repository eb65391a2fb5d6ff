// What `mpimgr partition` finds, and its picture.
#pragma once

#include <mpimgr/cpp/partition.hpp>
#include <ostream>
#include <string>

namespace mpimgr::cli {

struct Candidate {
  std::string name;
  Plan plan;
  Quality quality;
};

// An SVG of the density of entries, with the rows and columns laid part after part, and of each part's load.
// Its size has a bound that depends on neither the matrix nor the parts. The matrix has 64-bit indices from
// base 0.
void draw(std::ostream& out, const mpimgr_csr* csr, const Candidate& candidate);

}  // namespace mpimgr::cli
