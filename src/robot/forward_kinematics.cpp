// Link poses in double precision, for one configuration or for one in each SIMD lane.
#include "core/validate.hpp"
#include "robot/aligned_buffer.hpp"
#include "robot/kinematics.hpp"

#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "robot/forward_kinematics.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "robot/frames-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::robot::HWY_NAMESPACE {
namespace {

/// Writes lane i of `pose` to `output[i * stride]`.
template <class D>
HWY_INLINE void store_poses(const WidePose<D>& pose, Transform* output, std::size_t stride) {
  constexpr std::size_t lane_count = hn::MaxLanes(D());
  const auto& [position, rotation] = pose;
  const auto& [xyz, w] = rotation;
  if constexpr (lane_count == 1) {
    *output = {{hn::GetLane(position.x), hn::GetLane(position.y), hn::GetLane(position.z)},
               {hn::GetLane(w), hn::GetLane(xyz.x), hn::GetLane(xyz.y), hn::GetLane(xyz.z)}};
  } else {
    // A Transform is eight doubles, which two 4-way interleaves transpose.
    static_assert(sizeof(Transform) == 8 * sizeof(double));
    constexpr std::size_t half_size = sizeof(Transform) / 2;
    HWY_ALIGN std::array<double, 4 * lane_count> first_halves;
    HWY_ALIGN std::array<double, 4 * lane_count> second_halves;
    if constexpr (offsetof(glm::dquat, w) == 0) {
      hn::StoreInterleaved4(position.x, position.y, position.z, w, D(), first_halves.data());
      hn::StoreInterleaved4(xyz.x, xyz.y, xyz.z, hn::Set(D(), 1), D(), second_halves.data());
    } else {
      hn::StoreInterleaved4(position.x, position.y, position.z, xyz.x, D(), first_halves.data());
      hn::StoreInterleaved4(xyz.y, xyz.z, w, hn::Set(D(), 1), D(), second_halves.data());
    }
    HWY_UNROLL(4)
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      auto* bytes = reinterpret_cast<std::byte*>(output + lane * stride);
      std::memcpy(bytes, &first_halves[4 * lane], half_size);
      std::memcpy(bytes + half_size, &second_halves[4 * lane], half_size);
    }
  }
}

/// Returns the frames of one configuration for each lane. They are valid until the thread's next call.
template <class D>
HWY_INLINE const WidePose<D>* evaluate_frames(const KinematicTree& tree, const double* configurations) {
  constexpr std::size_t lane_count = hn::MaxLanes(D());
  thread_local AlignedBuffer buffer;
  // The positions follow the frames.
  auto* frames = buffer.reserve_array<WidePose<D>>(2 * tree.frame_count());
  auto* positions = reinterpret_cast<double*>(frames + tree.frame_count());
  tree.load_joint_positions(configurations, lane_count, lane_count, positions);
  compute_wide_frames(tree, positions, frames);
  return frames;
}

template <class D>
HWY_INLINE void write_link_poses(const KinematicTree& tree, const double* configurations, Transform* poses) {
  const WidePose<D>* frames = evaluate_frames<D>(tree, configurations);
  const std::size_t link_count = tree.links.size();
  for (const auto& [frame, offset, has_offset] : tree.links) {
    if (has_offset) {
      const WidePose<D> wide_offset{broadcast_vector<D>(offset.position),
                                    broadcast_quaternion<D>(offset.rotation)};
      store_poses(compose_poses(frames[frame], wide_offset), poses++, link_count);
    } else {
      store_poses(frames[frame], poses++, link_count);
    }
  }
}

using OneLane = hn::CappedTag<double, 1>;

void write_batch_poses(const KinematicTree& tree, const double* configurations, std::size_t count,
                       Transform* poses) {
  using FourLanes = hn::CappedTag<double, 4>;
  constexpr std::size_t lane_count = hn::MaxLanes(FourLanes());
  const std::size_t variable_count = tree.variables.size();
  std::size_t i = 0;
  for (; i + lane_count <= count; i += lane_count)
    write_link_poses<FourLanes>(tree, configurations + i * variable_count, poses + i * tree.links.size());
  for (; i < count; ++i)
    write_link_poses<OneLane>(tree, configurations + i * variable_count, poses + i * tree.links.size());
}

void write_frames(const KinematicTree& tree, const double* configuration, Transform* output) {
  const WidePose<OneLane>* frames = evaluate_frames<OneLane>(tree, configuration);
  for (std::size_t i = 0; i < tree.frame_count(); ++i) store_poses(frames[i], output + i, 0);
}

}  // namespace
}  // namespace orrery::detail::robot::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery::detail::robot {

HWY_EXPORT(write_batch_poses);
HWY_EXPORT(write_frames);

void KinematicTree::compute_frames(const double* configuration, Transform* frames) const {
  HWY_DYNAMIC_DISPATCH(write_frames)(*this, configuration, frames);
}

}  // namespace orrery::detail::robot

namespace orrery {

using namespace detail;
using namespace detail::robot;

void Kinematics::compute_link_poses(std::span<const double> configurations,
                                    std::span<Transform> poses) const {
  const std::size_t count = poses.size() / std::max<std::size_t>(link_count(), 1);
  if (count * link_count() != poses.size())
    throw_invalid_argument("poses.size()", format_text("a multiple of {} links", link_count()), poses.size());
  tree_->validate_size("configurations", configurations, count);
  HWY_DYNAMIC_DISPATCH(write_batch_poses)(*tree_, configurations.data(), count, poses.data());
}

}  // namespace orrery
#endif
