#include "record.hpp"

#include "core/format.hpp"

namespace orrery::python {
namespace {

using detail::format_text;

/// Returns the repr of a field's `value`, or only its size if that would be long.
std::string summarize_value(nb::handle value) {
  constexpr std::size_t max_item_count = 4;
  constexpr std::size_t max_character_count = 200;
  const bool is_text = nb::isinstance<nb::str>(value);
  if (is_text || is_array(value.ptr()) || nb::isinstance<nb::list>(value) ||
      nb::isinstance<nb::dict>(value)) {
    if (const std::size_t size = nb::len(value); size > (is_text ? max_character_count : max_item_count))
      return format_text("<{} {}>", size, is_text ? "characters" : "items");
  }
  return nb::cast<std::string>(nb::repr(is_array(value.ptr()) ? value.attr("tolist")() : value));
}

std::string describe_record(nb::handle self, const RecordFields& fields) {
  std::string arguments;
  for (const RecordField& field : fields) {
    if (field.name[0] == '_') continue;
    arguments += format_text("{}{}={}", arguments.empty() ? "" : ", ", field.name,
                             summarize_value(self.attr(field.name)));
  }
  return format_text("{}({})", nb::cast<std::string>(self.type().attr("__qualname__")), arguments);
}

nb::tuple reduce_record(nb::handle self, const RecordFields& fields) {
  const nb::dict state;
  for (const RecordField& field : fields) state[field.name] = self.attr(field.name);
  return reduce_to_state(self.type(), state);
}

template <class Function, class... Extra>
void define_method(nb::handle type, const char* name, Function function, const Extra&... extra) {
  nb::cpp_function_def(std::move(function), nb::scope(type), nb::name(name), nb::is_method(), extra...);
}

}  // namespace

void define_record_methods(nb::handle type, const RecordFields& fields) {
  define_method(type, "__repr__", [&fields](nb::handle self) { return describe_record(self, fields); });
  define_method(
      type, "__reduce__", [&fields](nb::handle self) { return reduce_record(self, fields); },
      nb::sig(reduce_signature));
}

void restore_record_fields(void* record, const RecordFields& fields, const nb::dict& state) {
  for (const auto [key, value] : state) {
    const auto name = nb::cast<std::string>(key);
    const auto field = std::ranges::find(fields, name, &RecordField::name);
    if (field == fields.end())
      detail::throw_error("the pickle has the unknown field {:?}; a later version of orrery wrote it", name);
    field->assign(record, value);
  }
}

nb::tuple reduce_to_state(nb::handle type, nb::handle state) {
  return nb::make_tuple(nb::module_::import_("copyreg").attr("__newobj__"), nb::make_tuple(type), state);
}

nb::tuple reduce_call(const nb::tuple& call) {
  const nb::object name_and_arguments = nb::handle(call)[nb::slice(nb::int_(1), nb::none(), nb::none())];
  return nb::make_tuple(nb::module_::import_("operator").attr("methodcaller")(*name_and_arguments),
                        nb::make_tuple(call[0]));
}

void forbid_pickling(nb::handle type) {
  const auto raise_type_error = [](nb::handle self) -> nb::tuple {
    const std::string message =
        format_text("{} cannot be pickled; pickle its inputs, and build one in each process",
                    nb::inst_name(self).c_str());
    throw nb::type_error(message.c_str());
  };
  define_method(type, "__reduce__", raise_type_error, nb::sig(reduce_signature));
}

}  // namespace orrery::python
