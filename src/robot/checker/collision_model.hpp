// The state of a CollisionChecker: its parts, and the pairs of them that it tests.
#pragma once

#include "core/slot_pool.hpp"
#include "robot/checker/free_space_table.hpp"
#include "robot/checker/narrow_phase.hpp"

namespace orrery::detail::robot {

/// Two indices into `CollisionModel::parts`. The filter tests the spheres of `source` against the box of
/// `target`, or against its spheres if it has none.
struct PartPair {
  std::uint32_t source;
  std::uint32_t target;
  /// An index into `CollisionModel::tables`, or `no_index`.
  std::uint32_t table = no_index;
};

struct CollisionModel {
  CollisionModel(const Robot& robot, const CheckerOptions& options);

  static CollisionModel& get_model(const CollisionChecker& checker) { return *checker.model_; }

  [[nodiscard]] const KinematicTree& get_tree() const { return KinematicTree::get_tree(kinematics); }

  /// Adds an obstacle, or an object on `link`.
  ObjectHandle add_object(std::optional<std::size_t> link, const Shape& shape, const Transform& transform,
                          std::span<const std::size_t> ignored_links);
  void set_object_transform(ObjectHandle object, const Transform& transform);
  void remove_object(ObjectHandle object);
  /// Stops testing the pairs of links in `sorted_pairs`.
  void remove_link_pairs(std::span<const LinkPair> sorted_pairs);

  /// Returns the links of two parts of links, in ascending order.
  [[nodiscard]] LinkPair get_links(const PartPair& pair) const;

  /// Returns the transform from each frame to the root's. It is valid until the thread's next call.
  [[nodiscard]] const Transform* compute_frames(const double* configuration) const;

  Kinematics kinematics;
  /// The parts of the links, and then one for each slot of `object_slots`.
  std::vector<Part> parts;
  std::vector<PartPair> pairs;
  std::vector<FreeSpaceTable> tables;
  /// An upper bound on the distance from the root's origin to any moving part, with every prismatic joint at
  /// 0.
  double reach = 0;
  /// An upper bound on the error of a part's position in floats, relative to the reach.
  double relative_error = 0;

 private:
  [[nodiscard]] LinkFrame get_link_frame(std::optional<std::size_t> link) const;
  [[nodiscard]] std::uint32_t get_part_index(ObjectHandle object) const;
  void add_pair(std::uint32_t index_a, std::uint32_t index_b);
  void update_reach(const Part& part);

  std::uint32_t link_part_count_;
  SlotPool<ObjectHandle> object_slots_;
  /// For each frame, the sum of the lengths of the joints' origins between it and the root.
  std::vector<double> frame_reaches_;
};

}  // namespace orrery::detail::robot
