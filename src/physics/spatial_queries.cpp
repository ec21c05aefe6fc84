#include "physics/spatial_queries.hpp"

namespace orrery::detail::physics {

std::optional<BodyHit> raycast_bodies(const Simulation& simulation, const DRay& ray,
                                      const BodyFilter& filter) {
  const double direction_length = compute_robust_length(ray.direction);
  std::optional<BodyHit> nearest_hit;
  DRay clipped_ray = ray;
  // Tests the parts of one body, and returns the distance to the nearest hit so far.
  const auto raycast_body = [&](BroadPhase::Handle proxy) -> std::optional<float> {
    const std::uint32_t body = simulation.pairs.get_body(proxy);
    if (!filter.accepts(simulation.bodies, body)) return std::nullopt;
    for_each_part_along(
        simulation.bodies, body, clipped_ray, 0,
        [&](std::uint32_t part, const Shape& part_shape, const Transform& part_transform) {
          if (const std::optional<Hit> hit = orrery::raycast(part_shape, part_transform, clipped_ray)) {
            nearest_hit = {*hit, simulation.bodies.get_handle(body), part};
            clipped_ray.max_t = hit->t;
          }
        });
    return nearest_hit ? std::optional(round_up<float>(nearest_hit->t * direction_length)) : std::nullopt;
  };
  // The broad phase uses floats. The margin of each body's fat bounds exceeds the ray's rounding error.
  const Ray unit_ray{ray.origin, ray.direction / direction_length,
                     static_cast<float>(ray.max_t * direction_length)};
  static_cast<void>(simulation.pairs.broad_phase().raycast(unit_ray, filter.mask, std::cref(raycast_body)));
  return nearest_hit;
}

std::optional<BodyHit> sweep_bodies(const Simulation& simulation, const Shape& moving,
                                    const Transform& moving_transform, const glm::dvec3& translation,
                                    const BodyFilter& filter) {
  const DSphere bounds = moving.bounds(moving_transform);
  // Query the broad phase along the path with up to 64 spheres, nearest first, until one contains a hit.
  const double length = glm::length(translation);
  const double segment_count = std::min(std::floor(length / (4 * bounds.radius + 1e-300)) + 1, 64.0);
  thread_local std::vector<BroadPhase::Handle> proxies;
  thread_local std::vector<BroadPhase::Handle> previous_proxies;
  proxies.clear();
  std::optional<BodyHit> first_hit;
  DRay path{bounds.center, translation, 1};
  for (int segment = 0; segment < segment_count && !(first_hit && first_hit->t * segment_count <= segment);
       ++segment) {
    std::swap(proxies, previous_proxies);
    simulation.pairs.broad_phase().query(
        to_float({bounds.center + (segment + 0.5) / segment_count * translation,
                  bounds.radius + length / (2 * segment_count)}),
        proxies, filter.mask);
    std::ranges::sort(proxies);
    for (const BroadPhase::Handle proxy : proxies) {
      const std::uint32_t body = simulation.pairs.get_body(proxy);
      if (!filter.accepts(simulation.bodies, body) || std::ranges::binary_search(previous_proxies, proxy))
        continue;
      for_each_part_along(simulation.bodies, body, path, bounds.radius,
                          [&](std::uint32_t part, const Shape& part_shape, const Transform& part_transform) {
                            const std::optional<Hit> hit = orrery::sweep(part_shape, part_transform, moving,
                                                                         moving_transform, translation);
                            if (!hit || (first_hit && hit->t >= first_hit->t)) return;
                            first_hit = {*hit, simulation.bodies.get_handle(body), part};
                            path.max_t = hit->t;
                          });
    }
  }
  return first_hit;
}

}  // namespace orrery::detail::physics
