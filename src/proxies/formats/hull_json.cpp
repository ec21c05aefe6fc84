// Reads and writes Orrery's JSON format for hulls, which docs/command.md describes.
#include <orrery/proxies/hull_files.hpp>

#include "geometry/validate.hpp"
#include "io/error_context.hpp"
#include "io/text_file.hpp"
#include "io/text_scanner.hpp"
#include "proxies/formats/hull_formats.hpp"
#include "proxies/formats/json_document.hpp"

namespace orrery {

using namespace detail;
using namespace detail::proxies;

namespace {

constexpr JsonFormat hull_json_format{.name = "orrery-hulls", .items_key = "hulls", .item_noun = "hull"};

// These limits admit the largest decomposition of a model: 4096 hulls of 256 vertices.
constexpr std::size_t max_hull_file_bytes = 128'000'000;
constexpr std::size_t max_hull_file_values = 16'000'000;

/// Parses the array `item` of three numbers. Errors refer to it as `name`.
glm::dvec3 parse_json_triple(const ProxyJson& item, const char* name) {
  const auto& numbers = item.get_ref<const ProxyJson::array_t&>();
  if (numbers.size() != 3) throw_error("{} must have 3 numbers, got {}", name, numbers.size());
  return {numbers[0].get<double>(), numbers[1].get<double>(), numbers[2].get<double>()};
}

/// Parses one hull, and subtracts `origin` from its vertices.
ConvexHull parse_json_hull(const ProxyJson& item, const glm::dvec3& origin) {
  constexpr double max_float = std::numeric_limits<float>::max();
  constexpr double max_index = std::numeric_limits<std::uint32_t>::max();
  ConvexHull hull;
  for (const ProxyJson& vertex : item.at("vertices").get_ref<const ProxyJson::array_t&>()) {
    const glm::dvec3 position = parse_json_triple(vertex, "a vertex") - origin;
    if (!(max_abs(position) <= max_float))
      throw_invalid_vector("a vertex", "in the range of a float", position);
    hull.vertices.emplace_back(position);
  }
  for (const ProxyJson& triangle : item.at("triangles").get_ref<const ProxyJson::array_t&>()) {
    const glm::dvec3 indices = parse_json_triple(triangle, "a triangle");
    if (indices != glm::floor(glm::clamp(indices, 0.0, max_index)))
      throw_invalid_vector("a triangle's indices", "unsigned 32-bit integers", indices);
    hull.triangles.emplace_back(indices);
  }
  return hull;
}

HullModel parse_json_hulls(const std::string& text) {
  if (count_json_values(text) > max_hull_file_values)
    throw_error("the file exceeds the limit of {} JSON values", max_hull_file_values);
  HullModel model;
  parse_json_document(text, hull_json_format, [&](const ProxyJson& document) {
    if (const std::string name = document.value("format", hull_json_format.name);
        name != hull_json_format.name)
      throw_error(R"("format" must be "{}", got {})", hull_json_format.name, quote_for_message(name));
    if (document.contains("origin")) model.origin = parse_json_triple(document["origin"], "the origin");
    std::size_t hull_count = 0;
    parse_json_groups(document, hull_json_format, model, [&](HullModel::Group& group, const ProxyJson& item) {
      if (++hull_count > max_file_hulls)
        throw_error("the file exceeds the limit of {} hulls", max_file_hulls);
      group.hulls.push_back(parse_json_hull(item, model.origin));
    });
  });
  validate_hulls(model);
  return model;
}

ProxyJson make_json_hull(const ConvexHull& hull, const glm::dvec3& origin) {
  ProxyJson vertices;
  for (const glm::vec3& vertex : hull.vertices) {
    const glm::dvec3 position = origin + glm::dvec3(vertex);
    vertices.push_back({position.x, position.y, position.z});
  }
  ProxyJson triangles;
  for (const glm::uvec3& triangle : hull.triangles) triangles.push_back({triangle.x, triangle.y, triangle.z});
  return {{"vertices", std::move(vertices)}, {"triangles", std::move(triangles)}};
}

}  // namespace

std::string to_json(const HullModel& hulls) {
  validate_hulls(hulls);
  ProxyJson document = make_json_document(hull_json_format, hulls, [&](const HullModel::Group& group) {
    ProxyJson items = ProxyJson::array();
    for (const ConvexHull& hull : group.hulls) items.push_back(make_json_hull(hull, hulls.origin));
    return items;
  });
  if (hulls.origin != glm::dvec3(0)) document["origin"] = {hulls.origin.x, hulls.origin.y, hulls.origin.z};
  return dump_json_line(document);
}

HullModel read_hulls(const std::filesystem::path& file) {
  return with_file_context(file, [&] {
    const std::string extension = file.extension().string();
    for (const char* output_extension : {".obj", ".glb", ".xml", ".mjcf", ".urdf"}) {
      if (equals_ignoring_case(extension, output_extension))
        throw_error("hulls can be read only from JSON, got the extension {}", quote_for_message(extension));
    }
    return parse_json_hulls(read_text_file(file, max_hull_file_bytes));
  });
}

}  // namespace orrery
