// The current spheres of all parts, and the search for one part's intruders among them.
#pragma once

#include "cover/overlap/intruders.hpp"

namespace orrery::detail::cover {

/// The shape of the loss in intruders.hpp. Lengths are in the parts' units.
struct OverlapSmoothing {
  float distance;
  float tail_weight;
  /// Spheres that are farther than this from a part's spheres are not its intruders.
  float max_separation;
};

class EncounterIndex {
 public:
  /// Starts with the initial covers. `problem` must outlive this object.
  explicit EncounterIndex(const OverlapProblem& problem);

  /// Replaces the spheres of `part`, except its fixed ones.
  void set_spheres(std::size_t part, std::span<const DSphere> spheres);

  /// Returns the intruders of `part` in the scenarios, in the normalised coordinates that `to_part` maps
  /// from. Records the penetrations of its encounters, for later calls on other parts.
  IntruderSet gather_scenarios(std::size_t part, const Similarity& to_part,
                               const OverlapSmoothing& smoothing);
  /// Returns the intruders of `part` in the required clearances, with one scenario for each.
  [[nodiscard]] IntruderSet gather_clearances(std::size_t part, const Similarity& to_part,
                                              const OverlapSmoothing& smoothing) const;

 private:
  /// The fields of an encounter that every search reads, packed to save memory traffic.
  struct Record {
    std::uint32_t part_a;
    std::uint32_t part_b;
    /// The deepest penetration when one of the parts was last searched.
    float penetration;
  };

  /// Adds the spheres of the other part of `encounter` to the `intruders` of `part`, and returns their
  /// deepest penetration.
  float add_encounter(std::size_t part, const Encounter& encounter, float margin,
                      NearestIntruders& intruders) const;

  const OverlapProblem& problem_;
  /// For each part, the spheres that can change.
  std::vector<std::vector<Sphere>> free_spheres_;
  /// For each part, all its spheres.
  std::vector<std::vector<SphereLanes>> packed_spheres_;
  /// Parallel to `OverlapProblem::scenarios`.
  std::vector<std::vector<Record>> records_;
};

}  // namespace orrery::detail::cover
