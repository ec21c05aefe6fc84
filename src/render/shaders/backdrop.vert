// A full-width quad on the far plane.

uniform vec4 uv_transform;  // xy: scale, zw: offset
uniform vec2 y_range;       // The bottom and top edges, in normalised device coordinates
out vec2 v_uv;

void main() {
  vec2 ndc = vec2(2 * (gl_VertexID & 1) - 1, y_range[gl_VertexID >> 1]);
  v_uv = ndc * uv_transform.xy + uv_transform.zw;
  gl_Position = vec4(ndc, frame.clip_planes.y, 1.0);
}
