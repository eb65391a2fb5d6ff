// The handle of a communicator.
#pragma once

#include "comm/together.hpp"
#include "entry.hpp"

namespace mpimgr::core {

template <>
struct HandleTraits<mpimgr_comm> : HandleOf<HandleKind::comm, Comm> {};

// A new handle that is freed again unless the call succeeds.
template <class Handle>
class Provisional {
 public:
  // The caller's place for the handle is nulled at once.
  explicit Provisional(Handle** out) : out_(out) {
    if (out_ != nullptr) *out_ = nullptr;
  }
  Provisional(const Provisional&) = delete;
  ~Provisional() { free_handle(&handle_, "out"); }

  void make(std::shared_ptr<ObjectOf<Handle>> object, const char* name = "out") {
    required(out_, name);
    if (object != nullptr) handle_ = make_handle<Handle>(std::move(object));
  }
  void commit() {
    if (out_ != nullptr) *out_ = std::exchange(handle_, nullptr);
  }

 private:
  Handle** out_;
  Handle* handle_ = nullptr;
};

// "bcast" from "mpimgr_bcast".
inline const char* without_prefix(const char* call) { return call + sizeof "mpimgr"; }

// The communicator of a call that needs MPI.
inline Comm& running(const mpimgr_comm* comm) {
  Comm& found = object(comm, "comm");
  require_running();
  return found;
}

}  // namespace mpimgr::core
