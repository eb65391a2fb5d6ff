#include "io/binary/npz.hpp"

#include "io/binary/literal.hpp"

namespace mpimgr::core::io {

NpzArray::NpzArray(const std::string& path, std::string name, int64_t index, int64_t size)
    : path_(path), name_(std::move(name)), source_(open_zip_member(path, index)) {
  constexpr int64_t deflate_ratio = 1032;  // The most that the method can reach.
  if (size / deflate_ratio > source_->size()) {
    refuse_file(path_, name_, " claims ", size, " bytes, which a file of ", source_->size(), " cannot hold");
  }
  header_ = read_npy_header(text(path_, ": ", name_), *source_, size);
  if (const NumberType* type = header_.dtype.number()) numbers_.emplace(*source_, path_, name_, *type);
}

void NpzArray::expect(bool holds, const std::string& what) const {
  if (!holds) refuse_file(path_, "expected ", name_, " to be ", what, ", but it is ", header_.describe());
}

void NpzArray::expect_indices(const std::vector<int64_t>& shape, IndexRange range) {
  // NumPy gives an empty list the type float64.
  expect(header_.shape == shape && numbers_ && (header_.dtype.number()->is_whole() || header_.count == 0),
         "an array of integers with the shape " + tuple_literal(shape));
  range_ = range;
  used_ = header_.count;
}

void NpzArray::fetch_indices() {
  constexpr int64_t block = 1 << 13;
  indices_.resize(std::min(used_ - fetched_, block));
  numbers_->read_indices(MPIMGR_INT64, indices_.data(), indices_.size(), range_);
  fetched_ += indices_.size();
  next_ = 0;
}

std::string NpzArray::read_string() {
  constexpr int64_t longest = 256;
  const Dtype& dtype = header_.dtype;
  expect(header_.count == 1 && dtype.size <= longest && dtype.runs.size() == 1 &&
             !dtype.runs[0].type.is_number(),
         "a short string");
  std::string letters(dtype.size, '\0');
  source_->read(letters);
  std::erase(letters, '\0');  // The padding, and the upper bytes of wide characters.
  return letters;
}

int64_t Npz::find(const std::string& name) const {
  int64_t index = std::ssize(members_) - 1;  // Of two with one name, NumPy takes the last.
  while (index >= 0 && members_[index].name != name + ".npy") --index;
  return index;
}

std::unique_ptr<NpzArray> Npz::open(const std::string& name) const {
  const int64_t index = find(name);
  if (index < 0) refuse_file(path_, "expected the array '", name, "', but the file holds ", describe());
  return std::make_unique<NpzArray>(path_, name, index, members_[index].size);
}

std::string Npz::describe() const {
  constexpr int64_t most = 8;
  std::string list;
  for (int64_t index = 0; index < std::min(std::ssize(members_), most); ++index) {
    const ZipMember& member = members_[index];
    list += text(index == 0 ? "" : ", ", quote(member.name));
    if (!member.name.ends_with(".npy")) continue;
    list += text(" (", NpzArray(path_, quote(member.name), index, member.size).header().describe(), ")");
  }
  return members_.empty() ? "nothing" : std::ssize(members_) > most ? list + " and more" : list;
}

void Npz::verify() const {
  for (int64_t index = 0; index < std::ssize(members_); ++index) open_zip_member(path_, index)->verify();
}

}  // namespace mpimgr::core::io
