// The entry points of cover fitting: argument validation, progress reporting and the loop over the parts.
#include <orrery/cover/fit.hpp>

#include "cover/count_search.hpp"
#include "cover/separate_components.hpp"
#include "geometry/validate.hpp"

#include <tbb/parallel_for.h>

#include <memory>

namespace orrery {

using namespace detail;
using namespace detail::cover;

namespace {

bool is_goal_set(const CoverGoal& goal) { return goal.count != 0 || goal.overshoot != 0; }

void validate_goal(const CoverGoal& goal) {
  validate_range("CoverGoal::overshoot", goal.overshoot, Interval::non_negative());
  if ((goal.count != 0) == (goal.overshoot != 0)) {
    throw_error("exactly one of CoverGoal::count and CoverGoal::overshoot must be nonzero, got {} and {}",
                goal.count, goal.overshoot);
  }
  if (goal.count != 0) validate_range("CoverGoal::count", goal.count, Interval::closed(1, max_cover_spheres));
}

void validate_part(const CoverPart& part) {
  validate_range("CoverPart::rounding", part.rounding, Interval::non_negative());
  if (part.floor && (!is_finite(*part.floor) || glm::dvec3(*part.floor) == glm::dvec3(0)))
    throw_invalid_vector("CoverPart::floor", "a finite plane with a nonzero normal", *part.floor);
}

/// Throws Error unless `total_count` covers the `reserved_count` spheres of the parts with their own goals,
/// plus one sphere for each of the `shared_part_count` other parts.
void validate_total_count(std::size_t total_count, std::size_t reserved_count,
                          std::size_t shared_part_count) {
  const std::size_t min_count = reserved_count + shared_part_count;
  if (total_count >= min_count) return;
  const std::string reason =
      reserved_count == 0 ? "one for each part"
                          : format_text("{} of them for parts or links with their own goals", reserved_count);
  throw_error("too few spheres: CoverGoal::count must be at least {} ({}), got {}", min_count, reason,
              total_count);
}

/// Calls `process(i)` for each index of `parts` in parallel. If any calls throw Error, rethrows the one with
/// the lowest index, prefixed by its part's name. Cancelled propagates unchanged.
template <class Function>
void for_each_part(std::span<const CoverPart> parts, const Function& process) {
  std::vector<std::string> error_messages(parts.size());
  tbb::parallel_for(std::size_t{0}, parts.size(), [&](std::size_t i) {
    try {
      process(i);
    } catch (const Cancelled&) {
      throw;
    } catch (const Error& error) {
      error_messages[i] = (parts[i].name.empty() ? "" : parts[i].name + ": ") + error.what();
    }
  });
  for (const std::string& message : error_messages) {
    if (!message.empty()) throw Error(message);
  }
}

}  // namespace

std::vector<Cover> cover(std::span<const CoverPart> parts, const CoverGoal& goal,
                         const CoverOptions& options) {
  validate_goal(goal);
  validate_range("CoverOptions::effort", options.effort, Interval::closed(0, 1000));
  validate_range("parts.size()", parts.size(), Interval::closed(0, max_cover_spheres));
  const auto uses_shared_count = [&](std::size_t i) {
    return goal.count != 0 && !is_goal_set(parts[i].goal);
  };
  std::size_t shared_part_count = 0;
  std::size_t min_reserved_count = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (uses_shared_count(i)) {
      ++shared_part_count;
    } else {
      min_reserved_count += std::clamp<std::size_t>(parts[i].goal.count, 1, max_cover_spheres);
    }
  }
  if (goal.count != 0) validate_total_count(goal.count, min_reserved_count, shared_part_count);

  // The fractions of a part's progress for `distribute_spheres` and for `build_cover`.
  constexpr double search_fraction = 0.6;
  constexpr double build_fraction = 0.4;
  ProgressTracker progress(options.progress);
  const double part_fraction = 1 / static_cast<double>(parts.size());
  // `part_effort` summed over all parts is at most `4 * options.effort`.
  const double part_effort = options.effort * std::min(1.0, 4 * part_fraction);

  // The parts that do not share a count are independent, and are covered first.
  std::vector<std::unique_ptr<PartFitter>> fitters(parts.size());
  std::vector<Cover> covers(parts.size());
  for_each_part(parts, [&](std::size_t i) {
    const CoverGoal part_goal = is_goal_set(parts[i].goal) ? parts[i].goal : goal;
    validate_goal(part_goal);
    validate_part(parts[i]);
    progress.add_progress(0);  // Lets the caller cancel.
    fitters[i] = std::make_unique<PartFitter>(parts[i], options);
    if (uses_shared_count(i)) return;
    if (part_goal.count == 0) {
      const CoverOptions part_options{part_effort, options.weight_by_density, options.seed};
      covers[i] = cover_within_overshoot(parts[i], *fitters[i], part_goal.overshoot, part_options,
                                         progress.make_stage_callback(part_fraction));
    } else {
      distribute_spheres({fitters[i].get()}, part_goal.count, part_effort,
                         progress.make_stage_callback(search_fraction * part_fraction));
      covers[i] =
          fitters[i]->build_cover(part_effort, progress.make_stage_callback(build_fraction * part_fraction));
    }
    fitters[i].reset();
  });

  // The other parts share the spheres that remain.
  if (shared_part_count != 0) {
    std::vector<PartFitter*> shared_fitters;
    std::size_t reserved_count = 0;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      if (uses_shared_count(i)) {
        shared_fitters.push_back(fitters[i].get());
      } else {
        reserved_count += covers[i].spheres.size();
      }
    }
    validate_total_count(goal.count, reserved_count, shared_part_count);
    distribute_spheres(shared_fitters, goal.count - reserved_count, options.effort,
                       progress.make_stage_callback(search_fraction * part_fraction *
                                                    static_cast<double>(shared_part_count)));
    for_each_part(parts, [&](std::size_t i) {
      if (!uses_shared_count(i)) return;
      covers[i] = fitters[i]->build_cover(std::min(options.effort, 3 * part_effort),
                                          progress.make_stage_callback(build_fraction * part_fraction));
    });
  }
  progress.add_progress(1);
  return covers;
}

Cover cover(const TriangleView& triangles, const CoverGoal& goal, const CoverOptions& options) {
  const CoverPart part{triangles};
  return std::move(orrery::cover({&part, 1}, goal, options)[0]);
}

}  // namespace orrery
