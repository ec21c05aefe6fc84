// Each oriented box is aligned with the principal axes of its vertices, as in Gottschalk, Lin and Manocha,
// "OBBTree", 1996. The axes of a node's eight children are computed together by the Jacobi eigenvalue method,
// with one child in each SIMD lane.
#include "collision/bvh/primitive_bvh.hpp"

#include "core/huge_pages.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "collision/bvh/primitive_bvh.cpp"
#include <hwy/foreach_target.h>

#include "collision/bvh/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::collision::HWY_NAMESPACE {
namespace {

using SimdMatrix3 = std::array<std::array<SimdFloat, 3>, 3>;

HWY_INLINE SimdVec3 normalize(const SimdVec3& vector) {
  return vector * (broadcast(1) / hn::Sqrt(dot(vector, vector)));
}

/// Zeroes entry (P, Q) of the symmetric `matrix`, and applies the same rotation to the eigenvectors `axes`.
template <int P, int Q>
HWY_INLINE void apply_jacobi_rotation(SimdMatrix3& matrix, std::array<SimdVec3, 3>& axes) {
  constexpr int r = 3 - P - Q;  // The third index.
  // A converged entry is flushed to zero, or it would decay into subnormals, which are slow.
  const SimdFloat off_diagonal =
      hn::IfThenZeroElse(hn::Lt(hn::Abs(matrix[P][Q]), broadcast(1e-9F)), matrix[P][Q]);
  const SimdFloat half_difference = (matrix[Q][Q] - matrix[P][P]) * broadcast(0.5F);
  const SimdFloat hypotenuse = hn::Sqrt(hn::MulAdd(
      half_difference, half_difference, hn::MulAdd(off_diagonal, off_diagonal, broadcast(1e-30F))));
  const SimdFloat tangent = off_diagonal / (half_difference + hn::CopySign(hypotenuse, half_difference));
  const SimdFloat cosine = broadcast(1) / hn::Sqrt(hn::MulAdd(tangent, tangent, broadcast(1)));
  const SimdFloat sine = tangent * cosine;
  matrix[P][P] = matrix[P][P] - tangent * off_diagonal;
  matrix[Q][Q] = matrix[Q][Q] + tangent * off_diagonal;
  matrix[P][Q] = matrix[Q][P] = broadcast(0);
  const SimdFloat old_entry_rp = matrix[r][P];
  matrix[r][P] = matrix[P][r] = cosine * old_entry_rp - sine * matrix[r][Q];
  matrix[r][Q] = matrix[Q][r] = sine * old_entry_rp + cosine * matrix[r][Q];
  const SimdVec3 old_axis_p = axes[P];
  axes[P] = old_axis_p * cosine - axes[Q] * sine;
  axes[Q] = old_axis_p * sine + axes[Q] * cosine;
}

/// Returns approximate, orthonormal eigenvectors of the covariance matrix whose `diagonal` is (xx, yy, zz)
/// and whose `off_diagonal` entries are (xy, yz, zx).
HWY_INLINE std::array<SimdVec3, 3> compute_principal_axes(SimdVec3 diagonal, SimdVec3 off_diagonal) {
  constexpr int sweep_count = 3;
  const SimdFloat inverse_trace = broadcast(1) / (diagonal.x + diagonal.y + diagonal.z + broadcast(1e-30F));
  diagonal = diagonal * inverse_trace;
  off_diagonal = off_diagonal * inverse_trace;
  SimdMatrix3 matrix{{{diagonal.x, off_diagonal.x, off_diagonal.z},
                      {off_diagonal.x, diagonal.y, off_diagonal.y},
                      {off_diagonal.z, off_diagonal.y, diagonal.z}}};
  std::array<SimdVec3, 3> axes = broadcast(glm::mat3(1));
  for (int sweep = 0; sweep < sweep_count; ++sweep) {
    apply_jacobi_rotation<0, 1>(matrix, axes);
    apply_jacobi_rotation<0, 2>(matrix, axes);
    apply_jacobi_rotation<1, 2>(matrix, axes);
  }
  const SimdVec3 x_axis = normalize(axes[0]);
  const SimdVec3 z_axis = normalize(cross(x_axis, axes[1]));
  return {x_axis, cross(z_axis, x_axis), z_axis};
}

/// Fills `PrimitiveBvh::oriented_boxes`, and sets the traversal hints from the shapes of the leaves.
class OrientedBoxFitter {
 public:
  explicit OrientedBoxFitter(PrimitiveBvh& bvh) : bvh_(bvh) {}

  void fit_tree() {
    constexpr double min_ratio = 5;
    fit_subtree(0, 0);
    bvh_.prefers_obb_traversal = leaf_totals_.y > min_ratio * leaf_totals_.x;
    bvh_.has_elongated_leaves = leaf_totals_.z > min_ratio * leaf_totals_.x;
  }

 private:
  /// Fits the boxes under the node at `node_index`, whose leaves start at `first_leaf`. Returns the index
  /// after its last leaf.
  std::uint32_t fit_subtree(std::uint32_t node_index, std::uint32_t first_leaf) {
    const BvhNode& node = bvh_.nodes[node_index];
    const unsigned child_count = std::popcount(node.child_mask);
    std::array<std::uint32_t, bvh_width + 1> leaf_offsets{first_leaf};
    Vec3x8 diagonals{};
    Vec3x8 off_diagonals{};
    for (unsigned lane = 0; lane < child_count; ++lane) {
      ORRERY_ASSERT(!is_leaf(node.children[lane]) || (node.children[lane] ^ leaf_bit) == leaf_offsets[lane]);
      leaf_offsets[lane + 1] = is_leaf(node.children[lane])
                                   ? leaf_offsets[lane] + 1
                                   : fit_subtree(node.children[lane], leaf_offsets[lane]);
      const auto [diagonal, off_diagonal] = compute_covariance(leaf_offsets[lane], leaf_offsets[lane + 1]);
      diagonals.set(lane, diagonal);
      off_diagonals.set(lane, off_diagonal);
    }
    OrientedBox8& boxes = bvh_.oriented_boxes[node_index];
    for (unsigned i = 0; i < bvh_width; i += simd_width) {
      const std::array<SimdVec3, 3> axes = compute_principal_axes(load(diagonals, i), load(off_diagonals, i));
      for (int k = 0; k < 3; ++k) store(axes[k], boxes.axes[k], i);
    }
    for (unsigned lane = 0; lane < child_count; ++lane) {
      const OrientedBox aligned_box = to_oriented_box(node.box(lane));
      const OrientedBox principal_box =
          enclose_leaves(boxes.get(lane).axes, leaf_offsets[lane], leaf_offsets[lane + 1]);
      // The principal axes of a square or a cube are arbitrary, and the model's own axes usually fit better.
      const OrientedBox box = move_longest_axis_first(
          compute_area_metric(principal_box) < compute_area_metric(aligned_box) ? principal_box
                                                                                : aligned_box);
      if (is_leaf(node.children[lane])) {
        leaf_totals_ += glm::dvec3(compute_area_metric(box), compute_area_metric(aligned_box),
                                   box.half_extents.x * box.half_extents.x);
      }
      boxes.center.set(lane, box.center);
      boxes.half_extents.set(lane, box.half_extents);
      for (int k = 0; k < 3; ++k) boxes.axes[k].set(lane, box.axes[k]);
    }
    return leaf_offsets[child_count];
  }

  /// Calls `visit(vertices, radii)` with SIMD vectors from every `leaf_stride`th leaf of
  /// [first_leaf, end_leaf). The vertices are relative to the first vertex of `first_leaf`.
  template <class Visit>
  HWY_INLINE void for_each_vertex(std::uint32_t first_leaf, std::uint32_t end_leaf, std::uint32_t leaf_stride,
                                  const Visit& visit) const {
    const SimdVec3 origin = broadcast(bvh_.leaves[first_leaf].vertices[0].get(0));
    for (std::uint32_t leaf_index = first_leaf; leaf_index < end_leaf; leaf_index += leaf_stride) {
      for (const Vec3x8& vertices : bvh_.leaves[leaf_index].vertices) {
        for (unsigned i = 0; i < bvh_width; i += simd_width)
          visit(load(vertices, i) - origin, load(bvh_.leaf_radii(leaf_index), i));
      }
    }
  }

  /// Returns the entries (xx, yy, zz) and (xy, yz, zx) of the unnormalised covariance matrix of a sample of
  /// the vertices in leaves [first_leaf, end_leaf).
  [[nodiscard]] std::pair<glm::vec3, glm::vec3> compute_covariance(std::uint32_t first_leaf,
                                                                   std::uint32_t end_leaf) const {
    constexpr std::uint32_t max_sampled_leaves = 64;
    SimdVec3 sums = broadcast(glm::vec3(0));
    SimdVec3 square_sums = sums;
    SimdVec3 product_sums = sums;
    float vertex_count = 0;
    for_each_vertex(
        first_leaf, end_leaf, (end_leaf - first_leaf) / max_sampled_leaves + 1,
        [&](const SimdVec3& vertex, SimdFloat /*radius*/) HWY_ATTR {
          sums = sums + vertex;
          square_sums = square_sums + SimdVec3{vertex.x * vertex.x, vertex.y * vertex.y, vertex.z * vertex.z};
          product_sums =
              product_sums + SimdVec3{vertex.x * vertex.y, vertex.y * vertex.z, vertex.z * vertex.x};
          vertex_count += simd_width;
        });
    const glm::vec3 sum = reduce_sum(sums);
    return {reduce_sum(square_sums) - sum * sum / vertex_count,
            reduce_sum(product_sums) - sum * glm::vec3(sum.y, sum.z, sum.x) / vertex_count};
  }

  /// Returns the smallest box with the given `axes` that encloses leaves [first_leaf, end_leaf).
  [[nodiscard]] OrientedBox enclose_leaves(const glm::mat3& axes, std::uint32_t first_leaf,
                                           std::uint32_t end_leaf) const {
    const std::array<SimdVec3, 3> simd_axes = broadcast(axes);
    SimdVec3 maxima = broadcast(glm::vec3(0));
    SimdVec3 negated_minima = maxima;
    for_each_vertex(first_leaf, end_leaf, 1, [&](const SimdVec3& vertex, SimdFloat radius) HWY_ATTR {
      const SimdVec3 projection = project(vertex, simd_axes);
      maxima = max(maxima, SimdVec3{radius, radius, radius} + projection);
      negated_minima = max(negated_minima, SimdVec3{radius, radius, radius} - projection);
    });
    const glm::vec3 max_corner = reduce_max(maxima);
    const glm::vec3 min_corner = -reduce_max(negated_minima);
    return {bvh_.leaves[first_leaf].vertices[0].get(0) + axes * ((min_corner + max_corner) / 2.0F), axes,
            (max_corner - min_corner) / 2.0F};
  }

  /// Returns one eighth of the surface area of `box`.
  static float compute_area_metric(const OrientedBox& box) {
    return box.half_extents.x * box.half_extents.y +
           (box.half_extents.x + box.half_extents.y) * box.half_extents.z;
  }

  /// Returns `box` with its axes permuted cyclically so that the longest is first.
  static OrientedBox move_longest_axis_first(const OrientedBox& box) {
    const int x = box.half_extents.x >= max_component(box.half_extents)
                      ? 0
                      : 1 + static_cast<int>(box.half_extents.z > box.half_extents.y);
    const int y = (x + 1) % 3;
    const int z = (x + 2) % 3;
    const std::array<float, 3> half_extents{box.half_extents.x, box.half_extents.y, box.half_extents.z};
    return {box.center,
            {box.axes[x], box.axes[y], box.axes[z]},
            {half_extents[x], half_extents[y], half_extents[z]}};
  }

  PrimitiveBvh& bvh_;
  /// Sums over all leaves: x is the OBB's area metric, y is the AABB's area metric, and z is the square of
  /// the OBB's longest half extent.
  glm::dvec3 leaf_totals_{0};
};

}  // namespace

void fit_oriented_boxes(PrimitiveBvh& bvh) { OrientedBoxFitter(bvh).fit_tree(); }

}  // namespace orrery::detail::collision::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery::detail::collision {

HWY_EXPORT(fit_oriented_boxes);

PrimitiveBvh build_primitive_bvh(std::span<const glm::vec3> positions, std::span<const glm::uvec3> triangles,
                                 std::span<const float> radii) {
  ORRERY_ASSERT(radii.empty() || radii.size() == triangles.size());
  PrimitiveBvh bvh;
  std::vector<LeafIds> leaf_ids;
  {  // This scope frees `items` before the leaves are allocated.
    std::vector<BvhBuildItem> items;
    reserve_huge_pages(items, triangles.size());
    for (std::uint32_t i = 0; i < triangles.size(); ++i) {
      const glm::vec3 a = positions[triangles[i].x];
      const glm::vec3 b = positions[triangles[i].y];
      const glm::vec3 c = positions[triangles[i].z];
      const float radius = radii.empty() ? 0 : radii[i];
      items.emplace_back(Aabb(glm::min(glm::min(a, b), c) - radius, glm::max(glm::max(a, b), c) + radius), i);
    }
    build_bvh8(items, bvh.nodes, leaf_ids, BvhBuildMode::adaptive);
  }
  bvh.nodes.shrink_to_fit();
  for (BvhNode& node : bvh.nodes) {
    for (unsigned lane = std::popcount(node.child_mask); lane < bvh_width; ++lane)
      node.set_box(lane, {glm::vec3(2), glm::vec3(-2)});
  }
  bvh.leaves = make_huge_page_vector<PrimitiveLeaf>(leaf_ids.size());
  bvh.radii.resize(radii.empty() ? 0 : leaf_ids.size());
  for (std::size_t leaf_index = 0; leaf_index < leaf_ids.size(); ++leaf_index) {
    bvh.leaves[leaf_index].ids = leaf_ids[leaf_index];
    for (unsigned lane = 0; lane < bvh_width; ++lane) {
      // A padding lane repeats lane 0.
      const std::uint32_t id = leaf_ids[leaf_index][leaf_ids[leaf_index][lane] == no_index ? 0 : lane];
      for (int k = 0; k < 3; ++k) bvh.leaves[leaf_index].vertices[k].set(lane, positions[triangles[id][k]]);
      if (!radii.empty()) bvh.radii[leaf_index][lane] = radii[id];
    }
  }
  bvh.oriented_boxes = make_huge_page_vector<OrientedBox8>(bvh.nodes.size());
  HWY_DYNAMIC_DISPATCH(fit_oriented_boxes)(bvh);
  return bvh;
}

}  // namespace orrery::detail::collision
#endif
