// Generalised winding numbers, from Jacobson, Kavan and Sorkine-Hornung, "Robust inside-outside segmentation
// using generalized winding numbers", 2013: the signed solid angle of a mesh at a point, divided by 4 pi.
//
// They are computed exactly, without a sum over triangles. Extruding the boundary edges to infinity, opposite
// to the direction of a ray from the point, closes the mesh, and the winding number of a closed mesh is the
// ray's signed crossing count. Each extruded edge subtends one spherical triangle, whose solid angle has a
// closed form (Van Oosterom and Strackee, 1983) and is subtracted again.
#include "collision/query/traversal.hpp"

#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "collision/shape/winding.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::collision::HWY_NAMESPACE {

/// Returns the contribution of the boundary edges of `solid` to the winding number at `point`. The columns of
/// `ray_basis` are orthonormal, and the last is the ray's direction.
double compute_boundary_term(const SolidInterior& solid, const glm::dvec3& point,
                             const glm::dmat3& ray_basis) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::CappedTag<double, bvh_width> tag;
  const auto zero = hn::Zero(tag);
  const auto one = hn::Set(tag, 1);
  // Half of each solid angle is the argument of a complex number. Multiplying those numbers adds the angles
  // without an arctangent, and full revolutions are counted when the product crosses the negative real axis.
  auto real = one;
  auto imaginary = zero;
  auto revolutions = zero;
  for (const std::array<Vec3x8, 2>& edges : solid.boundary_edges) {
    for (std::size_t i = 0; i < bvh_width; i += hn::Lanes(tag)) {
      // Returns (x, y, length - z) of the vector from `point` to an endpoint, in `ray_basis`.
      const auto project_endpoint = [&](const Vec3x8& endpoints) HWY_ATTR {
        const auto load_offset = [&](int axis) HWY_ATTR {
          return hn::PromoteTo(tag, hn::Load(hn::Rebind<float, decltype(tag)>(), &endpoints[axis][i])) -
                 hn::Set(tag, point[axis]);
        };
        const auto project_offset = [&, dx = load_offset(0), dy = load_offset(1),
                                     dz = load_offset(2)](int axis) HWY_ATTR {
          return hn::MulAdd(
              dx, hn::Set(tag, ray_basis[axis].x),
              hn::MulAdd(dy, hn::Set(tag, ray_basis[axis].y), dz * hn::Set(tag, ray_basis[axis].z)));
        };
        const auto x = project_offset(0);
        const auto y = project_offset(1);
        const auto z = project_offset(2);
        return std::array{x, y, hn::Sqrt(hn::MulAdd(x, x, hn::MulAdd(y, y, z * z))) - z};
      };
      const auto [start_x, start_y, start_w] = project_endpoint(edges[0]);
      const auto [end_x, end_y, end_w] = project_endpoint(edges[1]);
      // The sine and the cosine of half the solid angle, with a common positive factor.
      const auto sine = start_y * end_x - start_x * end_y;
      const auto cosine = hn::MulAdd(
          start_w, end_w, hn::MulAdd(start_x, end_x, hn::MulAdd(start_y, end_y, hn::Set(tag, 1e-200))));
      const auto next_real = real * cosine - imaginary * sine;
      const auto next_imaginary = real * sine + imaginary * cosine;
      const auto one_if_negative = [&](auto value)
                                       HWY_ATTR { return hn::IfThenElseZero(hn::Lt(value, zero), one); };
      const auto was_below_axis = one_if_negative(imaginary);
      const auto is_clockwise = one_if_negative(sine);
      const auto is_below_axis = one_if_negative(next_imaginary);
      revolutions = revolutions + (one - was_below_axis) * (one - is_clockwise) * is_below_axis -
                    was_below_axis * is_clockwise * (one - is_below_axis);
      // Renormalising prevents the product from overflowing or underflowing.
      const auto inverse_norm = one / (hn::Abs(next_real) + hn::Abs(next_imaginary));
      real = next_real * inverse_norm;
      imaginary = next_imaginary * inverse_norm + zero;  // Adding zero converts -0 to +0.
    }
  }
  std::array<double, bvh_width> real_parts;
  std::array<double, bvh_width> imaginary_parts;
  hn::StoreU(real, tag, real_parts.data());
  hn::StoreU(imaginary, tag, imaginary_parts.data());
  double boundary_term = hn::GetLane(hn::SumOfLanes(tag, revolutions));
  for (std::size_t i = 0; i < hn::Lanes(tag); ++i)
    boundary_term += std::atan2(imaginary_parts[i], real_parts[i]) / (2 * std::numbers::pi);
  return boundary_term;
}

}  // namespace orrery::detail::collision::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery::detail::collision {
namespace {

HWY_EXPORT(compute_boundary_term);

}  // namespace

DRay make_crossing_ray(const glm::dvec3& point, const glm::dvec3& mesh_center) {
  const glm::dvec3 offset = point - mesh_center;
  return {point,
          {std::copysign(std::numbers::egamma, offset.x), std::copysign(1.0, offset.y),
           std::copysign(std::numbers::ln2, offset.z)}};
}

double compute_winding_number(const ShapeData& mesh, const glm::dvec3& point) {
  if (!mesh.solid) return 0;
  const DRay ray = make_crossing_ray(point, mesh.box.center);
  const int crossing_count = count_signed_crossings(mesh.bvh, ray);
  if (mesh.solid->boundary_edges.empty()) return crossing_count;
  const glm::dvec3 z_axis = glm::normalize(ray.direction);
  const glm::dvec3 x_axis = perpendicular(z_axis);
  return crossing_count + HWY_DYNAMIC_DISPATCH(compute_boundary_term)(
                              *mesh.solid, point, {x_axis, glm::cross(z_axis, x_axis), z_axis});
}

bool is_inside_solid(const ShapeData& mesh, const glm::dvec3& point) {
  return is_in_bounding_box(mesh, point) && std::abs(compute_winding_number(mesh, point)) >= 0.5;
}

}  // namespace orrery::detail::collision
#endif
