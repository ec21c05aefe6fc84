#include "robot/package_resolver.hpp"

#include "core/format.hpp"
#include "io/uri.hpp"
#include "robot/urdf_document.hpp"

#include <pugixml.hpp>

#include <algorithm>
#include <cstdlib>
#include <sstream>

namespace orrery::detail::robot {
namespace {

namespace fs = std::filesystem;

/// Returns the directories in the colon-separated environment variable `variable`, without trailing slashes.
std::vector<fs::path> read_search_path(const char* variable) {
  const char* value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): the library never sets it
  std::istringstream entries(value == nullptr ? "" : value);
  std::vector<fs::path> directories;
  for (std::string entry; std::getline(entries, entry, ':');) {
    if (!entry.empty()) directories.push_back((fs::path(entry) / "").parent_path());
  }
  return directories;
}

/// Whether `path` is a regular file. A file system error counts as false.
bool is_existing_file(const fs::path& path) {
  std::error_code ignored_error;
  return fs::is_regular_file(path, ignored_error);
}

/// Whether `directory` is named `package`, or has a package.xml that declares that name.
bool is_package_directory(const fs::path& directory, const std::string& package) {
  const fs::path manifest_file = directory / "package.xml";
  pugi::xml_document manifest;
  if (is_existing_file(manifest_file))
    manifest.load_file(manifest_file.c_str(), pugi::parse_default | pugi::parse_trim_pcdata);
  return directory.filename() == package || manifest.child("package").child_value("name") == package;
}

/// Returns the candidate directories of `package`, in order of priority. They need not exist.
std::vector<fs::path> list_package_candidates(const std::string& package, const fs::path& urdf_directory,
                                              bool is_only_package) {
  std::vector<fs::path> candidates;
  const auto add_candidates = [&](const fs::path& directory) {
    if (is_package_directory(directory, package)) candidates.push_back(directory);
    candidates.push_back(directory / package);
  };
  for (fs::path ancestor = urdf_directory; ancestor != ancestor.root_path();
       ancestor = ancestor.parent_path())
    add_candidates(ancestor);
  for (const fs::path& directory : read_search_path("ROS_PACKAGE_PATH")) add_candidates(directory);
  for (const fs::path& prefix : read_search_path("AMENT_PREFIX_PATH")) add_candidates(prefix / "share");
  if (is_only_package) candidates.insert(candidates.end(), {urdf_directory, urdf_directory.parent_path()});
  return candidates;
}

/// Returns the length of the "scheme://" prefix of `uri`, which must have one.
std::size_t get_scheme_length(std::string_view uri) { return uri.find("//") + 2; }

}  // namespace

std::string parse_package_name(std::string_view uri) {
  if (!uri.starts_with("package://") && !uri.starts_with("model://")) return "";
  uri.remove_prefix(get_scheme_length(uri));
  return std::string(uri.substr(0, uri.find('/')));
}

fs::path resolve_mesh_uri(const std::string& uri, const fs::path& urdf, const RobotOptions& options,
                          bool is_only_package) {
  std::string path = uri;
  std::ranges::replace(path, '\\', '/');
  const fs::path urdf_directory = fs::absolute(urdf).lexically_normal().parent_path();
  const std::string package = parse_package_name(path);
  const auto package_option = options.packages.find(package);
  const bool has_package_option = package_option != options.packages.end();

  std::vector<fs::path> base_directories{urdf_directory};
  if (!package.empty()) {
    base_directories = has_package_option ? std::vector{package_option->second}
                                          : list_package_candidates(package, urdf_directory, is_only_package);
    path.erase(0, path.find_first_not_of('/', get_scheme_length(path) + package.size()));
  } else if (path.starts_with("file://")) {
    path.erase(0, get_scheme_length(path));
  }
  for (const fs::path& directory : base_directories) {
    for (const fs::path& file : {directory / path, directory / decode_percent_escapes(path)}) {
      if (is_existing_file(file)) return file;
    }
  }

  if (package.empty())
    throw_error("cannot find the mesh {}: there is no file {}", uri, (urdf_directory / path).string());
  if (has_package_option) {
    throw_error("cannot find the mesh {}: there is no file {}; check --package {}", uri,
                (package_option->second / path).string(), package);
  }
  throw_error("cannot find the mesh {}; set its package's directory with --package {}=DIR", uri, package);
}

std::vector<std::size_t> find_relative_paths(const Robot& robot) {
  const UrdfDocument document(robot.urdf);
  std::vector<std::size_t> offsets;
  for (const pugi::xpath_node& match :
       document.robot_element().select_nodes(".//mesh/@filename | .//texture/@filename")) {
    std::string_view path = match.attribute().value();
    if (path.starts_with("file://")) path.remove_prefix(get_scheme_length(path));
    if (path.empty() || path.find_first_of("/\\$") == 0 || path.contains(':')) continue;
    // pugixml parses in place, so names and values start where they do in the text.
    const Element element = match.parent();
    offsets.push_back(element.offset_debug() + (path.data() - element.name()));
  }
  std::ranges::sort(offsets);
  return offsets;
}

}  // namespace orrery::detail::robot
