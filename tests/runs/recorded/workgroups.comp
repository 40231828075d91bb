#version 450
// Workgroup memory, barriers, and atomics whose outcome is the same in any order.
layout(local_size_x = 16) in;
layout(binding = 0) buffer Work {
  uint given[16], sums[16], total, least, greatest, all, any, odd, swapped, winners, tickets;
  int lowest, highest;
};
shared uint scan[16], counter, lock;

void main() {
  uint lane = gl_LocalInvocationIndex, own = (given[lane] + 8u * lane + 1u) * 2654435761u;
  scan[lane] = given[lane];
  if (lane == 0u) { counter = 0u; lock = 0u; least = ~0u; all = ~0u; }
  memoryBarrierBuffer();
  barrier();
  for (uint distance = 1u; distance < 16u; distance *= 2u) {
    uint before = lane >= distance ? scan[lane - distance] : 0u;
    barrier();
    scan[lane] += before;
    barrier();
  }
  sums[lane] = scan[15u - lane];
  atomicAdd(total, own); atomicMin(least, own); atomicMax(greatest, own);
  atomicAnd(all, own | 0xff00u); atomicOr(any, 1u << (own >> 27)); atomicXor(odd, own);
  atomicMin(lowest, int(own)); atomicMax(highest, int(own));
  atomicAdd(tickets, 1u << atomicAdd(counter, 1u));
  if (atomicCompSwap(lock, 0u, lane + 1u) == 0u) atomicAdd(winners, 100u);
  if (lane == 3u) given[3] = atomicExchange(swapped, 77u);
}
