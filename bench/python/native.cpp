// The C++ side of the Python benchmarks, which ctypes loads. Each `run_` function makes `repeat_count` calls
// on the data that Python passes to the package, with its output allocated beforehand.
#include <orrery/proxies.hpp>

#include "core/huge_pages.hpp"
#include "timing.hpp"

#include <valarray>

namespace {

using namespace orrery;

struct State {
  std::optional<Shape> shape;
  std::optional<CollisionChecker> checker;
  std::vector<std::optional<Hit>> hits;
  std::vector<Transform> poses;
  std::valarray<bool> flags;

  // NOLINTBEGIN(bugprone-unchecked-optional-access): `value` throws if nothing was loaded
  [[nodiscard]] const Shape& get_shape() const { return shape.value(); }
  [[nodiscard]] const CollisionChecker& get_checker() const { return checker.value(); }
  // NOLINTEND(bugprone-unchecked-optional-access)

  /// Returns `count` consecutive configurations at `values`.
  [[nodiscard]] std::span<const double> view_configurations(const double* values, std::size_t count) const {
    return {values, count * get_checker().kinematics().variables().size()};
  }

  std::span<bool> reserve_flags(std::size_t count) {
    if (flags.size() < count) flags.resize(count);
    return {std::begin(flags), count};
  }
} state;

/// Resizes `output`. A large one gets huge pages, as a NumPy array does.
template <class T>
void resize_output(std::vector<T>& output, std::size_t size) {
  if (size > output.capacity()) output = detail::make_huge_page_vector<T>(size);
  output.resize(size);
}

void repeat_call(std::size_t repeat_count, const auto& function) {
  for (std::size_t i = 0; i < repeat_count; ++i) function();
}

}  // namespace

extern "C" {

void load_shape(const char* file) { state.shape = collision_shape(read_model(file)); }

void load_checker(const char* file) {
  const Robot robot = read_robot(file);
  state.checker.emplace(robot,
                        CheckerOptions{.ignored_pairs = analyze_self_collision(robot).get_ignored_links()});
}

void run_enclosing_sphere(const double* points, std::size_t count, std::size_t repeat_count) {
  repeat_call(repeat_count, [&] { bench::do_not_optimize(enclosing_sphere(DPointView(points, count))); });
}

void run_raycast(const DRay* rays, std::size_t count, std::size_t repeat_count) {
  repeat_call(repeat_count, [&] {
    for (const DRay& ray : std::span(rays, count))
      bench::do_not_optimize(raycast(state.get_shape(), {}, ray));
  });
}

void run_raycast_batch(const DRay* rays, std::size_t count, std::size_t repeat_count) {
  resize_output(state.hits, count);
  repeat_call(repeat_count, [&] { raycast_batch(state.get_shape(), {}, {rays, count}, state.hits); });
}

void run_contains(const glm::dvec3* points, std::size_t count, std::size_t repeat_count) {
  repeat_call(repeat_count, [&] {
    for (const glm::dvec3& point : std::span(points, count))
      bench::do_not_optimize(contains(state.get_shape(), {}, point));
  });
}

void run_link_poses(const double* configurations, std::size_t count, std::size_t repeat_count) {
  const Kinematics& kinematics = state.get_checker().kinematics();
  resize_output(state.poses, count * kinematics.link_count());
  repeat_call(repeat_count, [&] {
    kinematics.compute_link_poses(state.view_configurations(configurations, count), state.poses);
  });
}

void run_collides(const double* configurations, std::size_t count, std::size_t repeat_count) {
  const std::size_t variable_count = state.view_configurations(configurations, 1).size();
  repeat_call(repeat_count, [&] {
    for (std::size_t i = 0; i < count; ++i)
      bench::do_not_optimize(
          state.get_checker().collides({configurations + i * variable_count, variable_count}));
  });
}

void run_collides_batch(const double* configurations, std::size_t count, std::size_t repeat_count) {
  const std::span<bool> results = state.reserve_flags(count);
  repeat_call(repeat_count, [&] {
    state.get_checker().collides_batch(state.view_configurations(configurations, count), results);
  });
}
}
