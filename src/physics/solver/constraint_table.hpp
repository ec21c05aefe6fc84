// The manifolds or the joints of a batch, sorted by region and then by packing key.
#pragma once

#include "physics/reserve.hpp"
#include "physics/solver/lane_packer.hpp"
#include "physics/task_runner.hpp"

namespace orrery::detail::physics {

class ConstraintTable {
 public:
  void clear() { size_ = 0; }
  /// Appends `count` constraints for the caller to fill in. The result is valid until the next call.
  std::span<Constraint> append(std::size_t count) {
    grow_with_slack(constraints_, size_ + count);
    return std::span(constraints_).subspan(std::exchange(size_, size_ + count), count);
  }
  [[nodiscard]] std::span<Constraint> get_constraints() { return std::span(constraints_).first(size_); }

  /// Sorts the constraints, whose regions are below `region_count`, in parallel tasks of `chunk_size`.
  void sort(std::size_t region_count, std::size_t chunk_size, TaskRunner& tasks);
  /// Returns the constraints of `region`, which is at least 1, after `sort`.
  [[nodiscard]] std::span<const Constraint* const> get_region(std::size_t region) const {
    if (size_ == 0) return {};
    return std::span(sorted_).first(region_ends_[region]).subspan(region_ends_[region - 1]);
  }

 private:
  std::vector<Constraint> constraints_;
  std::size_t size_ = 0;
  std::vector<const Constraint*> sorted_;
  std::vector<std::uint32_t> region_ends_;
  /// For each task, and each `Constraint::bucket`, the number of constraints and then their next index.
  std::vector<std::uint32_t> offsets_;
};

}  // namespace orrery::detail::physics
