#include "physics/solver/constraint_table.hpp"

namespace orrery::detail::physics {

void ConstraintTable::sort(std::size_t region_count, std::size_t chunk_size, TaskRunner& tasks) {
  if (size_ == 0) return;
  const std::size_t bucket_count = region_count * Constraint::key_count;
  offsets_.assign(count_chunks(size_, chunk_size) * bucket_count, 0);
  tasks.for_each_chunk(get_constraints(), chunk_size, [&](std::span<Constraint> chunk, std::size_t index) {
    for (const Constraint& constraint : chunk) ++offsets_[index * bucket_count + constraint.bucket];
  });

  region_ends_.resize(region_count);
  std::uint32_t offset = 0;
  for (std::size_t bucket = 0; bucket < bucket_count; ++bucket) {
    for (std::size_t index = bucket; index < offsets_.size(); index += bucket_count)
      offset += std::exchange(offsets_[index], offset);
    region_ends_[bucket / Constraint::key_count] = offset;
  }

  grow_with_slack(sorted_, size_);
  tasks.for_each_chunk(get_constraints(), chunk_size, [&](std::span<Constraint> chunk, std::size_t index) {
    for (const Constraint& constraint : chunk)
      sorted_[offsets_[index * bucket_count + constraint.bucket]++] = &constraint;
  });
}

}  // namespace orrery::detail::physics
