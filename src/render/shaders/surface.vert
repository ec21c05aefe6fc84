// Transforms mesh instances for the forward, G-buffer and shadow passes.

layout(location = 0) in vec3 mesh_position;
layout(location = 1) in vec3 mesh_normal;
layout(location = 2) in vec2 mesh_uv;
layout(location = 3) in vec2 mesh_second_uv;
layout(location = 4) in vec4 mesh_color;
layout(location = 5) in vec4 mesh_tangent;
layout(location = 6) in int instance;  // The index of the instance's record

// Four texels per record: see InstanceRecord.
uniform samplerBuffer orrery_instances;

// Occlusion culling relies on a depth-only program covering the same samples as any other.
invariant gl_Position;

#ifdef SURFACE
out vec3 v_position;
out vec3 v_normal;
#endif
#ifdef UVS
out vec4 v_uvs;
#endif
#ifdef VERTEX_COLORS
centroid out vec4 v_color;
#endif
#ifdef TANGENTS
out vec4 v_tangent;
#endif
#ifdef VOLUME
flat out float v_scale;
#endif

#ifdef USER_VERTEX_CODE
// The argument of a user's displace(). The members are public API: see docs/shaders.md.
struct Vertex {
  vec3 origin;
  float time;
  vec3 position;
  vec3 normal;
  vec2 uv;
};
void displace(inout Vertex vertex);
#endif

// Returns the rows of the transform from object space to camera-relative world space. `origin` is the
// translation in world space, which has the same bits in every view.
mat3x4 fetch_transform(out vec3 origin) {
  int texel = 4 * instance;
  mat3x4 rows = mat3x4(texelFetch(orrery_instances, texel), texelFetch(orrery_instances, texel + 1),
                       texelFetch(orrery_instances, texel + 2));
  origin = vec3(rows[0].w, rows[1].w, rows[2].w);
  // Near the camera the first difference is exact, so the second restores the precision that floats lack.
  precise vec3 translation = (origin - frame.camera_position.xyz) +
                             (texelFetch(orrery_instances, texel + 3).xyz - frame.camera_position_low.xyz);
  for (int i = 0; i < 3; ++i) rows[i].w = translation[i];
  return rows;
}

void main() {
  vec3 origin;
  mat3x4 transform_rows = fetch_transform(origin);
  vec3 position = mesh_position;
  vec3 normal = mesh_normal;
  vec3 tangent = mesh_tangent.xyz;
  vec2 uv = mesh_uv;
#ifdef DEFORMED
  int pose = int(texelFetch(orrery_instances, 4 * instance + 3).w);
  orrery_morph(pose, position, normal, tangent);
#endif
#ifdef USER_VERTEX_CODE
  Vertex vertex = Vertex(origin, frame.camera_up.w, position, normal, uv);
  displace(vertex);
  position = vertex.position;
  normal = vertex.normal;
  uv = vertex.uv;
#endif
#ifdef DEFORMED
  transform_rows = orrery_skin(pose, transform_rows);
#endif
  vec3 relative_position = vec4(position, 1.0) * transform_rows;
#ifdef POINTS_OR_LINES
  relative_position = offset_toward_camera(relative_position);
#endif
  gl_Position = frame.view_projection * vec4(relative_position, 1.0);
#ifdef SURFACE
  // The cofactors are the inverse transpose times the determinant, which mirroring makes negative.
  vec3 magnitudes = abs(transform_rows[0].xyz) + abs(transform_rows[1].xyz) + abs(transform_rows[2].xyz);
  mat3 m = mat3(transform_rows) * (1.0 / max(magnitudes.x + magnitudes.y + magnitudes.z, 1e-37));
  vec3 first_cofactor = cross(m[1], m[2]);
  float handedness = dot(m[0], first_cofactor) < 0.0 ? -1.0 : 1.0;
  vec3 transformed_normal = normal * mat3(first_cofactor, cross(m[2], m[0]), cross(m[0], m[1]));
  v_position = relative_position;
  v_normal = normalize_or_zero(transformed_normal * handedness);
#ifdef TANGENTS
  v_tangent = vec4(normalize_or_zero(tangent * m), mesh_tangent.w * handedness);
#endif
#ifdef VOLUME
  // The geometric mean of the three scale factors.
  v_scale = pow(max(abs(dot(m[0], first_cofactor)), 1e-30), 1.0 / 3.0) *
            (magnitudes.x + magnitudes.y + magnitudes.z);
#endif
#endif
#ifdef UVS
  v_uvs = vec4(uv, mesh_second_uv);
#endif
#ifdef VERTEX_COLORS
  v_color = mesh_color;
#endif
}
