// Normals are weighted by angle, after Thürmer and Wüthrich, "Computing vertex normals from polygonal
// facets", 1998. Tangents follow Mikkelsen, "Simulation of wrinkled surfaces revisited", 2008.
// A corner is one use of a vertex by a triangle: corner 3t + k is vertex k of triangle t. The star of a
// vertex is the set of its corners.
#include <orrery/assets/surface.hpp>

#include "assets/mesh/attributes.hpp"
#include "assets/model_builder.hpp"
#include "core/disjoint_sets.hpp"
#include "core/huge_pages.hpp"
#include "core/validate.hpp"
#include "geometry/weld.hpp"

#include <meshoptimizer.h>
#include <tbb/parallel_for.h>

#include <array>
#include <numbers>
#include <numeric>
#include <span>

namespace orrery {

using namespace detail;
using namespace detail::assets;

namespace {

using Indices = std::vector<std::uint32_t>;

std::uint32_t get_next_corner(std::uint32_t corner) { return corner % 3 == 2 ? corner - 2 : corner + 1; }
std::uint32_t get_previous_corner(std::uint32_t corner) { return corner % 3 == 0 ? corner + 2 : corner - 1; }

std::span<std::uint32_t> get_corner_vertices(std::span<glm::uvec3> triangles) {
  return {reinterpret_cast<std::uint32_t*>(triangles.data()), 3 * triangles.size()};
}

/// Calls `function(i)` for each i in [0, count), on several threads if `count` is large.
template <class Function>
void for_each_index(std::size_t count, const Function& function) {
  constexpr std::size_t grain_size = 16'384;
  const auto run_range = [&](const tbb::blocked_range<std::size_t>& range) {
    for (std::size_t i = range.begin(); i < range.end(); ++i) function(static_cast<std::uint32_t>(i));
  };
  const tbb::blocked_range<std::size_t> range{0, count, grain_size};
  if (count <= grain_size) return run_range(range);
  tbb::parallel_for(range, run_range);
}

/// Returns the edge vectors from `corner` to the next and the previous corner. In doubles, no product of them
/// overflows or underflows.
std::array<glm::dvec3, 2> get_corner_edges(const Mesh& mesh, std::uint32_t corner) {
  const auto get_position = [&](std::uint32_t c) {
    return glm::dvec3(mesh.positions[mesh.triangles[c / 3][static_cast<int>(c % 3)]]);
  };
  return {get_position(get_next_corner(corner)) - get_position(corner),
          get_position(get_previous_corner(corner)) - get_position(corner)};
}

double compute_angle(const glm::dvec3& a, const glm::dvec3& b) {
  const double lengths = std::sqrt(length2(a) * length2(b));
  return lengths > 0 ? std::acos(std::clamp(glm::dot(a, b) / lengths, -1.0, 1.0)) : 0;
}

/// Calls `function(vertex, star)` for each of `count` vertices. `vertices` gives the vertex of each corner; a
/// counting sort groups the corners.
template <class Function>
void for_each_star(std::span<const std::uint32_t> vertices, std::size_t count, const Function& function) {
  Indices starts(count + 1);
  for (const std::uint32_t vertex : vertices) ++starts[vertex];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Indices corners(vertices.size());
  for (auto corner = static_cast<std::uint32_t>(vertices.size()); corner-- > 0;)
    corners[--starts[vertices[corner]]] = corner;
  for (std::uint32_t v = 0; v < count; ++v)
    function(v, std::span(corners).subspan(starts[v], starts[v + 1] - starts[v]));
}

/// Returns an ID for each of `count` vertices. Two have the same ID if their `make_key(vertex)` is bitwise
/// equal.
template <class MakeKey>
Indices compute_vertex_ids(std::size_t count, const MakeKey& make_key) {
  if (count == 0) return {};
  auto keys = make_huge_page_vector<decltype(make_key(0))>(count);
  for (std::size_t v = 0; v < count; ++v) keys[v] = make_key(v);
  Indices ids = make_huge_page_vector<std::uint32_t>(count);
  meshopt_generateVertexRemap(ids.data(), nullptr, count, keys.data(), count, sizeof keys[0]);
  return ids;
}

/// Returns an ID for each of `positions`, which equal positions share.
Indices compute_position_ids(std::span<const glm::vec3> positions) {
  auto keys = make_huge_page_vector<glm::uvec3>(positions.size());
  // Adding 0.0F converts -0 to +0.
  std::ranges::transform(positions, keys.begin(), [](const glm::vec3& position) {
    return std::bit_cast<glm::uvec3>(position + 0.0F);
  });
  return assign_key_ids(keys);
}

/// Returns the element of `vertex_ids` for each of the corners' `vertices`.
Indices to_corner_ids(std::span<const std::uint32_t> vertices, const Indices& vertex_ids) {
  Indices corner_ids(vertices.size());
  std::ranges::transform(vertices, corner_ids.begin(), [&](std::uint32_t v) { return vertex_ids[v]; });
  return corner_ids;
}

/// Partitions the star of one vertex into fans: sets of triangles that are connected by smooth edges.
class FanPartition {
 public:
  /// Two triangles are connected if they share an edge and `is_smooth_edge` is true for their indices.
  template <class IsSmoothEdge>
  void build(std::span<const std::uint32_t> star, const Indices& corner_ids,
             const IsSmoothEdge& is_smooth_edge) {
    fans_.reset(star.size());
    edges_.clear();
    for (std::uint32_t i = 0; i < star.size(); ++i) {
      for (const std::uint32_t end : {get_next_corner(star[i]), get_previous_corner(star[i])})
        edges_.push_back(std::uint64_t{corner_ids[end]} << 32U | i);
    }
    std::ranges::sort(edges_);
    // Limit the comparisons: testing every pair is quadratic where thousands of triangles share an edge.
    constexpr std::size_t window_size = 8;
    for (std::size_t first_edge = 0; first_edge < edges_.size(); ++first_edge) {
      const std::size_t last = std::min(first_edge + window_size, edges_.size());
      for (std::size_t second_edge = first_edge + 1;
           second_edge < last && edges_[first_edge] >> 32U == edges_[second_edge] >> 32U; ++second_edge) {
        const auto i = static_cast<std::uint32_t>(edges_[first_edge]);
        const auto j = static_cast<std::uint32_t>(edges_[second_edge]);
        if (is_smooth_edge(star[i] / 3, star[j] / 3)) fans_.unite(i, j);
      }
    }
  }

  /// Returns the representative of the fan that contains element `i` of the star.
  std::uint32_t find_fan(std::uint32_t i) { return fans_.find(i); }

 private:
  DisjointSets fans_;
  /// For each incident edge, the ID of its other vertex in the high 32 bits, and its corner's index in the
  /// star in the low 32 bits.
  std::vector<std::uint64_t> edges_;
};

/// Returns `finish(corner, direction)` for each corner, where `direction` is the normalised sum of
/// `get_contribution(corner)` over the corner's fan, or zero. A triangle whose element of `face_values` is
/// zero is degenerate: it contributes nothing, and its corners copy a neighbour's value.
template <class T, class IsSmoothEdge, class GetContribution, class Finish>
std::vector<T> average_over_fans(const Indices& corner_ids, const std::vector<T>& face_values,
                                 const IsSmoothEdge& is_smooth_edge, const GetContribution& get_contribution,
                                 const Finish& finish) {
  std::vector<T> values(corner_ids.size());
  FanPartition fans;
  Indices valid_corners;
  std::vector<glm::dvec3> sums;
  const std::size_t count = corner_ids.empty() ? 0 : std::ranges::max(corner_ids) + 1;
  for_each_star(corner_ids, count, [&](std::uint32_t, std::span<const std::uint32_t> star) {
    const auto is_valid = [&](std::uint32_t corner) { return face_values[corner / 3] != T(0); };
    valid_corners.clear();
    std::ranges::copy_if(star, std::back_inserter(valid_corners), is_valid);
    fans.build(valid_corners, corner_ids, is_smooth_edge);
    sums.assign(valid_corners.size(), glm::dvec3(0));
    for (std::uint32_t i = 0; i < valid_corners.size(); ++i)
      sums[fans.find_fan(i)] += get_contribution(valid_corners[i]);
    for (glm::dvec3& sum : sums) sum = sum == glm::dvec3(0) ? sum : normalize_or_zero(sum);
    for (std::uint32_t i = 0; i < valid_corners.size(); ++i)
      values[valid_corners[i]] = finish(valid_corners[i], sums[fans.find_fan(i)]);
    for (const std::uint32_t corner : star) {
      if (!is_valid(corner))
        values[corner] = valid_corners.empty() ? finish(corner, glm::dvec3(0)) : values[valid_corners[0]];
    }
  });
  return values;
}

/// Stores the `values` of the corners of `triangles` in `attribute`, which must have one element for each
/// vertex of `mesh`. A vertex is duplicated for each additional distinct value among its corners, and
/// `triangles` is updated.
template <class T>
void assign_corner_values(Mesh& mesh, std::span<glm::uvec3> triangles, std::vector<T>& attribute,
                          const std::vector<T>& values) {
  const std::span<std::uint32_t> vertices = get_corner_vertices(triangles);
  ORRERY_ASSERT(attribute.size() == mesh.positions.size() && values.size() == vertices.size());
  // The sort key. Adding 0.0F converts -0 to +0, so that equal values have equal bits.
  const auto to_bits = [&](std::uint32_t corner) {
    return std::bit_cast<std::array<std::uint32_t, T::length()>>(values[corner] + 0.0F);
  };
  const auto duplicate_vertex = [&](std::uint32_t vertex) {
    mesh.positions.push_back(mesh.positions[vertex]);
    for_each_attribute(mesh, [&](auto& elements, const char*) {
      if (!elements.empty()) elements.push_back(elements[vertex]);
    });
    return static_cast<std::uint32_t>(mesh.positions.size() - 1);
  };
  for_each_star(vertices, mesh.positions.size(), [&](std::uint32_t vertex, std::span<std::uint32_t> star) {
    const auto values_differ = [&](std::uint32_t corner_a, std::uint32_t corner_b) {
      return values[corner_a] != values[corner_b];
    };
    if (std::ranges::adjacent_find(star, values_differ) != star.end()) std::ranges::sort(star, {}, to_bits);
    for (std::size_t i = 0; i < star.size(); ++i) {
      if (i > 0 && values_differ(star[i - 1], star[i])) vertex = duplicate_vertex(vertex);
      vertices[star[i]] = vertex;
      attribute[vertex] = values[star[i]];
    }
  });
}

/// Generates normals in two passes. A position whose faces are all within half the crease angle of their mean
/// has no crease, and gets that mean. Only the stars of the other positions are partitioned into fans.
class NormalGenerator {
 public:
  NormalGenerator(Mesh& mesh, double crease_angle)
      : mesh_(mesh),
        crease_angle_(crease_angle),
        position_ids_(compute_position_ids(mesh.positions)),
        faces_(make_huge_page_vector<Face>(mesh.triangles.size())),
        mean_normals_(make_huge_page_vector<glm::vec3>(mesh.positions.size(), glm::vec3(0))),
        may_have_crease_(mesh.positions.size()) {}

  void generate() {
    for_each_index(faces_.size(), [&](std::uint32_t t) { faces_[t] = measure_face(t); });
    for (std::size_t t = 0; t < faces_.size(); ++t) {
      for (int k = 0; k < 3; ++k)
        mean_normals_[get_position_id(t, k)] += faces_[t].angles[k] * faces_[t].normal;
    }
    for_each_index(mean_normals_.size(),
                   [&](std::uint32_t id) { mean_normals_[id] = normalize_or_zero(mean_normals_[id]); });
    mesh_.normals = make_huge_page_vector<glm::vec3>(mesh_.positions.size());
    std::ranges::transform(position_ids_, mesh_.normals.begin(), [&](std::uint32_t id) {
      return mean_normals_[id] == glm::vec3(0) ? up : mean_normals_[id];
    });
    if (const Indices faces = find_creased_faces(); !faces.empty()) split_creases(faces);
  }

 private:
  static constexpr glm::vec3 up{0, 1, 0};

  struct Face {
    /// A unit vector, or zero for a degenerate triangle.
    glm::vec3 normal;
    /// The angle at each corner.
    glm::vec3 angles;
  };

  /// Returns the squared distance between unit vectors that are `angle` apart. Unlike their cosine, it is
  /// accurate for small angles.
  static double to_squared_chord(double angle) {
    return angle < std::numbers::pi ? std::pow(2 * std::sin(angle / 2), 2) : infinity<double>;
  }

  [[nodiscard]] std::uint32_t get_position_id(std::size_t triangle, int k) const {
    return position_ids_[mesh_.triangles[triangle][k]];
  }

  [[nodiscard]] Face measure_face(std::uint32_t triangle) const {
    const auto [edge_a, edge_b] = get_corner_edges(mesh_, 3 * triangle);
    const glm::dvec3 normal = glm::cross(edge_a, edge_b);
    const double length = compute_robust_length(normal);
    if (length == 0) return {glm::vec3(0), glm::vec3(0)};
    // At every corner, the length of the edges' cross product is `length`.
    const auto to_angle = [&](double edge_dot) {
      const double tangent = std::clamp(length / std::abs(edge_dot), 1e-30, 1e30);
      const float acute_angle = std::atan(static_cast<float>(tangent));
      return edge_dot < 0 ? std::numbers::pi_v<float> - acute_angle : acute_angle;
    };
    const glm::dvec3 edge_c = edge_b - edge_a;
    return {normal / length,
            {to_angle(glm::dot(edge_a, edge_b)), to_angle(-glm::dot(edge_a, edge_c)),
             to_angle(glm::dot(edge_b, edge_c))}};
  }

  /// Sets `may_have_crease_`, and returns the triangles that have such a position.
  Indices find_creased_faces() {
    // The chord of 1 rad is less than 1, so a mean of zero fails the test.
    const double max_squared_chord = to_squared_chord(std::min(crease_angle_ / 2, 1.0));
    bool has_crease = false;
    for (std::size_t t = 0; t < faces_.size(); ++t) {
      for (int k = 0; k < 3 && faces_[t].normal != glm::vec3(0); ++k) {
        const std::uint32_t id = get_position_id(t, k);
        if (length2(faces_[t].normal - mean_normals_[id]) <= max_squared_chord) continue;
        may_have_crease_[id] = true;
        has_crease = true;
      }
    }
    Indices faces;
    for (std::uint32_t t = 0; has_crease && t < faces_.size(); ++t) {
      if (may_have_crease_[get_position_id(t, 0)] || may_have_crease_[get_position_id(t, 1)] ||
          may_have_crease_[get_position_id(t, 2)])
        faces.push_back(t);
    }
    return faces;
  }

  /// Gives each fan among the triangles `faces` its own normal. Corners are numbered within `faces`.
  void split_creases(const Indices& faces) {
    std::vector<glm::uvec3> triangles(faces.size());
    std::vector<glm::vec3> face_normals(faces.size());
    for (std::size_t i = 0; i < faces.size(); ++i) {
      triangles[i] = mesh_.triangles[faces[i]];
      face_normals[i] = faces_[faces[i]].normal;
    }
    const std::span<const std::uint32_t> vertices = get_corner_vertices(triangles);
    const Indices corner_ids = to_corner_ids(vertices, position_ids_);
    const double max_squared_chord = to_squared_chord(crease_angle_);
    const std::vector<glm::vec3> normals = average_over_fans(
        corner_ids, face_normals,
        [&](std::uint32_t face_a, std::uint32_t face_b) {
          return length2(face_normals[face_a] - face_normals[face_b]) <= max_squared_chord;
        },
        [&](std::uint32_t corner) {
          const Face& face = faces_[faces[corner / 3]];
          return double{face.angles[static_cast<int>(corner % 3)]} * glm::dvec3(face.normal);
        },
        [&](std::uint32_t corner, const glm::vec3& normal) {
          // The star of a position without a crease is only partly among `faces`.
          if (!may_have_crease_[corner_ids[corner]]) return mesh_.normals[vertices[corner]];
          if (normal != glm::vec3(0)) return normal;
          return face_normals[corner / 3] != glm::vec3(0) ? face_normals[corner / 3] : up;
        });
    assign_corner_values(mesh_, triangles, mesh_.normals, normals);
    for (std::size_t i = 0; i < faces.size(); ++i) mesh_.triangles[faces[i]] = triangles[i];
  }

  Mesh& mesh_;
  double crease_angle_;
  /// For each vertex, an ID that vertices with equal positions share.
  Indices position_ids_;
  std::vector<Face> faces_;
  /// Indexed by position ID.
  std::vector<glm::vec3> mean_normals_;
  std::vector<bool> may_have_crease_;
};

/// Sets the normal offsets of `target`, which belongs to `mesh`, so that a weight of 1 gives the normals of
/// the displaced surface. A vertex on a crease of that surface is duplicated.
void add_morph_normals(Mesh& mesh, MorphTarget& target, float crease_angle) {
  target.normals.clear();
  if (target.positions.empty()) return;
  Mesh displaced{.positions = mesh.positions, .triangles = mesh.triangles};
  std::ranges::transform(mesh.positions, target.positions, displaced.positions.begin(), std::plus());
  add_normals(displaced, crease_angle);
  std::vector<glm::vec3> offsets(3 * mesh.triangles.size());
  std::ranges::transform(get_corner_vertices(displaced.triangles), get_corner_vertices(mesh.triangles),
                         offsets.begin(), [&](std::uint32_t displaced_vertex, std::uint32_t vertex) {
                           return displaced.normals[displaced_vertex] - mesh.normals[vertex];
                         });
  target.normals.assign(mesh.positions.size(), glm::vec3(0));
  assign_corner_values(mesh, mesh.triangles, target.normals, offsets);
}

/// Returns the direction of increasing u in xyz and the handedness in w, or zero if `triangle` is degenerate
/// in space or in UV space.
glm::vec4 compute_face_tangent(const Mesh& mesh, const std::vector<glm::vec2>& uvs, std::uint32_t triangle) {
  const glm::uvec3 indices = mesh.triangles[triangle];
  const auto [edge_a, edge_b] = get_corner_edges(mesh, 3 * triangle);
  const glm::dvec2 uv_edge_a = glm::dvec2(uvs[indices.y]) - glm::dvec2(uvs[indices.x]);
  const glm::dvec2 uv_edge_b = glm::dvec2(uvs[indices.z]) - glm::dvec2(uvs[indices.x]);
  const double uv_area = uv_edge_a.x * uv_edge_b.y - uv_edge_a.y * uv_edge_b.x;
  const glm::dvec3 face_normal = glm::cross(edge_a, edge_b);
  if (uv_area == 0 || face_normal == glm::dvec3(0)) return glm::vec4(0);
  // v increases downward, so an unmirrored triangle has a negative UV area when seen from the side of its
  // normals.
  const glm::dvec3 normal = glm::dvec3(mesh.normals[indices.x]) + glm::dvec3(mesh.normals[indices.y]) +
                            glm::dvec3(mesh.normals[indices.z]);
  const bool mirrored = (uv_area > 0) != (glm::dot(face_normal, normal) < 0);
  return {normalize_or_zero(edge_a * uv_edge_b.y - edge_b * uv_edge_a.y) * std::copysign(1.0, uv_area),
          mirrored ? -1 : 1};
}

glm::vec4 make_fallback_tangent(const glm::dvec3& normal) {
  const glm::dvec3 tangent = normalize_or_zero({normal.z, 0, -normal.x});
  return tangent == glm::dvec3(0) ? glm::vec4(1, 0, 0, 1) : glm::vec4(tangent, 1);
}

}  // namespace

void check_mesh(const Mesh& mesh) {
  const std::size_t vertex_count = mesh.positions.size();
  const auto validate_attribute = [&]<class T>(const std::vector<T>& values, const char* name) {
    if (!values.empty() && values.size() != vertex_count) {
      throw_error("mesh.{} must be empty or have {} elements, got {}", name, vertex_count, values.size());
    }
    if constexpr (std::is_floating_point_v<typename T::value_type>) {
      const auto invalid = std::ranges::find_if_not(values, [](const T& value) { return is_finite(value); });
      if (invalid != values.end()) throw_error("mesh.{}[{}] is not finite", name, invalid - values.begin());
    }
  };
  validate_attribute(mesh.positions, "positions");
  for_each_attribute(mesh, validate_attribute);
  const auto validate_index = [&](const char* name, std::uint32_t index) {
    if (index >= vertex_count)
      throw_error("mesh.{}: {}", name, describe_invalid_vertex_index(index, vertex_count));
  };
  for (const glm::uvec3& triangle : mesh.triangles) validate_index("triangles", max_component(triangle));
  for (const glm::uvec2& line : mesh.lines) validate_index("lines", std::max(line.x, line.y));
  for (const std::uint32_t point : mesh.points) validate_index("points", point);
}

void add_normals(Mesh& mesh, float crease_angle) {
  check_mesh(mesh);
  validate_range("crease_angle", crease_angle, Interval::closed(0, Interval::unbounded), "rad");
  const bool had_normals = !mesh.normals.empty();
  NormalGenerator(mesh, crease_angle).generate();
  if (had_normals) return;
  for (MorphTarget& target : mesh.morph_targets) add_morph_normals(mesh, target, crease_angle);
}

void add_tangents(Mesh& mesh, std::uint8_t uv_set) {
  check_mesh(mesh);
  const std::vector<glm::vec2>& uvs = uv_set == 0 ? mesh.uvs : mesh.second_uvs;
  if (mesh.normals.size() != mesh.positions.size())
    throw Error("mesh.normals must not be empty: tangents require normals");
  validate_range("uv_set", unsigned{uv_set}, Interval::closed(0, 1));
  if (uvs.size() != mesh.positions.size())
    throw_error("mesh.{} must not be empty for uv_set {}", uv_set == 0 ? "uvs" : "second_uvs", uv_set);
  std::vector<glm::vec4> face_tangents(mesh.triangles.size());
  for (std::uint32_t t = 0; t < face_tangents.size(); ++t)
    face_tangents[t] = compute_face_tangent(mesh, uvs, t);

  // Keys are compared bitwise. Adding 0.0F converts -0 to +0.
  const auto make_key = [&](std::size_t v) {
    return std::array{glm::vec4(mesh.positions[v], uvs[v].x) + 0.0F,
                      glm::vec4(mesh.normals[v], uvs[v].y) + 0.0F};
  };
  const std::span<const std::uint32_t> vertices = get_corner_vertices(mesh.triangles);
  const std::vector<glm::vec4> tangents = average_over_fans(
      to_corner_ids(vertices, compute_vertex_ids(mesh.positions.size(), make_key)), face_tangents,
      [&](std::uint32_t face_a, std::uint32_t face_b) {
        return face_tangents[face_a].w == face_tangents[face_b].w;
      },
      [&](std::uint32_t corner) {
        const glm::dvec3 normal = normalize_or_zero(mesh.normals[vertices[corner]]);
        const auto project_to_plane = [&](const glm::dvec3& v) { return v - glm::dot(v, normal) * normal; };
        const auto [edge_a, edge_b] = get_corner_edges(mesh, corner);
        const glm::dvec3 tangent = project_to_plane(glm::dvec3(face_tangents[corner / 3]));
        // If the tangent is parallel to the normal, its projection is rounding noise with an arbitrary
        // direction.
        return length2(tangent) < 1e-18 ? glm::dvec3(0)
                                        : compute_angle(project_to_plane(edge_a), project_to_plane(edge_b)) *
                                              glm::normalize(tangent);
      },
      [&](std::uint32_t corner, const glm::vec3& tangent) {
        return tangent != glm::vec3(0) ? glm::vec4(tangent, face_tangents[corner / 3].w)
                                       : make_fallback_tangent(mesh.normals[vertices[corner]]);
      });
  mesh.tangents.resize(mesh.positions.size());
  std::ranges::transform(mesh.normals, mesh.tangents.begin(), make_fallback_tangent);
  assign_corner_values(mesh, mesh.triangles, mesh.tangents, tangents);
}

void add_box_uvs(Mesh& mesh, float tile_size) {
  check_mesh(mesh);
  validate_range("tile_size", tile_size, Interval::positive());
  std::vector<glm::vec2> uvs;
  uvs.reserve(3 * mesh.triangles.size());
  for (std::uint32_t t = 0; t < mesh.triangles.size(); ++t) {
    const auto [edge_a, edge_b] = get_corner_edges(mesh, 3 * t);
    const glm::dvec3 normal = glm::cross(edge_a, edge_b);
    int axis = 2;
    while (std::abs(normal[axis]) < max_abs(normal)) --axis;
    const float sign = normal[axis] < 0 ? -1 : 1;
    for (int k = 0; k < 3; ++k) {
      const glm::vec3 position = mesh.positions[mesh.triangles[t][k]] / tile_size;
      if (!is_finite(position)) throw_invalid_argument("tile_size", "large enough for finite UVs", tile_size);
      const std::array<glm::vec2, 3> projections{{{-sign * position.z, -position.y},
                                                  {position.x, sign * position.z},
                                                  {sign * position.x, -position.y}}};
      uvs.push_back(projections[axis]);
    }
  }
  mesh.uvs.assign(mesh.positions.size(), glm::vec2(0));
  assign_corner_values(mesh, mesh.triangles, mesh.uvs, uvs);
}

}  // namespace orrery
