// Iterated local search on samples, with constraint generation: each point where the exact tests contradict
// the samples is added to the samples.
#include "cover/part_fitter.hpp"

#include "core/assert.hpp"
#include "cover/overshoot.hpp"

#include <tbb/parallel_for.h>

namespace orrery::detail::cover {
namespace {

using SphereState = SphereOptimizer::SphereState;

/// The target overshoot during the search, as a fraction of the current overshoot. A lower target activates
/// the small obstacles that will matter once the overshoot falls.
constexpr float search_target_ratio = 0.95F;

/// Returns a sphere that contains `point` at `overshoot_fraction` of the allowed overshoot, and is as deep as
/// a short gradient ascent from `point` can make it.
SphereState find_deep_sphere(const SphereOptimizer& optimizer, const glm::vec3& point,
                             float overshoot_fraction) {
  constexpr int max_steps = 8;
  const float allowed_overshoot = std::min(optimizer.max_required_overshoot, optimizer.target_overshoot);
  SphereState sphere{point};
  optimizer.update_depth(sphere, allowed_overshoot / 2);

  float step_length = optimizer.target_overshoot;
  for (int step = 0; step < max_steps && sphere.depth_gradient != glm::vec3(0); ++step) {
    SphereState trial{sphere.center + step_length * glm::normalize(sphere.depth_gradient)};
    optimizer.update_depth(trial, allowed_overshoot / 2);
    const bool is_accepted = trial.depth > sphere.depth &&
                             glm::distance(trial.center, point) <=
                                 optimizer.compute_radius(trial, overshoot_fraction * allowed_overshoot);
    if (is_accepted) sphere = std::move(trial);
    step_length *= is_accepted ? 1.6F : 0.4F;
    if (step_length < 0.2F * optimizer.target_overshoot) break;
  }
  return sphere;
}

/// Adds `count` spheres to `optimizer`. Each is the best of a few candidates that start at random sample
/// points.
void insert_spheres(SphereOptimizer& optimizer, std::size_t count, std::mt19937_64& random) {
  struct Candidate {
    glm::vec3 point{0};
    float overshoot_fraction = 0;
    SphereState sphere;
    float gain = 0;
  };
  // A slot is a block index times `bvh_width`, plus a lane.
  const auto get_required_overshoot = [&](std::size_t slot) {
    return optimizer.required_overshoots[slot / bvh_width].best[slot % bvh_width];
  };
  // Points are drawn with a probability proportional to the 8th power of their required overshoot.
  const auto compute_weight = [&](std::size_t slot) {
    const float ratio = std::max(get_required_overshoot(slot) / optimizer.max_required_overshoot, 0.01F);
    return std::pow(ratio * ratio, 4.0F);
  };

  // Pairs of a cumulative weight and a slot. Each new sphere lowers some weights, so the distribution is
  // rebuilt up to 8 times. Slot 0 is always included, to keep it from being empty.
  std::vector<std::pair<float, std::uint32_t>> distribution;
  for (std::size_t inserted_count = 0; inserted_count < count; ++inserted_count) {
    if (inserted_count % (1 + count / 8) == 0) {
      distribution.clear();
      float total_weight = 0;
      for (std::uint32_t slot = 0; slot < optimizer.required_overshoots.size() * bvh_width; ++slot) {
        if (slot == 0 || get_required_overshoot(slot) > optimizer.max_required_overshoot / 2) {
          total_weight += compute_weight(slot);
          distribution.emplace_back(total_weight, slot);
        }
      }
    }
    std::array<Candidate, 4> candidates;
    for (Candidate& candidate : candidates) {
      const float drawn_weight = draw_uniform(random) * distribution.back().first;
      const std::uint32_t slot = std::ranges::lower_bound(distribution, std::pair(drawn_weight, 0U))->second;
      candidate.point = optimizer.samples->point_blocks[slot / bvh_width].get(slot % bvh_width);
      candidate.overshoot_fraction = 0.2F + 0.6F * draw_uniform(random);
    }
    tbb::parallel_for(std::size_t{0}, candidates.size(), [&](std::size_t i) {
      Candidate& candidate = candidates[i];
      candidate.sphere = find_deep_sphere(optimizer, candidate.point, candidate.overshoot_fraction);
      candidate.gain = optimizer.compute_insertion_gain(candidate.sphere);
    });
    optimizer.add_sphere(std::ranges::max_element(candidates, {}, &Candidate::gain)->sphere);
  }
}

/// Removes `count` spheres from `optimizer`, preferring those whose points other spheres can cover.
void remove_spheres(SphereOptimizer& optimizer, std::size_t count, std::mt19937_64& random) {
  ORRERY_ASSERT(count < optimizer.spheres.size());
  const float max_overshoot = optimizer.max_required_overshoot;
  const auto compute_penalty = [&](float required_overshoot) {
    const float ratio = std::clamp(required_overshoot / max_overshoot, 0.01F, 3.0F);
    return ratio * ratio * ratio * ratio;
  };
  // The increase in the total penalty if a sphere's points move to their second-best spheres.
  std::vector<float> removal_costs(optimizer.spheres.size());
  for (const SphereOptimizer::RequiredOvershoots& required : optimizer.required_overshoots) {
    for (unsigned lane = 0; lane < bvh_width; ++lane) {
      removal_costs[static_cast<std::size_t>(required.best_sphere_indices[lane])] +=
          compute_penalty(required.second_best[lane]) - compute_penalty(required.best[lane]);
    }
  }
  // Noise diversifies the search. It weakens as `count` rises, because a few poor choices would cancel the
  // benefit of the others.
  for (float& cost : removal_costs)
    cost *= std::pow(draw_uniform(random) + 0.01F, 2.0F / static_cast<float>(count));

  for (std::size_t removed_count = 0; removed_count < count; ++removed_count) {
    const auto removed_index = std::ranges::min_element(removal_costs) - removal_costs.begin();
    // The overlapping spheres inherit the removed sphere's points, which makes them more costly to remove.
    const SphereState& removed = optimizer.spheres[removed_index];
    for (std::size_t i = 0; i < removal_costs.size(); ++i) {
      const SphereState& other = optimizer.spheres[i];
      if (glm::distance(other.center, removed.center) <
          optimizer.compute_radius(other, max_overshoot) + optimizer.compute_radius(removed, max_overshoot)) {
        removal_costs[i] = 4 * removal_costs[i] + 1;
      }
    }
    removal_costs.erase(removal_costs.begin() + removed_index);
    optimizer.spheres.erase(optimizer.spheres.begin() + removed_index);
  }
  optimizer.evaluate();
}

}  // namespace

PartFitter::PartFitter(const CoverPart& part, const CoverOptions& options)
    : part_(part, options.weight_by_density), optimizer_(part_.samples), random_(options.seed) {
  const DSphere& bounding_sphere = part_.mesh.data().bounds;
  optimizer_.spheres.push_back({bounding_sphere.center});
  single_sphere_overshoot_ = static_cast<float>(std::max<double>(
      estimate_overshoots(part_.mesh, {&bounding_sphere, 1}, 0)[0].lower, float_error_bound));
  estimated_overshoot_ = single_sphere_overshoot_;
}

// The required overshoot is a non-increasing function of the target, so each target and its required
// overshoot bracket the fixed point. Bisection narrows the bracket to 1%.
void PartFitter::update_estimate(float target_ratio) {
  constexpr int max_steps = 12;
  float lower = 0;
  float upper = infinity<float>;
  float target = std::max(optimizer_.max_required_overshoot, float_error_bound);
  for (int step = 0; step < max_steps && upper > lower * 1.01F; ++step) {
    optimizer_.set_target_overshoot(target);
    const float required = optimizer_.max_required_overshoot;
    lower = std::max(lower, std::min(target, required));
    upper = std::min(upper, std::max(target, required));
    target = step == 0 ? required : std::sqrt(lower * upper);
  }
  estimated_overshoot_ = upper;
  optimizer_.set_target_overshoot(target_ratio * upper);
}

std::vector<DSphere> PartFitter::add_counterexamples(bool find_obstacles) {
  const float max_overshoot = optimizer_.max_required_overshoot;
  std::vector<DSphere> normalized_spheres;
  normalized_spheres.reserve(sphere_count());
  for (const SphereState& sphere : optimizer_.spheres)
    normalized_spheres.push_back(
        {sphere.center, std::max(optimizer_.compute_radius(sphere, max_overshoot), 0.0F)});

  if (find_obstacles)
    part_.add_missing_obstacles(normalized_spheres, std::max(max_overshoot, optimizer_.target_overshoot));
  part_.add_missing_points(normalized_spheres, 0.02 * max_overshoot);
  optimizer_.set_target_overshoot(optimizer_.target_overshoot);
  std::erase_if(normalized_spheres, [](const DSphere& sphere) { return sphere.empty(); });
  return normalized_spheres;
}

void PartFitter::set_sphere_count(std::size_t count) {
  ORRERY_ASSERT(count >= 1);
  if (count == 1) {
    restore_spheres({{part_.mesh.data().bounds.center}});
    return;
  }
  if (optimizer_.target_overshoot == 0)
    optimizer_.target_overshoot = std::max(estimated_overshoot_, float_error_bound);
  part_.samples.resample(count, optimizer_.target_overshoot, draw_uniform(random_));
  optimizer_.set_target_overshoot(optimizer_.target_overshoot);
  if (count >= 2 * last_checked_count_) {
    add_counterexamples(/*find_obstacles=*/true);
    last_checked_count_ = count;
  }
  if (count > sphere_count()) {
    insert_spheres(optimizer_, count - sphere_count(), random_);
  } else {
    remove_spheres(optimizer_, sphere_count() - count, random_);
  }
  optimizer_.run_descent(/*step_count=*/24, /*first_log2_exponent=*/2, /*last_log2_exponent=*/4);
  update_estimate(search_target_ratio);
}

void PartFitter::restore_spheres(const std::vector<SphereState>& saved_spheres) {
  optimizer_.spheres = saved_spheres;
  estimated_overshoot_ = single_sphere_overshoot_;
  if (sphere_count() == 1) return;
  optimizer_.set_target_overshoot(optimizer_.target_overshoot);
  update_estimate(search_target_ratio);
}

void PartFitter::run_local_search(double effort, const ProgressCallback& report_progress) {
  if (sphere_count() == 1) {
    report_progress(1);
    return;
  }
  constexpr std::size_t trial_count = 4;
  constexpr int step_count = 20;
  constexpr int first_log2_exponent = 2;
  constexpr int score_log2_exponent = 4;
  // The round count comes from a cost model instead of a clock, so that results are reproducible. One unit of
  // effort takes about 0.5 s on one core.
  const auto count = static_cast<double>(sphere_count());
  const double seconds_per_step =
      1e-9 * static_cast<double>(optimizer_.required_overshoots.size()) * (50 + count / 6) + 6e-7 * count;
  const auto round_count =
      static_cast<int>(effort * std::min(0.4 / (seconds_per_step * step_count * trial_count), 10 * count));

  for (int round = 0; round < round_count; ++round) {
    if (round % std::max(4, round_count / 4) == 0) {
      add_counterexamples(/*find_obstacles=*/true);
      update_estimate(search_target_ratio);
      optimizer_.run_descent(step_count, score_log2_exponent, score_log2_exponent);
    }
    // Each trial perturbs a copy with its own generator, so the result is independent of the thread count.
    std::vector<SphereOptimizer> trials(trial_count, optimizer_);
    std::array<float, trial_count> scores{};
    const std::uint64_t seed = random_();
    tbb::parallel_for(std::size_t{0}, trial_count, [&](std::size_t i) {
      std::mt19937_64 random(seed + i);
      const std::size_t moved_count = 1 + random() % (1 + sphere_count() / 48);
      SphereOptimizer& trial = trials[i];
      if (i % 2 == 0) {
        remove_spheres(trial, moved_count, random);
        insert_spheres(trial, moved_count, random);
      } else {
        insert_spheres(trial, moved_count, random);
        trial.run_descent(step_count / 4, first_log2_exponent, first_log2_exponent);
        remove_spheres(trial, moved_count, random);
      }
      trial.run_descent(step_count, first_log2_exponent, score_log2_exponent);
      scores[i] = trial.compute_power_mean(score_log2_exponent);
    });
    const auto best_index = std::ranges::min_element(scores) - scores.begin();
    if (scores[best_index] < optimizer_.compute_power_mean(score_log2_exponent))
      optimizer_ = std::move(trials[best_index]);
    report_progress(1.0 / round_count);
  }
  if (round_count == 0) report_progress(1);
  update_estimate(/*target_ratio=*/1);
}

Cover PartFitter::build_cover(double effort, const ProgressCallback& report_progress) {
  if (sphere_count() == 1) {
    report_progress(1);
    return part_.certify_cover({part_.mesh.data().bounds});
  }
  // Above 150 spheres, there are fewer and shorter rounds, to limit the cost.
  const double round_scale = std::min(1.0, 150 / static_cast<double>(sphere_count()));
  const int round_count = 6 + static_cast<int>(30 * std::sqrt(effort) * round_scale);
  const int step_count = round_scale < 1 ? 25 : 50;
  const int last_quarter_round = round_count * 3 / 4;

  std::vector<DSphere> best_spheres;
  double best_overshoot = infinity<double>;
  for (int round = 0; round < round_count; ++round) {
    // The exponent rises from 16 to 512, so the p-norm approaches the maximum.
    const int log2_exponent = 4 + round * 5 / round_count;
    optimizer_.run_descent(step_count, log2_exponent, log2_exponent + 1);
    update_estimate(/*target_ratio=*/1);
    const bool find_obstacles = round % 2 == 0 || round >= last_quarter_round;
    std::vector<DSphere> normalized_spheres = add_counterexamples(find_obstacles);
    update_estimate(/*target_ratio=*/1);
    // Early estimates are too low, because fewer obstacles are known, so only the last quarter's are
    // compared.
    if (estimated_overshoot_ < best_overshoot || round <= last_quarter_round) {
      best_overshoot = estimated_overshoot_;
      best_spheres = std::move(normalized_spheres);
    }
    report_progress(1.0 / round_count);
  }
  Cover cover = part_.certify_cover(std::move(best_spheres));
  if (cover.overshoot < single_sphere_overshoot_ * part_.mesh.to_world().scale || part_.floor) return cover;
  // On a nearly spherical mesh, the minimal enclosing sphere can be tighter than the search's result.
  return std::ranges::min({cover, part_.certify_cover({part_.mesh.data().bounds})}, {}, &Cover::overshoot);
}

}  // namespace orrery::detail::cover
