#include "assets/obj/attributes.hpp"
#include "assets/text_vectors.hpp"

#include "assets/mesh/attributes.hpp"
#include "geometry/weld.hpp"

namespace orrery::detail::assets {
namespace {

/// Consumes "/index" from the front of `suffix`, and returns the zero-based index or no_index. A negative
/// index is relative to `count`, the number of elements read so far.
std::uint32_t consume_index(std::string_view& suffix, std::size_t count) {
  if (!suffix.starts_with('/')) return no_index;
  suffix.remove_prefix(1);
  if (suffix.empty() || suffix.front() == '/') return no_index;
  const char* first = suffix.data();
  const char* end = first + suffix.size();
  std::int64_t index = 0;
  suffix = {parse_number(first, end, index).ptr, end};
  if (index == 0) return no_index;
  // An index before the first element wraps around, so it too is out of range.
  return std::min<std::uint64_t>(index < 0 ? count + index : index - 1, no_index - 1);
}

/// Returns an ID for each of `corners`, as `assign_key_ids` does.
std::vector<std::uint32_t> assign_corner_ids(std::span<const ObjCorner> corners) {
  auto keys = make_huge_page_vector<glm::uvec3>(corners.size());
  std::ranges::transform(corners, keys.begin(), [](const ObjCorner& corner) {
    return glm::uvec3(corner.vertex, corner.uv, corner.normal);
  });
  return assign_key_ids(keys);
}

}  // namespace

void ObjAttributes::read_uv(TextScanner& scanner) {
  const double u = parse_number_or_nan(scanner.read_token());
  uvs_.push_back(flip_uv(u, scanner.seek_token_on_line() ? parse_number_or_nan(scanner.read_token()) : 0));
}

void ObjAttributes::read_color(TextScanner& scanner, std::size_t vertex) {
  if (!scanner.seek_token_on_line()) return;
  const glm::vec3 color = read_vec3_or_nan(scanner);
  if (!is_finite(color)) return;  // A single number is the weight w.
  // Pad with NaN, which repair_attributes replaces with white whether the range is 1 or 255.
  colors_.resize(vertex, glm::vec4(std::nanf("")));
  colors_.emplace_back(color, 1);
}

void ObjAttributes::finish_colors(std::size_t vertex_count) {
  decode_colors(colors_);
  if (!colors_.empty()) colors_.resize(vertex_count, glm::vec4(1));
}

ObjCorner ObjAttributes::parse_corner(std::uint32_t vertex, std::string_view suffix) const {
  return {vertex, consume_index(suffix, uvs_.size()), consume_index(suffix, normals_.size())};
}

ModelBuilder::MeshId ObjAttributes::add_mesh(ModelBuilder& builder, const std::vector<glm::dvec3>& vertices,
                                             std::vector<ObjCorner> corners, PolygonBuilder polygons) {
  const std::vector remap = assign_corner_ids(corners);
  const std::size_t count = remap.empty() ? 0 : std::ranges::max(remap) + 1;
  // New indices are assigned in order of first use, so remap[i] <= i and the compaction can be in place.
  for (std::size_t i = 0; i < corners.size(); ++i) corners[remap[i]] = corners[i];
  corners.resize(count);
  polygons.remap_indices(remap);

  // A missing attribute is zero. repair_attributes recomputes zero normals.
  const auto gather = [&]<class T>(const std::vector<T>& list, std::uint32_t ObjCorner::* member) {
    std::vector<T> values;
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint32_t index = corners[i].*member;
      if (index < list.size()) {
        values.resize(count, T(0));
        values[i] = list[index];
      } else if (index != no_index) {
        has_invalid_index_ = true;
      }
    }
    return values;
  };
  Mesh attributes;
  attributes.uvs = gather(uvs_, &ObjCorner::uv);
  attributes.normals = gather(normals_, &ObjCorner::normal);
  if (!colors_.empty()) attributes.colors = gather(colors_, &ObjCorner::vertex);
  std::vector<glm::dvec3> positions = gather(vertices, &ObjCorner::vertex);
  std::vector<glm::uvec3> triangles = std::move(polygons).finish(positions);
  const ModelBuilder::MeshId mesh = builder.add_mesh(std::move(positions), std::move(triangles));
  builder.set_attributes(mesh, std::move(attributes));
  return mesh;
}

}  // namespace orrery::detail::assets
