#version 450
// Physical pointers in a list, an array of buffers, and a buffer that is given as its bytes.
// options: {"inputs": {
//   "push": [{"pointee": [3, {"pointee": [4, 0]}]}],
//   "parts": [[[1, 2]], [[5]]],
//   "raw": {"base64": "AQACAAMAAAA="}}}
// gives push: [{"pointee": [3, {"pointee": [7, 0]}]}]
// gives binding 0.0: [[[1, 2]], [[2]]]
// gives binding 0.1: [[131073, 4]]
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(buffer_reference) buffer Node;
layout(buffer_reference, std430) buffer Node { uint value; Node next; };
layout(buffer_reference, std430, buffer_reference_align = 4) buffer Word { uint value; };
layout(push_constant) uniform Push { Node head; };
layout(binding = 0) buffer Part { uint words[]; } parts[2];
layout(binding = 1) buffer Raw { uint words[]; } raw;

void main() {
  uint sum = 0u;
  for (Node node = head; uint64_t(node) != 0ul; node = node.next) node.value = sum += node.value;
  parts[1].words[0] = uint(parts[0].words.length());
  raw.words[1] += Word(uint64_t(head)).value - 2u;
}
