// The module's three types: Handle, Struct and Memory.
#include <cstdlib>
#include <new>

#include "module.hpp"

namespace binding {

PyTypeObject *handle_type = nullptr, *struct_type = nullptr;

namespace {

template <class Object>
Object& as(PyObject* object) {
  return *reinterpret_cast<Object*>(object);
}

template <class Pointer>
Pointer allocated(Pointer memory) {
  if (memory == nullptr) checked(PyErr_NoMemory());
  return memory;
}

void release_object(PyObject* object) {
  PyTypeObject* type = Py_TYPE(object);
  reinterpret_cast<freefunc>(PyType_GetSlot(type, Py_tp_free))(object);
  Py_DECREF(reinterpret_cast<PyObject*>(type));
}

template <auto function>
PyType_Slot slot(int number) {
  return {number, reinterpret_cast<void*>(Entry<function>::run)};
}

// Handle

Owned all_owned{nullptr, nullptr, &all_owned, &all_owned};

void free_owned(const Function& free, void* handle) {
  const Value place = value_of(static_cast<void*>(&handle));
  free.invoke(free.symbol, &place);
}

PyObject* free_handle(PyObject* self, PyObject* /*nothing*/) {
  Owned& owned = *as<Handle>(self).owned;
  if (void* handle = std::exchange(owned.handle, nullptr)) {
    const Unlocked others_run;
    free_owned(*owned.free, handle);
  }
  return shared(Py_None);
}

int clear_handle(PyObject* self) {
  Handle& handle = as<Handle>(self);
  if (handle.owned == nullptr) return 0;
  // MPI goes on with a request that is given up, so its buffers are never released.
  if (handle.owned->handle != nullptr && std::strcmp(handle.owned->free->name, "request_free") == 0)
    handle.borrows = nullptr;
  Py_DECREF(free_handle(self, nullptr));
  Py_CLEAR(handle.borrows);
  return 0;
}

void delete_handle(PyObject* self) {
  PyObject_GC_UnTrack(self);
  clear_handle(self);
  if (const Owned* owned = as<Handle>(self).owned) {
    owned->previous->next = owned->next;
    owned->next->previous = owned->previous;
    delete owned;
  }
  release_object(self);
}

const Function& function_that_frees(PyObject* kind) {
  static PyObject* const suffix = checked(PyUnicode_FromString("_free"));
  return function_named(Reference(PyUnicode_Concat(kind, suffix)));
}

PyObject* new_handle(PyTypeObject* type, PyObject* tuple, PyObject* keywords) {
  PyObject* items[most_parameters + 2];
  Arguments arguments{items, 0};
  for (; arguments.count < PyTuple_Size(tuple) && arguments.count < most_parameters + 2; ++arguments.count)
    items[arguments.count] = PyTuple_GetItem(tuple, arguments.count);
  const Function& free = function_that_frees(arguments[0]);
  Reference self(PyType_GenericAlloc(type, 0));
  Handle& handle = as<Handle>(self);
  handle.owned = allocated(new (std::nothrow) Owned{nullptr, &free, &all_owned, all_owned.next});
  all_owned.next = all_owned.next->previous = handle.owned;
  if (keywords != nullptr) handle.borrows = shared(PyDict_GetItemString(keywords, "borrows"));
  if (arguments.count > 2 && Py_TYPE(arguments[2]) == type)
    handle.activity = as<Handle>(arguments[2]).activity;
  if (arguments.count > 1) call(function_named(arguments[1]), arguments.from(2), self);
  return self.release();
}

int visit_handle(PyObject* self, visitproc visit, void* arg) {
  Py_VISIT(as<Handle>(self).borrows);
  return 0;
}

int is_not_null(PyObject* self) { return as<Handle>(self).owned->handle != nullptr ? 1 : 0; }

PyObject* count_with(PyObject* self, PyObject* other) {
  as<Handle>(self).activity = other == Py_None ? nullptr : as_handle(other).activity;
  return shared(Py_None);
}

// Struct

const Field* find_field(const Struct& record, PyObject* name) {
  for (const Field& field : record.layout->fields) {
    if (PyUnicode_CompareWithASCIIString(name, field.variable.name) == 0) return &field;
  }
  return nullptr;
}

std::size_t bytes_of(const Field& field) {
  return field.variable.kind == Kind::i32 || field.variable.kind == Kind::op ? 4 : 8;
}

PyObject* read_field(const Struct& record, const Field& field) {
  Value value{};
  std::memcpy(&value, record.bytes + field.offset, bytes_of(field));
  return from_value(value, field.variable.kind);
}

PyObject* get_field(PyObject* self, PyObject* name) {
  const Field* field = find_field(as<Struct>(self), name);
  return field != nullptr ? read_field(as<Struct>(self), *field) : PyObject_GenericGetAttr(self, name);
}

int set_field(PyObject* self, PyObject* name, PyObject* object) {
  Struct& record = as<Struct>(self);
  const Field* field = find_field(record, name);
  if (field == nullptr || object == nullptr)
    checked(PyErr_Format(PyExc_AttributeError, "%s has no field %R to set", record.layout->name, name));
  const Value value = to_value(object, field->variable);
  if (record.kept == nullptr) record.kept = checked(PyDict_New());
  if (PyDict_SetItem(record.kept, name, object) != 0) throw Raised();
  std::memcpy(record.bytes + field->offset, &value, bytes_of(*field));
  // The generator makes sure that a callback's context follows it.
  if (field->variable.kind == Kind::callback)
    std::memcpy(record.bytes + field[1].offset, static_cast<void*>(&object), sizeof(void*));
  return 0;
}

PyObject* construct_struct(PyTypeObject* type, PyObject* /*tuple*/, PyObject* keywords) {
  const Reference type_name(PyObject_GetAttrString(reinterpret_cast<PyObject*>(type), "__name__"));
  Reference self(new_struct(type, layout_named(type_name)));
  PyObject *name = nullptr, *object = nullptr;
  for (Py_ssize_t place = 0; keywords != nullptr && PyDict_Next(keywords, &place, &name, &object) != 0;)
    set_field(self, name, object);
  return self.release();
}

int visit_struct(PyObject* self, visitproc visit, void* arg) {
  Py_VISIT(as<Struct>(self).kept);
  return 0;
}

void delete_struct(PyObject* self) {
  PyObject_GC_UnTrack(self);
  Py_CLEAR(as<Struct>(self).kept);
  std::free(as<Struct>(self).bytes);
  release_object(self);
}

// Memory

struct Memory {
  PyObject_HEAD PyObject* owner;
  Span span;
};

PyObject* new_memory(PyTypeObject* type, PyObject* tuple, PyObject* /*keywords*/) {
  PyObject* owner = nullptr;
  unsigned long long address = 0;
  Py_ssize_t bytes = 0;
  if (PyArg_ParseTuple(tuple, "OKn", &owner, &address, &bytes) == 0) throw Raised();
  PyObject* self = checked(PyType_GenericAlloc(type, 0));
  as<Memory>(self).owner = shared(owner);
  as<Memory>(self).span = {reinterpret_cast<char*>(address), bytes};
  return self;
}

int export_memory(PyObject* self, Py_buffer* view, int flags) {
  return PyBuffer_FillInfo(view, self, as<Memory>(self).span.data, as<Memory>(self).span.bytes, 0, flags);
}

void delete_memory(PyObject* self) {
  Py_CLEAR(as<Memory>(self).owner);
  release_object(self);
}

PyTypeObject* add_type(PyObject* module, const char* name, int bytes, unsigned flags, PyType_Slot* slots) {
  PyType_Spec specification{name, bytes, 0, static_cast<unsigned>(Py_TPFLAGS_DEFAULT | flags), slots};
  PyObject* type = checked(PyType_FromSpec(&specification));
  if (PyObject_SetAttrString(module, std::strchr(name, '.') + 1, type) != 0) throw Raised();
  return reinterpret_cast<PyTypeObject*>(type);
}

}  // namespace

void add_types(PyObject* module) {
  static PyMethodDef methods[] = {{"free", free_handle, METH_NOARGS, nullptr},
                                  {"count_with", Entry<count_with>::run, METH_O, nullptr},
                                  {}};
  static PyGetSetDef place[] = {
      {"place", [](PyObject* self, void*) { return shared(self); }, nullptr, nullptr, nullptr},
      {}};  // TRANSITION
  PyType_Slot handle[] = {
      slot<new_handle>(Py_tp_new),        {Py_tp_getset, place},  // TRANSITION
      slot<visit_handle>(Py_tp_traverse), slot<clear_handle>(Py_tp_clear),
      slot<is_not_null>(Py_nb_bool),      {Py_tp_dealloc, reinterpret_cast<void*>(delete_handle)},
      {Py_tp_methods, methods},           {}};
  PyType_Slot record[] = {slot<construct_struct>(Py_tp_new),
                          slot<visit_struct>(Py_tp_traverse),
                          slot<get_field>(Py_tp_getattro),
                          slot<set_field>(Py_tp_setattro),
                          {Py_tp_dealloc, reinterpret_cast<void*>(delete_struct)},
                          {}};
  PyType_Slot memory[] = {slot<new_memory>(Py_tp_new),
                          slot<export_memory>(Py_bf_getbuffer),
                          {Py_tp_dealloc, reinterpret_cast<void*>(delete_memory)},
                          {}};
  handle_type = add_type(module, "_mpimgr.Handle", sizeof(Handle), Py_TPFLAGS_HAVE_GC, handle);
  struct_type =
      add_type(module, "_mpimgr.Struct", sizeof(Struct), Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_BASETYPE, record);
  add_type(module, "_mpimgr.Memory", sizeof(Memory), 0, memory);
}

Handle& as_handle(PyObject* object) {
  if (Py_TYPE(object) != handle_type) checked(PyErr_Format(PyExc_TypeError, "%R is not a Handle", object));
  return as<Handle>(object);
}

PyObject* new_struct(PyTypeObject* type, const Layout& layout) {
  Reference self(PyType_GenericAlloc(type, 0));
  Struct& record = as<Struct>(self);
  record.layout = &layout;
  record.bytes = allocated(static_cast<char*>(std::calloc(1, layout.bytes)));
  const std::int64_t size = layout.bytes;
  std::memcpy(record.bytes, &size, sizeof size);
  return self.release();
}

PyObject* fields_of(PyObject* object) {
  if (!PyObject_TypeCheck(object, struct_type))
    checked(PyErr_Format(PyExc_TypeError, "%R is not a Struct", object));
  Reference result(PyDict_New());
  for (const Field& field : as<Struct>(object).layout->fields) {
    const Reference value(read_field(as<Struct>(object), field));
    if (PyDict_SetItemString(result, field.variable.name, value) != 0) throw Raised();
  }
  return result.release();
}

void free_all_handles() {
  for (Owned* owned = all_owned.next; owned != &all_owned; owned = owned->next)
    free_owned(*owned->free, std::exchange(owned->handle, nullptr));
}

}  // namespace binding
