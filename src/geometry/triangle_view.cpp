#include <orrery/geometry/triangle_view.hpp>

#include "core/validate.hpp"

namespace orrery::detail {

void throw_incomplete_triangle(std::size_t count) {
  throw_invalid_argument("the number of triangle indices or vertices", "a multiple of 3", count);
}

}  // namespace orrery::detail
