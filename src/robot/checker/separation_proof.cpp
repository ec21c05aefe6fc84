#include "robot/checker/separation_proof.hpp"

#include "robot/checker/motion_bound.hpp"

#include <numeric>

namespace orrery::detail::robot {
namespace {

class SeparationProof {
 public:
  SeparationProof(const CollisionModel& model, const PartPair& pair, std::size_t box_budget)
      : model_(model),
        a_(model.parts[pair.source]),
        b_(model.parts[pair.target]),
        box_budget_(box_budget),
        center_(model.kinematics.make_configuration()),
        half_widths_(center_.size()) {}

  ProofResult run_proof() { return set_root_box() ? test_box(1) : ProofResult::undecided; }

  [[nodiscard]] std::size_t get_box_count() const { return box_count_; }

 private:
  /// Sets the box to the ranges of the variables between the parts. Returns false if it is unbounded.
  bool set_root_box() {
    const KinematicTree& tree = model_.get_tree();
    std::vector<std::uint32_t> path;
    find_joint_path(tree, a_.frame, b_.frame, path);
    for (const std::uint32_t joint_index : path) {
      const ScalarJoint& joint = tree.joints[joint_index];
      const Kinematics::Variable& variable = tree.variables[joint.variable];
      auto [min, max] = tree.get_valid_range(joint.variable);
      if (std::isinf(variable.upper - variable.lower)) {
        // One revolution covers an unlimited variable only if every joint that it moves has that period.
        if (!variable.is_angle || !joint.is_rotation || joint.multiplier != std::round(joint.multiplier))
          return false;
        std::tie(min, max) = tree.get_sampling_range(joint.variable);
      }
      center_[joint.variable] = std::midpoint(min, max);
      half_widths_[joint.variable] = (max - min) / 2;
    }
    return true;
  }

  /// Whether the volume that is proven so far predicts that the proof needs several times the budget.
  [[nodiscard]] bool is_over_budget() const {
    const double spent_fraction = static_cast<double>(box_count_) / static_cast<double>(box_budget_ + 1);
    return box_count_ >= box_budget_ || spent_fraction > 0.05 + 8 * proven_volume_;
  }

  /// Tests the current box, whose `volume` is relative to that of the root box.
  ProofResult test_box(double volume) {
    constexpr double min_volume = 0x1p-100;
    if (is_over_budget() || volume < min_volume) return ProofResult::undecided;
    ++box_count_;
    const Transform* frames = model_.compute_frames(center_.data());
    contributions_.assign(center_.size(), 0);
    const double motion =
        compute_motion_bound(model_.get_tree(), frames, a_, b_, half_widths_.data(), contributions_.data());
    if (compute_bounds_separation(a_, b_, frames) > motion || !are_parts_within(a_, b_, frames, motion)) {
      proven_volume_ += volume;
      return ProofResult::separated;
    }
    if (motion <= std::min(a_.bounds.radius, b_.bounds.radius) / 4 && are_parts_within(a_, b_, frames))
      return ProofResult::colliding;
    if (motion == 0) return ProofResult::undecided;

    const std::size_t variable = std::ranges::max_element(contributions_) - contributions_.begin();
    const double center = center_[variable];
    const double half_width = half_widths_[variable];
    half_widths_[variable] = half_width / 2;
    for (const double sign : {-1, 1}) {
      center_[variable] = center + sign * half_width / 2;
      if (const ProofResult result = test_box(volume / 2); result != ProofResult::separated) return result;
    }
    center_[variable] = center;
    half_widths_[variable] = half_width;
    return ProofResult::separated;
  }

  const CollisionModel& model_;
  const Part& a_;
  const Part& b_;
  std::size_t box_budget_;
  std::size_t box_count_ = 0;
  double proven_volume_ = 0;
  std::vector<double> center_;
  std::vector<double> half_widths_;
  std::vector<double> contributions_;
};

}  // namespace

ProofResult prove_separation(const CollisionModel& model, const PartPair& pair, std::size_t& box_budget) {
  SeparationProof proof(model, pair, box_budget);
  const ProofResult result = proof.run_proof();
  box_budget -= proof.get_box_count();
  return result;
}

}  // namespace orrery::detail::robot
