#include "io/binary/npz_positions.hpp"

namespace mpimgr::core::io {
namespace {

// csr, or csc with its sides swapped. `indptr` says where each line's indices start.
class CompressedPositions final : public NpzPositions {
 public:
  CompressedPositions(const Npz& npz, int64_t lines, int64_t line_length, int64_t count, bool by_columns)
      : path_(npz.path()),
        starts_(npz.open("indptr")),
        indices_(npz.open("indices")),
        lines_(lines),
        count_(count),
        by_columns_(by_columns) {
    starts_->expect_indices({lines + 1}, {0, count});
    indices_->expect_indices({count}, {0, line_length - 1});
    if (const int64_t first = starts_->next_index(); first != 0)
      refuse_file(path_, "indptr[0] is ", first, "; expected 0");
    const auto ends = npz.open("indptr");
    ends->expect_indices({lines + 1}, {0, count});
    for (int64_t line = 0; line <= lines; ++line) used_ = std::max(used_, ends->next_index());
    indices_->use_only(used_);
  }

  int64_t spare() const override { return count_ - used_; }

  Position next() override {
    while (passed_ == line_end_) next_line();
    ++passed_;
    const int64_t index = indices_->next_index();
    return by_columns_ ? Position{index, line_} : Position{line_, index};
  }

  void finish() override {
    while (line_ + 1 < lines_) next_line();
    starts_->verify();
    indices_->verify();
  }

 private:
  void next_line() {
    ++line_;
    const int64_t start = std::exchange(line_end_, starts_->next_index());
    if (line_end_ < start)
      refuse_file(path_, "indptr[", line_ + 1, "] is ", line_end_, ", which is less than the ", start,
                  " before it");
  }

  const std::string& path_;
  std::unique_ptr<NpzArray> starts_, indices_;
  int64_t lines_, count_, used_ = 0, line_ = -1, line_end_ = 0, passed_ = 0;
  bool by_columns_;
};

// bsr is a csr of blocks, whose data has the shape (blocks, height, width). In Fortran's order it lists one
// cell of every block before the next cell, so the blocks are then walked once a cell.
class BlockPositions final : public NpzPositions {
 public:
  BlockPositions(const Npz& npz, int64_t rows, int64_t cols, const NpyHeader& data)
      : npz_(npz),
        blocks_(data.shape[0]),
        height_(data.shape[1]),
        width_(data.shape[2]),
        block_rows_(rows / height_),
        block_cols_(cols / width_),
        by_cells_(data.fortran_order) {
    start_walk();
  }

  int64_t spare() const override { return by_cells_ ? 0 : walk_->spare() * height_ * width_; }

  Position next() override {
    const int64_t element = passed_++;
    const int64_t cell = by_cells_ ? element / blocks_ : element % (height_ * width_);
    if (by_cells_ && cell > 0 && element % blocks_ == 0) start_walk();
    if (by_cells_ && element % blocks_ >= blocks_ - walk_->spare()) return {-1, 0};
    if (by_cells_ || cell == 0) block_ = walk_->next();
    const Position within =
        by_cells_ ? Position{cell % height_, cell / height_} : Position{cell / width_, cell % width_};
    return {block_.row * height_ + within.row, block_.col * width_ + within.col};
  }

  void finish() override { walk_->finish(); }

 private:
  void start_walk() { walk_.emplace(npz_, block_rows_, block_cols_, blocks_, false); }

  const Npz& npz_;
  int64_t blocks_, height_, width_, block_rows_, block_cols_, passed_ = 0;
  bool by_cells_;
  std::optional<CompressedPositions> walk_;
  Position block_{};
};

// coo with `row` and `col`.
class SeparatePositions final : public NpzPositions {
 public:
  SeparatePositions(const Npz& npz, int64_t rows, int64_t cols, int64_t count)
      : rows_(npz.open("row")), cols_(npz.open("col")) {
    rows_->expect_indices({count}, {0, rows - 1});
    cols_->expect_indices({count}, {0, cols - 1});
  }

  Position next() override { return {rows_->next_index(), cols_->next_index()}; }
  void finish() override {
    rows_->verify();
    cols_->verify();
  }

 private:
  std::unique_ptr<NpzArray> rows_, cols_;
};

// coo with `coords`, of the shape (2, count), or (1, count) for the columns of one row. In C's order all the
// rows precede all the columns, so a second stream starts at those.
class CoordsPositions final : public NpzPositions {
 public:
  CoordsPositions(const Npz& npz, int64_t rows, int64_t cols, int64_t count)
      : path_(npz.path()), first_(npz.open("coords")), rows_(rows), cols_(cols), count_(count) {
    has_rows_ = rows != 1 || first_->header().shape != std::vector<int64_t>{1, count};
    if (has_rows_ && !first_->header().fortran_order) second_ = npz.open("coords");
    for (NpzArray* array : {first_.get(), second_.get()}) {
      if (array != nullptr) array->expect_indices({has_rows_ ? 2 : 1, count}, {0, std::max(rows, cols) - 1});
    }
  }

  Position next() override {
    for (int64_t k = 0; second_ && passed_ == 0 && k < count_; ++k) second_->next_index();
    const Position at{has_rows_ ? first_->next_index() : 0, (second_ ? second_ : first_)->next_index()};
    if (at.row >= rows_ || at.col >= cols_) {
      refuse_file(path_, "coords[:, ", passed_, "] is (", at.row, ", ", at.col,
                  "), which is out of range: the matrix is ", rows_, " x ", cols_);
    }
    ++passed_;
    return at;
  }
  void finish() override { (second_ ? second_ : first_)->verify(); }

 private:
  const std::string& path_;
  std::unique_ptr<NpzArray> first_, second_;
  int64_t rows_, cols_, count_, passed_ = 0;
  bool has_rows_ = true;
};

// dia: data[d, j] lies in column j, offsets[d] above the main diagonal.
class DiagonalPositions final : public NpzPositions {
 public:
  DiagonalPositions(const Npz& npz, int64_t rows, int64_t cols, const NpyHeader& data)
      : array_(npz.open("offsets")),
        rows_(rows),
        cols_(cols),
        diagonals_(data.shape[0]),
        length_(data.shape[1]),
        by_columns_(data.fortran_order) {
    array_->expect_indices({diagonals_}, {INT64_MIN, INT64_MAX});
  }

  Position next() override {
    const int64_t element = passed_++;
    const int64_t diagonal = by_columns_ ? element % diagonals_ : element / length_;
    const int64_t col = by_columns_ ? element / diagonals_ : element % length_;
    if (diagonal == offsets_.size()) offsets_.push_back(array_->next_index());
    const int64_t offset = offsets_[diagonal];
    const bool inside = col < cols_ && offset <= col && offset > col - rows_;
    return {inside ? col - offset : -1, col};
  }
  void finish() override { array_->verify(); }

 private:
  std::unique_ptr<NpzArray> array_;
  Buffer<int64_t> offsets_;
  int64_t rows_, cols_, diagonals_, length_, passed_ = 0;
  bool by_columns_;
};

}  // namespace

std::unique_ptr<NpzPositions> open_positions(const Npz& npz, const std::string& format, int64_t rows,
                                             int64_t cols, const NpzArray& data) {
  const NpyHeader& header = data.header();
  const std::vector<int64_t>& shape = header.shape;
  if (format == "bsr") {
    data.expect(
        shape.size() == 3 && shape[1] > 0 && shape[2] > 0 && rows % shape[1] == 0 && cols % shape[2] == 0,
        text("blocks that tile a matrix of ", rows, " x ", cols));
    return std::make_unique<BlockPositions>(npz, rows, cols, header);
  }
  if (format == "dia") {
    data.expect(shape.size() == 2, "an array of two axes");
    return std::make_unique<DiagonalPositions>(npz, rows, cols, header);
  }
  if (format != "csr" && format != "csc" && format != "coo") {
    refuse_file(npz.path(), "the sparse format is ", quote(format), "; expected csr, csc, bsr, coo or dia");
  }
  data.expect(shape.size() == 1, "an array of one axis");
  if (format == "csr") return std::make_unique<CompressedPositions>(npz, rows, cols, header.count, false);
  if (format == "csc") return std::make_unique<CompressedPositions>(npz, cols, rows, header.count, true);
  if (npz.has("coords")) return std::make_unique<CoordsPositions>(npz, rows, cols, header.count);
  return std::make_unique<SeparatePositions>(npz, rows, cols, header.count);
}

}  // namespace mpimgr::core::io
