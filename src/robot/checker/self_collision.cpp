#include <orrery/robot/self_collision.hpp>

#include "core/validate.hpp"
#include "cover/progress_tracker.hpp"
#include "robot/checker/separation_proof.hpp"

#include <tbb/parallel_for.h>
#include <tbb/parallel_for_each.h>

#include <atomic>
#include <ranges>

namespace orrery::detail::robot {
namespace {

/// The collision rate from which a pair counts as always colliding, as in MoveIt's setup assistant.
constexpr double min_always_rate = 0.95;

struct PairState {
  LinkPair links;
  std::span<const PartPair> part_pairs;
  std::optional<IgnoreReason> reason{};
  bool can_collide = false;
  std::size_t collision_count = 0;
};

class PairClassifier {
 public:
  PairClassifier(const Robot& robot, const SelfCollisionOptions& options)
      : options_(options),
        progress_(options.progress),
        checker_(robot, {.ignored_pairs = std::vector<LinkPair>()}),
        model_(CollisionModel::get_model(checker_)),
        part_pairs_(model_.pairs) {
    const auto get_links = [&](const PartPair& pair) { return model_.get_links(pair); };
    std::ranges::stable_sort(part_pairs_, {}, get_links);
    const auto have_equal_links = [&](const PartPair& a, const PartPair& b) {
      return get_links(a) == get_links(b);
    };
    for (const auto chunk : std::views::chunk_by(part_pairs_, have_equal_links))
      states_.push_back({get_links(chunk.front()), chunk});
    for (const auto& [first, second] : options.srdf_pairs) {
      validate_range("the link index of an SRDF pair", std::max(first, second),
                     Interval::right_open(0, robot.links.size()));
      ignore_pair({std::min(first, second), std::max(first, second)}, IgnoreReason::srdf);
    }
    for (const LinkPair& links : find_adjacent_pairs(robot)) ignore_pair(links, IgnoreReason::adjacent);
    classify_rigid_pairs();
    remove_ignored_pairs();
  }

  SelfCollisionAnalysis classify_pairs() && {
    const std::vector<double> target =
        checker_.kinematics().make_configuration(options_.home.value_or(JointValues()));
    sample_collisions();
    if (options_.home) {
      std::vector<BodyPair> collisions;
      checker_.find_collisions(target, collisions);
      for (const BodyPair& bodies : collisions) ignore_pair(to_links(bodies), IgnoreReason::home);
    }
    tbb::parallel_for_each(states_, [&](PairState& state) {
      prove_never_colliding(state);
      progress_.add_progress(0.5 / static_cast<double>(states_.size()));
    });
    remove_ignored_pairs();

    SelfCollisionAnalysis analysis{
        .ignored_pairs = {}, .checked_pairs = {}, .home = find_free_configuration(checker_, target)};
    for (const PairState& state : states_) {
      if (state.reason) {
        analysis.ignored_pairs.push_back({state.links, *state.reason});
      } else {
        analysis.checked_pairs.push_back({state.links, get_collision_rate(state), state.can_collide});
      }
    }
    progress_.add_progress(1);
    return analysis;
  }

 private:
  static LinkPair to_links(const BodyPair& bodies) {
    return {bodies.first.link.value_or(0), bodies.second.link.value_or(0)};
  }

  [[nodiscard]] double get_collision_rate(const PairState& state) const {
    return static_cast<double>(state.collision_count) / static_cast<double>(options_.sample_count);
  }

  /// Returns the first state whose links are not less than `links`.
  std::vector<PairState>::iterator find_state(const LinkPair& links) {
    return std::ranges::lower_bound(states_, links, {}, &PairState::links);
  }

  void ignore_pair(const LinkPair& links, IgnoreReason reason) {
    const auto state = find_state(links);
    if (state != states_.end() && state->links == links && !state->reason) state->reason = reason;
  }

  /// Decides the pairs of links with no movable joint between them, by one test.
  void classify_rigid_pairs() {
    const Transform* frames = model_.compute_frames(checker_.kinematics().make_configuration().data());
    const auto collides = [&](const PartPair& pair) {
      return are_parts_within(model_.parts[pair.source], model_.parts[pair.target], frames);
    };
    const std::vector<LinkFrame>& link_frames = model_.get_tree().links;
    for (PairState& state : states_) {
      if (state.reason || link_frames[state.links.first].frame != link_frames[state.links.second].frame)
        continue;
      state.reason =
          std::ranges::any_of(state.part_pairs, collides) ? IgnoreReason::always : IgnoreReason::never;
    }
  }

  void remove_ignored_pairs() {
    std::vector<LinkPair> ignored_links;
    for (const PairState& state : states_) {
      if (state.reason) ignored_links.push_back(state.links);
    }
    model_.remove_link_pairs(ignored_links);
  }

  /// Counts the collisions of each pair, and ignores those that nearly always collide.
  void sample_collisions() {
    constexpr std::size_t chunk_size = 250;
    const std::size_t variable_count = checker_.kinematics().variables().size();
    tbb::parallel_for(std::size_t{0}, options_.sample_count, chunk_size, [&](std::size_t first) {
      const std::size_t count = std::min(chunk_size, options_.sample_count - first);
      const std::vector<double> samples = checker_.kinematics().sample_configurations(
          count, options_.seed ^ (first + 1) * 0x9E3779B97F4A7C15);
      std::vector<BodyPair> collisions;
      for (std::size_t i = 0; i < count; ++i) {
        checker_.find_collisions(std::span(samples).subspan(i * variable_count, variable_count), collisions);
        for (const BodyPair& bodies : collisions)
          ++std::atomic_ref(find_state(to_links(bodies))->collision_count);
      }
      progress_.add_progress(0.5 * static_cast<double>(count) / static_cast<double>(options_.sample_count));
    });
    for (PairState& state : states_) {
      state.can_collide = state.collision_count > 0;
      if (get_collision_rate(state) >= min_always_rate) ignore_pair(state.links, IgnoreReason::always);
    }
  }

  void prove_never_colliding(PairState& state) const {
    if (state.reason || state.can_collide) return;
    std::size_t box_budget = options_.max_proof_boxes;
    for (const PartPair& pair : state.part_pairs) {
      const ProofResult result = prove_separation(model_, pair, box_budget);
      if (result == ProofResult::separated) continue;
      state.can_collide = result == ProofResult::colliding;
      if (!state.can_collide && options_.ignore_never_sampled) state.reason = IgnoreReason::never_sampled;
      return;
    }
    state.reason = IgnoreReason::never;
  }

  const SelfCollisionOptions& options_;
  cover::ProgressTracker progress_;
  CollisionChecker checker_;
  CollisionModel& model_;
  /// The pairs that the checker had before any was ignored, sorted by links.
  std::vector<PartPair> part_pairs_;
  /// Sorted by links.
  std::vector<PairState> states_;
};

}  // namespace
}  // namespace orrery::detail::robot

namespace orrery {

using namespace detail;
using namespace detail::robot;

std::string_view to_string(IgnoreReason reason) {
  // In the order of the enumerators.
  constexpr std::array names{"srdf", "adjacent", "always", "home", "never", "never-sampled"};
  return names.at(static_cast<std::size_t>(reason));
}

std::vector<LinkPair> SelfCollisionAnalysis::get_ignored_links() const {
  return ignored_pairs | std::views::transform(&IgnoredPair::links) | std::ranges::to<std::vector>();
}

SelfCollisionAnalysis analyze_self_collision(const Robot& robot, const SelfCollisionOptions& options) {
  validate_range("SelfCollisionOptions::sample_count", options.sample_count, Interval::closed(100, 1e7));
  validate_range("SelfCollisionOptions::max_proof_boxes", options.max_proof_boxes, Interval::closed(0, 1e8));
  return PairClassifier(robot, options).classify_pairs();
}

}  // namespace orrery
