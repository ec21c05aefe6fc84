// A triangle on the far plane that covers the viewport.

out vec2 v_uv;
out vec3 v_ray;

void main() {
  v_uv = 2.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1);
  vec2 ndc = 2.0 * v_uv - 1.0;
  v_ray = compute_view_ray(ndc) / frame.camera_forward.w;
  gl_Position = vec4(ndc, frame.clip_planes.y, 1.0);
}
