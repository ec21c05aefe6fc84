// The time of each World function other than stepping, in a small and in a large world. A cost that grows
// with the world shows as a ratio below 1.
#include "physics.hpp"
#include "physics_workloads.hpp"
#include "support/physics_scenes.hpp"

#include <format>
#include <ranges>

namespace orrery::bench {
namespace {

/// The time per call of each function, in nanoseconds.
using CallTimes = std::vector<std::pair<std::string_view, double>>;

/// Returns a square floor of `tile_count` boxes with the side `pitch`, as one compound.
Collider make_tiled_floor(std::size_t tile_count, double pitch) {
  std::vector<Collider::Part> parts;
  const Shape tile = Shape::box({pitch, 1, pitch});
  for (std::size_t i = 0; i < tile_count; ++i) {
    const glm::dvec3 position = test::compute_lattice_position(i, compute_grid_side(tile_count), pitch);
    parts.push_back({tile, {position - glm::dvec3(0, 0.5, 0)}});
  }
  return Collider(parts);
}

/// Times the calls in a world of `body_count` separate bodies on a compound floor, visited in random order.
CallTimes time_world_calls(std::size_t body_count) {
  constexpr double pitch = 2;
  const std::size_t side = compute_grid_side(body_count);
  const std::size_t tiles_per_row = std::min<std::size_t>(side, 64);
  World world({.threads = 1});
  world.add(make_tiled_floor(tiles_per_row * tiles_per_row,
                             pitch * static_cast<double>(side) / static_cast<double>(tiles_per_row)),
            {.type = BodyType::fixed});
  const std::array<Collider, 3> colliders{Shape::box({0.8, 1, 0.6}), Shape::cylinder(0.4, 1),
                                          test::make_sample_hull()};
  const Shape capsule = Shape::capsule({0, -0.4, 0}, {0, 0.4, 0}, 0.3);

  CallTimes times;
  std::vector<Body> bodies(body_count);
  std::vector<std::size_t> order(body_count);
  test::Random random(1);
  for (std::size_t i = 0; i < body_count; ++i) order[i] = i;
  for (std::size_t i = 1; i < body_count; ++i) std::swap(order[i], order[random.index(i + 1)]);
  const auto get_position = [&](std::size_t i) {
    return test::compute_lattice_position(i, side, pitch) + glm::dvec3(0, 0.5, 0);
  };
  const auto time_calls = [&](std::string_view name, const auto& call) {
    const double total_ns = time_once([&] { std::ranges::for_each(order, call); });
    times.emplace_back(name, total_ns / static_cast<double>(body_count));
  };

  time_calls("add",
             [&](std::size_t i) { bodies[i] = world.add(colliders[i % 3], {.position = get_position(i)}); });
  for (int frame = 0; frame < 2; ++frame) world.advance(0.02);
  time_calls("pose", [&](std::size_t i) { do_not_optimize(world.pose(bodies[i])); });
  time_calls("smooth_pose", [&](std::size_t i) { do_not_optimize(world.smooth_pose(bodies[i])); });
  std::vector<Touch> touches;
  time_calls("touches", [&](std::size_t i) { world.touches(bodies[i], touches); });
  const glm::dvec3 path(3, -3.5, 1);
  const auto cast_ray = [&](std::size_t i) {
    do_not_optimize(world.raycast({get_position(i) - path / 1.5, path}));
  };
  time_calls("raycast", cast_ray);
  time_calls("sweep", [&](std::size_t i) {
    do_not_optimize(world.sweep(capsule, {get_position(i) - path / 1.5}, path));
  });
  std::vector<Body> overlapping;
  time_calls("overlap", [&](std::size_t i) {
    world.overlap(capsule, {get_position(i) + glm::dvec3(0.6, 0, 0)}, overlapping);
  });
  time_calls("add_force", [&](std::size_t i) { world.add_force(bodies[i], {1, 0, 0}); });
  time_calls("set_velocity", [&](std::size_t i) { world.set_velocity(bodies[i], {0, 3, 0}); });
  time_calls("steer",
             [&](std::size_t i) { world.steer(bodies[i], {get_position(i) + glm::dvec3(0, 0.1, 0)}); });
  time_calls("set_pose and raycast", [&](std::size_t i) {
    world.set_pose(bodies[i], {get_position(i) + glm::dvec3(0, 0.5, 0)});
    cast_ray(i);
  });
  time_calls("join", [&](std::size_t i) { world.join({}, bodies[i], {.anchor = get_position(i)}); });
  time_calls("remove", [&](std::size_t i) { world.remove(bodies[i]); });
  return times;
}

}  // namespace

void benchmark_world_calls(Report& report) {
  constexpr std::size_t small_body_count = 100;
  constexpr std::size_t large_body_count = 50'000;
  constexpr int small_run_count = 20;
  CallTimes small_times = time_world_calls(small_body_count);
  for (int run = 1; run < small_run_count; ++run) {
    for (const auto& [best, current] : std::views::zip(small_times, time_world_calls(small_body_count)))
      best.second = std::min(best.second, current.second);
  }
  for (const auto& [small, large] : std::views::zip(small_times, time_world_calls(large_body_count))) {
    report.add_row({.name = "physics/calls",
                    .input = std::format("{}, {} bodies", large.first, large_body_count),
                    .peer = std::format("{} bodies", small_body_count),
                    .orrery_ns = large.second,
                    .peer_ns = small.second});
  }
}

}  // namespace orrery::bench
