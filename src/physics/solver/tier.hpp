// The bodies and constraints of a batch that share a substep rate.
#pragma once

#include "physics/solver/body_partition.hpp"
#include "physics/solver/body_transfer.hpp"
#include "physics/solver/constraint_table.hpp"
#include "physics/solver/contact_set.hpp"
#include "physics/solver/impact_solver.hpp"
#include "physics/solver/joint_set.hpp"

namespace orrery::detail::physics {

/// A tier uses several threads only if its BodyPartition has several leaves.
class Tier {
 public:
  Tier(const SolverContext& context, TaskRunner& tasks) : context_(context), tasks_(tasks) {}

  /// Replaces the contents with the bodies and constraints of `islands`. `batch` must have their interval.
  void assign_islands(std::span<const std::uint32_t> islands);
  /// Replaces the contents with the bodies of `outer` that have more rate doublings than it, and moves the
  /// constraints among those out of `outer`. Returns false if there is no such body.
  bool assign_fast_bodies(Tier& outer);
  /// Loads the bodies, builds the constraints, and warm starts them.
  void prepare();

  /// Advances the bodies across the next substep boundary. If a substep starts there, it is solved. Otherwise
  /// `Pass::relax` follows if `relaxes` is set.
  void cross_boundary(bool ends_substep, bool starts_substep, bool relaxes);
  PassResult run_pass(Pass pass);
  /// Reports the errors of the substeps to the scheduler, and returns whether any exceeds its tolerance.
  bool record_errors();
  /// Starts the impulses of an impact from zero.
  void begin_impact();
  /// Adds those impulses and the constraint count to `problem`.
  void add_constraints(ImpactProblem& problem);
  /// Stores the results of the contacts and joints. It reads their bodies as they were at the start of the
  /// interval.
  void store_constraints(std::vector<Event>& events);
  void store_bodies(std::vector<FastMotion>& fast_motions);

  Batch batch;

 private:
  /// The constraints of one region of the partition and, for a leaf, its bodies.
  struct alignas(64) Region {
    ContactSet contacts;
    JointSet joints;

    std::vector<WideRotation> rotations;
    PassResult pass_result;
    std::vector<Event> events;
    std::vector<FastMotion> fast_motions;
  };

  /// Partitions `Batch::bodies`, which must all be dynamic, and removes every constraint.
  void partition_bodies();
  /// Returns the constraint for `active`, a manifold or a joint with the packing `key`, without its index and
  /// its tolerance. The slots of its island start at `first_slot`. A body that is not dynamic gets no slot.
  template <class Active>
  [[nodiscard]] Constraint make_constraint(const Active& active, std::size_t first_slot,
                                           std::size_t key) const;
  /// Returns the `Constraint::bucket` for the slots of `constraint` and the packing `key`.
  [[nodiscard]] std::uint16_t find_bucket(const Constraint& constraint, std::size_t key) const;
  /// Moves to `destination` the constraints of `source` whose dynamic bodies `outer` has all delegated.
  void take_constraints(const Batch& outer, ConstraintTable& source, ConstraintTable& destination) const;
  /// Returns the slot of the kinematic `body`, which it adds to the batch if necessary, or `no_index` if it
  /// is asleep.
  std::uint32_t assign_kinematic_slot(std::uint32_t body);
  /// Gives the constraints their slots for kinematic bodies.
  void assign_kinematic_slots();

  /// Calls `work(region_index)` for each region, children before their parent.
  template <class Work>
  void for_each_region(const Work& work) {
    tasks_.traverse_post_order(partition_.leaf_count, work);
  }
  /// Calls `work(region_index)` for each leaf, in parallel.
  template <class Work>
  void for_each_leaf(const Work& work) {
    tasks_.for_each(partition_.leaf_count, [&](std::size_t leaf) { work(partition_.leaf_count + leaf); });
  }
  /// Runs `pass` on the joints and then on the contacts of the region `index`. `Pass::relax` also measures
  /// their errors.
  void run_region_pass(Pass pass, std::size_t index);
  /// Returns the number of constraints in one task.
  [[nodiscard]] std::size_t get_chunk_size() const;
  /// Returns the first of the two dummy slots of the region `index`. Index 0 is for the kinematic bodies.
  [[nodiscard]] std::uint32_t get_dummy_slot(std::size_t index) const;
  [[nodiscard]] bool is_leaf(std::size_t index) const { return index >= partition_.leaf_count; }
  [[nodiscard]] std::span<Region> get_regions() {
    return std::span(regions_).first(2 * partition_.leaf_count);
  }

  SolverContext context_;
  TaskRunner& tasks_;
  BodyPartition partition_;
  ConstraintTable contacts_;
  ConstraintTable joints_;
  /// Element 0 has the rotations of the kinematic bodies, and no constraints.
  std::vector<Region> regions_;
  /// The number of substeps that have started in this interval.
  int substep_count_ = 0;
  /// False if no constraint has a kinematic body.
  bool may_have_kinematic_body_ = false;
  /// For each body index, its slot if it is a kinematic body of the batch. Other elements are arbitrary.
  std::vector<std::uint32_t> kinematic_slots_;
  /// See `pack_lanes`.
  std::vector<std::uint64_t> group_masks_;
};

}  // namespace orrery::detail::physics
