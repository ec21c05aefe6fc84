// Casts of many rays against one mesh. Consecutive rays that are coherent are traversed as packets, and the
// others in a wavefront.
#include "collision/query/ray_batch.hpp"

#include "collision/query/traversal.hpp"

#include <memory>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "collision/query/ray_batch.cpp"
#include <hwy/foreach_target.h>

#include "collision/query/ray_conversion-inl.hpp"
#include "collision/query/ray_packet-inl.hpp"
#include "collision/query/ray_wavefront-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::collision::HWY_NAMESPACE {
namespace {

#if HWY_TARGET <= HWY_AVX2

/// The working memory of one batch. `Results` is an alternative of RayOutput.
template <class Results>
class RayBatch {
 public:
  explicit RayBatch(const TransformedShape& mesh)
      : frame_(mesh), wavefront_(mesh.data->bvh), packet_caster_(mesh.data->bvh) {}

  void cast_rays(const RayInput& rays, const Results& results) {
    for (std::size_t first = 0; first < results.size(); first += rays_per_packet) {
      const std::size_t ray_count = std::min<std::size_t>(rays_per_packet, results.size() - first);
      RayPacket& packet = packets_[deferred_count_];
      const std::uint64_t active_mask = load_packet(rays, first, ray_count, packet);
      const std::uint64_t remaining_mask = packet_caster_.cast_coherent_rays(packet, active_mask);
      if (remaining_mask == 0) {
        frame_.store_results(packet, results.subspan(first, ray_count));
        continue;
      }
      remaining_masks_[deferred_count_] = remaining_mask;
      deferred_results_[deferred_count_] = results.subspan(first, ray_count);
      if (++deferred_count_ == max_packet_count) cast_deferred_packets();
    }
    cast_deferred_packets();
  }

 private:
  static constexpr bool is_occlusion = std::same_as<Results, std::span<bool>>;
  static constexpr std::size_t max_packet_count = RayWavefront<is_occlusion>::max_packet_count;

  /// Calls `PacketFrame::load_rays` with `ray_count` of `rays` from `first`, and prefetches as many again.
  HWY_INLINE std::uint64_t load_packet(const RayInput& rays, std::size_t first, std::size_t ray_count,
                                       RayPacket& packet) const {
    const auto load_from = [&](const auto& source) HWY_ATTR {
      const std::uint64_t active_mask = frame_.load_rays(source.subspan(first, ray_count), packet);
      // The hardware prefetcher does not keep up with such short bursts of reads.
      prefetch_rays(
          source.subspan(first + ray_count, std::min(ray_count, source.size() - first - ray_count)));
      return active_mask;
    };
    return std::visit(load_from, rays);
  }

  template <class T>
  HWY_INLINE static void prefetch_rays(std::span<const BasicRay<T>> rays) {
    constexpr std::size_t rays_per_cache_line = 64 / sizeof(BasicRay<T>);
    for (std::size_t i = 0; i < rays.size(); i += rays_per_cache_line) hwy::Prefetch(&rays[i]);
  }

  HWY_INLINE static void prefetch_rays(const RayColumns& rays) {
    for (std::size_t i = 0; i < rays.size(); i += 64 / sizeof(glm::dvec3)) {
      hwy::Prefetch(rays.origins.get_address(i));
      hwy::Prefetch(rays.directions.get_address(i));
    }
  }

  HWY_NOINLINE void cast_deferred_packets() {
    wavefront_.cast_rays(std::span(packets_).first(deferred_count_), remaining_masks_);
    for (std::size_t i = 0; i < deferred_count_; ++i) frame_.store_results(packets_[i], deferred_results_[i]);
    deferred_count_ = 0;
  }

  PacketFrame frame_;
  RayWavefront<is_occlusion> wavefront_;
  // The packets that wait for the wavefront, with the rays that it must cast and the output of each.
  std::array<RayPacket, max_packet_count> packets_;
  std::array<std::uint64_t, max_packet_count> remaining_masks_;
  std::array<Results, max_packet_count> deferred_results_;
  std::size_t deferred_count_ = 0;
  PacketCaster<is_occlusion> packet_caster_;
};

#endif

/// Casts `rays` through a RayBatch and returns true, or returns false if single rays are faster.
bool try_batch([[maybe_unused]] const TransformedShape& target, [[maybe_unused]] const RayInput& rays,
               [[maybe_unused]] const RayOutput& output) {
#if HWY_TARGET <= HWY_AVX2
  const auto try_results = [&]<class Results>(const Results& results) HWY_ATTR {
    constexpr std::size_t min_ray_count = rays_per_group;
    if (results.size() < min_ray_count || target.data->kind != Shape::Kind::mesh) return false;
    std::make_unique<RayBatch<Results>>(target)->cast_rays(rays, results);
    return true;
  };
  return std::visit(try_results, output);
#else
  return false;
#endif
}

}  // namespace
}  // namespace orrery::detail::collision::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery::detail::collision {

HWY_EXPORT(try_batch);

bool try_ray_batch(const TransformedShape& target, const RayInput& rays, const RayOutput& output) {
  return HWY_DYNAMIC_DISPATCH(try_batch)(target, rays, output);
}

}  // namespace orrery::detail::collision
#endif
