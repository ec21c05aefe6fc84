// The conversion of rays from world space, and of their hits back to it. The arithmetic is that of CastFrame,
// ShearedRay and make_triangle_hit, operation for operation, so a batch and a single ray give the same bits.
// Highway includes this once per target.
#if defined(ORRERY_COLLISION_RAY_CONVERSION_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ORRERY_COLLISION_RAY_CONVERSION_INL
#undef ORRERY_COLLISION_RAY_CONVERSION_INL
#else
#define ORRERY_COLLISION_RAY_CONVERSION_INL
#endif

#include "collision/query/cast_frame.hpp"
#include "collision/query/ray_columns.hpp"
#include "collision/query/ray_group-inl.hpp"
#include "geometry/validate.hpp"

#include <cstring>

#if HWY_TARGET <= HWY_AVX2
HWY_BEFORE_NAMESPACE();
namespace orrery::detail::collision::HWY_NAMESPACE {

/// Converts packets of rays to the normalised coordinates of one target, and their hits to world space.
class PacketFrame {
 public:
  HWY_INLINE explicit PacketFrame(const TransformedShape& target)
      : target_(target),
        inverse_scale_(1 / target.to_world.scale),
        rotation_rows_(glm::transpose(target.to_world.rotation)) {}

  /// Fills `packet` from at most `rays_per_packet` world-space `rays`, and returns a bit mask of those that
  /// must be traversed. Throws Error if a ray is invalid.
  template <class Rays>
  HWY_NOINLINE std::uint64_t load_rays(const Rays& rays, RayPacket& packet) const {
    // The steps are separate loops, because the processor overlaps only short iterations.
    const unsigned group_count = (rays.size() + rays_per_group - 1) / rays_per_group;
    std::array<WorldRays, groups_per_packet> world_rays;
    for (unsigned g = 0; g < rays.size() / rays_per_group; ++g)
      transpose_rays(rays.subspan(std::size_t{g} * rays_per_group, rays_per_group), world_rays[g]);
    if (const std::size_t tail_count = rays.size() % rays_per_group; tail_count != 0) {
      std::array<DRay, rays_per_group> padded_rays;
      for (std::size_t i = 0; i < rays_per_group; ++i)
        padded_rays[i] = rays[rays.size() - tail_count + std::min(i, tail_count - 1)];
      transpose_rays(std::span<const DRay>(padded_rays), world_rays[group_count - 1]);
    }
    std::uint64_t active_mask = 0;
    for (unsigned g = 0; g < group_count; ++g) {
      for (unsigned i = 0; i < rays_per_group; i += double_width)
        active_mask |= std::uint64_t{transform_rays(world_rays[g], packet[g], i)} << (g * rays_per_group + i);
    }
    for (RayGroup& group : std::span(packet).first(group_count)) {
      group.hit_slot.fill(no_index);
      for (unsigned i = 0; i < rays_per_group; i += double_width) shear_rays(group, i);
    }
    return active_mask & get_low_bits(rays.size());
  }

  HWY_INLINE static void store_results(const RayPacket& packet, std::span<bool> results) {
    for (std::size_t first = 0; first < results.size(); first += rays_per_group) {
      const RayGroup& group = packet[first / rays_per_group];
      for (std::size_t lane = 0; lane < std::min<std::size_t>(rays_per_group, results.size() - first); ++lane)
        results[first + lane] = group.hit_slot[lane] != no_index;
    }
  }

  HWY_NOINLINE void store_results(const RayPacket& packet, std::span<std::optional<Hit>> hits) {
    const auto [hit_mask, group_mask] = compute_hits(packet, hits.size());
    for_each_bit(group_mask, [&](unsigned g) HWY_ATTR {
      const std::span<std::optional<Hit>> output = hits.subspan(std::size_t{g} * rays_per_group);
      const bool is_partial = output.size() < rays_per_group;
      store_group(packet[g], hit_groups_[g], is_partial ? partial_output_.data() : output.data());
      if (is_partial) std::copy_n(partial_output_.begin(), output.size(), output.begin());
    });
    for_each_bit(get_low_bits(hits.size()) & ~hit_mask, [&](unsigned i) { hits[i].reset(); });
  }

  HWY_NOINLINE void store_results(const RayPacket& packet, const HitColumns& hits) {
    const std::uint64_t hit_mask = compute_hits(packet, hits.size()).ray_mask;
    for (std::size_t first = 0; first < hits.size(); first += rays_per_group) {
      const std::size_t g = first / rays_per_group;
      const auto lane_mask = static_cast<std::uint8_t>(hit_mask >> first);
      const HitColumns output =
          hits.subspan(first, std::min<std::size_t>(rays_per_group, hits.size() - first));
      if (output.size() == rays_per_group) {
        store_group(packet[g], hit_groups_[g], lane_mask, output);
        continue;
      }
      if (lane_mask != 0) store_group(packet[g], hit_groups_[g], partial_output_.data());
      for (std::size_t lane = 0; lane < output.size(); ++lane)
        output.store_hit(lane, (lane_mask >> lane & 1) != 0 ? partial_output_[lane] : std::nullopt);
    }
  }

 private:
  /// The triangles that the rays of a group hit, in their permuted axes, and the hits on them.
  struct HitGroup {
    Double8 t;
    std::array<Double8, 3> normal;
    std::array<Vec3x8, 3> vertices;
    std::array<std::uint32_t, rays_per_group> primitive_index;
  };

  /// One vector of hits in world space.
  struct WorldHits {
    SimdDouble t;
    SimdDVec3 point;
    SimdDVec3 normal;
  };

  /// The rays of a packet that hit, and the groups that have any.
  struct HitMasks {
    std::uint64_t ray_mask;
    unsigned group_mask;
  };

  /// One vector of rays in world space.
  struct SimdRays {
    SimdDVec3 origin;
    SimdDVec3 direction;
    SimdDouble max_t;
  };

  struct WorldRays {
    std::array<Double8, 3> origin;
    std::array<Double8, 3> direction;
    Double8 max_t;
  };

  /// `count` must be in [1, 64].
  static std::uint64_t get_low_bits(std::size_t count) {
    return ~std::uint64_t{0} >> (rays_per_packet - count);
  }

  /// Returns the four consecutive fields of `ray` that start at `byte_offset`.
  template <class T>
  HWY_INLINE static SimdDouble load_four_fields(const BasicRay<T>& ray, std::size_t byte_offset) {
    static_assert(sizeof(ray) == 7 * sizeof(T) && double_width == 4);
    const auto fields =
        hn::LoadU(hn::Rebind<T, DoubleTag>(),
                  reinterpret_cast<const T*>(reinterpret_cast<const char*>(&ray) + byte_offset));
    if constexpr (std::same_as<T, float>) {
      return hn::PromoteTo(DoubleTag(), fields);
    } else {
      return fields;
    }
  }

  /// Returns one vector of `rays`, from index `first`.
  template <class T>
  HWY_INLINE static SimdRays load_ray_vector(std::span<const BasicRay<T>> rays, unsigned first) {
    const auto load_columns = [&](std::size_t byte_offset) HWY_ATTR {
      return transpose(
          {load_four_fields(rays[first], byte_offset), load_four_fields(rays[first + 1], byte_offset),
           load_four_fields(rays[first + 2], byte_offset), load_four_fields(rays[first + 3], byte_offset)});
    };
    const std::array head = load_columns(offsetof(BasicRay<T>, origin));
    const std::array tail = load_columns(offsetof(BasicRay<T>, direction));
    return {{head[0], head[1], head[2]}, {tail[0], tail[1], tail[2]}, tail[3]};
  }

  HWY_INLINE static SimdRays load_ray_vector(const RayColumns& rays, unsigned first) {
    const DoubleTag d;
    const auto load_vectors = [&](const StridedColumn<glm::dvec3>& column) HWY_ATTR {
      // Returns the coordinates `axis` and `axis + 1` of the rows `lane` and `lane + 2`.
      const auto load_pairs = [&](unsigned lane, unsigned axis) HWY_ATTR {
        const hn::Full128<std::uint8_t> half;
        const std::uint8_t* const lower = column.get_address(first + lane) + axis * sizeof(double);
        return hn::BitCast(
            d, hn::Combine(hn::Twice<hn::Full128<std::uint8_t>>(), hn::LoadU(half, lower + 2 * column.stride),
                           hn::LoadU(half, lower)));
      };
      const SimdDouble even_xy = load_pairs(0, 0);
      const SimdDouble odd_xy = load_pairs(1, 0);
      return SimdDVec3{hn::InterleaveLower(d, even_xy, odd_xy), hn::InterleaveUpper(d, even_xy, odd_xy),
                       hn::InterleaveUpper(d, load_pairs(0, 1), load_pairs(1, 1))};
    };
    const std::array max_t{rays.max_t[first], rays.max_t[first + 1], rays.max_t[first + 2],
                           rays.max_t[first + 3]};
    return {load_vectors(rays.origins), load_vectors(rays.directions), hn::LoadU(d, max_t.data())};
  }

  /// Fills `output` from eight `rays`. Throws Error if one is invalid.
  template <class Rays>
  HWY_INLINE static void transpose_rays(const Rays& rays, WorldRays& output) {
    for (unsigned i = 0; i < rays_per_group; i += double_width) {
      const auto [origin, direction, max_t] = load_ray_vector(rays, i);
      const SimdDVec3 sum = origin + direction;
      // This is stricter than `validate_ray`, which decides the other cases.
      const SimdDoubleMask is_valid = hn::And(hn::IsFinite(sum.x + sum.y + sum.z),
                                              hn::Gt(dot(direction, direction), hn::Zero(DoubleTag())));
      if (!hn::AllTrue(DoubleTag(), hn::AndNot(hn::IsNaN(max_t), is_valid))) {
        for (unsigned lane = 0; lane < double_width; ++lane) validate_ray(rays[i + lane]);
      }
      store(origin, output.origin, i);
      store(direction, output.direction, i);
      store(max_t, output.max_t, i);
    }
  }

  /// Stores one vector of `rays` in `group`, in normalised coordinates with unpermuted axes. Returns a bit
  /// mask of those that pass near the target.
  HWY_INLINE unsigned transform_rays(const WorldRays& rays, RayGroup& group, unsigned first_lane) const {
    const Similarity& to_world = target_.to_world;
    SimdDVec3 origin = load(rays.origin, first_lane) - broadcast_double(to_world.translation);
    SimdDVec3 direction = load(rays.direction, first_lane);
    if (target_.is_rotated) {
      origin = project(origin, to_world.rotation);
      direction = project(direction, to_world.rotation);
    }
    const SimdDouble one = broadcast_double(1);
    const SimdDouble zero = hn::Zero(DoubleTag());
    const SimdDouble direction_size =
        hn::Max(hn::Max(hn::Abs(direction.x), hn::Abs(direction.y)), hn::Abs(direction.z));
    const SimdDouble inverse_direction_size = one / direction_size;
    origin = origin * broadcast_double(inverse_scale_);
    direction = direction * inverse_direction_size;
    SimdDouble max_t = load(rays.max_t, first_lane) * direction_size * broadcast_double(inverse_scale_);

    constexpr double bounding_radius = CastFrame::shape_radius;
    const auto test_origin = [&]() HWY_ATTR {
      const SimdDouble limit = broadcast_double(4 * bounding_radius);
      return hn::And(hn::And(hn::Le(hn::Abs(origin.x), limit), hn::Le(hn::Abs(origin.y), limit)),
                     hn::Le(hn::Abs(origin.z), limit));
    };
    SimdDoubleMask is_near = test_origin();
    SimdDouble skipped_t = zero;
    if (!hn::AllTrue(DoubleTag(), is_near)) {
      skipped_t =
          hn::IfThenZeroElse(is_near, hn::Max(hn::Neg(dot(origin, direction)) / dot(direction, direction) -
                                                  broadcast_double(bounding_radius),
                                              zero));
      origin = select(is_near, origin, origin + direction * skipped_t);
      max_t = max_t - skipped_t;
      is_near = test_origin();
    }
    store(origin, group.origin, first_lane);
    store(direction, group.direction, first_lane);
    store(max_t, group.hit_t, first_lane);
    store(skipped_t, group.skipped_t, first_lane);
    store(broadcast_double(to_world.scale) * inverse_direction_size, group.t_scale, first_lane);
    return get_mask_bits(DoubleTag(), hn::And(is_near, hn::Ge(max_t, zero)));
  }

  /// Permutes the axes of one vector of the rays of `group`, and computes their float parameters.
  HWY_INLINE static void shear_rays(RayGroup& group, unsigned first_lane) {
    const SimdDouble one = broadcast_double(1);
    SimdDVec3 direction = load(group.direction, first_lane);
    const SimdDoubleMask is_y_or_z =
        hn::Lt(hn::Abs(direction.x), hn::Max(hn::Abs(direction.y), hn::Abs(direction.z)));
    const SimdDoubleMask is_x = hn::Not(is_y_or_z);
    const SimdDoubleMask is_y = hn::AndNot(hn::Lt(hn::Abs(direction.y), hn::Abs(direction.z)), is_y_or_z);
    const SimdDVec3 origin = permute_axes(load(group.origin, first_lane), is_x, is_y);
    direction = permute_axes(direction, is_x, is_y);
    const SimdDouble start_depth = origin.z * hn::CopySignToAbs(one, direction.z);
    store(origin, group.origin, first_lane);
    store(direction, group.direction, first_lane);
    store_demoted(direction.x, group.slope[0], first_lane);
    store_demoted(direction.y, group.slope[1], first_lane);
    store_demoted(hn::NegMulAdd(direction.x, start_depth, origin.x), group.intercept[0], first_lane);
    store_demoted(hn::NegMulAdd(direction.y, start_depth, origin.y), group.intercept[1], first_lane);
    store_demoted(start_depth, group.start_depth, first_lane);
    store_demoted(start_depth + load(group.hit_t, first_lane), group.end_depth, first_lane);
    store_demoted(hn::IfThenZeroElse(is_x, hn::IfThenElse(is_y, broadcast_double(2), broadcast_double(4))) +
                      hn::IfThenElseZero(hn::Lt(direction.z, hn::Zero(DoubleTag())), one),
                  group.axis_code, first_lane);
  }

  /// Copies the triangle that each of `rays` hits to `hits`. A ray that misses gets triangle 0.
  HWY_INLINE void gather_triangles(const RayGroup& rays, HitGroup& hits) const {
    const PrimitiveLeaf* const leaves = target_.data->bvh.leaves.data();
    // The offset of each triangle's element in the first row of its leaf.
    std::array<std::size_t, rays_per_group> byte_offsets;
    for (unsigned lane = 0; lane < rays_per_group; ++lane) {
      const std::size_t slot = std::max(static_cast<std::int32_t>(rays.hit_slot[lane]), 0);
      byte_offsets[lane] = slot / bvh_width * sizeof(PrimitiveLeaf) + slot % bvh_width * sizeof(float);
    }
    const auto gather_row = [&](const auto& row) HWY_ATTR {
      return gather_lanes([&](unsigned lane) {
        float value = 0;
        std::memcpy(&value, reinterpret_cast<const char*>(&row) + byte_offsets[lane], sizeof(value));
        return value;
      });
    };
    const SimdInt axis_codes = hn::Load(IntTag(), rays.axis_code.data());
    const SimdMask is_x = hn::RebindMask(FloatTag(), hn::Lt(axis_codes, hn::Set(IntTag(), 2)));
    const SimdMask is_x_or_y = hn::RebindMask(FloatTag(), hn::Lt(axis_codes, hn::Set(IntTag(), 4)));
    for (int k = 0; k < 3; ++k) {
      const Vec3x8& rows = leaves->vertices[k];
      const SimdVec3 v{gather_row(rows[0]), gather_row(rows[1]), gather_row(rows[2])};
      store(select(is_x, {v.y, v.z, v.x}, select(is_x_or_y, {v.z, v.x, v.y}, v)), hits.vertices[k], 0);
    }
    const hn::RebindToUnsigned<IntTag> d;
    hn::StoreU(hn::AndNot(hn::Set(d, solid_bit), hn::BitCast(d, gather_row(leaves->ids))), d,
               hits.primitive_index.data());
  }

  /// Computes one vector of `hits.t`, in normalised coordinates.
  HWY_INLINE static void compute_t(const RayGroup& rays, unsigned first_lane, HitGroup& hits) {
    SimdDouble t = load(rays.hit_t, first_lane);
    if (const SimdDoubleMask lacks_t = hn::IsNaN(t); !hn::AllFalse(DoubleTag(), lacks_t)) {
      const auto load_offsets = [&](int axis) HWY_ATTR {
        const SimdDouble origin = load(rays.origin[axis], first_lane);
        return SimdDVec3{load_promoted(hits.vertices[0][axis], first_lane) - origin,
                         load_promoted(hits.vertices[1][axis], first_lane) - origin,
                         load_promoted(hits.vertices[2][axis], first_lane) - origin};
      };
      const SimdDVec3 direction = load(rays.direction, first_lane);
      const SimdDouble z_sign = hn::And(direction.z, hn::SignBit(DoubleTag()));
      const SimdDVec3 z = load_offsets(2);
      const SimdDVec3 weights = cross(load_offsets(0) - z * hn::Xor(direction.x, z_sign),
                                      load_offsets(1) - z * hn::Xor(direction.y, z_sign));
      t = hn::IfThenElse(lacks_t, hn::Xor(dot(weights, z) / (weights.x + weights.y + weights.z), z_sign), t);
    }
    store(t, hits.t, first_lane);
  }

  /// Returns `vector`, which is in the permuted axes of `rays`, in the axes of the target.
  HWY_INLINE static SimdDVec3 restore_axes(const SimdDVec3& vector, const RayGroup& rays,
                                           unsigned first_lane) {
    const SimdDouble axis_code = hn::PromoteTo(
        DoubleTag(), hn::Load(hn::Rebind<std::int32_t, DoubleTag>(), rays.axis_code.data() + first_lane));
    return select(hn::Lt(axis_code, broadcast_double(2)), {vector.z, vector.x, vector.y},
                  select(hn::Lt(axis_code, broadcast_double(4)), {vector.y, vector.z, vector.x}, vector));
  }

  /// Computes one vector of `hits.normal`, in normalised coordinates and without normalising it.
  HWY_INLINE static void compute_normals(const RayGroup& rays, unsigned first_lane, HitGroup& hits) {
    const SimdDouble minus_one = broadcast_double(-1);
    const SimdDVec3 a = load_promoted(hits.vertices[0], first_lane);
    const SimdDVec3 normal = cross(load_promoted(hits.vertices[1], first_lane) - a,
                                   load_promoted(hits.vertices[2], first_lane) - a);
    const SimdDVec3 direction = load(rays.direction, first_lane);
    const SimdDouble normal_dot_direction = dot(normal, direction);
    SimdDVec3 facing_normal =
        normal * hn::Xor(minus_one, hn::And(normal_dot_direction, hn::SignBit(DoubleTag())));
    if (const SimdDoubleMask is_parallel = hn::Eq(normal_dot_direction, hn::Zero(DoubleTag()));
        !hn::AllFalse(DoubleTag(), is_parallel))
      facing_normal = select(is_parallel, direction * minus_one, facing_normal);
    store(restore_axes(facing_normal, rays, first_lane), hits.normal, first_lane);
  }

  /// Fills the element of `hit_groups_` for each group that has a hit, among `ray_count` rays of `packet`.
  HWY_INLINE HitMasks compute_hits(const RayPacket& packet, std::size_t ray_count) {
    const hn::RebindToUnsigned<IntTag> d;
    std::uint64_t hit_mask = 0;
    unsigned group_mask = 0;
    for (unsigned g = 0; g * rays_per_group < ray_count; ++g) {
      const unsigned lane_mask =
          get_mask_bits(d, hn::Ne(hn::Load(d, packet[g].hit_slot.data()), hn::Set(d, no_index)));
      hit_mask |= std::uint64_t{lane_mask} << g * rays_per_group;
      group_mask |= (lane_mask != 0 ? 1U : 0U) << g;
    }
    // As in `load_rays`, the steps are separate loops.
    for_each_bit(group_mask, [&](unsigned g) HWY_ATTR { gather_triangles(packet[g], hit_groups_[g]); });
    const auto for_each_vector = [&](const auto& step) HWY_ATTR {
      for_each_bit(group_mask, [&](unsigned g) HWY_ATTR {
        step(packet[g], 0, hit_groups_[g]);
        step(packet[g], double_width, hit_groups_[g]);
      });
    };
    for_each_vector([&](auto&&... arguments) HWY_ATTR { compute_t(arguments...); });
    for_each_vector([&](auto&&... arguments) HWY_ATTR { compute_normals(arguments...); });
    return {hit_mask, group_mask};
  }

  /// Converts one vector of `hits` to world space.
  [[nodiscard]] HWY_INLINE WorldHits to_world_hits(const RayGroup& rays, unsigned first_lane,
                                                   const HitGroup& hits) const {
    SimdDVec3 normal = load(hits.normal, first_lane);
    const SimdDouble inverse_normal_length = broadcast_double(1) / hn::Sqrt(dot(normal, normal));
    const SimdDouble t = load(hits.t, first_lane);
    SimdDVec3 point =
        restore_axes(load(rays.origin, first_lane) + load(rays.direction, first_lane) * t, rays, first_lane) *
        broadcast_double(target_.to_world.scale);
    if (target_.is_rotated) {
      point = project(point, rotation_rows_);
      normal = project(normal, rotation_rows_);
    }
    return {(t + load(rays.skipped_t, first_lane)) * load(rays.t_scale, first_lane),
            point + broadcast_double(target_.to_world.translation), normal * inverse_normal_length};
  }

  /// Stores the eight `hits` from `output` on. The caller must reset the elements of the rays that miss.
  HWY_INLINE void store_group(const RayGroup& rays, const HitGroup& hits, std::optional<Hit>* output) const {
    for (unsigned first_lane = 0; first_lane < rays_per_group; first_lane += double_width) {
      const auto [t, point, normal] = to_world_hits(rays, first_lane, hits);
      const SimdDouble piece = hn::BitCast(
          DoubleTag(),
          hn::PromoteTo(hn::RebindToUnsigned<DoubleTag>(), hn::LoadU(hn::Rebind<std::uint32_t, DoubleTag>(),
                                                                     &hits.primitive_index[first_lane])));

      // A Hit is two vectors: (t, point), and (normal, piece with its padding).
      static_assert(sizeof(Hit) == 2 * sizeof(SimdDouble) && offsetof(Hit, normal) == sizeof(SimdDouble));
      const std::array heads = transpose({t, point.x, point.y, point.z});
      const std::array tails = transpose({normal.x, normal.y, normal.z, piece});
      for (unsigned i = 0; i < double_width; ++i) {
        auto* const bytes = reinterpret_cast<char*>(&output[first_lane + i].emplace());
        std::memcpy(bytes, &heads[i], sizeof(SimdDouble));
        std::memcpy(bytes + sizeof(SimdDouble), &tails[i], sizeof(SimdDouble));
      }
    }
  }

  /// Stores the `hits` in `lane_mask`, and a miss for each other lane, in the eight rows of `output`.
  HWY_INLINE void store_group(const RayGroup& rays, const HitGroup& hits, std::uint8_t lane_mask,
                              const HitColumns& output) const {
    const DoubleTag d;
    const auto store_rows = [&](const SimdDVec3& vector, glm::dvec3* rows) HWY_ATTR {
      hn::StoreInterleaved3(vector.x, vector.y, vector.z, d, reinterpret_cast<double*>(rows));
    };
    for (unsigned i = 0; i < rays_per_group; i += double_width) {
      WorldHits result{broadcast_double(HitColumns::miss.t), broadcast_double(HitColumns::miss.point),
                       broadcast_double(HitColumns::miss.normal)};
      if (lane_mask != 0) {
        const std::array<std::uint8_t, 8> mask_bits{static_cast<std::uint8_t>(lane_mask >> i)};
        const SimdDoubleMask is_hit = hn::LoadMaskBits(d, mask_bits.data());
        const auto [t, point, normal] = to_world_hits(rays, i, hits);
        result = {hn::IfThenElse(is_hit, t, result.t), select(is_hit, point, result.point),
                  select(is_hit, normal, result.normal)};
      }
      hn::StoreU(result.t, d, output.t + i);
      store_rows(result.point, output.point + i);
      store_rows(result.normal, output.normal + i);
    }
    const hn::RebindToUnsigned<IntTag> index_tag;
    const auto is_miss = hn::Eq(hn::Load(index_tag, rays.hit_slot.data()), hn::Set(index_tag, no_index));
    hn::StoreU(lane_mask == 0 ? hn::Set(index_tag, HitColumns::miss.piece)
                              : hn::IfThenElse(is_miss, hn::Set(index_tag, HitColumns::miss.piece),
                                               hn::LoadU(index_tag, hits.primitive_index.data())),
               index_tag, output.piece);
    const hn::Rebind<std::uint8_t, IntTag> byte_tag;
    hn::StoreU(hn::TruncateTo(byte_tag, hn::IfThenZeroElse(is_miss, hn::Set(index_tag, 1))), byte_tag,
               reinterpret_cast<std::uint8_t*>(output.is_hit));
  }

  TransformedShape target_;
  double inverse_scale_;
  glm::dmat3 rotation_rows_;
  std::array<HitGroup, groups_per_packet> hit_groups_;
  /// Receives the hits of a last group that has fewer than eight rays.
  std::array<std::optional<Hit>, rays_per_group> partial_output_;
};

}  // namespace orrery::detail::collision::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
