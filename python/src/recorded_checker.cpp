#include "recorded_checker.hpp"

namespace orrery::python {

RecordedChecker::RecordedChecker(const CollisionChecker& checker, const Record& record)
    : checker_(checker), last_generation_(record.first) {
  for (const auto& [handle, arguments] : record.second) insert_object(arguments, handle);
}

RecordedChecker::Record RecordedChecker::make_record() const {
  Record record{last_generation_, {}};
  for (const auto& [handle, object] : objects_) record.second.emplace(handle, object.arguments);
  return record;
}

BodyIdPair RecordedChecker::to_body_ids(const Robot& robot, const BodyPair& bodies) const {
  const auto to_id = [&](const CheckerBody& body) {
    return body.object ? BodyId(handles_.at(*body.object)) : BodyId(robot.links[body.link.value_or(0)].name);
  };
  return {to_id(bodies.first), to_id(bodies.second)};
}

ObjectHandle RecordedChecker::add_object(const ObjectArguments& arguments) {
  return insert_object(arguments, std::nullopt);
}

void RecordedChecker::set_object_transform(ObjectHandle handle, const Transform& transform) {
  Object& object = find_object(handle);
  checker_.set_object_transform(object.checker_handle, transform);
  std::get<Transform>(object.arguments) = transform;
}

ObjectArguments RecordedChecker::remove_object(ObjectHandle handle) {
  Object object = std::move(find_object(handle));
  checker_.remove_object(object.checker_handle);
  handles_.erase(object.checker_handle);
  objects_.erase(handle);
  return std::move(object.arguments);
}

ObjectHandle RecordedChecker::insert_object(const ObjectArguments& arguments,
                                            std::optional<ObjectHandle> handle) {
  const auto& [link, shape, transform, ignored_links] = arguments;
  if (!shape) throw nb::type_error("shape must be a Shape, got None");
  const ObjectHandle checker_handle =
      link ? checker_.attach_object(*link, shape->value, transform, ignored_links)
           : checker_.add_obstacle(shape->value, transform, ignored_links);
  if (!handle) handle = {checker_handle.index, ++last_generation_};
  objects_.emplace(*handle, Object{checker_handle, arguments});
  handles_.emplace(checker_handle, *handle);
  return *handle;
}

RecordedChecker::Object& RecordedChecker::find_object(ObjectHandle handle) {
  const auto entry = objects_.find(handle);
  if (entry == objects_.end())
    detail::throw_error(
        "handle is stale (index {}, generation {}): its object was removed, or is another checker's",
        handle.index, handle.generation);
  return entry->second;
}

}  // namespace orrery::python
