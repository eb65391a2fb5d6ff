#include "io/binary/npz_reader.hpp"

#include "io/binary/row_reader.hpp"

namespace mpimgr::core::io {
namespace {

// Damage can look like any other fault, so a refusal first looks for it.
void blaming_damage(const Npz& npz, FunctionRef<void()> read) {
  try {
    read();
  } catch (const Error& error) {
    if (error.status() == MPIMGR_ERR_FORMAT) npz.verify();
    throw;
  }
}

}  // namespace

SparseNpz::SparseNpz(const std::string& path) : npz_(path) {
  if (!npz_.has("format")) {
    refuse_file(path, "expected a sparse matrix from scipy.sparse.save_npz, but the file holds ",
                npz_.describe(), "; the forms that are read are ", readable_forms);
  }
  blaming_damage(npz_, [&] { read_headers(); });
}

void SparseNpz::read_headers() {
  const auto format = npz_.open("format"), shape = npz_.open("shape");
  format_ = format->read_string();
  format->verify();
  info_.vector = shape->header().count == 1;
  shape->expect_indices({info_.vector ? 1 : 2}, {0, INT64_MAX - 1});
  info_.rows = shape->next_index();
  info_.cols = info_.vector ? 1 : shape->next_index();
  shape->verify();

  data_ = npz_.open("data");
  data_->expect(data_->header().dtype.number() != nullptr, "an array of numbers");
  describe_values(info_, *data_->header().dtype.number());
  info_.format = Format::npz;
  info_.file_size = PlainFile(npz_.path()).size();
  // SciPy stores an array of one axis as one row.
  positions_ = info_.vector ? open_positions(npz_, format_, 1, info_.rows, *data_)
                            : open_positions(npz_, format_, info_.rows, info_.cols, *data_);
  info_.entries = data_->header().count - positions_->spare();
}

void SparseNpz::read_batch(Batch& batch, mpimgr_type value_type) {
  blaming_damage(npz_, [&] { fill(batch, value_type); });
}

void SparseNpz::fill(Batch& batch, mpimgr_type value_type) {
  const int64_t count = std::min(Batch::usual_count, info_.entries - passed_);
  batch.make_room(count, value_size(value_type));
  data_->read_values(value_type, batch.values.data(), count);
  batch.count = 0;
  // Diagonals are padded with zeros, which SciPy leaves out too when it converts them.
  const bool keeps_zeros = format_ != "dia";
  with_value_type(value_type, [&]<class V>(V) {
    auto* values = reinterpret_cast<V*>(batch.values.data());
    for (int64_t k = 0; k < count; ++k) {
      const auto [row, col] = positions_->next();
      if (row < 0 || (!keeps_zeros && values[k] == V{})) continue;
      batch.rows[batch.count] = row;
      batch.cols[batch.count] = col;
      values[batch.count++] = values[k];
    }
  });
  if (info_.vector) std::swap(batch.rows, batch.cols);
  passed_ += count;
  if (passed_ < info_.entries) return;
  data_->verify();
  positions_->finish();
}

void NpzReader::start() {
  team_.together([&] {
    if (team_.rank() == 0) info_ = file_.emplace(path_).info();
  });
  team_.broadcast(info_);
  team_.together([&] { require_fit(3, 2); });
}

void NpzReader::read_entries(FunctionRef<void(Batch&)> take, FunctionRef<void()> flush) {
  Batch batch;
  int64_t passed = 0;
  do {
    team_.together([&] {
      if (!file_) return;
      file_->read_batch(batch, value_type_);
      take(batch);
    });
    passed = std::min(passed + Batch::usual_count, info_.entries);
    const auto bytes =
        static_cast<int64_t>(__int128{info_.file_size} * passed / std::max<int64_t>(info_.entries, 1));
    team_.together([&] { options_.progress.report(bytes, info_.file_size, passed == info_.entries); });
    flush();
  } while (passed < info_.entries);
}

}  // namespace mpimgr::core::io
