// A distributed matrix as plain rows, and moving them between ranks. These are all set-up calls: they are
// collective, and an error or a failed allocation on one rank is the same error on all. None makes a Call.
#pragma once

#include "comm/comm.hpp"
#include "partition/layout.hpp"
#include "sparse/arithmetic.hpp"

namespace mpimgr::core {

// Whole rows: `local` has this rank's rows of `owners`, in rising order, with global columns. It is valid,
// may be unsorted, and may borrow its arrays. The ranks agree on the owners, the number of columns and the
// value type; each has its own index type and base.
struct Rows {
  Partition owners;
  Csr local;
};

// Entries where a layout puts them. `local` has global columns and the rows at Layout::first_held and after:
// the owned ones, or on a grid all those of the rank's grid row, rank after rank. Its index type and base are
// any, and it may borrow its arrays.
struct Placed {
  Layout layout;
  Csr local;
};

// That the ranks have the same partition, or all have none.
void check_same(Comm& comm, const Partition* partition, const char* name);

// Local. validate(), with the rank named in the error.
void validate_on_rank(const Csr& csr, int32_t rank);

// A matrix that is all on the root. `csr` is read there alone, validated, and borrowed.
Rows rows_on_root(Comm& comm, const Csr* csr, int32_t root);

// Each rank's own rows: its part of `owners`, or if that is null the next ones in rank order. Validates and
// borrows `csr`, and checks that the ranks agree.
Rows own_rows(Comm& comm, const Csr& csr, const Partition* owners);

// Of all ranks together.
int64_t total_entries(Comm& comm, const Rows& rows);

// Copies each entry to where `to` puts it. The entries travel in pieces of bounded size. Within a row, those
// from one rank keep their order. The result owns its arrays, and has base 0 and the narrowest index type
// that serves all ranks.
Csr move_entries(Comm& comm, const Layout& from, const Csr& local, const Layout& to);

// Each row on its owner, sorted if the placed rows were. With one grid column nothing moves.
Rows whole_rows(Comm& comm, Placed placed);

// The whole matrix on the root, in the given index type and base, which are read there alone; an empty one
// elsewhere. Rows keep the order of their entries.
Csr gather_rows(Comm& comm, const Rows& rows, mpimgr_type index_type, int32_t base, int32_t root,
                Cargo cargo = Cargo::entries);

}  // namespace mpimgr::core
