#include "assets/cache/shared_assets.hpp"

#include "assets/mesh/attributes.hpp"

#include <tbb/task_arena.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <map>
#include <mutex>
#include <random>

namespace orrery::detail::assets {
namespace {

class AssetTable {
 public:
  struct Entry {
    /// Locked while the asset is created, so that other keys do not wait.
    std::mutex mutex;
    std::weak_ptr<void> asset;
  };

  std::shared_ptr<Entry> get_entry(const AssetKey& key) {
    const std::scoped_lock lock(mutex_);
    if (entries_.size() >= sweep_threshold_) remove_unused_entries();
    std::shared_ptr<Entry>& entry = entries_[key];
    if (!entry) entry = std::make_shared<Entry>();
    return entry;
  }

  std::size_t count_entries() {
    const std::scoped_lock lock(mutex_);
    return entries_.size();
  }

 private:
  static constexpr std::size_t min_sweep_threshold = 64;

  /// Doubling the threshold makes the amortised cost constant.
  void remove_unused_entries() {
    std::erase_if(entries_, [](const auto& key_and_entry) {
      const std::shared_ptr<Entry>& entry = key_and_entry.second;
      if (entry.use_count() > 1) return false;
      const std::scoped_lock lock(entry->mutex);
      return entry->asset.expired();
    });
    sweep_threshold_ = std::max(2 * entries_.size(), min_sweep_threshold);
  }

  std::mutex mutex_;
  std::map<AssetKey, std::shared_ptr<Entry>> entries_;
  std::size_t sweep_threshold_ = min_sweep_threshold;
};

AssetTable& get_asset_table() {
  static AssetTable table;
  return table;
}

}  // namespace

void AssetKey::add_bytes(std::span<const std::byte> bytes) {
  static const std::uint64_t seed = std::uint64_t{std::random_device()()} << 32U | std::random_device()();
  const XXH128_hash_t item = XXH3_128bits_withSeed(bytes.data(), bytes.size(), seed);
  const std::array<std::uint64_t, 5> chain{hash_[0], hash_[1], item.low64, item.high64, bytes.size()};
  const XXH128_hash_t combined = XXH3_128bits_withSeed(chain.data(), sizeof chain, seed);
  hash_ = {combined.low64, combined.high64};
}

AssetKey& AssetKey::add_image(const Image* image) {
  if (image == nullptr) return add(std::string_view());
  return add(std::array{image->width, image->height}).add(image->pixels);
}

AssetKey& AssetKey::add_mesh(const Mesh& mesh) {
  add(mesh.positions).add(mesh.triangles).add(mesh.lines).add(mesh.points).add(std::array{mesh.rounding});
  add(std::array{mesh.joint_sets.size(), mesh.morph_targets.size()});
  for_each_attribute(mesh, [&](const auto& values, const char* /*name*/) { this->add(values); });
  for (const MorphTarget& target : mesh.morph_targets)
    add(target.name).add(std::array{target.default_weight});
  return *this;
}

std::shared_ptr<void> find_or_create_asset(const AssetKey& key,
                                           const std::function<std::shared_ptr<void>()>& create) {
  const std::shared_ptr<AssetTable::Entry> entry = get_asset_table().get_entry(key);
  const std::scoped_lock lock(entry->mutex);
  std::shared_ptr<void> asset = entry->asset.lock();
  if (asset) return asset;
  // Without isolation, this thread could run another task that locks this entry while `create` waits for its
  // own tasks.
  asset = tbb::this_task_arena::isolate(create);
  entry->asset = asset;
  return asset;
}

std::shared_ptr<const Image> decode_shared_image(std::string_view bytes) {
  return share_asset(AssetKey("decoded image").add(bytes),
                     [&] { return std::make_shared<Image>(decode_image(bytes)); });
}

std::size_t count_asset_keys() { return get_asset_table().count_entries(); }

}  // namespace orrery::detail::assets
