// Making sure that the processes of a team read one file. Each opens the path for itself, and on node-local
// disks, or in different working folders, they may find different ones.
#pragma once

#include "io/files/source.hpp"
#include "io/team.hpp"

namespace mpimgr::core::io {

// Collective. MPIMGR_ERR_IO unless all see the same file, or copies with the same bytes. To compare copies,
// each process that has one reads all of it.
void require_one_file(Team& team, const PlainFile& file);

}  // namespace mpimgr::core::io
