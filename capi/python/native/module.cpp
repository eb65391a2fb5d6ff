// The module's functions.
#include "module.hpp"

#include "constants.hpp"

namespace binding {
namespace {

// The bytes of a broadcast that ride on the ranks' comparison.
constexpr Py_ssize_t most_carried = 8;

PyObject* load(Arguments arguments) {
  load_library(static_cast<char*>(to_value(arguments[0], {"path", Kind::text}).address), arguments[1]);
  return shared(Py_None);
}

PyObject* call_by_name(Arguments arguments) {
  const Function& function = function_named(arguments[0]);
  call(function, arguments.from(1));
  return shared(Py_None);
}

PyObject* query_by_name(Arguments arguments) {
  const Function& function = function_named(arguments[0]);
  return query(function, arguments.from(1));
}

PyObject* integer(Arguments arguments) {
  const Reference name(PyUnicode_AsUTF8String(arguments[1]));
  const auto bits = static_cast<int>(arguments.count > 2 ? to_integer(arguments[2], "bits", 32) : 32);
  return PyLong_FromLongLong(to_integer(arguments[0], PyBytes_AsString(name), bits));
}

PyObject* fields(Arguments arguments) { return fields_of(arguments[0]); }

PyObject* overlap(Arguments arguments) {
  const Span a = span_of(arguments[0]), b = span_of(arguments[1]);
  return PyBool_FromLong(a.data < b.data + b.bytes && b.data < a.data + a.bytes ? 1 : 0);
}

// Whether all ranks give the same type, other than 0, and the same size. The words after the first two are
// combined by a bitwise or. A bit that is set both in a number and in its complement differs between ranks.
bool compare(Arguments arguments, std::int64_t* words, std::int64_t count) {
  static const Function& allreduce = function_named("allreduce");
  constexpr int type_bits = 8;
  const std::int64_t type = to_integer(arguments[1], "type", 32), size = to_integer(arguments[2], "size", 64);
  if (arguments[0] == Py_None) return type != 0;
  const Handle& comm = as_handle(arguments[0]);
  words[0] = size << type_bits | type;
  words[1] = type != 0 ? ~words[0] : -1;
  if (type == 0) words[0] = -1;
  // In place, MPICH would copy the words into memory that it allocates.
  std::int64_t mine[4];
  std::memcpy(mine, words, count * sizeof *words);
  const Value values[] = {value_of(comm.owned->handle), value_of(mine),  value_of(words), value_of(count),
                          value_of(type_int64),         value_of(op_bor)};
  run(allreduce, values, comm.activity);
  return (words[0] & words[1]) == 0;
}

PyObject* alike(Arguments arguments) {
  std::int64_t words[2];
  return PyBool_FromLong(compare(arguments, words, 2) ? 1 : 0);
}

PyObject* bcast_if_alike(Arguments arguments) {
  static const Function& bcast = function_named("bcast");
  const Handle& comm = as_handle(arguments[0]);
  const std::int64_t type = to_integer(arguments[1], "type", 32), root = to_integer(arguments[4], "root", 32);
  const bool is_root = arguments[5] == Py_True;
  const Span data = type != 0 ? span_of(arguments[3]) : Span{nullptr, 0};
  std::int64_t words[4] = {0, 0, root << 32 | (~root & 0xffffffff), 0};
  const bool is_carried = data.bytes <= most_carried;
  if (is_root && is_carried && data.bytes > 0) std::memcpy(&words[3], data.data, data.bytes);
  if (!compare(arguments, words, 4) || (words[2] >> 32 & words[2] & 0xffffffff) != 0) return shared(Py_False);
  if (!is_carried) {
    const Value values[] = {
        value_of(comm.owned->handle), value_of(data.data), value_of(to_integer(arguments[2], "size", 64)),
        value_of(static_cast<std::int32_t>(type)), value_of(static_cast<std::int32_t>(root))};
    run(bcast, values, comm.activity);
  } else if (!is_root) {
    std::memcpy(data.data, &words[3], data.bytes);
  }
  return shared(Py_True);
}

PyObject* begin_session(Arguments arguments) {
  end_with_the_process(arguments[0] == Py_True);
  return shared(Py_None);
}

PyObject* python_ends(Arguments /*none*/) {
  note_that_python_ends();
  return shared(Py_None);
}

PyObject* watch_ring(Arguments arguments) {
  add_ring(as_handle(arguments[0]), static_cast<std::int32_t>(to_integer(arguments[1], "rank", 32)),
           static_cast<std::int32_t>(to_integer(arguments[2], "size", 32)));
  return shared(Py_None);
}

PyObject* leave(Arguments /*none*/) {
  {
    const Unlocked others_run;
    leave_rings();
  }
  return shared(Py_None);
}

template <PyObject* (*function)(Arguments)>
PyMethodDef method(const char* name) {
  const auto entry = +[](PyObject* /*module*/, PyObject* const* items, Py_ssize_t count) {
    return Entry<function>::run({items, count});
  };
  return {name, reinterpret_cast<PyCFunction>(reinterpret_cast<Code>(entry)), METH_FASTCALL, nullptr};
}

PyObject* make_module() {
  static PyMethodDef methods[] = {method<load>("load"),
                                  method<call_by_name>("call"),
                                  method<query_by_name>("query"),
                                  method<integer>("integer"),
                                  method<fields>("fields"),
                                  method<overlap>("overlap"),
                                  method<alike>("alike"),
                                  method<bcast_if_alike>("bcast_if_alike"),
                                  method<begin_session>("begin_session"),
                                  method<python_ends>("python_ends"),
                                  method<watch_ring>("watch_ring"),
                                  method<leave>("leave"),
                                  {}};
  static PyModuleDef definition{
      PyModuleDef_HEAD_INIT, "_mpimgr", nullptr, -1, methods, nullptr, nullptr, nullptr, nullptr};
  Reference module(PyModule_Create(&definition));
  add_types(module);
  return module.release();
}

}  // namespace
}  // namespace binding

PyMODINIT_FUNC PyInit__mpimgr() { return binding::Entry<binding::make_module>::run(); }
