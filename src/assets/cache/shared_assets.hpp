// The process-wide asset cache. An asset's key is a hash of the content that it is built from, so equal
// content is shared across files, and a file that changes gets a new key. The cache holds only weak
// references: an asset is freed with its last user.
#pragma once

#include <orrery/assets/model.hpp>

#include <array>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

namespace orrery::detail::assets {

/// A 128-bit hash of a sequence of arrays. It is seeded at random in each process.
class AssetKey {
 public:
  /// `kind` names the operation that builds the asset. Keys of one kind must give assets of one type.
  explicit AssetKey(std::string_view kind) { add(kind); }

  /// Appends the contiguous range `values`, whose elements must have no padding.
  template <class Range>
  AssetKey& add(const Range& values) {
    add_bytes(std::as_bytes(std::span(values)));
    return *this;
  }
  /// Appends the size and pixels of `image`, which may be null.
  AssetKey& add_image(const Image* image);
  /// Appends every array of `mesh`, and its rounding.
  AssetKey& add_mesh(const Mesh& mesh);

  friend auto operator<=>(const AssetKey&, const AssetKey&) = default;

 private:
  void add_bytes(std::span<const std::byte> bytes);

  std::array<std::uint64_t, 2> hash_{};
};

/// The untyped implementation of `share_asset`.
std::shared_ptr<void> find_or_create_asset(const AssetKey& key,
                                           const std::function<std::shared_ptr<void>()>& create);

/// Returns the live asset with `key`, or else the shared_ptr that `create()` returns. Concurrent calls with
/// one key call `create` once. An exception from `create` propagates, and nothing is cached.
template <class Create>
auto share_asset(const AssetKey& key, const Create& create) {
  using Asset = std::invoke_result_t<Create>::element_type;
  return std::static_pointer_cast<Asset>(find_or_create_asset(key, create));
}

/// Returns `decode_image(bytes)`, shared with every other user of equal `bytes`.
std::shared_ptr<const Image> decode_shared_image(std::string_view bytes);

/// Returns the number of keys in the cache, including those of freed assets that have not been removed yet.
std::size_t count_asset_keys();

}  // namespace orrery::detail::assets
