// HDF5's ids, errors and types, in the core's terms.
#pragma once

#include <hdf5.h>

#include <array>
#include <atomic>
#include <cstdio>

#include "comm/together.hpp"
#include "io/binary/numbers.hpp"

namespace mpimgr::core {

// Owns an id of any kind. Closing a file that all ranks have opened is collective.
class Hdf5Id {
 public:
  Hdf5Id() = default;
  explicit Hdf5Id(hid_t id) : id_(id) {}
  Hdf5Id(Hdf5Id&& other) noexcept : id_(other.release()) {}
  Hdf5Id& operator=(Hdf5Id&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Hdf5Id() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_ = H5I_INVALID_HID;
};

// While one exists, HDF5 prints nothing. Parallel HDF5 is not safe for threads, so a process has one at a
// time.
class Hdf5Use {
 public:
  explicit Hdf5Use(std::string path) : path_(std::move(path)) {
    if (in_use.test_and_set())
      fail(MPIMGR_ERR_STATE, path_, ": another thread is saving or loading, and HDF5 serves one at a time");
    H5Eget_auto2(H5E_DEFAULT, &hosts_printer_, &hosts_context_);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  }
  Hdf5Use(const Hdf5Use&) = delete;
  ~Hdf5Use() {
    H5Eset_auto2(H5E_DEFAULT, hosts_printer_, hosts_context_);
    in_use.clear();
  }

  // Passes on the result of a call, unless it failed. The message has HDF5's innermost cause.
  template <class Result>
  Result check(Result result, mpimgr_status status = MPIMGR_ERR_IO, const char* what = "HDF5 failed") const {
    if (result >= 0) return result;
    using Cause = std::array<char, 512>;
    Cause cause{};
    const H5E_walk2_t note_first = [](unsigned depth, const H5E_error2_t* error, void* out) -> herr_t {
      if (depth == 0) std::snprintf(static_cast<Cause*>(out)->data(), sizeof(Cause), "%s", error->desc);
      return 0;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, note_first, &cause);
    fail(status, path_, ": ", what, " (", cause.data(), ")");
  }
  Hdf5Id own(hid_t id) const { return Hdf5Id(check(id)); }

 private:
  static inline std::atomic_flag in_use;
  std::string path_;
  H5E_auto2_t hosts_printer_ = nullptr;
  void* hosts_context_ = nullptr;
};

// For integers, and real numbers of 4 or 8 bytes.
inline hid_t hdf5_type_of(io::NumberType number) {
  if (number.kind == io::NumberType::Kind::real)
    return number.size == 4 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
  const bool is_signed = number.kind == io::NumberType::Kind::integer;
  switch (number.size) {
    case 1: return is_signed ? H5T_NATIVE_INT8 : H5T_NATIVE_UINT8;
    case 2: return is_signed ? H5T_NATIVE_INT16 : H5T_NATIVE_UINT16;
    case 4: return is_signed ? H5T_NATIVE_INT32 : H5T_NATIVE_UINT32;
    default: return is_signed ? H5T_NATIVE_INT64 : H5T_NATIVE_UINT64;
  }
}

}  // namespace mpimgr::core
