#include "matrix/load.hpp"

#include "base/scalar.hpp"
#include "comm/typed.hpp"
#include "halo/directory.hpp"
#include "halo/rank_links.hpp"
#include "io/formats.hpp"
#include "matrix/write.hpp"
#include "parallel_io/rank_team.hpp"

namespace mpimgr::core {
namespace {

// Carries a file's entries from any rank to the owners of their rows, a few batches at a time.
class RoutingCollector final : public io::Collector {
 public:
  RoutingCollector(Comm& comm, Partition owners, int64_t cols, mpimgr_type value_type, int64_t expected)
      : comm_(comm),
        owners_(std::move(owners)),
        store_(io::EntryStore::index_type_for(owners_.size(), cols), value_type) {
    store_.reserve(expected);
  }

  void add(const io::Batch& batch) override {
    if (owns_all(batch)) return store_.append(batch, owners_.start(comm_.rank()));
    int32_t* ranks = ranks_.extend(batch.count);
    int64_t* rows = rows_.extend(batch.count);
    for (int64_t k = 0; k < batch.count; ++k) {
      ranks[k] = owners_.owner(batch.rows[k]);
      rows[k] = owners_.position(batch.rows[k]) - owners_.start(ranks[k]);
    }
    std::copy_n(batch.cols.data(), batch.count, cols_.extend(batch.count));
    const int64_t bytes = batch.count * value_size(store_.format().value_type);
    std::copy_n(batch.values.data(), bytes, values_.extend(bytes));
  }

  void flush() override {
    const RankLinks links = RankLinks::to_destinations(comm_, ranks_, order_);
    io::EntryStore::Room room{};
    together(comm_, [&] {
      room = store_.extend(links.received());
      packed_.resize(order_.size() * int64_t{sizeof(std::complex<double>)});
    });
    const auto send = [&]<class T>(T, const auto* items, void* arriving) {
      std::ranges::transform(order_, reinterpret_cast<T*>(packed_.data()),
                             [=](int64_t k) { return T(items[k]); });
      links.forward(packed_.data(), arriving, sizeof(T));
    };
    with_index_type(store_.format().index_type, [&](auto index) {
      send(index, rows_.data(), room.rows);
      send(index, cols_.data(), room.cols);
    });
    with_value_type(store_.format().value_type, [&]<class V>(V value) {
      send(value, reinterpret_cast<const V*>(values_.data()), room.values);
    });
    ranks_.clear();
    rows_.clear();
    cols_.clear();
    values_.clear();
  }

  io::EntryStore& store() override { return store_; }

 private:
  bool owns_all(const io::Batch& batch) const {
    if (!owners_.contiguous()) return false;
    const int64_t first = owners_.start(comm_.rank()), last = owners_.start(comm_.rank() + 1) - 1;
    int64_t signs = 0;
    for (int64_t k = 0; k < batch.count; ++k) signs |= (batch.rows[k] - first) | (last - batch.rows[k]);
    return signs >= 0;
  }

  Comm& comm_;
  Partition owners_;
  io::EntryStore store_;
  // The entries that wait for a flush, with rows that are local to their owners.
  Buffer<int32_t> ranks_;
  Buffer<int64_t> rows_, cols_, order_;
  Bytes values_, packed_;
};

class RoutingTeam final : public RankTeam {
 public:
  using RankTeam::RankTeam;

  std::unique_ptr<io::Collector> make_collector(const Partition& owners, int64_t cols, mpimgr_type value_type,
                                                int64_t expected) const override {
    return std::make_unique<RoutingCollector>(comm(), owners, cols, value_type, expected);
  }
};

std::unique_ptr<io::Reader> open_agreed(RoutingTeam& ranks, const char* path, mpimgr_type value_type,
                                        const io::ReadOptions& reading) {
  const std::array agreed{agreed_type("value_type", value_type),
                          agreed_type("read_options->file_type", reading.file_type),
                          Agreed{"read_options->object", reading.object}};
  together(ranks.comm(), agreed, [&] { value_size(value_type); });
  return io::open_reader(ranks, path, value_type, reading);
}

// Where entries are first collected: with their final owners if the checked options fix those and they are
// not distributed, and otherwise uniformly.
Partition collecting_owners(const MatrixOptions& options, int64_t rows, int32_t parts) {
  return options.rows && !options.rows->distributed() ? *options.rows : Partition::uniform(rows, parts);
}

// The columns one after another, with zeros where there is no entry. There are no duplicates.
Bytes dense_columns(const Csr& csr) {
  const int64_t size = value_size(csr.value_type());
  Bytes columns(csr.rows() * csr.cols() * size, std::byte{0});
  for (int64_t row = 0; row < csr.rows(); ++row) {
    for (int64_t k = csr.offset(row); k < csr.offset(row + 1); ++k)
      std::copy_n(csr.values() + k * size, size, &columns[(csr.column(k) * csr.rows() + row) * size]);
  }
  return columns;
}

// Single precision stays so, except in a text: its fewest digits would read back as other doubles.
mpimgr_type type_for_conversion(const io::FileInfo& info, io::Format to) {
  const bool single = info.single && to != io::Format::market && to != io::Format::table;
  if (info.field == io::Field::complex) return single ? MPIMGR_COMPLEX64 : MPIMGR_COMPLEX128;
  return single ? MPIMGR_FLOAT32 : MPIMGR_FLOAT64;
}

// This rank's piece of each vector, one after another.
Bytes read_pieces(RoutingTeam& ranks, const char* path, mpimgr_type value_type, const Partition& pieces,
                  io::ReadOptions reading, int64_t vectors) {
  Bytes values;
  for (int64_t done = 0; done < vectors; ++done) {
    const std::unique_ptr<io::Reader> reader = open_agreed(ranks, path, value_type, reading);
    const io::FileInfo& info = reader->info();
    const int64_t length = pieces.size();
    const int64_t columns = info.format == io::Format::petsc && (info.vector || done > 0) ? 1 : vectors;
    ranks.together([&] {
      if ((info.rows == length && info.cols == columns) ||
          (columns == 1 && info.rows == 1 && info.cols == length))
        return;
      fail(MPIMGR_ERR_FORMAT, reader->size_place(), ": expected ",
           columns == 1 ? "a vector" : text(columns, " columns"), " of length ", length,
           ", but the file holds ", info.rows, " x ", info.cols);
    });
    if (vectors == 1) return reader->read_vector(pieces);
    if (columns > 1) {
      Csr rows = reader->read_rows(pieces, 0, 0);
      ranks.together([&] { values = dense_columns(sort_and_sum(std::move(rows))); });
      break;
    }
    const Bytes next = reader->read_vector(pieces);
    ranks.together([&] { std::ranges::copy(next, values.extend(next.size())); });
    reading.object = info.object + 1;
  }
  return values;
}

}  // namespace

Rows load_rows(Comm& comm, const char* path, mpimgr_type value_type, const MatrixOptions& options,
               const io::ReadOptions& reading) {
  RoutingTeam ranks(comm);
  const std::unique_ptr<io::Reader> reader = open_agreed(ranks, path, value_type, reading);
  check_options(comm, options, reader->info().rows, reader->info().cols);
  Rows rows;
  // Rows that must move afterwards anyway are read in even shares.
  const bool stay =
      options.strategy == MPIMGR_PARTITION_ROWS && (!options.rows || options.rows->contiguous());
  if (reader->reads_in_place() && !stay) {
    rows.owners = reader->even_owners();
  } else {
    together(comm, [&] { rows.owners = collecting_owners(options, reader->info().rows, comm.size()); });
  }
  rows.local = reader->read_rows(rows.owners, 0, 0);
  return rows;
}

void load_vector(Comm& comm, const char* path, mpimgr_type value_type, const Partition& owners,
                 io::ReadOptions reading, void* local, int64_t vectors) {
  reading.wants_vector = true;
  if (vectors == 1) reading.vector_length = owners.size();
  Partition pieces;
  together(comm, std::array{Agreed{"vectors", vectors}}, [&] {
    require(vectors >= 1 && vectors <= INT32_MAX, "vectors is ", vectors, ", but must be from 1 to ",
            INT32_MAX);
    checked_multiply(vectors * value_size(value_type), owners.size(), "the size of the vectors");
    require(local != nullptr || owners.size(comm.rank()) == 0, "local is NULL");
    pieces = owners.contiguous() ? owners : Partition::uniform(owners.size(), comm.size());
  });
  RoutingTeam ranks(comm);
  const Bytes values = read_pieces(ranks, path, value_type, pieces, reading, vectors);
  auto* const out = static_cast<std::byte*>(local);
  if (owners.contiguous()) {
    std::copy(values.begin(), values.end(), out);
    return;
  }
  for (int64_t k = 0; k < vectors; ++k) {
    move_vector(comm, pieces, owners, value_type, values.data() + k * (values.size() / vectors),
                out + k * owners.size(comm.rank()) * value_size(value_type));
  }
}

void convert_file(Comm& comm, const char* from, const char* to, const io::ReadOptions& reading) {
  struct {
    mpimgr_type value_type;
    int64_t length;  // Of a vector; -1 for a matrix.
    bool dense;      // Whether a matrix is written as its columns.
  } plan{};
  together(comm, [&] {
    require(from != nullptr && to != nullptr, from == nullptr ? "from_path" : "to_path", " is NULL");
    if (comm.rank() != 0) return;
    const io::FileInfo info = io::read_file_info(from, reading);
    const io::Format format = io::form_for_vectors(to).format;
    const bool is_line = info.rows == 1 || info.cols == 1;
    const bool to_array =
        format == io::Format::npy || (format == io::Format::table && (is_line || info.dense));
    require(is_line || info.dense || format != io::Format::npy, to, ": a .npy file is a dense array, but ",
            from, " holds a sparse matrix of ", info.rows, " x ", info.cols,
            "; write it as .npz, .petsc or .mtx");
    const bool is_vector = is_line && (info.vector || info.dense || to_array);
    if (!is_vector && !to_array) io::form_for_matrix(to);
    plan = {type_for_conversion(info, format), is_vector ? info.rows * info.cols : -1, to_array};
  });
  bcast(comm, &plan, 1, 0);
  RoutingTeam ranks(comm);
  const std::unique_ptr<io::Reader> reader = open_agreed(ranks, from, plan.value_type, reading);
  Rows rows;
  if (plan.length >= 0) {
    together(comm, [&] { rows.owners = Partition::uniform(plan.length, comm.size()); });
    return write_vector(comm, rows.owners, plan.value_type, reader->read_vector(rows.owners).data(), to);
  }
  rows.owners = reader->even_owners();
  rows.local = reader->read_rows(rows.owners, 0, 0);
  together(comm, [&] { rows.local = sort_and_sum(std::move(rows.local)); });
  if (!plan.dense) return write_rows(comm, std::move(rows), to);
  Bytes columns;
  together(comm, [&] { columns = dense_columns(std::exchange(rows.local, {})); });
  write_vector(comm, rows.owners, plan.value_type, columns.data(), to, reader->info().cols);
}

}  // namespace mpimgr::core
