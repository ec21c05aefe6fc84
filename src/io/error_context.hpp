#pragma once

#include <orrery/core/cancelled.hpp>

#include <cstring>
#include <filesystem>
#include <new>

namespace orrery::detail {

/// Returns the English message for the errno value `number`. strerror() would translate it, in the encoding
/// of the global locale.
inline std::string describe_error_number(int number) {
  const char* message = ::strerrordesc_np(number);
  return message == nullptr ? "system error " + std::to_string(number) : message;
}

/// Returns `function()`. Rethrows an Error, a filesystem_error or a bad_alloc as an Error whose message
/// starts with the path `file`. Cancelled propagates unchanged.
template <class Function>
auto with_file_context(const std::filesystem::path& file, const Function& function) {
  try {
    return function();
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    throw Error(file.string() + ": " + error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    throw Error(file.string() + ": " + describe_error_number(error.code().value()));
  } catch (const std::bad_alloc&) {
    throw Error(file.string() + ": out of memory");
  }
}

}  // namespace orrery::detail
