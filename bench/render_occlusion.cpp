// Occlusion culling in an interior, against the same frames without it.
#include "interior.hpp"
#include "render_measurement.hpp"
#include "suites.hpp"
#include "support/random.hpp"

#include <format>
#include <numbers>

namespace orrery::bench {
namespace {

constexpr double room_cell_size = 4;

/// Fills `scene` with a square of furnished rooms. A room has 3 x 3 cells, and each of its sides has one
/// opening.
void add_rooms(Scene& scene, int rooms_per_side) {
  const InteriorKit kit = load_interior_kit();
  const Geometry floor_tile(kit.floor_tile);
  const Geometry wall(kit.wall);
  std::vector<Geometry> props(kit.furniture.begin(), kit.furniture.end());
  props.emplace_back(kit.statue);
  test::Random random(8);
  const auto add = [&](const Geometry& geometry, const glm::dvec2& cell, double yaw) {
    scene.add(geometry, {.color = {0.6, 0.5, 0.4, 1}},
              {room_cell_size * glm::dvec3(cell.x, 0, cell.y), glm::angleAxis(yaw, glm::dvec3(0, 1, 0))});
  };
  for (int room = 0; room < rooms_per_side * rooms_per_side; ++room) {
    const glm::dvec2 origin = 3 * glm::ivec2(room % rooms_per_side, room / rooms_per_side);
    const glm::ivec2 openings(random.index(3), random.index(3));
    for (int i = 0; i < 3; ++i) {
      if (i != openings.x) add(wall, origin + glm::dvec2(i + 0.5, 0), 0);
      if (i != openings.y) add(wall, origin + glm::dvec2(0, i + 0.5), std::numbers::pi / 2);
    }
    for (int i = 0; i < 9; ++i) {
      const glm::dvec2 center = origin + glm::dvec2(glm::ivec2(i % 3, i / 3)) + 0.5;
      add(floor_tile, center, 0);
      // The middle cell is free for the camera.
      if (i != 4) add(props[random.index(props.size())], center, random.uniform(0, 2 * std::numbers::pi));
    }
  }
  scene.add(Light{.direction = {0.4, -0.7, -0.6}, .shadows = false});
}

/// Measures a camera that rotates once in the middle room.
void measure_rooms(int rooms_per_side, RenderMeasurement& measurement) {
  OrreryRenderer orrery;
  add_rooms(orrery.scene, rooms_per_side);
  Renderer baseline({.occlusion_culling = false});
  const int middle_room = rooms_per_side / 2;
  const double center = room_cell_size * (3 * middle_room + 1.5);
  const auto make_backend = [&](Renderer& renderer) -> RenderBackend {
    const auto draw_frames = [&](int frame_count) {
      for (int i = 0; i < frame_count; ++i) {
        const double yaw = 2 * std::numbers::pi * (i + 0.3) / frame_count;
        const glm::dvec3 eye(center, 1.7, center);
        const FrameStats stats = renderer.draw(
            orrery.scene, look_at(eye, eye + glm::dvec3(std::cos(yaw), -0.1, std::sin(yaw))), {1280, 720});
        if (&renderer != &baseline) measurement.stats = stats;
        Renderer::wait();
      }
    };
    return {draw_frames, [&] { return renderer.read(); }};
  };
  compare_backends(make_backend(orrery.renderer), make_backend(baseline), /*frames_per_sample=*/4,
                   measurement);
}

}  // namespace

void run_occlusion_benchmarks(Report& report) {
  for (const int rooms_per_side : {3, 15, 41}) {
    add_render_row(
        report,
        {.name = "render/occlusion",
         .input = std::format("{} rooms", rooms_per_side * rooms_per_side),
         .peer = "frustum only"},
        measure_in_child_process(DriverMode::rasterize,
                                 [&](RenderMeasurement& result) { measure_rooms(rooms_per_side, result); }),
        /*min_psnr=*/99);
  }
}

}  // namespace orrery::bench
