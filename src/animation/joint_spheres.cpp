#include "animation/joint_spheres.hpp"

#include "animation/skeleton.hpp"
#include "bounds/fit/support_set.hpp"
#include "core/grow_only.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "animation/joint_spheres.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "animation/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::animation::HWY_NAMESPACE {
namespace {

/// Its square is above the smallest normal float, so it covers any square that underflows.
constexpr float underflow_margin = 1e-18F;

/// For eight matrices, upper bounds on the spectral norm and on the length of the translation.
struct MatrixNorms {
  Lanes linear;
  Lanes translation;
};

/// Bounds the largest eigenvalue of each Gram matrix by Gershgorin's theorem, which is exact for a rotation
/// times a scale.
HWY_INLINE void compute_norms(std::span<const glm::mat3x4> matrices, MatrixNorms* norms) {
  // All rows are regrouped first, because a wide load of narrow stores that are still in flight stalls.
  thread_local std::vector<GroupMatrices> group_buffer;
  const std::size_t group_count = (matrices.size() + block_width - 1) / block_width;
  grow_to_size(group_buffer, group_count);
  GroupMatrices* const groups = group_buffer.data();
  for (std::size_t i = 0; i < matrices.size(); ++i) {
    for (int row = 0; row < 3; ++row) groups[i / block_width].rows[row][i % block_width] = matrices[i][row];
  }
  for (std::size_t group = 0; group < group_count; ++group, ++norms) {
    const auto& rows = groups[group].rows;
    for (std::size_t lane = 0; lane < block_width; lane += lane_count) {
      std::array<std::array<Floats, 4>, 3> m;
      for (std::size_t row = 0; row < 3; ++row)
        hn::LoadInterleaved4(FloatTag(), &rows[row][lane].x, m[row][0], m[row][1], m[row][2], m[row][3]);
      const auto gram = [&](std::size_t i, std::size_t j) HWY_ATTR {
        return hn::Abs(hn::MulAdd(m[0][i], m[0][j], hn::MulAdd(m[1][i], m[1][j], hn::Mul(m[2][i], m[2][j]))));
      };
      const Floats xy = gram(0, 1);
      const Floats xz = gram(0, 2);
      const Floats yz = gram(1, 2);
      const Floats eigenvalue =
          hn::Max(hn::Max(hn::Add(gram(0, 0), hn::Add(xy, xz)), hn::Add(gram(1, 1), hn::Add(xy, yz))),
                  hn::Add(gram(2, 2), hn::Add(xz, yz)));
      store(hn::Add(hn::Sqrt(eigenvalue), broadcast(underflow_margin)), norms->linear, lane);
      store(hn::Add(hn::Add(hn::Abs(m[0][3]), hn::Abs(m[1][3])), hn::Abs(m[2][3])), norms->translation, lane);
    }
  }
}

/// Sets `sum` to the spheres of `group` plus its weighted morph targets, and returns their extent.
HWY_INLINE float morph_spheres(const InfluenceSpheres& spheres, const JointSpheres::Group& group,
                               std::span<const float> morph_weights, SphereBlock& sum) {
  sum = spheres.blocks[group.first_block];
  float extent = spheres.extents[group.first_block];
  for (std::size_t k = 0; k < group.morph_target_count; ++k) {
    const float weight = morph_weights[group.first_morph_weight + k];
    if (weight == 0) continue;
    const SphereBlock& offsets = spheres.blocks[group.first_block + 1 + k];
    extent += std::abs(weight) * spheres.extents[group.first_block + 1 + k];
    for (std::size_t lane = 0; lane < block_width; lane += lane_count) {
      const auto add = [&](const Lanes& offset, float factor, Lanes& output) HWY_ATTR {
        store(hn::MulAdd(load(offset, lane), broadcast(factor), load(output, lane)), output, lane);
      };
      add(offsets.x, weight, sum.x);
      add(offsets.y, weight, sum.y);
      add(offsets.z, weight, sum.z);
      add(offsets.radius, std::abs(weight), sum.radius);
    }
  }
  return extent;
}

std::span<const SphereBlock> move_spheres(const JointSpheres& spheres, const DeformationInputs& inputs) {
  thread_local std::vector<MatrixNorms> norm_buffer;
  thread_local std::vector<SphereBlock> sphere_buffer;
  grow_to_size(norm_buffer, inputs.matrices.size() / block_width + 1);
  grow_to_size(sphere_buffer, inputs.groups.size());
  MatrixNorms* const norms = norm_buffer.data();
  compute_norms(inputs.matrices, norms);
  const float relative_error = spheres.relative_error;
  for (SphereBlock* output = sphere_buffer.data(); const std::uint32_t group_index : inputs.groups) {
    const JointSpheres::Group group = spheres.groups[group_index];
    const SphereBlock* input = &spheres.spheres.blocks[group.first_block];
    float extent = spheres.spheres.extents[group.first_block];
    if (group.morph_target_count > 0) {
      extent = morph_spheres(spheres.spheres, group, inputs.morph_weights, *output);
      input = output;
    }
    const glm::mat3x4& matrix = inputs.matrices[group.matrix];
    const MatrixNorms& norm_block = norms[group.matrix / block_width];
    const float norm = norm_block.linear[group.matrix % block_width];
    const float margin =
        relative_error * (norm * extent + norm_block.translation[group.matrix % block_width]);
    for (std::size_t lane = 0; lane < block_width; lane += lane_count) {
      const Floats x = load(input->x, lane);
      const Floats y = load(input->y, lane);
      const Floats z = load(input->z, lane);
      const auto apply_row = [&](const glm::vec4& row) HWY_ATTR {
        return hn::MulAdd(x, broadcast(row.x),
                          hn::MulAdd(y, broadcast(row.y), hn::MulAdd(z, broadcast(row.z), broadcast(row.w))));
      };
      store(apply_row(matrix[0]), output->x, lane);
      store(apply_row(matrix[1]), output->y, lane);
      store(apply_row(matrix[2]), output->z, lane);
      store(hn::MulAdd(load(input->radius, lane), broadcast(norm), broadcast(margin)), output->radius, lane);
    }
    ++output;
  }
  return std::span(sphere_buffer).first(inputs.groups.size());
}

HWY_INLINE float reduce_max(Floats values) { return hn::GetLane(hn::MaxOfLanes(FloatTag(), values)); }

struct FarthestSphere {
  std::uint32_t index;
  /// The distance to the sphere's farthest point. It is NaN if any sphere's is not finite.
  float distance;
};

HWY_INLINE FarthestSphere find_farthest_sphere(std::span<const SphereBlock> blocks, const glm::vec3& center,
                                               float unit_scale) {
  constexpr hn::RebindToSigned<FloatTag> index_tag;
  const Floats scale = broadcast(unit_scale);
  const Floats inverse_scale = broadcast(1 / unit_scale);
  Floats max_distances = broadcast(-1);
  Floats distance_sums = broadcast(0);
  auto farthest_indices = hn::Zero(index_tag);
  auto indices = hn::Iota(index_tag, 0);
  for (const SphereBlock& block : blocks) {
    for (std::size_t lane = 0; lane < block_width; lane += lane_count) {
      // The scale is a power of two, so each difference is rounded once.
      const Floats x = hn::MulSub(load(block.x, lane), scale, broadcast(center.x * unit_scale));
      const Floats y = hn::MulSub(load(block.y, lane), scale, broadcast(center.y * unit_scale));
      const Floats z = hn::MulSub(load(block.z, lane), scale, broadcast(center.z * unit_scale));
      const Floats distances = hn::MulAdd(hn::Sqrt(hn::MulAdd(x, x, hn::MulAdd(y, y, hn::Mul(z, z)))),
                                          inverse_scale, load(block.radius, lane));
      farthest_indices = hn::IfThenElse(hn::RebindMask(index_tag, hn::Gt(distances, max_distances)), indices,
                                        farthest_indices);
      distance_sums = hn::Add(distance_sums, distances);
      max_distances = hn::Max(max_distances, distances);
      indices = hn::Add(indices, hn::Set(index_tag, lane_count));
    }
  }
  const float distance = reduce_max(max_distances);
  const auto is_farthest = hn::RebindMask(index_tag, hn::Eq(max_distances, broadcast(distance)));
  const auto index = static_cast<std::uint32_t>(
      hn::GetLane(hn::MaxOfLanes(index_tag, hn::IfThenElseZero(is_farthest, farthest_indices))));
  return {index, hn::AllTrue(FloatTag(), hn::IsFinite(distance_sums)) ? distance : NAN};
}

/// The minimal enclosing sphere of a few points on the joint spheres. Its radius is a lower bound on theirs.
class SupportSearch {
 public:
  /// Starts from the centre of sphere `index` of `blocks`.
  SupportSearch(std::span<const SphereBlock> blocks, std::uint32_t index)
      : blocks_(blocks), support_(get_sphere(index).center) {
    added_[0] = {get_sphere(index).center, index};
  }

  [[nodiscard]] const bounds::SupportSet& support() const { return support_; }

  /// Adds the point of sphere `index` that is farthest from `center`, and returns whether the sphere grew.
  bool add_sphere(std::uint32_t index, const glm::dvec3& center) {
    const DSphere sphere = get_sphere(index);
    const glm::dvec3 outward = sphere.center == center ? glm::dvec3(1, 0, 0) : sphere.center - center;
    const glm::dvec3 point = sphere.center + outward * (sphere.radius / glm::length(outward));
    if (added_count_ == added_.size() || !support_.add_point(point)) return false;
    added_[added_count_++] = {point, index};
    return true;
  }

  [[nodiscard]] BoundsHint make_hint(const glm::vec3& center) const {
    BoundsHint hint{center};
    for (const glm::dvec3& point : support_.points())
      hint.spheres[hint.count++] = std::ranges::find(added_, point, &AddedPoint::point)->index;
    return hint;
  }

 private:
  struct AddedPoint {
    glm::dvec3 point;
    std::uint32_t index;
  };

  [[nodiscard]] Sphere get_sphere(std::uint32_t index) const {
    return blocks_[index / block_width].get_sphere(index % block_width);
  }

  std::span<const SphereBlock> blocks_;
  bounds::SupportSet support_;
  std::array<AddedPoint, 24> added_;
  std::size_t added_count_ = 1;
};

// Any centre gives a valid sphere. Pivoting on the farthest point improves the centre, and gives a lower
// bound on the minimal radius that tells when to stop.
Sphere enclose_moved_spheres(const JointSpheres& spheres, const DeformationInputs& inputs, BoundsHint& hint) {
  constexpr double max_excess = 1.05;
  const std::span<const SphereBlock> blocks = move_spheres(spheres, inputs);
  SupportSearch search(blocks, hint.spheres[0]);
  for (std::uint32_t i = hint.count; i-- > 0;) search.add_sphere(hint.spheres[i], hint.center);
  Sphere best{{}, infinity<float>};
  for (;;) {
    const glm::vec3 center = search.support().center();
    const auto [index, distance] = find_farthest_sphere(blocks, center, spheres.unit_scale);
    if (std::isnan(distance)) return {center, distance};
    if (distance < best.radius) best = {center, distance};
    if (best.radius <= max_excess * std::sqrt(search.support().radius_squared()) ||
        !search.add_sphere(index, center))
      break;
  }
  hint = search.make_hint(best.center);
  return {best.center, best.radius * (1 + 0x1p-20F) + underflow_margin / spheres.unit_scale};
}

}  // namespace
}  // namespace orrery::detail::animation::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery::detail::animation {

HWY_EXPORT(move_spheres);
HWY_EXPORT(enclose_moved_spheres);

std::span<const SphereBlock> move_joint_spheres(const JointSpheres& spheres,
                                                const DeformationInputs& inputs) {
  return HWY_DYNAMIC_DISPATCH(move_spheres)(spheres, inputs);
}

Sphere compute_pose_bounds(const JointSpheres& spheres, const DeformationInputs& inputs, BoundsHint& hint) {
  return inputs.groups.empty() ? Sphere()
                               : HWY_DYNAMIC_DISPATCH(enclose_moved_spheres)(spheres, inputs, hint);
}

}  // namespace orrery::detail::animation
#endif
