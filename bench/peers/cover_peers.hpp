// Adapters for the peers of the cover suite. Each is defined only if its library is installed.
#pragma once

#include <orrery/assets/model.hpp>
#include <orrery/cover/decompose.hpp>

#include <vector>

namespace orrery::bench {

/// Returns CoACD's convex decomposition of `mesh`, with its default settings.
std::vector<ConvexHull> decompose_with_coacd(const Mesh& mesh);

}  // namespace orrery::bench
