#include "matrix/build/block_transfer.hpp"

#include "algebra/rows.hpp"
#include "base/scalar.hpp"
#include "comm/channel.hpp"
#include "comm/typed.hpp"

namespace mpimgr::core {
namespace {

struct BlockShape {
  int64_t rows = -1, cols = 0, entries = 0;
  CsrFormat format;

  static BlockShape of(const Csr& csr) { return {csr.rows(), csr.cols(), csr.entries(), csr.format()}; }
  bool present() const { return rows >= 0; }
  Csr allocate() const { return {rows, cols, entries, format}; }
};

int64_t count_of(const Blocks& blocks, BlockChoice choice) {
  return int64_t{choice.kind == BlockChoice::Kind::row ? 1 : blocks.rows().parts()} *
         (choice.kind == BlockChoice::Kind::column ? 1 : blocks.cols().parts());
}

int32_t checked_count(const Blocks& blocks, BlockChoice choice, int32_t ranks) {
  blocks.require_block(choice.kind == BlockChoice::Kind::row ? choice.index : 0,
                       choice.kind == BlockChoice::Kind::column ? choice.index : 0);
  const int64_t count = count_of(blocks, choice);
  require(count <= ranks, "there are ", count, " blocks, one for each rank, but the communicator has ", ranks,
          " ranks");
  return static_cast<int32_t>(count);
}

// Sends `from`, receives into `to`, or with both does so between this rank and itself.
void transfer(const Channel& channel, int32_t rank, const Csr* from, Csr* to) {
  const Csr& csr = from != nullptr ? *from : *to;
  const int64_t index = index_size(csr.index_type());
  const auto pass = [&](const std::byte* source, std::byte* target, int64_t bytes) {
    if (from != nullptr && to != nullptr) {
      std::copy_n(source, bytes, target);
      return;
    }
    MPI_Request request =
        to != nullptr ? channel.receive(rank, target, bytes) : channel.send(rank, source, bytes);
    channel.wait({&request, 1});
  };
  pass(csr.offsets(), to != nullptr ? to->writable_offsets() : nullptr, (csr.rows() + 1) * index);
  pass(csr.columns(), to != nullptr ? to->writable_columns() : nullptr, csr.entries() * index);
  pass(csr.values(), to != nullptr ? to->writable_values() : nullptr,
       csr.entries() * value_size(csr.value_type()));
}

void require_fit(const BlockShape& shape, int32_t rank, const Blocks& blocks, int32_t i, int32_t j) {
  if (!shape.present()) {
    fail(MPIMGR_ERR_HANDLE, "block is a null handle on rank ", rank, ", which is to give block (", i, ", ", j,
         ")");
  }
  require(shape.rows == blocks.rows().size(i) && shape.cols == blocks.cols().size(j), "block is ", shape.rows,
          " x ", shape.cols, " on rank ", rank, ", but block (", i, ", ", j, ") is ", blocks.rows().size(i),
          " x ", blocks.cols().size(j));
  if (shape.format == blocks.format()) return;
  const auto described = [](const CsrFormat& format) {
    return text(type_name(format.value_type), " with ", type_name(format.index_type), " indices from ",
                format.base);
  };
  fail(MPIMGR_ERR_ARGUMENT, "block on rank ", rank,
       " has another index type, value type or index base than the root's blocks: ", described(shape.format),
       ", not ", described(blocks.format()));
}

}  // namespace

std::optional<std::pair<int32_t, int32_t>> block_of_rank(const Blocks& blocks, BlockChoice choice,
                                                         int32_t rank) {
  if (rank >= count_of(blocks, choice)) return std::nullopt;
  switch (choice.kind) {
    case BlockChoice::Kind::row: return std::pair(choice.index, rank);
    case BlockChoice::Kind::column: return std::pair(rank, choice.index);
    default: return std::pair(rank / blocks.cols().parts(), rank % blocks.cols().parts());
  }
}

std::shared_ptr<Csr> scatter_blocks(Comm& comm, const Blocks* blocks, BlockChoice choice, int32_t root) {
  std::vector<Csr> chosen;
  Buffer<BlockShape> shapes;
  together(comm, [&] {
    if (comm.rank() != root) return;
    shapes = Buffer<BlockShape>(comm.size(), BlockShape());
    for (int32_t rank = 0, count = checked_count(*blocks, choice, comm.size()); rank < count; ++rank) {
      const auto [i, j] = *block_of_rank(*blocks, choice, rank);
      shapes[rank] = BlockShape::of(chosen.emplace_back(blocks->block(i, j)));
    }
  });
  const BlockShape shape = scatter(comm, shapes.data(), root);
  std::shared_ptr<Csr> mine;
  together(comm, [&] {
    if (shape.present()) mine = std::make_shared<Csr>(shape.allocate());
  });
  const Channel channel(comm);
  if (comm.rank() != root && mine) transfer(channel, root, nullptr, mine.get());
  for (int32_t rank = 0; rank < std::ssize(chosen); ++rank) {
    transfer(channel, rank, &chosen[rank], rank == root ? mine.get() : nullptr);
  }
  return mine;
}

void gather_blocks(Comm& comm, const Csr* block, Blocks* blocks, BlockChoice choice, int32_t root) {
  const Buffer<BlockShape> shapes =
      gather(comm, block != nullptr ? BlockShape::of(*block) : BlockShape(), root);
  std::vector<Csr> arriving;
  together(comm, [&] {
    if (comm.rank() != root) return;
    for (int32_t rank = 0, count = checked_count(*blocks, choice, comm.size()); rank < count; ++rank) {
      const auto [i, j] = *block_of_rank(*blocks, choice, rank);
      require_fit(shapes[rank], rank, *blocks, i, j);
      arriving.push_back(shapes[rank].allocate());
      blocks->reserve(i, j);
    }
  });
  const bool gives = comm.rank() < bcast(comm, std::ssize(arriving), root);
  together(comm, [&] {
    if (gives) validate_on_rank(*block, comm.rank());
  });
  const Channel channel(comm);
  if (comm.rank() != root && gives) transfer(channel, root, block, nullptr);
  for (int32_t rank = 0; rank < std::ssize(arriving); ++rank) {
    transfer(channel, rank, rank == root ? block : nullptr, &arriving[rank]);
  }
  // Only now, since the root's own block may borrow from one that is replaced.
  for (int32_t rank = 0; rank < std::ssize(arriving); ++rank) {
    const auto [i, j] = *block_of_rank(*blocks, choice, rank);
    blocks->replace(i, j, std::move(arriving[rank]));
  }
}

}  // namespace mpimgr::core
