// The ray and shape cast rows of the collision suite. Times are per ray or per sweep.
#include <orrery/collision.hpp>

#include "interior.hpp"
#include "peers/collision_peers.hpp"
#include "suites.hpp"
#include "support/random.hpp"

#include <algorithm>
#include <format>

namespace orrery::bench {
namespace {

constexpr int camera_image_size = 512;
constexpr std::size_t rays_per_set = std::size_t{camera_image_size} * camera_image_size;

struct RaySet {
  const char* name;
  RayQuery query;
  std::vector<Ray> rays;
};

/// Returns the rays of a square image, in square tiles of `tile_size` pixels; 1 gives scanlines. `half_width`
/// is the tangent of half the field of view.
std::vector<Ray> generate_camera_rays(const glm::vec3& eye, const glm::vec3& target, float half_width,
                                      std::size_t tile_size) {
  const std::size_t tiles_per_row = camera_image_size / tile_size;
  const glm::vec3 forward = glm::normalize(target - eye);
  const glm::vec3 right = glm::normalize(glm::cross(forward, {0, 1, 0}));
  const glm::vec3 up = glm::cross(right, forward);
  std::vector<Ray> rays(rays_per_set);
  for (std::size_t i = 0; i < rays.size(); ++i) {
    const std::size_t tile = i / (tile_size * tile_size);
    const glm::vec2 pixel(glm::uvec2(tile % tiles_per_row * tile_size + i % tile_size,
                                     tile / tiles_per_row * tile_size + i / tile_size % tile_size));
    const glm::vec2 offset = half_width * ((pixel + 0.5F) * (2.0F / camera_image_size) - 1.0F);
    rays[i] = {eye, glm::normalize(forward + offset.x * right + offset.y * up)};
  }
  return rays;
}

/// Returns the ray sets for a model in the unit sphere. Occlusion rays are segments between random points.
std::vector<RaySet> generate_model_ray_sets() {
  test::Random random(4);
  std::vector<Ray> scattered(rays_per_set);
  for (Ray& ray : scattered) {
    ray.origin = 2.0 * random.direction();
    ray.direction = glm::normalize(glm::vec3(0.7 * random.in_sphere()) - ray.origin);
  }
  std::vector<Ray> segments(rays_per_set);
  for (Ray& ray : segments) {
    const glm::vec3 origin = random.in_sphere();
    ray = {origin, glm::vec3(random.in_sphere()) - origin, 1};
  }
  return {{"scattered", RayQuery::closest_hit, scattered},
          {"camera", RayQuery::closest_hit, generate_camera_rays({1.2, 0.8, 1.4}, {0, 0, 0}, 0.35F, 4)},
          {"scanlines", RayQuery::closest_hit, generate_camera_rays({1.2, 0.8, 1.4}, {0, 0, 0}, 0.35F, 1)},
          {"occlusion", RayQuery::occlusion, segments}};
}

glm::vec3 sample_interior_point(test::Random& random) {
  return interior_size * (random.in_cube() + 1.0) / 2.0;
}

std::vector<RaySet> generate_interior_ray_sets() {
  test::Random random(4);
  std::vector<Ray> scattered(rays_per_set);
  for (Ray& ray : scattered) ray = {sample_interior_point(random), random.direction()};
  std::vector<Ray> segments(rays_per_set);
  for (Ray& ray : segments) {
    const glm::vec3 origin = sample_interior_point(random);
    ray = {origin, sample_interior_point(random) - origin, 1};
  }
  return {{"scattered", RayQuery::closest_hit, scattered},
          {"camera", RayQuery::closest_hit, generate_camera_rays({29, 5.5, 27}, {12, 1, 14}, 0.6F, 4)},
          {"scanlines", RayQuery::closest_hit, generate_camera_rays({29, 5.5, 27}, {12, 1, 14}, 0.6F, 1)},
          {"occlusion", RayQuery::occlusion, segments}};
}

/// Returns whether `point` is enclosed, so that rays from it hit `shape` in every sampled direction.
bool is_enclosed(const Shape& shape, const glm::vec3& point) {
  constexpr int direction_count = 100'000;
  test::Random random(6);
  for (int i = 0; i < direction_count; ++i) {
    if (!intersects(shape, {}, DRay{point, random.direction()})) return false;
  }
  return true;
}

/// Returns rays from an interior point to every vertex and edge midpoint of `mesh`, from which `shape` is
/// built. A watertight raycast hits with all of them. The point is `origin` if that is enclosed. Returns no
/// rays if no enclosed point is found.
std::vector<Ray> generate_watertightness_rays(const Mesh& mesh, const Shape& shape, glm::vec3 origin) {
  constexpr int max_attempt_count = 1000;
  test::Random random(5);
  for (int attempt_count = 1; !is_enclosed(shape, origin); ++attempt_count) {
    if (attempt_count == max_attempt_count) return {};
    origin = random.in_sphere();
  }

  std::vector<Ray> rays;
  rays.reserve(mesh.positions.size() + mesh.triangles.size() * 3 / 2);
  for (const glm::vec3& position : mesh.positions) rays.push_back({origin, position - origin});
  for (const glm::uvec3& triangle : mesh.triangles) {
    for (int edge = 0; edge < 3; ++edge) {
      const std::uint32_t start = triangle[edge];
      const std::uint32_t end = triangle[(edge + 1) % 3];
      // A closed mesh has each edge once in each direction.
      if (start < end)
        rays.push_back({origin, (mesh.positions[start] + mesh.positions[end]) / 2.0F - origin});
    }
  }
  return rays;
}

RayCaster make_single_ray_caster(const Shape& shape) {
  return [shape](RayQuery query, std::span<const Ray> rays, std::span<float> hit_t) {
    for (std::size_t i = 0; i < rays.size(); ++i) {
      if (query == RayQuery::occlusion) {
        hit_t[i] = intersects(shape, {}, rays[i]) ? 0 : INFINITY;
      } else {
        const std::optional<Hit> hit = raycast(shape, {}, rays[i]);
        hit_t[i] = hit ? static_cast<float>(hit->t) : INFINITY;
      }
    }
  };
}

/// Returns a caster that reuses one result buffer for batches of 4,096 rays, so that it stays in the cache as
/// Embree's records do.
RayCaster make_batch_ray_caster(const Shape& shape) {
  static constexpr std::size_t batch_size = 4096;
  return [shape, hits = std::vector<std::optional<Hit>>(batch_size)](
             RayQuery query, std::span<const Ray> rays, std::span<float> hit_t) mutable {
    std::array<bool, batch_size> is_occluded;
    for (std::size_t first = 0; first < rays.size(); first += batch_size) {
      const std::size_t count = std::min(batch_size, rays.size() - first);
      if (query == RayQuery::occlusion) {
        intersects_batch(shape, {}, rays.subspan(first, count), std::span(is_occluded).first(count));
        for (std::size_t i = 0; i < count; ++i) hit_t[first + i] = is_occluded[i] ? 0 : INFINITY;
      } else {
        raycast_batch(shape, {}, rays.subspan(first, count), std::span(hits).first(count));
        for (std::size_t i = 0; i < count; ++i)
          hit_t[first + i] =
              static_cast<float>(hits[i].transform([](const Hit& hit) { return hit.t; }).value_or(INFINITY));
      }
    }
  };
}

std::vector<float> collect_hit_t(const RayCaster& cast_rays, RayQuery query, std::span<const Ray> rays) {
  std::vector<float> hit_t(rays.size());
  cast_rays(query, rays, hit_t);
  return hit_t;
}

/// Returns the number of indices at which `a` and `b` differ by more than `tolerance`. Two misses are equal.
std::size_t count_mismatches(std::span<const float> a, std::span<const float> b, float tolerance) {
  std::size_t mismatch_count = 0;
  for (std::size_t i = 0; i < a.size(); ++i) mismatch_count += std::abs(a[i] - b[i]) > tolerance ? 1 : 0;
  return mismatch_count;
}

/// Times `cast_rays` and every caster of `peers` on `ray_set`, and adds `row` with the fastest peer. Checks
/// the results of `cast_rays` against those of each peer, to within `t_tolerance`.
void compare_ray_casters(Report& report, ResultRow row, const RaySet& ray_set, const RayCaster& cast_rays,
                         std::span<const PeerRayCaster> peers, float t_tolerance) {
  std::vector<float> hit_t(rays_per_set);
  std::vector<TimedFunction> loops{[&] { cast_rays(ray_set.query, ray_set.rays, hit_t); }};
  const std::vector<float> orrery_hit_t = collect_hit_t(cast_rays, ray_set.query, ray_set.rays);
  for (const PeerRayCaster& peer : peers) {
    loops.emplace_back([&] { peer.cast_rays(ray_set.query, ray_set.rays, hit_t); });
    // Embree computes in floats, so it can classify a ray that grazes a silhouette differently.
    constexpr std::size_t mismatch_limit = rays_per_set / 10'000;
    loops.back()();
    const std::size_t mismatch_count = count_mismatches(orrery_hit_t, hit_t, t_tolerance);
    report.check_result(mismatch_count < mismatch_limit,
                        std::format("{}: fewer than {} rays may differ from Embree's ({}), got {}", row.input,
                                    mismatch_limit, peer.name, mismatch_count));
  }
  const std::vector<double> times_ns = time_interleaved(loops);
  row.orrery_ns = times_ns[0] / rays_per_set;
  if (!peers.empty()) {
    const auto fastest = std::min_element(times_ns.begin() + 1, times_ns.end());
    row.peer_ns = *fastest / rays_per_set;
    row.note += "; peer: " + peers[fastest - times_ns.begin() - 1].name;
  }
  report.add_row(row);
}

/// Benchmarks `ray_sets` against `input`, and checks watertightness, from `interior_point` if it is enclosed.
void benchmark_raycasts(Report& report, const InputMesh& input, const std::vector<RaySet>& ray_sets,
                        const glm::vec3& interior_point) {
  const Shape shape = Shape::mesh({input.mesh.positions, input.mesh.triangles});
  const float t_tolerance = 1e-4F * enclosing_sphere(input.mesh.positions).radius;
  const std::vector<Ray> leak_rays = generate_watertightness_rays(input.mesh, shape, interior_point);
  std::vector<PeerRayCaster> peers;
  if constexpr (ORRERY_HAVE_EMBREE) peers = make_embree_ray_casters(input.mesh);
  const auto count_leaks = [&](const RayCaster& cast_rays, RayQuery query = RayQuery::closest_hit) {
    return std::ranges::count(collect_hit_t(cast_rays, query, leak_rays), INFINITY);
  };
  const auto add_rows = [&](const char* row_name, const RayCaster& cast_rays, double target_ratio) {
    const std::ptrdiff_t leak_count = count_leaks(cast_rays) + count_leaks(cast_rays, RayQuery::occlusion);
    report.check_result(leak_count == 0,
                        std::format("{}: {} rays from the interior miss the mesh", input.name, leak_count));
    std::string note = std::format("{} of {} leak", leak_count, leak_rays.size());
    if (!peers.empty()) note += std::format(", and {} of the peer's", count_leaks(peers[0].cast_rays));
    for (const RaySet& ray_set : ray_sets) {
      compare_ray_casters(report,
                          {.name = row_name,
                           .input = std::format("{}, {}", input.name, ray_set.name),
                           .peer = "Embree",
                           .target_ratio = target_ratio,
                           .note = note},
                          ray_set, cast_rays, peers, t_tolerance);
    }
  };
  add_rows("collision/ray-batch", make_batch_ray_caster(shape), /*target_ratio=*/2);
  std::erase_if(peers, [](const PeerRayCaster& peer) { return peer.uses_packets; });
  add_rows("collision/ray", make_single_ray_caster(shape), /*target_ratio=*/1);
}

/// Benchmarks sweeps of an upright, human-sized capsule by up to `max_length` metres through `interior`, from
/// positions at which it intersects nothing.
void benchmark_capsule_sweeps(Report& report, const InputMesh& interior, double max_length) {
  constexpr std::size_t sweep_count = 10'000;
  constexpr float half_length = 0.6F;
  constexpr float radius = 0.3F;
  // Jolt treats a mesh as a surface, so the shape is hollow.
  const Shape shape = Shape::mesh({interior.mesh.positions, interior.mesh.triangles}, Interior::hollow);
  const Shape capsule = Shape::capsule({0, -half_length, 0}, {0, half_length, 0}, radius);
  test::Random random(9);
  std::vector<Ray> paths;
  while (paths.size() < sweep_count) {
    const glm::vec3 origin = sample_interior_point(random);
    const double length = random.uniform(0, max_length);
    if (distance(shape, {}, capsule, {origin}).distance > 0.01)
      paths.push_back({origin, length * random.direction()});
  }
  const auto sweep_capsule = [&](const Ray& path) {
    const std::optional<Hit> hit = sweep(shape, {}, capsule, {path.origin}, path.direction);
    return hit ? hit->t : double{INFINITY};
  };
  CapsuleSweep sweep_with_jolt;
  if constexpr (ORRERY_HAVE_JOLT)
    sweep_with_jolt = make_jolt_capsule_sweep(interior.mesh, half_length, radius);

  // The distance query is an independent check of each hit. Jolt may report a hit where the capsule passes
  // within its tolerance of a surface, but must find no earlier hit than that.
  constexpr double distance_tolerance = 1e-3;
  std::size_t hit_count = 0;
  std::size_t error_count = 0;
  for (const Ray& path : paths) {
    const auto is_in_contact = [&](double t, float capsule_radius) {
      const glm::dvec3 center = DRay(path).at(t);
      const glm::dvec3 half_axis(0, half_length, 0);
      return intersects(shape, {}, Shape::capsule(center - half_axis, center + half_axis, capsule_radius),
                        {});
    };
    const double t = sweep_capsule(path);
    if (t <= 1) {
      ++hit_count;
      if (!is_in_contact(t, radius + 1e-5F) || is_in_contact(t, radius - 1e-5F)) ++error_count;
    }
    const double peer_t = sweep_with_jolt ? sweep_with_jolt(path) : t;
    const double later_t = std::min(peer_t + distance_tolerance / glm::length(path.direction), 1.0);
    if (peer_t <= 1 && later_t < t && is_in_contact(later_t, radius - 1e-5F)) ++error_count;
  }
  report.check_result(error_count == 0, std::format("{}: {} sweeps do not end at the first contact",
                                                    interior.name, error_count));
  report.time_and_add_row({.name = "collision/shape-cast",
                           .input = std::format("{}, up to {} m", interior.name, max_length),
                           .peer = "Jolt",
                           .target_ratio = 2,
                           .note = std::format("{} of {} hit", hit_count, sweep_count)},
                          make_query_loop(paths, sweep_capsule),
                          sweep_with_jolt ? make_query_loop(paths, sweep_with_jolt) : TimedFunction(),
                          sweep_count);
}

}  // namespace

void run_cast_benchmarks(Report& report, std::span<const std::string> model_paths) {
  for (const InputMesh& input : load_normalized_meshes(model_paths))
    benchmark_raycasts(report, input, generate_model_ray_sets(), glm::vec3(0));
  const InputMesh interior = assemble_interior();
  benchmark_raycasts(report, interior, generate_interior_ray_sets(), {22, 6, 18});
  for (const double max_length : {1, 20}) benchmark_capsule_sweeps(report, interior, max_length);
}

}  // namespace orrery::bench
