#pragma once

#include "cover/decomposition/fitted_segment.hpp"

namespace orrery::detail::cover {

/// A cutting plane with the total weight of the chords that it cuts.
struct ScoredCut {
  HalfSpace half_space{};
  double score = -infinity<double>;
};

/// Chords between sample points of a segment.
///
/// A hull that contains two points contains the chord between them. If the chord leaves the mesh, the points
/// conflict, and a good cut separates them. If it stays inside, a good cut does not. Scoring a plane against
/// the chords needs no hull, so hundreds of planes can be compared.
class ConflictGraph {
 public:
  /// Draws the chords with `parent.random`. One that overshoots by `full_weight_overshoot` or more has the
  /// weight 1.
  ConflictGraph(FittedSegment& parent, const CoverMesh& mesh, double full_weight_overshoot);

  /// Scores the boundary of `half_space`. The score is -infinity if all the points are on one side.
  [[nodiscard]] ScoredCut score_cut(const HalfSpace& half_space);
  /// Returns the best of evenly spaced planes with the unit vector `normal`.
  [[nodiscard]] ScoredCut find_best_offset(const glm::dvec3& normal);

 private:
  struct Chord {
    std::uint16_t start;
    std::uint16_t end;
    /// Positive if the ends should be separated.
    float weight;
  };

  /// Adds the chord between two of `points_`, with the overshoot at `fraction` of its length.
  void add_chord(std::size_t start, std::size_t end, double fraction);
  /// Adds up to `count` chords that pass near `target`.
  void add_aimed_chords(const glm::dvec3& target, std::size_t count, RandomEngine& random);

  const CoverMesh& mesh_;
  double full_weight_overshoot_;
  double weight_per_length_;
  std::vector<glm::dvec3> points_;
  std::vector<Chord> chords_;
  // Scratch arrays, parallel to `points_`.
  std::vector<double> heights_;
  std::vector<int> bins_;
};

}  // namespace orrery::detail::cover
