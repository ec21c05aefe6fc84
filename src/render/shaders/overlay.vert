#version 410 core
// One instance per quad, as a triangle strip. Positions are in pixels from the top left corner.
layout(location = 0) in vec4 rectangle;
layout(location = 1) in vec4 uv_rectangle;
layout(location = 2) in vec4 color;
layout(location = 3) in float corner_radius;

uniform vec4 viewport;

out vec2 uv;
out vec2 center_offset;
flat out vec4 premultiplied_color;
flat out vec3 half_size_and_radius;

void main() {
  vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
  vec2 position = rectangle.xy + corner * rectangle.zw;
  gl_Position = vec4(vec2(2, -2) * position / viewport.xy + vec2(-1, 1), 0, 1);
  uv = uv_rectangle.xy + corner * uv_rectangle.zw;
  center_offset = (corner - 0.5) * rectangle.zw;
  premultiplied_color = vec4(color.rgb * color.a, color.a);
  half_size_and_radius = vec3(0.5 * rectangle.zw, corner_radius);
}
