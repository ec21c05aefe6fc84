#include "core/assert.hpp"

#include "core/format.hpp"

#include <cstdio>
#include <cstdlib>

namespace orrery::detail {

void fail_assertion(const char* condition, std::source_location location) {
  const std::string message = format_text("{}:{}: assertion failed in {}: {}\n", location.file_name(),
                                          location.line(), location.function_name(), condition);
  std::fputs(message.c_str(), stderr);
  std::abort();
}

}  // namespace orrery::detail
