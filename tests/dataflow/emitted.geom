#version 450
layout(points) in;
layout(points, max_vertices = 1) out;
layout(location = 0) in float size[];
layout(location = 1) in float shown[];

void main() {
  //= gl_PointSize depends on size[0], shown[0]
  gl_PointSize = size[0];
  if (shown[0] > 0.0) EmitVertex();
}
