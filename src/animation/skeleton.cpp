#include "animation/skeleton.hpp"

#include "core/grow_only.hpp"
#include "core/index.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "animation/skeleton.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "animation/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::animation::HWY_NAMESPACE {
namespace {

/// Converts the three `blocks` of a group, its translations, unit quaternions and scales, to matrices.
HWY_INLINE void convert_group(const PoseBlock* blocks, GroupMatrices& matrices) {
  for (std::size_t lane = 0; lane < block_width; lane += lane_count) {
    const auto get = [&](std::size_t block, std::size_t component)
                         HWY_ATTR { return load(blocks[block].components[component], lane); };
    const auto store_row = [&](std::size_t row, Floats a, Floats b, Floats c) HWY_ATTR {
      hn::StoreInterleaved4(hn::Mul(a, get(2, 0)), hn::Mul(b, get(2, 1)), hn::Mul(c, get(2, 2)), get(0, row),
                            FloatTag(), &matrices.rows[row][lane].x);
    };
    const Floats x = get(1, 0);
    const Floats y = get(1, 1);
    const Floats z = get(1, 2);
    const Floats x2 = hn::Add(x, x);
    const Floats y2 = hn::Add(y, y);
    const Floats z2 = hn::Add(z, z);
    const Floats wx = hn::Mul(get(1, 3), x2);
    const Floats wy = hn::Mul(get(1, 3), y2);
    const Floats wz = hn::Mul(get(1, 3), z2);
    const Floats one = broadcast(1);
    store_row(0, hn::NegMulAdd(y, y2, hn::NegMulAdd(z, z2, one)), hn::MulSub(x, y2, wz),
              hn::MulAdd(x, z2, wy));
    store_row(1, hn::MulAdd(x, y2, wz), hn::NegMulAdd(x, x2, hn::NegMulAdd(z, z2, one)),
              hn::MulSub(y, z2, wx));
    store_row(2, hn::MulSub(x, z2, wy), hn::MulAdd(y, z2, wx),
              hn::NegMulAdd(x, x2, hn::NegMulAdd(y, y2, one)));
  }
}

/// Stores `left` times the matrix whose rows are `row_stride` vectors apart, starting at `right`. `product`
/// may be that matrix, but not `left`.
HWY_INLINE void multiply_affine(const glm::mat3x4& left, const glm::vec4* right, std::size_t row_stride,
                                glm::mat3x4& product) {
  constexpr hn::CappedTag<float, 4> tag;
  static constexpr std::array<float, 4> last_row{0, 0, 0, 1};
  const auto* const left_elements = reinterpret_cast<const float*>(&left);
  const auto* const right_elements = reinterpret_cast<const float*>(right);
  for (std::size_t column = 0; column < 4; column += hn::MaxLanes(tag)) {
    const auto right_0 = hn::LoadU(tag, right_elements + column);
    const auto right_1 = hn::LoadU(tag, right_elements + 4 * row_stride + column);
    const auto right_2 = hn::LoadU(tag, right_elements + 8 * row_stride + column);
    for (std::size_t row = 0; row < 12; row += 4) {
      auto sum = hn::Mul(hn::LoadU(tag, left_elements + row + column), hn::LoadU(tag, &last_row[column]));
      sum = hn::MulAdd(hn::Set(tag, left_elements[row]), right_0, sum);
      sum = hn::MulAdd(hn::Set(tag, left_elements[row + 1]), right_1, sum);
      sum = hn::MulAdd(hn::Set(tag, left_elements[row + 2]), right_2, sum);
      hn::StoreU(sum, tag, reinterpret_cast<float*>(&product) + row + column);
    }
  }
}

void multiply_matrices(const Skeleton& skeleton, std::span<const PoseBlock> pose, std::size_t node_count,
                       std::span<glm::mat3x4> node_matrices, std::span<glm::mat3x4> skinning_matrices) {
  thread_local std::vector<GroupMatrices> group_buffer;
  grow_to_size(group_buffer, pose.size() / 3);
  GroupMatrices* const groups = group_buffer.data();
  for (std::size_t i = 0; i < pose.size() / 3; ++i) convert_group(&pose[3 * i], groups[i]);
  for (const auto [node, parent, index] : std::span(skeleton.moving_nodes).first(node_count)) {
    if (index == no_index) {
      multiply_affine(node_matrices[parent], &skeleton.local_matrices[node][0], 1, node_matrices[node]);
    } else {
      multiply_affine(node_matrices[parent], &groups[index / block_width].rows[0][index % block_width],
                      block_width, node_matrices[node]);
    }
  }
  for (std::size_t i = 0; const Skeleton::Joint& joint : skeleton.joints)
    multiply_affine(node_matrices[joint.node], &joint.offset[0], 1, skinning_matrices[i++]);
  for (const auto& [transform, first, count] : skeleton.skin_transforms) {
    for (glm::mat3x4& matrix : skinning_matrices.subspan(first, count))
      multiply_affine(transform, &matrix[0], 1, matrix);
  }
}

}  // namespace
}  // namespace orrery::detail::animation::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery::detail::animation {

HWY_EXPORT(multiply_matrices);

void compute_matrices(const Skeleton& skeleton, std::span<const PoseBlock> pose, std::size_t node_count,
                      std::span<glm::mat3x4> node_matrices, std::span<glm::mat3x4> skinning_matrices) {
  HWY_DYNAMIC_DISPATCH(multiply_matrices)(skeleton, pose, node_count, node_matrices, skinning_matrices);
}

}  // namespace orrery::detail::animation
#endif
