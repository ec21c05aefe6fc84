// The state of the Python class CollisionChecker.
#pragma once

#include <orrery/robot/collision_checker.hpp>

#include "bindings.hpp"
#include "core/slot_pool.hpp"

namespace orrery::python {

/// A link's name, or the handle of an obstacle or an attached object.
using BodyId = std::variant<std::string, ObjectHandle>;
using BodyIdPair = std::pair<BodyId, BodyId>;

/// The arguments that add an obstacle or an attached object: the link that holds it, its shape, its transform
/// and its ignored links. Destroying the shape takes the GIL, so that must not happen under a lock.
using ObjectArguments = std::tuple<std::optional<std::size_t>, std::shared_ptr<const ShapeObject>, Transform,
                                   std::vector<std::size_t>>;

/// A CollisionChecker that records the arguments of its objects, which a pickle stores. It issues its own
/// handles, because a checker that is rebuilt from the pickle has different ones.
class RecordedChecker {
 public:
  /// The generation of the latest handle, and the objects.
  using Record = std::pair<std::uint32_t, std::map<ObjectHandle, ObjectArguments>>;

  explicit RecordedChecker(const CollisionChecker& checker) : checker_(checker) {}
  /// Adds the objects of `record` to `checker`, which has none.
  RecordedChecker(const CollisionChecker& checker, const Record& record);

  [[nodiscard]] const CollisionChecker& checker() const { return checker_; }
  [[nodiscard]] Record make_record() const;
  /// Converts a result of `checker()`, which was built from `robot`.
  [[nodiscard]] BodyIdPair to_body_ids(const Robot& robot, const BodyPair& bodies) const;

  ObjectHandle add_object(const ObjectArguments& arguments);
  void set_object_transform(ObjectHandle handle, const Transform& transform);
  /// Returns the arguments of the removed object, so that the caller destroys them.
  ObjectArguments remove_object(ObjectHandle handle);

 private:
  struct Object {
    ObjectHandle checker_handle;
    ObjectArguments arguments;
  };

  /// Adds an object with `handle`, or else with a new handle, and returns that handle.
  ObjectHandle insert_object(const ObjectArguments& arguments, std::optional<ObjectHandle> handle);
  /// Throws Error if `handle` is stale.
  Object& find_object(ObjectHandle handle);

  CollisionChecker checker_;
  std::map<ObjectHandle, Object> objects_;
  /// The keys of `objects_`, by `Object::checker_handle`.
  std::map<ObjectHandle, ObjectHandle> handles_;
  std::uint32_t last_generation_ = detail::take_generation_seed();
};

}  // namespace orrery::python
