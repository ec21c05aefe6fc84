// Ray, sweep and point queries against one shape, singly and in batches.
#include <orrery/collision.hpp>

#include "bindings.hpp"
#include "collision/query/ray_columns.hpp"
#include "core/format.hpp"
#include "geometry/numeric.hpp"

namespace orrery::python {
namespace {

using detail::infinity;
using detail::collision::HitColumns;
using detail::collision::RayColumns;
using detail::collision::StridedColumn;

constexpr std::size_t bytes_per_hit = 7 * sizeof(double) + sizeof(std::uint32_t) + sizeof(bool);

/// Divides `storage`, which has `bytes_per_hit` for each of `ray_count` rays, into columns.
HitColumns make_hit_columns(const Array& storage, std::size_t ray_count) {
  auto* const t = storage.data<double>();
  auto* const point = reinterpret_cast<glm::dvec3*>(t + ray_count);
  auto* const piece = reinterpret_cast<std::uint32_t*>(point + 2 * ray_count);
  return {t, point, point + ray_count, piece, reinterpret_cast<bool*>(piece + ray_count), ray_count};
}

/// The Python class Hits. Each array is a view of `storage` that is created on first use, because five arrays
/// cost as much as several rays do. A pickle restores the arrays, and no storage.
struct HitArrays {
  Array storage;
  HitColumns columns{};
  NDArray<bool> hit{};
  NDArray<double> t{};
  NDArray<double> point{};
  NDArray<double> normal{};
  NDArray<std::int32_t> piece{};
};

/// Returns a function that creates the array of `column`.
template <class Element>
auto make_column_factory(Element* HitColumns::* column) {
  return [column](const HitArrays& self) {
    const std::ptrdiff_t ray_count = std::ssize(self.columns);
    if constexpr (std::same_as<Element, glm::dvec3>) {
      return NDArray<double>::make_view(reinterpret_cast<const double*>(self.columns.*column),
                                        std::array<std::ptrdiff_t, 2>{ray_count, 3}, {}, self.storage);
    } else {
      // The piece of a miss is -1.
      using Scalar = std::conditional_t<std::same_as<Element, std::uint32_t>, std::int32_t, Element>;
      return NDArray<Scalar>::make_view(reinterpret_cast<const Scalar*>(self.columns.*column),
                                        std::array{ray_count}, {}, self.storage);
    }
  };
}

/// Returns `count` rows of `points` from index `first`: in place if they are doubles, and otherwise converted
/// into `buffer`.
StridedColumn<glm::dvec3> view_rows(const PointArray& points, std::size_t first, std::size_t count,
                                    std::vector<glm::dvec3>& buffer) {
  if (points.has_double_rows()) return {points.get_row(first), points.row_stride()};
  buffer.resize(count);
  for (std::size_t i = 0; i < count; ++i) buffer[i] = points[first + i];
  return {buffer.data(), sizeof(glm::dvec3)};
}

struct NearestArrays {
  NDArray<double> point;
  NDArray<double> distance;
  NDArray<std::uint32_t> piece;
};

/// The arguments of a batch of rays, of which each may be broadcast.
class RayArrays {
 public:
  RayArrays(const ArrayLike& origins, const ArrayLike& directions, const ArrayLike& max_t)
      : origins_("origins", origins, /*can_broadcast=*/true),
        directions_("directions", directions, /*can_broadcast=*/true),
        size_(origins_.size().value_or(directions_.size().value_or(1))) {
    if (const std::size_t count = directions_.size().value_or(size_); count != size_)
      detail::throw_error("directions must have {} rows, as origins does, got {}", size_, count);
    if (nb::try_cast(max_t, shared_max_t_, /*convert=*/false)) return;
    max_t_array_ = Array::from_contiguous("max_t", max_t, Dtype::float64);
    if (max_t_array_.shape().empty()) {
      shared_max_t_ = *max_t_array_.data<double>();
    } else {
      max_t_array_.validate_shape("max_t", {static_cast<std::ptrdiff_t>(size_)});
      max_t_ = max_t_array_.data<double>();
    }
  }

  [[nodiscard]] std::size_t size() const { return size_; }

  /// Calls `cast_rays(rays, first)` without the GIL for each chunk of the rays, which starts at index
  /// `first`.
  template <class Function>
  void for_each_chunk(const Progress& progress, const Function& cast_rays) const {
    std::vector<glm::dvec3> origin_buffer;
    std::vector<glm::dvec3> direction_buffer;
    const auto process_chunk = [&](std::size_t first, std::size_t count) {
      using Limits = StridedColumn<double>;
      cast_rays(
          RayColumns{view_rows(origins_, first, count, origin_buffer),
                     view_rows(directions_, first, count, direction_buffer),
                     max_t_ != nullptr ? Limits{max_t_ + first, sizeof(double)} : Limits{&shared_max_t_, 0},
                     count},
          first);
    };
    // With a reference, std::function does not allocate.
    run_batch(size_, progress, std::cref(process_chunk));
  }

 private:
  PointArray origins_;
  PointArray directions_;
  std::size_t size_;
  Array max_t_array_;
  /// Null if all rays have `shared_max_t_`.
  const double* max_t_ = nullptr;
  double shared_max_t_ = 0;
};

HitArrays cast_ray_arrays(const ShapeObject& shape, const ArrayLike& origins, const ArrayLike& directions,
                          const ArrayLike& max_t, const OptionalTransform& transform,
                          const Progress& progress) {
  const Transform pose = to_transform("transform", transform);
  const RayArrays ray_arrays(origins, directions, max_t);
  const std::size_t count = ray_arrays.size();
  const Array storage = NDArray<std::uint8_t>::allocate(count * bytes_per_hit);
  const HitColumns columns = make_hit_columns(storage, count);
  ray_arrays.for_each_chunk(progress, [&](const RayColumns& rays, std::size_t first) {
    raycast_columns(shape.value, pose, rays, columns.subspan(first, rays.size()));
  });
  return {storage, columns};
}

NDArray<bool> test_ray_arrays(const ShapeObject& shape, const ArrayLike& origins, const ArrayLike& directions,
                              const ArrayLike& max_t, const OptionalTransform& transform,
                              const Progress& progress) {
  const Transform pose = to_transform("transform", transform);
  const RayArrays ray_arrays(origins, directions, max_t);
  auto results = NDArray<bool>::allocate(ray_arrays.size());
  ray_arrays.for_each_chunk(progress,
                            [&, flags = results.data<bool>()](const RayColumns& rays, std::size_t first) {
                              intersect_columns(shape.value, pose, rays, {flags + first, rays.size()});
                            });
  return results;
}

/// Calls `process(index, point)` without the GIL for each row of `points`.
template <class Function>
void for_each_point(const PointArray& points, const Progress& progress, const Function& process) {
  run_batch(points.size().value_or(0), progress, [&](std::size_t first, std::size_t count) {
    for (std::size_t i = first; i < first + count; ++i) process(i, points[i]);
  });
}

NDArray<bool> test_point_array(const ShapeObject& shape, const ArrayLike& points,
                               const OptionalTransform& transform, const Progress& progress) {
  const Transform pose = to_transform("transform", transform);
  const PointArray point_array("points", points);
  auto results = NDArray<bool>::allocate(point_array.size().value_or(0));
  auto* const flags = results.data<bool>();
  for_each_point(point_array, progress, [&](std::size_t index, const glm::dvec3& point) {
    flags[index] = contains(shape.value, pose, point);
  });
  return results;
}

NearestArrays project_point_array(const ShapeObject& shape, const ArrayLike& points,
                                  const OptionalTransform& transform, const Progress& progress) {
  const Transform pose = to_transform("transform", transform);
  const PointArray point_array("points", points);
  const std::size_t count = point_array.size().value_or(0);
  NearestArrays results{NDArray<double>::allocate(count, 3), NDArray<double>::allocate(count),
                        NDArray<std::uint32_t>::allocate(count)};
  auto* const nearest_points = results.point.data<glm::dvec3>();
  auto* const distances = results.distance.data<double>();
  auto* const pieces = results.piece.data<std::uint32_t>();
  for_each_point(point_array, progress, [&](std::size_t index, const glm::dvec3& point) {
    const Nearest nearest = closest_point(shape.value, pose, point);
    nearest_points[index] = nearest.point;
    distances[index] = nearest.distance;
    pieces[index] = nearest.piece;
  });
  return results;
}

void bind_query_results(nb::module_& module) {
  Record<Hit> hit(module, "Hit", "The result of a ray cast or a sweep, in world space.");
  add_hit_fields(hit);
  Record<HitArrays>(module, "Hits", "The results of a batch of n rays, in world space.")
      .add_lazy_field("hit", &HitArrays::hit, make_column_factory(&HitColumns::is_hit),
                      "Whether each ray hits.")
      .add_lazy_field("t", &HitArrays::t, make_column_factory(&HitColumns::t),
                      "The ray parameters, in multiples of the directions; infinity for a miss.")
      .add_lazy_field("point", &HitArrays::point, make_column_factory(&HitColumns::point),
                      "The (n, 3) hit points; NaN for a miss.")
      .add_lazy_field("normal", &HitArrays::normal, make_column_factory(&HitColumns::normal),
                      "The (n, 3) unit normals, which face the rays; NaN for a miss.")
      .add_lazy_field("piece", &HitArrays::piece, make_column_factory(&HitColumns::piece),
                      "The indices of the triangles or spheres; -1 for a miss.");
  Record<Nearest>(module, "Nearest", "The result of `closest_point`, in world space.")
      .add_field("point", &Nearest::point, "The closest point of the shape.")
      .add_field("distance", &Nearest::distance, "The distance to `point`.")
      .add_field("piece", &Nearest::piece, "The index of the closest triangle or sphere, or 0.");
  Record<NearestArrays>(module, "NearestPoints", "The result of `closest_point_batch`, in world space.")
      .add_field("point", &NearestArrays::point, "The (n, 3) closest points of the shape.")
      .add_field("distance", &NearestArrays::distance, "The distance to each of them.")
      .add_field("piece", &NearestArrays::piece, "The index of each closest triangle or sphere, or 0.");
}

void bind_ray_queries(nb::module_& module) {
  module.def(
      "raycast",
      [](const ShapeObject& shape, const ArrayLike& origin, const ArrayLike& direction, double max_t,
         const OptionalTransform& transform) {
        return raycast(shape.value, to_transform("transform", transform), to_ray(origin, direction, max_t));
      },
      "shape"_a, "origin"_a, "direction"_a, "max_t"_a = infinity<double>, nb::kw_only(),
      "transform"_a = nb::none(),
      "Return the first hit of `origin + t * direction`, for t in [0, `max_t`], on `shape` at "
      "`transform`.\n\n"
      "Triangles are hit from both sides, and no ray passes between two that share an edge or a vertex.");
  module.def("raycast_batch", &cast_ray_arrays, "shape"_a, "origins"_a, "directions"_a,
             "max_t"_a = infinity<double>, nb::kw_only(), "transform"_a = nb::none(),
             "progress"_a = nb::none(),
             "Return the result of `raycast` for each of n rays.\n\n"
             "`origins` and `directions` have shape (n, 3), or (3,) if all rays share one. `max_t` is a "
             "number or has\n"
             "shape (n,). It is fastest if consecutive rays are close, as those of a camera or a lidar are.");
  module.def(
      "intersects_batch", &test_ray_arrays, "shape"_a, "origins"_a, "directions"_a,
      "max_t"_a = infinity<double>, nb::kw_only(), "transform"_a = nb::none(), "progress"_a = nb::none(),
      "Return whether each ray hits `shape`. It takes the arguments of `raycast_batch`, and is faster.");
  module.def(
      "sweep",
      [](const ShapeObject& shape, const OptionalTransform& transform, const ShapeObject& moving,
         const OptionalTransform& moving_transform, const ArrayLike& translation) {
        return sweep(shape.value, to_transform("transform", transform), moving.value,
                     to_transform("moving_transform", moving_transform),
                     to_vector("translation", translation));
      },
      "shape"_a, "transform"_a.none(), "moving"_a, "moving_transform"_a.none(), "translation"_a,
      "Return the first contact with `shape` as `moving`, which is not a mesh, moves by `translation`.\n\n"
      "`Hit.t` is a fraction of `translation`, and is 0 if the shapes intersect at the start.");
}

void bind_point_queries(nb::module_& module) {
  module.def(
      "contains",
      [](const ShapeObject& shape, const ArrayLike& point, const OptionalTransform& transform) {
        return contains(shape.value, to_transform("transform", transform), to_vector("point", point));
      },
      "shape"_a, "point"_a, nb::kw_only(), "transform"_a = nb::none(),
      "Return whether `point` is inside `shape` at `transform`. For a mesh, its `Interior` rule decides.");
  module.def("contains_batch", &test_point_array, "shape"_a, "points"_a, nb::kw_only(),
             "transform"_a = nb::none(), "progress"_a = nb::none(),
             "Return the result of `contains` for each of the (n, 3) `points`.");
  module.def(
      "closest_point",
      [](const ShapeObject& shape, const ArrayLike& point, const OptionalTransform& transform) {
        return closest_point(shape.value, to_transform("transform", transform), to_vector("point", point));
      },
      "shape"_a, "point"_a, nb::kw_only(), "transform"_a = nb::none(),
      "Return the point of `shape` at `transform` that is closest to `point`.\n\n"
      "For a mesh it is on a triangle. Inside any other kind of shape, it is `point` itself.");
  module.def("closest_point_batch", &project_point_array, "shape"_a, "points"_a, nb::kw_only(),
             "transform"_a = nb::none(), "progress"_a = nb::none(),
             "Return the result of `closest_point` for each of the (n, 3) `points`.");
}

}  // namespace

void bind_shape_queries(nb::module_& module) {
  bind_query_results(module);
  bind_ray_queries(module);
  bind_point_queries(module);
}

}  // namespace orrery::python
