// The compiled half of the Python package. It loads libmpimgr when it is imported, and calls it by the tables
// of declarations.hpp, so building it needs neither the library nor its headers. _mpimgr.pyi describes it.
#pragma once

// Buffers joined the stable ABI in Python 3.11. An older Python gets a module for its own version.
#include <patchlevel.h>
#if PY_VERSION_HEX >= 0x030b0000
#define Py_LIMITED_API 0x030b0000
#endif
#include <Python.h>

#include <atomic>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <type_traits>
#include <utility>

namespace binding {

// Thrown once a Python exception is set.
struct Raised {};

inline PyObject* checked(PyObject* object) { return object != nullptr ? object : throw Raised(); }
inline PyObject* shared(PyObject* object) {
  Py_XINCREF(object);
  return object;
}

// Owns the result of a call into Python, which must have succeeded.
class Reference {
 public:
  explicit Reference(PyObject* object) : object_(checked(object)) {}
  Reference(const Reference&) = delete;
  ~Reference() { Py_XDECREF(object_); }
  operator PyObject*() const { return object_; }
  PyObject* release() { return std::exchange(object_, nullptr); }

 private:
  PyObject* object_;
};

// Lets other Python threads run for a scope.
class Unlocked {
 public:
  Unlocked() : state_(PyEval_SaveThread()) {}
  Unlocked(const Unlocked&) = delete;
  // At the interpreter's end, this ends a daemon thread by unwinding it.
  ~Unlocked() noexcept(false) { PyEval_RestoreThread(state_); }

 private:
  PyThreadState* state_;
};

// What Python calls, in place of a function that throws Raised.
template <auto function>
struct Entry;
template <class Result, class... Parameters, Result (*function)(Parameters...)>
struct Entry<function> {
  static Result run(Parameters... arguments) {
    try {
      return function(arguments...);
    } catch (const Raised&) {
      if constexpr (std::is_pointer_v<Result>) return nullptr;
      if constexpr (!std::is_pointer_v<Result>) return -1;
    }
  }
};

// The positional arguments of a call from Python.
struct Arguments {
  PyObject* const* items;
  Py_ssize_t count;

  PyObject* operator[](Py_ssize_t k) const;  // A TypeError if there are too few.
  Arguments from(Py_ssize_t first) const { return {items + first, count - first}; }
};

// How a parameter or a field is given from Python.
enum class Kind : std::uint8_t {
  i32,
  i64,
  u64,
  f64,
  op,        // An integer, or an op's name.
  text,      // bytes.
  address,   // Anything with a contiguous buffer, an integer, or a list of such for an array of addresses.
  handle,    // A Handle, or the integer of one that the library keeps.
  place,     // A Handle, which the call fills or nulls.
  record,    // A Struct.
  callback,  // Anything callable. It becomes the context too.
  context,
};

union Value {
  std::int32_t i32;
  std::int64_t i64;
  double f64;
  void* address;
};

struct Layout;
using Code = void (*)();

struct Variable {
  const char* name;
  Kind kind;
  bool is_output = false;          // The parameter is the address of one value of that kind.
  const Layout* layout = nullptr;  // Of a record.
  Code trampoline = nullptr;       // Of a callback.
};

struct Field {
  int offset;
  Variable variable;
};

struct Layout {
  const char* name;  // Of the Python class.
  int bytes;
  std::initializer_list<Field> fields;  // Without the size.
};

struct Function {
  const char* name;  // Without mpimgr_.
  std::int32_t (*invoke)(void* symbol, const Value* values);
  bool is_collective;  // Whether it begins a collective; one that only ends one does not count.
  std::initializer_list<Variable> parameters;
  void* symbol = nullptr;
};
constexpr int most_parameters = 20;

template <class T>
T value_as(const Value& value) {
  T result;
  std::memcpy(static_cast<void*>(&result), &value, sizeof result);
  return result;
}

template <class... Types>
std::int32_t invoke(void* symbol, const Value* values) {
  return [&]<std::size_t... k>(std::index_sequence<k...>) {
    return reinterpret_cast<std::int32_t (*)(Types...)>(symbol)(value_as<Types>(values[k])...);
  }(std::index_sequence_for<Types...>());
}

// What this rank does on one group of ranks, through its communicators and all that is made on them. It is
// changed only under the interpreter's lock.
struct Activity {
  std::atomic<std::int64_t> begun =
      0;  // Collectives, but for failed ones, which the others may not have made.
  std::atomic<std::int64_t> in_progress = 0;  // Calls of any kind.
};

// A handle of the library's. All are in one list, from which those that outlive Python are freed.
struct Owned {
  void* handle;
  const Function* free;
  Owned *previous, *next;
};

struct Handle {
  PyObject_HEAD Owned* owned;
  Activity* activity;  // Null if nobody watches.
  PyObject* borrows;
};

struct Struct {
  PyObject_HEAD const Layout* layout;
  char* bytes;
  PyObject* kept;  // A dict of what its pointers point to.
};

// calls.cpp
void load_library(const char* path, PyObject* make_error);
Function& function_named(PyObject* name);
const Function& function_named(const char* name);
const Layout& layout_named(PyObject* name);
[[noreturn]] void raise_error(std::int32_t status, PyObject* message);
const char* last_error();
// Calls without the interpreter's lock, and raises a failure.
void run(const Function& function, const Value* values, Activity* activity);
// With `last`, one more argument follows.
void call(const Function& function, Arguments arguments, PyObject* last = nullptr);
PyObject* query(const Function& function, Arguments arguments);

// values.cpp
std::int64_t to_integer(PyObject* object, const char* name, int bits);
Value to_value(PyObject* object, const Variable& variable);
PyObject* from_value(Value value, Kind kind);
struct Span {
  char* data;
  Py_ssize_t bytes;
};
Span span_of(PyObject* buffer);
// Calls `callable` with the lock. An exception gives -1, and is kept for take_callback_error().
std::int32_t call_python(void* callable, std::initializer_list<std::pair<Kind, Value>> arguments);
PyObject* take_callback_error();

inline Value value_of(std::int32_t number) { return {.i32 = number}; }
inline Value value_of(std::int64_t number) { return {.i64 = number}; }
inline Value value_of(double number) { return {.f64 = number}; }
inline Value value_of(void* address) { return {.address = address}; }

template <class T>
constexpr Kind kind_of = std::is_pointer_v<T>          ? Kind::address
                         : std::is_floating_point_v<T> ? Kind::f64
                         : sizeof(T) == 4              ? Kind::i32
                                                       : Kind::i64;

// What the library calls, for a callback of those parameters and then a context.
template <class Result, class... Types>
Code trampoline() {
  return reinterpret_cast<Code>(+[](Types... arguments, void* context) {
    return static_cast<Result>(call_python(context, {{kind_of<Types>, value_of(arguments)}...}));
  });
}

// objects.cpp
extern PyTypeObject *handle_type, *struct_type;
void add_types(PyObject* module);
Handle& as_handle(PyObject* object);
PyObject* new_struct(PyTypeObject* type, const Layout& layout);
PyObject* fields_of(PyObject* record);
void free_all_handles();

// session.cpp
void end_with_the_process(bool owns_mpi);
void note_that_python_ends();
void add_ring(Handle& channel, std::int32_t rank, std::int32_t size);
void leave_rings();

}  // namespace binding
