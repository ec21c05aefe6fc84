// Orrery links the system's older meshoptimizer, which exports the same symbols as the peer's release. The
// peer is therefore loaded with dlopen() and RTLD_LOCAL.
#include "peers/bounds_peers.hpp"

#include <dlfcn.h>
#include ORRERY_MESHOPTIMIZER_HEADER

#include <stdexcept>

namespace orrery::bench {

DSphere fit_meshoptimizer_sphere(std::span<const glm::vec3> points) {
  static void* const library = ::dlopen(ORRERY_MESHOPTIMIZER_LIBRARY, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw std::runtime_error("cannot load " ORRERY_MESHOPTIMIZER_LIBRARY);
  static const auto compute_sphere_bounds = reinterpret_cast<decltype(&meshopt_computeSphereBounds)>(
      ::dlsym(library, "meshopt_computeSphereBounds"));
  const meshopt_Bounds bounds =
      compute_sphere_bounds(&points[0].x, points.size(), sizeof(glm::vec3), nullptr, 0);
  return {{bounds.center[0], bounds.center[1], bounds.center[2]}, bounds.radius};
}

}  // namespace orrery::bench
