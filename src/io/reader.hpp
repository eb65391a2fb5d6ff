// A file of a matrix or a vector, which a team of processes reads. A format either hands over entries in any
// order, which the team carries to the owners of their rows, or lets each process read its own rows.
#pragma once

#include "io/file_info.hpp"
#include "io/files/source.hpp"
#include "io/team.hpp"

namespace mpimgr::core::io {

// Its calls are collective over the team, and fail on all alike, unless they are const.
class Reader {
 public:
  // Local. A format's start() follows, and sets info_.
  Reader(Team& team, std::string path, mpimgr_type value_type, const ReadOptions& options)
      : team_(team), path_(std::move(path)), value_type_(value_type), options_(options) {}
  virtual ~Reader() = default;

  // Reads the header, and refuses what cannot fit.
  virtual void start() = 0;
  const FileInfo& info() const { return info_; }
  // The start of a message about the sizes: the path, and in a text the line.
  std::string size_place() const;

  // Whether read_rows() needs contiguous owners.
  virtual bool reads_in_place() const { return false; }
  // Contiguous owners that share the file out about evenly.
  virtual Partition even_owners();

  // This process's rows, which may be unsorted if they were read in place. An index type of 0 is the
  // narrowest.
  virtual Csr read_rows(const Partition& owners, mpimgr_type index_type, int32_t base);
  // This process's values of a file of one column or one row, which is as long as the contiguous `owners`.
  virtual Bytes read_vector(const Partition& owners);

 protected:
  // Hands each batch to `take`. After each round of batches it calls `flush`, which is collective.
  virtual void read_entries(FunctionRef<void(Batch&)> take, FunctionRef<void()> flush) = 0;
  // Local, after read_entries(). Readies the entries of these owners for sorting.
  virtual void resolve_mirrors(EntryStore& /*store*/, const Partition& /*owners*/) const {}

  // That the value type and the memory can hold the file, if an entry takes so many indices and values.
  void require_fit(int indices, int values) const;
  // For a file that every process reads: before its entries are read, and after.
  void require_one_file();
  void require_unchanged();

  Team& team_;
  const std::string path_;
  const mpimgr_type value_type_;
  const ReadOptions options_;
  FileInfo info_;

 private:
  Csr collect(const Partition& owners, bool transposed, mpimgr_type index_type, int32_t base);

  std::optional<PlainFile> opened_;
};

}  // namespace mpimgr::core::io
