// A 24 x 24 grid on the far plane. The gradient is smooth enough to be shaded at its vertices.

out vec3 v_ray;
out vec4 v_color;

void main() {
  int cell = gl_VertexID / 6;
  int vertex = gl_VertexID % 6;
  // Bit `vertex` of 0x16 and 0x34 is the x and y offset within the cell's two triangles.
  vec2 ndc = vec2(cell % 24 + (0x16 >> vertex & 1), cell / 24 + (0x34 >> vertex & 1)) / 12.0 - 1.0;
  v_ray = compute_view_ray(ndc);
  v_color = encode_opaque_color(vec4(sample_sky_light(normalize(v_ray).y, 0.3), 0.0));
  gl_Position = vec4(ndc, frame.clip_planes.y, 1.0);
}
