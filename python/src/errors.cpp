// Exceptions and warnings.
#include <orrery/core/cancelled.hpp>

#include "bindings.hpp"

namespace orrery::python {
namespace {

// The module keeps these classes alive.
nb::handle error_type;
nb::handle cancelled_type;
nb::handle warning_type;

/// The function `orrery._messages.translate_message`. Its reference is never released.
nb::handle message_translator;

nb::handle define_exception(nb::module_& module, const char* name, nb::handle base, const char* doc) {
  const std::string qualified_name = nb::cast<std::string>(module.attr("__name__")) + '.' + name;
  const nb::handle type = PyErr_NewExceptionWithDoc(qualified_name.c_str(), doc, base.ptr(), nullptr);
  if (!type) throw nb::python_error();
  module.attr(name) = type;
  return type;
}

/// Returns `message` translated, and with an escape for each byte that is not UTF-8, so that it can be
/// printed.
nb::object decode_message(const std::string& message) {
  return message_translator(
      nb::steal<nb::str>(PyUnicode_DecodeUTF8(message.data(), std::ssize(message), "backslashreplace")));
}

void translate_exception(const std::exception_ptr& exception, void* /*payload*/) {
  try {
    std::rethrow_exception(exception);
  } catch (const Cancelled& error) {
    PyErr_SetString(cancelled_type.ptr(), error.what());
  } catch (const Error& error) {
    // If a signal handler raises an exception during the translation, that one is raised instead.
    nb::detail::call_without_throwing(false, [&] {
      PyErr_SetObject(error_type.ptr(), decode_message(error.what()).ptr());
      return true;
    });
  }
}

}  // namespace

std::string translate_message(const std::string& message) {
  return nb::cast<std::string>(message_translator(message));
}

void issue_warnings(std::span<const std::string> messages) {
  for (const std::string& message : messages)
    nb::module_::import_("warnings").attr("warn")(decode_message(message), warning_type);
}

void bind_errors(nb::module_& module) {
  error_type =
      define_exception(module, "Error", PyExc_RuntimeError,
                       "Malformed data, an invalid argument or a stale handle. The message names it.");
  cancelled_type = define_exception(module, "Cancelled", error_type, "A `progress` callback returned False.");
  warning_type = define_exception(module, "DataWarning", PyExc_UserWarning,
                                  "A problem that did not stop the call, such as content that was skipped.");
  message_translator = nb::getattr(nb::module_::import_("orrery._messages"), "translate_message").release();
  nb::register_exception_translator(translate_exception);
}

}  // namespace orrery::python
