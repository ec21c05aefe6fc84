#pragma once

#include <orrery/animation/rig.hpp>
#include <orrery/scene/prefab.hpp>

#include "core/slot_pool.hpp"
#include "scene/visibility/bucket.hpp"

#include <unordered_map>

namespace orrery::detail::scene {

/// Assigns a reference-counted index to each batch: a pair of a geometry and a material whose objects can be
/// instanced together. Geometries are compared by identity, and materials by value.
class BatchTable {
 public:
  /// The fields that culling reads for each object, stored contiguously.
  struct CullData {
    /// In object space.
    Sphere bounds;
    bool blended = false;
    bool casts_shadows = false;
  };

  /// One mesh of an animated model.
  struct AnimatedPart {
    const AttachmentBinding* binding;
    std::uint32_t attachment;
    /// The batch of its geometry and material.
    std::uint32_t batch;
    /// Whether its matrices have a negative determinant.
    bool mirrored;
    /// Converts a `Level::error` to a fraction of the model's radius.
    float error_scale;

    friend auto operator<=>(const AnimatedPart&, const AnimatedPart&) = default;
  };

  struct Batch {
    Geometry geometry;
    std::shared_ptr<const Material> material;
    std::uint32_t material_id = 0;
    std::size_t reference_count = 0;
    /// If there are any, each is drawn for every instance, in place of `geometry`.
    std::vector<AnimatedPart> parts{};
    /// For each part, its own LOD at each LOD of the batch.
    std::vector<std::array<std::uint8_t, lod_count>> part_lods{};
  };

  /// Finds or creates the batch of `geometry` and `material`, adds a reference to it, and returns its index.
  /// `material` must have passed `validate_material`.
  std::uint32_t acquire(const Geometry& geometry, const Material& material);
  /// Finds or creates the batch of the nonempty list `parts`, adds a reference to it, and returns its index.
  /// A blended part must be alone. The `CullData::bounds` of the batch are empty.
  std::uint32_t acquire_animated(const std::vector<AnimatedPart>& parts);
  /// Adds a reference to the existing batch `index`, and returns `index`.
  std::uint32_t add_reference(std::uint32_t index) {
    ORRERY_ASSERT(batches_[index] != nullptr);
    ++batches_[index]->reference_count;
    return index;
  }
  /// Removes a reference to batch `index`, and destroys the batch if that was the last one.
  void release(std::uint32_t index);

  /// An exclusive upper bound on the batch indices.
  [[nodiscard]] std::size_t slot_count() const { return batches_.size(); }
  [[nodiscard]] const Batch& operator[](std::uint32_t index) const { return *batches_[index]; }
  [[nodiscard]] const CullData& cull_data(std::uint32_t index) const { return cull_data_[index]; }
  /// Indexed by batch.
  [[nodiscard]] std::span<const LodThresholds> lod_thresholds() const { return lod_thresholds_; }

 private:
  /// Hashes a material by value.
  struct MaterialHash {
    std::size_t operator()(const Material* material) const;
  };
  struct MaterialEqual {
    bool operator()(const Material* a, const Material* b) const { return *a == *b; }
  };
  struct MaterialEntry {
    /// Owns the material that the entry's key points to.
    std::shared_ptr<const Material> material;
    std::uint32_t id;
    std::unordered_map<const Mesh*, std::uint32_t> batch_by_mesh{};
  };

  std::unordered_map<const Material*, MaterialEntry, MaterialHash, MaterialEqual> materials_;
  std::map<std::vector<AnimatedPart>, std::uint32_t> animated_batches_;
  /// A free slot is null.
  std::vector<std::unique_ptr<Batch>> batches_;
  std::vector<CullData> cull_data_;
  std::vector<LodThresholds> lod_thresholds_;
  IndexPool indices_;
  std::uint32_t next_material_id_ = 0;
};

}  // namespace orrery::detail::scene
