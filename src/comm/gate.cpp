#include "comm/gate.hpp"

#include <cstring>

#include "comm/together.hpp"

namespace mpimgr::core {
namespace {

// Answers every comparison until all ranks have gone, so that none is left without a partner.
struct Farewell : Lingering {
  Farewell(MPI_Comm internal, const Comm& comm)
      : internal(internal), rank(comm.rank()), size(comm.size()), owner(comm.weak_from_this().lock()) {}

  bool settle() override {
    if (!tally.test()) return false;
    if (tally.sum().gone == size) return true;
    tally.post({.gone = 1, .gone_rank = rank}, internal, static_cast<int>(rank), static_cast<int>(size));
    return false;
  }

  MPI_Comm internal;
  std::uint64_t rank, size;
  // One of these keeps `internal` alive: the second if the communicator has been destroyed.
  std::shared_ptr<const Comm> owner;
  OwnedComm kept;
  TallyRound tally;
};

// Keeps memory that MPI may use for as long as it runs.
struct Forever : InFlight {
  bool settle() override { return false; }
};

// Tells every rank how many collectives this one has begun, and returns those that do not answer in kind.
std::vector<int32_t> call_roll(Comm& comm, int64_t number) {
  const auto call = std::make_shared<InFlight>();
  call->header = Bytes(Buffer<int64_t>(1, comm.collectives));
  call->requests.reserve(comm.size());
  std::vector<int64_t> begun(comm.size());
  for (int32_t rank = 0; rank < comm.size(); ++rank) {
    call->requests.push_back(
        post_send(comm.internal(), call->header.data(), {1, MPI_INT64_T}, rank, tags::roll_call));
  }
  linger(call);
  const Deadline grace(std::clamp(comm.switches().timeout / 2, 0.5, 2.0));
  for (int32_t answers = 0; answers < comm.size() && !grace.passed();) {
    int found = 0;
    MPI_Status status;
    check_mpi(MPI_Iprobe(MPI_ANY_SOURCE, tags::roll_call, comm.internal(), &found, &status));
    if (found == 0) continue;
    check_mpi(MPI_Recv(&begun[status.MPI_SOURCE], 1, MPI_INT64_T, status.MPI_SOURCE, tags::roll_call,
                       comm.internal(), MPI_STATUS_IGNORE));
    ++answers;
  }
  std::vector<int32_t> missing;
  for (int32_t rank = 0; rank < comm.size(); ++rank) {
    if (begun[rank] < number) missing.push_back(rank);
  }
  return missing;
}

void ignore(int32_t /*source*/, const Bytes& /*payload*/) {}
constexpr auto ignored = &ignore;

}  // namespace

Gate::Gate(Comm& comm, const char* call, Describe describe, Arguments& arguments, bool blocking)
    : comm_(comm), call_(call), arguments_(&arguments), tally_(blocking ? comm.tally : own_tally_) {
  if (comm.broken_at != 0) {
    fail(MPIMGR_ERR_STATE, "the ranks of '", comm.name(), "' have been out of step since collective ",
         comm.broken_at, "; it can do no more collectives");
  }
  reap();
  if (!blocking) kept_ = comm.shared_from_this();
  try {
    describe(arguments);
    hash_ = arguments.hash(call);
  } catch (...) {
    const Failure failure = current_failure();
    status_ = failure.status;
    text_ = failure.message;
    arguments_ = nullptr;
  }
  number_ = ++comm.collectives;
  tally_.post({.hash = hash_, .balance = status_ == MPIMGR_OK ? arguments.balance(comm) : 0}, comm.internal(),
              comm.rank(), comm.size());
}

void Gate::pass(Comm& comm, const char* call, Describe describe, Arguments& arguments) {
  Gate gate(comm, call, describe, arguments, true);
  gate.wait();
  if (comm.switches().timeout > 0) gate.meet_again();
  if (comm.tally.sum().balance == 0) return;
  const std::string surprise = arguments.find_imbalance(comm);
  together(comm, [&] {
    if (!surprise.empty()) fail(MPIMGR_ERR_MISMATCH, gate.heading(comm.name()), "in ", call, ", ", surprise);
  });
}

std::shared_ptr<Gate> Gate::open(Comm& comm, const char* call, Describe describe, Arguments& arguments,
                                 Payload& payload) {
  const std::shared_ptr<Gate> gate(new Gate(comm, call, describe, arguments, false));
  std::shared_ptr<Gate> held(gate.get(), [gate](Gate*) {
    if (!gate->finished_ && mpi_is_running()) linger(gate);
  });
  gate->post(gate->status_ == MPIMGR_OK ? std::move(payload) : Payload());
  if (gate->status_ == MPIMGR_OK) return held;
  gate->posted_->essential = true;
  fail(gate->status_, gate->heading(comm.name()), "rank ", comm.rank(), ": ", gate->text_);
}

void Gate::word() {
  if (arguments_ != nullptr) text_ = std::exchange(arguments_, nullptr)->describe(call_);
}

void Gate::post(Payload payload) {
  word();
  const auto out = std::make_shared<InFlight>();
  Statement statement{};
  statement.hash = hash_;
  statement.status = status_;
  std::memcpy(statement.comm_name.data(), comm_.name(), statement.comm_name.size());
  out->header.resize(sizeof statement + text_.size());
  std::memcpy(out->header.data(), &statement, sizeof statement);
  std::memcpy(out->header.data() + sizeof statement, text_.data(), text_.size());
  out->payload = std::move(payload.bytes);
  out->requests.reserve(2 * int64_t{comm_.size()});
  const int64_t length = out->payload.size() / (payload.sliced ? comm_.size() : 1);
  for (int32_t rank = 0; rank < comm_.size(); ++rank) {
    const auto send = [&](const std::byte* data, int64_t bytes) {
      out->requests.push_back(
          post_send(comm_.internal(), data, {bytes, MPI_PACKED}, rank, tags::gate(number_)));
    };
    send(out->header.data(), out->header.size());
    send(out->payload.data() + (payload.sliced ? rank * length : 0),
         PeerCounts::only(payload.receiver, length).of(rank));
  }
  posted_ = out;
  linger(out);
}

bool Gate::tallied() {
  if (counted_) return true;
  if (!tally_.test()) return false;
  counted_ = true;
  agreed_ = status_ == MPIMGR_OK && tally_.sum().hash == hash_ * comm_.size();
  if (tally_.sum().gone != 0) {
    finished_ = true;
    comm_.broken_at = number_;
    word();
    fail(MPIMGR_ERR_MISMATCH, heading(comm_.name()), status_ == MPIMGR_OK ? text_ : call_,
         " was called, but ",
         tally_.sum().gone == 1 ? core::text("rank ", tally_.sum().gone_rank, " has")
                                : core::text(tally_.sum().gone, " ranks have"),
         " freed the communicator or finalized");
  }
  if (!agreed_ && posted_ == nullptr) post({});
  // Every rank has begun the call, so each will come for what was sent to it.
  if (posted_ != nullptr) posted_->essential = true;
  return true;
}

bool Gate::receive(int32_t source) {
  if (request_ == MPI_REQUEST_NULL) {
    int found = 0;
    MPI_Status status;
    check_mpi(MPI_Iprobe(source, tags::gate(number_), comm_.internal(), &found, &status));
    if (found == 0) return false;
    inbox_.clear();
    inbox_.resize(bytes_in(status));
    request_ = post_receive(comm_.internal(), inbox_.data(), {inbox_.size(), MPI_PACKED}, source,
                            tags::gate(number_));
  }
  return test_all({&request_, 1});
}

bool Gate::poll(Consume consume) {
  if (!tallied()) {
    if (comm_.broken_at == 0 && roll_is_called()) time_out();
    return false;
  }
  for (; posted_ != nullptr && messages_ < 2 * int64_t{comm_.size()}; ++messages_) {
    const auto source = static_cast<int32_t>(messages_ / 2);
    if (!receive(source)) return false;
    if (agreed_ && messages_ % 2 == 1) consume(source, inbox_);
    if (agreed_ || messages_ % 2 == 1) continue;
    Heard& heard = heard_.emplace_back();
    std::memcpy(&heard.statement, inbox_.data(), sizeof(Statement));
    heard.text.assign(reinterpret_cast<const char*>(inbox_.data()) + sizeof(Statement),
                      inbox_.size() - sizeof(Statement));
  }
  finished_ = true;
  if (!agreed_) report();
  return true;
}

bool Gate::settle() {
  if (comm_.broken_at != 0) return tally_.test() && test_all({&request_, 1});
  return tallied() && poll(ignored);
}

void Gate::wait() {
  for (const Deadline deadline(comm_); !poll(ignored);) {
    if (deadline.passed()) time_out();
  }
}

bool Gate::roll_is_called() const {
  int found = 0;
  if (comm_.switches().timeout == 0) return false;
  check_mpi(MPI_Iprobe(MPI_ANY_SOURCE, tags::roll_call, comm_.internal(), &found, MPI_STATUS_IGNORE));
  return found != 0;
}

// A late rank can complete the tally from what the others sent before they gave up. It must not then go on
// alone with the caller's buffers, and they never come to this barrier.
void Gate::meet_again() {
  check_mpi(MPI_Ibarrier(comm_.internal(), &request_));
  for (const Deadline deadline(comm_); !test_all({&request_, 1});) {
    if (deadline.passed() || roll_is_called()) time_out();
  }
}

void Gate::break_comm() {
  comm_.broken_at = number_;
  const auto forever = std::make_shared<Forever>();
  forever->kept = comm_.shared_from_this();
  // A blocking gate's own receive, of a statement, must outlive it too.
  if (kept_ == nullptr) forever->payload = std::move(inbox_);
  linger(forever);
}

void Gate::time_out() {
  word();
  if (posted_ != nullptr) posted_->essential = false;
  const std::string start = heading(comm_.name()) + (status_ == MPIMGR_OK ? text_ : call_);
  if (comm_.broken_at != 0)
    fail(MPIMGR_ERR_TIMEOUT, start, " timed out, as collective ", comm_.broken_at, " had");
  break_comm();
  const std::vector<int32_t> missing = call_roll(comm_, number_);
  if (missing.empty()) {
    fail(MPIMGR_ERR_TIMEOUT, start, " timed out on other ranks, which waited ", comm_.switches().timeout,
         " s before the last one arrived");
  }
  fail(MPIMGR_ERR_TIMEOUT, start, " timed out after ", comm_.switches().timeout, " s, still waiting for ",
       name_ranks(missing));
}

std::string Gate::heading(const char* comm_name) const {
  return core::text("collective ", number_, " on '", comm_name, "': ");
}

void Gate::report() const {
  std::string message = heading(heard_.front().statement.comm_name.data());
  std::vector<std::vector<int32_t>> groups;
  for (int32_t rank = 0; rank < comm_.size(); ++rank) {
    const Statement& statement = heard_[rank].statement;
    if (statement.status != MPIMGR_OK)
      fail(statement.status, message, "rank ", rank, ": ", heard_[rank].text);
    const auto alike = [&](const auto& group) {
      return heard_[group.front()].statement.hash == statement.hash;
    };
    const auto group = std::find_if(groups.begin(), groups.end(), alike);
    (group != groups.end() ? *group : groups.emplace_back()).push_back(rank);
  }
  for (auto group = groups.begin(); group != groups.end(); ++group) {
    const std::string& called = heard_[group->front()].text;
    const auto reads_alike = [&](const auto& other) { return heard_[other.front()].text == called; };
    message += core::text(group == groups.begin() ? "" : "; ", name_ranks(*group), " called ", called,
                          std::any_of(groups.begin(), group, reads_alike) ? " with another layout" : "");
  }
  fail(MPIMGR_ERR_MISMATCH, message);
}

void bid_farewell(MPI_Comm internal, OwnedComm kept, const Comm& comm) noexcept {
  try {
    const auto farewell = std::make_shared<Farewell>(internal, comm);
    farewell->kept = std::move(kept);
    farewell->essential = true;
    farewell->settle();
    linger(farewell);
  } catch (...) {
    // The other ranks wait for it as MPI ends, so it cannot be left out.
    Farewell farewell(internal, comm);
    while (!settled(farewell)) continue;
  }
}

std::string name_ranks(std::span<const int32_t> ranks) {
  std::string list = ranks.size() == 1 ? "rank " : "ranks ";
  for (std::size_t first = 0, last = 0; first < ranks.size(); first = ++last) {
    while (last + 1 < ranks.size() && ranks[last + 1] == ranks[last] + 1) ++last;
    list += core::text(first == 0 ? "" : ", ", ranks[first]);
    if (last != first) list += core::text("-", ranks[last]);
  }
  return list;
}

}  // namespace mpimgr::core
