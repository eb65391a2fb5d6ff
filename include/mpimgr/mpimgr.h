/* The C interface of mpimgr: C99, and independent of mpi.h. */
#ifndef MPIMGR_MPIMGR_H
#define MPIMGR_MPIMGR_H

#include <mpimgr/c/algebra.h>
#include <mpimgr/c/allocating.h>
#include <mpimgr/c/array.h>
#include <mpimgr/c/binding.h>
#include <mpimgr/c/blocks.h>
#include <mpimgr/c/buffer.h>
#include <mpimgr/c/builtins.h>
#include <mpimgr/c/checkpoint.h>
#include <mpimgr/c/collective.h>
#include <mpimgr/c/comm.h>
#include <mpimgr/c/csr.h>
#include <mpimgr/c/domain.h>
#include <mpimgr/c/exact.h>
#include <mpimgr/c/exchange.h>
#include <mpimgr/c/file.h>
#include <mpimgr/c/finite_elements.h>
#include <mpimgr/c/function.h>
#include <mpimgr/c/init.h>
#include <mpimgr/c/matrix.h>
#include <mpimgr/c/message.h>
#include <mpimgr/c/migration.h>
#include <mpimgr/c/nodes.h>
#include <mpimgr/c/op.h>
#include <mpimgr/c/owners.h>
#include <mpimgr/c/partition.h>
#include <mpimgr/c/paulis.h>
#include <mpimgr/c/profile.h>
#include <mpimgr/c/request.h>
#include <mpimgr/c/solver.h>
#include <mpimgr/c/spectral.h>
#include <mpimgr/c/status.h>
#include <mpimgr/c/stencil.h>
#include <mpimgr/c/type.h>
#include <mpimgr/c/version.h>

/* It needs all of the above. */
#include <mpimgr/detail/sizes.h>

#endif
