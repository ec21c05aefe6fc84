#include "peers/collision_peers.hpp"

#include <embree4/rtcore.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>

namespace orrery::bench {
namespace {

using ScenePointer = std::shared_ptr<RTCSceneTy>;

/// Creates the buffer of `geometry` that `type` identifies, and copies `elements` into it.
template <class T>
void set_geometry_buffer(RTCGeometry geometry, RTCBufferType type, RTCFormat format,
                         const std::vector<T>& elements) {
  void* buffer = rtcSetNewGeometryBuffer(geometry, type, 0, format, sizeof(T), elements.size());
  std::ranges::copy(elements, static_cast<T*>(buffer));
}

ScenePointer build_embree_scene(const Mesh& mesh, RTCBuildQuality quality) {
  const std::shared_ptr<RTCDeviceTy> device(rtcNewDevice("threads=1"), rtcReleaseDevice);
  // The deleter owns the device, which must outlive the scene.
  ScenePointer scene(rtcNewScene(device.get()), [device](RTCScene handle) { rtcReleaseScene(handle); });
  rtcSetSceneFlags(scene.get(), RTC_SCENE_FLAG_ROBUST);
  rtcSetSceneBuildQuality(scene.get(), quality);
  RTCGeometry geometry = rtcNewGeometry(device.get(), RTC_GEOMETRY_TYPE_TRIANGLE);
  set_geometry_buffer(geometry, RTC_BUFFER_TYPE_VERTEX, RTC_FORMAT_FLOAT3, mesh.positions);
  set_geometry_buffer(geometry, RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT3, mesh.triangles);
  rtcCommitGeometry(geometry);
  rtcAttachGeometry(scene.get(), geometry);
  rtcReleaseGeometry(geometry);
  rtcCommitScene(scene.get());
  return scene;
}

/// Converts the `tfar` of an occlusion query, which is negative after a hit, to a `RayCaster`'s output.
float convert_occlusion_result(float tfar) { return tfar < 0 ? 0 : INFINITY; }

void cast_single_rays(RTCScene scene, RayQuery query, std::span<const Ray> rays, std::span<float> hit_t) {
  for (std::size_t i = 0; i < rays.size(); ++i) {
    const auto& [origin, direction, max_t] = rays[i];
    RTCRayHit record;
    record.ray = {.org_x = origin.x,
                  .org_y = origin.y,
                  .org_z = origin.z,
                  .tnear = 0,
                  .dir_x = direction.x,
                  .dir_y = direction.y,
                  .dir_z = direction.z,
                  .time = 0,
                  .tfar = max_t,
                  .mask = ~0U,
                  .id = 0,
                  .flags = 0};
    if (query == RayQuery::occlusion) {
      rtcOccluded1(scene, &record.ray);
      hit_t[i] = convert_occlusion_result(record.ray.tfar);
    } else {
      record.hit.geomID = RTC_INVALID_GEOMETRY_ID;
      rtcIntersect1(scene, &record);
      hit_t[i] = record.hit.geomID == RTC_INVALID_GEOMETRY_ID ? INFINITY : record.ray.tfar;
    }
  }
}

/// Casts consecutive `rays` in packets of type `Packet`, through Embree's functions for that packet size.
template <class Packet, auto Intersect, auto Occluded>
void cast_ray_packets(RTCScene scene, RayQuery query, RTCRayQueryFlags flags, std::span<const Ray> rays,
                      std::span<float> hit_t) {
  constexpr std::size_t packet_size = sizeof(Packet{}.ray.tfar) / sizeof(float);
  RTCIntersectArguments intersect_arguments;
  rtcInitIntersectArguments(&intersect_arguments);
  intersect_arguments.flags = flags;
  RTCOccludedArguments occluded_arguments;
  rtcInitOccludedArguments(&occluded_arguments);
  occluded_arguments.flags = flags;
  alignas(64) std::array<int, packet_size> valid_mask;
  valid_mask.fill(-1);
  std::size_t first = 0;
  for (; first + packet_size <= rays.size(); first += packet_size) {
    Packet packet;
    for (std::size_t lane = 0; lane < packet_size; ++lane) {
      const auto& [origin, direction, max_t] = rays[first + lane];
      packet.ray.org_x[lane] = origin.x;
      packet.ray.org_y[lane] = origin.y;
      packet.ray.org_z[lane] = origin.z;
      packet.ray.tnear[lane] = 0;
      packet.ray.dir_x[lane] = direction.x;
      packet.ray.dir_y[lane] = direction.y;
      packet.ray.dir_z[lane] = direction.z;
      packet.ray.time[lane] = 0;
      packet.ray.tfar[lane] = max_t;
      packet.ray.mask[lane] = ~0U;
      packet.ray.flags[lane] = 0;
      packet.hit.geomID[lane] = RTC_INVALID_GEOMETRY_ID;
    }
    if (query == RayQuery::occlusion) {
      Occluded(valid_mask.data(), scene, &packet.ray, &occluded_arguments);
      std::ranges::transform(packet.ray.tfar, &hit_t[first], convert_occlusion_result);
    } else {
      Intersect(valid_mask.data(), scene, &packet, &intersect_arguments);
      for (std::size_t lane = 0; lane < packet_size; ++lane) {
        hit_t[first + lane] =
            packet.hit.geomID[lane] == RTC_INVALID_GEOMETRY_ID ? INFINITY : packet.ray.tfar[lane];
      }
    }
  }
  cast_single_rays(scene, query, rays.subspan(first), hit_t.subspan(first));
}

}  // namespace

std::vector<PeerRayCaster> make_embree_ray_casters(const Mesh& mesh) {
  std::vector<PeerRayCaster> casters;
  for (const RTCBuildQuality quality : {RTC_BUILD_QUALITY_MEDIUM, RTC_BUILD_QUALITY_HIGH}) {
    const ScenePointer scene = build_embree_scene(mesh, quality);
    const std::string tree_name = quality == RTC_BUILD_QUALITY_HIGH ? "high quality" : "medium quality";
    casters.push_back({tree_name + ", single", /*uses_packets=*/false,
                       [scene](auto... arguments) { cast_single_rays(scene.get(), arguments...); }});
    for (const RTCRayQueryFlags flags : {RTC_RAY_QUERY_FLAG_INCOHERENT, RTC_RAY_QUERY_FLAG_COHERENT}) {
      const std::string name = tree_name + (flags == RTC_RAY_QUERY_FLAG_COHERENT ? ", coherent" : ",");
      casters.push_back(
          {name + " packets of 8", /*uses_packets=*/true, [scene, flags](RayQuery query, auto... arguments) {
             cast_ray_packets<RTCRayHit8, rtcIntersect8, rtcOccluded8>(scene.get(), query, flags,
                                                                       arguments...);
           }});
      // Without AVX-512, Embree would cast a packet of 16 as single rays.
      RTCDevice device = rtcGetSceneDevice(scene.get());
      if (rtcGetDeviceProperty(device, RTC_DEVICE_PROPERTY_NATIVE_RAY16_SUPPORTED) != 0) {
        casters.push_back({name + " packets of 16", /*uses_packets=*/true,
                           [scene, flags](RayQuery query, auto... arguments) {
                             cast_ray_packets<RTCRayHit16, rtcIntersect16, rtcOccluded16>(
                                 scene.get(), query, flags, arguments...);
                           }});
      }
      rtcReleaseDevice(device);
    }
  }
  return casters;
}

}  // namespace orrery::bench
