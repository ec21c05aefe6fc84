// Fuzz targets for the bounds, collision, cover and physics APIs. For any input, a call must throw Error or
// return a result without NaN. For input without extreme values, related queries must also be consistent.
#include <orrery/bounds.hpp>
#include <orrery/collision.hpp>
#include <orrery/cover.hpp>
#include <orrery/physics.hpp>

#include "fuzz.hpp"
#include "input_decoder.hpp"

#include <algorithm>
#include <cstdint>
#include <set>

namespace orrery::fuzz {
namespace {

/// An absolute tolerance, far above the rounding error for input without extreme values.
constexpr double tolerance = 1e-3;

bool is_finite(const glm::dvec3& vector) {
  return std::isfinite(vector.x) && std::isfinite(vector.y) && std::isfinite(vector.z);
}

bool is_unit_length(const glm::dvec3& vector) { return std::abs(glm::length(vector) - 1) < tolerance; }

/// Returns whether `sphere` contains the sphere of `radius` around `center`. The test uses extended
/// precision, and allows only for its own rounding error.
template <class Scalar>
bool encloses(const BasicSphere<Scalar>& sphere, const glm::vec<3, Scalar>& center, long double radius = 0) {
  using ExtendedVec3 = glm::vec<3, long double>;
  const ExtendedVec3 offset = ExtendedVec3(center) - ExtendedVec3(sphere.center);
  return std::hypot(offset.x, offset.y, offset.z) + radius <= sphere.radius * (1 + 1e-18L);
}

/// Fits spheres to points and to spheres, at scales from 2^-128 to 2^127.
template <class Scalar>
void fuzz_enclosing_sphere(std::string_view input) {
  using Point = glm::vec<3, Scalar>;
  InputDecoder decoder(input);
  const Scalar scale = std::ldexp(Scalar{1}, static_cast<int>(decoder.read_byte()) - 128);
  std::vector<Point> points = decoder.read_points<Scalar>(100);
  for (Point& point : points) point *= scale;
  for (const FitMethod method : {FitMethod::exact, FitMethod::bubble, FitMethod::ritter, FitMethod::box}) {
    const BasicSphere<Scalar> sphere = enclosing_sphere(BasicPointView<Scalar>(points), method);
    check_invariant(is_finite(sphere.center) && std::isfinite(sphere.radius), "enclosing_sphere() is finite");
    for (const Point& point : points)
      check_invariant(encloses(sphere, point), "enclosing_sphere() contains every point");
  }

  std::vector<BasicSphere<Scalar>> spheres;
  spheres.reserve(points.size());
  for (const Point& point : points)
    spheres.push_back({point, static_cast<Scalar>(decoder.read_length()) * scale});
  const BasicSphere<Scalar> bounds = enclosing_sphere(spheres);
  const BasicSphere<Scalar> merged = merge(spheres.front(), spheres.back());
  for (const auto& [center, radius] : spheres)
    check_invariant(encloses(bounds, center, radius), "enclosing_sphere() contains every sphere");
  check_invariant(encloses(merged, spheres.front().center, spheres.front().radius),
                  "merge() contains its first argument");
}

/// Runs the distance, contact and intersection queries on two shapes.
void fuzz_pair_queries(std::string_view input) {
  InputDecoder decoder(input);
  const Shape shape_a = decoder.read_shape();
  const Shape shape_b = decoder.read_shape();
  const Transform transform_a = decoder.read_transform();
  const Transform transform_b = decoder.read_transform();

  const Separation separation = distance(shape_a, transform_a, shape_b, transform_b);
  check_invariant(separation.distance >= 0 && is_finite(separation.on_a) && is_finite(separation.on_b),
                  "distance() is non-negative and its closest points are finite");
  std::vector<Contact> manifold;
  contacts(shape_a, transform_a, shape_b, transform_b, manifold);
  for (const Contact& contact : manifold) {
    check_invariant(
        is_finite(contact.point) && is_unit_length(contact.normal) && std::isfinite(contact.depth),
        "a contact is finite and has a unit normal");
  }
  const bool is_intersecting = intersects(shape_a, transform_a, shape_b, transform_b);

  if (decoder.has_extreme_values()) return;
  check_invariant(is_intersecting == (separation.distance == 0) && is_intersecting != manifold.empty(),
                  "intersects(), distance() and contacts() agree");
  check_invariant(std::abs(glm::distance(separation.on_a, separation.on_b) - separation.distance) < tolerance,
                  "Separation::distance is the distance between on_a and on_b");
  check_invariant(contains(shape_a, transform_a, separation.on_a) ||
                      closest_point(shape_a, transform_a, separation.on_a).distance < tolerance,
                  "Separation::on_a is in or on the first shape");
}

/// Runs the point, ray and sphere-sweep queries on one shape.
void fuzz_shape_queries(std::string_view input) {
  constexpr double min_sweep_radius = 0.01;
  InputDecoder decoder(input);
  const Shape shape = decoder.read_shape();
  const Transform transform = decoder.read_transform();
  const DRay ray{decoder.read_vec3(), decoder.read_vec3()};

  const Nearest nearest = closest_point(shape, transform, ray.origin);
  check_invariant(nearest.distance >= 0 && is_finite(nearest.point),
                  "closest_point() is finite and its distance is non-negative");
  const std::optional<Hit> ray_hit = raycast(shape, transform, ray);
  const std::optional<Hit> sweep_hit =
      sweep_sphere(shape, transform, ray, min_sweep_radius + decoder.read_length());
  for (const std::optional<Hit>& hit : {ray_hit, sweep_hit}) {
    check_invariant(!hit || (hit->t >= 0 && is_finite(hit->point) && is_unit_length(hit->normal)),
                    "a hit has a non-negative t, a finite point and a unit normal");
  }
  const DSphere bounds = shape.bounds(transform);

  if (decoder.has_extreme_values()) return;
  check_invariant(encloses({bounds.center, bounds.radius + tolerance}, nearest.point),
                  "Shape::bounds() contains the closest point");
  check_invariant(ray_hit.has_value() == intersects(shape, transform, ray),
                  "raycast() and intersects() agree");
  if (!ray_hit) return;
  check_invariant(closest_point(shape, transform, ray_hit->point).distance < tolerance,
                  "a ray's hit point is on the shape");
  check_invariant(sweep_hit && (sweep_hit->t - ray_hit->t) * glm::length(ray.direction) < tolerance,
                  "sweep_sphere() hits no later than raycast() along the same ray");
}

/// The reference overlap test for the broad phase, in double precision. Tangent spheres do not overlap.
bool spheres_overlap(const Sphere& sphere_a, const Sphere& sphere_b) {
  return !sphere_a.empty() && !sphere_b.empty() &&
         glm::distance(glm::dvec3(sphere_a.center), glm::dvec3(sphere_b.center)) <
             double{sphere_a.radius} + sphere_b.radius;
}

/// Checks the pairs of `broad_phase`, and its result for `query_sphere`, by brute force over all `handles`.
void check_broad_phase_overlaps(BroadPhase& broad_phase, std::span<const BroadPhase::Handle> handles,
                                const Sphere& query_sphere, std::vector<BroadPhase::Handle>& query_results) {
  const std::span<const BroadPhase::Pair> pairs = broad_phase.pairs();
  const std::set<BroadPhase::Pair> unique_pairs(pairs.begin(), pairs.end());
  check_invariant(unique_pairs.size() == pairs.size(), "BroadPhase::pairs() has no duplicates");
  broad_phase.query(query_sphere, query_results);
  for (const BroadPhase::Handle handle_a : handles) {
    const Sphere sphere_a = broad_phase.sphere(handle_a);
    check_invariant(
        !spheres_overlap(sphere_a, query_sphere) || std::ranges::count(query_results, handle_a) == 1,
        "BroadPhase::query() reports each overlapping object once");
    for (const BroadPhase::Handle handle_b : handles) {
      if (handle_a.index >= handle_b.index) continue;
      check_invariant(!spheres_overlap(sphere_a, broad_phase.sphere(handle_b)) ||
                          unique_pairs.contains({handle_a, handle_b}),
                      "BroadPhase::pairs() reports every overlapping pair");
    }
  }
}

/// Applies a sequence of operations to a broad phase.
void fuzz_broad_phase(std::string_view input) {
  enum class Operation : std::uint8_t { add, move, remove, query };
  using enum Operation;
  constexpr std::array weighted_operations{add, add, add, add, move, move, remove, query};
  constexpr std::size_t max_input_bytes = 1000;  // The brute-force check takes quadratic time.

  InputDecoder decoder(input.substr(0, max_input_bytes));
  BroadPhase broad_phase;
  std::vector<BroadPhase::Handle> handles;
  std::vector<BroadPhase::Handle> query_results;
  while (decoder.has_remaining_bytes()) {
    const Operation operation =
        handles.empty() ? add : weighted_operations[decoder.read_index(weighted_operations.size())];
    const auto selected = handles.begin() + (handles.empty() ? 0 : decoder.read_index(handles.size()));
    // Some radii are negative, which means an empty sphere.
    const Sphere sphere{decoder.read_vec3(), static_cast<float>(decoder.read_number() / 2 + 1)};
    switch (operation) {
      case add: handles.push_back(broad_phase.add(sphere)); break;
      case move: broad_phase.move(*selected, sphere); break;
      case remove:
        broad_phase.remove(*selected);
        handles.erase(selected);
        break;
      case query: {
        check_broad_phase_overlaps(broad_phase, handles, sphere, query_results);
        const std::optional<BroadPhase::Found> hit =
            broad_phase.raycast({sphere.center, decoder.read_vec3()});
        check_invariant(!hit || hit->distance >= 0, "BroadPhase::raycast() returns a non-negative distance");
        break;
      }
    }
  }
}

/// Covers a few triangles with up to four spheres, and checks every vertex and edge midpoint.
void fuzz_cover(std::string_view input) {
  InputDecoder decoder(input);
  const std::vector<glm::vec3> vertices = decoder.read_triangle_soup();
  const std::size_t sphere_count = 1 + decoder.read_index(4);
  const Cover result = cover(TriangleView(vertices), {.count = sphere_count}, {.effort = 0});
  check_invariant(result.spheres.size() <= sphere_count && std::isfinite(result.overshoot),
                  "a cover has at most CoverGoal::count spheres and a finite overshoot");
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    const glm::dvec3 edge_start = vertices[i];
    const glm::dvec3 edge_end = vertices[i / 3 * 3 + (i + 1) % 3];  // The next vertex of the same triangle.
    for (const glm::dvec3& point : {edge_start, (edge_start + edge_end) / 2.0}) {
      const auto contains_point = [&](const DSphere& sphere) { return encloses(sphere, point); };
      check_invariant(std::ranges::any_of(result.spheres, contains_point),
                      "a cover contains every vertex and edge midpoint");
    }
  }
}

/// Locks each axis for a quarter of all inputs.
glm::bvec3 read_axis_locks(InputDecoder& decoder) {
  const unsigned bits = decoder.read_byte();
  return {bits % 4 == 3, bits / 4 % 4 == 3, bits / 16 % 4 == 3};
}

/// Returns the options of a joint of any type. Each optional feature is set for a quarter of all inputs.
JointOptions read_joint_options(InputDecoder& decoder) {
  constexpr std::size_t joint_type_count = 5;
  const auto read_flag = [&] { return decoder.read_index(4) == 3; };
  const auto read_range = [&] {
    const double lower = decoder.read_number();
    return glm::dvec2(lower, lower + decoder.read_length());
  };
  JointOptions options{.type = static_cast<JointOptions::Type>(decoder.read_index(joint_type_count)),
                       .anchor = decoder.read_vec3(),
                       .other_anchor = decoder.read_vec3(),
                       .axis = decoder.read_vec3()};
  if (read_flag()) options.motor = {decoder.read_number(), decoder.read_length()};
  if (read_flag()) options.spring = {decoder.read_length(), decoder.read_length()};
  if (read_flag()) options.break_force = decoder.read_length();
  if (read_flag()) options.break_torque = decoder.read_length();
  if (options.type == JointOptions::Type::ball) {
    if (read_flag()) options.swing_limit = decoder.read_length();
    if (read_flag()) options.twist_limits = read_range();
  } else {
    if (read_flag()) options.limits = read_range();
    if (read_flag()) options.motor.target = decoder.read_number();
    if (read_flag()) options.spring.rest_position = decoder.read_number();
  }
  return options;
}

/// Decodes one operation and applies it to `world`. `bodies` lists every body that has been added, including
/// removed ones, so that stale handles are tested too. Throws Error if `world` rejects the operation.
void apply_world_operation(InputDecoder& decoder, World& world, std::vector<Body>& bodies) {
  enum class Operation : std::uint8_t { add_body, add_joint, add_impulse, set_pose, remove_body };
  using enum Operation;
  constexpr std::array weighted_operations{add_body,  add_body,    add_body, add_body,
                                           add_joint, add_impulse, set_pose, remove_body};
  constexpr std::array weighted_body_types{BodyType::dynamic, BodyType::kinematic, BodyType::fixed,
                                           BodyType::dynamic, BodyType::kinematic};
  const auto read_body = [&] { return bodies[decoder.read_index(bodies.size())]; };

  switch (bodies.empty() ? add_body : weighted_operations[decoder.read_index(weighted_operations.size())]) {
    case add_body: {
      const Shape shape = decoder.read_shape();
      bodies.push_back(
          world.add(shape, {.type = weighted_body_types[decoder.read_index(weighted_body_types.size())],
                            .position = decoder.read_vec3(),
                            .rotation = decoder.read_rotation(),
                            .velocity = decoder.read_vec3(),
                            .angular_velocity = decoder.read_vec3(),
                            .density = 1 + decoder.read_length(),
                            .lock_translation = read_axis_locks(decoder),
                            .lock_rotation = read_axis_locks(decoder)}));
      break;
    }
    case add_joint: {
      const Body body_a = read_body();
      const Body body_b = read_body();
      world.join(body_a, body_b, read_joint_options(decoder));
      break;
    }
    case add_impulse: {
      const Body body = read_body();
      world.add_impulse(body, decoder.read_vec3(), glm::dvec3(1));
      break;
    }
    case set_pose: {
      const Body body = read_body();
      world.set_pose(body, decoder.read_transform());
      break;
    }
    case remove_body: world.remove(read_body()); break;
  }
}

/// Applies a sequence of operations to a physics world, and steps it after each.
void fuzz_physics(std::string_view input) {
  constexpr int max_operation_count = 24;
  InputDecoder decoder(input);
  World world({.threads = 1});
  std::vector<Body> bodies;
  for (int i = 0; i < max_operation_count && decoder.has_remaining_bytes(); ++i) {
    try {
      apply_world_operation(decoder, world, bodies);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a rejected call must leave `world` valid
    }
    check_no_throw([&] { world.step(); });
    for (const Body body : bodies) {
      if (!world.contains(body)) continue;
      // Transforming a point tests the position and the rotation together.
      check_invariant(is_finite(world.pose(body)({1, 1, 1})) && is_finite(world.velocity(body)),
                      "body poses and velocities are finite");
    }
  }
}

}  // namespace

FuzzTargetMap get_geometry_targets() {
  return {
      {"floats", fuzz_enclosing_sphere<float>},
      {"doubles", fuzz_enclosing_sphere<double>},
      {"pairs", fuzz_pair_queries},
      {"rays", fuzz_shape_queries},
      {"broad_phase", fuzz_broad_phase},
      {"cover", fuzz_cover},
      {"physics", fuzz_physics},
  };
}

}  // namespace orrery::fuzz
