#version 450
// Each kind of undefined behaviour is a warning, once for its instruction, and the run goes on.
// options: {"inputs": {"binding 0.0": [3, [9, 9], [9, 9], [9, 9]]}}
// gives binding 0.0: [3, [0, 0], [null, null], [9, 5]]
layout(local_size_x = 2) in;
layout(binding = 0) buffer Work { uint far; uint read[2], copied[2], tail[]; };
shared uint unwritten;

void main() {
  uint lane = gl_LocalInvocationIndex;
  // finds undefined-behaviour: this reads out of bounds in Work, and gets zero (first in invocation 0, 0, 0)
  read[lane] = copied[far - lane];
  // finds undefined-behaviour: this writes out of bounds in Work, and is dropped (first in invocation 1, 0, 0)
  tail[lane + 1u] = 5u;
  // finds undefined-behaviour: this writes out of bounds in Work, and is dropped (first in invocation 0, 0, 0)
  tail[int(lane) - 2] = 6u;
  copied[lane] = unwritten + 1u;
  // finds undefined-behaviour: an undefined value decides this branch (first in invocation 0, 0, 0)
  if (unwritten == 7u) far = 0u;
  // finds undefined-behaviour: an undefined value decides this address (first in invocation 0, 0, 0)
  uint found = tail[unwritten];
  // finds undefined-behaviour: not every invocation reaches this barrier (first in invocation 1, 0, 0)
  if (lane == 0u) barrier();
}
