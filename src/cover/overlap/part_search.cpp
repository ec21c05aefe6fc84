#include "cover/overlap/part_search.hpp"

#include "cover/part_fitter.hpp"

#include <tbb/parallel_for.h>

namespace orrery::detail::cover {

PartSearch::PartSearch(const OverlapProblem& problem, std::size_t part_index, const CoverOptions& options)
    : part_index_(part_index),
      settings_(problem.parts[part_index]),
      part_(*settings_.source, options.weight_by_density),
      // `certify_cover` adds the rounding to the radii, and again to the overshoot.
      max_overshoot_(static_cast<float>(
          std::max((settings_.max_overshoot - 2 * part_.rounding) / part_.mesh.to_world().scale, 1e-5))),
      target_overshoot_(std::min(OverlapLoss::barrier_start * max_overshoot_, 1.0F)),
      optimizer_(part_.samples, make_initial_spheres(options), target_overshoot_),
      random_(options.seed + part_index) {}

std::vector<DSphere> PartSearch::make_initial_spheres(const CoverOptions& options) const {
  const Similarity& to_world = part_.mesh.to_world();
  std::vector<DSphere> spheres;
  if (!settings_.is_count_fixed && settings_.cover.spheres.size() > 1) {
    PartFitter fitter(*settings_.source, options);
    const double max_overshoot = 0.85 * settings_.max_overshoot;
    for (std::size_t count = 1; count < settings_.cover.spheres.size(); count += 1 + count / 8) {
      if (count > 1) fitter.set_sphere_count(count);
      if (fitter.estimated_overshoot() > max_overshoot) continue;
      if (count == 1) return {part_.mesh.data().bounds};
      for (const PartFitter::SphereState& sphere : fitter.spheres())
        spheres.push_back(
            {sphere.center,
             std::clamp(sphere.depth + fitter.estimated_overshoot() / to_world.scale, 0.0, 2.0)});
      return spheres;
    }
  }
  for (const auto& [center, radius] : settings_.cover.spheres)
    spheres.push_back({to_world.apply_inverse(center), radius / to_world.scale});
  return spheres;
}

std::vector<DSphere> PartSearch::correct_samples() {
  part_.samples.resample(sphere_count(), target_overshoot_, draw_uniform(random_));
  std::vector<DSphere> spheres;
  for (const Sphere& sphere : optimizer_.spheres()) spheres.push_back({sphere.center, sphere.radius});
  part_.add_missing_obstacles(spheres, target_overshoot_);
  part_.add_missing_points(spheres, 0.02 * optimizer_.estimate_typical_overshoot());
  optimizer_.invalidate_obstacle_lists();
  return spheres;
}

void PartSearch::publish_spheres(EncounterIndex& index) const {
  const Similarity& to_world = part_.mesh.to_world();
  std::vector<DSphere> spheres;
  for (const auto& [center, radius] : optimizer_.spheres()) {
    if (radius > 0) spheres.push_back({to_world(center), radius * to_world.scale + part_.rounding});
  }
  index.set_spheres(part_index_, spheres);
}

OverlapLoss PartSearch::gather_loss(EncounterIndex& index, const OverlapSmoothing& smoothing) const {
  return {index.gather_scenarios(part_index_, part_.mesh.to_world(), smoothing),
          index.gather_clearances(part_index_, part_.mesh.to_world(), smoothing), max_overshoot_,
          settings_.overshoot_weight};
}

std::vector<PartSearch::Trial> PartSearch::run_trials(const OverlapLoss& loss,
                                                      std::span<const Change> changes) {
  constexpr int step_count = 80;
  constexpr float last_temperature = 0.025F;
  // Each trial has its own generator, so the result is independent of the thread count.
  std::vector<Trial> trials(changes.size(), {optimizer_, 0});
  const std::uint64_t seed = random_();
  tbb::parallel_for(std::size_t{0}, trials.size(), [&](std::size_t i) {
    const auto [removed_count, inserted_count] = changes[i];
    std::mt19937_64 random(seed + i);
    OverlapOptimizer& optimizer = trials[i].optimizer;
    optimizer.remove_spheres(removed_count, random);
    optimizer.insert_spheres(inserted_count, random);
    // The spheres must move farthest to fill the space of a removed one.
    float temperature = inserted_count != 0 ? 0.15F : 0.05F;
    if (removed_count != 0) temperature = 0.3F;
    optimizer.run_descent(loss, {step_count, temperature, last_temperature}, seed % 1024);
    trials[i].loss = optimizer.compute_loss(loss);
  });
  return trials;
}

void PartSearch::grow_spheres(EncounterIndex& index, const OverlapSmoothing& smoothing,
                              std::size_t added_count) {
  correct_samples();
  const std::array<Change, 2> changes{{{0, added_count}, {0, added_count}}};
  std::vector<Trial> trials =
      run_trials(gather_loss(index, smoothing), std::span(changes).first(added_count == 0 ? 1 : 2));
  optimizer_ = std::move(std::ranges::min_element(trials, {}, &Trial::loss)->optimizer);
  publish_spheres(index);
}

void PartSearch::improve_spheres(EncounterIndex& index, const OverlapSmoothing& smoothing, bool try_counts) {
  correct_samples();
  const OverlapLoss loss = gather_loss(index, smoothing);
  const std::size_t moved_count = std::min(1 + sphere_count() / 32, sphere_count() - 1);
  std::vector<Change> changes{{0, 0}, {moved_count, moved_count}};
  if (try_counts && !is_count_fixed()) {
    changes.push_back({0, 1});
    if (sphere_count() > 1) changes.push_back({1, 0});
  }
  std::vector<Trial> trials = run_trials(loss, changes);
  optimizer_.fit_radii();
  double best_loss = optimizer_.compute_loss(loss);
  for (Trial& trial : std::span(trials).first(2)) {
    if (!(trial.loss < best_loss)) continue;
    best_loss = trial.loss;
    optimizer_ = std::move(trial.optimizer);
  }
  larger.reset();
  smaller.reset();
  if (trials.size() > 2) larger = {std::move(trials[2].optimizer), trials[2].loss - best_loss};
  if (trials.size() > 3) smaller = {std::move(trials[3].optimizer), trials[3].loss - best_loss};
  publish_spheres(index);
}

void PartSearch::accept_trial(std::optional<CountTrial>& trial, EncounterIndex& index) {
  if (trial) optimizer_ = std::move(trial->optimizer);
  larger.reset();
  smaller.reset();
  publish_spheres(index);
}

void PartSearch::refine_exactly(EncounterIndex& index, const OverlapSmoothing& smoothing, int round_count) {
  const OverlapLoss loss = gather_loss(index, smoothing);
  double best_loss = infinity<double>;
  OverlapOptimizer best = optimizer_;
  for (int round = 0; round <= round_count; ++round) {
    if (round != 0) {
      const float temperature =
          0.03F * std::pow(0.2F, static_cast<float>(round) / static_cast<float>(round_count));
      optimizer_.run_descent(loss, {30, temperature, temperature / 2}, random_() % 1024);
    }
    std::vector<DSphere> spheres = correct_samples();
    OverlapOptimizer exact = optimizer_;
    exact.set_radii(spheres);
    const double exact_loss = exact.compute_loss(loss);
    if (round != 0 && !(exact_loss < best_loss)) continue;
    best_loss = exact_loss;
    best = std::move(exact);
    covering_spheres_ = std::move(spheres);
  }
  optimizer_ = std::move(best);
  publish_spheres(index);
}

std::optional<Cover> PartSearch::build_cover() {
  std::erase_if(covering_spheres_, [](const DSphere& sphere) { return sphere.empty(); });
  Cover cover = part_.certify_cover(covering_spheres_);
  if (cover.overshoot <= settings_.max_overshoot) return cover;
  if (settings_.cover.spheres.size() <= sphere_count()) return settings_.cover;
  cover = std::move(orrery::cover({settings_.source, 1}, {.count = sphere_count()})[0]);
  return cover.overshoot <= settings_.max_overshoot ? std::optional(cover) : std::nullopt;
}

}  // namespace orrery::detail::cover
