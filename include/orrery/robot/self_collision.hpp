// Finds the pairs of links that a self-collision check can ignore.
#pragma once

#include <orrery/robot/srdf.hpp>

#include <functional>

namespace orrery {

/// Why a pair of links is ignored. Of several reasons, the first in this order is reported.
enum class IgnoreReason : std::uint8_t {
  srdf,           ///< The SRDF disables the pair.
  adjacent,       ///< The pair is one of `find_adjacent_pairs`.
  always,         ///< The links collide in at least 95% of the sampled configurations.
  home,           ///< The links collide in `SelfCollisionOptions::home`.
  never,          ///< The links are proven not to collide anywhere within the joint limits.
  never_sampled,  ///< The links collide in no sampled configuration, but there is no proof.
};

/// Returns "srdf", "adjacent", "always", "home", "never" or "never-sampled".
[[nodiscard]] std::string_view to_string(IgnoreReason reason);

/// A pair of links that need not be tested.
struct IgnoredPair {
  /// The two links.
  LinkPair links;
  /// Why they need not be tested.
  IgnoreReason reason = IgnoreReason::srdf;
};

/// A pair of links that must be tested.
struct CheckedPair {
  /// The two links.
  LinkPair links;
  /// The fraction of the sampled configurations in which they collide.
  double collision_rate = 0;
  /// Whether a configuration is known in which they collide: a sample, or one that the attempt to prove the
  /// opposite found. If false, the pair is "never" colliding only as sampled.
  bool can_collide = false;
};

/// Settings for `analyze_self_collision`.
struct SelfCollisionOptions {
  /// The pairs to ignore as `IgnoreReason::srdf`: `Srdf::ignored_pairs`.
  std::vector<LinkPair> srdf_pairs{};
  /// A pose that is known to be valid, for `Kinematics::make_configuration`. Pairs that collide in it are
  /// ignored.
  std::optional<JointValues> home{};
  /// The number of uniform random configurations, in [100, 10,000,000].
  std::size_t sample_count = 10'000;
  /// The maximum number of boxes in joint space that branch and bound tests for each pair, at most
  /// 100,000,000. With 0, only links that are rigidly connected are proven.
  std::size_t max_proof_boxes = 4000;
  /// Whether to ignore the pairs that are "never" colliding only as sampled. This can hide real collisions.
  bool ignore_never_sampled = false;
  /// Seeds the samples. Equal inputs and seeds give equal results with any number of threads.
  std::uint64_t seed = 0;
  /// An optional callback that receives the completed fraction of the work, in [0, 1], and returns false to
  /// cancel. It may run on any thread, but calls never overlap.
  std::function<bool(double)> progress{};
};

/// The result of `analyze_self_collision`. Each pair of links that both have geometry is in exactly one of
/// the two lists.
struct SelfCollisionAnalysis {
  /// The pairs that need not be tested, sorted by links.
  std::vector<IgnoredPair> ignored_pairs;
  /// The other pairs, sorted by links.
  std::vector<CheckedPair> checked_pairs;
  /// A configuration in which no checked pair collides: `SelfCollisionOptions::home` if it is set, and
  /// otherwise the result of `find_free_configuration` for the configuration nearest zero.
  std::optional<std::vector<double>> home;

  /// Returns the links of `ignored_pairs`, for `CheckerOptions::ignored_pairs`.
  [[nodiscard]] std::vector<LinkPair> get_ignored_links() const;
};

/// Classifies every pair of links of `robot` by its meshes and primitives. It uses all cores. Throws Error if
/// Kinematics rejects `robot` or `options.home`, or if another option is out of range. Throws Cancelled if
/// `options.progress` returns false.
[[nodiscard]] SelfCollisionAnalysis analyze_self_collision(const Robot& robot,
                                                           const SelfCollisionOptions& options = {});

/// Returns an SRDF file with a `<disable_collisions>` element for each of `ignored_pairs`, with MoveIt's
/// names for the reasons. If `base` was read from a file, the pairs that it lacks are added to its elements.
/// Throws Error if a link index is out of range.
[[nodiscard]] std::string to_srdf(const Robot& robot, std::span<const IgnoredPair> ignored_pairs,
                                  const Srdf& base = {});

}  // namespace orrery
