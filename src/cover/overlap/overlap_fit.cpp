// Block coordinate descent over the parts. Each part starts with the minimum sphere count that meets its
// limit on the overshoot. The first rounds hand out the other spheres where overshoot costs most, and the
// later rounds move single spheres from the parts that lose least to those that gain most.
#include "cover/overlap/overlap_fit.hpp"

#include "cover/overlap/part_search.hpp"

#include <tbb/parallel_for.h>

#include <memory>

namespace orrery::detail::cover {
namespace {

using PartSearches = std::vector<std::unique_ptr<PartSearch>>;

/// Returns how many of `count` new spheres each of `searches` gets. With `is_growth_limited`, a part grows by
/// at most about a half, and some spheres may be left over.
std::vector<std::size_t> allocate_spheres(const PartSearches& searches, std::size_t count,
                                          bool is_growth_limited) {
  std::vector<std::size_t> added_counts(searches.size());
  // The overshoot is about proportional to pow(n, -0.6), so its derivative is proportional to pow(n, -1.6).
  const auto estimate_gain = [&](std::size_t i) {
    const auto old_count = static_cast<double>(searches[i]->sphere_count());
    const double new_count = old_count + static_cast<double>(added_counts[i]) + 0.5;
    return searches[i]->estimate_overshoot_loss() / old_count * std::pow(new_count / old_count, -1.6);
  };
  std::vector<std::pair<double, std::size_t>> gains;
  for (std::size_t i = 0; i < searches.size(); ++i) {
    if (!searches[i]->is_count_fixed()) gains.emplace_back(estimate_gain(i), i);
  }
  for (; count > 0 && !gains.empty(); --count) {
    auto& [gain, i] = *std::ranges::max_element(gains);
    ++added_counts[i];
    gain = estimate_gain(i);
  }
  for (std::size_t i = 0; i < searches.size() && is_growth_limited; ++i)
    added_counts[i] = std::min(added_counts[i], 1 + searches[i]->sphere_count() / 2);
  return added_counts;
}

/// Moves single spheres between parts for as long as their trials predict a lower total loss.
void transfer_spheres(const PartSearches& searches, EncounterIndex& index) {
  const auto get_change = [](const std::optional<PartSearch::CountTrial>& trial) {
    return trial ? trial->loss_change : infinity<double>;
  };
  while (true) {
    PartSearch& recipient = **std::ranges::min_element(
        searches, {}, [&](const auto& search) { return get_change(search->larger); });
    recipient.smaller.reset();
    PartSearch& donor = **std::ranges::min_element(
        searches, {}, [&](const auto& search) { return get_change(search->smaller); });
    if (!(get_change(recipient.larger) + get_change(donor.smaller) < 0)) return;
    recipient.accept_trial(recipient.larger, index);
    donor.accept_trial(donor.smaller, index);
  }
}

}  // namespace

std::vector<Cover> minimize_overlaps(const OverlapProblem& problem, const CoverOptions& options,
                                     const ProgressCallback& report_progress) {
  std::vector<Cover> initial_covers;
  std::vector<std::size_t> part_indices;
  std::size_t total_count = 0;
  for (const OverlapPart& part : problem.parts) {
    if (part.source != nullptr) {
      part_indices.push_back(initial_covers.size());
      total_count += part.cover.spheres.size();
    }
    initial_covers.push_back(part.cover);
  }
  if (part_indices.empty()) return initial_covers;
  PartSearches searches(part_indices.size());
  tbb::parallel_for(std::size_t{0}, searches.size(), [&](std::size_t i) {
    searches[i] = std::make_unique<PartSearch>(problem, part_indices[i], options);
  });
  EncounterIndex index(problem);
  std::size_t unassigned_count = total_count;
  for (const auto& search : searches) {
    search->publish_spheres(index);
    unassigned_count -= search->sphere_count();
  }

  // A round's cost grows with the sphere count, so there are fewer above 400 spheres.
  const double scaled_effort = options.effort * std::min(1.0, 400 / static_cast<double>(total_count));
  const int growth_round_count = 3 + static_cast<int>(9 * std::sqrt(std::min(scaled_effort, 4.0)));
  const int round_count = growth_round_count + 1 + static_cast<int>(8 * scaled_effort);
  const auto length_scale = static_cast<float>(problem.initial_overshoot);
  const auto get_smoothing = [&](float progress) {
    return OverlapSmoothing{.distance = length_scale * 0.25F * std::pow(0.3F, progress),
                            .tail_weight = std::lerp(0.5F, 0.1F, progress),
                            .max_separation = length_scale};
  };
  constexpr double search_fraction = 0.8;
  const auto search_count = static_cast<double>(searches.size());
  for (int round = 0; round < round_count; ++round) {
    const OverlapSmoothing smoothing =
        get_smoothing(static_cast<float>(round) / static_cast<float>(round_count - 1));
    // The first round only measures the losses.
    const bool is_growing = round < growth_round_count;
    const auto remaining_round_count = static_cast<std::size_t>(std::max(growth_round_count - round, 1));
    const std::vector<std::size_t> added_counts = allocate_spheres(
        searches, round == 0 ? 0 : (unassigned_count + remaining_round_count - 1) / remaining_round_count,
        remaining_round_count > 1);
    for (std::size_t i = 0; i < searches.size(); ++i) {
      if (is_growing) {
        searches[i]->grow_spheres(index, smoothing, added_counts[i]);
        unassigned_count -= added_counts[i];
      } else {
        searches[i]->improve_spheres(index, smoothing, /*try_counts=*/round + 1 < round_count);
      }
      report_progress(search_fraction / round_count / search_count);
    }
    transfer_spheres(searches, index);
  }
  // The second pass adapts each part to the exact radii of the others.
  for (int pass = 0; pass < 2; ++pass) {
    for (const auto& search : searches) {
      search->refine_exactly(index, get_smoothing(1), 2 + static_cast<int>(4 * std::sqrt(scaled_effort)));
      report_progress((1 - search_fraction) / 2 / search_count);
    }
  }

  std::vector<std::optional<Cover>> results(searches.size());
  tbb::parallel_for(std::size_t{0}, searches.size(),
                    [&](std::size_t i) { results[i] = searches[i]->build_cover(); });
  std::vector<Cover> covers = initial_covers;
  for (std::size_t i = 0; i < searches.size(); ++i) {
    std::optional<Cover>& result = results[i];
    if (!result) return initial_covers;
    covers[searches[i]->part_index()] = std::move(*result);
  }
  return covers;
}

}  // namespace orrery::detail::cover
