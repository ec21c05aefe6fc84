// Projects the end points of debug lines.

layout(location = 0) in vec3 position;
layout(location = 1) in vec4 color;
flat out vec4 v_color;

void main() {
  v_color = color;
  gl_Position = frame.view_projection * vec4(offset_toward_camera(position), 1.0);
}
