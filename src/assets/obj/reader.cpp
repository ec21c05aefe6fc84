// Wavefront OBJ, from appendix B1 of the Advanced Visualizer manual.
#include "assets/mesh/polygon_builder.hpp"
#include "assets/mesh/vertex_subset.hpp"
#include "assets/model_builder.hpp"
#include "assets/obj/attributes.hpp"
#include "assets/obj/mtl.hpp"
#include "assets/readers.hpp"
#include "assets/text_vectors.hpp"

#include <array>
#include <map>
#include <set>
#include <sstream>

namespace orrery::detail::assets {
namespace {

/// Statements that do not affect the geometry, and are skipped without a warning.
constexpr std::array<std::string_view, 13> ignored_statements{
    "vp",       "s",        "mg",         "usemap",    "maplib", "bevel", "lod",
    "c_interp", "d_interp", "shadow_obj", "trace_obj", "ctech",  "stech"};

/// The statements of free-form curves and surfaces, including the superseded ones.
constexpr std::array<std::string_view, 19> free_form_statements{
    "cstype", "deg", "bmat", "step", "curv", "curv2", "surf", "parm", "trim", "hole",
    "scrv",   "sp",  "end",  "con",  "bsp",  "bzp",   "cdc",  "cdp",  "res"};

/// The faces of one group that share a material. `polygons` indexes `corners`.
struct Submesh {
  std::string material;
  PolygonBuilder polygons{};
  std::vector<ObjCorner> corners{};
};

struct Group {
  std::string object;
  std::string name;
  PolygonBuilder polygons{};
  /// The vertices of points and lines. `assign_unreferenced_vertices` appends the unreferenced vertices.
  std::vector<std::uint32_t> isolated_vertices{};
  /// Used instead of `polygons` with `ReadOptions::appearance`.
  std::vector<Submesh> submeshes{};
};

class ObjReader {
 public:
  explicit ObjReader(const ModelFile& file)
      : directory_(file.path.parent_path()),
        read_appearance_(file.options.appearance),
        scanner_(file.bytes),
        progress_(file.progress) {
    select_group("", "");
  }

  Model read() && {
    while (scanner_.seek_token()) {
      if (scanner_.accept_token("f") || scanner_.accept_token("fo")) {
        read_face();
      } else if (scanner_.accept_token("v")) {
        read_vertex();
      } else if (scanner_.accept_token("vn")) {
        if (read_appearance_) attributes_.read_normal(scanner_);
      } else if (scanner_.accept_token("vt")) {
        if (read_appearance_) attributes_.read_uv(scanner_);
      } else {
        read_statement(scanner_.read_token());
      }
      scanner_.skip_continued_line();
      progress_.report_remaining_bytes(scanner_.remaining().size());
    }
    if (max_index_ > vertices_.size()) {
      throw Error(describe_invalid_vertex_index(max_index_, vertices_.size()));
    }
    Model model = groups_.size() == 1 && !read_appearance_ ? build_single_mesh() : build_groups();
    if (attributes_.has_invalid_index())
      warnings_.emplace_back("some faces reference a UV or a normal that does not exist");
    if (has_free_form_geometry_)
      warnings_.emplace_back("skipped free-form curves and surfaces; only their control vertices are read");
    model.warnings = std::move(warnings_);
    library_.finish(model);
    return model;
  }

 private:
  void read_vertex() {
    push_back_huge_pages(vertices_, read_point(scanner_));  // A weight or a colour may follow.
    if (read_appearance_) {
      attributes_.read_color(scanner_, vertices_.size() - 1);
      last_corners_.push_back(no_index);
    }
    validate_count(vertices_.size(), model_limits::vertices, "vertices");
  }

  void read_face() {
    read_indices(read_appearance_ ? &get_current_submesh() : nullptr);
    if (indices_.size() < 3)
      scanner_.throw_at_line(
          format_text("a face must have at least three vertices, got {}", indices_.size()));
    (read_appearance_ ? get_current_submesh().polygons : get_current_group().polygons).add(indices_);
  }

  void read_statement(std::string_view keyword) {
    if (keyword == "usemtl") {
      material_ = scanner_.read_continued_line();
      current_submesh_ = nullptr;
    } else if (keyword == "l" || keyword == "p") {
      read_indices(nullptr);
      get_current_group().isolated_vertices.append_range(indices_);
    } else if (keyword == "o") {
      select_group(scanner_.read_continued_line(), "");
    } else if (keyword == "g") {
      select_group(get_current_group().object, scanner_.read_continued_line());
    } else if (keyword == "mtllib") {
      add_material_library(scanner_.read_continued_line());
    } else if (std::ranges::contains(free_form_statements, keyword)) {
      has_free_form_geometry_ = true;
    } else if (!std::ranges::contains(ignored_statements, keyword)) {
      // Only a well-formed keyword is skipped: skipping a corrupt vertex would shift every later index.
      const bool is_well_formed =
          std::ranges::all_of(keyword, [](char c) { return (c >= 'a' && c <= 'z') || c == '_'; });
      if (!is_well_formed) scanner_.throw_at_line(quote_for_message(keyword) + " is not an OBJ statement");
      constexpr std::size_t max_named_statements = 10;
      if (skipped_statements_.size() < max_named_statements && skipped_statements_.insert(keyword).second)
        warnings_.push_back("skipped the unsupported statement " + quote_for_message(keyword));
    }
  }

  /// Reads the vertices of a face, line or point statement into `indices_`. They index the positions if
  /// `submesh` is null, and otherwise the corners of `submesh`.
  void read_indices(Submesh* submesh) {
    indices_.clear();
    const auto count = static_cast<std::int64_t>(vertices_.size());
    while (scanner_.seek_token_on_line()) {
      const std::int64_t index = scanner_.read_integer('/');
      if (index == 0 || index < -count || index > std::int64_t{model_limits::vertices}) {
        scanner_.throw_at_line(describe_invalid_vertex_index(index, vertices_.size()));
      }
      indices_.push_back(static_cast<std::uint32_t>(index < 0 ? count + index : index - 1));
      max_index_ = std::max<std::size_t>(max_index_, indices_.back() + 1);
      std::string_view suffix = scanner_.remaining();
      scanner_.skip_token();
      if (submesh == nullptr) continue;
      suffix.remove_suffix(scanner_.remaining().size());
      indices_.back() = add_corner(attributes_.parse_corner(indices_.back(), suffix), submesh->corners);
    }
  }

  /// Returns an index of `corner` in `corners`. It is appended unless it repeats the last corner of its
  /// vertex, which most do. `ObjAttributes::add_mesh` merges the other duplicates.
  std::uint32_t add_corner(const ObjCorner& corner, std::vector<ObjCorner>& corners) {
    const auto new_index = static_cast<std::uint32_t>(corners.size());
    if (corner.vertex < last_corners_.size()) {
      // The stored index may be one into another submesh.
      std::uint32_t& index = last_corners_[corner.vertex];
      if (index < new_index && corners[index] == corner) return index;
      index = new_index;
    }
    push_back_huge_pages(corners, corner);
    return new_index;
  }

  Group& get_current_group() { return groups_[group_ranges_.back().group]; }

  Submesh& get_current_submesh() {
    if (current_submesh_ != nullptr) return *current_submesh_;
    std::vector<Submesh>& submeshes = get_current_group().submeshes;
    const auto [entry, inserted] =
        submesh_indices_.try_emplace({group_ranges_.back().group, material_}, submeshes.size());
    if (inserted) submeshes.push_back({material_});
    return *(current_submesh_ = &submeshes[entry->second]);
  }

  /// Makes the group `name` of `object` current, and creates it if it is new.
  void select_group(std::string object, std::string name) {
    current_submesh_ = nullptr;
    const auto [entry, inserted] = group_indices_.try_emplace({object, name}, groups_.size());
    if (inserted) groups_.push_back({std::move(object), std::move(name)});
    group_ranges_.push_back({entry->second, vertices_.size()});
  }

  /// The specification makes `names` a list of files, but exporters often write one name with spaces. Tries
  /// the single name first.
  void add_material_library(std::string names) {
    if (names.empty() || !material_libraries_.insert(names).second) return;
    std::ranges::replace(names, '\\', '/');
    const auto load_library = [&](const std::string& name) {
      std::error_code error;
      return read_appearance_ ? library_.read(directory_, name)
                              : std::filesystem::exists(directory_ / name, error);
    };
    if (load_library(names)) return;
    bool found_all = true;
    std::istringstream tokens(names);
    for (std::string name; tokens >> name;) found_all = load_library(name) && found_all;
    if (found_all) return;
    library_.suppress_undefined_warning();
    warnings_.push_back("the material file " + quote_for_message(names) + " is missing");
  }

  Model build_single_mesh() {
    ModelBuilder builder;
    std::vector<glm::uvec3> triangles = std::move(get_current_group().polygons).finish(vertices_);
    builder.add_instance(builder.add_mesh(std::move(vertices_), std::move(triangles)));
    return std::move(builder).finish();
  }

  template <class Function>
  static void for_each_vertex(const Group& group, const Function& function) {
    for (const glm::uvec3& triangle : group.polygons.triangles()) {
      function(triangle.x);
      function(triangle.y);
      function(triangle.z);
    }
    for (const std::uint32_t vertex : group.isolated_vertices) function(vertex);
    for (const Submesh& submesh : group.submeshes) {
      for (const ObjCorner& corner : submesh.corners) function(corner.vertex);
    }
  }

  /// Adds each unreferenced vertex, as a point, to the group that was current at its definition.
  void assign_unreferenced_vertices() {
    std::vector<char> is_referenced(vertices_.size());
    for (const Group& group : groups_)
      for_each_vertex(group, [&](std::uint32_t vertex) { is_referenced[vertex] = 1; });
    std::size_t end = vertices_.size();
    for (std::size_t i = group_ranges_.size(); i-- > 0;) {
      const GroupRange& range = group_ranges_[i];
      for (std::size_t vertex = range.first_vertex; vertex < end; ++vertex) {
        if (is_referenced[vertex] == 0)
          groups_[range.group].isolated_vertices.push_back(static_cast<std::uint32_t>(vertex));
      }
      end = range.first_vertex;
    }
  }

  void add_group_mesh(Group& group, ModelBuilder& builder, VertexSubset& subset) {
    subset.start(vertices_.size());
    for_each_vertex(group, [&](std::uint32_t vertex) { subset.add(vertex); });
    std::vector<glm::uvec3> triangles = std::move(group.polygons).finish(vertices_);
    std::vector<glm::dvec3> positions;
    for (const std::uint32_t vertex : subset.finish(triangles)) positions.push_back(vertices_[vertex]);
    builder.add_instance(builder.add_mesh(std::move(positions), std::move(triangles)));
  }

  void add_group_submeshes(Group& group, ModelBuilder& builder) {
    if (group.submeshes.empty()) group.submeshes.emplace_back();
    for (const std::uint32_t vertex : group.isolated_vertices) group.submeshes[0].corners.push_back({vertex});
    for (Submesh& submesh : group.submeshes) {
      builder.add_instance(
          attributes_.add_mesh(builder, vertices_, std::move(submesh.corners), std::move(submesh.polygons)),
          glm::dmat4(1), library_.use_material(submesh.material));
    }
  }

  Model build_groups() {
    assign_unreferenced_vertices();
    attributes_.finish_colors(vertices_.size());
    std::erase_if(groups_, [](const Group& group) {
      return group.polygons.triangles().empty() && group.isolated_vertices.empty() && group.submeshes.empty();
    });
    std::map<std::string_view, int> name_counts;
    for (const Group& group : groups_) ++name_counts[group.name];

    ModelBuilder builder;
    VertexSubset subset;
    for (Group& group : groups_) {
      progress_.report(ReadProgress::default_parse_fraction);  // Lets the caller cancel.
      const bool is_ambiguous = name_counts[group.name] > 1 && !group.object.empty();
      if (group.name.empty()) {
        builder.begin_part(group.object);
      } else {
        builder.begin_part(is_ambiguous ? group.object + "/" + group.name : group.name);
      }
      if (read_appearance_) {
        add_group_submeshes(group, builder);
      } else {
        add_group_mesh(group, builder, subset);
      }
    }
    return std::move(builder).finish();
  }

  /// A contiguous range of the file's vertices that were defined while `group` was current.
  struct GroupRange {
    std::size_t group;
    std::size_t first_vertex;
  };

  std::filesystem::path directory_;
  bool read_appearance_;
  TextScanner scanner_;
  ReadProgress& progress_;
  std::vector<glm::dvec3> vertices_;
  std::vector<Group> groups_;
  std::vector<GroupRange> group_ranges_;
  std::map<std::pair<std::string, std::string>, std::size_t> group_indices_;
  std::vector<std::uint32_t> indices_;
  /// The largest one-based vertex index so far. It is validated at the end, because a face may precede its
  /// vertices.
  std::size_t max_index_ = 0;
  std::set<std::string> material_libraries_;
  std::vector<std::string> warnings_;
  std::set<std::string_view> skipped_statements_;
  bool has_free_form_geometry_ = false;

  ObjAttributes attributes_;
  /// For each vertex, the index in `Submesh::corners` of its last corner.
  std::vector<std::uint32_t> last_corners_;
  MtlLibrary library_;
  std::string material_;
  std::map<std::pair<std::size_t, std::string>, std::size_t> submesh_indices_;
  /// The current group's submesh for `material_`, or null if it has not been looked up.
  Submesh* current_submesh_ = nullptr;
};

}  // namespace

Model read_obj(const ModelFile& file) { return ObjReader(file).read(); }

}  // namespace orrery::detail::assets
