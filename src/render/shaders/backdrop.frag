// Tints a backdrop image. The image and `tint` have premultiplied alpha.

uniform sampler2D orrery_source;
uniform vec4 tint;
in vec2 v_uv;
out vec4 orrery_fragment;

void main() { orrery_fragment = texture(orrery_source, v_uv) * tint; }
