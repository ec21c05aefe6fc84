// std::format behind a function call. A direct call instantiates about 100 KB of code in each translation
// unit, which takes seconds to optimise.
#pragma once

#include <orrery/core/error.hpp>

#include <format>
#include <string>
#include <string_view>

namespace orrery::detail {

/// Calls std::vformat.
std::string vformat_text(std::string_view format, std::format_args arguments);

/// Returns the same text as std::format. The format string is checked at compile time.
template <class... Arguments>
std::string format_text(std::format_string<const Arguments&...> format, const Arguments&... arguments) {
  return vformat_text(format.get(), std::make_format_args(arguments...));
}

/// Throws Error with a formatted message. The arguments are passed by value so that a caller's variables can
/// stay in registers on the path that does not throw.
template <class... Arguments>
[[noreturn, gnu::cold, gnu::noinline]] void throw_error(
    std::format_string<const std::type_identity_t<Arguments>&...> format,
    Arguments... arguments) {  // NOLINT(performance-unnecessary-value-param)
  throw Error(format_text(format, arguments...));
}

}  // namespace orrery::detail
