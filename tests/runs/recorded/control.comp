#version 450
// Lanes that part and meet again: loops with several exits, fallthrough, early returns and calls.
layout(local_size_x = 4, local_size_y = 2) in;
layout(binding = 0) buffer Work { uint given[8]; uint trails[8]; };
uint trail = 1u;

void mark(uint place) { trail = trail * 31u + place; }

bool search(uint start, inout uint tries, out uint found) {
  found = 0u;
  for (uint n = start; ; n = n % 2u == 0u ? n / 2u : 3u * n + 1u) {
    if (++tries > 12u) return false;
    if (n % 5u == 0u) continue;
    if (n <= 2u) break;
    found = max(found, n);
  }
  return true;
}

void main() {
  uint lane = gl_LocalInvocationID.y * 4u + gl_GlobalInvocationID.x, tries = 0u, found, round = 0u;
  do {
    switch ((given[lane] + lane + round) % 6u) {
      case 0u: mark(1u);
      case 4u: mark(2u); if (round == 1u) continue;
      default: mark(3u); break;
      case 2u: case 3u:
        if (search(given[lane] + 3u * lane, tries, found) && found > 4u) break;
        mark(found);
    }
    trails[lane] = trail;
    if (tries > 12u) return;
  } while (++round < 3u || (lane == 5u && round < 5u));
  trails[lane] = trail + tries;
}
