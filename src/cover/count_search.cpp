#include "cover/count_search.hpp"

#include "core/assert.hpp"

#include <tbb/parallel_for.h>

namespace orrery::detail::cover {
namespace {

/// Overshoot is roughly proportional to pow(sphere_count, -overshoot_exponent).
constexpr double overshoot_exponent = 0.6;

/// Returns the largest sphere count that one growth step may reach from `count`.
std::size_t limit_growth(std::size_t count) { return count + 1 + count / 6; }

/// Grows `fitters`, highest overshoot first, until they have `total_count` spheres together. Reorders
/// `fitters`.
void grow_worst_parts(std::vector<PartFitter*>& fitters, std::size_t total_count,
                      const ProgressCallback& report_progress) {
  for (std::size_t remaining_count = total_count - fitters.size(); remaining_count > 0;) {
    std::ranges::stable_sort(fitters, std::greater(), &PartFitter::estimated_overshoot);
    // A batch grows the parts that are within 10% of the highest overshoot. With several parts, it assigns at
    // most a quarter of the remaining spheres, so that the parts are sorted again before the rest are
    // assigned.
    const std::size_t max_batch_size = fitters.size() == 1 ? remaining_count : (remaining_count + 3) / 4;
    const double min_overshoot = 0.9 * fitters[0]->estimated_overshoot();
    std::vector<std::size_t> new_counts;
    std::size_t batch_size = 0;
    for (const PartFitter* fitter : fitters) {
      if (batch_size >= max_batch_size || fitter->estimated_overshoot() < min_overshoot) break;
      const std::size_t count = fitter->sphere_count();
      new_counts.push_back(std::min(limit_growth(count), count + max_batch_size - batch_size));
      batch_size += new_counts.back() - count;
    }
    ORRERY_ASSERT(batch_size >= 1 && batch_size <= remaining_count);
    tbb::parallel_for(std::size_t{0}, new_counts.size(),
                      [&](std::size_t i) { fitters[i]->set_sphere_count(new_counts[i]); });
    remaining_count -= batch_size;
    report_progress(static_cast<double>(batch_size) / static_cast<double>(total_count));
  }
}

/// Tries to transfer one sphere from a donor to the fitter with the highest overshoot. Keeps the transfer and
/// returns true if both fitters end below that overshoot.
bool try_transfer_sphere(const std::vector<PartFitter*>& fitters, double effort) {
  constexpr std::size_t max_donor_count = 3;
  PartFitter* const recipient = std::ranges::max(fitters, {}, &PartFitter::estimated_overshoot);
  const double max_overshoot = recipient->estimated_overshoot();
  // The prediction is infinite for a fitter with one sphere, so it is never a donor.
  const auto predict_donor_overshoot = [](const PartFitter* fitter) {
    return fitter->estimated_overshoot() *
           std::pow(1 - 1 / static_cast<double>(fitter->sphere_count()), -overshoot_exponent);
  };
  std::vector<PartFitter*> donors;
  std::ranges::copy_if(fitters, std::back_inserter(donors), [&](const PartFitter* fitter) {
    return fitter != recipient && predict_donor_overshoot(fitter) < 1.2 * max_overshoot;
  });
  std::ranges::stable_sort(donors, {}, predict_donor_overshoot);
  donors.resize(std::min(donors.size(), max_donor_count));
  if (donors.empty()) return false;

  const auto try_sphere_count = [&](PartFitter& fitter, std::size_t count) {
    fitter.set_sphere_count(count);
    fitter.run_local_search(effort / 16, ignore_progress);
    return fitter.estimated_overshoot() < max_overshoot;
  };
  const std::vector<PartFitter::SphereState> recipient_spheres = recipient->spheres();
  if (try_sphere_count(*recipient, recipient->sphere_count() + 1)) {
    for (PartFitter* donor : donors) {
      const std::vector<PartFitter::SphereState> donor_spheres = donor->spheres();
      if (try_sphere_count(*donor, donor->sphere_count() - 1)) return true;
      donor->restore_spheres(donor_spheres);
    }
  }
  recipient->restore_spheres(recipient_spheres);
  return false;
}

}  // namespace

std::optional<Cover> minimize_sphere_count(PartFitter& fitter, double max_overshoot, std::size_t max_count,
                                           double effort, const ProgressCallback& report_progress) {
  // Returns false if the goal needs more than `max_count`.
  const auto try_grow_to_count = [&](std::size_t count) {
    // The best case is a rod, whose overshoot is inversely proportional to the sphere count.
    const bool is_infeasible = fitter.sphere_count() > 200 &&
                               fitter.estimated_overshoot() * static_cast<double>(fitter.sphere_count()) >
                                   max_overshoot * static_cast<double>(max_count);
    if (fitter.sphere_count() >= max_count || is_infeasible) return false;
    fitter.set_sphere_count(std::min(count, max_count));
    report_progress(0.01);
    return true;
  };
  // Extrapolates the count that meets `max_overshoot`, given the `overshoot` of the current count.
  const auto predict_count = [&](double overshoot) {
    const double growth = std::pow(std::min(overshoot / max_overshoot, 4.0), 1 / overshoot_exponent);
    return static_cast<std::size_t>(std::ceil(static_cast<double>(fitter.sphere_count()) * growth));
  };

  if (Cover single_sphere = fitter.build_cover(0, ignore_progress); single_sphere.overshoot <= max_overshoot)
    return single_sphere;

  // Overshoot can plateau over a wide range of counts, so the count is approached from below. Growth stops
  // early, because local search and refinement reduce the estimate by up to about this factor.
  constexpr double refinement_gain = 1.15;
  do {
    const std::size_t count = std::clamp(predict_count(fitter.estimated_overshoot() / refinement_gain),
                                         fitter.sphere_count() + 1, limit_growth(fitter.sphere_count()));
    if (!try_grow_to_count(count)) return std::nullopt;
  } while (fitter.estimated_overshoot() > refinement_gain * max_overshoot);

  // Grow until a certified cover meets the goal, then narrow the bracket between an insufficient and a
  // sufficient count to about 2%.
  constexpr int max_narrowing_steps = 5;
  std::optional<Cover> best_cover;
  std::size_t insufficient_count = 1;
  std::size_t count_decrement = 0;
  int narrowing_steps = 0;
  for (int attempt = 0;; ++attempt) {
    // The number of attempts is unknown, so each reports half as much progress as the previous one.
    const auto report_attempt = [&](double fraction) {
      report_progress(std::ldexp(0.2 * fraction, -attempt));
    };
    fitter.run_local_search(effort / 2, report_attempt);
    const Cover cover = fitter.build_cover(effort / 2, report_attempt);
    const bool meets_goal = cover.overshoot <= max_overshoot;
    if (meets_goal) {
      best_cover = cover;
    } else {
      insufficient_count = fitter.sphere_count();
    }
    if (!best_cover) {
      const std::size_t min_count = insufficient_count + 1 + insufficient_count * attempt * attempt / 100;
      if (!try_grow_to_count(std::max(predict_count(cover.overshoot), min_count))) return std::nullopt;
      continue;
    }
    const std::size_t sufficient_count = best_cover->spheres.size();
    if (sufficient_count <= insufficient_count + 1 + sufficient_count / 50) return best_cover;
    if (++narrowing_steps > max_narrowing_steps) return best_cover;
    count_decrement = meets_goal ? 2 * count_decrement + 1 + sufficient_count / 25 : count_decrement / 2;
    const std::size_t next_count = std::min(predict_count(cover.overshoot),
                                            sufficient_count - std::min(count_decrement, sufficient_count));
    fitter.set_sphere_count(
        std::clamp(next_count, (insufficient_count + sufficient_count) / 2, sufficient_count - 1));
  }
}

void distribute_spheres(std::vector<PartFitter*> fitters, std::size_t total_count, double effort,
                        const ProgressCallback& report_progress) {
  ORRERY_ASSERT(!fitters.empty() && total_count >= fitters.size());
  grow_worst_parts(fitters, total_count, [&](double fraction) { report_progress(0.5 * fraction); });
  // Each part's effort is proportional to its sphere count. The total is `effort` times the square root of
  // the part count, and at most `3 * effort`.
  tbb::parallel_for(std::size_t{0}, fitters.size(), [&](std::size_t i) {
    const double count_fraction =
        static_cast<double>(fitters[i]->sphere_count()) / static_cast<double>(total_count);
    fitters[i]->run_local_search(effort * count_fraction * std::min(std::sqrt(fitters.size()), 3.0),
                                 [&](double fraction) { report_progress(0.5 * count_fraction * fraction); });
  });
  for (int transfer = 0; transfer < 8 * effort && try_transfer_sphere(fitters, effort); ++transfer)
    report_progress(0);  // Lets the caller cancel.
}

}  // namespace orrery::detail::cover
