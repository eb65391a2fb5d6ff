// A caller's collective in which every rank's share has the same length. One description of who sends what to
// whom serves its validation, its blocking and nonblocking forms, and its checked nonblocking form.
#pragma once

#include "comm/call.hpp"
#include "comm/validate.hpp"
#include "registry/elements.hpp"

namespace mpimgr::core {

struct Regular;

struct Pattern {
  // Who has the buffer, and whether it holds one share or one for each rank.
  struct Side {
    bool root_only;
    bool all_shares;
    const char* name;
  };
  const char* name;
  const char* nonblocking_name;
  Side send, recv;
  bool reduces;
  void (*run)(Issuer, const Regular&);
  bool needs_identity = false;

  constexpr bool rooted() const { return send.root_only || recv.root_only; }
};

inline Reduction look_up(const Pattern& pattern, mpimgr_type type, mpimgr_op op) {
  if (pattern.reduces) return find_reduction(type, op);
  return {usable_type(type), nullptr, MPI_DATATYPE_NULL, MPI_OP_NULL};
}

struct Regular {
  const Pattern& pattern;
  const void* send;
  void* recv;
  int64_t count;
  mpimgr_type type_id;
  mpimgr_op op_id = 0;
  int32_t root = 0;
  Reduction how{};  // Just the type unless the call reduces.

  const Type& type() const { return *how.type; }
  int64_t shares(const Comm& comm, Pattern::Side side) const {
    if (side.root_only && comm.rank() != root) return 0;
    return side.all_shares ? comm.size() : 1;
  }

  // Once `how` is set. `known` is `pattern`, as a constant that the compiler can fold.
  void require_valid(const Pattern& known, const Comm& comm) const {
    if (known.rooted()) comm.require_rank(root, "root");
    if (known.needs_identity) fill_identity(type(), *how.op, nullptr, 0);
    require_array(send, count, type(), {known.send.name, "count"}, shares(comm, known.send));
    require_array(recv, count, type(), {known.recv.name, "count"}, shares(comm, known.recv));
  }
  // Sets `how`, does the same, and describes the call.
  void validate(const Comm& comm, Arguments& arguments);
};

namespace patterns {

constexpr Pattern::Side send_one{false, false, "send"}, send_all{false, true, "send"};
constexpr Pattern::Side recv_one{false, false, "recv"}, recv_all{false, true, "recv"};

inline constexpr Pattern bcast{
    "bcast",
    "ibcast",
    {true, false, "data"},
    {false, false, "data"},
    false,
    [](Issuer issue, const Regular& c) { core::bcast(issue, c.recv, c.count, c.type(), c.root); }};
inline constexpr Pattern gather{
    "gather", "igather", send_one, {true, true, "recv"}, false, [](Issuer issue, const Regular& c) {
      core::gather(issue, c.send, c.recv, c.count, c.type(), c.root);
    }};
inline constexpr Pattern scatter{
    "scatter", "iscatter", {true, true, "send"}, recv_one, false, [](Issuer issue, const Regular& c) {
      core::scatter(issue, c.send, c.recv, c.count, c.type(), c.root);
    }};
inline constexpr Pattern allgather{
    "allgather", "iallgather", send_one, recv_all, false, [](Issuer issue, const Regular& c) {
      core::allgather(issue, c.send, c.recv, c.count, c.type());
    }};
inline constexpr Pattern alltoall{"alltoall",
                                  "ialltoall",
                                  send_all,
                                  recv_all,
                                  false,
                                  [](Issuer issue, const Regular& c) { core::alltoall(issue, c.send, c.recv, c.count, c.type()); }};
inline constexpr Pattern reduce{
    "reduce", "ireduce", send_one, {true, false, "recv"}, true, [](Issuer issue, const Regular& c) {
      core::reduce(issue, c.send, c.recv, c.count, c.how, c.root);
    }};
inline constexpr Pattern allreduce{"allreduce",
                                   "iallreduce",
                                   send_one,
                                   recv_one,
                                   true,
                                   [](Issuer issue, const Regular& c) { core::allreduce(issue, c.send, c.recv, c.count, c.how); }};
inline constexpr Pattern scan{
    "scan",   nullptr,
    send_one, recv_one,
    true,     [](Issuer issue, const Regular& c) { core::scan(issue, c.send, c.recv, c.count, c.how); }};
inline constexpr Pattern exscan{
    "exscan", nullptr,
    send_one, recv_one,
    true,     [](Issuer issue, const Regular& c) { core::exscan(issue, c.send, c.recv, c.count, c.how); },
    true};
inline constexpr Pattern reduce_scatter{
    "reduce_scatter", nullptr, send_all, recv_one, true, [](Issuer issue, const Regular& c) {
      core::reduce_scatter(issue, c.send, c.recv, c.count, c.how);
    }};

}  // namespace patterns

}  // namespace mpimgr::core
