#version 410 core
// Colours stay in sRGB, and are blended there, as in an image editor.
uniform sampler2D image;

in vec2 uv;
in vec2 center_offset;
flat in vec4 premultiplied_color;
flat in vec3 half_size_and_radius;

out vec4 result;

void main() {
  float radius = half_size_and_radius.z;
  vec2 corner_offset = max(abs(center_offset) - half_size_and_radius.xy + radius, 0.0);
  float coverage = radius > 0.0 ? clamp(max(radius, 0.5) + 0.5 - length(corner_offset), 0.0, 1.0) : 1.0;
  result = coverage * premultiplied_color * texture(image, uv);
}
