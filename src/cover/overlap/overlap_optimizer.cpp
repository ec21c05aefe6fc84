#include "cover/overlap/overlap_optimizer.hpp"

#include "core/assert.hpp"

namespace orrery::detail::cover {
namespace {

/// Is added to each point's distance outside its sphere, because `SphereOptimizer` needs a positive maximum.
constexpr float gap_bias = 1;

}  // namespace

OverlapOptimizer::OverlapOptimizer(const SampleSet& samples, std::span<const DSphere> spheres,
                                   float target_overshoot)
    : evaluator_(samples), data_(spheres.size(), {.obstacle_state = {}, .overshoot = target_overshoot / 2}) {
  evaluator_.target_overshoot = target_overshoot;
  for (const DSphere& sphere : spheres) spheres_.push_back({sphere.center, 0});
  set_radii(spheres);
}

float OverlapOptimizer::estimate_typical_overshoot() const {
  double weighted_sum = 0;
  double total_pressure = 1e-30;
  for (std::size_t i = 0; i < spheres_.size(); ++i) {
    const float radius = spheres_[i].radius;
    weighted_sum += data_[i].pressure * std::clamp(data_[i].overshoot, 0.02F * radius, radius);
    total_pressure += data_[i].pressure;
  }
  return std::max(static_cast<float>(weighted_sum / total_pressure), 100 * float_error_bound);
}

double OverlapOptimizer::estimate_overshoot_loss() const {
  double loss = barrier_loss_;
  for (const SphereData& data : data_) loss += data.pressure * data.overshoot;
  return loss;
}

void OverlapOptimizer::invalidate_obstacle_lists() {
  for (SphereData& data : data_) data.obstacle_state.list_margin = -1;
}

void OverlapOptimizer::set_radii(std::span<const DSphere> spheres) {
  for (std::size_t i = 0; i < spheres_.size(); ++i) {
    spheres_[i].radius = std::max(static_cast<float>(spheres[i].radius), 0.0F);
    data_[i].assignment_radius = spheres_[i].radius;
  }
}

void OverlapOptimizer::assign_points(float temperature, std::vector<glm::vec4>& pulls) {
  std::vector<SphereBlock> blocks((spheres_.size() + bvh_width - 1) / bvh_width);
  blocks.back().offsets.fill(-infinity<float>);
  for (std::size_t i = 0; i < spheres_.size(); ++i) {
    blocks[i / bvh_width].centers.set(i % bvh_width, spheres_[i].center);
    blocks[i / bvh_width].weights[i % bvh_width] = 1;
    blocks[i / bvh_width].offsets[i % bvh_width] = data_[i].assignment_radius - gap_bias;
  }
  evaluator_.evaluate_points(blocks);

  // The penalty exp(x) is approximated by (1 + x / 8)^8, and is dropped where that is below about 1e-4.
  const float max_gap = evaluator_.max_required_overshoot;
  const float scale = 1 / (8 * temperature);
  const float min_gap = max_gap - 5.5F * temperature;
  std::vector<float> max_gaps(spheres_.size(), -infinity<float>);
  pulls.assign(spheres_.size(), glm::vec4(0));
  for (std::size_t block = 0; block < evaluator_.required_overshoots.size(); ++block) {
    const SphereOptimizer::RequiredOvershoots& gaps = evaluator_.required_overshoots[block];
    unsigned active_lanes = 0;
    for (unsigned lane = 0; lane < bvh_width; ++lane) {
      const auto index = static_cast<std::uint32_t>(gaps.best_sphere_indices[lane]);
      if (gaps.best[lane] > max_gaps[index]) [[unlikely]]
        max_gaps[index] = gaps.best[lane];
      active_lanes |= static_cast<unsigned>(gaps.best[lane] >= min_gap) << lane;
    }
    for_each_bit(active_lanes, [&](unsigned lane) {
      const auto index = static_cast<std::uint32_t>(gaps.best_sphere_indices[lane]);
      float weight = 1 + (gaps.best[lane] - max_gap) * scale;
      for (int i = 0; i < 3; ++i) weight *= weight;
      const float distance = gaps.best[lane] - gap_bias + data_[index].assignment_radius;
      const glm::vec3 offset = evaluator_.samples->point_blocks[block].get(lane) - spheres_[index].center;
      pulls[index] += glm::vec4(offset * (weight / std::max(distance, float_error_bound)), weight);
    });
  }
  for (std::size_t i = 0; i < spheres_.size(); ++i) {
    spheres_[i].radius = std::max(data_[i].assignment_radius + max_gaps[i] - gap_bias, 0.0F);
    data_[i].assignment_radius += max_gap - gap_bias;
  }
}

void OverlapOptimizer::fit_radii() {
  std::vector<glm::vec4> pulls;
  assign_points(float_error_bound, pulls);
  for (std::size_t i = 0; i < spheres_.size(); ++i) data_[i].assignment_radius = spheres_[i].radius;
}

// With x = overshoot / max_overshoot, the loss is the squared 8-norm of x times its weight, plus a cubic
// barrier that starts below the limit.
double OverlapOptimizer::evaluate_overshoots(const OverlapLoss& loss, float smoothing_distance,
                                             std::span<glm::vec4> gradients) {
  constexpr float barrier_weight = 300;
  const auto raise_to_7 = [](double x) { return x * x * x * x * x * x * x; };
  double power_sum = 1e-100;
  for (std::size_t i = 0; i < spheres_.size(); ++i) {
    SphereOptimizer::SphereState& state = data_[i].obstacle_state;
    state.center = spheres_[i].center;
    evaluator_.update_depth(state, smoothing_distance);
    const float overshoot = spheres_[i].radius * state.weight - evaluator_.compute_offset(state);
    // The lower limit leaves some pressure on a sphere that is inside the mesh.
    data_[i].overshoot = spheres_[i].radius > 0 ? std::max(overshoot, 0.02F * spheres_[i].radius) : 0;
    const double ratio = data_[i].overshoot / loss.max_overshoot;
    power_sum += raise_to_7(ratio) * ratio;
  }
  const double norm_loss = loss.overshoot_weight * std::sqrt(std::sqrt(power_sum));
  barrier_loss_ = 0;
  for (std::size_t i = 0; i < spheres_.size(); ++i) {
    const double ratio = data_[i].overshoot / loss.max_overshoot;
    const double excess = std::max(ratio - OverlapLoss::barrier_start, 0.0);
    barrier_loss_ += barrier_weight * excess * excess * excess;
    if (gradients.empty()) continue;
    const SphereOptimizer::SphereState& state = data_[i].obstacle_state;
    const double scale = state.weight / loss.max_overshoot;
    data_[i].barrier_pressure = static_cast<float>(3 * barrier_weight * excess * excess * scale);
    gradients[i] += (static_cast<float>(2 * norm_loss * raise_to_7(ratio) / power_sum * scale) +
                     data_[i].barrier_pressure) *
                    glm::vec4(-state.depth_gradient, 1);
  }
  return norm_loss + barrier_loss_;
}

double OverlapOptimizer::compute_loss(const OverlapLoss& loss) {
  return evaluate_overshoots(loss, 0, {}) + loss.scenarios.compute_loss(spheres_) +
         loss.clearances.compute_loss(spheres_);
}

void OverlapOptimizer::run_descent(const OverlapLoss& loss, const Schedule& schedule,
                                   std::size_t first_batch) {
  constexpr std::size_t batch_block_count = 48;
  constexpr float momentum = 0.8F;
  // The step length, as a fraction of the temperature.
  constexpr float rate = 0.4F;
  constexpr float moment_decay = 0.9F;
  struct Moments {
    glm::vec4 first{0};
    double second = 0;
  };

  const float length_scale = estimate_typical_overshoot();
  std::vector<Moments> moments(spheres_.size());
  std::vector<glm::vec4> pulls;
  std::vector<glm::vec4> gradients;
  float total_pressure = 0;
  for (int step = 0; step < schedule.step_count; ++step) {
    const float temperature =
        length_scale * schedule.first_temperature *
        std::pow(schedule.last_temperature / schedule.first_temperature,
                 static_cast<float>(step) / static_cast<float>(schedule.step_count - 1));
    assign_points(temperature, pulls);
    gradients.assign(spheres_.size(), glm::vec4(0));
    loss.scenarios.add_gradients(spheres_, first_batch + step, batch_block_count, gradients);
    loss.clearances.add_gradients(spheres_, 0, std::numeric_limits<std::size_t>::max(), gradients);
    evaluate_overshoots(loss, 2 * temperature, gradients);

    // The weight of a new value in a moving average, with the correction for its first steps.
    const float new_weight = std::max(1 - moment_decay, 1 / static_cast<float>(step + 1));
    float step_pressure = 0;
    float total_pull = 1e-20F;
    for (std::size_t i = 0; i < spheres_.size(); ++i) {
      step_pressure += gradients[i].w;
      total_pull += pulls[i].w;
      data_[i].pressure = std::lerp(data_[i].pressure,
                                    std::max(gradients[i].w - data_[i].barrier_pressure, 0.0F), new_weight);
    }
    total_pressure = std::lerp(total_pressure, step_pressure, std::max(new_weight, 0.3F));
    for (std::size_t i = 0; i < spheres_.size(); ++i) {
      const glm::vec4 gradient = gradients[i] - total_pressure / total_pull * pulls[i];
      auto& [first, second] = moments[i];
      first = momentum * first + (1 - momentum) * gradient;
      second = std::lerp(second, glm::dot(glm::dvec4(gradient), glm::dvec4(gradient)), double{new_weight});
      const glm::vec4 change = first * static_cast<float>(rate * temperature / (std::sqrt(second) + 1e-20));
      spheres_[i].center -= glm::vec3(change);
      data_[i].assignment_radius -= change.w;
      // A sphere with no points has no gradient. It grows until it takes some.
      if (spheres_[i].radius == 0) data_[i].assignment_radius += temperature;
    }
  }
  fit_radii();
}

void OverlapOptimizer::insert_spheres(std::size_t count, std::mt19937_64& random) {
  const float length_scale = estimate_typical_overshoot();
  for (std::size_t inserted_count = 0; inserted_count < count; ++inserted_count) {
    // A sphere's cost is its pressure times the overshoot that more spheres could remove.
    std::size_t parent = 0;
    float max_cost = -1;
    for (std::size_t i = 0; i < spheres_.size(); ++i) {
      const float cost = data_[i].pressure * data_[i].overshoot * draw_uniform(random);
      if (cost <= max_cost) continue;
      max_cost = cost;
      parent = i;
    }
    // The new sphere touches its parent from inside, at one of the parent's farthest points.
    fit_radii();
    glm::vec3 point = spheres_[parent].center;
    float max_gap = -infinity<float>;
    for (std::size_t slot = 0; slot < evaluator_.required_overshoots.size() * bvh_width; ++slot) {
      const SphereOptimizer::RequiredOvershoots& gaps = evaluator_.required_overshoots[slot / bvh_width];
      if (gaps.best_sphere_indices[slot % bvh_width] != static_cast<float>(parent)) continue;
      const float gap = gaps.best[slot % bvh_width] + 0.3F * length_scale * draw_uniform(random);
      if (gap <= max_gap) continue;
      max_gap = gap;
      point = evaluator_.samples->point_blocks[slot / bvh_width].get(slot % bvh_width);
    }
    const glm::vec3 center = glm::mix(point, spheres_[parent].center, 0.3F + 0.5F * draw_uniform(random));
    data_[parent].pressure /= 2;
    spheres_.push_back({center, glm::distance(center, point) + 0.3F * length_scale});
    data_.push_back({{}, spheres_.back().radius, data_[parent].overshoot, data_[parent].pressure});
  }
  fit_radii();
}

void OverlapOptimizer::remove_spheres(std::size_t count, std::mt19937_64& random) {
  ORRERY_ASSERT(count < spheres_.size());
  for (std::size_t removed_count = 0; removed_count < count; ++removed_count) {
    std::vector<float> costs;
    costs.reserve(spheres_.size());
    for (std::size_t i = 0; i < spheres_.size(); ++i)
      costs.push_back(data_[i].pressure * spheres_[i].radius * std::pow(draw_uniform(random) + 0.05F, 3.0F));
    const auto index = std::ranges::min_element(costs) - costs.begin();
    const Sphere removed = spheres_[index];
    spheres_.erase(spheres_.begin() + index);
    data_.erase(data_.begin() + index);
    // The overlapping spheres inherit the removed sphere's points, which makes them more costly to remove.
    for (std::size_t i = 0; i < spheres_.size(); ++i) {
      if (glm::distance(spheres_[i].center, removed.center) < std::max(spheres_[i].radius, removed.radius))
        data_[i].pressure *= 4;
    }
  }
  fit_radii();
}

}  // namespace orrery::detail::cover
