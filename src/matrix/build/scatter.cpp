// Where each rank's rows are one run of the root's, they are sent straight from the root's arrays, in pieces,
// and converted as they come. So the root copies nothing, and no rank ever holds its rows as plain CSR.
#include "matrix/build/scatter.hpp"

#include "base/scalar.hpp"
#include "base/tuning.hpp"
#include "comm/typed.hpp"
#include "matrix/converter.hpp"

namespace mpimgr::core {
namespace {

struct Shape {
  int64_t rows, cols;
  CsrFormat format;
};

// One rank's rows and the pieces that they travel in; sender and receiver cut them alike.
class Pieces {
 public:
  Pieces(const Layout& layout, int32_t rank, CsrFormat format, const std::byte* offsets)
      : format_(format), cols_(layout.cols.size()), offsets_(offsets) {
    const Csr all = Csr::borrow(layout.rows.size(rank), cols_, 0, offsets, nullptr, nullptr, format);
    for (int64_t row = 0; row < all.rows(); ends_.push_back(row))
      row = end_of_run(all, row, 4 * tuning().band_entries, all.rows(), layout.rows.start(rank));
  }

  int64_t count() const { return std::ssize(ends_) - 1; }
  // Counted from the start of the root's arrays.
  int64_t first_entry(int64_t piece) const {
    return with_index_type(format_.index_type, [&]<class I>(I) -> int64_t {
      return reinterpret_cast<const I*>(offsets_)[ends_[piece]] - format_.base;
    });
  }
  int64_t entries(int64_t piece) const { return first_entry(piece + 1) - first_entry(piece); }
  int64_t entries() const { return first_entry(count()) - first_entry(0); }
  // As Converter::add takes them.
  Csr rows(int64_t piece, const void* columns, const void* values) const {
    return Csr::borrow(ends_[piece + 1] - ends_[piece], cols_, entries(piece),
                       offsets_ + ends_[piece] * index_size(format_.index_type), columns, values, format_);
  }

 private:
  CsrFormat format_;
  int64_t cols_;
  const std::byte* offsets_;
  std::vector<int64_t> ends_{0};
};

class Stream {
 public:
  Stream(Comm& comm, const Layout& layout, CsrFormat format, const Csr* csr, int32_t root)
      : comm_(comm),
        channel_(comm),
        layout_(layout),
        format_(format),
        csr_(csr),
        root_(root),
        index_size_(index_size(format.index_type)),
        value_size_(value_size(format.value_type)) {}

  RankEntries run(bool reproducible) {
    deal_offsets();
    together(comm_, [&] {
      plan();
      converter_.emplace(layout_, comm_.rank(), format_.value_type, reproducible, mine_->entries());
    });
    is_root() ? send() : receive();
    RankEntries mine;
    together(comm_, [&] {
      if (failure_) std::rethrow_exception(failure_);
      rooms_ = {};
      mine = std::move(*converter_).finish();
    });
    return mine;
  }

 private:
  struct Room {
    Bytes columns, values;
    std::array<MPI_Request, 2> requests;
  };
  struct Message {
    int32_t rank;
    int64_t piece, first, entries;
  };

  bool is_root() const { return comm_.rank() == root_; }
  const std::byte* root_offsets(int32_t rank) const {
    return csr_->offsets() + layout_.rows.start(rank) * index_size_;
  }
  int64_t offset_bytes(int32_t rank) const { return (layout_.rows.size(rank) + 1) * index_size_; }

  void deal_offsets() {
    together(comm_, [&] {
      requests_.reserve(is_root() ? comm_.size() : 1);
      if (!is_root()) offsets_.resize(offset_bytes(comm_.rank()));
    });
    if (!is_root()) requests_.push_back(channel_.receive(root_, offsets_.data(), offsets_.size()));
    for (int32_t rank = 0; is_root() && rank < comm_.size(); ++rank) {
      if (rank != root_) requests_.push_back(channel_.send(rank, root_offsets(rank), offset_bytes(rank)));
    }
    channel_.wait(requests_);
    requests_.clear();
  }

  void plan() {
    mine_.emplace(layout_, comm_.rank(), format_, is_root() ? root_offsets(root_) : offsets_.data());
    if (!is_root()) {
      for (int64_t piece = 0; piece < mine_->count(); ++piece) {
        rooms_[piece % 2].columns.reserve(mine_->entries(piece) * index_size_);
        rooms_[piece % 2].values.reserve(mine_->entries(piece) * value_size_);
      }
      return;
    }
    for (int32_t rank = 0; rank < comm_.size(); ++rank) {
      if (rank == root_) continue;
      const Pieces pieces(layout_, rank, format_, root_offsets(rank));
      for (int64_t piece = 0; piece < pieces.count(); ++piece) {
        messages_.push_back({rank, piece, pieces.first_entry(piece), pieces.entries(piece)});
      }
    }
    std::ranges::stable_sort(messages_, {}, &Message::piece);
    requests_.reserve(2 * messages_.size());
  }

  // After a failure the messages go on, so that no rank is left waiting.
  void convert(int64_t piece, const void* columns, const void* values) noexcept {
    try {
      if (!failure_) converter_->add(mine_->rows(piece, columns, values));
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  void send() {
    const auto columns = [&](int64_t entry) { return csr_->columns() + entry * index_size_; };
    const auto values = [&](int64_t entry) { return csr_->values() + entry * value_size_; };
    for (const Message& message : messages_) {
      requests_.push_back(channel_.send(message.rank, columns(message.first), message.entries * index_size_));
      requests_.push_back(channel_.send(message.rank, values(message.first), message.entries * value_size_));
    }
    for (int64_t piece = 0; piece < mine_->count(); ++piece) {
      Channel::test(requests_);
      convert(piece, columns(mine_->first_entry(piece)), values(mine_->first_entry(piece)));
    }
    channel_.wait(requests_);
  }

  void receive() {
    const auto ask = [&](int64_t piece) {
      if (piece >= mine_->count()) return;
      Room& room = rooms_[piece % 2];
      room.requests = {channel_.receive(root_, room.columns.data(), mine_->entries(piece) * index_size_),
                       channel_.receive(root_, room.values.data(), mine_->entries(piece) * value_size_)};
    };
    ask(0);
    for (int64_t piece = 0; piece < mine_->count(); ++piece) {
      Room& room = rooms_[piece % 2];
      channel_.wait(room.requests);
      ask(piece + 1);
      convert(piece, room.columns.data(), room.values.data());
    }
  }

  Comm& comm_;
  Channel channel_;
  const Layout& layout_;
  CsrFormat format_;
  const Csr* csr_;
  int32_t root_;
  int64_t index_size_, value_size_;

  Bytes offsets_;
  std::optional<Pieces> mine_;
  std::array<Room, 2> rooms_;
  std::vector<Message> messages_;
  std::vector<MPI_Request> requests_;
  std::optional<Converter> converter_;
  std::exception_ptr failure_;
};

}  // namespace

std::shared_ptr<StoredMatrix> scatter_matrix(Comm& comm, const Csr* csr, int32_t root,
                                             const MatrixOptions& options) {
  const bool is_root = comm.rank() == root;
  const Shape shape = bcast(comm, is_root ? Shape{csr->rows(), csr->cols(), csr->format()} : Shape{}, root);
  check_options(comm, options, shape.rows, shape.cols);
  std::optional<Layout> layout;
  together(comm, [&] {
    layout = fixed_layout(options, shape.rows, shape.cols, comm.size());
    if (is_root) validate_offsets(*csr);
  });
  if (!layout || !layout->rows.contiguous() || layout->grid_cols > 1) {
    return StoredMatrix::from_placed(comm, place(comm, rows_on_root(comm, csr, root), options),
                                     options.reproducible);
  }

  RankEntries mine;
  try {
    mine = Stream(comm, *layout, shape.format, csr, root).run(options.reproducible);
  } catch (const Error& error) {
    if (error.status() != MPIMGR_ERR_ARGUMENT) throw;
    // A bad column: the root alone can say where the first one is.
    together(comm, [&] {
      if (is_root) validate(*csr);
    });
    throw;
  }
  return StoredMatrix::from_rank_entries(comm, *layout, std::move(mine), options.reproducible);
}

}  // namespace mpimgr::core
