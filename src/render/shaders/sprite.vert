// Expands each sprite instance to a quad, and selects its animation frame and mip levels.

layout(location = 0) in vec4 position_and_rotation;
layout(location = 1) in vec4 size_frame_animation;
layout(location = 2) in vec4 color;
// Three texels per animation:
//   0  frame size, first slice, slices per frame
//   1  rotation axis and 1, or zero for a sprite that faces the camera
//   2  softness, and 1 - additive
uniform samplerBuffer orrery_table;
uniform float pixels_per_unit;
out vec4 v_uv_depth;  // UV, depth, and the transmittance of the fog
flat out vec4 v_color;
flat out vec4 v_finer, v_coarser;  // The rectangles of two mip levels
flat out vec4 v_parameters;        // Slice coordinate, mip blend weight, 1 / fade distance, 1 - additive

// Returns the origin and size, in texels, of mip `level` within a slice whose level 0 has `size`.
vec4 get_mip_rectangle(vec2 size, float level) {
  return vec4(level == 0.0 ? vec2(0.0) : vec2(size.x, size.y - floor(ldexp(size.y, 1 - int(level)))),
              floor(ldexp(size, ivec2(-level))));
}

void main() {
  int first = 3 * int(size_frame_animation.w);
  vec4 slot = texelFetch(orrery_table, first);
  vec4 axis = texelFetch(orrery_table, first + 1);
  vec4 blend = texelFetch(orrery_table, first + 2);
  vec3 center = position_and_rotation.xyz;
  vec3 right = frame.camera_right.xyz;
  vec3 up = frame.camera_up.xyz;
  if (axis.w != 0.0) {
    vec3 side =
        cross(frame.depth_projection.z == 0.0 ? frame.camera_forward.xyz : normalize(center), axis.xyz);
    right = dot(side, side) > 1e-12 ? normalize(side) : right;
    up = axis.xyz;
  }
  vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
  vec2 size = size_frame_animation.xy;
  vec2 offset = (corner - 0.5) * size;
  float c = cos(position_and_rotation.w);
  float s = sin(position_and_rotation.w);
  vec3 position = center + right * (c * offset.x - s * offset.y) + up * (s * offset.x + c * offset.y);
  gl_Position = frame.view_projection * vec4(position, 1.0);
  v_uv_depth = vec4(corner.x, 1.0 - corner.y, dot(position, frame.camera_forward.xyz),
                    compute_view_transmittance(position));

  vec2 texels =
      slot.xy / max(size, 1e-20) *
      max(frame.depth_projection.z * dot(center, frame.camera_forward.xyz) + frame.depth_projection.w,
          1e-20) /
      pixels_per_unit;
  float coarsest = floor(log2(min(slot.x, slot.y) + 0.5));
  float level = clamp(log2(max(texels.x, texels.y)), 0.0, coarsest);
  v_finer = get_mip_rectangle(slot.xy, floor(level));
  v_coarser = get_mip_rectangle(slot.xy, min(floor(level) + 1.0, coarsest));
  v_color = color;
  v_parameters = vec4(slot.z + slot.w * size_frame_animation.z + 0.5, fract(level),
                      1.0 / max(blend.x * size.y, 1e-20), blend.y);
}
