#include "assets/collada/geometry.hpp"

#include "assets/mesh/attributes.hpp"
#include "core/huge_pages.hpp"
#include "io/text_scanner.hpp"

#include <numeric>

namespace orrery::detail::assets::collada {
namespace {

/// Appends the primitive elements of one <mesh> to a Geometry.
class PrimitiveReader {
 public:
  PrimitiveReader(const Document& document, const Element& mesh, ReadContext& context)
      : document_(document), mesh_element_(mesh), vertices_(mesh.child("vertices")), context_(context) {}

  Geometry read() && {
    constexpr std::array<std::string_view, 7> types{"triangles", "polylist", "polygons",  "trifans",
                                                    "tristrips", "lines",    "linestrips"};
    for (const Element& element : mesh_element_.children()) {
      if (std::ranges::contains(types, element.name())) read_primitive_element(element);
    }
    Mesh& attributes = geometry_.mesh.corner_attributes;
    for_each_attribute(attributes, [&]<class T>(std::vector<T>& values, const char*) {
      if constexpr (std::is_floating_point_v<typename T::value_type>) {
        if (!values.empty()) pad_attribute(values);
      }
    });
    for (std::vector<glm::vec2>* uvs : {&attributes.uvs, &attributes.second_uvs}) {
      for (glm::vec2& uv : *uvs) uv = flip_uv(uv.x, uv.y);
    }
    decode_colors(attributes.colors);
    return std::move(geometry_);
  }

 private:
  void read_primitive_element(const Element& element) {
    std::optional<std::size_t> vertex_offset;
    stride_ = 1;
    for (const Element& input : element.children("input")) {
      const std::size_t offset = get_count_attribute(input, "offset");
      stride_ = std::max(stride_, offset + 1);
      if (!vertex_offset && std::string_view(input.attribute("semantic").value()) == "VERTEX")
        vertex_offset = offset;
    }
    indices_.clear();
    corner_tuples_.clear();
    read_topology(element);
    if (corner_tuples_.empty()) return;
    if (!vertex_offset) throw_error("a <{}> has no VERTEX input", element.name());

    PolygonMesh& mesh = geometry_.mesh;
    if (mesh.corner_points.empty()) reserve_huge_pages(mesh.corner_points, corner_tuples_.size());
    for (const std::size_t tuple : corner_tuples_)
      mesh.corner_points.push_back(indices_[tuple * stride_ + *vertex_offset]);
    if (!context_.options.appearance) return;
    mesh.polygon_slots.resize(mesh.polygon_sizes.size(), static_cast<std::uint32_t>(geometry_.slots.size()));
    geometry_.slots.push_back({element.attribute("material").value()});
    std::map<std::string_view, int> set_counts;
    for (const Element& input : vertices_.children("input")) read_input(input, *vertex_offset, set_counts);
    for (const Element& input : element.children("input"))
      read_input(input, get_count_attribute(input, "offset"), set_counts);
  }

  /// Appends the index tuples in the <p> `list`, and returns the index of the first.
  std::size_t append_tuples(const Element& list) {
    const std::size_t first = indices_.size() / stride_;
    document_.append_indices(list, indices_);
    if (indices_.size() % stride_ != 0)
      throw_error("the number of indices in a <p> must be a multiple of {}, got {}", stride_,
                  indices_.size() - first * stride_);
    return first;
  }

  void add_polygon(std::initializer_list<std::size_t> tuples) {
    for (const std::size_t tuple : tuples) corner_tuples_.push_back(static_cast<std::uint32_t>(tuple));
    geometry_.mesh.polygon_sizes.push_back(static_cast<std::uint32_t>(tuples.size()));
  }

  /// Adds polygons of `sizes` corners, from the consecutive tuples that start at `first` and end the list.
  void add_consecutive_polygons(std::size_t first, const std::vector<std::uint32_t>& sizes) {
    const std::size_t end = indices_.size() / stride_;
    if (const std::size_t expected = std::accumulate(sizes.begin(), sizes.end(), std::size_t{0});
        expected != end - first)
      throw_error("a <p> must have {} indices for its primitives, got {}", expected * stride_,
                  (end - first) * stride_);
    for (std::size_t tuple = first; tuple < end; ++tuple)
      push_back_huge_pages(corner_tuples_, static_cast<std::uint32_t>(tuple));
    geometry_.mesh.polygon_sizes.append_range(sizes);
  }

  /// Reads `indices_`, and adds the polygons and their `corner_tuples_`.
  void read_topology(const Element& element) {
    const std::string_view type = element.name();
    if (type == "triangles" || type == "lines" || type == "polylist") {
      for (const Element& list : element.children("p")) append_tuples(list);
      const std::uint32_t size = type == "lines" ? 2 : 3;
      std::vector<std::uint32_t> sizes(type == "polylist" ? 0 : indices_.size() / stride_ / size, size);
      document_.append_indices(element.child("vcount"), sizes);
      // SketchUp writes the wrong count for lines.
      if (const std::size_t count = get_count_attribute(element, "count");
          type != "lines" && count > sizes.size())
        throw_error("a <{}> declares {} primitives, but has {}", type, count, sizes.size());
      return add_consecutive_polygons(0, sizes);
    }
    for (const Element& child : element.children()) {
      if (has_name(child, "ph")) {
        if (!child.child("h").empty())
          context_.warnings.insert("skipped the holes in polygons, which are therefore filled");
        read_list(type, child.child("p"));
      } else if (has_name(child, "p")) {
        read_list(type, child);
      }
    }
  }

  /// Reads a <p> that is one polygon, fan or strip.
  void read_list(std::string_view type, const Element& list) {
    const std::size_t first = append_tuples(list);
    const std::size_t end = indices_.size() / stride_;
    if (type == "polygons") return add_consecutive_polygons(first, {static_cast<std::uint32_t>(end - first)});
    for (std::size_t i = first + 1; i < end; ++i) {
      if (type == "linestrips") {
        add_polygon({i - 1, i});
      } else if (i >= first + 2) {
        // Every other triangle of a strip has two vertices swapped, to keep the winding consistent.
        const std::size_t parity = (i - first) % 2;
        type == "trifans" ? add_polygon({first, i - 1, i}) : add_polygon({i - 2 + parity, i - 1 - parity, i});
      }
    }
  }

  void read_input(const Element& input, std::size_t offset, std::map<std::string_view, int>& set_counts) {
    context_.budget.consume(1, sizeof(MaterialSlot));
    const std::string_view semantic = input.attribute("semantic").value();
    const int rank = set_counts[semantic]++;
    Mesh& attributes = geometry_.mesh.corner_attributes;
    if (semantic == "NORMAL" && rank == 0) {
      read_attribute(input, offset, attributes.normals);
    } else if (semantic == "COLOR" && rank == 0) {
      read_attribute(input, offset, attributes.colors);
    } else if (semantic == "TEXCOORD" && rank < 2) {
      read_attribute(input, offset, rank == 0 ? attributes.uvs : attributes.second_uvs);
      if (rank == 1) geometry_.slots.back().second_uv_set = get_count_attribute(input, "set", 1);
    } else if (semantic == "TEXCOORD") {
      context_.warnings.insert("skipped the UV sets after the second");
    } else if (semantic == "COLOR") {
      context_.warnings.insert("skipped the vertex colour sets after the first");
    }
  }

  /// Gives `values` an element for each corner. `repair_attributes` replaces the NaN of one without a value.
  template <class T>
  void pad_attribute(std::vector<T>& values) {
    context_.budget.consume(geometry_.mesh.corner_points.size() - values.size(), sizeof(T));
    values.resize(geometry_.mesh.corner_points.size(), T(std::nanf("")));
  }

  template <class T>
  void read_attribute(const Element& input, std::size_t offset, std::vector<T>& values) {
    const Element element = document_.resolve_url(mesh_element_, "source", input.attribute("source").value());
    const auto [entry, inserted] = sources_.try_emplace(element);
    if (inserted) entry->second = document_.read_source(element);
    const Source& source = entry->second;
    pad_attribute(values);
    const std::span corners = std::span(values).last(corner_tuples_.size());
    for (std::size_t corner = 0; corner < corners.size(); ++corner) {
      const std::size_t index = indices_[corner_tuples_[corner] * stride_ + offset];
      if (index >= source.get_count()) {
        context_.warnings.insert("some faces reference a UV, a normal or a colour that does not exist");
        continue;
      }
      // A colour without alpha is opaque.
      for (int i = 0; i < T::length(); ++i)
        corners[corner][i] = std::cmp_less(i, source.width) ? static_cast<float>(source.get_element(index)[i])
                                                            : static_cast<float>(i == 3);
    }
  }

  const Document& document_;
  Element mesh_element_;
  Element vertices_;
  ReadContext& context_;
  Geometry geometry_;
  std::map<Element, Source> sources_;

  /// The index tuples of the current primitive element, each of which has `stride_` indices.
  std::vector<std::uint32_t> indices_;
  std::size_t stride_ = 1;
  /// For each corner of its polygons, the index of a tuple.
  std::vector<std::uint32_t> corner_tuples_;
};

}  // namespace

std::vector<glm::dvec3> read_points(const Document& document, const Element& element) {
  const Source source =
      document.read_source(document.find_input_source(element.child("mesh").child("vertices"), "POSITION"));
  std::vector points = make_huge_page_vector<glm::dvec3>(source.get_count(), glm::dvec3(0));
  if (!points.empty() && source.width < 2)
    throw_error("the positions of {} must have two or three components, got 1",
                quote_for_message(get_display_name(element)));
  for (std::size_t i = 0; i < points.size(); ++i) {
    const std::span numbers = source.get_element(i);
    points[i] = {numbers[0], numbers[1], source.width > 2 ? numbers[2] : 0};
  }
  return points;
}

Geometry read_geometry(const Document& document, const Element& element, ReadContext& context) {
  for (const char* type : {"spline", "convex_mesh", "brep"}) {
    if (!element.child(type).empty())
      context.warnings.insert(format_text("skipped <{}> geometry; export it as a mesh", type));
  }
  const Element mesh = element.child("mesh");
  context.budget.consume(std::distance(mesh.begin(), mesh.end()), sizeof(Geometry));
  Geometry geometry = PrimitiveReader(document, mesh, context).read();
  geometry.mesh.points = read_points(document, element);
  return geometry;
}

}  // namespace orrery::detail::assets::collada
