// Characters that wander through a building, in Orrery and in Jolt.
#include "interior.hpp"
#include "physics.hpp"
#include "support/physics_scenes.hpp"

#include <format>

namespace orrery::bench {
namespace {

constexpr std::size_t character_count = 1000;
constexpr int walk_frame_count = 300;
constexpr double frame_duration = 1.0 / 60;

/// Returns positions on the ground floor of `level` at which a character intersects nothing.
std::vector<glm::dvec3> find_start_positions(const Shape& level, test::Random& random) {
  const Shape capsule = Shape::capsule({0, 0.35, 0}, {0, 1.5, 0}, 0.35);
  std::vector<glm::dvec3> positions;
  while (positions.size() < character_count) {
    const glm::dvec3 position(random.uniform(1, interior_size.x - 1), 0.2,
                              random.uniform(1, interior_size.z - 1));
    if (!intersects(level, {}, capsule, {position})) positions.push_back(position);
  }
  return positions;
}

/// The distance that the characters of one engine have walked, and the number that have left the building.
struct WalkRecord {
  std::vector<glm::dvec3> positions;
  double distance = 0;

  void record_frame(const CharacterBackend& backend) {
    for (std::size_t i = 0; i < positions.size(); ++i) {
      const glm::dvec3 offset = backend.get_position(i) - positions[i];
      distance += std::hypot(offset.x, offset.z);
      positions[i] += offset;
    }
  }
  [[nodiscard]] std::ptrdiff_t count_lost() const {
    return std::ranges::count_if(positions, [](const glm::dvec3& position) {
      return glm::any(glm::greaterThan(glm::abs(position - interior_size / 2.0), interior_size / 2.0 + 0.25));
    });
  }
  [[nodiscard]] std::string to_string() const {
    return std::format("{:.1f} m each, {} lost", distance / character_count, count_lost());
  }
};

}  // namespace

void benchmark_characters(Report& report) {
  const InputMesh interior = assemble_interior();
  const test::MeshGeometry geometry{interior.mesh.positions, interior.mesh.triangles};
  const Shape level = Shape::mesh({geometry.positions, geometry.triangles}, Interior::hollow);
  test::Random random(1);
  const std::vector<glm::dvec3> positions = find_start_positions(level, random);

  World world({.threads = 1});
  world.add(level, {.type = BodyType::fixed});
  std::vector<CharacterController> characters;
  characters.reserve(positions.size());
  for (const glm::dvec3& position : positions)
    characters.emplace_back(world,
                            CharacterOptions{.position = position, .filter = {.layers = 2, .mask = 1}});
  const auto update = [&](std::span<const glm::vec3> velocities) {
    for (std::size_t i = 0; i < characters.size(); ++i) characters[i].update(velocities[i], frame_duration);
    world.step();
  };
  std::array backends{CharacterBackend{update, [&](std::size_t i) { return characters[i].position(); }},
                      CharacterBackend()};
  if constexpr (ORRERY_HAVE_JOLT) backends[1] = make_jolt_characters(geometry, positions);

  std::array records{WalkRecord{positions}, WalkRecord{positions}};
  std::array<double, 2> times_ns{};
  std::vector<glm::vec3> velocities(character_count);
  for (int frame = 0; frame < walk_frame_count; ++frame) {
    // Each character turns once a second.
    for (std::size_t i = 0; i < character_count; ++i) {
      if (frame > 0 && (i + frame) % 60 != 0) continue;
      const double heading = random.uniform(0, 2 * std::numbers::pi);
      velocities[i] = 3.0 * glm::dvec3(std::cos(heading), 0, std::sin(heading));
    }
    for (std::size_t engine = 0; engine < backends.size() && backends[engine].update; ++engine) {
      times_ns[engine] += time_once([&] { backends[engine].update(velocities); }) / walk_frame_count;
      records[engine].record_frame(backends[engine]);
    }
  }
  report.check_result(
      records[0].count_lost() == 0,
      std::format("physics/characters: {} characters left the building", records[0].count_lost()));
  report.add_row(
      {.name = "physics/characters",
       .input = std::format("{} in the {}", character_count, interior.name),
       .peer = "Jolt",
       .orrery_ns = times_ns[0],
       .peer_ns = times_ns[1],
       .target_ratio = 2,
       .note = records[0].to_string() + (backends[1].update ? "; Jolt: " + records[1].to_string() : "")});
}

}  // namespace orrery::bench
