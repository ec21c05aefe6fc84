// Immutable Python classes for C++ structs, with a repr and pickling.
#pragma once

#include "casters.hpp"

#include <functional>

namespace orrery::python {

inline constexpr const char* reduce_signature = "def __reduce__(self) -> tuple[typing.Any, ...]";

/// Returns the result of `__reduce__` that passes `state` to `__setstate__` of a new instance of `type`.
nb::tuple reduce_to_state(nb::handle type, nb::handle state);

/// A field of a record. `assign` sets it in the struct at the given address, from a Python value.
struct RecordField {
  const char* name;
  std::function<void(void*, nb::handle)> assign;
};
using RecordFields = std::vector<RecordField>;

/// Defines `__repr__` and `__reduce__` for the record class `type`. `fields` must never be destroyed.
void define_record_methods(nb::handle type, const RecordFields& fields);

/// Sets the fields of the struct `record` that `state` names. Throws Error for an unknown field.
void restore_record_fields(void* record, const RecordFields& fields, const nb::dict& state);

/// The Python class of the struct `T`. Its fields are read-only, so an array can view their memory.
///
/// A pickle stores the fields by name. It therefore loads in any later release that only adds fields, which
/// keep their defaults.
template <class T>
class Record : public nb::class_<T> {
 public:
  Record(nb::handle scope, const char* name, const char* doc)
      : nb::class_<T>(scope, name, doc, nb::is_final()) {
    define_record_methods(*this, fields);
    this->def("__setstate__", [](T* self, const nb::typed<nb::dict, nb::str, nb::object>& state) {
      T record{};
      restore_record_fields(&record, fields, state);
      new (self) T(std::move(record));
    });
  }

  /// Adds `member` as the attribute `name`. The repr omits a name that starts with an underscore.
  template <class Field, class Owner>
  Record& add_field(const char* name, Field Owner::* member, const char* doc) {
    this->def_ro(name, member, doc);
    return add_pickled_member(name, member);
  }

  /// Adds the Python object `member` as the attribute `name`. If it is null, the first access sets it to
  /// `create(record)`.
  template <class Field, class Create>
  Record& add_lazy_field(const char* name, Field T::* member, Create create, const char* doc) {
    this->def_prop_ro(
        name,
        [=](T& self) -> Field {
          if (!(self.*member).is_valid()) self.*member = create(self);
          return self.*member;
        },
        doc);
    return add_pickled_member(name, member);
  }

 private:
  template <class Field, class Owner>
  Record& add_pickled_member(const char* name, Field Owner::* member) {
    fields.push_back({name, [member](void* record, nb::handle value) {
                        static_cast<T*>(record)->*member = nb::cast<Field>(value);
                      }});
    return *this;
  }

  inline static RecordFields fields;
};

/// Defines the hashable class of the handle type `Handle`.
template <class Handle>
void bind_handle(nb::handle scope, const char* name, const char* doc) {
  Record<Handle>(scope, name, doc)
      .add_field("index", &Handle::index, "The slot. Slots are dense, and are reused after a removal.")
      .add_field("generation", &Handle::generation,
                 "Distinguishes the elements that occupy one slot over time.")
      .def(
          "__eq__", [](const Handle& self, const Handle& other) { return self == other; }, nb::is_operator(),
          nb::sig("def __eq__(self, other: object, /) -> bool"))
      .def("__hash__", [](const Handle& self) { return self.index; });
}

/// Defines the Python enumeration of `Enum`.
template <class Enum>
void bind_enum(nb::handle scope, const char* name, const char* doc,
               std::initializer_list<std::pair<const char*, Enum>> members) {
  nb::enum_<Enum> type(scope, name, doc);
  for (const auto& [member_name, value] : members) type.value(member_name, value);
}

/// An immutable C++ object whose state is private. Its pickle repeats the call that created it.
template <class T>
struct Reconstructible {
  T value;
  /// The tuple (receiver, method name, argument, ...). None of them can change.
  nb::tuple call;
};

/// Returns the result of `__reduce__` that repeats `call`, a `Reconstructible::call`.
nb::tuple reduce_call(const nb::tuple& call);

/// Defines the Python class of `Reconstructible<T>`.
template <class T>
nb::class_<Reconstructible<T>> bind_reconstructible(nb::handle scope, const char* name, const char* doc) {
  return nb::class_<Reconstructible<T>>(scope, name, doc, nb::is_final())
      .def(
          "__reduce__", [](const Reconstructible<T>& self) { return reduce_call(self.call); },
          nb::sig(reduce_signature));
}

/// Makes pickling an instance of the mutable class `type` raise a TypeError that says what to do instead.
void forbid_pickling(nb::handle type);

}  // namespace orrery::python
