// soak [STEPS]: runs the demo while entities, lights, joints and sprites are added and removed, and fails if
// the heap or the number of OpenGL objects grows. The first half of the steps restarts the game after each
// cycle. The second half never does, because a restart would hide memory that accumulates in one Engine.
#include "game/adaptive_quality.hpp"
#include "game/game.hpp"

#include <epoxy/gl.h>
#include <malloc.h>
#include <unistd.h>

#include <deque>
#include <fstream>
#include <iostream>

namespace orrery::test {
namespace {

/// Every cycle creates the same resources, so the usage after any two cycles is comparable.
constexpr int steps_per_cycle = 1000;
constexpr std::size_t max_heap_growth_kb = 1000;

class SoakTest {
 public:
  /// Runs `cycle_count` cycles, and returns whether resource usage stayed constant after the first.
  bool run_cycles(int cycle_count, bool restart_each_cycle) {
    ResourceUsage baseline;
    ResourceUsage final_usage;
    for (int i = 0; i < cycle_count; ++i) {
      if (restart_each_cycle) game_.restart();
      run_cycle();
      // This also frees the cycle's meshes. Otherwise they could push the next course into one more mesh
      // page.
      final_usage = measure_usage();
      if (i == 0) baseline = final_usage;
    }
    std::cout << cycle_count * steps_per_cycle << " steps " << (restart_each_cycle ? "with" : "without")
              << " restarts: heap " << baseline.heap_kb << " to " << final_usage.heap_kb << " KB, resident "
              << baseline.resident_kb << " to " << final_usage.resident_kb << " KB, OpenGL objects "
              << baseline.gl_object_count << " to " << final_usage.gl_object_count << '\n';
    return final_usage.gl_object_count <= baseline.gl_object_count &&
           final_usage.heap_kb <= baseline.heap_kb + max_heap_growth_kb;
  }

 private:
  struct ResourceUsage {
    std::size_t heap_kb = 0;
    std::size_t resident_kb = 0;
    int gl_object_count = 0;
  };
  struct SpawnedEntity {
    Entity entity;
    Sprites::Handle sprite;
  };

  void run_cycle() {
    Engine& engine = game_.engine;
    std::deque<SpawnedEntity> spawned;
    const auto remove_oldest = [&] {
      const auto [entity, sprite] = spawned.front();
      spawned.pop_front();
      // The game has already removed any body that fell off the course.
      if (engine.world.contains(entity.body)) engine.remove(entity);
      engine.scene.sprites.remove(sprite);
    };
    for (int step = 0; step < steps_per_cycle; ++step) {
      game_.update(game_.compute_autopilot_steering(), 1.0 / 60);
      if (step % 5 == 0)
        spawned.push_back(spawn_entity(step / 5, spawned.empty() ? Body() : spawned.back().entity.body));
      if (spawned.size() > 20) remove_oldest();
      if (step % 100 == 0) engine.show_spheres(step % 200 == 0);
      if (step % 25 == 0) draw_frame();
    }
    while (!spawned.empty()) remove_oldest();
  }

  /// Adds an entity and a sprite with a unique mesh, material, image and flipbook. Depending on `index`, it
  /// also adds a light, a joint to `neighbour`, or an explosion.
  SpawnedEntity spawn_entity(int index, Body neighbour) {
    Engine& engine = game_.engine;
    const Image image{16, 16, std::vector<glm::u8vec4>(256, {index, 90, 200, 255})};
    const Material material{.roughness = static_cast<float>(index + 1) / 256,
                            .color_map = make_texture(image)};
    const glm::dvec3 position(1.5 + 0.5 * (index % 3), 1, -2.0 - index % 7);
    const Prop prop = index % 8 == 0 ? Prop(make_cylinder(0.2, 0.3, 8), material)
                                     : Prop::box({0.3, 0.2 + index / 1000.0, 0.3}, material);
    const Entity entity = engine.add(prop, {.position = position});
    if (index % 4 == 0) engine.scene.add(Light{.type = Light::Type::point, .range = 2}, entity.object);
    if (index % 6 == 0 && engine.world.contains(neighbour))
      engine.world.join(entity.body, neighbour, {.anchor = position});
    if (index % 10 == 0) engine.scene.sprites.add(Emitter::explosion(position));
    return {entity, engine.scene.sprites.add(
                        Sprite{.animation = {Flipbook({image, image}), 5}, .position = position})};
  }

  void draw_frame() { renderer_.draw(game_.engine.scene, camera_, {32, 18}); }

  ResourceUsage measure_usage() {
    // The renderer frees unused resources after a delay of several frames.
    for (int frame = 0; frame < 20; ++frame) draw_frame();
    Renderer::wait();
    ResourceUsage usage;
    // A driver need not reuse object names, so generate new ones to find an upper bound, and test every name.
    std::array<GLuint, 3> newest_names{0, 0, glCreateProgram()};
    glGenTextures(1, newest_names.data());
    glGenBuffers(1, &newest_names[1]);
    glDeleteTextures(1, newest_names.data());
    glDeleteBuffers(1, &newest_names[1]);
    glDeleteProgram(newest_names[2]);
    for (GLuint name = 1; name < std::ranges::max(newest_names) + 10'000; ++name) {
      usage.gl_object_count += glIsTexture(name) + glIsBuffer(name) + glIsVertexArray(name) +
                               glIsProgram(name) + glIsShader(name) + glIsSampler(name) +
                               glIsFramebuffer(name) + glIsRenderbuffer(name);
    }
    const struct mallinfo2 heap = mallinfo2();
    usage.heap_kb = (heap.uordblks + heap.hblkhd) / 1000;
    std::size_t page_count = 0;
    std::ifstream("/proc/self/statm") >> page_count >> page_count;  // The second field is the resident size.
    usage.resident_kb = page_count * sysconf(_SC_PAGESIZE) / 1000;
    return usage;
  }

  HeadlessContext context_;
  Renderer renderer_{game::AdaptiveQuality(true).get_settings()};
  game::Game game_;
  /// Stays at the start of the course, where entities are spawned.
  Camera camera_ = game_.camera;
};

}  // namespace
}  // namespace orrery::test

int main(int argc, char** argv) try {
  // The memory held by llvmpipe's worker threads varies by megabytes with scheduling, so disable them.
  ::setenv("LP_NUM_THREADS", "0", 1);  // NOLINT(concurrency-mt-unsafe): there is one thread
  const int cycle_count =
      std::max((argc > 1 ? std::stoi(argv[1]) : 0) / orrery::test::steps_per_cycle / 2, 2);
  orrery::test::SoakTest soak;
  const bool stable_with_restarts = soak.run_cycles(cycle_count, true);
  return soak.run_cycles(cycle_count, false) && stable_with_restarts ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
