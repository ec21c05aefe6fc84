// A local search for a collision-free configuration, which reduces the number of colliding pairs.
#include <orrery/robot/collision_checker.hpp>

#include "robot/kinematics.hpp"

#include <ranges>

namespace orrery::detail::robot {
namespace {

/// The number of steps into which a variable's range is divided.
constexpr int search_step_count = 64;

class FreeConfigurationSearch {
 public:
  FreeConfigurationSearch(const CollisionChecker& checker, std::span<const double> target)
      : checker_(checker), target_(target), current_(std::from_range, target) {}

  std::optional<std::vector<double>> find_configuration() && {
    collision_count_ = count_collisions(current_);
    while (collision_count_ > 0) {
      if (!move_one_variable() && !move_toward_sample()) return std::nullopt;
    }
    for (std::size_t i = 0; i < current_.size(); ++i) move_toward_target(i);
    for (std::size_t i = 0; i < current_.size(); ++i) move_away_from_contact(i);
    return std::move(current_);
  }

 private:
  std::size_t count_collisions(std::span<const double> configuration) {
    checker_.find_collisions(configuration, collisions_);
    return collisions_.size();
  }

  /// Makes `candidate` current if fewer pairs collide in it.
  bool accept_if_better(const std::vector<double>& candidate) {
    const std::size_t count = count_collisions(candidate);
    if (count >= collision_count_) return false;
    collision_count_ = count;
    current_ = candidate;
    return true;
  }

  /// Returns the current configuration, with `variable` moved by `step_count` steps and clamped to its
  /// limits.
  [[nodiscard]] std::vector<double> step_variable(std::size_t variable, double step_count) const {
    const KinematicTree& tree = KinematicTree::get_tree(checker_.kinematics());
    const auto [min, max] = tree.get_sampling_range(variable);
    std::vector<double> candidate = current_;
    candidate[variable] = std::clamp(current_[variable] + step_count * (max - min) / search_step_count,
                                     tree.variables[variable].lower, tree.variables[variable].upper);
    return candidate;
  }

  /// Applies the single-variable move with the minimum step count per resolved collision.
  bool move_one_variable() {
    std::vector<double> best_candidate = current_;
    double min_cost = std::numeric_limits<double>::infinity();
    const auto current_count = static_cast<double>(collision_count_);
    for (int step_count = 1; step_count <= search_step_count && step_count / current_count < min_cost;
         ++step_count) {
      for (std::size_t move = 0; move < 2 * current_.size(); ++move) {
        const std::vector<double> candidate =
            step_variable(move / 2, move % 2 == 0 ? step_count : -step_count);
        const double resolved_count = current_count - static_cast<double>(count_collisions(candidate));
        if (resolved_count <= 0 || step_count / resolved_count >= min_cost) continue;
        min_cost = step_count / resolved_count;
        best_candidate = candidate;
      }
    }
    return accept_if_better(best_candidate);
  }

  /// Tries random moves of all the variables, of increasing size.
  bool move_toward_sample() {
    constexpr std::size_t sample_count = 4000;
    const std::vector<double> samples =
        checker_.kinematics().sample_configurations(sample_count, collision_count_);
    std::vector<double> candidate = current_;
    for (std::size_t i = 0; i < sample_count; ++i) {
      const double fraction = std::min(2 * static_cast<double>(i + 1) / sample_count, 1.0);
      for (std::size_t k = 0; k < current_.size(); ++k)
        candidate[k] = std::lerp(current_[k], samples[i * current_.size() + k], fraction);
      if (accept_if_better(candidate)) return true;
    }
    return false;
  }

  /// Sets `variable` to the value nearest its target that is free.
  void move_toward_target(std::size_t variable) {
    std::vector<double> candidate = current_;
    for (int i = 0; i < search_step_count; ++i) {
      candidate[variable] =
          std::lerp(target_[variable], current_[variable], static_cast<double>(i) / search_step_count);
      if (checker_.collides(candidate)) continue;
      current_ = candidate;
      return;
    }
  }

  void move_away_from_contact(std::size_t variable) {
    if (current_[variable] == target_[variable]) return;
    const double direction = current_[variable] > target_[variable] ? 1 : -1;
    for (const double step_count : {4, 2, 1}) {
      // Twice the distance must be free too, so that the result is not near the next collision.
      const std::vector<double> candidate = step_variable(variable, direction * step_count);
      if (checker_.collides(candidate) ||
          checker_.collides(step_variable(variable, 2 * direction * step_count)))
        continue;
      current_ = candidate;
      return;
    }
  }

  const CollisionChecker& checker_;
  std::span<const double> target_;
  std::vector<double> current_;
  std::size_t collision_count_ = 0;
  std::vector<BodyPair> collisions_;
};

}  // namespace
}  // namespace orrery::detail::robot

namespace orrery {

std::optional<std::vector<double>> find_free_configuration(const CollisionChecker& checker,
                                                           std::span<const double> target) {
  return detail::robot::FreeConfigurationSearch(checker, target).find_configuration();
}

}  // namespace orrery
