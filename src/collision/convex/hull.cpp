// Qhull computes hulls that have a volume. It rejects coplanar input, for which Andrew's monotone chain
// algorithm is used.
#include "collision/convex/hull.hpp"

#include "core/index.hpp"
#include "geometry/numeric.hpp"

#include <numeric>
#include <utility>

namespace orrery::detail::collision {
namespace {

/// In a hull of size 1, vertices within this distance of a face's plane belong to that face.
constexpr double coplanarity_tolerance = 0x1p-21;
/// Point sets that are no thicker than this are treated as degenerate, and are not passed to Qhull.
constexpr double min_hull_thickness = 0x1p-36;
/// Up to this many vertices, a SIMD search of all of them is faster than hill climbing.
constexpr std::size_t max_exhaustive_count = 256;

/// Projects the `points` selected by `indices` along `normal`, and returns the indices of their 2D convex
/// hull, counter-clockwise about `normal`.
std::vector<std::uint32_t> compute_planar_hull(std::span<const glm::dvec3> points,
                                               std::vector<std::uint32_t> indices, const glm::dvec3& normal) {
  const glm::dvec3 tangent = perpendicular(normal);
  const glm::dvec3 bitangent = glm::cross(normal, tangent);
  const auto to_plane_coordinates = [&](std::uint32_t index) {
    return std::pair(glm::dot(points[index], tangent), glm::dot(points[index], bitangent));
  };
  std::ranges::sort(indices, {}, to_plane_coordinates);
  const auto is_left_turn = [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    return glm::dot(glm::cross(points[b] - points[a], points[c] - points[a]), normal) > 0;
  };
  std::vector<std::uint32_t> chain;
  for (int pass = 0; pass < 2; ++pass) {  // The lower chain, then the upper chain.
    const std::size_t chain_start = chain.size();
    for (const std::uint32_t index : indices) {
      while (chain.size() >= chain_start + 2 && !is_left_turn(chain[chain.size() - 2], chain.back(), index))
        chain.pop_back();
      chain.push_back(index);
    }
    chain.pop_back();  // The other chain starts with this vertex.
    std::ranges::reverse(indices);
  }
  return chain;
}

}  // namespace

Hull::Hull(std::span<const glm::dvec3> points) {
  // A large triangle (a, b, c), and the largest distance from its plane, give the dimension of the points.
  const auto find_farthest = [&](const auto& metric) {
    return *std::ranges::max_element(points, {}, metric);
  };
  const glm::dvec3 a = find_farthest([&](const glm::dvec3& point) { return length2(point - points[0]); });
  const glm::dvec3 b = find_farthest([&](const glm::dvec3& point) { return length2(point - a); });
  const glm::dvec3 c =
      find_farthest([&](const glm::dvec3& point) { return length2(glm::cross(b - a, point - a)); });
  const glm::dvec3 area_vector = glm::cross(b - a, c - a);
  if (glm::length(area_vector) <= min_hull_thickness) {
    vertices_ = {a, b};
    vertex_set_ = SupportSet(vertices_);
    return;
  }
  // The rounding error of a sliver's `area_vector` along its long edge would make a flat hull appear thick.
  const glm::dvec3 normal = glm::normalize(glm::cross(b - a, glm::cross(area_vector, b - a)));
  const auto distance_to_plane = [&](const glm::dvec3& point) {
    return std::abs(glm::dot(point - a, normal));
  };
  if (distance_to_plane(find_farthest(distance_to_plane)) <= min_hull_thickness) {
    build_polygon(points, normal);
  } else {
    build_polyhedron(points);
  }
  if (adjacent_vertices_.empty()) vertex_set_ = SupportSet(vertices_);
  for (const auto& [face_normal, indices] : faces_) {
    normal_set_.add_point(face_normal);
    for (std::uint32_t previous = indices.back(); const std::uint32_t index : indices) {
      edges_.push_back({std::min(previous, index), std::max(previous, index)});
      previous = index;
    }
  }
  std::ranges::sort(edges_);
  edges_ = {edges_.begin(), std::ranges::unique(edges_).begin()};
}

void Hull::build_polygon(std::span<const glm::dvec3> points, const glm::dvec3& normal) {
  std::vector<std::uint32_t> indices(points.size());
  std::ranges::iota(indices, 0);
  for (const std::uint32_t index : compute_planar_hull(points, indices, normal))
    vertices_.push_back(points[index]);
  indices.resize(vertices_.size());
  faces_ = {{normal, indices}, {-normal, {indices.rbegin(), indices.rend()}}};
}

void Hull::build_polyhedron(std::span<const glm::dvec3> points) {
  // Perturbation removes coplanar points, such as those of a cylinder's cap, on which Qhull takes quadratic
  // time.
  std::vector<glm::dvec3> perturbed_points(points.begin(), points.end());
  std::vector<HullFacet<3>> facets = compute_hull_facets<3>(perturbed_points);

  // Keep only the points that facets use, and make the facets index `vertices_`.
  std::vector<std::uint32_t> point_to_vertex(points.size(), no_index);
  std::vector<std::vector<std::uint32_t>> vertex_facets;
  for (std::uint32_t facet = 0; facet < facets.size(); ++facet) {
    for (std::uint32_t& index : facets[facet].vertex_indices) {
      if (point_to_vertex[index] == no_index) {
        point_to_vertex[index] = static_cast<std::uint32_t>(vertices_.size());
        vertices_.push_back(points[index]);

        vertex_facets.emplace_back();
      }
      index = point_to_vertex[index];
      vertex_facets[index].push_back(facet);
    }
  }

  merge_coplanar_facets(facets, vertex_facets);
  if (vertices_.size() <= max_exhaustive_count) return;

  perturbed_vertices_.resize(vertices_.size());
  for (std::size_t point = 0; point < points.size(); ++point) {
    if (point_to_vertex[point] != no_index)
      perturbed_vertices_[point_to_vertex[point]] = perturbed_points[point];
  }
  adjacent_vertices_.resize(vertices_.size());
  for (std::uint32_t vertex = 0; vertex < vertices_.size(); ++vertex) {
    std::vector<std::uint32_t> neighbors;
    for (const std::uint32_t facet : vertex_facets[vertex])
      neighbors.insert(neighbors.end(), facets[facet].vertex_indices.begin(),
                       facets[facet].vertex_indices.end());
    std::erase(neighbors, vertex);
    std::ranges::sort(neighbors);
    std::ranges::unique_copy(neighbors, std::back_inserter(adjacent_vertices_[vertex]));
  }
}

// Each face is flood-filled from the largest unmerged triangle, whose plane is the most accurate.
void Hull::merge_coplanar_facets(std::span<const HullFacet<3>> facets,
                                 const std::vector<std::vector<std::uint32_t>>& vertex_facets) {
  constexpr std::size_t max_seed_valence = 64;
  constexpr double min_normal_cosine = 0.9;
  std::vector<std::pair<double, std::uint32_t>> facets_by_area;
  for (std::uint32_t facet = 0; facet < facets.size(); ++facet) {
    const auto [a, b, c] = facets[facet].vertex_indices;
    facets_by_area.emplace_back(
        -length2(glm::cross(vertices_[b] - vertices_[a], vertices_[c] - vertices_[a])), facet);
  }
  std::ranges::sort(facets_by_area);
  std::vector<bool> is_merged(facets.size());
  // For each vertex, the seed of the last face to which it was added.
  std::vector<std::uint32_t> last_seed(vertices_.size(), no_index);
  for (const auto& [sort_key, seed] : facets_by_area) {
    if (is_merged[seed]) continue;
    const HullFacet<3>& seed_facet = facets[seed];
    const auto is_in_plane = [&](std::uint32_t vertex) {
      return std::abs(glm::dot(vertices_[vertex] - vertices_[seed_facet.vertex_indices[0]],
                               seed_facet.normal)) <= coplanarity_tolerance;
    };
    std::vector<std::uint32_t> face_vertices;
    const auto merge_facet = [&, current_seed = seed](std::uint32_t facet) {
      is_merged[facet] = true;
      for (const std::uint32_t vertex : facets[facet].vertex_indices) {
        if (std::exchange(last_seed[vertex], current_seed) != current_seed) face_vertices.push_back(vertex);
      }
    };
    merge_facet(seed);
    // While the face is a single triangle, the fill skips vertices with a valence above `max_seed_valence`.
    // Otherwise each triangle at the apex of a cone would test all the others, in quadratic time.
    const auto should_expand = [&](std::uint32_t vertex) {
      return vertex_facets[vertex].size() <= max_seed_valence || face_vertices.size() > 3;
    };
    for (std::size_t cursor = 0; cursor < face_vertices.size();) {
      const std::uint32_t vertex = face_vertices[cursor++];
      if (!should_expand(vertex)) continue;
      for (const std::uint32_t facet : vertex_facets[vertex]) {
        if (!is_merged[facet] && glm::dot(facets[facet].normal, seed_facet.normal) > min_normal_cosine &&
            std::ranges::all_of(facets[facet].vertex_indices, is_in_plane))
          merge_facet(facet);
      }
    }
    Face face{seed_facet.normal, compute_planar_hull(vertices_, face_vertices, seed_facet.normal)};
    if (face.vertex_indices.size() >= 3) faces_.push_back(std::move(face));
  }
}

// The climb starts from the best of a few samples. On a strictly convex polytope, a local maximum is the
// global maximum.
std::size_t Hull::climb_to_support(const glm::dvec3& direction) const {
  constexpr std::size_t sample_count = 16;
  const std::vector<glm::dvec3>& points = perturbed_vertices_;
  std::size_t best_vertex = 0;
  double max_projection = glm::dot(points[0], direction);
  const auto test_vertex = [&](std::size_t vertex) {
    const double projection = glm::dot(points[vertex], direction);
    best_vertex = projection > max_projection ? vertex : best_vertex;
    max_projection = std::max(max_projection, projection);
  };
  const std::size_t stride = points.size() / sample_count;
  for (std::size_t vertex = stride; vertex < points.size(); vertex += stride) test_vertex(vertex);
  for (std::size_t current_vertex = points.size(); current_vertex != best_vertex;) {
    current_vertex = best_vertex;
    for (const std::uint32_t neighbor : adjacent_vertices_[current_vertex]) test_vertex(neighbor);
  }
  return best_vertex;
}

std::size_t Hull::memory_bytes() const {
  std::size_t bytes =
      sizeof(Hull) + (vertices_.capacity() + perturbed_vertices_.capacity()) * sizeof(glm::dvec3) +
      edges_.capacity() * sizeof(edges_[0]) + vertex_set_.memory_bytes() + normal_set_.memory_bytes();
  for (const Face& face : faces_)
    bytes += sizeof face + face.vertex_indices.capacity() * sizeof(std::uint32_t);
  for (const auto& neighbors : adjacent_vertices_)
    bytes += sizeof(std::vector<std::uint32_t>) + neighbors.capacity() * sizeof(std::uint32_t);
  return bytes;
}

}  // namespace orrery::detail::collision
