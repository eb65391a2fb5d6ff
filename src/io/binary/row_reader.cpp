#include "io/binary/row_reader.hpp"

#include <cstring>
#include <numeric>

#include "base/threads.hpp"
#include "io/binary/npy.hpp"

namespace mpimgr::core::io {
namespace {

// Sets all but the columns of a sparse matrix, which have been read from base 0.
template <class I>
void complete_indices(Csr& csr, std::span<const int64_t> offsets, bool dense) {
  const I base = csr.base();
  for (int64_t row = 0; row <= csr.rows(); ++row) {
    csr.writable_offsets<I>()[row] = static_cast<I>(offsets[row] - offsets[0] + base);
  }
  I* columns = csr.writable_columns<I>();
  if (dense) {
    for (int64_t row = 0; row < csr.rows(); ++row, columns += csr.cols())
      std::iota(columns, columns + csr.cols(), base);
  } else if (base != 0) {
    for (int64_t k = 0; k < csr.entries(); ++k) columns[k] += base;
  }
}

}  // namespace

void describe_values(FileInfo& info, NumberType value) {
  if (value.kind == NumberType::Kind::complex) {
    info.field = Field::complex;
  } else if (value.kind != NumberType::Kind::real) {
    info.field = Field::integer;
  }
  info.boolean = value.kind == NumberType::Kind::boolean;
  info.single = info.field != Field::integer && value.part_size() == sizeof(float);
}

RowLayout npy_layout(const std::string& path, const ReadOptions& /*options*/) {
  PlainFile file(path);
  const NpyHeader header = read_npy_header(path, file, file.size());
  if (header.dtype.number() == nullptr || header.shape.empty() || header.shape.size() > 2) {
    refuse_file(path, "expected a vector or a matrix of numbers, but the file holds ", header.describe());
  }
  RowLayout layout;
  FileInfo& info = layout.info;
  info.format = Format::npy;
  info.file_size = file.size();
  info.dense = true;
  info.vector = header.shape.size() == 1;
  info.rows = header.shape[0];
  info.cols = info.vector ? 1 : header.shape[1];
  info.entries = header.count;
  layout.value = *header.dtype.number();
  layout.values_at = header.data_begin;
  layout.by_columns = header.fortran_order && info.rows > 1 && info.cols > 1;
  describe_values(info, layout.value);
  return layout;
}

void RowReader::start() {
  team_.together([&] {
    if (team_.rank() == 0) layout_ = find_layout_(path_, options_);
  });
  team_.broadcast(layout_);
  info_ = layout_.info;
  team_.together([&] { require_fit(1, 1); });
  require_one_file();
}

// The first entry of each of this process's rows, and of the row after them, counted over the whole file.
Buffer<int64_t> RowReader::read_offsets(const Partition& owners) {
  const int64_t first = owners.start(team_.rank()), rows = owners.size(team_.rank());
  const int64_t cap = INT64_MAX / 2 / team_.size();  // Keeps the sums of a damaged file from overflowing.
  Buffer<int64_t> offsets;
  team_.together([&] {
    offsets.resize(rows + 1);
    offsets[0] = 0;
    if (info_.dense) {
      std::fill_n(offsets.data() + 1, rows, info_.cols);
    } else {
      PlainFile file(path_, layout_.lengths_at + first * layout_.index.size);
      NumberReader(file, path_, "row_lengths", layout_.index, first)
          .read_indices(MPIMGR_INT64, offsets.data() + 1, rows, {0, info_.entries});
    }
    for (int64_t row = 0; row < rows; ++row)
      offsets[row + 1] = std::min(offsets[row] + offsets[row + 1], cap);
  });
  int64_t total = offsets[rows];
  const int64_t before = team_.sum_before(total);
  team_.sum({&total, 1});
  team_.together([&] {
    if (total == info_.entries) return;
    refuse_file(path_, "the header promises ", info_.entries, " entries, but the rows' lengths add up to ",
                total);
  });
  for (int64_t& offset : offsets) offset += before;
  return offsets;
}

// A row weighs one more than its entries. A part starts after the rows that start before its share of the
// weight, and each process counts those among its own.
Partition RowReader::even_owners() {
  Partition owners = Reader::even_owners();
  if (info_.dense) return owners;
  Buffer<int64_t> weights = read_offsets(owners), starts;
  const int32_t parts = team_.size();
  team_.together([&] {
    for (int64_t row = 0; row < weights.size(); ++row) weights[row] += owners.start(team_.rank()) + row;
    for (int32_t part = 0; part <= parts; ++part) {
      const auto share = static_cast<int64_t>(__int128{info_.rows + info_.entries} * part / parts);
      starts.push_back(std::lower_bound(weights.begin(), weights.end() - 1, share) - weights.begin());
    }
  });
  team_.sum(starts);
  team_.together([&] { owners = Partition::from_starts(std::move(starts)); });
  return owners;
}

// Calls read() on the threads for pieces of this process's `count` entries, and reports progress between
// rounds.
void RowReader::in_pieces(int64_t count, FunctionRef<void(int64_t, int64_t)> read) {
  constexpr int64_t piece = 1 << 19;
  const int threads = threads_for(count, piece);
  for (int64_t done = 0;;) {
    const int64_t now = std::min(count - done, threads * piece);
    team_.together([&] {
      parallel_for(divide_up(now, piece), threads,
                   [&](int64_t k) { read(done + k * piece, std::min(piece, now - k * piece)); });
    });
    done += now;
    int64_t all = done;
    team_.sum({&all, 1});
    const auto bytes =
        static_cast<int64_t>(__int128{info_.file_size} * all / std::max<int64_t>(info_.entries, 1));
    team_.together([&] { options_.progress.report(bytes, info_.file_size, all == info_.entries); });
    if (all == info_.entries) return require_unchanged();
  }
}

void RowReader::read_columns(int64_t entry, int64_t count, mpimgr_type index_type, void* out) const {
  PlainFile file(path_, layout_.columns_at + entry * layout_.index.size);
  NumberReader(file, path_, "columns", layout_.index, entry)
      .read_indices(index_type, out, count, {0, info_.cols - 1});
}

void RowReader::read_values(int64_t entry, int64_t count, void* out) const {
  PlainFile file(path_, layout_.values_at + entry * layout_.value.size);
  NumberReader(file, path_, "values", layout_.value, entry).read_values(value_type_, out, count);
}

void RowReader::read_dense_by_columns(int64_t first_row, Csr& csr) {
  const int64_t size = value_size(value_type_);
  in_pieces(csr.entries(), [&](int64_t first, int64_t count) {
    Bytes run;
    for (const int64_t end = first + count; first < end; first += run.size() / size) {
      const int64_t col = first / csr.rows(), row = first % csr.rows(),
                    length = std::min(csr.rows() - row, end - first);
      run.resize(length * size);
      read_values(col * info_.rows + first_row + row, length, run.data());
      for (int64_t k = 0; k < length; ++k) {
        std::memcpy(csr.writable_values() + ((row + k) * csr.cols() + col) * size, &run[k * size], size);
      }
    }
  });
}

Csr RowReader::read_rows(const Partition& owners, mpimgr_type index_type, int32_t base) {
  const Buffer<int64_t> offsets = read_offsets(owners);
  const int64_t rows = offsets.size() - 1, entries = offsets[rows] - offsets[0];
  if (index_type == 0) index_type = narrowest_index(info_.cols, entries);
  Csr csr;
  team_.together([&] { csr = Csr(rows, info_.cols, entries, {index_type, value_type_, base}); });
  if (layout_.by_columns) {
    read_dense_by_columns(owners.start(team_.rank()), csr);
  } else {
    in_pieces(entries, [&](int64_t first, int64_t count) {
      if (!info_.dense) {
        read_columns(offsets[0] + first, count, index_type,
                     csr.writable_columns() + first * index_size(index_type));
      }
      read_values(offsets[0] + first, count, csr.writable_values() + first * value_size(value_type_));
    });
  }
  with_index_type(index_type, [&]<class I>(I) { complete_indices<I>(csr, offsets, info_.dense); });
  return csr;
}

Bytes RowReader::read_vector(const Partition& owners) {
  if (!info_.dense) return Reader::read_vector(owners);
  const int64_t size = value_size(value_type_), start = owners.start(team_.rank());
  Bytes values;
  team_.together([&] { values.resize(owners.size(team_.rank()) * size); });
  in_pieces(values.size() / size,
            [&](int64_t first, int64_t count) { read_values(start + first, count, &values[first * size]); });
  return values;
}

void RowReader::read_entries(FunctionRef<void(Batch&)> take, FunctionRef<void()> flush) {
  read_offsets(Reader::even_owners());  // For its check of the row's length.
  Batch batch;
  const int64_t round = team_.size() * Batch::usual_count;
  for (int64_t done = 0; done < info_.entries; done += round) {
    team_.together([&] {
      const int64_t first = std::min(done + team_.rank() * Batch::usual_count, info_.entries);
      batch.count = std::min(Batch::usual_count, info_.entries - first);
      batch.make_room(batch.count, value_size(value_type_));
      std::fill(batch.rows.begin(), batch.rows.end(), 0);
      read_columns(first, batch.count, MPIMGR_INT64, batch.cols.data());
      read_values(first, batch.count, batch.values.data());
      take(batch);
    });
    flush();
  }
  team_.together([&] { options_.progress.report(info_.file_size, info_.file_size, true); });
}

}  // namespace mpimgr::core::io
