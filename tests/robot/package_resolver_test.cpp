#include "robot/urdf_fixture.hpp"
#include "support/errors.hpp"

#include <orrery/robot.hpp>

namespace orrery::test {
namespace {

/// A ROS workspace with the packages "arm" and "hand", and an install prefix with the package "tool".
class PackageResolver : public UrdfFixture {
 protected:
  PackageResolver() {
    write_nested_file("src/arm-main/package.xml", "<package><name> arm </name></package>");
    write_nested_file("src/arm-main/meshes/a b.obj", tetrahedron_obj);
    write_nested_file("src/hand/meshes/h.obj", tetrahedron_obj);
    write_nested_file("install/share/tool/t.obj", tetrahedron_obj);
  }

  /// Reads a URDF in the package "arm" that refers to `uri` and to a mesh of "hand", and returns its triangle
  /// count. The second package disables the fallback for a URDF that names only one.
  std::size_t count_triangles(const std::string& uri, const RobotOptions& options = {}) {
    const std::string urdf =
        make_single_link_urdf(make_collision("mesh filename='" + uri + "'") +
                              make_collision("mesh filename='package://hand/meshes/h.obj'"));
    const Robot robot = read_robot(write_nested_file("src/arm-main/urdf/r.urdf", urdf), options);
    return robot.links.at(0).mesh.triangles.size();
  }

 private:
  std::filesystem::path write_nested_file(const std::string& relative_path, const std::string& bytes) {
    std::filesystem::create_directories((directory.path() / relative_path).parent_path());
    return directory.write_file(relative_path, bytes);
  }
};

TEST_F(PackageResolver, ResolvesUriForms) {
  const std::vector<std::string> uris{
      "package://arm/meshes/a b.obj", "package://meshes/a%20b.obj", "..\\meshes\\a b.obj",
      "file://" + (directory.path() / "src/arm-main/meshes/a b.obj").string()};
  for (const std::string& uri : uris) EXPECT_EQ(count_triangles(uri), 8) << uri;
}

TEST_F(PackageResolver, MissingPackageSuggestsOption) {
  EXPECT_ERROR(
      count_triangles("package://tool/t.obj"),
      "line 2: cannot find the mesh package://tool/t.obj; set its package's directory with --package "
      "tool=DIR");
  EXPECT_ERROR(count_triangles("package://other/meshes/a b.obj"), "--package other=DIR");
}

TEST_F(PackageResolver, UsesPackagesOption) {
  const RobotOptions options{.packages = {{"tool", directory.path() / "install/share/tool"}}};
  EXPECT_EQ(count_triangles("package://tool/t.obj", options), 8);
}

TEST_F(PackageResolver, UsesRosEnvironmentVariables) {
  for (const auto& [variable, subdirectory] :
       {std::pair("AMENT_PREFIX_PATH", "install"), {"ROS_PACKAGE_PATH", "install/share"}}) {
    // NOLINTBEGIN(concurrency-mt-unsafe): no other thread reads the environment
    setenv(variable, ("/nonexistent:" + (directory.path() / subdirectory).string()).c_str(), 1);
    EXPECT_EQ(count_triangles("package://tool/t.obj"), 8) << variable;
    unsetenv(variable);
    // NOLINTEND(concurrency-mt-unsafe)
  }
}

}  // namespace
}  // namespace orrery::test
