#pragma once

#include <source_location>

namespace orrery::detail {

/// Prints `condition` and `location` to standard error, and aborts.
[[noreturn, gnu::cold]] void fail_assertion(const char* condition,
                                            std::source_location location = std::source_location::current());

}  // namespace orrery::detail

/// Checks an internal invariant, which no argument or file can violate. With NDEBUG the condition is compiled
/// but not evaluated. The sanitizer and fuzz presets leave NDEBUG undefined.
#ifdef NDEBUG
#define ORRERY_ASSERT(...) static_cast<void>(false && (__VA_ARGS__))
#else
#define ORRERY_ASSERT(...) \
  ((__VA_ARGS__) ? static_cast<void>(0) : ::orrery::detail::fail_assertion(#__VA_ARGS__))
#endif
