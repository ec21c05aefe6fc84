// Garland and Heckbert, "Surface simplification using quadric error metrics", 1997, through meshoptimizer.
#include <orrery/assets/levels.hpp>
#include <orrery/assets/surface.hpp>

#include "assets/mesh/vertex_clustering.hpp"
#include "core/index.hpp"

#include <meshoptimizer.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>
#include <glm/geometric.hpp>

#include <algorithm>
#include <functional>
#include <limits>
#include <span>

namespace orrery {
namespace {

void optimize_vertex_cache(std::span<glm::uvec3> triangles, std::size_t vertex_count) {
  if (!triangles.empty())
    meshopt_optimizeVertexCache(&triangles[0].x, &triangles[0].x, 3 * triangles.size(), vertex_count);
}

/// Returns the triangles of `mesh` with each vertex replaced by the first that has identical attributes. The
/// simplifier would treat duplicate vertices as a seam.
std::vector<glm::uvec3> merge_duplicate_vertices(const Mesh& mesh) {
  std::vector<meshopt_Stream> streams;
  const auto add_stream = [&](const auto& values) {
    if (!values.empty()) streams.push_back({values.data(), sizeof values[0], sizeof values[0]});
  };
  add_stream(mesh.positions);
  add_stream(mesh.normals);
  add_stream(mesh.uvs);
  add_stream(mesh.second_uvs);
  add_stream(mesh.colors);
  if (!mesh.joint_sets.empty()) {
    add_stream(mesh.joint_sets[0].joints);
    add_stream(mesh.joint_sets[0].weights);
  }
  std::vector<glm::uvec3> triangles(mesh.triangles.size());
  meshopt_generateShadowIndexBufferMulti(&triangles[0].x, &mesh.triangles[0].x, 3 * triangles.size(),
                                         mesh.positions.size(), streams.data(), streams.size());
  return triangles;
}

/// Returns, for each distinct position, the area-weighted mean offset from the adjacent `triangles` to the
/// smooth surface that the normals describe. `position_ids` maps each vertex to its distinct position. The
/// sagitta of an arc is 1/8 of its chord times the change in its normal, and a triangle's offset is the mean
/// of its three edges' sagittas, which gives the divisor 24.
std::vector<glm::vec3> compute_surface_offsets(const Mesh& mesh, std::span<const glm::uvec3> triangles,
                                               std::span<const std::uint32_t> position_ids) {
  std::vector<glm::dvec4> sums(mesh.positions.size(), glm::dvec4(0));
  for (const glm::uvec3& triangle : triangles) {
    const auto get_edge = [&](int k) {
      return glm::dvec3(mesh.positions[triangle[(k + 1) % 3]] - mesh.positions[triangle[k]]);
    };
    double sagitta = 0;
    for (int k = 0; k < 3; ++k)
      sagitta +=
          glm::dot(get_edge(k), glm::dvec3(mesh.normals[triangle[(k + 1) % 3]] - mesh.normals[triangle[k]])) /
          24;
    const double area = glm::length(glm::cross(get_edge(0), get_edge(1)));
    for (int k = 0; k < 3; ++k)
      sums[position_ids[triangle[k]]] +=
          area * glm::dvec4(sagitta * glm::dvec3(mesh.normals[triangle[k]]), 1);
  }
  std::vector<glm::vec3> means(sums.size());
  std::ranges::transform(sums, means.begin(), [](const glm::dvec4& sum) {
    return sum.w > 0 ? glm::dvec3(sum) / sum.w : glm::dvec3(0);
  });
  return means;
}

/// Fills the `sources` and `positions` of each LOD, and remaps its triangles to them. Each vertex is offset
/// to compensate for the volume that simplification lost, by at most half the LOD's error. Vertices with
/// equal positions get equal offsets, so seams stay closed.
void build_lod_vertices(const Mesh& mesh, std::span<Level> levels) {
  const std::size_t vertex_count = mesh.positions.size();
  std::vector<std::uint32_t> position_ids(vertex_count);
  std::vector<std::uint32_t> remap(vertex_count);
  meshopt_generateVertexRemap(position_ids.data(), nullptr, vertex_count, mesh.positions.data(), vertex_count,
                              sizeof(glm::vec3));
  const bool has_normals = !mesh.normals.empty();
  const std::vector<glm::vec3> original_offsets =
      has_normals ? compute_surface_offsets(mesh, mesh.triangles, position_ids)
                  : std::vector<glm::vec3>(vertex_count, glm::vec3(0));
  for (Level& level : levels) {
    const std::vector<glm::vec3> lod_offsets =
        has_normals ? compute_surface_offsets(mesh, level.triangles, position_ids) : original_offsets;
    std::ranges::fill(remap, detail::no_index);
    for (std::uint32_t& vertex : std::span(&level.triangles[0].x, 3 * level.triangles.size())) {
      if (remap[vertex] == detail::no_index) {
        remap[vertex] = static_cast<std::uint32_t>(level.sources.size());
        const glm::dvec3 offset = lod_offsets[position_ids[vertex]] - original_offsets[position_ids[vertex]];
        const double max_offset = level.error / 2;
        const double length = glm::length(offset);
        level.sources.push_back(vertex);
        level.positions.push_back(mesh.positions[vertex] +
                                  glm::vec3(length > max_offset ? offset * (max_offset / length) : offset));
      }
      vertex = remap[vertex];
    }
  }
}

/// Raises each LOD's error to cover vertex colours, joint weights and morph offsets. The simplifier considers
/// only positions, so these may move anywhere within a triangle, even on a flat surface. The estimate is the
/// area-weighted mean of 1/4 of a triangle's longest edge.
void add_interpolation_error(std::span<Level> levels) {
  float finer_error = 0;
  for (Level& level : levels) {
    double area_sum = 0;
    double edge_length_sum = 0;
    for (const glm::uvec3& triangle : level.triangles) {
      const glm::dvec3 edge_a = level.positions[triangle.y] - level.positions[triangle.x];
      const glm::dvec3 edge_b = level.positions[triangle.z] - level.positions[triangle.x];
      const double area = glm::length(glm::cross(edge_a, edge_b));
      area_sum += area;
      edge_length_sum +=
          area * std::max({glm::length(edge_a), glm::length(edge_b), glm::distance(edge_a, edge_b)});
    }
    const double error = area_sum > 0 ? edge_length_sum / area_sum / 4 : 0;
    level.error = std::max({level.error, finer_error, static_cast<float>(error)});
    finer_error = level.error;
  }
}

/// Measures the deviation of a LOD's UVs and normals at sample points distributed by area over the original
/// mesh. The simplifier considers neither, so on a flat surface their deviation is unbounded.
class AttributeErrorEstimator {
 public:
  explicit AttributeErrorEstimator(const Mesh& mesh) : mesh_(mesh) {
    constexpr std::size_t max_samples = 512;
    double area = 0;
    double edge_length_sum = 0;
    glm::dvec2 uv_length_sum(0);
    glm::vec3 bounds_min = mesh.positions[0];
    glm::vec3 bounds_max = bounds_min;
    for (const glm::uvec3& triangle : mesh.triangles) {
      area += glm::length(compute_face_normal(get_vertices(mesh.positions, triangle)));
      const Attributes a = get_attributes(triangle.x);
      const Attributes b = get_attributes(triangle.y);
      const Attributes c = get_attributes(triangle.z);
      edge_length_sum +=
          glm::distance(glm::dvec3(mesh.positions[triangle.x]), glm::dvec3(mesh.positions[triangle.y])) +
          glm::distance(glm::dvec3(mesh.positions[triangle.x]), glm::dvec3(mesh.positions[triangle.z]));
      uv_length_sum += compute_uv_lengths(b - a) + compute_uv_lengths(c - a);
      bounds_min = glm::min(bounds_min, mesh.positions[triangle.x]);
      bounds_max = glm::max(bounds_max, mesh.positions[triangle.x]);
    }
    for (int set = 0; set < 2; ++set)
      length_per_uv_[set] = uv_length_sum[set] > 0 ? edge_length_sum / uv_length_sum[set] : 0;
    for (int k = 1; k < 3; ++k)
      sort_axis_ =
          bounds_max[k] - bounds_min[k] > bounds_max[sort_axis_] - bounds_min[sort_axis_] ? k : sort_axis_;

    const double area_per_sample =
        area / static_cast<double>(std::min(max_samples, mesh.triangles.size() / 2));
    double cumulative_area = 0;
    for (const glm::uvec3& triangle : mesh.triangles) {
      const glm::dmat3 vertices = get_vertices(mesh.positions, triangle);
      cumulative_area += glm::length(compute_face_normal(vertices));
      while (cumulative_area > (static_cast<double>(samples_.size()) + 0.5) * area_per_sample)
        samples_.push_back(
            {vertices * glm::dvec3(1.0 / 3), compute_face_normal(vertices),
             (get_attributes(triangle.x) + get_attributes(triangle.y) + get_attributes(triangle.z)) / 3.0});
    }
    std::ranges::stable_sort(samples_, {}, [&](const Sample& sample) { return sample.position[sort_axis_]; });
  }

  /// Returns the RMS attribute deviation of `level`, as a length in mesh units. Each sample is compared with
  /// its best-matching triangle, so that one next to a seam is not compared with the other side.
  [[nodiscard]] float compute_error(const Level& level) const {
    struct Match {
      double cost = std::numeric_limits<double>::infinity();
      double deviation = 0;
    };
    std::vector<Match> matches(samples_.size());
    for (const glm::uvec3& triangle : level.triangles) {
      const glm::dmat3 vertices = get_vertices(level.positions, triangle);
      const glm::dvec3 bounds_min = glm::min(glm::min(vertices[0], vertices[1]), vertices[2]);
      const glm::dvec3 bounds_max = glm::max(glm::max(vertices[0], vertices[1]), vertices[2]);
      const double diagonal = glm::distance(bounds_min, bounds_max);
      const double margin = level.error + diagonal / 64;
      const glm::dvec3 normal = compute_face_normal(vertices);
      auto sample =
          std::ranges::lower_bound(samples_, bounds_min[sort_axis_] - margin, {},
                                   [&](const Sample& candidate) { return candidate.position[sort_axis_]; });
      for (; sample != samples_.end() && sample->position[sort_axis_] <= bounds_max[sort_axis_] + margin;
           ++sample) {
        if (glm::clamp(sample->position, bounds_min - margin, bounds_max + margin) != sample->position ||
            glm::dot(normal, sample->face_normal) <= 0)
          continue;
        const glm::dvec3 a = vertices[0] - sample->position;
        const glm::dvec3 b = vertices[1] - sample->position;
        const glm::dvec3 c = vertices[2] - sample->position;
        glm::dvec3 barycentric =
            glm::max(normal * glm::dmat3(glm::cross(b, c), glm::cross(c, a), glm::cross(a, b)), 0.0);
        barycentric /= barycentric.x + barycentric.y + barycentric.z;
        const Attributes difference = get_attributes(level.sources[triangle.x]) * barycentric.x +
                                      get_attributes(level.sources[triangle.y]) * barycentric.y +
                                      get_attributes(level.sources[triangle.z]) * barycentric.z -
                                      sample->attributes;
        // Convert the normal's deviation to a length: the height of a bump as wide as the triangle that would
        // tilt the normal by this angle.
        const double normal_deviation =
            glm::length(glm::cross(glm::dvec3(sample->attributes[1]), glm::dvec3(difference[1])));
        const double deviation = std::max(glm::length(compute_uv_lengths(difference) * length_per_uv_),
                                          normal_deviation * diagonal / 3);
        const double cost = deviation + glm::distance(vertices * barycentric, sample->position);
        if (Match& match = matches[sample - samples_.begin()]; cost < match.cost) match = {cost, deviation};
      }
    }
    double sum_of_squares = 0;
    for (const Match& match : matches) sum_of_squares += match.deviation * match.deviation;
    return matches.empty()
               ? 0
               : static_cast<float>(std::sqrt(sum_of_squares / static_cast<double>(matches.size())));
  }

 private:
  /// Column 0 contains both UV sets, and column 1 the normal.
  using Attributes = glm::dmat2x4;

  struct Sample {
    glm::dvec3 position;
    glm::dvec3 face_normal;
    Attributes attributes;
  };

  static glm::dmat3 get_vertices(std::span<const glm::vec3> positions, const glm::uvec3& triangle) {
    return glm::mat3(positions[triangle.x], positions[triangle.y], positions[triangle.z]);
  }
  static glm::dvec3 compute_face_normal(const glm::dmat3& vertices) {
    return glm::cross(vertices[1] - vertices[0], vertices[2] - vertices[0]);
  }
  static glm::dvec2 compute_uv_lengths(const Attributes& difference) {
    return {glm::length(glm::dvec2(difference[0].x, difference[0].y)),
            glm::length(glm::dvec2(difference[0].z, difference[0].w))};
  }

  [[nodiscard]] Attributes get_attributes(std::uint32_t vertex) const {
    const auto get_or_zero = [&]<class T>(const std::vector<T>& values) {
      return values.empty() ? T(0) : values[vertex];
    };
    return {glm::dvec4(get_or_zero(mesh_.uvs), get_or_zero(mesh_.second_uvs)),
            glm::dvec4(get_or_zero(mesh_.normals), 0)};
  }

  const Mesh& mesh_;
  glm::dvec2 length_per_uv_{0};
  /// The longest axis of the mesh's bounds, along which the samples are sorted.
  int sort_axis_ = 0;
  std::vector<Sample> samples_;
};

constexpr std::size_t min_triangles_to_simplify = 36;

/// Returns LODs of `mesh` by quadric edge collapse. Their errors cover only the geometry.
std::vector<Level> collapse_edges(const Mesh& mesh) {
  constexpr float max_relative_error = 0.2F;
  const float* positions = &mesh.positions[0].x;
  const float mesh_scale = meshopt_simplifyScale(positions, mesh.positions.size(), sizeof(glm::vec3));

  const Level original{{}, {}, merge_duplicate_vertices(mesh)};
  std::vector<Level> levels;
  while (levels.size() < max_levels) {
    const Level& finer = levels.empty() ? original : levels.back();
    const std::size_t triangle_count = finer.triangles.size();
    if (triangle_count < min_triangles_to_simplify) break;
    Level level{{}, {}, finer.triangles};
    const std::size_t index_count = meshopt_simplify(
        &level.triangles[0].x, &finer.triangles[0].x, 3 * triangle_count, positions, mesh.positions.size(),
        sizeof(glm::vec3), triangle_count * 2 / 5 * 3, max_relative_error, 0, &level.error);
    // Stop once simplification removes less than a third of the triangles.
    if (index_count == 0 || index_count > 2 * triangle_count) break;
    level.triangles.resize(index_count / 3);
    level.triangles.shrink_to_fit();
    level.error = finer.error + level.error * mesh_scale;
    optimize_vertex_cache(level.triangles, mesh.positions.size());
    levels.push_back(std::move(level));
  }
  if (!levels.empty()) build_lod_vertices(mesh, levels);
  return levels;
}

}  // namespace

std::vector<Level> make_levels(const Mesh& mesh, LodMethod method) {
  constexpr std::size_t min_triangles_to_cluster = 50'000;
  check_mesh(mesh);
  const bool uses_clustering = method == LodMethod::clustering;
  if (mesh.triangles.size() < (uses_clustering ? min_triangles_to_cluster : min_triangles_to_simplify))
    return {};
  std::vector<Level> levels;
  std::optional<AttributeErrorEstimator> estimator;
  tbb::parallel_invoke(
      [&] { levels = uses_clustering ? detail::assets::cluster_vertices(mesh) : collapse_edges(mesh); },
      [&] { estimator.emplace(mesh); });
  tbb::parallel_for(std::size_t{0}, levels.size(), [&](std::size_t i) {
    levels[i].error = std::max(levels[i].error, estimator->compute_error(levels[i]));
  });
  for (std::size_t i = 1; i < levels.size(); ++i)
    levels[i].error = std::max(levels[i].error, levels[i - 1].error);
  if (std::ranges::adjacent_find(mesh.colors, std::not_equal_to()) != mesh.colors.end() ||
      !mesh.joint_sets.empty() || !mesh.morph_targets.empty())
    add_interpolation_error(levels);
  return levels;
}

void order_for_drawing(Mesh& mesh) {
  check_mesh(mesh);
  optimize_vertex_cache(mesh.triangles, mesh.positions.size());
}

}  // namespace orrery
