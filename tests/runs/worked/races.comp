#version 450
// Running in step gives the sums that were meant, and the missing barriers are found all the same.
// options: {"inputs": {"binding 0.0": [10, 0, [0, 0, 0, 0]]}}
// gives binding 0.0: [11, 7, [12, 12, 12, 8]]
layout(local_size_x = 4) in;
layout(binding = 0) buffer Work { uint count, flag, sums[4]; };
shared uint tile[4];

void main() {
  uint lane = gl_LocalInvocationIndex;
  tile[lane] = lane;
  barrier();
  uint own = tile[3u - lane];
  // finds undefined-behaviour: races with another invocation in Work
  count += 1u;
  // All write the same, so it does not matter who is first.
  flag = 7u;
  barrier();
  tile[lane] = own + flag;
  // finds undefined-behaviour: races with another invocation in tile
  sums[lane] = tile[min(lane + 1u, 3u)] + lane + (lane == 3u ? -2u : 3u);
}
