#version 450
// A vertex's attributes and built-ins. What it does not write is undefined.
// options: {"inputs": {"position": [1, 2], "builtin VertexIndex": 7, "push": {"turn": [[0, 1], [-1, 0]]}}}
layout(location = 0) in vec2 position;
layout(location = 1) out vec3 partly;
layout(location = 2, component = 1) flat out int index;
layout(push_constant) uniform Push { float unused; mat2 turn; };

void main() {
  // gives builtin Position: [-2, 1, 0, 1]
  gl_Position = vec4(turn * position, 0, 1);
  // gives location 1: [1, null, 2]
  partly.xz = position;
  // gives location 2 component 1: 7
  index = gl_VertexIndex;
}
