// An array that is spread over the ranks, as one .npy file; c/array.h has the contracts.
#pragma once

#include <mpimgr/c/array.h>

#include <mpimgr/cpp/comm.hpp>
#include <string>
#include <vector>

namespace mpimgr {

// Collective set-up. Writes each rank's elements after those of the rank before, whole or not at all.
// A struct's fields have their own names for NumPy, unless `field_names` gives others, as in "position,mass".
template <FlatRange Range>
void write_array(const Comm& comm, const std::string& path, const Range& local,
                 const std::string& field_names = "") {
  check(mpimgr_array_write(comm.handle(), path.c_str(), std::data(local), std::ssize(local),
                           detail::type_for<detail::Element<Range>>(comm.handle(), "write_array"),
                           field_names.c_str()));
}

// Collective set-up. Fills each rank's range, in rank order. A FormatError unless their lengths add up to the
// file's, and the file holds the type's scalars.
template <FlatRange Range>
  requires Fillable<Range>
void read_array(const Comm& comm, const std::string& path, Range&& local) {
  check(mpimgr_array_read(comm.handle(), path.c_str(), std::data(local), std::ssize(local),
                          detail::type_for<detail::Element<Range>>(comm.handle(), "read_array")));
}

// Collective set-up. This rank's even part of the file, whatever number of ranks wrote it.
template <Flat T>
std::vector<T> read_array(const Comm& comm, const std::string& path) {
  const mpimgr_type type = detail::type_for<T>(comm.handle(), "read_array");
  int64_t count = 0;
  detail::check_as("read_array", mpimgr_array_count(comm.handle(), path.c_str(), type, &count));
  return detail::filled<T>([&](auto& local) {
    comm.together("read_array", [&] { local.resize(count); });
    read_array(comm, path, local);
  });
}

}  // namespace mpimgr
