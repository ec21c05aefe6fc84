#include "core/format.hpp"

namespace orrery::detail {

std::string vformat_text(std::string_view format, std::format_args arguments) {
  return std::vformat(format, arguments);
}

}  // namespace orrery::detail
