#include "collision/shape/moments.hpp"

#include <orrery/bounds/sphere_ops.hpp>
#include <orrery/collision/broad_phase.hpp>

#include <numbers>

namespace orrery::detail::collision {
namespace {

using std::numbers::pi;

glm::dmat3 compute_outer_square(const glm::dvec3& v) { return glm::outerProduct(v, v); }

/// Returns the moments of the tetrahedron with the vertices 0, `a`, `b` and `c`. Their sign is that of its
/// winding.
Moments compute_tetrahedron_moments(const glm::dvec3& a, const glm::dvec3& b, const glm::dvec3& c) {
  const double volume = glm::dot(a, glm::cross(b, c)) / 6;
  return {volume, volume / 4 * (a + b + c),
          volume / 20 *
              (compute_outer_square(a) + compute_outer_square(b) + compute_outer_square(c) +
               compute_outer_square(a + b + c))};
}

/// Returns the moments of a cylinder along the y axis, centred on the origin.
Moments compute_cylinder_moments(double radius, double half_length) {
  const double volume = 2 * half_length * pi * radius * radius;
  glm::dmat3 second(volume * radius * radius / 4);
  second[1][1] = volume * half_length * half_length / 3;
  return {volume, glm::dvec3(0), second};
}

/// Returns the moments of the capsule with radius `r` around the segment from `a` to `b`: a cylinder and two
/// hemispheres.
Moments compute_capsule_moments(const glm::dvec3& a, const glm::dvec3& b, double r) {
  const double half_extent = glm::distance(a, b) / 2, cylinder_volume = 2 * half_extent * pi * r * r,
               sphere_volume = 4 * pi / 3 * r * r * r;
  const double radial_moment = r * r * (cylinder_volume / 4 + sphere_volume / 5);
  const double axial_moment =
      cylinder_volume * half_extent * half_extent / 3 +
      sphere_volume * (half_extent * half_extent + 0.75 * half_extent * r + r * r / 5);
  const glm::dmat3 axis = half_extent > 0 ? compute_outer_square((b - a) / (2 * half_extent)) : glm::dmat3(0);
  return Moments{cylinder_volume + sphere_volume, glm::dvec3(0),
                 glm::dmat3(radial_moment) + (axial_moment - radial_moment) * axis}
      .transformed({glm::dmat3(1), (a + b) / 2.0});
}

/// Returns the moments of the union of `spheres`. A sphere that overlaps no other is exact. The others are
/// sampled on a grid, with each sample weighted by the reciprocal of the number of spheres that contain it.
Moments compute_union_moments(std::span<const DSphere> spheres) {
  BroadPhase broad_phase;
  for (const DSphere& sphere : spheres) broad_phase.add(to_float(sphere));
  constexpr int grid_size = 12;
  std::vector<glm::dvec3> samples;
  for (int cell = 0; cell < grid_size * grid_size * grid_size; ++cell) {
    const glm::dvec3 p =
        (2.0 * glm::dvec3(glm::ivec3(cell, cell / grid_size, cell / grid_size / grid_size) % grid_size) +
         1.0) /
            double{grid_size} -
        1.0;
    if (length2(p) < 1) samples.push_back(p);
  }
  Moments total;
  std::vector<BroadPhase::Handle> neighbors;
  for (const DSphere& sphere : spheres) {
    if (!(sphere.radius > 0)) continue;
    const Moments sphere_moments = compute_capsule_moments(sphere.center, sphere.center, sphere.radius);
    broad_phase.query(to_float(sphere), neighbors);
    double weight_sum = 0;
    Moments sampled_moments;
    for (const glm::dvec3& sample : samples) {
      const glm::dvec3 p = sphere.center + sphere.radius * sample;
      const auto containing_count = std::ranges::count_if(neighbors, [&](BroadPhase::Handle other) {
        return length2(p - spheres[other.index].center) <=
               spheres[other.index].radius * spheres[other.index].radius;
      });
      const double weight = 1.0 / static_cast<double>(std::max<std::ptrdiff_t>(containing_count, 1));
      weight_sum += weight;
      sampled_moments.add(compute_point_moments(p), weight);
    }
    const auto count = static_cast<double>(samples.size());
    if (weight_sum == count) {
      total.add(sphere_moments);
    } else {
      total.add(sampled_moments, sphere_moments.volume / count);
    }
  }
  return total;
}

/// Returns the moments of the hull `convex`, or zeros if it is flat.
Moments compute_hull_moments(const Convex& convex) {
  Moments total;
  for (const Hull::Face& face : convex.hull->faces()) {
    const auto vertex = [&](std::size_t i) { return convex.hull->vertices()[face.vertex_indices[i]]; };
    for (std::size_t i = 2; i < face.vertex_indices.size(); ++i)
      total.add(compute_tetrahedron_moments(vertex(0), vertex(i - 1), vertex(i)));
  }
  return total.volume > 1e-12 ? total.transformed({glm::dmat3(1), convex.origin()}) : Moments();
}

}  // namespace

Moments Moments::transformed(const Similarity& transform) const {
  const double volume_scale = transform.scale * transform.scale * transform.scale;
  const glm::dmat3 linear = transform.scale * transform.rotation;
  const glm::dvec3 rotated_first = linear * first;
  return {volume_scale * volume, volume_scale * (rotated_first + volume * transform.translation),
          volume_scale * (linear * second * glm::transpose(linear) +
                          glm::outerProduct(rotated_first, transform.translation) +
                          glm::outerProduct(transform.translation, rotated_first) +
                          volume * compute_outer_square(transform.translation))};
}

glm::dmat3 Moments::compute_covariance() const {
  return second - volume * compute_outer_square(get_center());
}

glm::dmat3 Moments::compute_inertia() const {
  const glm::dmat3 covariance = compute_covariance();
  return glm::dmat3(covariance[0][0] + covariance[1][1] + covariance[2][2]) - covariance;
}

Moments compute_moments(const ShapeData& shape) {
  const Convex& convex = shape.convex;
  if (shape.kind == Shape::Kind::spheres) return compute_union_moments(shape.spheres);
  if (shape.kind == Shape::Kind::hull) return compute_hull_moments(convex);
  if (shape.kind == Shape::Kind::box) {
    const glm::dvec3 half_extent = convex.scale();
    const double volume = 8 * half_extent.x * half_extent.y * half_extent.z;
    const glm::dvec3 covariance = volume / 3 * half_extent * half_extent;
    return {volume, glm::dvec3(0), {covariance.x, 0, 0, 0, covariance.y, 0, 0, 0, covariance.z}};
  }
  if (shape.kind == Shape::Kind::cylinder)
    return compute_cylinder_moments(convex.scale().x, convex.scale().y);
  if (shape.kind != Shape::Kind::mesh)
    return compute_capsule_moments(convex.points[0], convex.points[1], convex.radius);
  Moments centered, total;
  for (std::uint32_t slot = 0; slot < shape.bvh.slot_count(); ++slot) {
    if (shape.bvh.is_padding(slot) || !shape.bvh.is_solid(slot)) continue;
    const auto [a, b, c] = shape.bvh.vertices(slot);
    centered.add(compute_tetrahedron_moments(a - shape.bounds.center, b - shape.bounds.center,
                                             c - shape.bounds.center));
  }
  total.add(centered.transformed({glm::dmat3(1), shape.bounds.center}), std::copysign(1.0, centered.volume));
  return total;
}

Moments compute_point_moments(const glm::dvec3& point) { return {1, point, compute_outer_square(point)}; }

Moments compute_moments_about(const Shape& shape, const Transform& transform, const glm::dvec3& origin) {
  TransformedShape instance(shape, transform);
  instance.to_world.translation -= origin;
  return compute_moments(*instance.data).transformed(instance.to_world);
}

bool is_positive_definite(const glm::dmat3& matrix) {
  // Sylvester's criterion: every leading principal minor is positive.
  return matrix[0][0] > 0 && glm::determinant(glm::dmat2(matrix)) > 0 && glm::determinant(matrix) > 0;
}

bool is_plausible_solid(const Moments& mesh_moments, double cover_volume) {
  return mesh_moments.volume > 1e-4 * cover_volume && mesh_moments.volume < 1.1 * cover_volume &&
         is_positive_definite(mesh_moments.compute_covariance() / mesh_moments.volume);
}

}  // namespace orrery::detail::collision
