#include "checkpoint/state.hpp"

#include "comm/typed.hpp"
#include "comm/validate.hpp"
#include "io/binary/literal.hpp"
#include "parallel_io/npy_type.hpp"

namespace mpimgr::core {
namespace {

void require_state_name(const std::string& name) {
  require(!name.empty() && name != "." && name.find('/') == std::string::npos &&
              name.size() <= State::longest_name,
          "the name is ", io::quote(name), ", but must have 1 to ", State::longest_name,
          " bytes, without a slash, and may not be a point alone");
}

}  // namespace

StateField::StateField(std::string given_name, void* array, int64_t length, const Type& type, int64_t step)
    : name(std::move(given_name)),
      data(static_cast<std::byte*>(array)),
      count(length),
      stride(step == 0 ? type.extent : step) {
  using enum io::NumberType::Kind;
  const NpyType described = npy_type_of(type);
  const io::Dtype dtype = io::parse_dtype(type.name, described.descr);
  require(type.dense && dtype.fields.empty() && dtype.number() != nullptr && dtype.number()->part_size() <= 8,
          "the field ", io::quote(name), " has the type ", type.name,
          ", but must hold numbers of up to double precision, or arrays of them; give each member of a "
          "struct as a "
          "field of its own");
  require(stride >= type.size, "the field ", io::quote(name), " has the stride ", stride,
          ", but an item has ", type.size, " bytes");
  require_array(data, count, stride, {"data", "count"});
  number = *dtype.number();
  axes = described.axes;
  if (number.kind == complex) axes.push_back(2);
  number = {number.kind == complex   ? real
            : number.kind == boolean ? natural
                                     : number.kind,
            number.part_size()};
  components = type.size / number.size;
}

void State::add(StateField field) {
  require_state_name(field.name);
  require(std::ranges::count(fields, field.name, &StateField::name) == 0, "two fields have the name ",
          io::quote(field.name));
  fields.push_back(std::move(field));
}

void State::set(const std::string& name, Number value) {
  require_state_name(name);
  numbers[name] = value;
}

void State::require_alike(Comm& comm, bool numbers_too) const {
  std::string mine, first;
  together(comm, [&] {
    for (const StateField& field : fields) {
      mine +=
          text(mine.empty() ? "" : ", ", io::quote(field.name, longest_name), " of ", field.number.name(),
               field.axes.empty() ? "" : io::tuple_literal(field.axes), field.on_cells ? " on the cells" : "",
               field.domain ? " on " + io::tuple_literal(field.domain->shape()) : "");
    }
    // Their values may differ, as a time that was measured does.
    for (const auto& [name, value] : numbers) {
      if (numbers_too)
        mine += text(mine.empty() ? "" : ", ", io::quote(name, longest_name),
                     value.index() == 0 ? " as an integer" : " as a real number");
    }
  });
  const int64_t length = bcast(comm, std::ssize(mine), 0);
  together(comm, [&] { first = comm.rank() == 0 ? mine : std::string(length, ' '); });
  bcast(comm, first.data(), length, 0);
  together(comm, [&] {
    if (mine == first) return;
    fail(MPIMGR_ERR_MISMATCH, "the state differs between ranks: rank 0 has {", first, "}, and rank ",
         comm.rank(), " has {", mine, "}");
  });
}

}  // namespace mpimgr::core
