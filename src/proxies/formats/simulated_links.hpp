// A robot's spheres for the formats that a simulator reads.
#pragma once

#include <orrery/proxies/sphere_model.hpp>

#include "proxies/inertial.hpp"

namespace orrery::detail::proxies {

/// A link whose geometry is replaced by spheres.
struct SimulatedLink {
  /// The index in `Robot::links`.
  std::size_t index;
  /// None is empty.
  std::vector<DSphere> spheres;
  /// The mass of the original geometry, if the link has no inertial and the spheres differ from that
  /// geometry.
  std::optional<Inertial> added_inertial;
};

/// Returns the links that have a group in `spheres`, in order. Throws Error if `spheres` has an attached
/// object, or if a group's name is not that of a link with geometry.
std::vector<SimulatedLink> collect_simulated_links(const Robot& robot, const SphereModel& spheres);

}  // namespace orrery::detail::proxies
