#include <orrery/proxies/hull_model.hpp>

#include "core/validate.hpp"
#include "cover/progress_tracker.hpp"
#include "proxies/centered_mesh.hpp"
#include "proxies/link_geometry.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>

namespace orrery {

using namespace detail;
using namespace detail::proxies;

namespace {

/// Decomposes `mesh` with `rounding` added to the margin in `options`.
Decomposition decompose_mesh(const Mesh& mesh, double rounding, const CoverGoal& goal,
                             DecompositionOptions options) {
  validate_range("DecompositionOptions::rounding", options.rounding, Interval::non_negative());
  options.rounding += rounding;
  return decompose_convex({mesh.positions, mesh.triangles}, goal, options);
}

/// Decomposes `link`, which is `work_fraction` of the work that `progress` tracks.
Decomposition decompose_link(const Robot::Link& link, const CoverGoal& goal, DecompositionOptions options,
                             detail::cover::ProgressTracker& progress, double work_fraction) {
  options.progress = progress.make_nested_callback(work_fraction);
  const Mesh mesh = tessellate_link(link);
  return decompose_mesh(mesh, mesh.rounding, goal, options);
}

}  // namespace

std::size_t HullModel::hull_count() const {
  std::size_t count = 0;
  for (const Group& group : groups) count += group.hulls.size();
  return count;
}

std::vector<ConvexHull> flatten_hulls(const HullModel& hulls) {
  if (hulls.robot) throw Error("hulls must be those of a model, got a robot's");
  std::vector<ConvexHull> all_hulls;
  for (const HullModel::Group& group : hulls.groups) all_hulls.append_range(group.hulls);
  return all_hulls;
}

HullModel decompose_convex(const Model& model, const CoverGoal& goal, const DecompositionOptions& options) {
  const CenteredMesh centered(model);
  centered.validate_has_triangles();
  auto [hulls, overshoot] = decompose_mesh(centered.mesh, centered.get_world_rounding(), goal, options);
  // Round each vertex as adding the origin does, so that it round-trips through a file's world coordinates.
  for (ConvexHull& hull : hulls) {
    for (glm::vec3& vertex : hull.vertices) vertex = (centered.origin + glm::dvec3(vertex)) - centered.origin;
  }
  return {.groups = {{"", std::move(hulls)}}, .origin = centered.origin, .overshoot = overshoot};
}

HullModel decompose_convex(const Robot& robot, const CoverGoal& goal, const DecompositionOptions& options) {
  validate_has_geometry(robot);
  std::vector<const Robot::Link*> links;
  for (const Robot::Link& link : robot.links) {
    if (!link.empty()) links.push_back(&link);
  }

  detail::cover::ProgressTracker progress(options.progress);
  std::vector<Decomposition> decompositions(links.size());
  // The first link's error is reported, whichever thread fails first.
  std::vector<std::string> error_messages(links.size());
  tbb::parallel_for(std::size_t{0}, links.size(), [&](std::size_t i) {
    try {
      decompositions[i] =
          decompose_link(*links[i], goal, options, progress, 1 / static_cast<double>(links.size()));
    } catch (const Cancelled&) {
      throw;
    } catch (const Error& error) {
      error_messages[i] = error.what();
    }
  });

  HullModel result{.source = robot.file.string(), .robot = true};
  double overshoot = 0;
  for (std::size_t i = 0; i < links.size(); ++i) {
    if (!error_messages[i].empty()) throw_error("link {}: {}", links[i]->name, error_messages[i]);
    result.groups.push_back({links[i]->name, std::move(decompositions[i].hulls)});
    overshoot = std::max(overshoot, decompositions[i].overshoot);
  }
  result.overshoot = overshoot;
  progress.add_progress(1);
  return result;
}

}  // namespace orrery
