#pragma once

#include <toml++/toml.h>

#include <string_view>

namespace orrery::detail::engine {

/// Parses the untrusted TOML `text`. Throws Error with the line number if it exceeds the limits on nesting
/// depth and value count, or has a syntax error. Common syntax errors get a suggested correction.
toml::table parse_toml(std::string_view text);

}  // namespace orrery::detail::engine
