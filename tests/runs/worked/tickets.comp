#version 450
// With atomics, subgroups take turns from one barrier to the next, in calls and loops too.
// options: {"subgroupSize": 4, "inputs": {"binding 0.0": [0, [0, 0, 0, 0, 0, 0]]}}
// gives binding 0.0: [24, [41216, 51317, 61418, 71519, 102022, 112123]]
layout(local_size_x = 6) in;
layout(binding = 0) buffer Work { uint next; uint tickets[6]; };

uint draw() { return atomicAdd(next, 1u); }
void meet() { barrier(); }

void main() {
  uint lane = gl_LocalInvocationIndex, drawn = 0u;
  for (uint round = 0u; round < 2u; round++) {
    drawn = drawn % 100u * 100u + draw();
    drawn = drawn * 100u + draw();
    meet();
  }
  tickets[lane] = drawn;
  // finds undefined-behaviour: not every invocation reaches this barrier (first in invocation 4, 0, 0)
  if (lane < 4u) barrier();
}
