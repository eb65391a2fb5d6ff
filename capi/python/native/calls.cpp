// Finding the library's functions, and calling them.
#include <dlfcn.h>

#include <cstdio>
#include <vector>

#include "declarations.hpp"

namespace binding {
namespace {

PyObject* functions_by_name = nullptr;  // Their places in `functions`.
PyObject* error_maker = nullptr;
const char* (*library_error)() = nullptr;

void require_present(const Function& function) {
  if (function.symbol != nullptr) return;
  raise_error(
      status_unsupported,
      PyUnicode_FromFormat("libmpimgr is older than this package, and has no mpimgr_%s", function.name));
}

// The values for one call.
class Packed {
 public:
  Packed(const Function& function, Arguments arguments) : function_(function) {
    require_present(function);
    if (arguments.count > 0 && Py_TYPE(arguments[0]) == handle_type)
      activity_ = as_handle(arguments[0]).activity;
    for (Py_ssize_t k = 0; k < arguments.count; ++k) add(arguments[k]);
  }

  bool is_full() const { return count_ == function_.parameters.size(); }
  const Variable& next() const {
    if (is_full()) refuse_count();
    return function_.parameters.begin()[count_];
  }
  void add(Value value) { values_[count_++] = value; }

  void add(PyObject* object) {
    const Variable& parameter = next();
    if (parameter.kind == Kind::context) return add(value_of(callable_));
    if (parameter.is_output) return add(to_value(object, {parameter.name, Kind::address}));
    if (parameter.kind == Kind::callback && object != Py_None) callable_ = object;
    if (parameter.kind != Kind::address || !PyList_Check(object)) return add(to_value(object, parameter));
    std::vector<void*>& addresses = lists_.emplace_back(PyList_Size(object) + 1);
    for (Py_ssize_t k = 0; k < PyList_Size(object); ++k)
      addresses[k] = to_value(PyList_GetItem(object, k), parameter).address;
    add(value_of(addresses.data()));
  }

  void call() const {
    if (!is_full()) refuse_count();
    run(function_, values_, activity_);
  }

 private:
  [[noreturn]] void refuse_count() const {
    PyErr_Format(PyExc_TypeError, "mpimgr_%s takes %zu arguments", function_.name,
                 function_.parameters.size());
    throw Raised();
  }

  const Function& function_;
  Activity* activity_ = nullptr;
  Value values_[most_parameters];
  std::size_t count_ = 0;
  void* callable_ = nullptr;
  std::vector<std::vector<void*>> lists_;
};

void add_to(std::atomic<std::int64_t>& counter, std::int64_t change) {
  counter.store(counter.load(std::memory_order_relaxed) + change, std::memory_order_relaxed);
}

}  // namespace

PyObject* Arguments::operator[](Py_ssize_t k) const {
  return k < count ? items[k] : checked(PyErr_Format(PyExc_TypeError, "there are too few arguments"));
}

void load_library(const char* path, PyObject* make_error) {
  void* library = dlopen(path, RTLD_NOW);
  if (library != nullptr)
    library_error = reinterpret_cast<const char* (*)()>(dlsym(library, "mpimgr_last_error"));
  if (library_error == nullptr) checked(PyErr_Format(PyExc_OSError, "%s", dlerror()));
  error_maker = shared(make_error);
  functions_by_name = checked(PyDict_New());
  for (Function& function : functions) {
    char name[128];
    std::snprintf(name, sizeof name, "mpimgr_%s", function.name);
    function.symbol = dlsym(library, name);
    const Reference place(PyLong_FromSsize_t(&function - functions));
    if (PyDict_SetItemString(functions_by_name, function.name, place) != 0) throw Raised();
  }
}

Function& function_named(PyObject* name) {
  PyObject* place = functions_by_name != nullptr ? PyDict_GetItem(functions_by_name, name) : nullptr;
  if (place == nullptr)
    checked(PyErr_Format(PyExc_LookupError, "the module was built without a call named %R", name));
  return functions[PyLong_AsSsize_t(place)];
}

const Function& function_named(const char* name) {
  const Function* function = functions;
  while (std::strcmp(function->name, name) != 0) ++function;
  return *function;
}

const Layout& layout_named(PyObject* name) {
  for (const Layout* layout : layouts) {
    if (PyUnicode_CompareWithASCIIString(name, layout->name) == 0) return *layout;
  }
  PyErr_Format(PyExc_LookupError, "the module was built without a struct named %R", name);
  throw Raised();
}

const char* last_error() { return library_error(); }

void raise_error(std::int32_t status, PyObject* message) {
  const Reference text(message), cause(status == status_callback ? take_callback_error() : shared(Py_None));
  const Reference error(PyObject_CallFunction(error_maker, "iOO", status, static_cast<PyObject*>(text),
                                              static_cast<PyObject*>(cause)));
  PyErr_SetObject(reinterpret_cast<PyObject*>(Py_TYPE(static_cast<PyObject*>(error))), error);
  throw Raised();
}

void run(const Function& function, const Value* values, Activity* activity) {
  if (activity != nullptr) {
    add_to(activity->begun, function.is_collective ? 1 : 0);
    add_to(activity->in_progress, 1);
  }
  std::int32_t status = 0;
  {
    const Unlocked others_run;
    status = function.invoke(function.symbol, values);
  }
  if (activity != nullptr) {
    add_to(activity->in_progress, -1);
    add_to(activity->begun, function.is_collective && status != 0 ? -1 : 0);
  }
  if (status != 0) raise_error(status, PyUnicode_DecodeFSDefault(last_error()));
}

void call(const Function& function, Arguments arguments, PyObject* last) {
  Packed packed(function, arguments);
  if (last != nullptr) packed.add(last);
  packed.call();
}

PyObject* query(const Function& function, Arguments arguments) {
  Packed packed(function, arguments);
  const auto count = static_cast<Py_ssize_t>(function.parameters.size()) - arguments.count;
  Reference results(PyList_New(count));
  Value outputs[most_parameters];
  for (Py_ssize_t k = 0; k < count; ++k) {
    const Variable& parameter = packed.next();
    if (parameter.kind == Kind::record) {
      PyList_SetItem(results, k, new_struct(struct_type, *parameter.layout));
      packed.add(PyList_GetItem(results, k));
    } else if (parameter.is_output) {
      outputs[k].i64 = 0;
      packed.add(value_of(&outputs[k]));
    } else {
      checked(PyErr_Format(PyExc_TypeError, "%s is no output of mpimgr_%s", parameter.name, function.name));
    }
  }
  packed.call();
  for (Py_ssize_t k = 0; k < count; ++k) {
    const Kind kind = function.parameters.begin()[arguments.count + k].kind;
    if (kind != Kind::record) PyList_SetItem(results, k, from_value(outputs[k], kind));
  }
  return results.release();
}

}  // namespace binding
