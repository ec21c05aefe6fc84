// The bounds suite: enclosing spheres of point sets. Times are per point.
#include <orrery/assets.hpp>
#include <orrery/bounds.hpp>

#include "inputs.hpp"
#include "max_distance.hpp"
#include "peers/bounds_peers.hpp"
#include "suites.hpp"
#include "support/data.hpp"
#include "support/random.hpp"
#include "support/reference_sphere.hpp"

#include <algorithm>
#include <format>
#include <ranges>

namespace orrery::bench {
namespace {

using PointSpan = std::span<const glm::vec3>;
using FitFunction = std::function<DSphere(PointSpan)>;

/// A library that fits spheres.
struct FitPeer {
  const char* name;
  /// One function for each configuration of the library; empty if it is not installed.
  std::vector<FitFunction> variants{};
};

FitPeer make_cgal_peer() {
  FitPeer peer{"CGAL"};
  if constexpr (ORRERY_HAVE_CGAL) peer.variants = {fit_cgal_sphere<double>, fit_cgal_sphere<float>};
  return peer;
}

FitPeer make_meshoptimizer_peer() {
  FitPeer peer{"meshoptimizer"};
  if constexpr (ORRERY_HAVE_MESHOPTIMIZER) peer.variants = {fit_meshoptimizer_sphere};
  return peer;
}

FitFunction make_orrery_fit(FitMethod method) {
  return [method](PointSpan points) {
    const Sphere sphere = enclosing_sphere(points, method);
    return DSphere{sphere.center, sphere.radius};
  };
}

/// Benchmarks sphere fits on one input, which consists of one or more point sets.
class FitBenchmark {
 public:
  /// Splits `points` into sets of `points_per_set`, computes a reference radius for each, and checks Orrery's
  /// exact sphere against it. `points` must outlive this object.
  FitBenchmark(Report& report, std::string input_name, PointSpan points, std::size_t points_per_set)
      : report_(report),
        input_name_(std::move(input_name)),
        point_count_(static_cast<double>(points.size())) {
    for (std::size_t first = 0; first < points.size(); first += points_per_set) {
      const PointSpan point_set = point_sets_.emplace_back(points.subspan(first, points_per_set));
      const double minimal_radius = minimal_radii_.emplace_back(test::compute_minimal_radius(point_set));
      const Sphere sphere = enclosing_sphere(point_set);
      report_.check_result(
          test::is_minimal(sphere, point_set, minimal_radius),
          std::format("{}: the exact sphere of radius {} is not the minimal sphere of radius {}", input_name_,
                      sphere.radius, minimal_radius));
    }
  }

  /// Adds a row that compares Orrery's exact fit with the fastest variant of `peer`.
  void compare_with_peer(const char* row_name, const FitPeer& peer, double target_ratio) {
    std::vector<TimedFunction> fit_loops{make_fit_loop(make_orrery_fit(FitMethod::exact))};
    for (const FitFunction& variant : peer.variants) fit_loops.push_back(make_fit_loop(variant));
    const std::vector<double> times_ns = time_interleaved(fit_loops);

    ResultRow row{.name = row_name,
                  .input = input_name_,
                  .peer = peer.name,
                  .orrery_ns = times_ns[0] / point_count_,
                  .target_ratio = target_ratio};
    if (!peer.variants.empty()) {
      constexpr double relative_tolerance = 1e-5;
      const double peer_radius = peer.variants[0](point_sets_[0]).radius;
      report_.check_result(peer_radius > minimal_radii_[0] * (1 - relative_tolerance),
                           std::format("{}: {} returns radius {}, which is below the reference minimum {}",
                                       input_name_, peer.name, peer_radius, minimal_radii_[0]));
      const auto variant_times_ns = std::span(times_ns).subspan(1);
      const auto fastest_index = std::ranges::min_element(variant_times_ns) - variant_times_ns.begin();
      row.peer_ns = variant_times_ns[fastest_index] / point_count_;
      row.note = "peer " + format_radius_error(peer.variants[fastest_index]);
    }
    report_.add_row(row);
  }

  /// Adds rows that compare Orrery's exact fit with each of its approximate methods, and with a single pass
  /// over the points.
  void compare_with_approximations() {
    for (const auto& [method_name, method] :
         {std::pair{"bubble", FitMethod::bubble}, {"ritter", FitMethod::ritter}, {"box", FitMethod::box}}) {
      const FitFunction fit = make_orrery_fit(method);
      compare_with_fit({.name = std::format("bounds/{}", method_name),
                        .input = input_name_,
                        .peer = std::format("Orrery {}", method_name),
                        .note = std::format("{} {}", method_name, format_radius_error(fit))},
                       fit);
      for (const PointSpan point_set : point_sets_) {
        report_.check_result(
            test::encloses(enclosing_sphere(point_set, method), point_set),
            std::format("{}: the {} sphere does not enclose every point", input_name_, method_name));
      }
    }
    compare_with_fit({.name = "bounds/limit", .input = input_name_, .peer = "max-distance pass"},
                     [](PointSpan points) { return DSphere{{}, compute_max_distance_squared(points)}; });
  }

 private:
  /// Adds `row` with the times of Orrery's exact fit and of `peer_fit`.
  void compare_with_fit(ResultRow row, const FitFunction& peer_fit) {
    constexpr double seconds_per_fit = 0.04;
    const std::vector<double> times_ns = time_interleaved(
        {make_fit_loop(make_orrery_fit(FitMethod::exact)), make_fit_loop(peer_fit)}, seconds_per_fit);
    row.orrery_ns = times_ns[0] / point_count_;
    row.peer_ns = times_ns[1] / point_count_;
    report_.add_row(row);
  }

  /// Returns a function that calls `fit` on every point set.
  [[nodiscard]] TimedFunction make_fit_loop(const FitFunction& fit) const {
    return make_query_loop(point_sets_, fit);
  }

  /// Formats the largest relative excess of `fit`'s radius over the minimal radius, over all point sets.
  [[nodiscard]] std::string format_radius_error(const FitFunction& fit) const {
    double max_error = 0;
    for (const auto& [point_set, minimal_radius] : std::views::zip(point_sets_, minimal_radii_))
      max_error = std::max(max_error, fit(point_set).radius / minimal_radius - 1);
    return std::format("radius +{:.2f}%", 100 * max_error);
  }

  Report& report_;
  std::string input_name_;
  double point_count_;
  std::vector<PointSpan> point_sets_;
  std::vector<double> minimal_radii_;
};

/// Loads the models at `model_paths`. If there are none, loads the large models in ORRERY_DATA, and falls
/// back to a generated torus knot.
std::vector<InputMesh> load_bounds_inputs(std::span<const std::string> model_paths) {
  constexpr std::size_t min_point_count = 5000;
  std::vector<InputMesh> inputs;
  for (const std::string& path : model_paths) inputs.push_back(load_input_mesh(path, /*weld=*/false));
  if (!model_paths.empty()) return inputs;
  for (const std::filesystem::path& path : test::list_data_models()) {
    InputMesh input = load_input_mesh(path, /*weld=*/false);
    if (input.mesh.positions.size() >= min_point_count) inputs.push_back(std::move(input));
  }
  if (inputs.empty()) inputs.push_back({"knot", make_knot()});
  return inputs;
}

}  // namespace

void run_bounds_suite(Report& report, std::span<const std::string> model_paths) {
  const FitPeer cgal = make_cgal_peer();
  const FitPeer meshoptimizer = make_meshoptimizer_peer();
  for (const InputMesh& input : load_bounds_inputs(model_paths)) {
    FitBenchmark benchmark(report, input.name, input.mesh.positions, input.mesh.positions.size());
    benchmark.compare_with_peer("bounds/exact", cgal, /*target_ratio=*/10);
    benchmark.compare_with_peer("bounds/approximate", meshoptimizer, /*target_ratio=*/10);
    benchmark.compare_with_approximations();
  }

  constexpr int cluster_count = 10'000;
  constexpr int points_per_cluster = 64;
  test::Random random(1);
  std::vector<glm::vec3> points;
  for (int cluster = 0; cluster < cluster_count; ++cluster) {
    const glm::dvec3 center = 10.0 * random.in_cube();
    for (int i = 0; i < points_per_cluster; ++i) points.emplace_back(center + random.gaussian());
  }
  FitBenchmark small_sets(report, "10,000 clusters of 64", points, points_per_cluster);
  small_sets.compare_with_peer("bounds/small", meshoptimizer, /*target_ratio=*/2);
  small_sets.compare_with_approximations();

  points.resize(10'000'000);
  for (glm::vec3& point : points) point = random.gaussian();
  FitBenchmark huge_set(report, "10 million Gaussian", points, points.size());
  huge_set.compare_with_peer("bounds/huge", meshoptimizer, /*target_ratio=*/7);
  huge_set.compare_with_approximations();
}

}  // namespace orrery::bench
