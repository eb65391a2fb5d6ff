// Python's objects as C's values, and back.
#include "constants.hpp"
#include "module.hpp"

namespace binding {
namespace {

// The first exception of a callback that the library has not yet reported.
thread_local PyObject* callback_error = nullptr;

void keep_callback_error() {
  PyObject *type = nullptr, *error = nullptr, *traceback = nullptr;
  PyErr_Fetch(&type, &error, &traceback);
  PyErr_NormalizeException(&type, &error, &traceback);
  if (traceback != nullptr) PyException_SetTraceback(error, traceback);
  if (callback_error == nullptr) std::swap(callback_error, error);
  for (PyObject* object : {type, error, traceback}) Py_XDECREF(object);
}

[[noreturn]] void refuse_type(PyObject* object, const char* name, const char* wanted) {
  PyErr_Format(PyExc_TypeError, "%s is a %R, but must be %s", name, Py_TYPE(object), wanted);
  throw Raised();
}

std::int32_t op_named(PyObject* name) {
  static const Function& find = function_named("op_find");
  const Reference text(PyUnicode_AsUTF8String(name));
  std::int32_t op = 0;
  const Value values[] = {value_of(PyBytes_AsString(text)), value_of(&op)};
  run(find, values, nullptr);
  return op;
}

void* to_address(PyObject* object, const Variable& variable) {
  if (object == Py_None) return nullptr;
  switch (variable.kind) {
    case Kind::text:
      if (!PyBytes_Check(object)) refuse_type(object, variable.name, "bytes");
      return PyBytes_AsString(object);
    case Kind::handle:
      return PyLong_Check(object) ? PyLong_AsVoidPtr(object) : as_handle(object).owned->handle;
    case Kind::place: return static_cast<void*>(&as_handle(object).owned->handle);
    case Kind::record: {
      const auto* record = reinterpret_cast<Struct*>(object);
      if (!PyObject_TypeCheck(object, struct_type) || record->layout != variable.layout)
        refuse_type(object, variable.name, variable.layout->name);
      return record->bytes;
    }
    case Kind::callback:
      if (PyCallable_Check(object) == 0) refuse_type(object, variable.name, "callable");
      return reinterpret_cast<void*>(variable.trampoline);
    default:
      if (PyLong_Check(object)) return PyLong_AsVoidPtr(object);
      if (!PyObject_CheckBuffer(object))
        return PyLong_AsVoidPtr(Reference(PyObject_GetAttrString(object, "data")));  // TRANSITION
      return span_of(object).data;
  }
}

}  // namespace

std::int64_t to_integer(PyObject* object, const char* name, int bits) {
  if (!PyLong_Check(object)) {
    if (PyObject* number = PyNumber_Index(object)) return to_integer(Reference(number), name, bits);
    PyErr_Clear();
    raise_error(status_argument,
                PyUnicode_FromFormat("%s %R must be an integer or one of mpimgr's enums", name, object));
  }
  int overflow = 0;
  const std::int64_t number = PyLong_AsLongLongAndOverflow(object, &overflow);
  if (overflow != 0 || (bits == 32 && number != static_cast<std::int32_t>(number)))
    raise_error(status_argument, PyUnicode_FromFormat("%s %S is out of range", name, object));
  return number;
}

// The memory stays where it is while the caller holds the object: it is an array, or bytes.
Span span_of(PyObject* buffer) {
  Py_buffer view;
  if (PyObject_GetBuffer(buffer, &view, PyBUF_ANY_CONTIGUOUS) != 0) throw Raised();
  const Span span{static_cast<char*>(view.buf), view.len};
  PyBuffer_Release(&view);
  return span;
}

Value to_value(PyObject* object, const Variable& variable) {
  Value value{};
  switch (variable.kind) {
    case Kind::op:
      if (PyUnicode_Check(object)) return value_of(op_named(object));
      [[fallthrough]];
    case Kind::i32: return value_of(static_cast<std::int32_t>(to_integer(object, variable.name, 32)));
    case Kind::i64: return value_of(to_integer(object, variable.name, 64));
    case Kind::u64:
      value.i64 = static_cast<std::int64_t>(PyLong_AsUnsignedLongLong(Reference(PyNumber_Index(object))));
      break;
    case Kind::f64: value.f64 = PyFloat_AsDouble(object); break;
    default: return value_of(to_address(object, variable));
  }
  return PyErr_Occurred() == nullptr ? value : throw Raised();
}

PyObject* from_value(Value value, Kind kind) {
  switch (kind) {
    case Kind::op:
    case Kind::i32: return checked(PyLong_FromLong(value.i32));
    case Kind::i64: return checked(PyLong_FromLongLong(value.i64));
    case Kind::u64: return checked(PyLong_FromUnsignedLongLong(value.i64));
    case Kind::f64: return checked(PyFloat_FromDouble(value.f64));
    case Kind::text:
      if (value.address == nullptr) return shared(Py_None);
      return checked(PyUnicode_DecodeFSDefault(static_cast<const char*>(value.address)));
    default: return checked(PyLong_FromVoidPtr(value.address));
  }
}

std::int32_t call_python(void* callable, std::initializer_list<std::pair<Kind, Value>> arguments) {
  const PyGILState_STATE state = PyGILState_Ensure();
  std::int32_t answer = -1;
  try {
    const Reference tuple(PyTuple_New(static_cast<Py_ssize_t>(arguments.size())));
    Py_ssize_t place = 0;
    for (const auto& [kind, value] : arguments) PyTuple_SetItem(tuple, place++, from_value(value, kind));
    const Reference result(PyObject_CallObject(static_cast<PyObject*>(callable), tuple));
    answer = result == Py_None ? 0 : static_cast<std::int32_t>(to_integer(result, "a callback's result", 32));
  } catch (const Raised&) {
    keep_callback_error();
  }
  PyGILState_Release(state);
  return answer;
}

PyObject* take_callback_error() {
  return callback_error != nullptr ? std::exchange(callback_error, nullptr) : shared(Py_None);
}

}  // namespace binding
