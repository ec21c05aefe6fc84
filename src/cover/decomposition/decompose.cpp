// The entry point of convex decomposition: argument validation, the search's schedule, and the proof of its
// result.
#include <orrery/cover/decompose.hpp>

#include "cover/decomposition/parts.hpp"
#include "cover/decomposition/segmentation.hpp"
#include "cover/progress_tracker.hpp"
#include "geometry/validate.hpp"

#include <tbb/parallel_for.h>
#include <tbb/parallel_for_each.h>

#include <ranges>

namespace orrery {

using namespace detail;
using namespace detail::cover;

namespace {

// The default goal. Lengths are fractions of the bounding box's diagonal, except `rest_tolerance`, which is
// one of its longest side.
constexpr double default_overshoot = 0.01;
constexpr double rest_tolerance = 0.0015;
constexpr std::size_t default_max_hull_count = 256;

/// A search for up to this many hulls has two starts.
constexpr std::size_t max_restarted_count = 8;
/// The thickness of a hull around a flat, open surface, as a fraction of the diagonal.
constexpr double sheet_thickness = 5e-4;
/// Overshoot below this fraction of the diagonal is bounded tightly only if the goal requires it. The cost of
/// the proof grows with the inverse square of the bound.
constexpr double min_resolved_overshoot = 0.003;
/// The search aims at this fraction of the permitted overshoot, because its estimates are lower bounds.
constexpr double estimate_ratio = 0.95;
/// An upper bound on the distance by which CoverMesh's welding moves the surface.
constexpr double weld_error = 4 * float_error_bound;

void validate_arguments(const CoverGoal& goal, const DecompositionOptions& options) {
  validate_range("CoverGoal::overshoot", goal.overshoot, Interval::non_negative());
  if (goal.count != 0)
    validate_range("CoverGoal::count", goal.count, Interval::closed(1, max_decomposition_hulls));
  if (goal.count != 0 && goal.overshoot != 0) {
    throw_error("at most one of CoverGoal::count and CoverGoal::overshoot must be nonzero, got {} and {}",
                goal.count, goal.overshoot);
  }
  validate_range("DecompositionOptions::max_vertex_count", options.max_vertex_count,
                 Interval::closed(8, 256));
  validate_range("DecompositionOptions::interior", std::to_underlying(options.interior),
                 Interval::closed(0, std::to_underlying(Interior::hollow)));
}

/// Decomposes one mesh once. Lengths are in the normalised coordinates of CoverMesh, unless a comment says
/// otherwise.
class Decomposer {
 public:
  Decomposer(const TriangleView& triangles, const DecompositionOptions& options)
      : options_(options),
        progress_(options.progress),
        mesh_(triangles, options.interior),
        fitter_{.mesh = &mesh_, .max_vertex_count = options.max_vertex_count} {
    const OrientedBox& box = mesh_.data().box;
    box_size_ = 2.0 * glm::dvec3(box.half_extents);
    diagonal_ = glm::length(box_size_);
    if (diagonal_ == 0) throw Error("triangles must have a nonzero extent, but all their vertices coincide");

    const IndexedTriangles welded = mesh_.extract_triangles();
    whole_.vertices.assign(welded.positions.begin(), welded.positions.end());
    whole_.triangles = welded.triangles;
    for (const auto cap : mesh_.cap_holes() | std::views::chunk(3))
      whole_.add_triangle({cap[0], cap[1], cap[2]});
    // The largest distance by which welding has moved a vertex.
    double displacement = 0;
    for (std::size_t i = 0; i < triangles.corners().size(); ++i) {
      const glm::dvec3 vertex = mesh_.to_world().apply_inverse(triangles.corners()[i]);
      displacement = std::max(displacement, glm::distance(vertex, whole_.get_triangle(i / 3)[i % 3]));
    }
    whole_.cells.emplace_back(SimplePolytope({glm::dvec3(-2), glm::dvec3(2)}));

    // The margin covers the welding, and the rounding of the hulls' vertices to floats in the mesh's space.
    const Similarity& to_world = mesh_.to_world();
    const double max_coordinate = max_abs(to_world(box.center)) + to_world.scale * diagonal_;
    if (max_coordinate > 1e37)
      throw_invalid_argument("the coordinates of triangles", "below 1e37", max_coordinate);
    validate_range("DecompositionOptions::rounding", options.rounding,
                   Interval::closed(0, 1e3 * diagonal_ * to_world.scale));
    fitter_.vertex_spacing = std::max<double>(2 * unit_roundoff<float> / compute_unit_scale(max_coordinate),
                                              std::numeric_limits<float>::denorm_min());
    const double float_error = std::numbers::sqrt3 * (unit_roundoff<float> * max_coordinate +
                                                      std::numeric_limits<float>::denorm_min());
    fitter_.margin = displacement + (float_error + options.rounding) / to_world.scale + coplanar_distance / 4;
    fitter_.min_thickness = std::max(sheet_thickness * diagonal_, fitter_.margin);
  }

  Decomposition decompose(const CoverGoal& goal) {
    Decomposition result;
    if (goal.count != 0) {
      result = decompose_to_count(goal.count);
    } else {
      result = goal.overshoot != 0 ? decompose_to_overshoot(goal.overshoot) : decompose_for_physics();
    }
    progress_.add_progress(1);
    return result;
  }

 private:
  Decomposition decompose_to_count(std::size_t count) {
    const std::vector<MeshSegment> parts = split_into_parts(mesh_, whole_, count);
    // Many small parts could take the hulls that a large one needs, so the whole mesh is then a second start.
    const bool needs_second_start = 2 * parts.size() > count;
    Decomposition result = minimize_overshoot(parts, count);
    if (needs_second_start &&
        result.overshoot > 2 * min_resolved_overshoot * diagonal_ * mesh_.to_world().scale)
      result = std::ranges::min(result, minimize_overshoot({}, count), {}, &Decomposition::overshoot);
    return result;
  }

  /// `overshoot` is in the mesh's units.
  Decomposition decompose_to_overshoot(double overshoot) {
    const double max_overshoot = (overshoot - options_.rounding) / mesh_.to_world().scale;
    if (max_overshoot < get_exact_error()) {
      throw_error("the overshoot must be at least {} for the size and the precision of this mesh, got {}",
                  get_exact_error() * mesh_.to_world().scale + options_.rounding, overshoot);
    }
    fitter_.min_thickness = std::min(fitter_.min_thickness, max_overshoot / 2);
    Segmentation segmentation = start_search(split_into_parts(mesh_, whole_, max_decomposition_hulls),
                                             0.5 * diagonal_ / max_overshoot);
    if (!refine_to_overshoot(segmentation, max_overshoot, max_decomposition_hulls))
      throw_error("an overshoot of {} needs more than the limit of {} hulls", overshoot,
                  max_decomposition_hulls);
    return make_result(segmentation.segments());
  }

  Decomposition decompose_for_physics() {
    const double max_overshoot = std::max(default_overshoot * diagonal_, get_exact_error());
    const double max_rest_error = std::max(rest_tolerance * max_component(box_size_), get_exact_error());
    const InnerHull convex_hull(fitter_.make_solid_support_set(whole_.vertices), 1024, max_rest_error / 4);
    if (is_convex(convex_hull, max_rest_error)) {
      // One hull rests on one of its faces.
      fitter_.needs_tangent_faces = true;
      std::array root{FittedSegment(std::move(whole_), fitter_, get_seed())};
      certify_segments(root, infinity<double>);
      return make_result(root);
    }
    for (const InnerHull::Face& face : convex_hull.faces()) fitter_.rest_planes.push_back(face.support);
    fitter_.rest_weight = estimate_ratio * max_overshoot / max_rest_error;
    Segmentation segmentation = start_search(split_into_parts(mesh_, whole_, default_max_hull_count), 50);
    if (!refine_to_overshoot(segmentation, max_overshoot, default_max_hull_count))
      certify_segments(segmentation.segments(), infinity<double>);
    return make_result(segmentation.segments());
  }

  /// Returns the error below which a hull counts as exact.
  [[nodiscard]] double get_exact_error() const { return std::max(8 * fitter_.margin, 4 * cut_snap_distance); }
  [[nodiscard]] RandomEngine::result_type get_seed() const { return options_.seed % RandomEngine::modulus; }

  /// Whether no sample of `hull`, the mesh's convex hull, is more than `tolerance` outside the mesh.
  [[nodiscard]] bool is_convex(const InnerHull& hull, double tolerance) const {
    constexpr std::size_t sample_count = 2048;
    RandomEngine random(get_seed());
    const TriangleSamples surface = sample_triangles(whole_, whole_.triangles.size(), sample_count, random);
    return estimate_overshoot(mesh_, OuterHull(hull.vertices()), surface.samples, {}, random).overshoot <=
           tolerance;
  }

  /// Starts a search from `parts`, or from the whole mesh if there are none.
  Segmentation start_search(std::vector<MeshSegment> parts, double expected_count) {
    progress_.add_progress(0);
    if (parts.empty()) parts.push_back(whole_);
    std::vector<FittedSegment> segments(parts.size());
    tbb::parallel_for(std::size_t{0}, parts.size(), [&](std::size_t i) {
      segments[i] = FittedSegment(std::move(parts[i]), fitter_, get_seed() + seed_offset_ + i);
    });
    seed_offset_ += parts.size();
    // The amount of work is unknown, so each step reports a fraction of what remains.
    const double rate = 1 / (4 * std::min<double>(expected_count, max_decomposition_hulls));
    return {fitter_, std::move(segments), [this, rate] { progress_.add_remaining_fraction(rate); }};
  }

  Decomposition minimize_overshoot(const std::vector<MeshSegment>& parts, std::size_t count) {
    // The first cuts decide the error of a few hulls, and no later round undoes them.
    const int start_count = count > 1 && count <= max_restarted_count ? 2 : 1;
    std::vector<Segmentation> starts;
    starts.reserve(start_count);
    for (int start = 0; start < start_count; ++start) {
      starts.push_back(start_search(parts, static_cast<double>(count)));
      starts.back().minimize_error(get_exact_error(), count, 5);
    }
    Segmentation& segmentation = *std::ranges::min_element(starts, {}, &Segmentation::get_max_error);
    certify_segments(segmentation.segments(), infinity<double>);
    // The proof finds overshoot that the estimates missed, so the search continues after it.
    for (int round = 0; round < 2; ++round) {
      segmentation.minimize_error(get_exact_error(), count, 1);
      certify_segments(segmentation.segments(), infinity<double>);
    }
    return make_result(segmentation.segments());
  }

  /// Searches for few segments whose proven overshoot is at most `max_overshoot`. Returns false if that needs
  /// more than `max_count`.
  bool refine_to_overshoot(Segmentation& segmentation, double max_overshoot, std::size_t max_count) {
    const double max_error = estimate_ratio * max_overshoot;
    segmentation.minimize_count(max_error, max_count);
    while (segmentation.get_max_error() <= max_error) {
      if (certify_segments(segmentation.segments(), max_overshoot)) return true;
      segmentation.split_segments(max_error, max_count);
    }
    return false;
  }

  /// Sets `max_overshoot` in each of `segments`, and returns whether none exceeds `limit`. One that does gets
  /// an estimate above `limit`.
  bool certify_segments(std::span<FittedSegment> segments, double limit) {
    double threshold = min_resolved_overshoot * diagonal_;
    for (const FittedSegment& segment : segments) threshold = std::max(threshold, segment.estimate.overshoot);
    threshold = std::min(threshold, estimate_ratio * limit);
    tbb::parallel_for_each(segments, [&](FittedSegment& segment) {
      progress_.add_progress(0);  // Lets the caller cancel.
      if (!segment.max_overshoot) certify_segment(segment, threshold, limit);
    });
    return std::ranges::all_of(segments,
                               [&](const FittedSegment& segment) { return segment.max_overshoot <= limit; });
  }

  void certify_segment(FittedSegment& segment, double threshold, double limit) const {
    const OuterHull& hull = segment.hull;
    OvershootEstimate& estimate = segment.estimate;
    if (estimate.overshoot < get_exact_error()) {
      segment.max_overshoot =
          bound_interior_hull_overshoot(mesh_, hull, 4 * (fitter_.margin + coplanar_distance));
      if (segment.max_overshoot <= threshold) return;
    }
    const OvershootBounds bounds =
        bound_overshoot(mesh_, hull.half_spaces, {hull.box.get_center(), hull.box.get_diagonal() / 2},
                        threshold, limit - weld_error);
    segment.max_overshoot = bounds.upper + weld_error;
    if (bounds.lower > estimate.overshoot) {
      estimate.overshoot = bounds.lower;
      estimate.witnesses.insert(estimate.witnesses.begin(), bounds.witness);
    }
    if (segment.max_overshoot > limit) estimate.overshoot = std::max(estimate.overshoot, limit);
  }

  Decomposition make_result(std::span<FittedSegment> segments) {
    std::ranges::stable_sort(segments, std::greater(),
                             [](const FittedSegment& segment) { return segment.hull.volume; });
    Decomposition result;
    for (const FittedSegment& segment : segments) {
      ConvexHull& hull = result.hulls.emplace_back();
      for (const glm::dvec3& vertex : segment.hull.vertices)
        hull.vertices.emplace_back(mesh_.to_world()(vertex));
      for (const InnerHull::Face& face : segment.hull.faces) hull.triangles.push_back(face.vertices);
      result.overshoot = std::max(result.overshoot, segment.max_overshoot.value_or(infinity<double>));
    }
    result.overshoot = result.overshoot * mesh_.to_world().scale + options_.rounding;
    return result;
  }

  const DecompositionOptions& options_;
  ProgressTracker progress_;
  CoverMesh mesh_;
  HullFitter fitter_;
  MeshSegment whole_;
  glm::dvec3 box_size_{0};
  double diagonal_ = 0;
  /// Gives each search other seeds.
  std::size_t seed_offset_ = 0;
};

}  // namespace

Decomposition decompose_convex(const TriangleView& triangles, const CoverGoal& goal,
                               const DecompositionOptions& options) {
  validate_arguments(goal, options);
  return Decomposer(triangles, options).decompose(goal);
}

}  // namespace orrery
