#pragma once

#include <compare>
#include <cstdint>

namespace orrery {

/// Identifies an element of a container such as a World, a Scene or a BroadPhase.
///
/// A container rejects a default-constructed handle, the handle of a removed element, and a handle from
/// another container.
///
/// @tparam Tag Makes the handles of different element types incompatible.
template <class Tag>
struct BasicHandle {
  /// The element's slot. Slots are dense and are reused after a removal, so this can index a parallel array.
  std::uint32_t index = ~0U;
  /// Distinguishes the elements that occupy one slot over time. It is never 0 in a valid handle.
  std::uint32_t generation = 0;

  /// Orders handles by `index`, then by `generation`.
  friend auto operator<=>(const BasicHandle&, const BasicHandle&) = default;
};

}  // namespace orrery
