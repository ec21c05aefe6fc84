// Writes a debug line's colour, with premultiplied alpha.

uniform vec4 parameters;  // x: a factor on the opacity
flat in vec4 v_color;
out vec4 orrery_fragment;

void main() {
  orrery_fragment = vec4(clamp_radiance(v_color.rgb), 1.0) * (min(v_color.a, 1.0) * parameters.x);
}
